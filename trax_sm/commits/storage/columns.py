"""How each kind of value is held in each database."""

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
    """A reference holds an id. So does the column `id`, which counts as one."""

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
        """Whether the database can compare the column with this scalar."""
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
        return f"cast(:{name} as {self.type})" if self.dialect == "postgres" else f":{name}"

    def selected(self) -> str:
        if self.dialect == "postgres" and self.kind == "datetime":
            return f"{quoted(self.name)} at time zone 'UTC'"
        if self.dialect == "postgres" and self.kind in ("json", "uuid"):
            return f"cast({quoted(self.name)} as text)"
        return quoted(self.name)

    def indexed(self, value: str) -> str:
        """What an index holds of `value`, which is SQL."""
        is_cut = self.dialect == "postgres" and self.kind == "text"
        return f"left({value}, {_INDEXED_CHARACTERS})" if is_cut else value

    def equal(self, left: str, right: str) -> str:
        """SQL's `=`, put so that an index can serve it."""
        tests = [f"{self.indexed(left)} = {self.indexed(right)}", f"{left} = {right}"]
        return " and ".join(dict.fromkeys(tests))

    def normal(self, value: Json) -> Json:
        """The one form of an instant or a UUID, so that equal values are equal text.

        Raises OverflowError for an instant that in UTC is outside the years 1 to 9999.
        """
        if value is not None and self.kind == "datetime":
            return _instant(parse_date_time(value).astimezone(UTC))
        return value.lower() if value is not None and self.kind == "uuid" else value

    def key(self, value: Any) -> Json:
        """What to look up, to find each stored value that may equal one of any type."""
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
        if value is not None and self.kind == "json":
            return canonical_json(value)
        return float(value) if value is not None and self.kind == "number" else value

    def decode(self, stored: Any) -> Json:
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
        """As Python's value, where the kind alone says which. JSON stays as lists and dicts."""
        value, read = self.decode(stored), _READERS.get(self.kind)
        return read(value) if read and value is not None else value

    def literal(self, value: Json) -> str:
        """For a column's default, since neither database takes a parameter there."""
        encoded = self.encode(value)
        if isinstance(encoded, str):
            return "'{}'".format(encoded.replace("'", "''"))
        return json.dumps(encoded)


def _instant(utc: datetime) -> str:
    return utc.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"
