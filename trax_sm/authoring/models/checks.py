"""Refuses the parts of a model that only Python would run, so that none is dropped silently."""

from collections import Counter
from inspect import getattr_static

from pydantic import BaseModel

from trax_sm.authoring.models.fields import blame_field, fields_of, given_fields
from trax_sm.authoring.models.settings import check_field_settings, check_settings
from trax_sm.authoring.source.locations import blame, function_location, member_location
from trax_sm.ir.errors import DefinitionError

_USE_AN_INVARIANT = 'Write a method that returns a bool, under @invariant("message", at="field").'
_USE_A_DERIVED_FIELD = "Remove it. For a value that follows from others, use @derived."
_DECORATORS = {
    "field_validators": ("field_validator", _USE_AN_INVARIANT),
    "model_validators": ("model_validator", _USE_AN_INVARIANT),
    "validators": ("validator", _USE_AN_INVARIANT),
    "root_validators": ("root_validator", _USE_AN_INVARIANT),
    "field_serializers": ("field_serializer", _USE_A_DERIVED_FIELD),
    "model_serializers": ("model_serializer", _USE_A_DERIVED_FIELD),
}
_SCHEMA_HOOKS = ("__get_pydantic_core_schema__", "__get_validators__")
_CONSTRUCTION = ("__new__", "__init__", "model_post_init", "model_copy")
_OPERATORS = ("__getattribute__", "__eq__", "__ne__", "__bool__", "__len__")


def check_model(cls: type[BaseModel]) -> None:
    """Refuses validators, serializers, hooks, private attributes and unsupported settings."""
    _check_decorators(cls)
    _check_class(cls)
    check_validation(cls)


def check_validation(cls: type[BaseModel]) -> None:
    """Refuses the settings and hooks that would change which values pydantic accepts."""
    with blame(lambda: member_location(cls), cls.__name__):
        check_settings(cls.model_config)
    for hook in _SCHEMA_HOOKS:
        if getattr_static(cls, hook, None) is not getattr_static(BaseModel, hook, None):
            problem = f"{cls.__name__} defines {hook}, which the browser would not run."
            raise DefinitionError(problem, _USE_AN_INVARIANT, member_location(cls))
    for field in given_fields(cls):
        with blame_field(cls, field.name):
            check_field_settings(field.info, field.name, field.wire)


def _check_decorators(cls: type[BaseModel]) -> None:
    for kind, (decorator, remedy) in _DECORATORS.items():
        for name, found in getattr(cls.__pydantic_decorators__, kind).items():
            problem = f"{cls.__name__}.{name} is a @{decorator}, which the browser would not run."
            raise DefinitionError(problem, remedy, function_location(found.func))


def _check_class(cls: type[BaseModel]) -> None:
    def refuse(problem: str, remedy: str) -> DefinitionError:
        return DefinitionError(f"{cls.__name__} {problem}", remedy, member_location(cls))

    if cls.__private_attributes__:
        name = next(iter(cls.__private_attributes__))
        remedy = "Make it a field, or a constant of the module."
        raise refuse(f"has the private attribute {name}, which no snapshot would hold.", remedy)
    for hook in _CONSTRUCTION + _OPERATORS:
        if getattr(cls, hook, None) is not getattr(BaseModel, hook, None):
            raise refuse(f"defines {hook}, which the browser would not run.", _USE_A_DERIVED_FIELD)
    for wire, count in Counter(field.wire for field in fields_of(cls).values()).items():
        if count > 1:
            raise refuse(f"has two fields named {wire!r} on the wire.", "Change one alias.")
