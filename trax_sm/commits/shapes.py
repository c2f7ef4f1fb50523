"""The classes that an author derives records and acts from."""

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
    """A kind of durable record. A field whose type is a shape is a reference.

    Records are read-only, and equal if they have the same `id`. Only a rule changes one.
    """

    __slots__ = ("__identity__", "__reader__")

    model_config = ConfigDict(extra="forbid", frozen=True)

    __transient__: ClassVar[bool] = False

    @property
    def id(self) -> str:
        """The opaque name that the record was given when it was committed."""
        if (id := id_of(self)) is None:
            raise ValueError(f"This {type(self).__name__} is not a stored record, so it has no id.")
        return id

    @classmethod
    @translated_by(translate_ref)
    def ref(cls, id: str) -> Self:
        """Stands for the record with this id, wherever a reference is wanted."""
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
        # Only model_copy gives no memo, and it wants a new record to change.
        return self if memo is not None and id_of(self) is not None else super().__deepcopy__(memo)

    @field_serializer("*", mode="wrap")
    def _dump_field(self, value: object, dump: SerializerFunctionWrapHandler) -> Any:
        """A reference is dumped as its id, or a dump would go on through all the books."""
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
        for name in set(dir(cls)) - set(dir(Shape)):  # Also what a mixin brings.
            if type(member := inspect.getattr_static(cls, name)) is property:
                setattr(cls, name, DerivedProperty(member.fget))

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler, /
    ) -> JsonSchemaValue:
        """As a request gives it: references are ids, and what the commit fills in is left out."""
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

    if not TYPE_CHECKING:  # A type checker would let any keyword or attribute pass.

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
    """A shape that the outside world may commit: at once a request and a kept fact.

    With `class Move(Act, transient=True)` it is stored nowhere, and only its outcomes remain.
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
    """A reference may be given as its record's id, as it is in JSON."""
    given = {name: fields.get(name) for name in _references(shape)}
    ids = {name: id for name, id in given.items() if isinstance(id, str)}
    return fields | {name: _references(shape)[name].ref(id) for name, id in ids.items()}


@cache
def _owners(part: type[Shape]) -> dict[str, Shape]:
    """Stand-ins for the records that may hold this one as a part, which is built before them."""
    owners = {}
    for name, reference in part.model_fields.items():
        owner = reference.annotation
        if isinstance(owner, type) and issubclass(owner, Shape) and has_parts(owner, part, name):
            owners[name] = owner.ref(UNCOMMITTED)
    return owners
