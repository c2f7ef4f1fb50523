"""Reads what a pydantic model declares: its fields, derived fields and invariants."""

import difflib
import inspect
import typing
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel, ConfigDict, PydanticUndefinedAnnotation
from pydantic.fields import ComputedFieldInfo, FieldInfo

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.annotations import type_of
from trax_sm.authoring.source.bindings import cells_of
from trax_sm.authoring.source.import_time_clock import refuse_import_time_clock
from trax_sm.authoring.source.locations import blame, function_location, member_location
from trax_sm.authoring.vocabulary.markers import USE_ONE_DECORATOR, Invariant
from trax_sm.engine.models import wire_name
from trax_sm.ir.errors import DefinitionError

USE_THE_EXACT_CLASS = (
    "JSON does not keep a model's class, so build the class that the field names. "
    "To hold several, make the field a union of models that a Literal field tells apart."
)
_WRAPPED_FUNCTION_ATTRIBUTES = ("fget", "func", "__func__", "__wrapped__")
_WRAPPED = (FunctionType, property, staticmethod, classmethod)


@dataclass(frozen=True)
class ModelField:
    """One field of a model. `name` is its Python name, and `wire` its name in JSON."""

    name: str
    wire: str
    type: t.Type
    info: FieldInfo
    config: ConfigDict  # The settings of the model that has the field.
    formula: FunctionType | None = None  # Only a derived field has one.


_fields: WeakKeyDictionary[type[BaseModel], dict[str, ModelField]] = WeakKeyDictionary()


def fields_of(cls: type[BaseModel]) -> dict[str, ModelField]:
    """The model's fields by Python name, in declared order, with the derived fields last."""
    if cls not in _fields:
        _resolve_names(cls)
        fields = {}
        for name, info in cls.model_fields.items():
            with blame_field(cls, name):
                type_ = type_of(info.annotation)
            fields[name] = ModelField(name, wire_name(name, info), type_, info, cls.model_config)
            if isinstance(info.default, date | int | str):
                remedy = "Leave the default out, and set the field from today() or now() in a rule."
                refuse_import_time_clock(name, member_location(cls, name), remedy)
        for name, computed in cls.model_computed_fields.items():
            fields[name] = _derived_field(cls, name, computed, fields.values())
        _fields[cls] = fields
    return _fields[cls]


def given_fields(cls: type[BaseModel]) -> list[ModelField]:
    """The fields whose values must be given, which is all but the derived ones."""
    return [field for field in fields_of(cls).values() if not field.formula]


def keywords_of(field: ModelField) -> list[str]:
    """The names under which pydantic takes the field."""
    if field.info.validation_alias is None:
        return [field.name]
    by_name = field.config.get("validate_by_name", field.config.get("populate_by_name"))
    return [field.wire, field.name] if by_name else [field.wire]


def has_identity(type_: t.Type) -> bool:
    """Whether the type is a commit system's record, which is compared by id and not by value."""
    return isinstance(type_, t.Model) and hasattr(type_.cls, "__identity__")


def blame_field(cls: type[BaseModel], name: str) -> AbstractContextManager[None]:
    """Points an error that has no location at the line that declares this field."""
    return blame(lambda: member_location(cls, name), f"{cls.__name__}.{name}")


def _resolve_names(cls: type[BaseModel]) -> None:
    """Has pydantic resolve the model's forward references."""
    try:
        cls.model_rebuild()
    except PydanticUndefinedAnnotation as error:
        problem = f"{cls.__name__} names the type {error.name}, which is not defined."
        remedy = "Define or import it at the top level of the module, before build() is called."
        raise DefinitionError(problem, remedy, member_location(cls)) from None


def _derived_field(
    cls: type[BaseModel], name: str, computed: ComputedFieldInfo, others: Iterable[ModelField]
) -> ModelField:
    getter: Any = computed.wrapped_property
    if inspect.getattr_static(cls, name) is not getter:
        problem = f"{cls.__name__}.{name} overrides a derived field, but is not one."
        raise DefinitionError(problem, "Make it a method under @derived.", member_location(cls))
    method = getattr(getter, "fget", None) or getter.func
    formula = getattr(method, "__formula__", method)
    # A class that is local to a function is not in the formula's globals.
    nearby = {each.__name__: each for field in others for each in _classes_in(field.type)}
    nearby |= inspect.getclosurevars(inspect.unwrap(formula)).nonlocals
    with blame(lambda: function_location(formula), f"{cls.__name__}.{name}"):
        try:
            hints = typing.get_type_hints(formula, localns=nearby, include_extras=True)
            annotation = hints["return"]
        except (NameError, KeyError):
            problem = "its return type is missing, or cannot be found."
            raise DefinitionError(problem, "Annotate it with a type from the module.") from None
        info = FieldInfo.from_annotation(annotation)
        type_ = type_of(annotation)
    return ModelField(name, computed.alias or name, type_, info, cls.model_config, formula)


def _classes_in(type_: t.Type) -> Iterator[type]:
    for member in t.members(type_):
        match member:
            case t.Model(cls) | t.Exactly(kind=cls):
                yield cls
            case t.ListOf(inner) | t.Items(inner) | t.DictOf(_, inner):
                yield from _classes_in(inner)


def check_nested_classes(instance: BaseModel) -> None:
    """Refuses a nested instance of a subclass, which pydantic takes but JSON would not keep."""
    cls = type(instance)
    for field in given_fields(cls):
        for nested in _models_in(vars(instance).get(field.name)):
            if type(nested) not in _classes_in(field.type):
                problem = f"{cls.__name__}.{field.name} holds {field.type}"
                raise DefinitionError(
                    f"{problem}, not {type(nested).__name__}.", USE_THE_EXACT_CLASS
                )
            check_nested_classes(nested)


def _models_in(value: object) -> Iterator[BaseModel]:
    if isinstance(value, BaseModel):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _models_in(each)


def invariants_of(cls: type[BaseModel]) -> list[tuple[FunctionType, Invariant]]:
    """The model's invariants, those of its base classes first.

    A method that overrides an invariant is an invariant too, with the same message.
    """
    marks = {}
    for base in reversed(cls.__mro__):
        for name, member in vars(base).items() if base not in BaseModel.__mro__ else ():
            if isinstance(member, FunctionType) and hasattr(member, "__invariant__"):
                marks[name] = member.__invariant__
            elif hidden := _invariant_inside(member, name):
                problem = f"The invariant {base.__name__}.{name} is under another decorator."
                raise DefinitionError(
                    problem, USE_ONE_DECORATOR, function_location(inspect.unwrap(hidden))
                )
    return [(getattr(cls, name), mark) for name, mark in marks.items()]


def _invariant_inside(member: object, name: str) -> FunctionType | None:
    """Finds the invariant called `name`, if other decorators have wrapped it in `member`."""
    found = [member]
    for each in found:
        if isinstance(each, FunctionType):
            if each.__name__ == name and hasattr(each, "__invariant__"):
                return each
            held = list(cells_of(each).values())
        else:
            held = [getattr(each, slot, None) for slot in _WRAPPED_FUNCTION_ATTRIBUTES]
        found += [inner for inner in held if isinstance(inner, _WRAPPED) and inner not in found]
    return None


def tag_of(models: Sequence[t.Model], preferred: object = None) -> ModelField | None:
    """Finds the tag of a union: a Literal field whose values tell these models apart.

    The field named `preferred` is tried first. The first model's field is returned.
    """
    candidates = given_fields(models[0].cls)
    for tag in sorted(candidates, key=lambda field: field.name != preferred):
        twins = [fields_of(model.cls).get(tag.name) for model in models]
        if all(twin and twin.wire == tag.wire and not twin.formula for twin in twins):
            values = [m for twin in twins if twin for m in t.members(t.on_wire(twin.type))]
            if all(isinstance(v, t.Exactly) for v in values) and len(set(values)) == len(values):
                return tag
    return None


def tag_values(model: t.Model, tag: ModelField) -> list[object]:
    """The JSON values of the tag that select this model."""
    choices = t.members(fields_of(model.cls)[tag.name].type)
    return [t.wire_value(choice) for choice in choices if isinstance(choice, t.Exactly)]


def suggest(name: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the closest known name, or else a list of them all."""
    known = list(known)
    if close := difflib.get_close_matches(name, known, n=1):
        return f"Did you mean {close[0]}?"
    return f"Use one of: {', '.join(known)}." if known else "Declare the field first."
