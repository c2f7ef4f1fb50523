"""The order in which a search returns records, and the cursors that name a position in it."""

import base64
import json
from collections.abc import Sequence
from typing import Any, TypeAlias

from trax_sm.commits.storage.columns import Column, quoted
from trax_sm.commits.storage.tables import ORDER, ROOT, Table
from trax_sm.ir.values import MAX_DEPTH, Json, NotJsonError, adopt

Position: TypeAlias = Sequence[Json]  # A record's value of each key.


class Ordering:
    """Sorts by some fields and then by age, in the same way on both databases.

    Text is sorted by code point, and an absent value counts as larger than any other.
    """

    def __init__(
        self, table: Table, order_by: str | Sequence[str] = (), *, newest_first: bool = False
    ) -> None:
        names = [order_by] if isinstance(order_by, str) or callable(order_by) else list(order_by)
        self._keys = [_key(table, name) for name in names]  # Each with whether it descends.
        self._keys.append((Column(ORDER, "integer", False, table.dialect), newest_first))
        self._name = [table.shape.name, *names, newest_first]
        self.selected = ", ".join(column.selected() for column, _ in self._keys)

    def position(self, selected: Sequence[Any]) -> Position:
        return [key.decode(value) for (key, _), value in zip(self._keys, selected, strict=True)]

    def sql(self, age: str) -> str:
        """The terms of an ORDER BY. `age` is SQL for a record's place by age."""
        terms = []
        for column, descends in self._keys:
            nulls = f" nulls {'first' if descends else 'last'}" if column.nullable else ""
            terms.append(f"{_value(column, age)}{' desc' if descends else ''}{nulls}")
        return ", ".join(terms)

    def after(self, position: Position, age: str) -> tuple[str, dict[str, object]]:
        """A test for the records that come after the position, and its parameters."""
        test, given = "false", {}
        for at, (column, descends) in reversed(list(enumerate(self._keys))):
            value, sign = _value(column, age), "<" if descends else ">"
            if position[at] is None:
                reached, passed = (
                    ("true", f"{value} is not null") if descends else (f"{value} is null", "false")
                )
            else:
                given[f"k{at}"], bound = column.encode(position[at]), column.parameter(f"k{at}")
                absent = f" or {value} is null" if column.nullable and not descends else ""
                reached, passed = (f"{value} {op} {bound}{absent}" for op in (f"{sign}=", sign))
            # In this form the first key has a plain bound, which an index can serve.
            test = f"({reached}) and ({passed} or {test})"
        return test, given

    def cursor(self, position: Position) -> str:
        """The position as text that is safe in a URL."""
        text = json.dumps([self._name, position], separators=(",", ":"))
        return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

    def read_cursor(self, cursor: str) -> Position:
        """The position in a cursor. Raises ValueError unless this ordering could have made it."""
        try:
            name, position = adopt(json.loads(base64.urlsafe_b64decode(cursor + "==")), MAX_DEPTH)
            pairs = zip(self._keys, position, strict=True)
            if name == self._name and all(column.holds(value) for (column, _), value in pairs):
                return list(position)
        except (TypeError, ValueError, RecursionError, NotJsonError):
            pass
        raise ValueError("after= takes the `next` of an earlier find, in the same order.")


def _key(table: Table, name: object) -> tuple[Column, bool]:
    ordered = [each for each, column in table.columns.items() if column.kind != "json"]
    if not isinstance(name, str) or name.removeprefix("-") not in ordered:
        raise ValueError(
            f"{table.shape.name} cannot be ordered by {name!r}. "
            f"Name one of {', '.join(ordered)}, with a - before it to descend."
        )
    return table.columns[name.removeprefix("-")], name.startswith("-")


def _value(column: Column, age: str) -> str:
    if column.name == ORDER:
        return age
    is_collated = column.dialect == "postgres" and column.type == "text"
    return f"{ROOT}.{quoted(column.name)}" + ' collate "C"' * is_collated
