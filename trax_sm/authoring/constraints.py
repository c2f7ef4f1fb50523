"""From pydantic's constraints on a field to schema keywords."""

import dataclasses
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import annotated_types
import pydantic
from pydantic.fields import FieldInfo

from trax_sm.authoring.annotations import MINOR_UNITS
from trax_sm.authoring.markers import Wording
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.patterns import pattern_fault
from trax_sm.ir.schemas import Schema

_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_KEYWORDS = {
    "integer": {**_BOUNDS, "multiple_of": "multipleOf"},
    "number": {**_BOUNDS, "multiple_of": "multipleOf"},
    "string": {"min_length": "minLength", "max_length": "maxLength", "pattern": "pattern"},
    "array": {"min_length": "minItems", "max_length": "maxItems"},
    "object": {"min_length": "minProperties", "max_length": "maxProperties"},
}
# The engine is always strict, never takes NaN, reports every issue, and picks a branch by its type.
_ALREADY_SO = {"strict", "allow_inf_nan", "fail_fast", "union_mode", "discriminator"}
_TRANSFORMS = {"strip_whitespace", "to_lower", "to_upper", "coerce_numbers_to_str"}
_PLAIN_METADATA = (annotated_types.BaseMetadata, pydantic.AllowInfNan, pydantic.Discriminator)


def constraints_in(metadata: Iterable[object]) -> dict[str, Any]:
    """The settings, by pydantic's names, that a field's metadata makes. The last one counts."""
    return {name: value for name, value in _settings(metadata) if value is not None}


def _settings(metadata: Iterable[object]) -> Iterator[tuple[str, Any]]:
    for item in metadata:
        if isinstance(item, FieldInfo):
            yield from _settings(item.metadata)
            yield "discriminator", getattr(item.discriminator, "discriminator", item.discriminator)
        elif isinstance(item, annotated_types.GroupedMetadata):
            yield from _settings(item)
        elif isinstance(item, _PLAIN_METADATA):
            is_dataclass = dataclasses.is_dataclass(item) and dataclasses.fields(item)
            names = [field.name for field in is_dataclass] if is_dataclass else vars(item)
            yield from ((name, getattr(item, name)) for name in names)
        elif item is not None and not isinstance(item, str | Wording):
            raise DefinitionError(
                f"{type(item).__name__} runs only in Python, so the browser would not apply it.",
                "Use Field's constraints, or an @invariant on the model.",
            )


def keywords_for(constraints: dict[str, Any], kind: str | None, described: object) -> Schema:
    """`kind` is the JSON type to constrain, or None for a type that takes no constraints."""
    if callable(constraints.get("discriminator")):
        remedy = 'Give each model a Literal field, and write Field(discriminator="kind").'
        raise DefinitionError("a discriminator function runs only in Python.", remedy)
    keywords = {}
    for name, value in constraints.items():
        if name in _ALREADY_SO or (name in _TRANSFORMS and not value):
            continue
        if name in _TRANSFORMS:
            remedy = "Refuse such input with a pattern, or tidy it in a reducer, as with .strip()."
            raise DefinitionError(f"{name} would change the input, which no engine does.", remedy)
        if name not in _KEYWORDS.get(kind or "", ()):
            problem = f"the constraint {name} cannot be put on {described}."
            raise DefinitionError(problem, "State it in an @invariant on the model.")
        keywords[_KEYWORDS[kind or ""][name]] = _checked(name, value)
    return keywords


def _checked(name: str, value: Any) -> object:
    if name == "pattern":
        return _pattern(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise DefinitionError(
            f"{name}={value!r} is not a finite number.", "Give an int or a float."
        )
    if name == "multiple_of" and (value <= 0 or value != int(value)):
        problem = (
            f"multiple_of={value} cannot be tested exactly: it must be a positive whole number."
        )
        raise DefinitionError(problem, MINOR_UNITS)
    return value


def _pattern(pattern: str | re.Pattern[str]) -> str:
    remedy = "Write it as JavaScript would: ^ and $ for the ends, and [A-Za-z] for either case."
    if isinstance(pattern, re.Pattern):
        if pattern.flags != re.UNICODE:
            raise DefinitionError("a pattern's flags cannot travel to the browser.", remedy)
        pattern = pattern.pattern
    if fault := pattern_fault(pattern):
        raise DefinitionError(fault, remedy)
    return pattern
