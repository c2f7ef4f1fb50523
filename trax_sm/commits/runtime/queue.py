"""The work that follows a commit: after-commit firings and effects, each done once."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from trax_sm.commits.results import Failure, Report, answered, note_failure
from trax_sm.commits.runtime import intake
from trax_sm.commits.runtime.cascade import MAX_CASCADE, Cascade, Runtime, queue_of
from trax_sm.commits.runtime.records import Records
from trax_sm.commits.shapes import Shape
from trax_sm.engine import Rejected
from trax_sm.engine.dates import parse_date_time
from trax_sm.engine.results import Refusal
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.runners import Runner
from trax_sm.persistence.database.steps import DatabaseError, Operation
from trax_sm.persistence.effects.once import once
from trax_sm.persistence.jobs import queue
from trax_sm.persistence.jobs.queue import Job
from trax_sm.persistence.settings import Terms

Handler: TypeAlias = Callable[[Any, str], object]

_ENDINGS = {"declined", "malformed"}  # After these, an effect's handler has had its last word.


class Queue:
    def __init__(
        self,
        runner: Runner,
        runtime: Runtime,
        records: Records,
        handlers: Mapping[str, Handler],
        terms: Terms,
    ) -> None:
        self._runner, self._runtime, self._records = runner, runtime, records
        self._handlers, self._terms = handlers, terms
        self._program = runtime.program
        self.name = queue_of(runtime.program.model.name)

    def drain(self, report: Report, stop: Callable[[], bool], *, early: bool) -> None:
        """Works through what is due, or with `early` through everything."""
        draining = queue.drain(
            self.name,
            lambda job: self._work([job], report, stop),
            clock=self._seconds,
            lease=self._terms.lease,
            stop=stop,
            early=early,
            only_present=True,  # Rules may queue one another for ever.
        )
        try:
            self._runner.run(draining)
        except DatabaseError as error:
            note_failure(report, unavailable("drain", error))

    def work(self, jobs: Iterable[Job], report: Report) -> None:
        """Does jobs that were just queued, and those that they queue. What fails stays queued."""
        self._runner.run(self._work(map(_first_attempt, jobs), report, lambda: False))

    def _work(
        self, jobs: Iterable[Job], report: Report, stop: Callable[[], bool]
    ) -> Operation[None]:
        waiting = deque((job, 1) for job in jobs)
        while waiting:
            job, generation = waiting.popleft()
            queued = yield from self._attempt(job, report)
            if stop():
                return
            if generation < MAX_CASCADE:
                waiting += ((_first_attempt(later), generation + 1) for later in queued)

    def _attempt(self, job: Job, report: Report) -> Operation[list[Job]]:
        if job.kind == "effect":
            performed = yield from answered(self._perform(job))
            if isinstance(performed, Rejected):
                return (yield from self._fail(job, performed, report))
            job = performed
        result = yield from answered(self._finish(job))
        if isinstance(result, Rejected):
            return (yield from self._fail(job, result, report))
        queued, fired = result
        if fired:
            report.fired[job.name] += 1
        return queued

    def _fail(self, job: Job, why: Rejected, report: Report) -> Operation[list[Job]]:
        if why.code == "effect-in-progress":
            return []
        failure = Failure(job.name, job.subject, why.code, why.message, job.id, job.attempts)
        note_failure(report, failure)
        has_ended = job.kind == "effect" and why.code in _ENDINGS
        retry_at = None if has_ended else self._seconds() + queue.back_off(job)
        with suppress(DatabaseError):  # It is then simply due at another time.
            if job.kind == "act":  # It keeps what its effect came to, as the claim may be purged.
                yield queue.sql.convert_job(id=job.id, kind=job.kind, payload=job.payload)
            yield from queue.reschedule(job, retry_at, why)
        return []

    def _seconds(self) -> float:
        return parse_date_time(self._runtime.now()).timestamp()

    def _finish(self, job: Job) -> Operation[tuple[list[Job], bool]]:
        """Takes the job off the queue with its writes. Gives what they queue, and if it fired."""
        if job.kind == "act" and not job.payload:
            return [], (yield from queue.finish_job(job))

        def start(cascade: Cascade) -> Operation[bool]:
            if not (yield from queue.finish_job(job)):
                return False
            if job.kind == "rule":
                return (yield from self._fire(job, cascade))
            arrivals = [
                intake.Arrival(
                    each["shape"], self._completed(each["shape"], each["row"]), each["path"]
                )
                for each in json.loads(job.payload or "[]")
            ]
            intake.check_values(arrivals, self._program, cascade.world.now)
            yield from intake.commit(arrivals, cascade)
            return True

        cascade, fired = yield from self._runtime.transact(start)
        return cascade.queued, fired

    def _fire(self, job: Job, cascade: Cascade) -> Operation[bool]:
        if (rule := self._program.rules.get(job.name)) is None:
            raise Refusal("internal-error", f"These books have no rule {job.name}.")
        shape = rule.watch.test.shape
        if job.payload:
            subject = yield from cascade.revive(
                shape, self._completed(shape, json.loads(job.payload))
            )
        else:
            found = yield from cascade.world.existing(shape, [job.subject])
            is_member = bool((yield from cascade.members(rule.watch, found)))
            if not found or is_member != (rule.rule.event == "entering"):
                return False
            [subject] = found
        yield from cascade.fire(rule, subject)
        return True

    def _perform(self, job: Job) -> Operation[Job]:
        """The job for the handler's act. That is its recorded result, so no crash loses it."""
        if (handler := self._handlers.get(job.name)) is None:
            raise Refusal("internal-error", f"These books have no effect for {job.name}.")
        row = self._completed(job.name, json.loads(job.payload or "{}"))
        raised: list[str] = []

        def call(key: str) -> JsonObject:
            try:
                result = handler(self._records.make(job.name, row), key)
            except Exception as error:
                raised.append(type(error).__name__)
                raise
            try:
                is_act = isinstance(result, Shape)
                arrivals = intake.unpack(result, self._program.model) if is_act else []
            except Refusal as refusal:  # The effect did happen, so it must not be tried again.
                return {"refused": refusal.rejected.message}
            return {"act": [arrival._asdict() for arrival in arrivals]}

        try:
            completed = yield from once(job.id, call, self._terms)
        except Refusal as refusal:
            if raised and refusal.rejected.code == "delivery-failed":
                raise Refusal("delivery-failed", f"The handler raised {raised[0]}.") from None
            raise
        match completed.value:
            case {"refused": str(message)}:
                raise Refusal("malformed", message)
            case {"act": [_, *_] as arrivals}:
                return job._replace(kind="act", payload=json.dumps(arrivals))
        return job._replace(kind="act", payload=None)  # It gave no act, or an operator ended it.

    def _completed(self, shape: str, row: JsonObject) -> JsonObject:
        """The row, with the defaults of any fields that were added since it was queued."""
        table = self._program.tables[shape]
        return {name: table.default(name) for name in table.columns} | row


def _first_attempt(job: Job) -> Job:
    return job._replace(attempts=1)


def unavailable(name: str, error: DatabaseError) -> Failure:
    return Failure(name, None, "unavailable", f"The database failed. {error}")
