"""What an operation may ask of its runner.

An operation is a generator. It yields a step and is sent the step's result, or has the step's
exception raised at that yield. It does no I/O itself, so one operation serves both databases, sync
and async, and a test can pause or abandon it at any step.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, TypeVar

from trax_sm.persistence.database.statements import Query

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Session:
    """Run an operation of only `Query` and `Lend` steps on one connection, and give its result."""

    operation: "Operation[Any]"


@dataclass(frozen=True, slots=True)
class HostCall:
    """Give `function(argument)`. While it runs, repeat `heartbeat` every `interval` seconds.

    After `deadline` seconds the heartbeat stops. The function runs on, and its result is given.
    """

    function: Callable[[Any], object]
    argument: object
    heartbeat: Callable[[], "Operation[None]"]
    interval: float
    deadline: float = math.inf


@dataclass(frozen=True, slots=True)
class LendConnection:
    """Give `function(connection)`, inside the open transaction, which it is not allowed to end."""

    function: Callable[[Any], object]


@dataclass(frozen=True, slots=True)
class Pause:
    """Wait before trying again."""

    seconds: float


Step: TypeAlias = Query | Session | HostCall | LendConnection | Pause
Operation: TypeAlias = Generator[Step, Any, T]
Rows: TypeAlias = list[tuple[Any, ...]]


class StoreError(Exception):
    """A store could not be opened or maintained. Draft calls answer `unavailable` instead."""


class DatabaseError(StoreError):
    """The database failed a statement, which may or may not have landed."""


class Contention(DatabaseError):
    """The statement lost to another transaction. Nothing landed, and a new attempt may succeed."""


class Violation(DatabaseError):
    """A constraint or a trigger refused the writes. Nothing landed, and it would refuse again."""


class ReadOnly(DatabaseError):
    """The server refused a write, as after a failover. A new connection may reach one that can."""


def blocking(function: Callable[[], T]) -> Operation[T]:
    """Call a function that holds no lease. An async runner gives it a thread."""

    def no_heartbeat() -> Operation[None]:
        yield from ()

    result: T = yield HostCall(lambda _: function(), None, no_heartbeat, math.inf, deadline=0)
    return result


def patiently(operation: Operation[T]) -> Operation[T]:
    """Run an operation whose statements may rightly take long, such as a migration or a scan."""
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
