"""Brings a database's tables up to a system, if that takes only additions."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping

from trax_sm.commits.model import SystemModel
from trax_sm.commits.reads import Index
from trax_sm.commits.storage.columns import LONGEST_NAME, Column, quoted
from trax_sm.commits.storage.descriptions import describe, differences
from trax_sm.commits.storage.tables import ORDER, Table
from trax_sm.ir.values import JsonObject
from trax_sm.persistence import StoreError
from trax_sm.persistence.database import migrations
from trax_sm.persistence.database.statements import Query, Statement, Statements
from trax_sm.persistence.database.steps import Operation, patiently
from trax_sm.persistence.database.transactions import transaction

sql = Statements("catalog.sql", "trax_sm.commits")

_RESERVED_PREFIXES = ("pg_", "sqlite_", "trax_")
_MOST_INDEXED = 4  # Fields in an index, so that an entry of texts fits in one of Postgres's.
_ATTEMPTS = 5  # Altering two tables can deadlock with a commit that uses both.


class Catalog:
    """Compares a system with the descriptions, in `trax_shape`, of the tables made for it."""

    def __init__(
        self, model: SystemModel, tables: Mapping[str, Table], indexes: Iterable[Index]
    ) -> None:
        self._model = model
        self._tables = {name: table for name, table in tables.items() if not table.shape.transient}
        self._indexes = sorted(index for index in indexes if index.fields[:1] not in ((), ("id",)))

    def prepare(self) -> Operation[None]:
        """Raises StoreError, having changed nothing, for any difference that is not an addition."""
        # Looking first means that an up-to-date database needs no lock and no right to create.
        if (yield from self._additions()):
            yield from patiently(transaction(self._apply, attempts=_ATTEMPTS))

    def _apply(self) -> Operation[None]:
        yield migrations.sql.lock()
        for query in (yield from self._additions()):
            _ = yield query

    def _additions(self) -> Operation[list[Query]]:
        system, rows = self._model.name, (yield sql.described())
        owners = {name: f"{owner}.{shape}" for name, owner, shape, _ in rows}
        # No description means that the table was migrated by hand, to what is now declared.
        stored = {
            shape: json.loads(text or "{}") for _, owner, shape, text in rows if owner == system
        }
        described = {
            name: describe(table.shape, self._model.definitions)
            for name, table in self._tables.items()
        }
        problems = [
            f"{n} is stored, but is not a kept shape." for n in stored if n not in described
        ]
        for name, table in self._tables.items():
            problems += _naming_problems(table, system, owners)
            if stored.get(name):
                problems += differences(table, stored[name]["fields"], described[name])
        if problems:
            heading = f"The database cannot hold {system} as it is now declared."
            ending = "Nothing was changed. A table is only added to, unless you migrate it by hand."
            raise StoreError("\n".join([heading, *problems, ending]))
        # Tables come first, since two may refer to each other.
        queries = [self._create(table) for n, table in self._tables.items() if n not in stored]
        for name, table in self._tables.items():
            queries += self._update(table, stored.get(name), described[name])
        return queries

    def _update(self, table: Table, old: JsonObject | None, fields: JsonObject) -> Iterator[Query]:
        """What brings a table, which is new if `old` is None, up to these fields."""
        if old is None:
            yield from self._link_new(table)
        elif old:
            yield from (self._add(table, name) for name in fields if name not in old["fields"])
        else:  # Fails if a column is missing. SQLite takes an unknown bare name for a string.
            columns = ", ".join(f"t.{quoted(name)}" for name in (ORDER, *table.columns))
            yield Statement(f"select {columns} from {table.sql} as t limit 0")()
        indexes = old["indexes"] if old else []
        missing = [each for each in self._indexes_of(table) if each not in indexes]
        yield from (_create_index(table, each) for each in missing)
        new = {"fields": fields, "indexes": indexes + missing}
        if new != old:
            named = {"name": table.name, "system": self._model.name, "shape": table.shape.name}
            yield sql.describe(**named, description=json.dumps(new))

    def _indexes_of(self, table: Table) -> list[list[str]]:
        """One for each reference and each search, but none that another begins with."""
        wanted: list[tuple[str, ...]] = [(name,) for name in table.references]
        wanted += [
            fields[:_MOST_INDEXED] for shape, fields in self._indexes if shape == table.shape.name
        ]
        return [
            list(fields)
            for fields in dict.fromkeys(wanted)
            if not any(other != fields and other[: len(fields)] == fields for other in wanted)
        ]

    def _create(self, table: Table) -> Query:
        columns = [_definition(table.columns[name]) for name in table.shape.fields]
        if table.dialect == "postgres":
            keys = ["id text primary key", f"{ORDER} bigint generated always as identity unique"]
        else:
            keys = ["id text not null unique", f"{ORDER} integer primary key"]
            columns += self._foreign_keys(table)
        return Statement(f"create table {table.sql} ({', '.join(keys + columns)})")()

    def _link_new(self, table: Table) -> Iterator[Query]:
        """SQLite can only make a foreign key with its table, and Postgres only after its target."""
        if table.dialect == "postgres":
            for key in self._foreign_keys(table):
                yield Statement(f"alter table {table.sql} add {key}")()

    def _foreign_keys(self, table: Table) -> list[str]:
        return [f"foreign key ({quoted(n)}){self._link(table, n)}" for n in table.references]

    def _add(self, table: Table, name: str) -> Query:
        column = table.columns[name]
        rest = f"default {column.literal(table.default(name))}{self._link(table, name)}"
        return Statement(f"alter table {table.sql} add {_definition(column)} {rest}")()

    def _link(self, table: Table, name: str) -> str:
        if name not in table.references:
            return ""
        target = self._tables[table.references[name]]
        return f" references {target.sql} (id) deferrable initially deferred"


def _definition(column: Column) -> str:
    nullable = column.nullable or column.kind == "json"  # JSON's null is held as SQL's.
    return f"{quoted(column.name)} {column.type}{'' if nullable else ' not null'}"


def _create_index(table: Table, fields: list[str]) -> Query:
    digest = hashlib.sha256(json.dumps([table.name, fields]).encode()).hexdigest()[:8]
    name = quoted(f"{table.name.encode()[:50].decode(errors='ignore')}_{digest}")
    columns = ", ".join(table.columns[field].indexed(quoted(field)) for field in fields)
    return Statement(f"create index if not exists {name} on {table.sql} ({columns})")()


def _naming_problems(table: Table, system: str, owners: dict[str, str]) -> Iterator[str]:
    """It also claims the table's name in `owners`."""
    needs = f"{table.shape.name} needs the table {table.name}"
    claimant = f"{system}.{table.shape.name}"
    if owners.setdefault(table.name, claimant) != claimant:
        yield f"{needs}, which belongs to {owners[table.name]}. Rename the shape or the system."
    if len(table.name.encode()) > LONGEST_NAME:
        yield f"{needs}, whose name is over {LONGEST_NAME} bytes. Shorten the shape's name."
    if table.name.startswith(_RESERVED_PREFIXES):
        yield f"{needs}, whose prefix is reserved. Rename the system."
