"""Runs queries on a psycopg connection, and translates psycopg's errors into ours.

psycopg is optional, so this module is imported only for a Postgres URL or connection.

Rows are read in binary. As text, a time depends on `DateStyle` and a float on `extra_float_digits`,
and we cannot set either on the application's connection or behind a pooler. A script of several
statements can only be run as text, so it must not return a time or a float.
"""

from typing import Any

import psycopg
from psycopg import AsyncConnection, AsyncRawCursor, Connection, RawCursor
from psycopg.errors import (
    DeadlockDetected,
    RaiseException,
    ReadOnlySqlTransaction,
    SerializationFailure,
)
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from trax_sm.persistence.database.connections import NoAnswer
from trax_sm.persistence.database.host_calls import call_blocking, call_in_loop
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.database.steps import (
    Contention,
    DatabaseError,
    LendConnection,
    ReadOnly,
    Rows,
    Violation,
)


class Disconnected(DatabaseError):
    """The server closed a connection that had been working."""


def failure(error: psycopg.Error, *, disconnected: bool = False) -> DatabaseError:
    """Our exception for one of psycopg's. `disconnected` says that the connection has closed."""
    # Only the primary message is kept, because the detail and context lines can quote a row's
    # values.
    message = f"{type(error).__name__}: {error.diag.message_primary or error}"
    if isinstance(error, SerializationFailure | DeadlockDetected):
        return Contention(message)
    if isinstance(error, ReadOnlySqlTransaction):
        return ReadOnly(message)
    if isinstance(error, psycopg.IntegrityError | RaiseException):
        return Violation(message)
    if disconnected and not isinstance(error, NoAnswer):
        return Disconnected(message)
    return DatabaseError(message)


def _arguments(query: Query) -> tuple[str, list[object]]:
    return query.statement.postgres, [query.parameters[name] for name in query.statement.order]


def execute(connection: Connection[Any], query: Query) -> Rows:
    """Run a query on a connection that the application owns."""
    return fetch(RawCursor(connection, row_factory=tuple_row), query)


async def execute_async(connection: AsyncConnection[Any], query: Query) -> Rows:
    return await fetch_async(AsyncRawCursor(connection, row_factory=tuple_row), query)


def lend(connection: Connection[Any], step: LendConnection) -> object:
    """Call the step's function with the connection, inside psycopg's transaction block.

    That block forbids a commit, and fails if the function has swallowed a database error.
    """
    try:
        with connection.transaction():
            return call_blocking(step.function, connection)
    except psycopg.Error as error:
        raise (failure(error) if connection.closed else error) from None


async def lend_async(connection: AsyncConnection[Any], step: LendConnection) -> object:
    try:
        async with connection.transaction():
            return await call_in_loop(step.function, connection)
    except psycopg.Error as error:
        raise (failure(error) if connection.closed else error) from None


def fetch(cursor: RawCursor[Any], query: Query) -> Rows:
    """Run a query and return its rows. For a script, they are those of its last statement."""
    try:
        cursor.execute(*_arguments(query), binary=not query.statement.is_script)
        while cursor.nextset():
            pass
        return cursor.fetchall() if cursor.rownumber is not None else []
    except psycopg.Error as error:
        raise failure(error, disconnected=cursor.connection.closed) from None


async def fetch_async(cursor: AsyncRawCursor[Any], query: Query) -> Rows:
    try:
        await cursor.execute(*_arguments(query), binary=not query.statement.is_script)
        while cursor.nextset():
            pass
        return await cursor.fetchall() if cursor.rownumber is not None else []
    except psycopg.Error as error:
        raise failure(error, disconnected=cursor.connection.closed) from None


def is_joinable(connection: Connection[Any] | AsyncConnection[Any]) -> bool:
    """Whether the connection is in a transaction, or would open one at its next statement."""
    idle = connection.pgconn.transaction_status == TransactionStatus.IDLE
    return not (idle and connection.autocommit)
