"""Answers a question about a list of records: in memory if it is short, and else by SQL."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from trax_sm.commits.reads import Index, ListQuery
from trax_sm.persistence.database.steps import Operation

if TYPE_CHECKING:
    from trax_sm.commits.runtime.world import View, World


def answer(question: ListQuery, owner: str, world: World) -> Any:
    selection, want, most = question
    index = Index(selection.shape, (selection.reference,))
    needs_every_row = selection.equal is None or (want == "all" and not selection.equal)
    if not needs_every_row and world.is_long(index, owner):
        guess: object = 0 if want == "count" else []
        return world.fetched(index.shape, (question, owner), _query(question, owner, world), guess)
    chosen = world.lookup(index, (owner,), if_short=not needs_every_row)
    if chosen and selection.test is not True:
        remembered = world.remembered(index.shape)
        if (selection, owner) not in remembered:
            remembered[selection, owner] = list(filter(selection.keeps, chosen))
        chosen = remembered[selection, owner]
    match want:
        case "count":
            return len(chosen)
        case "first":
            return chosen[:most]
        case "last":
            return chosen[-most:]
    return chosen


def _query(question: ListQuery, owner: str, world: World) -> Operation[int | list[View]]:
    selection, want, most = question
    table = world.tables[selection.shape]
    reference, equal = selection.reference, dict(selection.equal or {})
    if want == "count":
        [(count,)] = yield table.count_equal({reference: owner, **equal})
        return int(count)
    limit = None if want == "all" else most
    query = table.select_in_order(reference, owner, equal, limit, newest=want == "last")
    found = yield from world.query_views(selection.shape, query)
    return found[::-1] if want == "last" else found
