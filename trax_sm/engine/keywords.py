"""The schema keywords that test one value, in the order that their issues are reported."""

import operator
from collections.abc import Callable, Iterator
from typing import NamedTuple

from trax_sm.engine.dates import parse_date_time
from trax_sm.engine.formats import FORMATS
from trax_sm.ir.matching import matcher
from trax_sm.ir.schemas import Schema
from trax_sm.ir.values import MAX_INTEGER, Json

_Test = Callable[[Json], object]
# Makes a keyword's test from its operand, and from the schema that the keyword stands in.
_Make = Callable[[Json, Schema], _Test]


class Constraint(NamedTuple):
    """One keyword of a schema, compiled to a test."""

    keyword: str
    applies_to: str | None  # Values of any other JSON type pass.
    holds: _Test


def constraints_of(schema: Schema) -> Iterator[Constraint]:
    """The schema's keywords that test a value, in the order in which their issues are reported."""
    for keyword, (applies_to, make) in _KEYWORDS.items():
        if keyword in schema:
            yield Constraint(keyword, applies_to, make(schema[keyword], schema))


def is_among(value: Json, choices: list[Json]) -> bool:
    """`value in choices`, but comparing types too, since Python holds True equal to 1."""
    return any(type(value) is type(choice) and value == choice for choice in choices)


def _at_least(least: int, _: Schema) -> _Test:
    return lambda value: len(value) >= least


def _at_most(most: int, _: Schema) -> _Test:
    return lambda value: len(value) <= most


def _bound(holds: Callable[[float, float], bool]) -> _Make:
    return lambda limit, _: lambda value: holds(value, limit)


def _pattern(pattern: str, schema: Schema) -> _Test:
    """Text that is too long passes unmatched, since `maxLength` reports it."""
    matches, longest = matcher(pattern), schema.get("maxLength", MAX_INTEGER)
    return lambda text: len(text) > longest or matches(text)


def _time_bound(holds: Callable[[Json, Json], bool]) -> _Make:
    """Text that is not of the format passes, since `format` reports it."""

    def make(limit: str, schema: Schema) -> _Test:
        is_valid = FORMATS[schema["format"]]
        read = parse_date_time if schema["format"] == "date-time" else str
        return lambda text: not is_valid(text) or holds(read(text), read(limit))

    return make


def _unique(_: bool, schema: Schema) -> _Test:
    def holds(items: list[Json]) -> bool:
        chosen = [(type(item), item) for item in items if is_among(item, schema["items"]["enum"])]
        return len(set(chosen)) == len(chosen)

    return holds


_KEYWORDS: dict[str, tuple[str | None, _Make]] = {
    "const": (None, lambda only, _: lambda value: is_among(value, [only])),
    "enum": (None, lambda choices, _: lambda value: is_among(value, choices)),
    "minimum": ("number", _bound(operator.ge)),
    "exclusiveMinimum": ("number", _bound(operator.gt)),
    "maximum": ("number", _bound(operator.le)),
    "exclusiveMaximum": ("number", _bound(operator.lt)),
    "multipleOf": ("number", _bound(lambda value, n: value % n == 0)),
    "minLength": ("string", _at_least),
    "maxLength": ("string", _at_most),
    "maxWords": ("string", lambda most, _: lambda text: len(text.split()) <= most),
    "pattern": ("string", _pattern),
    "format": ("string", lambda name, _: FORMATS[name]),
    "earliest": ("string", _time_bound(operator.ge)),
    "latest": ("string", _time_bound(operator.le)),
    "minItems": ("array", _at_least),
    "maxItems": ("array", _at_most),
    "uniqueItems": ("array", _unique),
    "minProperties": ("object", _at_least),
    "maxProperties": ("object", _at_most),
}
