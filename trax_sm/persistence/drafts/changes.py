"""`DraftChange`, which describes one atomic write of a draft, and the functions that build one.

Nothing here does I/O.
"""

from collections.abc import Collection
from typing import NamedTuple

import orjson

from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.drafts.releases import HOOK_KINDS, HookKind, Release
from trax_sm.persistence.drafts.rows import DraftContent, DraftRow, LoadedDraft
from trax_sm.persistence.drafts.timers import Timers, timer_edges
from trax_sm.persistence.handlers import Hook
from trax_sm.persistence.jobs.queue import Job
from trax_sm.persistence.names import uuid_of


class HistoryRow(NamedTuple):
    """A row of `trax_history`. If the step answered a page, `page` is that page's identity."""

    taken_at: float
    actor: str | None
    trigger: str | None
    input: str | None
    source: str
    target: str
    step_version: int
    page: int | None


class OnEnter(NamedTuple):
    """An `on_enter` hook, to be called in the same transaction as the change.

    If `may_refuse`, a failure of the hook rolls the change back. Otherwise the change is written
    anyway, along with `job`, which calls the hook again later.
    """

    hook: Hook
    job: Job
    may_refuse: bool


class DraftChange(NamedTuple):
    """Everything that one write does. It is applied only if the row is still as `before` read it.

    Attributes:
        before: The draft as it was read.
        after: The draft to store, or None to delete it.
        step: The entry to add to the history.
        submitted: On a commit or reset, the identities of the pages whose inputs stay in the
            history. The inputs of the other pages are blanked.
        added: The jobs to queue.
        cancelled: The ids of the jobs to delete.
        on_enter: The hook to call in the same transaction.
        is_activity: Whether the write resets the draft's idle time.
        lock: A query that must find a row, or nothing is written.
        claim: A query that writes the effect's claim.
        files: A query that writes the rows of the draft's uploads.
        request: The claimed effect's request, as JSON, so that the files it refers to are kept.
    """

    before: LoadedDraft
    after: LoadedDraft | None
    step: HistoryRow | None = None
    submitted: list[int] | None = None
    added: tuple[Job, ...] = ()
    cancelled: tuple[str, ...] = ()
    on_enter: OnEnter | None = None
    is_activity: bool = True
    lock: Query | None = None
    claim: Query | None = None
    files: Query | None = None
    request: str = ""

    @property
    def result(self) -> LoadedDraft:
        """The draft as the change leaves it, or as it was if the change deletes it."""
        return self.after or self.before


def queue_of(machine: str) -> str:
    """The name of the queue that holds the jobs of this machine's drafts."""
    return f"drafts:{machine}"


def rewrite(
    before: LoadedDraft,
    content: DraftContent,
    *,
    release: Release | None = None,
    may_refuse: bool = True,
) -> DraftChange:
    """The change that stores `content`, and moves the draft's timer job to match.

    `release` is the release that the content belongs to, if not the one that read the draft. Unless
    `may_refuse`, a timer whose rule fails does not stop the change.
    """
    release = release or before.release
    if release:
        content = content._replace(timers=_set_timers(before, content, release, may_refuse))
    row = content.following(before.row)
    after = LoadedDraft(row, content, release, before.now)
    wake_at = row.wake_at
    if wake_at == before.row.wake_at:
        return DraftChange(before, after)
    if wake_at is None:
        return DraftChange(before, after, cancelled=(_timer_job(row).id,))
    return DraftChange(before, after, added=(_timer_job(row)._replace(due_at=wake_at),))


def delete(before: LoadedDraft) -> DraftChange:
    """The change that deletes a draft. Its queued hooks stay, since their steps did happen."""
    row = before.row
    return DraftChange(before, None, cancelled=() if row.wake_at is None else (_timer_job(row).id,))


def with_hooks(
    change: DraftChange, *, may_refuse: bool, known: Collection[HookKind] = ()
) -> DraftChange:
    """Add to the change the hooks of the state that its step enters.

    `known` names hooks that this process lacks but another has, which are queued for a worker. A
    process that has no list of hooks at all, such as an operator's command, queues every kind. The
    worker then drops the kinds that the state does not have.
    """
    step, after = change.step, change.result
    assert step and after.release
    if step.source == step.target:
        return change
    release, state = after.release, after.row.state
    for kind in HOOK_KINDS:
        hook = release.hook(kind, state)
        is_required = bool(hook) or kind in known
        if not is_required and release.hooks is not None:
            continue
        job = _hook_job(after, kind, step.actor, is_required)
        if hook and kind == "on_enter":
            change = change._replace(on_enter=OnEnter(hook, job, may_refuse))
        else:
            change = change._replace(added=(*change.added, job))
    return change


def _set_timers(
    before: LoadedDraft, content: DraftContent, release: Release, may_refuse: bool
) -> Timers:
    timers, snapshot = content.timers, content.snapshot
    if not timer_edges(release, snapshot.state):
        return timers if timers.wake_at is None else timers._replace(wake_at=None)
    now = before.now.timestamp()
    timers = timers.started(release, snapshot.state, now)
    try:
        alarm = timers.first_alarm(release, snapshot)
    except Refusal:
        if may_refuse:
            raise
        # The timer's job will fail too, which shows an operator the fault.
        return timers._replace(wake_at=now)
    return timers._replace(wake_at=alarm.due if alarm else None)


def _timer_job(row: DraftRow) -> Job:
    """The draft's one timer job, which is due when the earliest of its timers is."""
    id = uuid_of("timer", row.owner, row.machine, row.id)
    return Job(id, queue_of(row.machine), "timer", row.state, row.id, owner=row.owner)


def _hook_job(entered: LoadedDraft, kind: HookKind, actor: str | None, is_required: bool) -> Job:
    row = entered.row
    payload = orjson.dumps({"snapshot": entered.content.snapshot, "required": is_required})
    id = uuid_of(kind, row.owner, row.machine, row.id, row.token)
    return Job(
        id, queue_of(row.machine), kind, row.state, row.id, payload.decode(), row.owner, actor
    )
