"""Lists the queued jobs for an operator, and dismisses one that keeps failing."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.effects.once import claim_key
from trax_sm.persistence.operations.common import fetch, require_names, run, sql
from trax_sm.persistence.operations.inspection import UnsettledEffect, list_effects
from trax_sm.persistence.store import Store

LISTED_JOBS = 100

_URGENCY = ["stuck", "failing", "awaiting", "running", "waiting"]
_LAST_SECOND = datetime(9999, 12, 31, tzinfo=UTC).timestamp()


@dataclass(frozen=True, slots=True)
class ListedJob:
    """A piece of work that is still to do.

    Attributes:
        id: Pass it to `dismiss_job`. For a draft's effect, it is the idempotency key.
        status: One of `stuck`, `failing`, `awaiting`, `running` and `waiting`.
        queue: The queue's name. It is None for `run_once`, which only another call can retry.
        kind: What sort of work it is, such as `effect`, `timer` or `after_enter`.
        name: The effect, state or rule that it is for.
        owner: The owner of its draft, if it has one.
        subject: The id of its draft or record.
        attempts: How many times it has been tried.
        due_at: When it is next due, if a time is set.
        reason: Why its last attempt failed.
    """

    id: str
    status: str
    queue: str | None
    kind: str
    name: str | None
    owner: str | None
    subject: str | None
    attempts: int
    due_at: datetime | None
    reason: str | None


def list_jobs(store: Store, *, limit: int = LISTED_JOBS) -> list[ListedJob]:
    """List up to `limit` jobs of every kind, with those that need attention first."""
    if limit < 1:
        raise ValueError("limit must be at least 1.")
    rows = run(store, fetch(sql.list_jobs(limit=limit)))
    effects = {effect.key: effect for effect in list_effects(store)}
    jobs = [
        _queued(row, effects.pop(row[0], None) or effects.pop(claim_key(row[0]), None))
        for row in rows
    ]
    jobs += [_unqueued(effect) for effect in effects.values() if effect.machine is None]
    return sorted(jobs, key=lambda job: _URGENCY.index(job.status))[:limit]


def dismiss_job(store: Store, id: str) -> bool:
    """Delete a failing job, so that it is never retried. Return whether there was such a job.

    A draft's effect or timer cannot be dismissed. End an effect with `resolve_effect`.
    """
    require_names(id=id)
    return run(store, _dismiss(id))


def _dismiss(id: str) -> Operation[bool]:
    if dismissed := bool((yield sql.dismiss_job(id=id))):
        yield sql.drop_claim(key=claim_key(id))
    return dismissed


def _queued(row: tuple[Any, ...], effect: UnsettledEffect | None) -> ListedJob:
    id, queue, kind, name, owner, subject, attempts, due_at, is_taken, reason = row
    if effect:
        status, attempts, reason = _status(effect), effect.attempts, effect.reason
    elif due_at is None:
        status = "stuck"
    else:
        status = "running" if is_taken else "failing" if reason else "waiting"
    due = datetime.fromtimestamp(min(due_at, _LAST_SECOND), UTC) if due_at else None
    return ListedJob(id, status, queue, kind, name, owner, subject, attempts, due, reason)


def _unqueued(effect: UnsettledEffect) -> ListedJob:
    return ListedJob(
        effect.key,
        _status(effect),
        None,
        "run_once",
        None,
        None,
        None,
        effect.attempts,
        None,
        effect.reason,
    )


def _status(effect: UnsettledEffect) -> str:
    return "failing" if effect.status == "waiting" and effect.reason else effect.status
