"""Tracks which records the value of an expression may hold, and where inside that value.

A record can be put into a list, a tuple or a model, and be read after it is taken out again. To see
that read, the planner must follow the record through each operator on the way. An operator that is
given a record either has a rule here or is refused. So a new operator cannot hide a read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from trax_sm.commits.reads.routes import ReadRoutes
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression

# A part of a value: a model's field, a tuple's position, or None for any item of a list or dict.
Key: TypeAlias = str | int | None


@dataclass(frozen=True)
class HeldRecords:
    """Everything that a value may be, as far as records go.

    It may be a record on one of the `routes`, or null, or plain `data`, or a container whose
    `parts` are described in the same way.
    """

    routes: ReadRoutes = frozenset()
    null: bool = False
    data: bool = False  # A value with no record anywhere inside it.
    parts: Mapping[Key, HeldRecords] = field(default_factory=dict)

    @property
    def is_record(self) -> bool:
        """Whether the value is a record whenever it is not null."""
        return bool(self.routes) and not self.data and not self.parts

    @property
    def has_records(self) -> bool:
        """Whether the value may be a record, or hold one at any depth."""
        return bool(self.routes) or any(part.has_records for part in self.parts.values())

    @property
    def item(self) -> HeldRecords:
        """What an unknown one of the value's parts may be."""
        return either([*self.parts.values(), *[DATA] * self.data])

    def part(self, key: str | int) -> HeldRecords:
        """What the field or the position `key` of the value may be."""
        found = (self.parts[each] for each in (key, None) if each in self.parts)
        return either([*found, *[DATA] * self.data])


DATA = HeldRecords(data=True)
NULL = HeldRecords(null=True)


def either(options: Iterable[HeldRecords]) -> HeldRecords:
    """Describes a value that may be any one of the options."""
    options = list(options)
    keys = dict.fromkeys(key for each in options for key in each.parts)
    return HeldRecords(
        frozenset().union(*(each.routes for each in options)),
        any(each.null for each in options),
        any(each.data for each in options),
        {key: either(each.parts[key] for each in options if key in each.parts) for key in keys},
    )


def list_of(*items: HeldRecords) -> HeldRecords:
    """Describes a list, or a dict, each of whose values may be any one of `items`."""
    return HeldRecords(parts={None: either(items)})


def _tuple_of(*items: HeldRecords) -> HeldRecords:
    return HeldRecords(parts=dict(enumerate(items)))


def _items_of(*lists: HeldRecords) -> HeldRecords:
    return list_of(*(each.item for each in lists))


# These operators move the items of containers about. An operand may hold records, but not be one.
_REARRANGE: dict[str, Callable[..., HeldRecords]] = {
    "concat": _items_of,
    "slice": lambda items, *_: _items_of(items),
    "step": lambda items, _: _items_of(items),
    "flatten": lambda lists: _items_of(lists.item),
    "enumerate": lambda items: list_of(_tuple_of(DATA, items.item)),
    "entries": lambda mapping: list_of(_tuple_of(DATA, mapping.item)),
    "fromEntries": lambda pairs: list_of(pairs.item.part(1)),
    "merge": lambda *objects: either(objects),
    "len": lambda _: DATA,
}
# These operators compare records by identity, and read none of their fields.
_COMPARE = {"eq", "ne", "contains"}


def result_of(node: Expression, operands: Sequence[HeldRecords]) -> HeldRecords:
    """What a node's value may hold, given what each of its operands may.

    The planner itself deals with variables, `get`, `let` and loops. This raises DefinitionError,
    with no location, if the operator is given a record that it cannot follow.
    """
    match node:
        case None:
            return NULL
        case ["if", _, _, _]:
            return either(operands[1:])
        case ["list", *_]:
            return _tuple_of(*operands)
        case ["object", fields]:
            return HeldRecords(parts=dict(zip(fields, operands, strict=True)))
    if not any(each.has_records for each in operands):
        return DATA
    operator, takes_a_record = node[0], any(each.routes for each in operands)
    if operator in _COMPARE:
        return DATA
    if operator == "index" and not takes_a_record:
        is_fixed = isinstance(node[2], int) and node[2] >= 0
        return operands[0].part(node[2]) if is_fixed else operands[0].item
    if operator in _REARRANGE and not takes_a_record:
        return _REARRANGE[operator](*operands)
    raise DefinitionError(
        f"This uses a record as plain data, in the operation `{operator}`.",
        "Read the record's fields, and work with those. isinstance() can only tell it from None.",
    )
