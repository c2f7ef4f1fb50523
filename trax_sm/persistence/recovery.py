"""Runs the queued jobs of drafts: retries of effects, timers, hooks and the deletion of files."""

import inspect
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import orjson

from trax_sm.engine import State
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import DatabaseError, Operation
from trax_sm.persistence.database.transactions import transaction
from trax_sm.persistence.drafts.address import DraftAddress
from trax_sm.persistence.drafts.applying import apply
from trax_sm.persistence.drafts.changes import queue_of, rewrite
from trax_sm.persistence.drafts.file_cleanup import delete_bytes, delete_unused_files
from trax_sm.persistence.drafts.hooks import call_on_enter, entry_of
from trax_sm.persistence.drafts.releases import DraftSettings, Release
from trax_sm.persistence.drafts.rows import read_row
from trax_sm.persistence.drafts.writing import catch_up
from trax_sm.persistence.effects.claims import NeedsOperator
from trax_sm.persistence.effects.once import once
from trax_sm.persistence.effects.sending import resume
from trax_sm.persistence.handlers import Declined, Entry, Hook
from trax_sm.persistence.jobs import queue
from trax_sm.persistence.jobs.queue import Job
from trax_sm.persistence.results import Recovery, log
from trax_sm.persistence.settings import FOR_EVER


def recover(
    settings: DraftSettings, *, stop: Callable[[], bool] | None = None, early: bool = True
) -> Operation[Recovery]:
    """Make one attempt at each job that is due, and return counts of what was done.

    The jobs are retries of effects, timers, queued hooks and the deletion of unused files. The
    worker calls this in a loop.

    Args:
        stop: Called between jobs. If it returns true, the remaining jobs are left for later.
        early: Whether to run a job that has failed before its back-off has ended. A loop should
            pass False.
    """
    recovery = Recovery()
    for name, release in settings.releases.items():
        yield from queue.drain(
            queue_of(name),
            _JobRunner(settings, release, recovery).run,
            clock=lambda: settings.now().timestamp(),
            lease=settings.terms.lease,
            stop=stop or (lambda: False),
            early=early,
        )
    return recovery


@dataclass(frozen=True, slots=True)
class _JobRunner:
    """Runs the jobs of one machine, and counts the results in `recovery`."""

    settings: DraftSettings
    release: Release
    recovery: Recovery

    def run(self, job: Job) -> Operation[None]:
        address = DraftAddress(self.settings, job.owner or "", self.release.machine.id, job.subject)
        try:
            if job.kind == "effect":
                yield from self._retry_effect(job, address)
            elif job.kind == "timer":
                yield from self._fire_timers(job, address)
            elif job.kind == "files":
                yield from delete_unused_files(job, address)
            elif job.kind == "file":
                self.recovery.files += yield from delete_bytes(job, self.settings)
            else:
                yield from self._call_hook(job)
        except Refusal as refusal:
            # Another process holds the effect's lease. The job comes back when our own lease ends.
            if refusal.rejected.code != "effect-in-progress":
                yield from self._fail(job, refusal)
        except DatabaseError as error:
            # The failure may be this job's alone, as when a hook breaks a deferred constraint. If
            # the database is down, recording the failure fails too, and that ends the pass.
            yield from self._fail(job, Refusal("unavailable", f"The database failed: {error}"))

    def _fail(self, job: Job, refusal: Refusal) -> Operation[None]:
        log.warning("The %s job %r failed: %s", job.kind, job.id, refusal.rejected.code)
        self.recovery.failed += 1
        retry_at = self.settings.now().timestamp() + queue.back_off(job)
        is_stuck = isinstance(refusal, NeedsOperator)
        yield from queue.reschedule(job, None if is_stuck else retry_at, refusal.rejected)

    def _retry_effect(self, job: Job, address: DraftAddress) -> Operation[None]:
        """Retry a pending effect. The write that records its outcome also deletes the job."""
        try:
            draft = yield from resume(address, self.release, job.id)
        except Refusal as refusal:
            if refusal.rejected.code != "declined":
                raise
            self.recovery.declined += 1
        else:
            self.recovery.completed += not draft.pending

    def _fire_timers(self, job: Job, address: DraftAddress) -> Operation[None]:
        row = yield from read_row(address.owner, address.machine, address.id)
        if (loaded := (yield from catch_up(self.settings, self.release, row))) is None:
            # Another writer came first, and may not have rescheduled this job.
            yield from queue.reschedule(job, self.settings.now().timestamp())
            return
        if fired := loaded.row.revision - row.revision:
            self.recovery.timers += fired
            return
        # Nothing was due: the clocks differ, or a deploy has moved or removed the timer.
        change = rewrite(loaded, loaded.content)._replace(is_activity=False)
        if row.exists and change.result.row.wake_at != row.wake_at:
            yield from apply(change)
        elif row.wake_at is None:
            yield from queue.withdraw(job)
        else:
            yield from queue.reschedule(job, row.wake_at)

    def _call_hook(self, job: Job) -> Operation[None]:
        entry = entry_of(job, self.release.machine)
        state, is_on_enter = entry.snapshot.state, job.kind == "on_enter"
        hook = self.release.hook("on_enter" if is_on_enter else "after_enter", state)
        if hook is None:
            if orjson.loads(job.payload or "{}")["required"]:
                raise Refusal("internal-error", f"These drafts have no {job.kind} for {state}.")
            yield from queue.finish_job(job)
        elif is_on_enter:
            self.recovery.hooks += yield from transaction(partial(_on_enter, job, hook, entry))
        else:
            self.recovery.hooks += yield from self._after_enter(job, hook, entry)

    def _after_enter(self, job: Job, hook: Hook, entry: Entry[State]) -> Operation[bool]:
        # A late email is better than none, so this hook is retried with no time limit.
        terms = replace(self.settings.terms, retry_for=FOR_EVER.total_seconds())
        try:
            yield from once(job.id, partial(_call_after_enter, hook, entry), terms)
        except Refusal as refusal:
            if refusal.rejected.code != "declined":
                raise
            log.warning("The after_enter hook of the job %r declined.", job.id)
        return (yield from queue.finish_job(job))


def _on_enter(job: Job, hook: Hook, entry: Entry[State]) -> Operation[bool]:
    """Delete the job and call its hook in one transaction, so the hook's writes happen once."""
    if not (yield from queue.finish_job(job)):
        return False
    yield from call_on_enter(hook, entry)
    return True


def _call_after_enter(hook: Hook, entry: Entry[State], key: str) -> object:
    """Call the hook, discarding its result and any message that it declines with.

    Those would be stored in the claim, which outlives an erasure of the owner's data.
    """

    async def finish(running: Awaitable[object]) -> None:
        with _without_message():
            await running

    with _without_message():
        result = hook(entry)
    return finish(result) if inspect.isawaitable(result) else None


@contextmanager
def _without_message() -> Iterator[None]:
    try:
        yield
    except Declined:
        raise Declined from None
