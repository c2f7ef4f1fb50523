"""Compares a system with the database's description of it, and works out what to add."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from trax_sm.commits.model import SystemModel
from trax_sm.commits.reads import Index
from trax_sm.commits.storage.columns import LONGEST_NAME, quoted
from trax_sm.commits.storage.descriptions import describe, differences
from trax_sm.commits.storage.layout import Layout
from trax_sm.commits.storage.tables import ORDER, Table
from trax_sm.ir.values import JsonObject
from trax_sm.persistence import StoreError
from trax_sm.persistence.database.statements import Query, Statement, Statements
from trax_sm.persistence.database.steps import Operation

sql = Statements("catalog.sql", "trax_sm.commits")

_RESERVED_PREFIXES = ("pg_", "sqlite_", "trax_")
_MOST_INDEXED = 4  # With more text fields, an entry might not fit in a Postgres index.


@dataclass(frozen=True)
class StoredSystem:
    """What the database says about one system.

    Attributes:
        releases: A digest of the shapes of each release that has opened this version.
        nevers: The digest of each never that the records obey, and whether it is enforced.
        effects: The shapes whose new records are queued for a handler.
        shapes: The fields and indexes of each shape's table.
        owners: The "system.Shape" that each table belongs to, for every system in the database.
    """

    version: int
    releases: list[str]
    nevers: dict[str, bool]
    effects: set[str]
    shapes: dict[str, JsonObject]
    owners: dict[str, str]


def read_stored(model: SystemModel) -> Operation[StoredSystem]:
    rows = yield sql.described()
    owners = {name: f"{owner}.{shape}" for name, owner, shape, _ in rows}
    # With 0.1.0, an operator altered a table by hand and then cleared its description. Such a
    # table is taken to match what is now declared.
    shapes = {
        shape: json.loads(text or "{}") for _, owner, shape, text in rows if owner == model.name
    }
    unlisted = [(1 if shapes else model.version, "[]", "{}")]
    [(version, releases, nevers)] = (yield sql.read_system(system=model.name)) or unlisted
    effects = {shape for (shape,) in (yield sql.read_effects(system=model.name))}
    known = json.loads(releases) if all(shapes.values()) else []
    return StoredSystem(version, known, json.loads(nevers), effects, shapes, owners)


def cannot_open(system: str, problems: Iterable[str], remedy: str) -> StoreError:
    """The error with which `open` refuses a database."""
    heading = f"The database cannot hold {system} as it is now declared."
    return StoreError("\n".join([heading, *problems, f"Nothing was changed. {remedy}"]))


def digest(value: object) -> str:
    """A short name for a JSON value, which is the same in every process."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class TableCatalog:
    """The tables and indexes that a release needs.

    Attributes:
        fields: The description of each kept shape's fields.
        release: A digest of `fields`, so it is the same for releases that store the same.
    """

    def __init__(
        self, model: SystemModel, tables: Mapping[str, Table], indexes: Iterable[Index]
    ) -> None:
        self._model = model
        self._tables = {name: table for name, table in tables.items() if not table.shape.transient}
        self._indexes = sorted(index for index in indexes if index.fields[:1] not in ((), ("id",)))
        self.fields = {n: describe(t.shape, model.definitions) for n, t in self._tables.items()}
        self.release = digest(self.fields)
        self._layouts = {
            name: Layout(model.name, name, self.fields[name], table.dialect)
            for name, table in self._tables.items()
        }

    def additions(self, stored: StoredSystem, *, is_migrating: bool = False) -> list[Query]:
        """The queries that add what is missing. Raises StoreError for any other difference."""
        # A release that has opened this version before still fits. Later releases of the same
        # version can only have added to the tables.
        is_known = self.release in stored.releases
        if not is_known and (problems := list(self._problems(stored))):
            version = stored.version
            remedy = (
                f"Declare each change in builder.migration(from_version={version - 1})."
                if is_migrating
                else f"Give SystemBuilder version={version + 1}, and declare each change in "
                f"builder.migration(from_version={version})."
            )
            raise cannot_open(self._model.name, problems, remedy)
        # Tables come first, since two may refer to each other.
        queries = [each.create() for n, each in self._layouts.items() if n not in stored.shapes]
        for name, fields in self.fields.items():
            old = stored.shapes.get(name)
            queries += self._update(name, old, old["fields"] if old and is_known else fields)
        return queries

    def check_names(self, stored: StoredSystem) -> None:
        """Raises StoreError if a shape cannot have the table that its name gives it."""
        system = self._model.name
        # A migration may hand one of this system's tables to another of its shapes.
        owners = {k: owner for k, owner in stored.owners.items() if owner.split(".")[0] != system}
        problems = [p for t in self._tables.values() for p in _naming_problems(t, system, owners)]
        if problems:
            raise cannot_open(system, problems, "Rename the shape or the system.")

    def _problems(self, stored: StoredSystem) -> Iterator[str]:
        for name, old in stored.shapes.items():
            if name not in self.fields:
                yield f"{name} is stored, but is not a kept shape."
            elif old:
                yield from differences(self._tables[name], old["fields"], self.fields[name])

    def _update(self, shape: str, old: JsonObject | None, fields: JsonObject) -> Iterator[Query]:
        """The queries that bring a table up to these fields. `old` is None for a new table."""
        table, layout = self._tables[shape], self._layouts[shape]
        if old is None:
            yield from layout.link(list(layout.targets))
        elif old:
            yield from (layout.add(n, table.default(n)) for n in fields if n not in old["fields"])
        else:  # Fails if a column is missing. SQLite takes an unknown bare name for a string.
            columns = ", ".join(f"t.{quoted(name)}" for name in (ORDER, *table.columns))
            yield Statement(f"select {columns} from {table.sql} as t limit 0")()
        indexes = old["indexes"] if old else []
        missing = [each for each in self._indexes_of(table) if each not in indexes]
        yield from map(layout.create_index, missing)
        new = {"fields": fields, "indexes": indexes + missing}
        if new != old:
            named = {"name": table.name, "system": self._model.name, "shape": shape}
            yield sql.describe(**named, description=json.dumps(new))

    def _indexes_of(self, table: Table) -> list[list[str]]:
        """An index for each reference and each search, except any that is a prefix of another."""
        wanted: list[tuple[str, ...]] = [(name,) for name in table.references]
        wanted += [
            fields[:_MOST_INDEXED] for shape, fields in self._indexes if shape == table.shape.name
        ]
        return [
            list(fields)
            for fields in dict.fromkeys(wanted)
            if not any(other != fields and other[: len(fields)] == fields for other in wanted)
        ]


def _naming_problems(table: Table, system: str, owners: dict[str, str]) -> Iterator[str]:
    """Why the shape cannot have its table's name. This also claims that name in `owners`."""
    needs = f"{table.shape.name} needs the table {table.name}"
    claimant = f"{system}.{table.shape.name}"
    if owners.setdefault(table.name, claimant) != claimant:
        yield f"{needs}, which belongs to {owners[table.name]}."
    if len(table.name.encode()) > LONGEST_NAME:
        yield f"{needs}, whose name is over {LONGEST_NAME} bytes."
    if table.name.startswith(_RESERVED_PREFIXES):
        yield f"{needs}, whose prefix is reserved."
