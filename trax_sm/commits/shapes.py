"""What an author declares records with, and how a stored record behaves in Python."""

import ast
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    NoReturn,
    Protocol,
    Self,
    SupportsIndex,
    TypeVar,
    get_args,
)

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    field_serializer,
    model_serializer,
)
from pydantic.fields import FieldInfo

from trax_sm.authoring import types as t
from trax_sm.authoring.source import blame
from trax_sm.authoring.translation.arguments import arguments
from trax_sm.authoring.translation.constants import constant
from trax_sm.authoring.translation.scope import Scope, show
from trax_sm.authoring.translation.terms import Static, Term
from trax_sm.commits.model import RECORD

S = TypeVar("S", bound="Shape")
F = TypeVar("F", bound=Callable[..., object])

UNCOMMITTED = ""  # The id that a part knows its act by, until they are committed.


class Library(Protocol):
    """The books that a record came from."""

    def attribute(self, record: "Shape", name: str) -> object: ...
    def compute(self, record: "Shape", function: Callable[[Any], object]) -> object: ...


@dataclass(frozen=True)
class Relation:
    """Marks a list as the records that refer to its owner. It is the list's default factory."""

    field: str
    parts: bool

    def __call__(self) -> list[object]:
        return []


def inverse(field: str) -> Any:
    """Declares a list of the records whose reference `field` points at this one, oldest first."""
    return Field(default_factory=Relation(field, parts=False), repr=False)


def parts(field: str) -> Any:
    """As `inverse`, for records that arrive inside an act. Committing it fills in their `field`."""
    return Field(default_factory=Relation(field, parts=True))


def relation_of(info: FieldInfo) -> Relation | None:
    factory: object = info.default_factory
    return factory if isinstance(factory, Relation) else None


def translated_by(translate: Callable[[ast.Call, Scope], Term]) -> Callable[[F], F]:
    """Gives a function another meaning where it is called in a condition or a body."""

    def mark(function: F) -> F:
        vars(function)["__translate__"] = translate
        return function

    return mark


def _named_record(node: ast.Call, scope: Scope) -> Term:
    ref, id = scope.value(node.func), scope.term(arguments(node, scope, "id")[0]).expression
    if not (isinstance(ref, Static) and isinstance(id, str)):
        remedy = "Use a field that is a reference, or compare the record's id."
        raise scope.error(node, f"{show(node)} may name no record.", remedy)
    with blame(lambda: scope.locate(node)):
        return constant(ref.value(id))


class _Derived(property):
    """On a stored record it is worked out by the books, with their clock and their records."""

    def __get__(self, record: Any, owner: type | None = None, /) -> Any:
        if record is None or self.fget is None:
            return self
        return compute(record, getattr(self.fget, "__formula__", self.fget))


class Shape(BaseModel):
    """A kind of durable record. A field whose type is a shape is a reference.

    Records are read-only, and equal if they have the same `id`. Only a rule changes one.
    """

    __slots__ = ("__identity__", "__library__")

    model_config = ConfigDict(extra="forbid", frozen=True)

    __transient__: ClassVar[bool] = False

    @property
    def id(self) -> str:
        """The opaque name that the record was given when it was committed."""
        if (id := id_of(self)) is None:
            raise ValueError(f"This {type(self).__name__} is not a stored record, so it has no id.")
        return id

    @classmethod
    @translated_by(_named_record)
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
    def _dump(self, dump: SerializerFunctionWrapHandler) -> Any:
        if id_of(self) is None:
            return dump(self)
        for name, info in type(self).model_fields.items():
            if not relation_of(info):
                getattr(self, name, None)  # Loads a record that a reference led to.
        return {"id": self.id, **dump(self)}

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        for name in set(dir(cls)) - set(dir(Shape)):  # Also what a mixin brings.
            if type(member := inspect.getattr_static(cls, name)) is property:
                setattr(cls, name, _Derived(member.fget))

    @classmethod
    def __translate__(cls, node: ast.Call, scope: Scope) -> NoReturn:
        problem = f"{show(node)} creates a record in the middle of an expression."
        raise scope.error(node, problem, "Create it in a rule's body, on a line of its own.")

    def __term__(self) -> Term:
        name, id = type(self).__name__, constant(self.id).expression
        return Term(["index", ["var", RECORD], ["list", name, id]], t.Model(type(self)))

    if not TYPE_CHECKING:  # A type checker would let any keyword or attribute pass.

        def __init__(self, /, **fields):
            type(self).model_rebuild(raise_errors=False)
            owners = _owners(type(self)) if self.__pydantic_complete__ else {}
            super().__init__(**owners | fields)

        def __getattr__(self, name):
            if name in type(self).__pydantic_fields__ and id_of(self) is not None:
                if self.__library__ is None:
                    raise AttributeError(f"{self!r} is only a reference. Read it with books.get().")
                return self.__library__.attribute(self, name)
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
def _owners(part: type[Shape]) -> dict[str, Shape]:
    """Stand-ins for the records that may hold this one as a part, which is built before them."""
    owners = {}
    for name, reference in part.model_fields.items():
        owner = reference.annotation
        if isinstance(owner, type) and issubclass(owner, Shape) and _holds(owner, part, name):
            owners[name] = owner.ref(UNCOMMITTED)
    return owners


def _holds(owner: type[Shape], part: type[Shape], reference: str) -> bool:
    for info in owner.model_fields.values():
        if relation_of(info) == Relation(reference, parts=True):
            classes = [item for item in get_args(info.annotation) if isinstance(item, type)]
            if classes in ([part], []):  # There is no class yet if it was named in quotes.
                return True
    return False


def id_of(value: object) -> str | None:
    id: str | None = getattr(value, "__identity__", None)
    return id


def make_record(cls: type[S], id: str, values: dict[str, object], library: Library | None) -> S:
    """A stored record. What `values` lacks is asked of the library when it is read."""
    record = cls.__new__(cls)
    record.__setstate__({"__dict__": values, "__pydantic_fields_set__": set(values)})
    object.__setattr__(record, "__identity__", id)
    object.__setattr__(record, "__library__", library)
    return record


def compute(record: Shape, function: Callable[[Any], object]) -> object:
    library: Library | None = getattr(record, "__library__", None)
    return library.compute(record, function) if library else function(record)
