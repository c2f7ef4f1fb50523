"""Adds, takes and finishes the jobs in the table `trax_job`.

A worker takes a job by postponing it for the length of a lease, so the job comes back if the worker
dies. That only keeps workers out of each other's way, and a job may still run twice. So each kind
of job makes itself idempotent: with a claim, with a compare-and-swap, or by finishing in the same
transaction as its writes.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import orjson

from trax_sm.engine import Rejected
from trax_sm.persistence.database.statements import Query, Statements
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.names import random_name

sql = Statements("jobs.sql")

AT_ONCE = 0.0

_LONGEST_BACK_OFF = 3600
_NO_BOUND = 2**62


class Job(NamedTuple):
    """One row of the queue.

    `subject` is the id of the draft or record that the job is about. `due_at` is in seconds since
    1970 by the application's clock, or None for a job that waits indefinitely. `fence` is a fencing
    token, which changes each time that a worker takes the job.
    """

    id: str
    queue: str
    kind: str
    name: str
    subject: str
    payload: str | None = None
    owner: str | None = None
    actor: str | None = None
    due_at: float | None = AT_ONCE
    attempts: int = 0
    fence: str | None = None


def add_jobs(jobs: Iterable[Job]) -> Query:
    """The query that queues these jobs. One whose id is already queued restarts at its new time."""
    return sql.add_jobs(added=orjson.dumps([job._asdict() for job in jobs]).decode())


def cancel_jobs(ids: Iterable[str]) -> Query:
    return sql.cancel_jobs(cancelled=orjson.dumps(list(ids)).decode())


def finish_job(job: Job) -> Operation[bool]:
    """Delete the job, and return whether it was still in the queue."""
    return bool((yield sql.finish_job(id=job.id)))


def reschedule(job: Job, due_at: float | None, failure: Rejected | None = None) -> Operation[None]:
    """Make the job due at a new time, unless it has been taken or added again meanwhile."""
    yield sql.reschedule_job(
        id=job.id,
        fence=job.fence or "",
        due_at=due_at,
        attempts=job.attempts if failure else 0,
        code=failure and failure.code,
        message=failure and failure.message,
    )


def withdraw(job: Job) -> Operation[None]:
    """Delete the job, unless it has been taken or added again meanwhile."""
    yield sql.withdraw_job(id=job.id, fence=job.fence)


def wake(id: str, now: float) -> Operation[None]:
    """Make a job due now, if it was due later."""
    yield sql.wake_job(id=id, now=now)


def last_position() -> Operation[int]:
    """The position of the newest job in any queue. Later jobs get higher positions."""
    [(last,)] = yield sql.last_position()
    return int(last)


def back_off(job: Job) -> float:
    """The seconds to wait after a failure: one, then twice as many each time, up to an hour."""
    return float(min(2 ** min(job.attempts - 1, 12), _LONGEST_BACK_OFF))


def drain(
    queue: str,
    run: Callable[[Job], Operation[None]],
    *,
    clock: Callable[[], float],
    lease: float,
    stop: Callable[[], bool],
    early: bool = False,
    only_present: bool = False,
) -> Operation[None]:
    """Run each job that is due, earliest first, until `stop()` is true.

    With `early`, jobs that are backing off are due too. With `only_present`, those that are added
    meanwhile are left for the next drain.
    """
    now, last = clock(), _NO_BOUND
    if early:
        yield sql.end_back_off(queue=queue, now=now)
    if only_present:
        last = yield from last_position()
    while not stop():
        held = {"until": max(now, clock()) + lease, "fence": random_name()}
        if not (taken := (yield sql.take_job(queue=queue, now=now, last=last, **held))):
            return
        yield from run(Job(*taken[0]))
