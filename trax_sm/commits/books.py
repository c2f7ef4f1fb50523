"""`Books`: the calls with which an application commits acts and reads records."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Self, TypeVar

from trax_sm.authoring.source.locations import caller_location
from trax_sm.commits.found import Found
from trax_sm.commits.handlers import Effects, Handler
from trax_sm.commits.model import SystemModel
from trax_sm.commits.results import MAX_FAILURES, Accepted, Failure, RejectedCommit, Report
from trax_sm.commits.runtime.cascade import Runtime
from trax_sm.commits.runtime.commands import Commands
from trax_sm.commits.runtime.queries import Queries
from trax_sm.commits.runtime.records import Records
from trax_sm.commits.runtime.setup import Clock, handlers_of, runtime_of
from trax_sm.commits.shapes import Act, Shape
from trax_sm.commits.vocabulary import Refinement
from trax_sm.persistence.database.joined import JoinedRunner
from trax_sm.persistence.database.runners import Runner
from trax_sm.persistence.settings import Terms
from trax_sm.persistence.store import Store, runner_of

S = TypeVar("S", bound=Shape)
N = TypeVar("N", int, float)


class Books:
    """A commit system's records in one database, as `System.open` returns them.

    One `Books` is safe to share between threads. `commit`, `tick` and `drain` report a failure of
    the database in their result, and the other calls raise `StoreError`.

    A query's condition is translated like a rule's, and is never called. It may use records and
    other values from its scope. One that cannot be translated raises `DefinitionError`.
    """

    def __init__(
        self,
        runner: Runner | JoinedRunner,
        runtime: Runtime,
        handlers: Mapping[str, Handler],
        terms: Terms,
    ) -> None:
        self._run, self._runtime, self._terms = runner.run, runtime, terms
        records = Records(runner.run, runtime.system, runtime.now)
        self._commands = Commands(runtime, records, handlers, terms)
        self._queries = Queries(runtime.system, records, runtime.now)

    def using(self, connection: object) -> Self:
        """Returns books that work inside the open transaction of a psycopg or sqlite3 connection.

        After a commit there, the system's other commits wait until that transaction ends. The
        effects and after-commit rules that it queues are left for the worker.
        """
        return type(self)(
            JoinedRunner(connection), replace(self._runtime, is_joined=True), {}, self._terms
        )

    def commit(self, act: Act) -> Accepted | RejectedCommit:
        """Stores the act with everything that its rules do, or stores nothing.

        It then runs the after-commit rules that the act queued, and its effects unless a worker is
        running them. A failure there does not undo the act.

        Returns:
            `Accepted`, or a `Rejected` with the code `never`, `malformed`, `internal-error` or
            `unavailable`. A `Rejected` from here is false.
        """
        return self._run(self._commands.commit(act))

    def tick(self, schedule: str) -> Report:
        """Fires a schedule's rules now, in declared order, for each record that meets them.

        Each firing has its own transaction, so one failure does not stop the others.

        Raises:
            ValueError: If no rule fires on that schedule.
        """
        return self._run(self._commands.tick(schedule))

    def drain(
        self,
        *,
        early: bool = False,
        stop: Callable[[], bool] | None = None,
        again_in: timedelta | None = None,
    ) -> Report:
        """Runs the ticks and the queued jobs that are due. It is one pass of the worker.

        Args:
            early: Also retry the jobs that have failed and are not yet due again.
            stop: Asked between jobs. The drain ends when it returns true.
            again_in: Promises another drain within this time, so that every process's commits leave
                their effects to this one.
        """
        return self._run(self._commands.drain(early, stop, again_in))

    def failures(self, limit: int = MAX_FAILURES) -> list[Failure]:
        """Lists up to `limit` queued jobs whose last attempt did not succeed, oldest first."""
        return self._run(self._commands.failures(limit))

    def dismiss(self, failure: Failure) -> bool:
        """Takes a failed job off the queue for good, and returns whether it was still there."""
        return self._run(self._commands.dismiss(failure))

    def get(self, shape: type[S], id: str) -> S | None:
        """Returns the record of this shape that has this id, or None."""
        record: S | None = self._run(self._queries.get(shape, id))
        return record

    def find(
        self,
        subject: type[S] | Refinement[S],
        condition: Callable[[S], object] | None = None,
        *,
        order_by: str | Sequence[str] = (),
        newest_first: bool = False,
        limit: int | None = None,
        after: str | None = None,
    ) -> Found[S]:
        """Returns an iterator over the records that meet a condition, oldest first.

        Args:
            subject: A shape, or a refinement of one.
            condition: Narrows the subject further.
            order_by: One or more stored fields to sort by before age. A `-` before a name sorts
                downwards, as in `"-cents"`.
            newest_first: Reverses the order by age.
            limit: The most records to give.
            after: The `next` cursor of the page before.

        Raises:
            ValueError: If `order_by`, `limit` or `after` is not valid.
        """
        members = self._queries.condition(subject, condition, caller_location())
        return Found(self._queries.find(members, order_by, newest_first, limit, after), self._run)

    def exists(
        self, subject: type[S] | Refinement[S], condition: Callable[[S], object] | None = None
    ) -> bool:
        """Returns whether any record of the shape or refinement meets the condition."""
        members = self._queries.condition(subject, condition, caller_location())
        return self._run(self._queries.exists(members))

    def count(
        self, subject: type[S] | Refinement[S], condition: Callable[[S], object] | None = None
    ) -> int:
        """Returns how many records of the shape or refinement meet the condition."""
        members = self._queries.condition(subject, condition, caller_location())
        return self._run(self._queries.count(members))

    def sum(
        self,
        subject: type[S] | Refinement[S],
        value: Callable[[S], N],
        condition: Callable[[S], object] | None = None,
    ) -> N:
        """Returns the total of `value(record)` over the records that meet the condition."""
        members = self._queries.condition(subject, condition, caller_location())
        total: N = self._run(self._queries.sum(members, value))
        return total


def open_books(
    model: SystemModel, store: Store, clock: Clock | None, effects: Effects, terms: Terms
) -> Books:
    """Does the work of `System.open`."""
    if not isinstance(store, Store):
        raise TypeError("open needs a store from open_store(). For asyncio, use open_async.")
    handlers = handlers_of(model, effects, can_await=False)
    runtime = runtime_of(model, store.dialect, clock, handlers)
    books = Books(runner_of(store), runtime, handlers, terms)
    books._run(books._commands.open())
    return books
