"""Defines an operation, the steps that it may yield, and the errors that it may meet.

All storage logic is written as operations. An operation is a generator that does no I/O itself. It
yields a step, such as a `Query`, and a runner sends back the step's result or raises the step's
exception at that yield. So one operation serves both databases, sync and async, and a test can
pause or abandon it at any step.

A write has *landed* if it was committed.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, TypeVar

from trax_sm.persistence.database.statements import Query

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Session:
    """The step that runs a nested operation on a single connection, as a transaction needs.

    The nested operation may yield only `Query` and `LendConnection`.
    """

    operation: "Operation[Any]"


@dataclass(frozen=True, slots=True)
class HostCall:
    """The step that calls the application's `function(argument)`, outside any transaction.

    While the function runs, the runner repeats `heartbeat` every `interval` seconds to renew a
    lease. The heartbeat stops after `deadline` seconds, but the function is not interrupted.
    """

    function: Callable[[Any], object]
    argument: object
    heartbeat: Callable[[], "Operation[None]"]
    interval: float
    deadline: float = math.inf


@dataclass(frozen=True, slots=True)
class LendConnection:
    """The step that calls `function(connection)` in the open transaction, which it may not end."""

    function: Callable[[Any], object]


@dataclass(frozen=True, slots=True)
class Pause:
    """The step that sleeps, as before a retry."""

    seconds: float


Step: TypeAlias = Query | Session | HostCall | LendConnection | Pause
Operation: TypeAlias = Generator[Step, Any, T]
Rows: TypeAlias = list[tuple[Any, ...]]


class StoreError(Exception):
    """Raised when a store cannot be opened, or when an operator's call on it fails.

    A call on a draft never raises it. That returns a refusal with the code `unavailable`.
    """


class DatabaseError(StoreError):
    """The database failed a statement, which may or may not have landed."""


class Contention(DatabaseError):
    """The statement lost to another transaction. Nothing landed, and a new attempt may succeed."""


class Violation(DatabaseError):
    """A constraint or a SQL trigger refused the writes. Nothing landed, and a retry would fail."""


class ReadOnly(DatabaseError):
    """The server is read-only, as after a failover. A new connection may reach the new primary."""


def blocking(function: Callable[[], T]) -> Operation[T]:
    """Call a function that may block, and that needs no lease. An async runner uses a thread."""

    def no_heartbeat() -> Operation[None]:
        yield from ()

    result: T = yield HostCall(lambda _: function(), None, no_heartbeat, math.inf, deadline=0)
    return result


def patiently(operation: Operation[T]) -> Operation[T]:
    """Run an operation with a longer time limit on its statements, as for a SQL migration."""
    resume: Callable[[Any], Step] = operation.send
    answer: object = None
    while True:
        try:
            step = resume(answer)
        except StopIteration as end:
            result: T = end.value
            return result
        if isinstance(step, Query):
            step = replace(step, patient=True)
        elif isinstance(step, Session):
            step = replace(step, operation=patiently(step.operation))
        try:
            resume, answer = operation.send, (yield step)
        except Exception as error:
            resume, answer = operation.throw, error
