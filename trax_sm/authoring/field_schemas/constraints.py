"""From pydantic's constraints on a field to schema keywords."""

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
from trax_sm.authoring.models.annotations import MINOR_UNITS
from trax_sm.authoring.vocabulary.field_types import Accept, MaxWords, Money, Phone
from trax_sm.authoring.vocabulary.wording import Wording
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.schemas import Schema

_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_NUMBER_LIMITS = {**_BOUNDS, "multiple_of": "multipleOf"}
_TEXT_LIMITS = {"min_length": "minLength", "max_length": "maxLength", "MaxWords": "maxWords"}
_ITEM_LIMITS = {"min_length": "minItems", "max_length": "maxItems"}
_KEY_LIMITS = {"min_length": "minProperties", "max_length": "maxProperties"}
_MOMENTS: dict[t.Type, type] = {t.DATE: date, t.DATETIME: datetime, t.TIME: time}
# The engine is always strict, never takes NaN, reports every issue, and picks a branch by its type.
_ALREADY_SO = {"strict", "allow_inf_nan", "fail_fast", "union_mode", "discriminator"}
_SWITCHES = {"strip_whitespace", "to_lower", "to_upper", "coerce_numbers_to_str", "ascii_only"}
_REMEDIES = {
    "Money": f"{MINOR_UNITS} Put it on a list's item, and give a choice of amounts Labels instead.",
    "MaxWords": "Put it on each str, or state it in an @invariant on the model.",
    "Accept": "Put it on the Upload itself, as in list[Annotated[Upload, Accept(...)]].",
}
_OF_PYDANTIC = (annotated_types.BaseMetadata, pydantic.Discriminator, UuidVersion)
_TIGHTEST = {"min_length": max, "max_length": min, "MaxWords": min}

Constraints: TypeAlias = list[tuple[str, Any]]  # By pydantic's names, and our own marks'.


def constraints_in(metadata: Iterable[object]) -> Constraints:
    """Those that a field's metadata makes, in order."""
    return [(name, value) for name, value in _settings(metadata) if value is not None]


def _settings(metadata: Iterable[object]) -> Iterator[tuple[str, Any]]:
    for item in metadata:
        # A class from anywhere else, even a subclass of one of these, may have its own validator.
        is_known = type(item).__module__.partition(".")[0] in ("pydantic", "annotated_types")
        if isinstance(item, FieldInfo):
            yield from _settings(item.metadata)
            yield "discriminator", getattr(item.discriminator, "discriminator", item.discriminator)
        elif isinstance(item, annotated_types.GroupedMetadata):
            yield from _settings(item)
        elif type(item) in (Money, MaxWords, Phone):
            yield type(item).__name__, item.limit if isinstance(item, MaxWords) else item
        elif is_known and isinstance(item, (*_OF_PYDANTIC, pydantic.AllowInfNan)):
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
    """The schema of the bare type, with the constraints' keywords. `config` is the model's."""
    if callable(dict(constraints).get("discriminator")):
        remedy = 'Give each model a Literal field, and write Field(discriminator="kind").'
        raise DefinitionError("a discriminator function runs only in Python.", remedy)
    given = _of_text(schema, constraints, config) if type_ == t.STR else dict(constraints)
    # Each function below takes out those that it honours, and whatever is left is refused.
    left = {
        name: value
        for name, value in given.items()
        if name not in _ALREADY_SO and (value or name not in _SWITCHES)
    }
    match type_:
        case t.STR:
            schema = _text(schema, left, config.get("regex_engine"))
        case t.INT | t.FLOAT:
            schema = schema | _limits(left, _NUMBER_LIMITS)
            if type_ == t.INT and "Money" in left:
                schema["money"] = dataclasses.asdict(left.pop("Money"))
        case t.DATE | t.DATETIME | t.TIME:
            schema = schema | _span(left, _MOMENTS[type_])
        case t.UUID if "uuid_version" in left:
            schema = schema | {"pattern": f"^.{{14}}{left.pop('uuid_version')}.{{4}}[89abAB]"}
        case t.ListOf() | t.Items():
            schema = schema | _limits(left, _ITEM_LIMITS)
        case t.DictOf():
            schema = schema | _limits(left, _KEY_LIMITS)
    for name in left:
        remedy = _REMEDIES.get(name, "State it in an @invariant on the model.")
        raise DefinitionError(f"the constraint {name} cannot be put on {type_}.", remedy)
    return schema


def text_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """The constraints that a model's settings put on all of its text."""
    settings = (name for name in config if name.startswith("str_") and config[name] is not None)
    return {name.removeprefix("str_"): config[name] for name in settings}


def _of_text(bare: Schema, constraints: Constraints, config: Mapping[str, Any]) -> dict[str, Any]:
    """As in pydantic, a constraint replaces an earlier one of its name, until a validator comes.

    From there on pydantic applies each by itself, and some orders have no schema.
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


def _limits(left: dict[str, Any], keywords: dict[str, str]) -> Schema:
    names = [name for name in left if name in keywords]
    return {keywords[name]: _number(name, left.pop(name)) for name in names}


def _number(name: str, value: Any) -> object:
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


def _text(bare: Schema, left: dict[str, Any], regex_engine: str | None) -> Schema:
    schema = {key: value for key, value in bare.items() if key != "input"}
    schema |= _limits(left, _TEXT_LIMITS)
    rules = dict(bare.get("input", {}))
    if "format" not in schema and left.pop("Phone", None):
        schema["format"], rules["normalize"] = "phone", True
    if left.pop("strip_whitespace", False):
        rules["trim"] = True
    if left.pop("to_lower", False):
        rules["case"] = "lower"
    elif schema.get("format") != "email" and left.pop("to_upper", False):
        rules["case"] = "upper"
    if "pattern" in left:
        entered, stored = patterns_for(left.pop("pattern"), regex_engine)
        # pydantic matches before it changes the case, so what is stored need not match.
        if "case" not in rules:
            schema["pattern"] = stored
        if entered != schema.get("pattern"):
            rules["pattern"] = entered
    return schema | ({"input": rules} if rules else {})


def _span(left: dict[str, Any], kind: type) -> Schema:
    """`earliest` and `latest` are inclusive, so `gt` and `lt` move by the smallest step."""
    step = timedelta(days=1) if kind is date else timedelta(microseconds=1)
    span = {}
    for keyword, tightest, moves in (
        ("earliest", max, {"ge": timedelta(0), "gt": step}),
        ("latest", min, {"le": timedelta(0), "lt": -step}),
    ):
        if bounds := [_bound(n, left.pop(n), kind, moves[n]) for n in moves if n in left]:
            span[keyword] = tightest(bounds).isoformat()
    return span


def _bound(name: str, value: Any, kind: type, move: timedelta) -> Any:
    is_zoned = getattr(value, "tzinfo", None) is not None
    if (type(value), is_zoned) != (kind, kind is datetime):
        remedy = {datetime: "Give one with a tzinfo.", time: "Give one with no tzinfo."}
        problem = f"{name}={value!r} is no bound for a {kind.__name__}."
        raise DefinitionError(problem, remedy.get(kind, "Give a date, as in date(2030, 1, 31)."))
    try:
        if kind is time:
            day = date.min if move.days < 0 else date.max  # So that passing midnight overflows.
            return (datetime.combine(day, value) + move).time()
        # With its offset alone, a datetime moves by an exact amount.
        return (datetime.fromisoformat(value.isoformat()) if is_zoned else value) + move
    except OverflowError:
        raise DefinitionError(f"no value meets {name}={value!r}.", "Change the bound.") from None
