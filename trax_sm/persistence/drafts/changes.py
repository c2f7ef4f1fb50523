"""A change to a draft: its next row, its history entry and its jobs. Making one does no I/O."""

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
    """A row of the history. `page` identifies a page that was answered."""

    taken_at: float
    actor: str | None
    trigger: str | None
    input: str | None
    source: str
    target: str
    step_version: int
    page: int | None


class OnEnter(NamedTuple):
    """A hook to call in the change's transaction. If it `may_refuse`, its failure undoes that.

    Otherwise the change lands all the same, with `job` to call the hook again.
    """

    hook: Hook
    job: Job
    may_refuse: bool


class DraftChange(NamedTuple):
    """All of it lands or none, and only if the row is still as `before` found it.

    With no `after`, the draft is deleted. `submitted` closes the history of pages: those that it
    identifies keep their inputs, and the others are blanked. `is_activity` resets the idle time.
    `lock` must find a row for anything to land, `claim` writes the effect's claim, and `files`
    the rows of uploads. `request` is the JSON that the claimed effect's handler will be given.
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
    return f"drafts:{machine}"


def rewrite(
    before: LoadedDraft,
    content: DraftContent,
    *,
    release: Release | None = None,
    may_refuse: bool = True,
) -> DraftChange:
    """The change that stores this content, with its timers set. `release` is the one it is of."""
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
    """The jobs of its hooks stay, since the steps that queued them did happen."""
    row = before.row
    return DraftChange(before, None, cancelled=() if row.wake_at is None else (_timer_job(row).id,))


def with_hooks(
    change: DraftChange, *, may_refuse: bool, known: Collection[HookKind] = ()
) -> DraftChange:
    """The change with the hooks of the state that its step enters.

    `known` names hooks that another process has. A process that cannot know its hooks queues every
    kind, and a worker drops those that the state turns out not to have.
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
        return timers._replace(wake_at=now)  # Its job will fail, and so show the fault.
    return timers._replace(wake_at=alarm.due if alarm else None)


def _timer_job(row: DraftRow) -> Job:
    """A draft has one, for whichever of its timers is due first."""
    id = uuid_of("timer", row.owner, row.machine, row.id)
    return Job(id, queue_of(row.machine), "timer", row.state, row.id, owner=row.owner)


def _hook_job(entered: LoadedDraft, kind: HookKind, actor: str | None, is_required: bool) -> Job:
    row = entered.row
    payload = orjson.dumps({"snapshot": entered.content.snapshot, "required": is_required})
    id = uuid_of(kind, row.owner, row.machine, row.id, row.token)
    return Job(
        id, queue_of(row.machine), kind, row.state, row.id, payload.decode(), row.owner, actor
    )
