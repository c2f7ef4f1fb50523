"""Formulas for the schema keywords that test a single value, such as `minimum` and `pattern`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations

from trax_sm.analysis.logic.terms import BOOL, TRUE, SmtTerm, Symbol, all_of, any_of, ite, literal
from trax_sm.analysis.symbolic import dates
from trax_sm.analysis.symbolic.comparisons import compare, equal
from trax_sm.analysis.symbolic.constants import constant
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.values import (
    ARRAY,
    BOOLEAN,
    FRACTION,
    INTEGER,
    OBJECT,
    TEXT,
    Value,
    number,
)
from trax_sm.engine.formats import FORMATS
from trax_sm.ir.matching import matcher
from trax_sm.ir.pattern_examples import matching
from trax_sm.ir.patterns import alternatives
from trax_sm.ir.schemas import Schema
from trax_sm.ir.values import MAX_INTEGER, Json
from trax_sm.ir.zones import today_in


@cache
def _matches(pattern: str) -> Symbol:
    """The unknown test for a pattern. It is computed exactly on each known text."""
    matches, parts = matcher(pattern), alternatives(pattern)

    def law(passes: SmtTerm) -> SmtTerm:
        """Shows that a pattern which gained an alternative still takes all that it did."""
        return passes.eq(any_of(_matches(part)(*passes.args) for part in parts))

    return Symbol(
        f"matches {pattern}",
        BOOL,
        law if len(parts) > 1 else None,
        compute=lambda text: bool(matches(text)),
        texts=lambda: matching(pattern)[:4],
    )


@cache
def _has_few_words(most: int) -> Symbol:
    def law(passes: SmtTerm) -> SmtTerm:
        return (Value(passes.args[0]).length <= 2 * most).implies(passes)

    return Symbol(
        f"has {most} words at most", BOOL, law, compute=lambda text: len(text.split()) <= most
    )


def _format(
    name: str, shortest: int, longest: int, example: str, parts: Sequence[str] = "abc"
) -> Symbol:
    """The unknown test for a format, with the bounds on its length and some texts that pass."""

    def law(passes: SmtTerm) -> SmtTerm:
        return passes.implies(Value(passes.args[0]).length.between(shortest, longest))

    return Symbol(
        f"is {name}", BOOL, law, compute=FORMATS[name], texts=lambda: map(example.format, parts)
    )


_FORMATS = {
    "date": dates.IS_DATE,
    "date-time": dates.IS_DATE_TIME,
    "email": _format("email", 5, 254, "{}@example.com"),
    "phone": _format("phone", 7, 16, "555010{}", "012"),
    "time": _format("time", 8, 15, "{}:00:00", ["09", "12", "17"]),
    "url": _format("url", 8, 2083, "https://{}.example.com/"),
    "uuid": _format("uuid", 36, 36, "00000000-0000-4000-8000-00000000000{}"),
}
_MOST_COMPARED = 8  # For `uniqueItems`, only this many items are compared pair by pair.
_LONG_AND_UNIQUE = Symbol("has unique items", BOOL)
_HUGE_MULTIPLE = Symbol("is a multiple", BOOL, guess=lambda multiple: ~multiple)


def _is_multiple(value: Value, step: int) -> SmtTerm:
    huge = ~value.fraction.between(-MAX_INTEGER, MAX_INTEGER) & _HUGE_MULTIPLE(value.fraction, step)
    return ite(value.is_a(INTEGER), (value.whole % step).eq(0), huge)


def _bound(relation: Callable[[SmtTerm, SmtTerm], SmtTerm]) -> Callable[[Value, float], SmtTerm]:
    return lambda value, limit: compare(value, number(limit), relation)


def is_among(value: Value, choices: list[Json]) -> SmtTerm:
    """Whether the value is one of the choices. Unlike with `eq`, `true` is not 1 here."""
    return any_of(
        equal(value, constant(choice)) & value.is_a(BOOLEAN).eq(isinstance(choice, bool))
        for choice in choices
    )


_NUMBERS = (INTEGER, FRACTION)
# For each keyword, the kinds of value that it applies to (none means all), and its test.
_KEYWORDS: dict[str, tuple[tuple[int, ...], Callable[[Value, Json], SmtTerm]]] = {
    "const": ((), lambda value, choice: is_among(value, [choice])),
    "enum": ((), is_among),
    "minimum": (_NUMBERS, _bound(SmtTerm.__ge__)),
    "exclusiveMinimum": (_NUMBERS, _bound(SmtTerm.__gt__)),
    "maximum": (_NUMBERS, _bound(SmtTerm.__le__)),
    "exclusiveMaximum": (_NUMBERS, _bound(SmtTerm.__lt__)),
    "multipleOf": (_NUMBERS, _is_multiple),
    "minLength": ((TEXT,), lambda value, least: value.length >= least),
    "maxLength": ((TEXT,), lambda value, most: value.length <= most),
    "maxWords": ((TEXT,), lambda value, most: _has_few_words(most)(value.identity)),
    "pattern": ((TEXT,), lambda value, pattern: _matches(pattern)(value.identity)),
    "format": ((TEXT,), lambda value, name: _FORMATS[name](value.identity)),
    "minItems": ((ARRAY,), lambda value, least: value.length >= least),
    "maxItems": ((ARRAY,), lambda value, most: value.length <= most),
    "minProperties": ((OBJECT,), lambda value, least: value.length >= least),
    "maxProperties": ((OBJECT,), lambda value, most: value.length <= most),
}


def passes_keywords(schema: Schema, value: Value) -> Iterator[SmtTerm]:
    """Yields a formula for each such keyword in the schema, true if the value passes it."""
    for keyword, (kinds, passes) in _KEYWORDS.items():
        if keyword in schema:
            applies = value.is_a(*kinds) if kinds else TRUE
            yield applies.implies(passes(value, schema[keyword]))
    for keyword in ("earliest", "latest"):
        if keyword in schema:
            yield value.is_a(TEXT).implies(_is_within(value, keyword, schema))
    if "uniqueItems" in schema:
        yield value.is_a(ARRAY).implies(_are_unique(value, len(schema["items"]["enum"])))


def passes_input_rules(schema: Schema, value: Value, now: Value) -> Iterator[SmtTerm]:
    """Yields a formula for each of the rules `past` and `future` that an input has.

    Tidying, such as trimming, is left out. So an input is taken to be any value that a context
    could hold, which allows more inputs than can really arrive.
    """
    for rule, operator in (("past", "lt"), ("future", "gt")):
        if zone := schema.get("input", {}).get(rule):
            test = [operator, ["var", "self"], today_in(zone)]
            yield translate(test, {"self": value, "now": now}).value.truth


def _is_within(value: Value, keyword: str, schema: Schema) -> SmtTerm:
    sides: list[Json] = [["var", "self"], schema[keyword]]
    if as_number := {"date-time": "instant", "time": "sinceMidnight"}.get(schema["format"]):
        sides = [[as_number, side] for side in sides]
    return translate(["ge" if keyword == "earliest" else "le", *sides], {"self": value}).value.truth


def _are_unique(items: Value, choices: int) -> SmtTerm:
    pairs = combinations(map(literal, range(min(choices, _MOST_COMPARED))), 2)
    differ = ((items.length > b).implies(~_is_same(items.at(a), items.at(b))) for a, b in pairs)
    is_long = items.length > _MOST_COMPARED
    return (
        (items.length <= choices)
        & all_of(differ)
        & is_long.implies(_LONG_AND_UNIQUE(items.identity))
    )


def _is_same(one: Value, other: Value) -> SmtTerm:
    return equal(one, other) & one.is_a(BOOLEAN).eq(other.is_a(BOOLEAN))
