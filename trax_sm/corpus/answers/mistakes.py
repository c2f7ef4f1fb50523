"""Makes inputs that a page should refuse: one for each way in which each question can be wrong."""

from collections.abc import Iterator

from trax_sm.corpus.answers.values import Hints, ValueMaker, given_fields
from trax_sm.ir.schemas import Schema, expressions_in, reachable, resolve, types_of
from trax_sm.ir.values import MAX_INTEGER, Json

_LONGEST = 5000  # A limit above this gets no case, which would be as long as the limit.
_EXTREME_DAYS = {"past": "9999-12-31", "future": "0001-01-01"}
_EXTREME_MOMENTS: dict[str, list[Json]] = {
    "earliest": ["0001-01-01", "00:00:00", "0001-01-01T00:00:00Z"],
    "latest": ["9999-12-31", "23:59:59", "9999-12-31T23:59:59Z"],
}
_ONE_OF_EACH_TYPE: dict[str, Json] = {"string": "a", "boolean": True, "array": []}


def mistakes_in(values: ValueMaker, schema: Schema, valid: Json) -> Iterator[Json]:
    """Yields inputs that each differ from `valid` in one place.

    Some may turn out to be valid after all, so the caller must try them.
    """
    yield from _against_keywords(values, schema, valid)
    yield valid | {"unknown field": True}
    hints = Hints()
    for inner in reachable(schema, values.definitions):
        hints.add_rules(rule for path, rule in expressions_in(inner) if path[0] == "invariants")
    hints.add_values(valid.values())
    yield from values.variations(schema, valid, hints)


def _inside(values: ValueMaker, schema: Schema, value: Json) -> Iterator[Json]:
    """Yields wrong values for one field or item: one of another type, then some for each branch."""
    branches = [resolve(branch, values.definitions) for branch in schema.get("anyOf", [schema])]
    if types := {name for branch in branches for name in types_of(branch)}:
        yield next((one for name, one in _ONE_OF_EACH_TYPE.items() if name not in types), None)
    own = values.branch(schema, value) if "anyOf" in schema else schema
    for branch in schema.get("anyOf", [schema]):
        yield from _against_keywords(
            values, branch, value if branch is own else values.plain(branch)
        )


def _against_keywords(values: ValueMaker, schema: Schema, value: Json) -> Iterator[Json]:
    """Yields variants of a value that break a keyword of its schema, at any depth."""
    schema = resolve(schema, values.definitions)
    for keyword, limit in schema.items():
        yield from _past(keyword, limit, value)
    if isinstance(value, dict):
        for name, field in given_fields(schema).items():
            yield {key: item for key, item in value.items() if key != name}
            yield from (value | {name: wrong} for wrong in _inside(values, field, value.get(name)))
    elif isinstance(value, list) and "items" in schema:
        first = value[0] if value else values.plain(schema["items"])
        yield from ([wrong, *value[1:]] for wrong in _inside(values, schema["items"], first))


def _past(keyword: str, limit: Json, value: Json) -> list[Json]:
    """Values that are just on the wrong side of one keyword."""
    match keyword:
        case "const" | "enum":
            return [not value] if isinstance(value, bool) else ["not a choice", MAX_INTEGER]
        case "minimum" | "maximum":
            return [limit - 1, limit + 1]
        case "exclusiveMinimum" | "exclusiveMaximum":
            return [limit]
        case "multipleOf":
            return [limit + 1]
        case "pattern" | "format":
            return ["?", "a", "0", ""]
        case "maxWords" if limit <= _LONGEST:
            return ["a " * limit + "a"]
        case "earliest" | "latest":
            return _EXTREME_MOMENTS[keyword]
        case "input":
            return [
                *_untidy(value),
                *(_EXTREME_DAYS[rule] for rule in limit if rule in _EXTREME_DAYS),
            ]
        case "minLength" | "maxLength" if isinstance(value, str) and limit <= _LONGEST:
            return [(value + (value[-1:] or "a") * (limit + 1))[:n] for n in _beside(limit)]
        case "minItems" | "maxItems" if isinstance(value, list) and limit <= _LONGEST // 10:
            return [(value + (value[-1:] or [None]) * (limit + 1))[:n] for n in _beside(limit)]
        case "minProperties" | "maxProperties" if isinstance(value, dict) and limit <= _LONGEST:
            item = next(iter(value.values()), None)
            return [{f"key{at}": item for at in range(n)} for n in _beside(limit)]
    return []


def _untidy(value: Json) -> list[Json]:
    """Variants that the `input` keyword would tidy up, such as a text with spaces around it."""
    if isinstance(value, str):
        return [f" {value} ", value.swapcase()]
    return [value * 2] if value else []


def _beside(limit: int) -> tuple[int, int]:
    return max(limit - 1, 0), limit + 1
