"""Records the outcome of a draft's effect, as reported by its handler, provider or an operator."""

import json
from datetime import datetime

from trax_sm.engine.results import Refusal
from trax_sm.engine.validation import CONTEXT_ROOM
from trax_sm.engine.validators import adopt_or_refuse
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.address import release_of
from trax_sm.persistence.drafts.applying import apply
from trax_sm.persistence.drafts.changes import DraftChange, queue_of, rewrite, with_hooks
from trax_sm.persistence.drafts.releases import DraftSettings, Release
from trax_sm.persistence.drafts.rows import DraftRow, LoadedDraft, as_stored, open_row, read_row
from trax_sm.persistence.drafts.steps import take_step
from trax_sm.persistence.drafts.tokens import next_token
from trax_sm.persistence.drafts.writing import until_it_lands
from trax_sm.persistence.effects.claimed_steps import ClaimedStep, claimed_step
from trax_sm.persistence.effects.claims import Claim, Lease, read_claim, sql
from trax_sm.persistence.handlers import Awaiting, Declined
from trax_sm.persistence.jobs.queue import Job
from trax_sm.persistence.names import check_name
from trax_sm.persistence.results import Settlement, log


def effect_job(row: DraftRow, effect: str, due_at: float | None) -> Job:
    """The job that retries a pending draft's effect. Its id is the claim's key.

    It starts with one attempt counted, since `send` makes the first.
    """
    assert row.pending
    queue = queue_of(row.machine)
    return Job(row.pending, queue, "effect", effect, row.id, None, row.owner, None, due_at, 1)


def open_pending(
    row: DraftRow, step: ClaimedStep, running: Release | None, now: datetime
) -> LoadedDraft:
    """Load a pending draft with the machine that claimed it, which may not be the running one."""
    is_running = running and running.machine is step.machine
    return open_row(row, running if running and is_running else Release(step.machine), now)


def complete(
    pending: LoadedDraft, step: ClaimedStep, result: object, running: Release | None
) -> DraftChange:
    """The change that takes the claimed edge. Raises Refusal if the edge refuses the result."""
    input, moved = step.finish(result)
    freed = pending._replace(content=pending.content._replace(pending=None, awaiting=None))
    change = take_step(freed, step.edge, input, moved, step.actor, may_refuse=False)
    if running and running is not pending.release:
        change = _migrated(change, running)
    change = with_hooks(change, may_refuse=False, known=step.hooks)
    return _settling(change, "done", None)


def decline(row: DraftRow, message: str, now: datetime) -> DraftChange:
    """The change that frees the draft under a new token, so its next send gets a new key."""
    pending = as_stored(row, now)
    content = pending.content._replace(
        pending=None,
        awaiting=None,
        token=next_token(row.token, row.revision + 1),
        timers=pending.content.timers._replace(stepped_at=now.timestamp()),
    )
    return _settling(rewrite(pending, content), "declined", json.dumps(message))


def wait(pending: LoadedDraft, step: ClaimedStep, awaiting: Awaiting, lease: Lease) -> DraftChange:
    """The change that stops further attempts, and leaves the draft pending for `settle`."""
    assert step.edge.effect
    data = adopt_or_refuse("data", awaiting.data, CONTEXT_ROOM)
    content = pending.content._replace(awaiting={} if data is None else data)
    return rewrite(pending, content, may_refuse=False)._replace(
        added=(effect_job(pending.row, step.edge.effect, due_at=None),),
        claim=sql.release(**lease.held, status="awaiting", outcome=None),
    )


def settle(settings: DraftSettings, key: str, outcome: object) -> Operation[Settlement]:
    """Record the outcome of an effect as its provider reports it, usually in a webhook.

    The first report settles the effect, even while its handler is still running. A repeat changes
    nothing. A result after a decline, or a decline after a result, is a `conflict`.

    Args:
        key: The idempotency key that the handler was given, as `call.key`.
        outcome: What the handler would have returned, or a `Declined`.
    """
    check_name("key", key)

    def try_once() -> Operation[Settlement | None]:
        claim = yield from read_claim(key)
        if claim is None or not claim.machine:
            raise Refusal("not-found", "No effect has that key.")
        release = release_of(settings, claim.machine)
        if not claim.is_settled:
            lock, now = sql.lock_as_provider(key=key), settings.now()
            if not (yield from settle_draft(claim, lock, outcome, release, now, settings.joined)):
                return None
        elif not agrees(claim, outcome):
            raise Refusal("conflict", f"That effect is already settled, as {claim.status}.")
        return Settlement(claim.owner, claim.machine, claim.id, replayed=claim.is_settled)

    return (yield from until_it_lands(try_once, joined=settings.joined))


def settle_draft(
    claim: Claim,
    lock: Query,
    outcome: object,
    running: Release | None,
    now: datetime,
    joined: bool = False,
) -> Operation[bool]:
    """Record an outcome from a provider or an operator.

    Returns False, and writes nothing, if `lock` finds no row or another writer came first.
    """
    row = yield from read_row(claim.owner, claim.machine, claim.id)
    if row.pending != claim.key:
        return False
    if isinstance(outcome, Declined):
        change = decline(row, str(outcome), now)
    else:
        step = yield from claimed_step(claim, running.machine if running else None)
        change = complete(open_pending(row, step, running, now), step, outcome, running)
    return (yield from apply(change._replace(lock=lock), joined=joined))


def agrees(settled: Claim, outcome: object) -> bool:
    """Whether a second report matches the recorded one.

    A mismatch may mean a charge that was not recorded, so it is logged as an error.
    """
    status = "declined" if isinstance(outcome, Declined) else "done"
    if status != settled.status:
        message = "The effect %r needs an operator. It was recorded as %s, then reported as %s."
        log.error(message, settled.key, settled.status, status)
    return status == settled.status


def _migrated(change: DraftChange, running: Release) -> DraftChange:
    """Migrate the change's result to the running release, if that release can read it."""
    try:
        migrated = open_row(change.result.row, running, change.result.now)
    except Refusal:
        return change
    stored = rewrite(change.before, migrated.content, release=running, may_refuse=False)
    return stored._replace(step=change.step, submitted=change.submitted)


def _settling(change: DraftChange, status: str, outcome: str | None) -> DraftChange:
    """Add to the change the writes that settle its claim and cancel its retry job."""
    key = change.before.row.pending
    assert key
    claim = sql.settle(key=key, status=status, outcome=outcome)
    return change._replace(cancelled=(*change.cancelled, key), claim=claim)
