"""Turns a Python value from outside a function into a typed constant, or refuses it."""

import dataclasses
import datetime
import decimal
import gc
import uuid
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from types import MappingProxyType

from pydantic import BaseModel, HttpUrl

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.annotations import USE_MINOR_UNITS, choice_of
from trax_sm.authoring.models.fields import check_nested_classes
from trax_sm.authoring.models.overridden_operators import (
    check_dataclass,
    check_model_operators,
    check_subclass,
)
from trax_sm.authoring.translation.terms import Term, is_record, literal
from trax_sm.engine.models import to_json
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.values import MAX_DEPTH, MAX_INTEGER, Json, NotJsonError, adopt

# A constant is of one of these classes, or of a subclass that changes none of its operators.
# A subclass is listed before its base, since the first match counts.
_PLAIN_CLASSES = (
    *(bool, int, float, str, datetime.datetime, datetime.date, datetime.time),
    *(datetime.timedelta, uuid.UUID, HttpUrl, list, tuple, set, frozenset, OrderedDict, dict),
)


def constant(value: object) -> Term:
    """Returns the term for a value. Raises DefinitionError, with no location, if it has none."""
    if is_record(value):
        return value.__term__()
    _check_class(value)
    if isinstance(value, list | tuple | set) and any(map(is_record, value)):
        terms = [constant(item) for item in value]
        items = t.union(*(term.type for term in terms))
        return Term(["list", *(term.expression for term in terms)], t.ListOf(items))
    try:
        data, type_ = _describe(value, MAX_DEPTH)
        return Term(literal(adopt(data, MAX_DEPTH)), type_)
    except NotJsonError as error:
        remedy = "Use finite numbers and plain text. For 'no limit', use None."
        raise DefinitionError(f"this constant cannot be stored: {error}.", remedy) from None


def _describe(value: object, room: int) -> tuple[Json, t.Type]:
    """Returns a value's JSON and its type. `room` is how many more levels it may nest."""
    if room == 0:
        raise NotJsonError("it is nested too deeply")
    _check_class(value)
    match value:
        case None:
            return None, t.NONE
        case int() if abs(value) > MAX_INTEGER:
            raise DefinitionError(f"{value} is beyond 2**53 - 1.", "Hold such a number as a str.")
        case Enum():
            return value.value, choice_of(value)
        case str() | int():
            return value, t.Exactly(value)
        case float():
            return value, t.FLOAT
        case datetime.datetime() if value.utcoffset() is None:
            raise DefinitionError(f"{value} has no time zone.", "Add tzinfo=UTC.")
        case datetime.date():
            return to_json(value), t.DATETIME if isinstance(value, datetime.datetime) else t.DATE
        case datetime.timedelta() if not value.microseconds:
            return value // datetime.timedelta(seconds=1), t.DURATION
        case datetime.time(tzinfo=None):
            return value.isoformat(), t.TIME
        case HttpUrl():
            return str(value), t.URL
        case uuid.UUID():
            return str(value), t.UUID
        case BaseModel() if not is_record(value):
            check_nested_classes(value)
            check_model_operators(type(value))
            return to_json(value), t.Model(type(value))
        case set() | frozenset():
            data, types = _describe_each(sorted(value, key=repr), room)
            return data, t.Items(t.union(*types), "set", ordered=False)
        case list():
            data, types = _describe_each(value, room)
            return data, t.ListOf(t.union(*types))
        case tuple():
            data, types = _describe_each(value, room)
            return data, t.TupleOf(tuple(types), type(value))
        case MappingProxyType():
            return _describe(_mapping_behind(value), room)
        case dict() if not hasattr(value, "__missing__"):
            return _describe_dict(value, room)
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            check_dataclass(type(value))
            values = [getattr(value, name) for name in field_names_of(type(value))]
            data, types = _describe_each(values, room)
            return data, t.DataclassOf(tuple(types), type(value))
    raise DefinitionError(
        f"a {type(value).__name__} is not a value that translates.", _remedy(value)
    )


def _check_class(value: object) -> None:
    """Refuses a subclass that overrides an operator. `_describe` checks enums and defaultdicts."""
    base = next((cls for cls in _PLAIN_CLASSES if isinstance(value, cls)), None)
    if base and not isinstance(value, Enum) and not hasattr(value, "__missing__"):
        check_subclass(value, base)


def _mapping_behind(proxy: Mapping[object, object]) -> object:
    """The mapping that a `MappingProxyType` wraps, which only the garbage collector can reach."""
    [mapping] = gc.get_referents(proxy)
    return mapping


def holds_zoned_time(value: object) -> bool:
    """Whether a valid constant has, at any depth, a datetime whose zone changes its offset."""
    match value:
        case datetime.datetime(tzinfo=zone):
            return zone is not None and zone.utcoffset(None) is None
        case Mapping():
            return any(map(holds_zoned_time, value.items()))
        case list() | tuple() | set() | frozenset():
            return any(map(holds_zoned_time, value))
        case BaseModel():
            return not is_record(value) and holds_zoned_time(vars(value))
    return dataclasses.is_dataclass(value) and any(
        holds_zoned_time(getattr(value, name)) for name in field_names_of(type(value))
    )


def field_names_of(cls: type) -> Sequence[str]:
    """The names of the fields of a dataclass or a NamedTuple."""
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    return getattr(cls, "_fields", ())


def _describe_dict(mapping: Mapping[object, object], room: int) -> tuple[Json, t.Type]:
    keys, key_types = _describe_each(mapping, room)
    items, item_types = _describe_each(mapping.values(), room)
    type_ = t.DictOf(t.union(*key_types), t.union(*item_types))
    pairs = list(zip(keys, items, strict=True))
    if not t.has_text_keys(type_):
        return pairs, type_
    if len(set(keys)) < len(keys):
        raise DefinitionError("two of its keys look alike in JSON.", "Use keys of one type.")
    return dict(pairs), replace(type_, order=tuple(keys))


def _describe_each(values: Iterable[object], room: int) -> tuple[list[Json], list[t.Type]]:
    described = [_describe(value, room - 1) for value in values]
    return [data for data, _ in described], [type_ for _, type_ in described]


def _remedy(value: object) -> str:
    if isinstance(value, decimal.Decimal):
        return USE_MINOR_UNITS
    if isinstance(value, datetime.timedelta):
        return "Use a whole number of seconds."
    if isinstance(value, datetime.time):
        return "Leave out its tzinfo."
    if isinstance(value, Mapping):
        return "Use a plain dict, and .get(key, default) for a key that it lacks."
    if isinstance(value, type):
        return "Use an instance of it, or for an enum, one of its members."
    if callable(value):
        return "Call it, with parentheses."
    return "Use numbers, text, dates, enums, models, and lists or dicts of those."
