"""Converts each kind of value between the engine's JSON and a column of either database."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any
from uuid import UUID

from trax_sm.engine import canonical_json
from trax_sm.engine.dates import is_date, is_date_time, parse_date_time
from trax_sm.ir.values import MAX_DEPTH, MAX_INTEGER, Json, adopt, adopt_number
from trax_sm.persistence.database.statements import Dialect

_TYPES = {  # Postgres's, then SQLite's.
    "reference": ("text", "text"),
    "text": ("text", "text"),
    "integer": ("bigint", "integer"),
    "number": ("double precision", "real"),
    "boolean": ("boolean", "integer"),
    "date": ("date", "text"),
    "datetime": ("timestamptz", "text"),
    "uuid": ("uuid", "text"),
    "json": ("jsonb", "text"),
}
_READERS: dict[str, Callable[[Any], object]] = {
    "number": float,
    "date": date.fromisoformat,
    "datetime": parse_date_time,
    "uuid": UUID,
}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# An entry of a Postgres index holds about 2,700 bytes, so only the start of a text is indexed.
_INDEXED_CHARACTERS = 128

LONGEST_NAME = 63  # In bytes. Postgres would cut a longer one without a word.


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


@dataclass(frozen=True)
class Column:
    """One column of a shape's table. The column `id` also has the kind "reference"."""

    name: str
    kind: str
    nullable: bool
    dialect: Dialect

    @property
    def type(self) -> str:
        return _TYPES[self.kind][self.dialect == "sqlite"]

    @property
    def holds_null(self) -> bool:
        return self.nullable or self.kind == "json"  # JSON's null is held as SQL's.

    def holds(self, value: Json) -> bool:
        """Whether this JSON scalar is a value that the column could hold."""
        match value, self.kind:
            case None, _:
                return self.nullable
            case bool(), _:
                return self.kind == "boolean"
            case int(), "integer":
                return True
            case int() | float(), "number":
                return True
            case str(), "text" | "reference":
                return True
            case str(), "date":
                return is_date(value)
            case str(), "datetime":
                return is_date_time(value) and value == self.key(value)
            case str(), "uuid":
                return bool(_UUID.fullmatch(value))
        return False

    def parameter(self, name: str) -> str:
        """SQL for a named parameter of the column's type."""
        return f"cast(:{name} as {self.type})" if self.dialect == "postgres" else f":{name}"

    def selected(self) -> str:
        """SQL that selects the column in a form that `decode` reads."""
        if self.dialect == "postgres" and self.kind == "datetime":
            return f"{quoted(self.name)} at time zone 'UTC'"
        if self.dialect == "postgres" and self.kind in ("json", "uuid"):
            return f"cast({quoted(self.name)} as text)"
        return quoted(self.name)

    def indexed(self, value: str) -> str:
        """SQL for the part of `value` that an index holds. On Postgres, a text is cut short."""
        is_cut = self.dialect == "postgres" and self.kind == "text"
        return f"left({value}, {_INDEXED_CHARACTERS})" if is_cut else value

    def equal(self, left: str, right: str) -> str:
        """SQL for `left = right`, written so that an index can serve it."""
        tests = [f"{self.indexed(left)} = {self.indexed(right)}", f"{left} = {right}"]
        return " and ".join(dict.fromkeys(tests))

    def normal(self, value: Json) -> Json:
        """Spells an instant or a UUID in one way, so that equal values are equal text.

        Raises OverflowError for an instant that in UTC is outside the years 1 to 9999.
        """
        if value is not None and self.kind == "datetime":
            return _instant(parse_date_time(value).astimezone(UTC))
        return value.lower() if value is not None and self.kind == "uuid" else value

    def key(self, value: Any) -> Json:
        """The stored value to look up, to find those that may equal `value`, whatever its type."""
        match self.kind, value:
            case "boolean", int() | float():
                return bool(value)
            case "integer", int() | float() if abs(value) <= MAX_INTEGER:
                return int(value)
            case "text" | "reference" | "date" | "datetime" | "uuid", str():
                with suppress(OverflowError):
                    return self.normal(value)
        return None

    def encode(self, value: Json) -> object:
        """From JSON to a parameter for the driver."""
        if value is not None and self.kind == "json":
            return canonical_json(value)
        return float(value) if value is not None and self.kind == "number" else value

    def decode(self, stored: Any) -> Json:
        """From what the driver returned to JSON."""
        match stored, self.kind:
            case None, _:
                return None
            case _, "json":
                return adopt(json.loads(stored), MAX_DEPTH)
            case _, "number":
                return adopt_number(stored)
            case _, "boolean":
                return bool(stored)
            case datetime(), _:
                return _instant(stored)
            case date(), _:
                return stored.isoformat()
        return stored

    def typed(self, stored: Any) -> object:
        """As `decode`, but dates, datetimes and UUIDs become Python's. Nested values stay JSON."""
        value, read = self.decode(stored), _READERS.get(self.kind)
        return read(value) if read and value is not None else value

    def literal(self, value: Json) -> str:
        """The value as SQL text, since a column's default cannot be a parameter."""
        encoded = self.encode(value)
        if isinstance(encoded, str):
            return "'{}'".format(encoded.replace("'", "''"))
        return json.dumps(encoded)


def _instant(utc: datetime) -> str:
    return utc.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"
