"""Gives each type annotation a static type, or refuses it and suggests another."""

import datetime
import decimal
import types
import typing
import uuid
from enum import Enum, Flag
from typing import Annotated, Any, Literal, get_args, get_origin

import pydantic
from pydantic import BaseModel

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.overridden_operators import check_choice, check_enum_hooks
from trax_sm.ir.errors import DefinitionError

_PRIMITIVES: dict[object, t.Type] = {
    None: t.NONE,
    type(None): t.NONE,
    bool: t.BOOL,
    int: t.INT,
    float: t.FLOAT,
    str: t.STR,
    pydantic.EmailStr: t.STR,
    datetime.date: t.DATE,
    pydantic.PastDate: t.DATE,
    pydantic.FutureDate: t.DATE,
    datetime.time: t.TIME,
    datetime.datetime: t.DATETIME,
    pydantic.AwareDatetime: t.DATETIME,
    pydantic.HttpUrl: t.URL,
    uuid.UUID: t.UUID,
}

_USE_A_LIST = "Use a list, with an invariant if its items must differ, or a set of choices."
_USE_AN_INVARIANT = "Use datetime, and compare it with now() in a trigger's invariant."
USE_MINOR_UNITS = 'Hold money as an int of minor units, as in Annotated[int, Money("USD")].'
_REMEDIES: dict[object, str] = {
    decimal.Decimal: USE_MINOR_UNITS,
    Any: "Use pydantic's JsonValue for free-form data.",
    object: "Use pydantic's JsonValue for free-form data.",
    list: "Name the type of its items, as in list[str].",
    dict: "Name the types, with str keys: dict[str, int], or dict[str, JsonValue].",
    set: _USE_A_LIST,
    frozenset: _USE_A_LIST,
    tuple: "Use a list, or a nested model with a name for each part.",
    bytes: "Store the file elsewhere, and hold its key as a str.",
    datetime.timedelta: "Use an int of days or seconds.",
    pydantic.AnyUrl: "Use HttpUrl, or a str with a pattern.",
    pydantic.AnyHttpUrl: "Use HttpUrl.",
    pydantic.NaiveDatetime: "Use AwareDatetime: a time without an offset names no instant.",
    pydantic.PastDatetime: _USE_AN_INVARIANT,
    pydantic.FutureDatetime: _USE_AN_INVARIANT,
}
_SUPPORTED = (
    "Use str, int, float, bool, date, time, datetime, UUID, EmailStr, HttpUrl, Literal, Enum, "
    "JsonValue, a pydantic model, or a list, dict or union of those."
)
_MAX_NESTING = 32


def unwrap(annotation: Any) -> tuple[Any, list[object]]:
    """Removes aliases, `NewType` and `Annotated`. Returns the type and the metadata found on it."""
    if annotation is pydantic.JsonValue:
        return annotation, []
    if get_origin(annotation) is Annotated:
        inner, metadata = unwrap(annotation.__origin__)
        return inner, [*metadata, *annotation.__metadata__]
    if isinstance(annotation, typing.NewType):
        return unwrap(annotation.__supertype__)
    if type(annotation).__name__ == "TypeAliasType":  # From typing, or from typing_extensions.
        return unwrap(annotation.__value__)
    return annotation, []


def is_union(annotation: object) -> bool:
    return get_origin(annotation) in (typing.Union, types.UnionType)


def type_of(annotation: Any, depth: int = 0) -> t.Type:
    """Returns the static type. Raises DefinitionError, with no location, if there is none."""
    if depth > _MAX_NESTING:
        problem = f"its type contains itself, or nests more than {_MAX_NESTING} deep."
        raise DefinitionError(problem, "Use JsonValue for a tree.")
    annotation, _ = unwrap(annotation)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is pydantic.JsonValue:
        return t.JSON
    if is_union(annotation):
        return t.union(*(type_of(argument, depth + 1) for argument in arguments))
    if origin is Literal:
        return _choices(arguments)
    if origin is list and arguments:
        return t.ListOf(type_of(arguments[0], depth + 1))
    if origin in (set, frozenset) and arguments:
        item = type_of(arguments[0], depth + 1)
        # 1 and True are two choices, but one item of a set.
        if (choices := t.choices_of(item)) and len(set(choices)) == len(choices):
            return t.Items(item, origin.__name__, ordered=False)
    if origin is dict and arguments and unwrap(arguments[0]) == (str, []):
        return t.DictOf(t.STR, type_of(arguments[1], depth + 1))
    if origin is None and annotation in _PRIMITIVES:
        return _PRIMITIVES[annotation]
    if origin is None and isinstance(annotation, type):
        if issubclass(annotation, Enum) and not issubclass(annotation, Flag):
            check_enum_hooks(annotation)
            return _choices(tuple(annotation))
        if issubclass(annotation, BaseModel) and not issubclass(annotation, pydantic.RootModel):
            return t.Model(annotation)
    name = annotation.__name__ if origin is None and hasattr(annotation, "__name__") else annotation
    remedy = _REMEDIES.get(origin or annotation, _SUPPORTED)
    raise DefinitionError(f"the type {name} is not supported as a field.", remedy)


def _choices(values: tuple[object, ...]) -> t.Type:
    choices = [t.NONE if value is None else choice_of(value) for value in values]
    for choice in choices:
        if isinstance(choice, t.Exactly) and not isinstance(t.wire_value(choice), str | int):
            problem = f"the choice {choice} is not text, a whole number or a bool."
            raise DefinitionError(problem, "Give each choice a str or int value.")
    return t.union(*choices)


def choice_of(value: object) -> t.Exactly:
    """The type of one Literal value or enum member, whose class must override no operator."""
    check_choice(value)
    return t.Exactly(value)
