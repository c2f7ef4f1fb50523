"""The statements that create and alter a shape's table, made from the description of its fields."""

import hashlib
import json
from collections.abc import Iterator, Sequence

from trax_sm.commits.storage.columns import Column, quoted
from trax_sm.commits.storage.tables import ORDER, table_name
from trax_sm.ir.values import Json, JsonObject
from trax_sm.persistence.database.statements import Dialect, Query, Statement


class Layout:
    """One shape's table. It needs no Python class, so it also serves for earlier versions."""

    def __init__(self, system: str, shape: str, fields: JsonObject, dialect: Dialect) -> None:
        self._dialect = dialect
        self.name = table_name(system, shape)
        self.sql = quoted(self.name)
        self.columns = {
            name: Column(name, field["kind"], field["optional"], dialect)
            for name, field in fields.items()
        }
        self.targets = {
            name: quoted(table_name(system, field["target"]))
            for name, field in fields.items()
            if "target" in field
        }

    def create(self) -> Query:
        columns = [_definition(column) for column in self.columns.values()]
        if self._dialect == "postgres":
            keys = ["id text primary key", f"{ORDER} bigint generated always as identity unique"]
        else:
            keys = ["id text not null unique", f"{ORDER} integer primary key"]
            columns += map(self._foreign_key, self.targets)
        return Statement(f"create table {self.sql} ({', '.join(keys + columns)})")()

    def link(self, names: Sequence[str]) -> Iterator[Query]:
        """Adds the foreign keys of these references, on Postgres.

        Postgres needs the target table to exist first. SQLite can only declare them in `create`.
        """
        if self._dialect == "postgres":
            yield from (self.alter(f"add {self._foreign_key(name)}") for name in names)

    def add(self, name: str, default: Json) -> Query:
        column = self.columns[name]
        rest = f"default {column.literal(default)}{self._references(name)}"
        return self.alter(f"add {_definition(column)} {rest}")

    def alter(self, change: str) -> Query:
        return Statement(f"alter table {self.sql} {change}")()

    def create_index(self, fields: list[str]) -> Query:
        columns = ", ".join(
            ORDER if field == ORDER else self.columns[field].indexed(quoted(field))
            for field in fields
        )
        index = self._index(fields)
        return Statement(f"create index if not exists {index} on {self.sql} ({columns})")()

    def drop_index(self, fields: list[str]) -> Query:
        return Statement(f"drop index if exists {self._index(fields)}")()

    def _index(self, fields: list[str]) -> str:
        digest = hashlib.sha256(json.dumps([self.name, fields]).encode()).hexdigest()[:8]
        return quoted(f"{self.name.encode()[:50].decode(errors='ignore')}_{digest}")

    def _foreign_key(self, name: str) -> str:
        return f"foreign key ({quoted(name)}){self._references(name)}"

    def _references(self, name: str) -> str:
        if name not in self.targets:
            return ""
        return f" references {self.targets[name]} (id) deferrable initially deferred"


def _definition(column: Column) -> str:
    return f"{quoted(column.name)} {column.type}{'' if column.holds_null else ' not null'}"
