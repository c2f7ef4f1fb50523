"""Runs operations inside a transaction that the application opened on its own connection.

This is what `drafts.using(connection)` and `books.using(connection)` are built on.
"""

import sqlite3
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from trax_sm.persistence.database import sqlite
from trax_sm.persistence.database.host_calls import call_async, call_blocking, call_in_loop
from trax_sm.persistence.database.runners import drive, drive_async
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.database.steps import HostCall, LendConnection, Operation, Rows

T = TypeVar("T")


class JoinedRunner:
    """Runs operations on the application's connection, and never commits or rolls it back."""

    def __init__(self, connection: object) -> None:
        self._execute: Callable[[Query], Rows]
        self._lend: Callable[[LendConnection], object]
        if isinstance(connection, sqlite3.Connection):
            self._execute = partial(sqlite.execute_joined, connection)
            self._lend = lambda step: call_blocking(step.function, connection)
            self._is_joinable = partial(sqlite.is_joinable, connection)
        else:
            joined = _psycopg_connection(connection, "Connection")
            from trax_sm.persistence.database import postgres

            self._execute = partial(postgres.execute, joined)
            self._lend = partial(postgres.lend, joined)
            self._is_joinable = partial(postgres.is_joinable, joined)
        _require_transaction(self._is_joinable())

    def run(self, operation: Operation[T]) -> T:
        _require_transaction(self._is_joinable())
        return drive(operation, self._perform)

    def _perform(self, step: Query | LendConnection | HostCall) -> object:
        if isinstance(step, HostCall):  # It needs no heartbeat, since effects are refused here.
            return call_blocking(step.function, step.argument)
        return self._execute(step) if isinstance(step, Query) else self._lend(step)


class AsyncJoinedRunner:
    """`JoinedRunner` for asyncio.

    A sqlite3 connection belongs to the thread that made it, so its statements block the event loop.
    """

    def __init__(self, connection: object) -> None:
        self._execute: Callable[[Query], Awaitable[Rows]]
        self._lend: Callable[[LendConnection], Awaitable[object]]
        if isinstance(connection, sqlite3.Connection):
            self._execute = partial(_execute_in_place, connection)
            self._lend = lambda step: call_in_loop(step.function, connection)
            self._is_joinable = partial(sqlite.is_joinable, connection)
        else:
            joined = _psycopg_connection(connection, "AsyncConnection")
            from trax_sm.persistence.database import postgres

            self._execute = partial(postgres.execute_async, joined)
            self._lend = partial(postgres.lend_async, joined)
            self._is_joinable = partial(postgres.is_joinable, joined)
        _require_transaction(self._is_joinable())

    async def run(self, operation: Operation[T], *, shielded: bool = False) -> T:
        _require_transaction(self._is_joinable())
        return await drive_async(operation, self._perform)

    def _perform(self, step: Query | LendConnection | HostCall) -> Awaitable[object]:
        if isinstance(step, HostCall):
            return call_async(step.function, step.argument)
        return self._execute(step) if isinstance(step, Query) else self._lend(step)


async def _execute_in_place(connection: sqlite3.Connection, query: Query) -> Rows:
    return sqlite.execute_joined(connection, query)


def _psycopg_connection(connection: object, kind: str) -> Any:
    psycopg = sys.modules.get("psycopg")  # Any caller with a psycopg connection has imported it.
    if psycopg is None or not isinstance(connection, getattr(psycopg, kind)):
        given = f"{type(connection).__module__}.{type(connection).__name__}"
        raise TypeError(f"using() takes a psycopg.{kind} or a sqlite3.Connection, not {given}.")
    return connection


def _require_transaction(is_joinable: bool) -> None:
    if not is_joinable:
        raise ValueError("The connection is in autocommit mode. Open a transaction on it first.")
