"""Tells by their keywords whether a new schema refuses values that an old one of its type took."""

import math

from trax_sm.corpus.answers.values import choices_of
from trax_sm.engine.keywords import constraints_of
from trax_sm.ir.schemas import Schema
from trax_sm.ir.values import Json, is_type

_EVERY_VALUE: dict[str, list[Json]] = {"null": [None], "boolean": [True, False]}
# Each keyword that is a limit, with the value that means the same as leaving it out.
_LOWER_LIMITS: dict[str, Json] = {"earliest": "", "minLength": 0, "minItems": 0, "minProperties": 0}
_UPPER_LIMITS: dict[str, Json] = {
    "latest": "~",  # It sorts after every digit.
    **dict.fromkeys(("maxWords", "maxLength", "maxItems", "maxProperties"), math.inf),
}
_RULES = {"const", "enum", "pattern", "format", "uniqueItems"}


def is_narrower(new: Schema, old: Schema) -> bool:
    """Whether `new` may refuse a value that `old` takes. Nested schemas are not compared.

    A pattern or an invariant that was only rewritten does not count. It takes the solver, in
    `trax-sm check`, to compare those.
    """
    if choices := choices_of(old) or _EVERY_VALUE.get(old["type"]):
        return not all(_meets(value, new) for value in choices if is_type(value, old["type"]))
    return (
        bool(_RULES & (new.keys() - old.keys()))
        or len(new.get("invariants", ())) > len(old.get("invariants", ()))
        or any(_limit(new, key) > _limit(old, key) for key in _LOWER_LIMITS)
        or any(_limit(new, key) < _limit(old, key) for key in _UPPER_LIMITS)
        or (old["type"] in ("integer", "number") and _takes_fewer_numbers(new, old))
    )


def _limit(schema: Schema, keyword: str) -> Json:
    return schema.get(keyword, (_LOWER_LIMITS | _UPPER_LIMITS)[keyword])


def _meets(value: Json, schema: Schema) -> bool:
    return all(
        holds(value)
        for _, applies_to, holds in constraints_of(schema)
        if applies_to is None or is_type(value, applies_to)
    )


def _takes_fewer_numbers(new: Schema, old: Schema) -> bool:
    is_whole = old["type"] == "integer"
    (new_least, new_most), (least, most) = _span(new, is_whole), _span(old, is_whole)
    step = old.get("multipleOf", 1 if is_whole else None)
    skips_some = "multipleOf" in new and (step is None or step % new["multipleOf"] != 0)
    return new_least > least or new_most < most or skips_some


def _span(schema: Schema, is_whole: bool) -> tuple[float, float]:
    """The least and the greatest number that a schema takes. For an integer, `gt=0` gives 1."""
    lower, upper = [schema.get("minimum", -math.inf)], [schema.get("maximum", math.inf)]
    if (bound := schema.get("exclusiveMinimum")) is not None:
        lower.append(math.floor(bound) + 1 if is_whole else math.nextafter(bound, math.inf))
    if (bound := schema.get("exclusiveMaximum")) is not None:
        upper.append(math.ceil(bound) - 1 if is_whole else math.nextafter(bound, -math.inf))
    return max(lower), min(upper)
