"""Suggests plausible values for a schema, and variations of a value that differ in one place."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from math import ceil, floor

from trax_sm.engine.dates import add_days, is_date, is_date_time
from trax_sm.engine.inputs import broken_rules, tidied
from trax_sm.engine.keywords import constraints_of, is_among
from trax_sm.ir.expressions import Expression, children, walk
from trax_sm.ir.pattern_examples import matching
from trax_sm.ir.schemas import Definitions, Schema, fields_of, resolve, types_of
from trax_sm.ir.values import MAX_INTEGER, Json, adopt_number, is_type

_LONGEST_TEXT = 20_000
_LONGEST_LIST = 200
_USUAL_NUMBERS = (1, 0, 2, 10, 1000, 10**6, -1)
_USUAL_DAYS = (0, 1, -1, 400, -400, -40_000)
_FORMAT_EXAMPLES = {
    "email": ("a@example.com", "b@example.com"),
    "phone": ("+15555550100", "5555550101"),
    "time": ("09:00:00", "17:30:00", "00:00:00", "23:59:59"),
    "url": ("https://example.com/a", "https://example.com/b"),
    "uuid": ("00000000-0000-4000-8000-00000000000a", "00000000-0000-4000-8000-00000000000b"),
}
_ANY_SCALAR: Schema = {"type": ["string", "number", "boolean", "null"]}


@dataclass
class Hints:
    """The fields, numbers and texts that some expressions mention, and so are worth trying.

    The dicts serve as ordered sets.
    """

    fields: set[str] = field(default_factory=set)
    numbers: dict[float, None] = field(default_factory=dict)
    texts: dict[str, None] = field(default_factory=dict)

    def add_rules(self, rules: Iterable[Expression]) -> None:
        for node in (node for rule in rules for node in walk(rule)):
            if node[0] == "get":
                self.fields.add(node[2])
            operands = (child for _, child, _ in children(node) if not isinstance(child, list))
            self.add_values(node[1:] if node[0] == "const" else operands)

    def add_values(self, values: Iterable[Json]) -> None:
        for value in values:
            if isinstance(value, dict | list):
                self.add_values([*value, *value.values()] if isinstance(value, dict) else value)
            elif isinstance(value, str):
                self.texts[value] = None
            elif is_type(value, "number"):
                self.numbers[value] = None

    def with_values(self, values: Iterable[Json]) -> "Hints":
        """A copy that also has the numbers and texts in these values."""
        more = Hints(self.fields, dict(self.numbers), dict(self.texts))
        more.add_values(values)
        return more

    def sizes(self, largest: int) -> list[int]:
        """The lengths up to `largest` that are at or next to a mentioned number."""
        near = (floor(number) + step for number in self.numbers for step in (0, 1, -1))
        return [size for size in dict.fromkeys(near) if 0 <= size <= largest]


@dataclass(frozen=True)
class ValueMaker:
    """Makes values that meet a schema's keywords where possible, but may break an invariant."""

    definitions: Definitions
    now: str

    def plain(self, schema: Schema) -> Json:
        """A simple value for a schema.

        Optional fields are filled in and each list has an item, so that every question is
        exercised.
        """
        schema = resolve(schema, self.definitions)
        if "anyOf" in schema:
            return self.plain(schema["anyOf"][0])
        if schema.get("type") == "array":
            length = min(max(schema.get("minItems", 0), 1), schema.get("maxItems", _LONGEST_LIST))
            if "uniqueItems" in schema:
                return schema["items"]["enum"][:length]
            return [self.plain(schema.get("items", {}))] * length
        if schema.get("type") == "object":
            fields = given_fields(schema)
            extra = schema.get("additionalProperties") or {}
            keys = range(min(schema.get("minProperties", 0), _LONGEST_LIST) - len(fields))
            fields |= {f"key{number}": extra for number in keys}
            return {name: self.plain(inner) for name, inner in fields.items()}
        return next(self._scalars(schema, Hints()), None)

    def variations(self, schema: Schema, value: Json, hints: Hints) -> Iterator[Json]:
        """Yields values that differ from `value` in one place.

        Of an object's fields, only those that the hints name are varied.
        """
        schema = resolve(schema, self.definitions)
        if "anyOf" in schema:
            own = self.branch(schema, value)
            yield from (self.plain(other) for other in schema["anyOf"] if other is not own)
            yield from self.variations(own, value, hints) if own else ()
        elif "uniqueItems" in schema:
            yield from _sets(schema["items"]["enum"], value or [])
        elif schema.get("type") == "array":
            yield from self._lists(schema.get("items", {}), value or [], hints)
        elif schema.get("type") == "object":
            yield from self._objects(schema, value or {}, hints)
        else:
            gaps = hints.numbers if is_type(value, "number") else ()
            nearby = [value + sign * gap for gap in gaps for sign in (1, -1)]
            yield from self._scalars(schema, hints.with_values(nearby))

    def branch(self, union: Schema, value: Json) -> Schema | None:
        """The branch of a union that a value is checked against."""
        tag = union.get("discriminator") if isinstance(value, dict) else None
        for written in union["anyOf"]:
            branch = resolve(written, self.definitions)
            if any(is_type(value, name) for name in types_of(branch)) and (
                tag is None or is_among(value.get(tag), choices_of(branch["properties"][tag]) or [])
            ):
                found: Schema = written
                return found
        return None

    def _lists(self, item: Schema, items: list[Json], hints: Hints) -> Iterator[Json]:
        last = items[-1] if items else self.plain(item)
        for length in dict.fromkeys([0, 1, 2, *hints.sizes(_LONGEST_LIST)]):
            yield (items + [last] * length)[:length]
        for other in self.variations(item, last, hints):
            yield [*items[:-1], other]
            yield [*items, other]

    def _objects(self, schema: Schema, value: dict[str, Json], hints: Hints) -> Iterator[Json]:
        fields = {name: f for name, f in given_fields(schema).items() if name in hints.fields}
        if isinstance(extra := schema.get("additionalProperties"), dict):
            fields |= dict.fromkeys(value, extra)
            yield {}
            yield from ({**value, key: self.plain(extra)} for key in ["a", *hints.texts])
        for name, inner in fields.items():
            for other in self.variations(inner, value.get(name), hints):
                yield {**value, name: other}

    def _scalars(self, schema: Schema, hints: Hints) -> Iterator[Json]:
        constraints = list(constraints_of(schema))
        candidates = choices_of(schema) or (
            value
            for name in types_of(schema) or types_of(_ANY_SCALAR)
            for value in self._of_type(name, schema, hints)
        )
        for value in candidates:
            applying = (c for c in constraints if not c.applies_to or is_type(value, c.applies_to))
            if all(each.holds(value) for each in applying) and self._can_enter(schema, value):
                yield value

    def _can_enter(self, schema: Schema, value: Json) -> bool:
        """Whether a value would pass through the schema's `input` keyword unchanged."""
        if "input" not in schema:
            return True
        is_tidy = "trim" not in schema["input"] or tidied(schema, value) == value
        return is_tidy and not any(broken_rules(schema, value, self.now))

    def _of_type(self, name: str, schema: Schema, hints: Hints) -> Iterable[Json]:
        match name:
            case "boolean":
                return True, False
            case "integer" | "number":
                return (number for number in _numbers(schema, hints) if is_type(number, name))
            case "string" if schema.get("format") in ("date", "date-time"):
                return self._days(schema["format"], hints.with_values(_time_bounds(schema)))
            case "string":
                return _texts(schema, hints)
        return (None,)

    def _days(self, format_: str, hints: Hints) -> Iterator[str]:
        """Yields days near the clock and near the mentioned dates.

        Each mentioned number is tried as a count of days and of years from the clock.
        """
        known = [text for text in hints.texts if is_date(text) or is_date_time(text)]
        spans = [span for size in hints.sizes(_LONGEST_TEXT) for span in (size, size * 366)]
        starts = [(self.now, (*_USUAL_DAYS, *spans, *(-span for span in spans)))]
        starts += [(text, (0, 1, -1)) for text in known]
        for start, offsets in starts:
            time = "" if format_ == "date" else start[10:] or self.now[10:]
            for offset in offsets:
                with suppress(OverflowError):
                    yield add_days(start[:10], offset) + time


def given_fields(schema: Schema) -> dict[str, Schema]:
    """An object's fields, without the derived ones."""
    return {name: inner for name, inner in fields_of(schema).items() if "derived" not in inner}


def choices_of(schema: Schema) -> list[Json] | None:
    """The values that a `const` or an `enum` allows, or None if the schema has neither."""
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _sets(choices: list[Json], chosen: list[Json]) -> Iterator[Json]:
    """None of the choices, all of them, and the chosen ones with one more or one less."""
    yield from ([], list(choices))
    for toggled in choices:
        yield [each for each in choices if is_among(each, chosen) != (each is toggled)]


def _time_bounds(schema: Schema) -> list[str]:
    return [schema[keyword] for keyword in ("earliest", "latest") if keyword in schema]


def _numbers(schema: Schema, hints: Hints) -> Iterator[float]:
    keywords = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
    bounds = [schema[keyword] for keyword in keywords if keyword in schema]
    middle = [sum(bounds) / len(bounds)] if bounds else []
    step = schema.get("multipleOf", 1)
    numbers = [1, *hints.numbers, *bounds, *middle, *_USUAL_NUMBERS]
    for number in (each for each in numbers if abs(each) < MAX_INTEGER):
        for near in (number, (floor(number / step) + 1) * step, (ceil(number / step) - 1) * step):
            yield adopt_number(near)


def _texts(schema: Schema, hints: Hints) -> Iterator[str]:
    yield from _FORMAT_EXAMPLES.get(schema.get("format", ""), ())
    yield from _time_bounds(schema)
    for owner in (schema.get("input", {}), schema):
        yield from matching(owner["pattern"])[:8] if "pattern" in owner else ()
    shortest = min(max(schema.get("minLength", 0), 1), _LONGEST_TEXT)
    yield from ("a" * shortest, "b" * shortest, "", *hints.texts)
    yield from ("a" * length for length in hints.sizes(_LONGEST_TEXT))
    yield from (" ".join("a" * words) for words in hints.sizes(_LONGEST_TEXT))
