"""Runs a system's queued jobs, each of which takes effect once.

A job has one of these kinds. `schedules.py` runs the only other kind, "tick".

- "rule" fires an after-commit rule.
- "firing" is a tick's firing that had to wait for earlier work on its record.
- "effect" calls a handler, and then becomes an "act".
- "act" commits the act that a handler returned.

A job leaves the queue in the same transaction as its writes.
"""

import json
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from trax_sm.commits.results import Failure, Report, note_failure, or_rejected
from trax_sm.commits.runtime import intake
from trax_sm.commits.runtime.cascade import FORGOTTEN, MAX_CASCADE, Cascade, Runtime
from trax_sm.commits.runtime.effects import EffectRunner
from trax_sm.commits.runtime.outbox import IN_PROGRESS
from trax_sm.commits.runtime.readings import sql
from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.statements import Query, chain
from trax_sm.persistence.database.steps import DatabaseError, Operation
from trax_sm.persistence.effects.once import claim_key
from trax_sm.persistence.jobs import queue
from trax_sm.persistence.jobs.queue import Job

_ENDINGS = {"declined", "malformed"}  # After these codes, a handler is never called again.


class JobRunner:
    """Runs jobs, and puts back those that fail."""

    def __init__(self, runtime: Runtime, effects: EffectRunner) -> None:
        self._runtime, self._effects = runtime, effects
        self._system = runtime.system

    def work(
        self, jobs: Iterable[Job], report: Report, stop: Callable[[], bool] = lambda: False
    ) -> Operation[None]:
        """Runs these jobs, and then the jobs that they queue. A job that fails stays queued."""
        waiting: deque[tuple[Job, int]] = deque()

        def add(jobs: Iterable[Job], generation: int) -> None:
            # An effect that a rule may have to wait for goes first, so that the rule need not.
            first: list[tuple[Job, int]] = []
            for job in jobs:
                is_awaited = job.kind == "effect" and job.name in self._system.awaited
                (first if is_awaited else waiting).append((job, generation))
            waiting.extendleft(reversed(first))

        add(jobs, 1)
        while waiting:
            job, generation = waiting.popleft()
            queued = yield from self._attempt(job._replace(attempts=job.attempts or 1), report)
            if stop():
                return
            if generation < MAX_CASCADE:
                add(queued, generation + 1)

    def fail(self, job: Job, why: Rejected, report: Report) -> Operation[None]:
        """Reports the failure, and puts the job back for a retry if one could succeed."""
        if why.code == IN_PROGRESS:
            # Nothing went wrong. Another process runs this effect, or this firing must wait longer.
            if job.kind in ("firing", "rule"):
                yield from self._retry_later(job, why)
            return
        failure = Failure(
            job.name, job.subject or None, why.code, why.message, job.id, job.attempts
        )
        note_failure(report, failure)
        if job.kind == "effect" and why.code in _ENDINGS:
            yield from or_rejected(self._runtime.transact(lambda cascade: _end(job, why, cascade)))
        else:
            yield from self._retry_later(job, why)

    def _retry_later(self, job: Job, why: Rejected) -> Operation[None]:
        with suppress(DatabaseError):  # The job is then due again when its lease runs out.
            if job.kind == "act":  # The job must keep the act, since the claim may be purged.
                yield queue.sql.convert_job(id=job.id, kind=job.kind, payload=job.payload)
            yield from queue.reschedule(job, self._runtime.seconds() + queue.back_off(job), why)

    def _attempt(self, job: Job, report: Report) -> Operation[list[Job]]:
        if job.kind == "effect":
            performed = yield from or_rejected(self._effects.perform(job))
            if isinstance(performed, Rejected):
                yield from self.fail(job, performed, report)
                return []
            job = performed
        result = yield from or_rejected(self._finish(job))
        if isinstance(result, Rejected):
            yield from self.fail(job, result, report)
            return []
        queued, fired = result
        if fired:
            report.fired[job.name] += 1
        return queued

    def _finish(self, job: Job) -> Operation[tuple[list[Job], bool]]:
        """Does the job and removes it. Returns the jobs that it queued, and whether it fired."""
        if job.kind == "act" and not job.payload:
            return [], bool((yield _finish_effect(job)))

        def start(cascade: Cascade) -> Operation[bool]:
            if self._system.has_schedules:
                yield from cascade.outbox.inherit(job)
            if job.kind in ("rule", "firing"):
                return (yield from queue.finish_job(job)) and (yield from self._fire(job, cascade))
            if not (yield _finish_effect(job)):
                return False
            arrivals = [self._arrival(each) for each in json.loads(job.payload or "[]")]
            intake.check_values(arrivals, self._system, cascade.world.now)
            yield from intake.commit(arrivals, cascade)
            return True

        cascade, fired = yield from self._runtime.transact(start)
        return cascade.outbox.to_run, fired

    def _arrival(self, queued: JsonObject) -> intake.Arrival:
        """Reads a queued act or one of its parts. Raises Refusal if it is another version's.

        A migration waits for the handlers that hold a lease. It cannot see one that is about to
        take its lease or has outlasted it, whose act may be in units that no longer apply.
        """
        current = self._system.model.version
        if (version := queued.get("version", current)) != current:  # 0.1.0 stored no version.
            message = (
                f"The handler returned an act of version {version}, and this is version {current}. "
                "Commit its equivalent yourself, and then dismiss this job."
            )
            raise Refusal("version-mismatch", message)
        row = self._system.tables[queued["shape"]].completed(queued["row"])
        return intake.Arrival(queued["shape"], row, queued["path"])

    def _fire(self, job: Job, cascade: Cascade) -> Operation[bool]:
        """Fires the job's rule if its condition still says to, and returns whether it did."""
        if (rule := self._system.rules.get(job.name)) is None:
            remedy = "If no release has, dismiss this job."
            raise Refusal("internal-error", f"These books have no rule {job.name}. {remedy}")
        shape = rule.watch.test.shape
        if job.payload:
            row = self._system.tables[shape].completed(json.loads(job.payload))
            subject = yield from cascade.restore_deleted(shape, row)
        else:
            found = yield from cascade.world.existing(shape, [job.subject])
            is_member = bool((yield from cascade.members(rule.watch, found)))
            if not found or is_member != (rule.rule.event == "entering"):
                return False
            [subject] = found
        fire = cascade.fire_at_tick if job.kind == "firing" else cascade.fire
        yield from fire(rule, subject)
        return True


def forget_effect(id: str) -> Query:
    """Deletes the copies of records that a settled effect's claim holds."""
    return sql.forget(claim=claim_key(id))


def _finish_effect(job: Job) -> Query:
    return chain(forget_effect(job.id), queue.sql.finish_job(id=job.id))


def _end(job: Job, why: Rejected, cascade: Cascade) -> Operation[None]:
    """Ends an effect for good. Its job stays listed with the reason, but with no record in it."""
    is_stored = bool((yield from cascade.world.existing(job.name, [job.subject])))
    message = why.message if is_stored else FORGOTTEN
    ending = sql.end_job(id=job.id, attempts=job.attempts, code=why.code, message=message)
    yield chain(forget_effect(job.id), ending)


def unavailable(name: str, error: DatabaseError) -> Failure:
    return Failure(name, None, "unavailable", f"The database failed. {error}")
