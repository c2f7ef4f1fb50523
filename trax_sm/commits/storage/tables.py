"""The queries that read and write one shape's table. A row is a dict of `id` and stored fields."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from trax_sm.commits.model import ShapeModel
from trax_sm.commits.reads import ORDER as ORDER
from trax_sm.commits.storage.columns import Column, quoted
from trax_sm.ir.values import Json, JsonObject
from trax_sm.persistence.database.statements import Dialect, Query, Statement

ROOT = "r0"  # In a query, the alias of the table whose rows are wanted.
# The most values in one write, unless a single row has more. Each number of rows needs a prepared
# statement of its own, so a higher limit would mean more of those.
MOST_PARAMETERS = 500


def table_name(system: str, shape: str) -> str:
    """The name of a shape's table, such as `lending_repayment`."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", shape)
    return f"{system}_{words}".replace("-", "_").lower()


class ListMembers(NamedTuple):
    """The records whose field `reference` holds the id `owner`, narrowed in one of two ways.

    Either they have the values in `equal`, or they pass `test`, which is SQL about the row ROOT.
    """

    reference: str
    owner: str
    equal: JsonObject
    test: str = "true"
    parameters: Mapping[str, object] = {}


class Table:
    """Builds the queries for one shape, and keeps each statement so that it is prepared once."""

    def __init__(self, system: str, shape: ShapeModel, dialect: Dialect) -> None:
        self.shape = shape
        self.dialect = dialect
        self.name = table_name(system, shape.name)
        self.sql = quoted(self.name)
        self.columns = {"id": Column("id", "reference", False, dialect)}
        for name, field in shape.fields.items():
            self.columns[name] = Column(name, field.kind, field.optional, dialect)
        self.references = {name: f.target for name, f in shape.fields.items() if f.target}
        selected = ", ".join(column.selected() for column in self.columns.values())
        self._select = f"select {ORDER}, {selected} from {self.sql} as {ROOT} where"
        self._statements: dict[object, Statement] = {}

    def decode(self, stored: Sequence[Any]) -> tuple[int, JsonObject]:
        """A selected row's position in order of age, and its values."""
        pairs = zip(self.columns.values(), stored[1:], strict=True)
        return stored[0], {column.name: column.decode(value) for column, value in pairs}

    def default(self, name: str) -> Json:
        """What a field holds in a record that was stored before the field was added."""
        declared = self.shape.schema.get("properties", {}).get(name, {})
        return self.columns[name].normal(declared.get("default"))

    def completed(self, row: JsonObject) -> JsonObject:
        """A queued copy of a row, with the defaults of any fields that were added since."""
        return {name: self.default(name) for name in self.columns} | row

    def select_among(self, field: str, ids: list[str], most: int | None = None) -> Query:
        """The rows whose `field`, which is `id` or a reference, is one of these."""
        # With a bare limit, Postgres may scan the table, in the hope of meeting that many soon.
        end = "" if most is None else f" order by {quoted(field)} limit {most}"
        return self._among(self._select, field, ids, end)

    def select_equal(self, fields: tuple[str, ...], values: tuple[Json, ...]) -> Query:
        return self._where_equal(self._select, dict(zip(fields, values, strict=True)))

    def count_list(self, members: ListMembers) -> Query:
        """Counts the records in a list."""
        owned = f"{quoted(members.reference)} = :owner"
        start = f"select count(*) from {self.sql} as {ROOT} where {owned} and {members.test} and"
        return self._where_equal(
            start, members.equal, "", owner=members.owner, **members.parameters
        )

    def select_list(self, members: ListMembers, most: int | None, *, newest: bool) -> Query:
        """Selects the oldest or the newest records of a list.

        Postgres would walk the whole table in order, hoping to meet them soon. So the owner's id is
        hidden in an array, and the reference is sorted by: only the list's own index then gives
        that order. A field that must be absent has to be sorted by too, since Postgres does not
        take it for a constant.
        """
        reference, equal = quoted(members.reference), members.equal
        owner = "any(array[cast(:owner as text)])" if self.dialect == "postgres" else ":owner"
        absent = (self.columns[n].indexed(quoted(n)) for n, value in equal.items() if value is None)
        keys = (f"{key}{' desc' * newest}" for key in (reference, *absent, ORDER))
        end = f" order by {', '.join(keys)}{'' if most is None else f' limit {most}'}"
        start = f"{self._select} {reference} = {owner} and {members.test} and"
        return self._where_equal(start, equal, end, owner=members.owner, **members.parameters)

    def _where_equal(self, start: str, equal: JsonObject, end: str = "", **given: object) -> Query:
        def write() -> str:
            tests = [
                f"{column.indexed(quoted(column.name))} is null"
                if equal[column.name] is None
                else column.equal(quoted(column.name), parameter)
                for column, parameter in self._numbered(equal)
            ]
            return f"{start} {' and '.join(tests) or 'true'}{end}"

        key = start, *((name, value is None) for name, value in equal.items()), end
        return self._statement(key, write)(**self._bound(equal, equal.values()), **given)

    def insert(self, rows: Sequence[JsonObject]) -> Iterator[Query]:
        most = max(1, MOST_PARAMETERS // len(self.columns))
        for start in range(0, len(rows), most):
            yield self._insert(rows[start : start + most])

    def _insert(self, rows: Sequence[JsonObject]) -> Query:
        width, names = len(self.columns), [*self.columns] * len(rows)

        def write() -> str:
            cells = [parameter for _, parameter in self._numbered(names)]
            values = (
                f"({', '.join(cells[at : at + width])})" for at in range(0, len(cells), width)
            )
            columns = ", ".join(map(quoted, self.columns))
            return f"insert into {self.sql} ({columns}) values {', '.join(values)}"

        values = [row[name] for row in rows for name in self.columns]
        return self._statement(("insert", len(rows)), write)(**self._bound(names, values))

    def update(self, id: str, changes: JsonObject) -> Query:
        def write() -> str:
            sets = (f"{quoted(column.name)} = {value}" for column, value in self._numbered(changes))
            return f"update {self.sql} set {', '.join(sets)} where id = :id"

        statement = self._statement(("update", *changes), write)
        return statement(id=id, **self._bound(changes, changes.values()))

    def delete(self, ids: list[str]) -> Query:
        return self._among(f"delete from {self.sql} where", "id", ids)

    def _among(self, start: str, field: str, ids: list[str], end: str = "") -> Query:
        given: object
        if self.dialect == "postgres":
            test, given = "= any(cast(:ids as text[]))", ids
        else:
            test, given = "in (select value from json_each(:ids))", json.dumps(ids)
        text = f"{start} {quoted(field)} {test}{end}"
        return self._statement(text, lambda: text)(ids=given)

    def _statement(self, key: object, write: Callable[[], str]) -> Statement:
        if key not in self._statements:
            self._statements[key] = Statement(write())
        return self._statements[key]

    def _numbered(self, names: Iterable[str]) -> list[tuple[Column, str]]:
        columns = [self.columns[name] for name in names]
        return [(column, column.parameter(f"p{at}")) for at, column in enumerate(columns)]

    def _bound(self, names: Iterable[str], values: Iterable[Json]) -> dict[str, object]:
        pairs = enumerate(zip(names, values, strict=True))
        return {f"p{at}": self.columns[name].encode(value) for at, (name, value) in pairs}
