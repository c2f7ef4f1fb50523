"""A system's records in one store: the calls that a host makes."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from functools import partial
from typing import TypeVar

from trax_sm.authoring.source import caller_location
from trax_sm.commits.lowering.conditions import lower_condition
from trax_sm.commits.model import SystemModel
from trax_sm.commits.results import MAX_FAILURES, Accepted, Failure, Report, answered
from trax_sm.commits.runtime import intake
from trax_sm.commits.runtime.cascade import Cascade, Runtime
from trax_sm.commits.runtime.program import Program
from trax_sm.commits.runtime.queue import Handler, Queue
from trax_sm.commits.runtime.records import Records
from trax_sm.commits.runtime.ticks import Tick
from trax_sm.commits.shapes import Act, Shape
from trax_sm.commits.storage.catalog import Catalog
from trax_sm.commits.vocabulary import Refinement, SystemTranslation, shape_of
from trax_sm.engine import Rejected
from trax_sm.engine.dates import read_clock
from trax_sm.engine.results import Refusal
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.values import NotJsonError, adopt_text
from trax_sm.persistence import Store
from trax_sm.persistence.database.migrations import Schema
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.jobs.queue import sql as jobs
from trax_sm.persistence.settings import Terms
from trax_sm.persistence.store import runner_of

S = TypeVar("S", bound=Shape)


class Books:
    """What `System.open` gives. It is safe to share between threads.

    `commit`, `tick` and `drain` answer a failure of the database; the others raise StoreError.
    """

    def __init__(
        self,
        model: SystemModel,
        store: Store,
        clock: Callable[[], datetime] | None,
        handlers: Mapping[str, Handler],
        terms: Terms,
    ) -> None:
        self._model, self._runner, self._clock = model, runner_of(store), clock
        self._now()  # A clock that is no use is better found now.
        self._program = program = Program(model, store.dialect)
        self._runtime = Runtime(program, handlers.keys(), self._now)
        self._records = Records(self._runner, program, self._now)
        self._queue = Queue(self._runner, self._runtime, self._records, handlers, terms)
        self._runner.run(Schema("trax_sm.commits", store.dialect).migrate())
        self._runner.run(Catalog(model, program.tables, program.indexes).prepare())

    def commit(self, act: Act) -> Accepted | Rejected:
        """Keeps the act with all that its rules do, or nothing. Then does the work that it queued.

        A refusal has the code `never`, `malformed`, `internal-error` or `unavailable`.
        """
        cascade = self._runner.run(answered(self._commit(act)))
        if isinstance(cascade, Rejected):
            return cascade
        self._queue.work(cascade.queued, Report())
        return self._records.accepted(cascade)

    def tick(self, schedule: str) -> Report:
        """Fires the schedule's rules, in declared order. One failure does not stop the others."""
        rules = [each for each in self._program.rules.values() if schedule in each.rule.schedules]
        if not rules:
            known = sorted({name for rule in self._model.rules for name in rule.schedules})
            raise ValueError(f"No rule fires on {schedule!r}. The schedules are {known}.")
        tick = Tick(self._runner, self._runtime, self._queue)
        for rule in rules:
            tick.run(rule)
        return tick.report

    def drain(self, *, early: bool = False, stop: Callable[[], bool] | None = None) -> Report:
        """Does the queued work that is due, or with `early` all of it, until `stop()` is true."""
        report = Report()
        self._queue.drain(report, stop or (lambda: False), early=early)
        return report

    def failures(self, limit: int = MAX_FAILURES) -> list[Failure]:
        """The queued work whose last attempt failed, oldest first."""
        rows = self._runner.database.execute(jobs.failed_jobs(queue=self._queue.name, limit=limit))
        return [Failure(*row) for row in rows]

    def dismiss(self, failure: Failure) -> bool:
        """Takes failed work off the queue for good, and says whether it was still there."""
        dismissing = jobs.dismiss_job(queue=self._queue.name, id=failure.entry)
        return bool(self._runner.database.execute(dismissing))

    def get(self, shape: type[S], id: str) -> S | None:
        """The record with this id, if there is one."""
        name = self._kept(shape_of(shape, self._model.shapes).name)
        try:
            record: S | None = self._records.get(name, adopt_text(id))
        except NotJsonError:
            return None
        return record

    def find(
        self, subject: type[S] | Refinement[S], condition: Callable[[S], object] | None = None
    ) -> Iterator[S]:
        """The records of a shape or a refinement that meet the condition, oldest first.

        The condition is translated like a rule's, and may use records and values from its scope.
        """
        model = self._model
        translation = SystemTranslation(shapes=model.shapes, zone=model.zone, runs_once=True)
        lowered = lower_condition(subject, condition, caller_location(), translation)
        self._kept(lowered.shape)
        return self._records.find(lowered)

    def _commit(self, act: object) -> Operation[Cascade]:
        arrivals = intake.unpack(act, self._model)
        intake.check_values(arrivals, self._program, self._now())
        cascade, _ = yield from self._runtime.transact(partial(intake.commit, arrivals))
        return cascade

    def _kept(self, shape: str) -> str:
        if self._model.shapes[shape].transient:
            problem = f"{shape} is transient, so none is stored."
            raise DefinitionError(problem, "Look for the records that its rules create.")
        return shape

    def _now(self) -> str:
        try:
            return read_clock(self._clock() if self._clock else None)
        except Refusal:
            raise ValueError("The clock must give an aware datetime.") from None
