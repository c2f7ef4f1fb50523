"""Lowers a system's `Shape` classes to `ShapeModel`s, and refuses what a table could not hold."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType

from trax_sm.authoring.model_schemas import ModelSchemas
from trax_sm.authoring.models import fields as declared
from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.checks import check_validation
from trax_sm.authoring.models.fields import (
    blame_field,
    given_fields,
    has_identity,
    invariants_of,
    suggest,
)
from trax_sm.authoring.source.locations import member_location
from trax_sm.commits.model import Field, Inverse, ShapeModel
from trax_sm.commits.relations import Relation, relation_of
from trax_sm.commits.shapes import Act, Shape
from trax_sm.commits.storage.columns import LONGEST_NAME
from trax_sm.ir.errors import DefinitionError

# A record's own members, and the columns that Postgres gives every table.
_RESERVED = {"id", "ref", "tableoid", "xmin", "xmax", "cmin", "cmax", "ctid"}


def resolve_shapes(classes: Sequence[type[Shape]]) -> dict[str, type[Shape]]:
    """Returns the classes by name, after resolving the quoted names in their annotations.

    The classes may name each other in quotes even if they were defined in different modules.
    """
    by_name: dict[str, type[Shape]] = {}
    for cls in classes:
        if not (isinstance(cls, type) and issubclass(cls, Shape)) or cls in (Shape, Act):
            raise DefinitionError(f"{cls!r} is not a shape.", "Derive a class from Shape or Act.")
        if by_name.setdefault(cls.__name__, cls) is not cls:
            problem = f"Two shapes are called {cls.__name__}."
            raise DefinitionError(problem, "Rename one.", member_location(cls))
    for cls in by_name.values():
        cls.model_rebuild(raise_errors=False, _types_namespace=by_name)
    return by_name


def lower_shapes(
    classes: Mapping[str, type[Shape]], schemas: ModelSchemas
) -> Mapping[str, ShapeModel]:
    """Lowers each class. The schemas of any nested models are added to `schemas`."""
    return MappingProxyType({name: _shape(cls, classes, schemas) for name, cls in classes.items()})


def _shape(
    cls: type[Shape], classes: Mapping[str, type[Shape]], schemas: ModelSchemas
) -> ShapeModel:
    _check_class(cls)
    check_validation(cls)
    fields: dict[str, Field] = {}
    inverses: dict[str, Inverse] = {}
    for field in given_fields(cls):
        with blame_field(cls, field.name):
            _check_field(field, classes)
            if relation := relation_of(field.info):
                inverses[field.name] = _inverse(cls, field, relation)
            else:
                _check_column(field.name, ["id", *fields])
                location = member_location(cls, field.name)
                fields[field.name] = Field(field.name, field.type, _target(field), location)
    values = [f for f in given_fields(cls) if f.name in fields and not fields[f.name].target]
    return ShapeModel(
        name=cls.__name__,
        cls=cls,
        act=issubclass(cls, Act),
        transient=cls.__transient__,
        fields=MappingProxyType(fields),
        inverses=MappingProxyType(inverses),
        schema=schemas.of_fields(cls, values),
        location=member_location(cls),
    )


def _check_class(cls: type[Shape]) -> None:
    """Refuses validators and other hooks, since a rule writes records without running Python."""
    found = cls.__pydantic_decorators__
    hooks = [*found.field_validators, *found.model_validators]
    hooks += [method.__name__ for method, _ in invariants_of(cls)]
    hooks += [name for name in ("__init__", "model_post_init", "__eq__") if _overrides(cls, name)]
    if _overrides(cls, "id"):
        problem = f"{cls.__name__}.id: every record already has that name."
        raise DefinitionError(problem, "Rename it.", member_location(cls, "id"))
    if hooks:
        problem = f"{cls.__name__}.{hooks[0]} would not run when a rule writes the record."
        remedy = "Use Field's constraints, a property, or never(Shape, condition, message)."
        raise DefinitionError(problem, remedy, member_location(cls))


def _overrides(cls: type[Shape], name: str) -> bool:
    return inspect.getattr_static(cls, name) is not inspect.getattr_static(Shape, name)


def _check_field(field: declared.ModelField, classes: Mapping[str, type[Shape]]) -> None:
    if field.name in _RESERVED:
        raise DefinitionError("every record already has that name.", "Rename the field.")
    if field.wire != field.name:
        raise DefinitionError("a record's fields take no alias.", "Remove it.")
    for cls in _shapes_in(field.type):
        if classes.get(cls.__name__) is not cls:
            remedy = "List it in SystemBuilder(name, [...])."
            raise DefinitionError(f"{cls.__name__} is not a shape of this system.", remedy)


def _check_column(name: str, earlier: list[str]) -> None:
    """Refuses a name that either database would, so that a system can move between them."""
    if len(name.encode()) > LONGEST_NAME:
        raise DefinitionError(f"a column's name has at most {LONGEST_NAME} bytes.", "Shorten it.")
    for other in earlier:
        if other.lower() == name.lower():
            raise DefinitionError(f"it differs from {other} only in case.", "Rename the field.")


def _shapes_in(type_: t.Type, seen: tuple[type, ...] = ()) -> Iterator[type]:
    """The shapes that a type mentions at any depth, in unions, lists, dicts and models."""
    for member in t.members(type_):
        match member:
            case t.Model(cls) if has_identity(member):
                yield cls
            case t.Model(cls) if cls not in seen:
                for field in given_fields(cls):
                    yield from _shapes_in(field.type, (*seen, cls))
            case t.ListOf(inner) | t.DictOf(_, inner):
                yield from _shapes_in(inner, seen)


def _target(field: declared.ModelField) -> str | None:
    """The name of the shape that a field refers to, or None if it holds a plain value."""
    present = t.without_none(field.type)
    if has_identity(present):
        if not field.info.is_required() and field.info.default is not None:
            raise DefinitionError("a reference has no default but None.", "Remove the default.")
        return str(present)
    if any(_shapes_in(field.type)):
        raise DefinitionError(
            f"a field can refer to only one record of one shape, but this is {field.type}.",
            'For a list, give the other shape a reference to this one, and use inverse("field").',
        )
    return None


def _inverse(cls: type[Shape], field: declared.ModelField, relation: Relation) -> Inverse:
    """Lowers a field that was declared with `inverse(...)` or `parts(...)`."""
    match field.type:
        case t.ListOf(t.Model(other) as item) if has_identity(item):
            back = [f.name for f in given_fields(other) if t.without_none(f.type) == t.Model(cls)]
        case _:
            raise DefinitionError("it is not a list of records.", "Annotate it as list[Shape].")
    if relation.field not in back:
        problem = f"{other.__name__} has no reference {relation.field} to {cls.__name__}."
        raise DefinitionError(problem, suggest(relation.field, back))
    if field.info.metadata:
        remedy = "State it as never(Shape, condition, message)."
        raise DefinitionError("a list of records takes no constraints.", remedy)
    location = member_location(cls, field.name)
    return Inverse(field.name, other.__name__, relation.field, relation.parts, location)
