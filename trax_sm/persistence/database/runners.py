"""Runners, which execute an operation by performing each step that it yields.

`Runner` blocks and `AsyncRunner` awaits. `steps.py` explains what an operation is.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

from trax_sm.persistence.database.heartbeats import Heartbeats
from trax_sm.persistence.database.host_calls import call_async, call_blocking
from trax_sm.persistence.database.statements import Dialect, Query
from trax_sm.persistence.database.steps import HostCall, Operation, Pause, Rows, Session

T = TypeVar("T")


class Database(Protocol):
    """What a `Runner` needs of SQLite, Postgres or Django's connection."""

    dialect: Dialect

    def execute(self, query: Query) -> Rows: ...
    def session(self, operation: Operation[T]) -> T: ...
    def close(self) -> None: ...


class AsyncDatabase(Protocol):
    """What an `AsyncRunner` needs of SQLite or Postgres."""

    dialect: Dialect

    async def execute(self, query: Query) -> Rows: ...
    async def session(self, operation: Operation[T]) -> T: ...
    async def close(self) -> None: ...


def drive(operation: Operation[T], perform: Callable[[Any], object]) -> T:
    """Run `operation` to its end, answering each step with `perform(step)`."""
    resume: Callable[[Any], object] = operation.send
    answer: object = None
    while True:
        try:
            step = resume(answer)
        except StopIteration as end:
            result: T = end.value
            return result
        try:
            resume, answer = operation.send, perform(step)
        except Exception as error:
            resume, answer = operation.throw, error


async def drive_async(operation: Operation[T], perform: Callable[[Any], Awaitable[object]]) -> T:
    """`drive`, for steps that are awaited."""
    resume: Callable[[Any], object] = operation.send
    answer: object = None
    while True:
        try:
            step = resume(answer)
        except StopIteration as end:
            result: T = end.value
            return result
        try:
            resume, answer = operation.send, await perform(step)
        except Exception as error:
            resume, answer = operation.throw, error


def _not_a_step(value: object) -> TypeError:
    return TypeError(f"{value!r} is not a step. An operation calls another with `yield from`.")


class Runner:
    """Performs every kind of step, blocking the calling thread."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._heartbeats = Heartbeats()

    def run(self, operation: Operation[T]) -> T:
        return drive(operation, self.perform)

    def may_be_rolled_back(self) -> bool:
        """Whether operations now run inside the application's transaction, as under Django."""
        return False

    def after_commit(self, function: Callable[[], object]) -> None:
        """Call the function once the application's transaction commits, or now if there is none."""
        function()

    def perform(self, step: object) -> object:
        match step:
            case Query():
                return self.database.execute(step)
            case Session():
                return self.database.session(step.operation)
            case HostCall():
                return self._call(step)
            case Pause():
                time.sleep(step.seconds)
                return None
        raise _not_a_step(step)

    def _call(self, call: HostCall) -> object:
        deadline = time.monotonic() + call.deadline

        def beat() -> None:
            if time.monotonic() < deadline:
                self.run(call.heartbeat())

        with self._heartbeats.every(call.interval, beat):
            return call_blocking(call.function, call.argument)


class InPlaceRunner:
    """Gives a blocking `Runner` the async interface, for a view that runs with no event loop.

    Awaiting it never suspends.
    """

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.may_be_rolled_back = runner.may_be_rolled_back

    async def run(self, operation: Operation[T], *, shielded: bool = False) -> T:
        return self._runner.run(operation)


class AsyncRunner:
    """Performs every kind of step without blocking the event loop."""

    def __init__(self, database: AsyncDatabase) -> None:
        self.database = database
        self._shielded: set[asyncio.Task[Any]] = set()

    async def run(self, operation: Operation[T], *, shielded: bool = False) -> T:
        """Run the operation. If `shielded`, it runs to its end even if the caller is cancelled."""
        if not shielded:
            return await drive_async(operation, self.perform)
        task = asyncio.create_task(drive_async(operation, self.perform))
        self._shielded.add(task)
        task.add_done_callback(self._shielded.discard)
        return await asyncio.shield(task)

    def may_be_rolled_back(self) -> bool:
        return False

    async def close(self) -> None:
        """Wait for the shielded operations to finish, then close the database."""
        while self._shielded:
            await asyncio.wait(self._shielded)
        await self.database.close()

    async def perform(self, step: object) -> object:
        match step:
            case Query():
                return await self.database.execute(step)
            case Session():
                return await self.database.session(step.operation)
            case HostCall():
                return await self._call(step)
            case Pause():
                await asyncio.sleep(step.seconds)
                return None
        raise _not_a_step(step)

    async def _call(self, call: HostCall) -> object:
        deadline = time.monotonic() + call.deadline

        async def beat() -> None:
            while time.monotonic() + call.interval < deadline:
                await asyncio.sleep(call.interval)
                await self.run(call.heartbeat())

        beating = asyncio.create_task(beat())
        try:
            return await call_async(call.function, call.argument)
        finally:
            beating.cancel()
