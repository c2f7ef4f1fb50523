"""Writes a `DraftChange` to the database as one compare-and-swap. Nothing else writes a draft."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import orjson

from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Query, chain
from trax_sm.persistence.database.steps import DatabaseError, Operation
from trax_sm.persistence.database.transactions import savepoint, transaction
from trax_sm.persistence.drafts.changes import DraftChange, OnEnter
from trax_sm.persistence.drafts.file_tracking import with_files
from trax_sm.persistence.drafts.hooks import call_on_enter, entry_of, with_deferred_constraints
from trax_sm.persistence.drafts.rows import sql
from trax_sm.persistence.jobs.queue import add_jobs, cancel_jobs

T = TypeVar("T")


def apply(change: DraftChange, *, joined: bool = False) -> Operation[bool]:
    """Write the change, and return False if another writer changed the draft first.

    It takes one statement, unless an `on_enter` hook must share its transaction. `joined` says that
    the application's transaction is already open. Raises Refusal if the hook refuses.
    """
    if on_enter := change.on_enter:
        both = _atomically(partial(_apply_and_call, change, on_enter), joined)
        try:
            return (yield from with_deferred_constraints(both, on_enter.job.name))
        except (Refusal, DatabaseError):
            if on_enter.may_refuse:
                raise
        # The hook failed, but this step cannot be refused. So write it with a job that retries the
        # hook. If the transaction did commit after all, the compare-and-swap below loses to it.
        change = change._replace(added=(*change.added, on_enter.job))
    return bool((yield _query(change)))


def apply_all(changes: Sequence[DraftChange]) -> Operation[int]:
    """Apply changes that have no hooks in one commit, and count those that landed."""

    def each() -> Operation[int]:
        landed = 0
        for change in changes:
            landed += yield from apply(change)
        return landed

    return (yield from transaction(each, attempts=3)) if changes else 0


def _atomically(body: Callable[[], Operation[T]], joined: bool) -> Operation[T]:
    return savepoint(body()) if joined else transaction(body)


def _apply_and_call(change: DraftChange, on_enter: OnEnter) -> Operation[bool]:
    # The draft is written first, so the hook runs only for the writer that won.
    if not (yield _query(change)):
        return False
    before, release = change.before, change.result.release
    assert release
    entry = entry_of(on_enter.job, release.machine)
    yield from call_on_enter(on_enter.hook, entry, before.draft if before.row.exists else None)
    return True


def _query(change: DraftChange) -> Query:
    """The whole change as one chain, whose other links run only if the draft's write succeeds."""
    change = with_files(change)
    old = change.before.row
    expected = {"old_revision": old.revision, "old_token": old.token}
    links = [change.lock] if change.lock else []
    if change.after is None:
        links += [sql.delete_draft(**old._asdict(), **expected), sql.delete_history()]
    elif old.exists:
        columns = change.after.row._asdict()
        links.append(sql.update_draft(**columns, **expected, is_activity=change.is_activity))
    else:
        links.append(sql.insert_draft(**change.after.row._asdict()))
    if change.submitted is not None:
        links.append(sql.close_pages(submitted=orjson.dumps(change.submitted).decode()))
    if change.step:
        links.append(sql.add_history(**change.step._asdict()))
    if change.cancelled:
        links.append(cancel_jobs(change.cancelled))
    if change.added:
        links.append(add_jobs(change.added))
    if change.files:
        links.append(change.files)
    if change.claim:
        links.append(change.claim)
    return chain(*links, sql.landed())
