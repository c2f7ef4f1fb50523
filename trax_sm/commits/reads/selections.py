"""Questions about a record's list of others that can be answered without reading all of it.

`[each for each in event.bookings if not each.seated]` is a selection. Where only its length or one
of its ends is wanted, the planner asks for just that, so a long list costs what a short one does.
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

_KINDS = {bool: ("boolean",), int: ("integer",), str: ("text", "date")}  # That SQL compares alike.


@dataclass(frozen=True, eq=False)
class Selection:
    """The records of `shape` whose `reference` is some owner, and whose own fields pass `test`.

    Unless `equal` is None, the test says just that these fields have these values.
    """

    shape: str
    reference: str
    test: Expression = True
    equal: Mapping[str, Json] | None = field(default_factory=dict)

    @cached_property
    def keeps(self) -> Callable[[object], object]:
        return Compiler().compile(self.test, (SUBJECT,))

    def narrowed(self, item: str, test: Expression, shape: ShapeModel) -> Selection:
        """`test` must read nothing but the stored fields of the variable `item`."""
        both = joined("and", [self.test, ["let", item, ["var", SUBJECT], test]])
        pairs = [_equality(item, *each, shape) for each in conjuncts(test)]
        equal = {**(self.equal or {}), **dict(filter(None, pairs))}
        is_exact = self.equal is not None and len(equal) == len(self.equal) + len(pairs)
        is_exact &= self.reference not in equal
        return replace(self, test=both, equal=equal if is_exact else None)


def _equality(
    item: str, test: Expression, truth: bool, shape: ShapeModel
) -> tuple[str, Json] | None:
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
    """The answer to "first" or "last" is a list of at most `most` records, oldest first."""

    selection: Selection
    want: Want = "all"
    most: int = 1


def asking(query: ListQuery, owner: Expression) -> Expression:
    return ["index", ["var", EVERY], ["list", ["const", query], owner]]


def asked(planned: Expression) -> tuple[ListQuery, Expression] | None:
    """What `asking` was given."""
    match planned:
        case ["index", _, ["list", ["const", ListQuery() as query], owner]]:
            return query, owner
    return None


def asking_less(planned: Expression) -> Expression:
    """The same value, by a cheaper question if the node needs only a part of its operand's."""

    def instead(items: Expression, was: Want, want: Want, most: int = 1) -> Expression | None:
        found = asked(items)
        if found is None or found[0].want != was:
            return None
        return asking(ListQuery(found[0].selection, want, most), found[1])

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
    """For a test that only the first of a line can pass, as in `waiting[0] == booking`, that line.

    The last of a line will do as well. It must be the line that the subject's own reference is to.
    """
    for test, truth in conjuncts(planned):
        for query, owner in _ends_equal_to_subject(test) if truth else ():
            selection = query.selection
            if selection.shape == subject and owner == [
                "get",
                ["var", SUBJECT],
                selection.reference,
            ]:
                return query
    return None


def _ends_equal_to_subject(test: Expression) -> Iterator[tuple[ListQuery, Expression]]:
    match test:
        case ["eq", ["var", name], other] | ["eq", other, ["var", name]] if name == SUBJECT:
            match other:
                case ["index", items, 0] | ["if", _, ["index", items, 0], None]:
                    if (found := asked(items)) and found[0].want in ("first", "last"):
                        yield found
