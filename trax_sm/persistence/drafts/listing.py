"""Lists and searches drafts, in batches that are limited in size as well as in number."""

import base64
from datetime import timedelta
from functools import cache
from typing import NamedTuple

import orjson

from trax_sm.engine import Rejected, State
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.database.steps import Operation, Rows
from trax_sm.persistence.drafts.address import DraftAddress, admit_caller, release_of
from trax_sm.persistence.drafts.releases import DraftSettings, Release
from trax_sm.persistence.drafts.rows import DraftRow, sql, stored_time
from trax_sm.persistence.drafts.writing import catch_up, write
from trax_sm.persistence.names import check_name
from trax_sm.persistence.results import Draft, DraftPage, FoundDraft, SearchPage
from trax_sm.persistence.settings import seconds

PAGE_CHARACTERS = 2_000_000

_PAGE_ROWS = 100
_MAX_LIMIT = 2**62


class Batch(NamedTuple):
    """Some draft rows. `further` holds, for each, any extra columns that the query returned."""

    rows: list[DraftRow]
    further: Rows
    has_more: bool


def read_batch(
    statement: Statement, order: str, limit: int, /, **parameters: object
) -> Operation[Batch]:
    """Read up to `limit` rows, stopping early once they pass `PAGE_CHARACTERS` together."""
    bounded = _bounded(statement, order)
    found = yield bounded(**parameters, limit=limit + 1, characters=PAGE_CHARACTERS)
    taken, width = found[:limit], len(DraftRow._fields)
    has_more = bool(found) and found[0][-1] > len(taken)
    return Batch(
        [DraftRow(*each[:width]) for each in taken], [each[width:] for each in taken], has_more
    )


@cache
def _bounded(statement: Statement, order: str) -> Statement:
    """Wrap the statement so that the database cuts the batch short, and counts all its rows."""
    size = "length(context) + length(forms) + length(set_aside)"
    return Statement(
        f"""select * from (
            select *, sum({size}) over (order by {order}) - ({size}) as earlier, count(*) over ()
            from ({statement.source.postgres}) as batch
        ) as measured
        where earlier < :characters
        order by {order}""",
        name=statement.name,
    )


def list_drafts(
    settings: DraftSettings,
    owner: str,
    machine: str,
    *,
    limit: int | None = None,
    after: str | None = None,
    schema_hash: str | None = None,
) -> Operation[DraftPage]:
    """List one owner's drafts of one machine, in order of id.

    Args:
        owner: Whose drafts to list.
        machine: The machine's id.
        limit: The most drafts to return. With None, all of them are returned.
        after: The `next` of the previous page.
        schema_hash: The client's schema hash. Any other than the machine's is `schema-mismatch`.
    """
    release = admit_caller(settings, owner, machine, schema_hash)
    check_name("owner", owner)
    if after is not None:
        check_name("id to list after", after)
    size = _PAGE_ROWS if limit is None else _checked(limit)
    whose = {"owner": owner, **_visible(settings, release)}
    page = DraftPage([], {}, after)
    while True:
        batch = yield from read_batch(sql.list_drafts, "id", size, **whose, id=page.next or "")
        for row in batch.rows:
            match (yield from _current(settings, release, row)):
                case Draft() as draft:
                    page.drafts.append(draft)
                case Rejected() as rejected:
                    page.unreadable[row.id] = rejected
        page.next = batch.rows[-1].id if batch.has_more else None
        if limit is not None or page.next is None:
            return page


def search_drafts(
    settings: DraftSettings,
    machine: str,
    *,
    state: type[State] | str | None = None,
    idle_for: timedelta = timedelta(0),
    limit: int = _PAGE_ROWS,
    after: str | None = None,
) -> Operation[SearchPage]:
    """List every owner's drafts of one machine, in order of state, owner and id.

    This is for staff, and checks nobody's rights.

    Args:
        machine: The machine's id.
        state: Only the drafts in this state, given as its class or its name.
        idle_for: Only the drafts that nobody has written for this long.
        limit: The most drafts to return.
        after: The `next` of the previous page.
    """
    release = release_of(settings, machine)
    name = None if state is None else _state_name(release, state)
    try:
        idle = seconds("idle_for", idle_for or timedelta(0))
    except (TypeError, ValueError) as error:
        raise Refusal("malformed", str(error)) from None
    last_state, owner, id = ("", "", "") if after is None else _parse_cursor(after)
    batch = yield from read_batch(
        sql.search_state if name else sql.search_machine,
        "state, owner, id",
        _checked(limit),
        **_visible(settings, release),
        state=name or last_state,
        owner=owner,
        id=id,
        idle=idle,
    )
    page = SearchPage([], {}, _cursor(batch.rows[-1]) if batch.has_more else None)
    for row, (updated_at, *_) in zip(batch.rows, batch.further, strict=True):
        match (yield from _current(settings, release, row)):
            case Draft() as draft if name in (None, draft.snapshot.state):
                fields = [getattr(draft, field) for field in Draft.__match_args__]
                found = FoundDraft(*fields, owner=row.owner, updated_at=stored_time(updated_at))
                page.drafts.append(found)
            case Rejected() as rejected:
                page.unreadable[row.owner, row.id] = rejected
    return page


def _visible(settings: DraftSettings, release: Release) -> dict[str, object]:
    return {"machine": release.machine.id, "version": release.machine.version, "ttl": settings.ttl}


def _current(
    settings: DraftSettings, release: Release, row: DraftRow
) -> Operation[Draft | Rejected | None]:
    """The draft as a load would give it, or why it cannot be read, or None if it has gone."""
    try:
        if loaded := (yield from catch_up(settings, release, row)):
            return loaded.draft
        address = DraftAddress(settings, row.owner, row.machine, row.id)
        return (yield from write(address, release, lambda loaded: None))
    except Refusal as refusal:
        if refusal.rejected.code == "unavailable":
            raise
        return None if refusal.rejected.code == "not-found" else refusal.rejected


def _checked(limit: object) -> int:
    if type(limit) is not int or limit < 1:
        raise Refusal("malformed", "The limit must be a whole number, at least 1.")
    return min(limit, _MAX_LIMIT)


def _state_name(release: Release, state: object) -> str:
    name = getattr(state, "__trax_name__", state)
    if not isinstance(name, str) or name not in program_of(release.machine).states:
        raise Refusal("unknown-state", f"That is not a state of {release.machine.id}.")
    return name


def _cursor(row: DraftRow) -> str:
    return base64.urlsafe_b64encode(orjson.dumps([row.state, row.owner, row.id])).decode()


def _parse_cursor(cursor: str) -> tuple[str, str, str]:
    try:
        state, owner, id = orjson.loads(base64.urlsafe_b64decode(cursor))
        for part in (state, owner, id):
            check_name("part", part)
    except (TypeError, ValueError, Refusal):
        raise Refusal("malformed", "Give as `after` the `next` of an earlier page.") from None
    return state, owner, id
