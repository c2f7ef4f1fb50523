"""A system's records in one store: the calls that a host makes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Self, TypeVar

from trax_sm.authoring.source.locations import caller_location
from trax_sm.commits.found import Found
from trax_sm.commits.handlers import Handler
from trax_sm.commits.results import MAX_FAILURES, Accepted, Failure, RejectedCommit, Report
from trax_sm.commits.runtime.cascade import Runtime
from trax_sm.commits.runtime.commands import Commands
from trax_sm.commits.runtime.queries import Queries
from trax_sm.commits.runtime.records import Records
from trax_sm.commits.shapes import Act, Shape
from trax_sm.commits.vocabulary import Refinement
from trax_sm.persistence.database.joined import JoinedRunner
from trax_sm.persistence.database.runners import Runner
from trax_sm.persistence.settings import Terms

S = TypeVar("S", bound=Shape)
N = TypeVar("N", int, float)


class Books:
    """What `System.open` gives. It is safe to share between threads.

    `commit`, `tick` and `drain` answer a failure of the database; the others raise StoreError.
    A condition is translated like a rule's, and may use records and values from its scope.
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
        """These books, inside the open transaction of a psycopg or sqlite3 connection.

        After a commit there, the system's other commits wait until that transaction ends. What it
        queues is left for the worker.
        """
        return type(self)(
            JoinedRunner(connection), replace(self._runtime, is_joined=True), {}, self._terms
        )

    def commit(self, act: Act) -> Accepted | RejectedCommit:
        """Keeps the act with all that its rules do, or nothing. Then does the work that it queued.

        A refusal has the code `never`, `malformed`, `internal-error` or `unavailable`.
        """
        return self._run(self._commands.commit(act))

    def tick(self, schedule: str) -> Report:
        """Fires the schedule's rules, in declared order. One failure does not stop the others."""
        return self._run(self._commands.tick(schedule))

    def drain(
        self,
        *,
        early: bool = False,
        stop: Callable[[], bool] | None = None,
        again_in: timedelta | None = None,
    ) -> Report:
        """Does the ticks and the queued work that are due, until `stop()` is true.

        With `early`, work that has failed does not wait. `again_in` promises another drain within
        that time, so that commits leave their effects to it.
        """
        return self._run(self._commands.drain(early, stop, again_in))

    def failures(self, limit: int = MAX_FAILURES) -> list[Failure]:
        """The queued work whose last attempt failed, oldest first."""
        return self._run(self._commands.failures(limit))

    def dismiss(self, failure: Failure) -> bool:
        """Takes failed work off the queue for good, and says whether it was still there."""
        return self._run(self._commands.dismiss(failure))

    def get(self, shape: type[S], id: str) -> S | None:
        """The record with this id, if there is one."""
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
        """The records of a shape or a refinement that meet the condition, oldest first.

        `order_by` names fields to sort by before age, such as "due" or "-cents". `after` is the
        `next` of the page before.
        """
        members = self._queries.condition(subject, condition, caller_location())
        return Found(self._queries.find(members, order_by, newest_first, limit, after), self._run)

    def exists(
        self, subject: type[S] | Refinement[S], condition: Callable[[S], object] | None = None
    ) -> bool:
        """Whether `find` would give any record."""
        members = self._queries.condition(subject, condition, caller_location())
        return self._run(self._queries.exists(members))

    def count(
        self, subject: type[S] | Refinement[S], condition: Callable[[S], object] | None = None
    ) -> int:
        """How many records `find` would give."""
        members = self._queries.condition(subject, condition, caller_location())
        return self._run(self._queries.count(members))

    def sum(
        self,
        subject: type[S] | Refinement[S],
        value: Callable[[S], N],
        condition: Callable[[S], object] | None = None,
    ) -> N:
        """The total of `value(record)` over the records that `find` would give."""
        members = self._queries.condition(subject, condition, caller_location())
        total: N = self._run(self._queries.sum(members, value))
        return total
