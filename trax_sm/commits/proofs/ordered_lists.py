"""Finds the lists of records whose order a system reads, as in `loan.repayments[-1]`.

Two rivals that both add to such a list give a result that depends on which runs first. A list that
is only counted, summed or searched is the same in either order.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from trax_sm.analysis.findings import Subject
from trax_sm.commits.model import EVERY, SystemModel
from trax_sm.commits.proofs.places import written
from trax_sm.commits.proofs.reporting import cited_expressions
from trax_sm.ir.expressions import Expression, children


class OrderedList(NamedTuple):
    """The records of `shape` that share a value of the reference `field`, read by `reader`.

    If `field` is None, the list may hold any records of the shape.
    """

    shape: str
    field: str | None
    reader: Subject


def ordered_lists(model: SystemModel) -> Iterator[OrderedList]:
    """Each list whose order some expression reads.

    If a rule assigns the reference, a record can move to any owner's list, so the whole shape
    counts as one list.
    """
    assigned = written(model.rules)
    for expression, reader in cited_expressions(model):
        for shape, field in dict.fromkeys(_lists(expression, True, {}, model)):
            yield OrderedList(shape, None if (shape, field) in assigned else field, reader)


def _lists(
    node: Expression,
    ordered: bool,
    names: Mapping[str, list[tuple[str, str | None]]],
    model: SystemModel,
) -> Iterator[tuple[str, str | None]]:
    """The shape and the reference of each list whose order matters within `node`.

    `ordered` says whether the order of the node's own value is read, and `names` gives the lists
    that each variable may hold. Types are not tracked here, so `x.name` counts as every shape's
    list of that name.
    """
    match node:
        case ["var", name] if ordered:
            yield from names.get(name, ())
        case ["get", ["var", every], shape] if every == EVERY:
            yield from [(shape, None)] * ordered
        case ["get", owner, name]:
            inverses = (shape.inverses.get(name) for shape in model.shapes.values())
            yield from ((each.shape, each.field) for each in inverses if each and ordered)
            yield from _lists(owner, True, names, model)
        case ["let", name, value, body]:
            yield from _lists(value, False, names, model)
            bound = list(_lists(value, True, names, model))
            yield from _lists(body, ordered, {**names, name: bound}, model)
        case ["flatten", ["map", _, items, body]]:
            yield from _lists(items, ordered, names, model)
            yield from _lists(body, ordered, names, model)
        case _:
            for (operand, *_), child, _ in children(node):
                yield from _lists(child, _is_ordered(node[0], operand, ordered), names, model)


def _is_ordered(operator: str, operand: str | int, ordered: bool) -> bool:
    """Whether an operand's order is read, given whether that of the operator's result is."""
    match operator, operand:
        case ("any" | "all", 2) | ("len" | "sum" | "min" | "max" | "contains", 1):
            return False
        case ("map" | "filter", 2) | ("concat" | "if", _):
            return ordered
    return True
