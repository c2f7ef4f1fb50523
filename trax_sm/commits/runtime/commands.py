"""The calls on the books that write, as operations that `Books` and `AsyncBooks` both run."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial

from trax_sm.commits.handlers import Handler
from trax_sm.commits.results import (
    Accepted,
    Failure,
    RejectedCommit,
    Report,
    note_failure,
    or_rejected,
)
from trax_sm.commits.runtime import intake
from trax_sm.commits.runtime.cascade import Cascade, Runtime
from trax_sm.commits.runtime.effects import EffectRunner
from trax_sm.commits.runtime.jobs import JobRunner, forget_effect, unavailable
from trax_sm.commits.runtime.opening import Opening
from trax_sm.commits.runtime.outbox import queue_of
from trax_sm.commits.runtime.records import Records
from trax_sm.commits.runtime.schedules import ScheduledTick, add_ticks, rules_on
from trax_sm.commits.runtime.ticks import Tick, TickProgress
from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import DatabaseError, Operation
from trax_sm.persistence.database.transactions import transaction
from trax_sm.persistence.jobs import queue
from trax_sm.persistence.jobs.queue import Job
from trax_sm.persistence.settings import Terms, seconds


class Commands:
    """Each method is the operation behind the call of the same name on `Books` or `System`."""

    def __init__(
        self, runtime: Runtime, records: Records, handlers: Mapping[str, Handler], terms: Terms
    ) -> None:
        self._runtime, self._records, self._terms = runtime, records, terms
        self._system = runtime.system
        self._effects = EffectRunner(runtime.system, records, handlers, terms)
        self._jobs = JobRunner(runtime, self._effects)
        self._queue_name = queue_of(runtime.system.model.name)

    def open(self) -> Operation[None]:
        effects = {*self._system.model.effects, *self._runtime.handled}
        yield from Opening(self._runtime, effects).run()
        yield from add_ticks(self._runtime)

    def commit(self, act: object) -> Operation[Accepted | RejectedCommit]:
        cascade = yield from or_rejected(self._commit_act(act))
        if isinstance(cascade, Rejected):
            return RejectedCommit(cascade.code, cascade.message, cascade.issues)
        yield from self._jobs.work(cascade.outbox.to_run, Report())
        return self._records.accepted(cascade)

    def tick(self, schedule: str) -> Operation[Report]:
        self._refuse_if_joined("tick")
        if not (rules := rules_on(schedule, self._system)):
            known = sorted({name for rule in self._system.model.rules for name in rule.schedules})
            raise ValueError(f"No rule fires on {schedule!r}. The schedules are {known}.")
        report = Report()
        for rule in rules:
            try:
                yield from Tick(self._runtime, self._jobs, report).run(rule, TickProgress())
            except DatabaseError as error:
                note_failure(report, unavailable(rule.rule.name, error))
        return report

    def drain(
        self, early: bool, stop: Callable[[], bool] | None, again_in: timedelta | None
    ) -> Operation[Report]:
        self._refuse_if_joined("drain")
        report, should_stop = Report(), stop or (lambda: False)
        began = self._runtime.seconds()
        ticks: list[float] = []  # The time of the tick that ended this round, if one did.

        def check_in() -> Operation[None]:
            # After a migration, an earlier release's handler must not be given the new records.
            yield from self._system.lock.look()
            if again_in is not None:
                yield from self._effects.announce_worker(seconds("again_in", again_in))

        def run(job: Job) -> Operation[None]:
            yield from check_in()
            if job.kind == "tick":
                lease = self._terms.lease
                tick = ScheduledTick(self._runtime, self._jobs, report, job, lease, should_stop)
                if isinstance(result := (yield from or_rejected(tick.run_job())), Rejected):
                    yield from self._jobs.fail(job, result, report)
                elif result is not None:
                    ticks.append(result)
            else:
                yield from self._jobs.work([job], report, should_stop)

        def run_until_a_tick(early: bool) -> Operation[bool]:
            """Runs due jobs up to the end of the next tick, and returns whether to go round again.

            Going round again runs the jobs that a tick queued before the tick that follows it.
            """
            ticks.clear()
            yield from queue.drain(
                self._queue_name,
                run,
                clock=self._runtime.seconds,
                lease=self._terms.lease,
                stop=lambda: bool(ticks) or should_stop(),
                early=early,
                only_present=True,  # Rules that queue one another must not keep it going.
            )
            return any(owed <= began for owed in ticks)

        try:
            yield from check_in()
            yield from add_ticks(self._runtime)
            while (yield from run_until_a_tick(early)):
                early = False
        except Refusal as refusal:
            why = refusal.rejected
            note_failure(report, Failure("drain", None, why.code, why.message))
        except DatabaseError as error:
            note_failure(report, unavailable("drain", error))
        return report

    def failures(self, limit: int) -> Operation[list[Failure]]:
        rows = yield queue.sql.failed_jobs(queue=self._queue_name, limit=limit)
        return [Failure(name, subject or None, *rest) for name, subject, *rest in rows]

    def dismiss(self, failure: Failure) -> Operation[bool]:
        self._refuse_if_joined("dismiss")

        def remove() -> Operation[bool]:
            if was_there := (yield queue.sql.dismiss_job(queue=self._queue_name, id=failure.entry)):
                yield forget_effect(failure.entry or "")
            return bool(was_there)

        return (yield from transaction(remove))

    def _commit_act(self, act: object) -> Operation[Cascade]:
        arrivals = intake.unpack(act, self._system.model)
        intake.check_values(arrivals, self._system, self._runtime.now())
        cascade, _ = yield from self._runtime.transact(partial(intake.commit, arrivals))
        return cascade

    def _refuse_if_joined(self, call: str) -> None:
        if self._runtime.is_joined:
            raise ValueError(f"{call} makes its own transactions. Call it without using().")
