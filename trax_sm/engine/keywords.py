"""The schema keywords that test one value, in the order that their issues are reported."""

import operator
from collections.abc import Callable, Iterator
from typing import NamedTuple

from trax_sm.engine.dates import parse_date_time
from trax_sm.engine.formats import FORMATS
from trax_sm.engine.wire import canonical_json
from trax_sm.ir.matching import matcher
from trax_sm.ir.schemas import Schema
from trax_sm.ir.values import MAX_INTEGER, Json

_TYPE_NOUNS = {
    "null": "nothing",
    "boolean": "yes or no",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "a group of fields",
}
_FORMAT_NOUNS = {
    "date": "a real date, as YYYY-MM-DD",
    "date-time": "a date and time with its offset",
    "email": "an email address",
    "phone": "a phone number",
    "time": "a time of day, as HH:MM",
    "url": "a web address that starts with http:// or https://",
    "uuid": "a UUID",
}
INPUT_MESSAGES = {
    "pattern": "Check the format.",
    "past": "Enter a date in the past.",
    "future": "Enter a date in the future.",
}


class Constraint(NamedTuple):
    keyword: str
    applies_to: str | None  # Values of any other JSON type pass.
    holds: Callable[[Json], object]
    message: str


def constraints_of(schema: Schema) -> Iterator[Constraint]:
    for keyword, (applies_to, make) in _KEYWORDS.items():
        if keyword in schema:
            yield Constraint(keyword, applies_to, *make(schema[keyword], schema))


def format_message(name: str) -> str:
    return f"Enter {_FORMAT_NOUNS[name]}."


def type_message(types: list[str]) -> str:
    nouns = [_TYPE_NOUNS[name] for name in types if name != "null" or len(types) == 1]
    return f"Enter {' or '.join(nouns)}."


def choice_message(choices: list[Json]) -> str:
    names = (choice if isinstance(choice, str) else canonical_json(choice) for choice in choices)
    return f"Choose one of: {', '.join(names)}."


def is_among(value: Json, choices: list[Json]) -> bool:
    """Compares types too, since Python holds True equal to 1."""
    return any(type(value) is type(choice) and value == choice for choice in choices)


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


_Made = tuple[Callable[[Json], object], str]
_Make = Callable[[Json, Schema], _Made]  # From the keyword's operand, and the schema it stands in.


def _choice(choices: list[Json], _: Schema) -> _Made:
    return lambda value: is_among(value, choices), choice_message(choices)


def _at_least(noun: str) -> _Make:
    return lambda n, _: (lambda value: len(value) >= n, f"Enter at least {_counted(n, noun)}.")


def _at_most(noun: str) -> _Make:
    return lambda n, _: (lambda value: len(value) <= n, f"Enter at most {_counted(n, noun)}.")


def _bound(holds: Callable[[float, float], bool], words: str) -> _Make:
    return lambda n, _: (lambda value: holds(value, n), f"Enter {words} {canonical_json(n)}.")


def _max_words(most: int, _: Schema) -> _Made:
    return lambda text: len(text.split()) <= most, f"Enter at most {_counted(most, 'word')}."


def _pattern(pattern: str, schema: Schema) -> _Made:
    """Text that is too long is not matched at all."""
    matches, longest = matcher(pattern), schema.get("maxLength", MAX_INTEGER)
    return lambda text: len(text) > longest or matches(text), INPUT_MESSAGES["pattern"]


def _time_bound(holds: Callable[[Json, Json], bool], words: str) -> _Make:
    """Text that is not of the format passes, since `format` reports it."""

    def make(limit: str, schema: Schema) -> _Made:
        is_valid = FORMATS[schema["format"]]
        read = parse_date_time if schema["format"] == "date-time" else str
        message = f"Enter {limit} or {words}."
        return lambda text: not is_valid(text) or holds(read(text), read(limit)), message

    return make


def _unique(_: bool, schema: Schema) -> _Made:
    def holds(items: list[Json]) -> bool:
        chosen = [(type(item), item) for item in items if is_among(item, schema["items"]["enum"])]
        return len(set(chosen)) == len(chosen)

    return holds, "Choose each only once."


_KEYWORDS: dict[str, tuple[str | None, _Make]] = {
    "const": (None, lambda value, schema: _choice([value], schema)),
    "enum": (None, _choice),
    "minimum": ("number", _bound(operator.ge, "at least")),
    "exclusiveMinimum": ("number", _bound(operator.gt, "more than")),
    "maximum": ("number", _bound(operator.le, "at most")),
    "exclusiveMaximum": ("number", _bound(operator.lt, "less than")),
    "multipleOf": ("number", _bound(lambda value, n: value % n == 0, "a multiple of")),
    "minLength": ("string", _at_least("character")),
    "maxLength": ("string", _at_most("character")),
    "maxWords": ("string", _max_words),
    "pattern": ("string", _pattern),
    "format": ("string", lambda name, _: (FORMATS[name], format_message(name))),
    "earliest": ("string", _time_bound(operator.ge, "later")),
    "latest": ("string", _time_bound(operator.le, "earlier")),
    "minItems": ("array", _at_least("item")),
    "maxItems": ("array", _at_most("item")),
    "uniqueItems": ("array", _unique),
    "minProperties": ("object", _at_least("item")),
    "maxProperties": ("object", _at_most("item")),
}
