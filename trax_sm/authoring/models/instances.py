"""Builds model instances from JSON that is already valid, without validating it again."""

from contextlib import suppress
from datetime import date, time
from typing import Any
from uuid import UUID

from pydantic import BaseModel, HttpUrl, ValidationError

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import fields_of, tag_of, tag_values
from trax_sm.authoring.vocabulary.stored_derived import remember_derived
from trax_sm.engine.dates import parse_date_time
from trax_sm.engine.keywords import is_among
from trax_sm.ir.values import MAX_DEPTH, Json, JsonObject, adopt, wire_order

_KINDS: dict[t.Type, tuple[type, ...]] = {
    t.NONE: (type(None),),
    t.BOOL: (bool,),
    t.INT: (int,),
    t.FLOAT: (int, float),
}


def read_model(cls: type[BaseModel], data: JsonObject) -> Any:
    """Builds an instance whose derived fields give their stored values."""
    fields = fields_of(cls)
    values = {
        name: read_value(f.type, data[f.wire]) for name, f in fields.items() if f.wire in data
    }
    stored = {name: values.pop(name) for name in list(values) if fields[name].formula}
    instance = cls.model_construct(set(values))
    # Set here, since model_construct would take one field's name for another's alias.
    object.__setattr__(instance, "__dict__", values)
    remember_derived(instance, stored)
    return instance


def read_value(type_: t.Type, value: Json) -> Any:
    """Converts valid JSON to the Python value of this type."""
    if value is None:  # A committed snapshot may hold None for a question that is now required.
        return None
    match type_:
        case t.Union(members):
            return read_value(_member_for(members, value), value)
        case t.Model(cls):
            return read_model(cls, value)
        case t.ListOf(item):
            return [read_value(item, each) for each in value]
        case t.Items(item, kind):
            return (set if kind == "set" else frozenset)(read_value(item, each) for each in value)
        case t.DictOf(_, item):
            return {key: read_value(item, value[key]) for key in wire_order(value)}
        case t.Exactly(choice) if _holds(type_, value):
            return choice
        case t.FLOAT:
            return float(value)
        case t.DATE:
            return date.fromisoformat(value)
        case t.DATETIME:
            return parse_date_time(value)
        case t.TIME:
            return time.fromisoformat(value)
        case t.URL:
            with suppress(ValidationError):  # A save may have stored one that does not parse.
                return HttpUrl(value)
        case t.UUID:
            return UUID(value)
        case t.JSON:
            return adopt(value, MAX_DEPTH)
    return value


def _member_for(members: tuple[t.Type, ...], value: Json) -> t.Type:
    """Picks the member of a union that this JSON value belongs to."""
    if t.JSON in members:
        return t.JSON
    models = [member for member in members if isinstance(member, t.Model)]
    if isinstance(value, dict) and len(models) > 1 and (tag := tag_of(models)):
        return next(model for model in models if is_among(value[tag.wire], tag_values(model, tag)))
    # A committed snapshot may hold a choice that was removed since. It is read as it is stored.
    return next((member for member in members if _holds(member, value)), t.JSON)


def _holds(member: t.Type, value: Json) -> bool:
    match member:
        case t.Exactly():
            return is_among(value, [t.wire_value(member)])
        case t.Model() | t.DictOf():
            return isinstance(value, dict)
        case t.ListOf() | t.Items():
            return isinstance(value, list)
    return type(value) in _KINDS.get(member, (str,))
