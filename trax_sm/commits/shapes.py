"""`Shape` and `Act`, the base classes of a commit system's records."""

import inspect
from collections.abc import Iterator
from functools import cache
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, ClassVar, Self, SupportsIndex, Union, get_args, get_origin

from pydantic import (
    BaseModel,
    ConfigDict,
    GetJsonSchemaHandler,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    field_serializer,
    model_serializer,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from trax_sm.authoring.translation.terms import Term
from trax_sm.commits.identity import UNCOMMITTED, DerivedProperty, id_of, make_record
from trax_sm.commits.relations import has_parts, relation_of
from trax_sm.commits.translation_hooks import (
    record_term,
    refuse_creation,
    translate_ref,
    translated_by,
)


class Shape(BaseModel):
    """The base class of a kind of durable record. Only a rule creates or changes one.

    It is a pydantic model, and a field whose type is another shape is a reference. Records are
    read-only, and two are equal if they have the same `id`.
    """

    __slots__ = ("__identity__", "__reader__")

    model_config = ConfigDict(extra="forbid", frozen=True)

    __transient__: ClassVar[bool] = False

    @property
    def id(self) -> str:
        """The opaque id that the record was given when it was committed.

        Raises:
            ValueError: If this is not a stored record.
        """
        if (id := id_of(self)) is None:
            raise ValueError(f"This {type(self).__name__} is not a stored record, so it has no id.")
        return id

    @classmethod
    @translated_by(translate_ref)
    def ref(cls, id: str) -> Self:
        """Returns a stand-in for the record with this id, to use as a reference in an act.

        It reads nothing from the database, so it has no fields. `Books.get` reads the record.
        """
        return make_record(cls, id, {}, None)

    def __eq__(self, other: object) -> bool:
        if type(self) is not type(other):
            return NotImplemented
        return id_of(self) == id_of(other) and (id_of(self) is not None or super().__eq__(other))

    def __hash__(self) -> int:
        return hash((type(self), id_of(self)))

    def __repr__(self) -> str:
        if id_of(self) is not None and not self.__dict__:
            return f"{type(self).__name__}.ref({self.id!r})"
        return super().__repr__()

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        if id_of(self) is not None:
            yield "id", self.id
        yield from super().__repr_args__()

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if id_of(self) is None:
            return super().__reduce_ex__(protocol)
        return make_record, (type(self), self.id, vars(self), None)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        # A stored record is shared, not copied. Only model_copy passes no memo, and it needs a
        # real copy to change.
        return self if memo is not None and id_of(self) is not None else super().__deepcopy__(memo)

    @field_serializer("*", mode="wrap")
    def _dump_field(self, value: object, dump: SerializerFunctionWrapHandler) -> Any:
        """Dumps a reference as its id. Following references could dump the whole database."""
        return id_of(value) if isinstance(value, Shape) else dump(value)

    @model_serializer(mode="wrap")
    def _dump(self, dump: SerializerFunctionWrapHandler, asked: SerializationInfo) -> Any:
        if id_of(self) is None:
            return dump(self)
        for name, info in type(self).model_fields.items():
            if not relation_of(info):
                getattr(self, name, None)  # Loads a record that a reference led to.
        return dump(self) if "id" in (asked.exclude or ()) else {"id": self.id, **dump(self)}

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        for name in set(dir(cls)) - set(dir(Shape)):  # This includes the properties of mixins.
            if type(member := inspect.getattr_static(cls, name)) is property:
                setattr(cls, name, DerivedProperty(member.fget))

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler, /
    ) -> JsonSchemaValue:
        """The schema of a request's body: a reference is an id, and derived lists are left out."""
        found = handler(core_schema)
        schema = handler.resolve_ref_schema(found)
        if properties := schema.get("properties"):
            for name in _references(cls):
                is_optional = NoneType in get_args(cls.model_fields[name].annotation)
                id = {
                    "type": "string",
                    "description": f"The id of a {_references(cls)[name].__name__}.",
                }
                properties[name] = {"anyOf": [id, {"type": "null"}]} if is_optional else id
            relations = {name: relation_of(info) for name, info in cls.model_fields.items()}
            inverses = [name for name, each in relations.items() if each and not each.parts]
            for name in [*_owners(cls), *inverses]:
                del properties[name]
            schema["required"] = [name for name in schema.get("required", []) if name in properties]
        return found

    __translate__ = staticmethod(refuse_creation)

    def __term__(self) -> Term:
        return record_term(type(self), self.id)

    if not TYPE_CHECKING:  # If it saw these, a type checker would accept any misspelt name.

        def __init__(self, /, **fields):
            type(self).model_rebuild(raise_errors=False)
            if self.__pydantic_complete__:
                fields = _owners(type(self)) | _with_references(type(self), fields)
            super().__init__(**fields)

        def __getattr__(self, name):
            if name in type(self).__pydantic_fields__ and id_of(self) is not None:
                if self.__reader__ is None:
                    raise AttributeError(f"{self!r} is only a reference. Read it with books.get().")
                return self.__reader__.attribute(self, name)
            return super().__getattr__(name)


class Act(Shape):
    """The base class of a shape that the application may commit.

    An act is both a request and a stored fact. One declared as `class Move(Act, transient=True)` is
    not stored, and only what its rules do remains.
    """

    def __init_subclass__(cls, transient: bool | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if transient is not None:
            cls.__transient__ = transient


@cache
def _references(shape: type[Shape]) -> dict[str, type[Shape]]:
    """The shape that each reference leads to."""
    targets = {}
    for name, info in shape.model_fields.items():
        is_union = get_origin(info.annotation) in (Union, UnionType)
        for member in get_args(info.annotation) if is_union else [info.annotation]:
            if isinstance(member, type) and issubclass(member, Shape):
                targets[name] = member
    return targets


def _with_references(shape: type[Shape], fields: dict[str, Any]) -> dict[str, Any]:
    """Turns each reference that was given as an id, as in JSON, into a stand-in record."""
    given = {name: fields.get(name) for name in _references(shape)}
    ids = {name: id for name, id in given.items() if isinstance(id, str)}
    return fields | {name: _references(shape)[name].ref(id) for name, id in ids.items()}


@cache
def _owners(part: type[Shape]) -> dict[str, Shape]:
    """Placeholders for a part's references to its act, since the part is built first."""
    owners = {}
    for name, reference in part.model_fields.items():
        owner = reference.annotation
        if isinstance(owner, type) and issubclass(owner, Shape) and has_parts(owner, part, name):
            owners[name] = owner.ref(UNCOMMITTED)
    return owners
