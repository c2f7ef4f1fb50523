"""`AsyncBooks`: the calls of `Books`, for asyncio. Both run the same operations."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, Self, TypeVar

from trax_sm.authoring.source.locations import caller_location
from trax_sm.commits.found import AsyncFound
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
from trax_sm.persistence.database.joined import AsyncJoinedRunner
from trax_sm.persistence.database.runners import AsyncRunner
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.settings import Terms
from trax_sm.persistence.store import AsyncStore, runner_of

S = TypeVar("S", bound=Shape)
N = TypeVar("N", int, float)
T = TypeVar("T")


class AsyncBooks:
    """`Books` for the tasks of one event loop, as `System.open_async` returns them.

    A handler may be async, and one that is not runs in a thread. An attribute cannot be awaited, so
    read a record's references and inverses in a thread, as with `asyncio.to_thread`.
    """

    def __init__(
        self,
        runner: AsyncRunner | AsyncJoinedRunner,
        runtime: Runtime,
        handlers: Mapping[str, Handler],
        terms: Terms,
    ) -> None:
        self._run, self._runtime, self._terms = runner.run, runtime, terms
        self._loop = asyncio.get_running_loop()
        records = Records(self._run_from_thread, runtime.system, runtime.now)
        self._commands = Commands(runtime, records, handlers, terms)
        self._queries = Queries(runtime.system, records, runtime.now)

    def using(self, connection: object) -> Self:
        """As `Books.using`, for a psycopg AsyncConnection or a sqlite3 connection."""
        joined = replace(self._runtime, is_joined=True)
        return type(self)(AsyncJoinedRunner(connection), joined, {}, self._terms)

    async def commit(self, act: Act) -> Accepted | RejectedCommit:
        """As `Books.commit`. It runs to its end even if its caller is cancelled."""
        return await self._run(self._commands.commit(act), shielded=True)

    async def tick(self, schedule: str) -> Report:
        """As `Books.tick`."""
        return await self._run(self._commands.tick(schedule), shielded=True)

    async def drain(
        self,
        *,
        early: bool = False,
        stop: Callable[[], bool] | None = None,
        again_in: timedelta | None = None,
    ) -> Report:
        """As `Books.drain`."""
        return await self._run(self._commands.drain(early, stop, again_in), shielded=True)

    async def failures(self, limit: int = MAX_FAILURES) -> list[Failure]:
        """As `Books.failures`."""
        return await self._run(self._commands.failures(limit))

    async def dismiss(self, failure: Failure) -> bool:
        """As `Books.dismiss`."""
        return await self._run(self._commands.dismiss(failure))

    async def get(self, shape: type[S], id: str) -> S | None:
        """As `Books.get`."""
        record: S | None = await self._run(self._queries.get(shape, id))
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
    ) -> AsyncFound[S]:
        """As `Books.find`, for `async for`."""
        members = self._queries.condition(subject, condition, caller_location())
        finder = self._queries.find(members, order_by, newest_first, limit, after)
        return AsyncFound(finder, self._run)

    # These three are not `async def`, so that they translate the condition at once, while the
    # caller's line is on the stack and its variables still have their values.

    def exists(
        self, subject: type[S] | Refinement[S], condition: Callable[[S], object] | None = None
    ) -> Coroutine[Any, Any, bool]:
        """As `Books.exists`, to be awaited."""
        members = self._queries.condition(subject, condition, caller_location())
        return self._run(self._queries.exists(members))

    def count(
        self, subject: type[S] | Refinement[S], condition: Callable[[S], object] | None = None
    ) -> Coroutine[Any, Any, int]:
        """As `Books.count`, to be awaited."""
        members = self._queries.condition(subject, condition, caller_location())
        return self._run(self._queries.count(members))

    def sum(
        self,
        subject: type[S] | Refinement[S],
        value: Callable[[S], N],
        condition: Callable[[S], object] | None = None,
    ) -> Coroutine[Any, Any, N]:
        """As `Books.sum`, to be awaited."""
        members = self._queries.condition(subject, condition, caller_location())
        return self._run(self._queries.sum(members, value))

    def _run_from_thread(self, operation: Operation[T]) -> T:
        if _running_loop() is self._loop or not self._loop.is_running():
            raise RuntimeError(
                "This reads the database, which the event loop cannot wait for here. Write "
                "`await asyncio.to_thread(lambda: ...)` around it, or use `await books.get(...)`."
            )
        return asyncio.run_coroutine_threadsafe(self._run(operation), self._loop).result()


async def open_async_books(
    model: SystemModel, store: AsyncStore, clock: Clock | None, effects: Effects, terms: Terms
) -> AsyncBooks:
    """Does the work of `System.open_async`."""
    if not isinstance(store, AsyncStore):
        raise TypeError("open_async needs the store that `await open_async_store()` gives.")
    handlers = handlers_of(model, effects, can_await=True)
    runtime = runtime_of(model, store.dialect, clock, handlers)
    books = AsyncBooks(runner_of(store), runtime, handlers, terms)
    await books._run(books._commands.open())
    return books


def _running_loop() -> asyncio.AbstractEventLoop | None:
    with suppress(RuntimeError):
        return asyncio.get_running_loop()
    return None
