"""Turns the constraints on a field, pydantic's and our markers', into schema keywords."""

import dataclasses
import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any, TypeAlias

import annotated_types
import pydantic
from pydantic.fields import FieldInfo
from pydantic.types import UuidVersion

from trax_sm.authoring.field_schemas.patterns import patterns_for
from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.annotations import USE_MINOR_UNITS
from trax_sm.authoring.vocabulary.field_types import Accept, MaxWords, Money, Phone
from trax_sm.authoring.vocabulary.wording import Wording
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.schemas import Schema

_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_NUMBER_LIMITS = {**_BOUNDS, "multiple_of": "multipleOf"}
_TEXT_LIMITS = {"min_length": "minLength", "max_length": "maxLength", "MaxWords": "maxWords"}
_ITEM_LIMITS = {"min_length": "minItems", "max_length": "maxItems"}
_KEY_LIMITS = {"min_length": "minProperties", "max_length": "maxProperties"}
_DATE_CLASSES: dict[t.Type, type] = {t.DATE: date, t.DATETIME: datetime, t.TIME: time}
# These need no keyword, since the engines are always strict, never take NaN, report every issue,
# and pick a union's branch by its type.
_ALWAYS_IN_FORCE = {"strict", "allow_inf_nan", "fail_fast", "union_mode", "discriminator"}
_SWITCHES = {"strip_whitespace", "to_lower", "to_upper", "coerce_numbers_to_str", "ascii_only"}
_REMEDIES = {
    "Money": f"{USE_MINOR_UNITS} In a list, put it on the item. For a choice, use Labels.",
    "MaxWords": "Put it on each str, or state it in an @invariant on the model.",
    "Accept": "Put it on the Upload itself, as in list[Annotated[Upload, Accept(...)]].",
}
_PYDANTIC_CONSTRAINTS = (annotated_types.BaseMetadata, pydantic.Discriminator, UuidVersion)
_TIGHTEST = {"min_length": max, "max_length": min, "MaxWords": min}

Constraints: TypeAlias = list[tuple[str, Any]]  # By pydantic's name, or a marker's class name.


def constraints_in(metadata: Iterable[object]) -> Constraints:
    """Lists the constraints that a field's `Annotated` metadata sets, in order."""
    return [(name, value) for name, value in _constraints_of(metadata) if value is not None]


def _constraints_of(metadata: Iterable[object]) -> Iterator[tuple[str, Any]]:
    """Flattens the metadata into settings, and refuses any item that only Python could apply."""
    for item in metadata:
        # A class from anywhere else, even a subclass of one of these, may have its own validator.
        is_known = type(item).__module__.partition(".")[0] in ("pydantic", "annotated_types")
        if isinstance(item, FieldInfo):
            yield from _constraints_of(item.metadata)
            yield "discriminator", getattr(item.discriminator, "discriminator", item.discriminator)
        elif isinstance(item, annotated_types.GroupedMetadata):
            yield from _constraints_of(item)
        elif type(item) in (Money, MaxWords, Phone):
            yield type(item).__name__, item.limit if isinstance(item, MaxWords) else item
        elif is_known and isinstance(item, (*_PYDANTIC_CONSTRAINTS, pydantic.AllowInfNan)):
            is_dataclass = dataclasses.is_dataclass(item) and dataclasses.fields(item)
            names = [field.name for field in is_dataclass] if is_dataclass else vars(item)
            yield from ((name, getattr(item, name)) for name in names)
        elif type(item) is Accept:
            yield "Accept", item
        elif item is not None and not isinstance(item, str | Wording):
            name = getattr(item, "__name__", type(item).__name__)
            raise DefinitionError(
                f"{name} runs only in Python, so the browser would not apply it.",
                "Use Field's constraints, or an @invariant on the model.",
            )


def constrained(
    schema: Schema, type_: t.Type, constraints: Constraints, config: Mapping[str, Any]
) -> Schema:
    """Adds the constraints' keywords to the schema of a bare type.

    `config` is the model's. Raises DefinitionError, with no location, for a constraint that the
    type cannot take.
    """
    if callable(dict(constraints).get("discriminator")):
        remedy = 'Give each model a Literal field, and write Field(discriminator="kind").'
        raise DefinitionError("a discriminator function runs only in Python.", remedy)
    given = _text_constraints(schema, constraints, config) if type_ == t.STR else dict(constraints)
    # Each function below removes the constraints that it handles. Any that remain are refused.
    unhandled = {
        name: value
        for name, value in given.items()
        if name not in _ALWAYS_IN_FORCE and (value or name not in _SWITCHES)
    }
    match type_:
        case t.STR:
            schema = _text(schema, unhandled, config.get("regex_engine"))
        case t.INT | t.FLOAT:
            schema = schema | _limits(unhandled, _NUMBER_LIMITS)
            if type_ == t.INT and "Money" in unhandled:
                schema["money"] = dataclasses.asdict(unhandled.pop("Money"))
        case t.DATE | t.DATETIME | t.TIME:
            schema = schema | _date_bounds(unhandled, _DATE_CLASSES[type_])
        case t.UUID if "uuid_version" in unhandled:
            schema = schema | {"pattern": f"^.{{14}}{unhandled.pop('uuid_version')}.{{4}}[89abAB]"}
        case t.ListOf() | t.Items():
            schema = schema | _limits(unhandled, _ITEM_LIMITS)
        case t.DictOf():
            schema = schema | _limits(unhandled, _KEY_LIMITS)
    for name in unhandled:
        remedy = _REMEDIES.get(name, "State it in an @invariant on the model.")
        raise DefinitionError(f"the constraint {name} cannot be put on {type_}.", remedy)
    return schema


def text_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """The constraints that a model's settings put on all of its text."""
    settings = (name for name in config if name.startswith("str_") and config[name] is not None)
    return {name.removeprefix("str_"): config[name] for name in settings}


def _text_constraints(
    bare: Schema, constraints: Constraints, config: Mapping[str, Any]
) -> dict[str, Any]:
    """Merges the constraints on a `str` with the model's settings, as pydantic does.

    A constraint normally replaces an earlier one of the same name. But `EmailStr`, `PhoneNumber`
    and `MaxWords` wrap the field in a validator function, and pydantic applies each later
    constraint as a separate step. Some orders of those steps cannot be written as a schema, and are
    refused.
    """
    given = text_settings(config)
    validator = "EmailStr" if "format" in bare else None
    later = set()
    for name, value in constraints:
        validator = validator or (name if name in ("Phone", "MaxWords") else None)
        if validator and name in given and name in _TIGHTEST:
            value = _TIGHTEST[name](value, given[name])
        elif validator and name in given and value != given[name]:
            problem = f"it has {name} twice, and beside {validator} pydantic would apply both."
            raise DefinitionError(problem, "Keep one.")
        later |= {name} if validator and value else set()
        given[name] = value
    if validator == "MaxWords" and "strip_whitespace" in later:
        problem = "pydantic would check its length before stripping it."
        raise DefinitionError(problem, "Put MaxWords last in Annotated.")
    if "pattern" in later and (given.get("to_lower") or given.get("to_upper")):
        problem = f"after {validator}, pydantic would change its case before matching the pattern."
        raise DefinitionError(problem, "Put MaxWords last, or state the rule in an @invariant.")
    return given


def _limits(unhandled: dict[str, Any], keywords: dict[str, str]) -> Schema:
    """Moves the constraints that are listed in `keywords` out of `unhandled` and into a schema."""
    names = [name for name in unhandled if name in keywords]
    return {keywords[name]: _number(name, unhandled.pop(name)) for name in names}


def _number(name: str, value: Any) -> object:
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise DefinitionError(
            f"{name}={value!r} is not a finite number.", "Give an int or a float."
        )
    if name == "multiple_of" and (value <= 0 or value != int(value)):
        problem = (
            f"multiple_of={value} cannot be tested exactly: it must be a positive whole number."
        )
        raise DefinitionError(problem, USE_MINOR_UNITS)
    return value


def _text(bare: Schema, unhandled: dict[str, Any], regex_engine: str | None) -> Schema:
    """Writes a `str` field's schema. Its `input` holds the rules that apply only to new input."""
    schema = {key: value for key, value in bare.items() if key != "input"}
    schema |= _limits(unhandled, _TEXT_LIMITS)
    rules = dict(bare.get("input", {}))
    if "format" not in schema and unhandled.pop("Phone", None):
        schema["format"], rules["normalize"] = "phone", True
    if unhandled.pop("strip_whitespace", False):
        rules["trim"] = True
    if unhandled.pop("to_lower", False):
        rules["case"] = "lower"
    elif schema.get("format") != "email" and unhandled.pop("to_upper", False):
        rules["case"] = "upper"
    if "pattern" in unhandled:
        entered, stored = patterns_for(unhandled.pop("pattern"), regex_engine)
        # pydantic matches before it changes the case, so what is stored need not match.
        if "case" not in rules:
            schema["pattern"] = stored
        if entered != schema.get("pattern"):
            rules["pattern"] = entered
    return schema | ({"input": rules} if rules else {})


def _date_bounds(unhandled: dict[str, Any], kind: type) -> Schema:
    """Writes `earliest` and `latest`. They are inclusive, so `gt` and `lt` move by one step."""
    step = timedelta(days=1) if kind is date else timedelta(microseconds=1)
    span = {}
    for keyword, tightest, moves in (
        ("earliest", max, {"ge": timedelta(0), "gt": step}),
        ("latest", min, {"le": timedelta(0), "lt": -step}),
    ):
        if bounds := [_bound(n, unhandled.pop(n), kind, moves[n]) for n in moves if n in unhandled]:
            span[keyword] = tightest(bounds).isoformat()
    return span


def _bound(name: str, value: Any, kind: type, move: timedelta) -> Any:
    is_zoned = getattr(value, "tzinfo", None) is not None
    if (type(value), is_zoned) != (kind, kind is datetime):
        remedy = {datetime: "Give one with a tzinfo.", time: "Give one with no tzinfo."}
        problem = f"{name}={value!r} is not a valid bound for a {kind.__name__}."
        raise DefinitionError(problem, remedy.get(kind, "Give a date, as in date(2030, 1, 31)."))
    try:
        if kind is time:
            day = date.min if move.days < 0 else date.max  # So that passing midnight overflows.
            return (datetime.combine(day, value) + move).time()
        # Through isoformat a datetime loses its zone but keeps its offset, so it moves exactly.
        return (datetime.fromisoformat(value.isoformat()) if is_zoned else value) + move
    except OverflowError:
        raise DefinitionError(f"no value meets {name}={value!r}.", "Change the bound.") from None
