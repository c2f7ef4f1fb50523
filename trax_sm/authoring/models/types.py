"""The static types that the translator gives to fields and expressions.

Other modules import this one as `t`. At run time every value is plain JSON, so these types are all
that tells a date from text, or a tuple from a list.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import chain
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel

from trax_sm.ir.values import wire_order


@dataclass(frozen=True)
class Primitive:
    """A type with no parts, such as `int` or `date`. The constants below list them all."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Exactly:
    """One value of a Literal, or one member of an Enum."""

    value: object
    kind: type = field(init=False)  # Keeps True apart from 1, and a member from its value.

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", type(self.value))

    def __str__(self) -> str:
        value = self.value
        return f"{self.kind.__name__}.{value.name}" if isinstance(value, Enum) else repr(value)


@dataclass(frozen=True)
class ListOf:
    """A list of any length."""

    item: Type

    def __str__(self) -> str:
        return f"list[{self.item}]"


@dataclass(frozen=True)
class TupleOf:
    """A tuple of a fixed length, with a type for each position. It is held as a list."""

    items: tuple[Type, ...]
    cls: type = tuple  # Or a NamedTuple.

    def __str__(self) -> str:
        return f"{self.cls.__name__}[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True)
class DataclassOf:
    """A constant instance of a dataclass. It is held as the list of its fields' values."""

    items: tuple[Type, ...]
    cls: type

    def __str__(self) -> str:
        return self.cls.__name__


@dataclass(frozen=True)
class Items:
    """An iterable, such as a set or a generator, that is held as a list though it is not one."""

    item: Type
    kind: Literal["set", "frozenset", "view", "iterator", "tuple"]
    ordered: bool = True  # Whether the list has the order that Python would give.

    def __str__(self) -> str:
        return f"{self.kind}[{self.item}]"


@dataclass(frozen=True)
class DictOf:
    """A dict. With text keys it is held as a JSON object; any other is a constant list of pairs.

    A JSON object does not keep the order of its keys, so `order` records Python's order. It is
    empty if the keys are sorted, as in a field, and None if the order is known only at run time.
    """

    key: Type
    value: Type
    order: tuple[str, ...] | None = ()

    def __str__(self) -> str:
        return f"dict[{self.key}, {self.value}]"


@dataclass(frozen=True)
class Model:
    """An instance of exactly this pydantic model."""

    cls: type[BaseModel]

    def __str__(self) -> str:
        return self.cls.__name__


@dataclass(frozen=True)
class Union:
    """Any one of several types. Make one with `union`, which flattens and merges the members."""

    members: tuple[Type, ...]

    def __str__(self) -> str:
        return " | ".join(map(str, self.members)) or "Never"


Type: TypeAlias = (
    Primitive | Exactly | ListOf | TupleOf | DataclassOf | Items | DictOf | Model | Union
)

NONE = Primitive("None")
BOOL = Primitive("bool")
INT = Primitive("int")
FLOAT = Primitive("float")
STR = Primitive("str")
DATE = Primitive("date")
DATETIME = Primitive("datetime")
DURATION = Primitive("timedelta")  # Held as its whole seconds.
TIME = Primitive("time")
URL = Primitive("HttpUrl")
UUID = Primitive("UUID")
JSON = Primitive("JsonValue")
NEVER = Union(())
EMPTY_DICT = DictOf(NEVER, NEVER)


def members(type_: Type) -> tuple[Type, ...]:
    """The members of a union, or else just the type itself."""
    return type_.members if isinstance(type_, Union) else (type_,)


def union(*types: Type) -> Type:
    """The union of these types. Containers of one kind merge, as into `list[int | str]`."""
    flat = dict.fromkeys(member for type_ in types for member in members(type_))
    groups: dict[object, list[Type]] = {}
    for member in flat:
        if not (isinstance(member, Exactly) and _BASES.get(member.kind) in flat):
            groups.setdefault(_merge_key(member), []).append(member)
    kept = [_merge(alike) if len(alike) > 1 else alike[0] for alike in groups.values()]
    return kept[0] if len(kept) == 1 else Union(tuple(kept))


def _merge_key(type_: Type) -> object:
    """A key that is equal for the types which `union` merges into one."""
    match type_:
        case ListOf():
            return list
        case DictOf():
            return dict, has_text_keys(type_)
        case TupleOf(items, cls) | DataclassOf(items, cls):
            return cls, len(items), "items"
        case Items(_, kind, ordered):
            return kind, ordered
    return type_


def _merge(alike: Sequence[Any]) -> Type:
    match first := alike[0]:
        case ListOf() | Items():
            return replace(first, item=union(*(each.item for each in alike)))
        case TupleOf() | DataclassOf():
            columns = zip(*(each.items for each in alike), strict=True)
            return replace(first, items=tuple(union(*column) for column in columns))
    keys, values = union(*(each.key for each in alike)), union(*(each.value for each in alike))
    return DictOf(keys, values, _shared_order([each.order for each in alike if each.key != NEVER]))


def _shared_order(orders: list[tuple[str, ...] | None]) -> tuple[str, ...] | None:
    """An order of keys that agrees with each of these orders, or None if none is found."""
    known = [list(order) for order in orders if order is not None]
    if len(known) < len(orders):
        return None
    places = {key: at for at, key in enumerate(dict.fromkeys(chain(*known)))}
    if all(order and order == sorted(order, key=places.__getitem__) for order in known):
        return tuple(places)
    return () if all(order == wire_order(order) for order in known) else None


def only(type_: Type, keep: Callable[[Type], bool]) -> Type:
    """The type with just the members that `keep` accepts."""
    return union(*filter(keep, members(type_)))


def without_none(type_: Type) -> Type:
    return only(type_, lambda member: member != NONE)


def widen(type_: Type) -> Type:
    """The type as operators see it: a literal becomes its base type, and `int | float` a float."""
    widened = union(*(_widen_one(member) for member in members(type_)))
    return only(widened, lambda member: member != INT) if FLOAT in members(widened) else widened


def _widen_one(type_: Type) -> Type:
    if isinstance(type_, Exactly):
        for kind, primitive in _BASES.items():
            if isinstance(type_.value, kind):
                return primitive
    return type_


_BASES: dict[type, Type] = {bool: BOOL, int: INT, float: FLOAT, str: STR}


def wire_value(literal: Exactly) -> object:
    """The JSON value of a choice, which for an enum's member is its `.value`."""
    return literal.value.value if isinstance(literal.value, Enum) else literal.value


def on_wire(type_: Type) -> Type:
    """The type with each enum member replaced by its value."""
    return union(*(Exactly(wire_value(m)) if isinstance(m, Exactly) else m for m in members(type_)))


def is_enum_member(type_: Type) -> bool:
    return isinstance(type_, Exactly) and isinstance(type_.value, Enum)


def is_set(type_: Type) -> bool:
    return isinstance(type_, Items) and type_.kind in ("set", "frozenset")


def choices_of(type_: Type) -> list[object] | None:
    """Every value of the type, or None unless it consists only of choices and None."""
    if all(isinstance(member, Exactly) or member == NONE for member in members(type_)):
        return [member.value if isinstance(member, Exactly) else None for member in members(type_)]
    return None


def item_of(type_: Type) -> Type | None:
    """The type of the items that a `for` would take, or None unless the type is held as a list."""
    items: list[Type] = []
    for member in members(type_):
        match member:
            case ListOf(item) | Items(item):
                items.append(item)
            case TupleOf(parts):
                items += parts
            case _:
                return None
    return union(*items)


def has_text_keys(type_: DictOf) -> bool:
    return widen(on_wire(type_.key)) in (STR, NEVER)
