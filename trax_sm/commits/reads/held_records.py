"""The type of an expression, as far as records go: where its value holds them, and which.

An operator that is given a record has a rule here, or is refused. So one that is added to the
grammar cannot carry a record to where its reads would go unwatched.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from trax_sm.commits.reads.routes import ReadRoutes
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression

# A model's field, a tuple's position, or None for any item of a list or value of a dict.
Key: TypeAlias = str | int | None


@dataclass(frozen=True)
class HeldRecords:
    """All that a value may be: a record on one of the `routes`, null, data, or made of `parts`."""

    routes: ReadRoutes = frozenset()
    null: bool = False
    data: bool = False  # With no record anywhere inside.
    parts: Mapping[Key, HeldRecords] = field(default_factory=dict)

    @property
    def is_record(self) -> bool:
        """Whether it is one whenever it is not null."""
        return bool(self.routes) and not self.data and not self.parts

    @property
    def has_records(self) -> bool:
        return bool(self.routes) or any(part.has_records for part in self.parts.values())

    @property
    def item(self) -> HeldRecords:
        """Any one of its parts."""
        return either([*self.parts.values(), *[DATA] * self.data])

    def part(self, key: str | int) -> HeldRecords:
        found = (self.parts[each] for each in (key, None) if each in self.parts)
        return either([*found, *[DATA] * self.data])


DATA = HeldRecords(data=True)
NULL = HeldRecords(null=True)


def either(options: Iterable[HeldRecords]) -> HeldRecords:
    options = list(options)
    keys = dict.fromkeys(key for each in options for key in each.parts)
    return HeldRecords(
        frozenset().union(*(each.routes for each in options)),
        any(each.null for each in options),
        any(each.data for each in options),
        {key: either(each.parts[key] for each in options if key in each.parts) for key in keys},
    )


def list_of(*items: HeldRecords) -> HeldRecords:
    """Also a dict with these values."""
    return HeldRecords(parts={None: either(items)})


def _tuple_of(*items: HeldRecords) -> HeldRecords:
    return HeldRecords(parts=dict(enumerate(items)))


def _items_of(*lists: HeldRecords) -> HeldRecords:
    return list_of(*(each.item for each in lists))


# These take their operands apart, which cannot be done to a record.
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
# These tell one record from another, and read nothing of it.
_COMPARE = {"eq", "ne", "contains"}


def result_of(node: Expression, operands: Sequence[HeldRecords]) -> HeldRecords:
    """For any node but a variable, a `get` or a loop. Raises DefinitionError with no location."""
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
        "Read the record's fields, and work with those. isinstance() tells it only from None.",
    )
