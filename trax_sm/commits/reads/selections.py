"""Queries about a record's list of other records, which need not load the whole list.

`[each for each in event.bookings if not each.seated]` is a selection. Where an expression needs
only its length or one of its ends, the planner asks for just that, so a long list costs no more
than a short one. The runtime answers the queries.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from trax_sm.authoring.translation.terms import joined
from trax_sm.commits.conjuncts import conjuncts
from trax_sm.commits.model import EVERY, SUBJECT, ShapeModel
from trax_sm.engine.expressions import Compiler
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import Json

Want: TypeAlias = Literal["all", "count", "first", "last"]

# For each type of constant, the kinds of column that SQL compares with it just as the engine does.
_KINDS = {bool: ("boolean",), int: ("integer",), str: ("text", "date")}


@dataclass(frozen=True, eq=False)
class Selection:
    """The records of `shape` whose `reference` leads to a given owner, and that pass `test`.

    The test reads only a record's own fields. If it says no more than that some fields have certain
    values, `equal` holds those values, and SQL can do the filtering. Otherwise `equal` is None.
    """

    shape: str
    reference: str
    test: Expression = True
    equal: Mapping[str, Json] | None = field(default_factory=dict)

    @cached_property
    def keeps(self) -> Callable[[object], object]:
        """The test, compiled to a function of one record."""
        return Compiler().compile(self.test, (SUBJECT,))

    def narrowed(self, item: str, test: Expression, shape: ShapeModel) -> Selection:
        """This selection, less the records that fail a further test.

        `test` must read nothing but the stored fields of the variable `item`.
        """
        both = joined("and", [self.test, ["let", item, ["var", SUBJECT], test]])
        pairs = [_equality(item, *each, shape) for each in conjuncts(test)]
        equal = {**(self.equal or {}), **dict(filter(None, pairs))}
        is_exact = self.equal is not None and len(equal) == len(self.equal) + len(pairs)
        is_exact &= self.reference not in equal
        return replace(self, test=both, equal=equal if is_exact else None)


def _equality(
    item: str, test: Expression, truth: bool, shape: ShapeModel
) -> tuple[str, Json] | None:
    """The field and the constant that a test requires to be equal, if SQL can check that."""
    match test:
        case ["get", ["var", _], name]:
            value: Json = truth
        case ["eq", ["get", ["var", _], name], value] if truth:
            pass
        case _:
            return None
    stored = shape.fields[name]
    is_comparable = stored.kind in _KINDS.get(type(value), ())
    return (name, value) if is_comparable or (value is None and stored.kind != "json") else None


class ListQuery(NamedTuple):
    """Asks for all of a selection, for its count, or for the records at one of its ends.

    The answer to "first" or "last" is a list of at most `most` records, oldest first.
    """

    selection: Selection
    want: Want = "all"
    most: int = 1


def query_node(query: ListQuery, owner: Expression) -> Expression:
    """The planned expression that runs the query on the list of the record `owner`."""
    return ["index", ["var", EVERY], ["list", ["const", query], owner]]


def query_in(planned: Expression) -> tuple[ListQuery, Expression] | None:
    """The query and the owner of an expression that `query_node` made, and otherwise None."""
    match planned:
        case ["index", _, ["list", ["const", ListQuery() as query], owner]]:
            return query, owner
    return None


def cheapened(planned: Expression) -> Expression:
    """The same value by a cheaper query, if the node uses only a part of a query's answer."""

    def instead(items: Expression, was: Want, want: Want, most: int = 1) -> Expression | None:
        found = query_in(items)
        if found is None or found[0].want != was:
            return None
        return query_node(ListQuery(found[0].selection, want, most), found[1])

    match planned:
        case ["len", items] if count := instead(items, "all", "count"):
            return count
        case ["gt" | "eq" as operator, count, 0] if first := instead(count, "count", "first"):
            return [operator, ["len", first], 0]
        case ["index", items, 0] if first := instead(items, "all", "first"):
            return ["index", first, 0]
        case ["index", items, -1] if last := instead(items, "all", "last"):
            return ["index", last, 0]
        case ["slice", items, None | 0, int(most)] if most > 0:
            return instead(items, "all", "first", most) or planned
    return planned


def line_of(planned: Expression, subject: str) -> ListQuery | None:
    """The query for the end of a list, if only the record at that end can pass the test.

    In a waiting line, `waiting[0] == booking` is such a test. When the list changes, the runtime
    then tests only the records near that end, and not everyone in the line. The list must be that
    of the owner which the subject's own reference leads to.
    """
    for test, truth in conjuncts(planned):
        for query, owner in _ends_equal_to_subject(test) if truth else ():
            selection = query.selection
            own_owner = ["get", ["var", SUBJECT], selection.reference]
            if selection.shape == subject and owner == own_owner:
                return query
    return None


def _ends_equal_to_subject(test: Expression) -> Iterator[tuple[ListQuery, Expression]]:
    match test:
        case ["eq", ["var", name], other] | ["eq", other, ["var", name]] if name == SUBJECT:
            match other:
                case ["index", items, 0] | ["if", _, ["index", items, 0], None]:
                    if (found := query_in(items)) and found[0].want in ("first", "last"):
                        yield found
