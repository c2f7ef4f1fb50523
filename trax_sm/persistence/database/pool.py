"""A pool of Postgres connections, which are opened on demand and kept for reuse.

We do not use psycopg_pool, because it connects from background threads with a back-off. A forked
child loses those threads, and during an outage each call waits out its whole timeout, even for a
while after the server is back. Here the caller connects. So a store works after a fork, fails at
once with the cause while the server is down, and works again as soon as the server is up.

A write whose connection breaks may have been committed, so it is never sent again. To make that
rare, a connection that has been idle is tested before a write is sent on it.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

import psycopg
from psycopg import AsyncRawCursor, RawCursor
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import ConnStatus, TransactionStatus

from trax_sm.persistence.database.connections import AsyncConnection, Connection
from trax_sm.persistence.database.postgres import (
    Disconnected,
    failure,
    fetch,
    fetch_async,
    lend,
    lend_async,
)
from trax_sm.persistence.database.runners import drive, drive_async
from trax_sm.persistence.database.statements import Dialect, Query, Statement
from trax_sm.persistence.database.steps import (
    Contention,
    DatabaseError,
    LendConnection,
    Operation,
    ReadOnly,
    Rows,
    StoreError,
)

T = TypeVar("T")

_BACKEND = Statement("select pg_backend_pid()")
_PING = Statement("select 1")
_PATIENT_LIMIT = 3600.0


class _Pooled(NamedTuple):
    """A connection, and the one cursor that it reuses."""

    connection: Connection
    cursor: RawCursor[Any]


class _AsyncPooled(NamedTuple):
    connection: AsyncConnection
    cursor: AsyncRawCursor[Any]


L = TypeVar("L", _Pooled, _AsyncPooled)


def _may_repeat(query: Query, error: DatabaseError, tries: int) -> bool:
    """Whether to retry a failed statement that ran outside a transaction.

    It is retried only if it certainly changed nothing.
    """
    if isinstance(error, Disconnected):
        return query.statement.reads_only and tries == 1
    if isinstance(error, ReadOnly):
        return tries == 1
    # If the server's default isolation level is raised, a lost compare-and-swap fails this way.
    return isinstance(error, Contention) and tries < 10


def _connection_settings(url: str, timeout: float) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except psycopg.Error:
        # The cause may quote a password.
        raise StoreError("The Postgres URL cannot be parsed.") from None
    defaults: dict[str, Any] = {
        "connect_timeout": max(2, round(timeout)),
        "keepalives_idle": 30,
        "tcp_user_timeout": 60_000,
        "fallback_application_name": "trax-sm",
    }
    # With several hosts, the first to answer after a failover may be a standby.
    if "," in str(given.get("host")):
        defaults["target_session_attrs"] = "read-write"
    return {**defaults, **given, "client_encoding": "utf8", "autocommit": True}


class _Pool(Generic[L]):
    """What the blocking and the async pool share: the idle connections of one process."""

    dialect: Dialect = "postgres"

    def __init__(self, url: str, size: int, timeout: float, statement_timeout: float) -> None:
        self._settings = _connection_settings(url, timeout)
        self._size = size
        self._timeout = timeout
        self._statement_timeout = statement_timeout
        self._closed = False
        self._inherited: list[L] = []
        self._idle: list[L] = []
        self._own()

    def _own(self) -> None:
        """Start with an empty pool in this process.

        After a fork, the parent's connections are kept but never used. Closing one, even by garbage
        collection, would end the parent's session.
        """
        self._inherited += self._idle
        self._idle = []
        self._process = os.getpid()

    def _take(self) -> L | None:
        if self._closed:
            raise DatabaseError("The store is closed.")
        while (pooled := self._pop_idle()) and not pooled.connection.is_reusable():
            pooled.connection.pgconn.finish()
        return pooled

    def _give_back(self, pooled: L) -> None:
        pgconn = pooled.connection.pgconn
        if pgconn.transaction_status == TransactionStatus.IDLE and not self._closed:
            self._idle.append(pooled)
            return
        if pgconn.status == ConnStatus.BAD:  # Whatever ended this one likely affects the others.
            self._drop_idle()
        pgconn.finish()

    def _pop_idle(self) -> L | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _drop_idle(self) -> None:
        while pooled := self._pop_idle():
            pooled.connection.pgconn.finish()

    def _time_limit(self, query: Query) -> float:
        return max(self._statement_timeout, _PATIENT_LIMIT if query.patient else 0)

    def _tune(self, pooled: L, backend: Rows) -> None:
        """Turn prepared statements on, unless the connection goes through a pooler."""
        # A pooler such as PgBouncer announces an invented process id, which is how we notice it.
        # Behind one, the next statement may reach a server process that has not prepared it.
        direct = backend == [(pooled.connection.info.backend_pid,)]
        pooled.connection.prepare_threshold = 1 if direct else None

    def _exhausted(self) -> DatabaseError:
        return DatabaseError(f"No connection of {self._size} was free in {self._timeout} seconds.")

    def _close(self) -> None:
        self._closed = True
        if self._process == os.getpid():
            self._drop_idle()


class Postgres(_Pool[_Pooled]):
    """A pool of blocking connections, which threads may share."""

    def _own(self) -> None:
        # Used as a semaphore, since it is several times as fast as `threading.Semaphore`.
        self._slots: SimpleQueue[None] = SimpleQueue()
        for _ in range(self._size):
            self._slots.put(None)
        super()._own()

    def execute(self, query: Query) -> Rows:
        tries = 1
        while True:
            try:
                with self._connected(to_write=not query.statement.reads_only) as pooled:
                    return self._fetch(pooled, query)
            except DatabaseError as error:
                if not _may_repeat(query, error, tries):
                    raise
            tries += 1

    def session(self, operation: Operation[T]) -> T:
        with self._connected(to_write=True) as pooled:
            return drive(operation, partial(self._perform, pooled))

    def close(self) -> None:
        self._close()

    def _perform(self, pooled: _Pooled, step: Query | LendConnection) -> object:
        if isinstance(step, Query):
            return self._fetch(pooled, step)
        return lend(pooled.connection, step)

    def _fetch(self, pooled: _Pooled, query: Query) -> Rows:
        pooled.connection.time_limit = self._time_limit(query)
        try:
            return fetch(pooled.cursor, query)
        except ReadOnly:
            pooled.connection.pgconn.finish()
            raise

    def _answers(self, pooled: _Pooled) -> bool:
        with suppress(Disconnected):
            return bool(self._fetch(pooled, _PING()))
        self._drop_idle()
        return False

    @contextmanager
    def _connected(self, *, to_write: bool) -> Iterator[_Pooled]:
        if self._process != os.getpid():
            self._own()
        slots, pooled = self._slots, None
        try:
            slots.get(timeout=self._timeout)
        except Empty:
            raise self._exhausted() from None
        try:
            pooled = self._take()
            if not pooled or (
                to_write and pooled.connection.is_in_doubt() and not self._answers(pooled)
            ):
                connection = Connection.connect(**self._settings)
                pooled = _Pooled(connection, RawCursor(connection))
                self._tune(pooled, self._fetch(pooled, _BACKEND()))
            yield pooled
        except psycopg.Error as error:
            raise failure(error) from None
        finally:
            if pooled:
                self._give_back(pooled)
            slots.put(None)


class AsyncPostgres(_Pool[_AsyncPooled]):
    """A pool of async connections, which the tasks of one event loop may share."""

    def _own(self) -> None:
        self._slots = asyncio.Semaphore(self._size)
        super()._own()

    async def execute(self, query: Query) -> Rows:
        tries = 1
        while True:
            try:
                async with self._connected(to_write=not query.statement.reads_only) as pooled:
                    return await self._fetch(pooled, query)
            except DatabaseError as error:
                if not _may_repeat(query, error, tries):
                    raise
            tries += 1

    async def session(self, operation: Operation[T]) -> T:
        async with self._connected(to_write=True) as pooled:
            return await drive_async(operation, partial(self._perform, pooled))

    async def close(self) -> None:
        self._close()

    async def _perform(self, pooled: _AsyncPooled, step: Query | LendConnection) -> object:
        if isinstance(step, Query):
            return await self._fetch(pooled, step)
        return await lend_async(pooled.connection, step)

    async def _fetch(self, pooled: _AsyncPooled, query: Query) -> Rows:
        pooled.connection.time_limit = self._time_limit(query)
        try:
            return await fetch_async(pooled.cursor, query)
        except ReadOnly:
            pooled.connection.pgconn.finish()
            raise

    async def _answers(self, pooled: _AsyncPooled) -> bool:
        with suppress(Disconnected):
            return bool(await self._fetch(pooled, _PING()))
        self._drop_idle()
        return False

    @asynccontextmanager
    async def _connected(self, *, to_write: bool) -> AsyncIterator[_AsyncPooled]:
        if self._process != os.getpid():
            self._own()
        slots, pooled = self._slots, None
        try:
            async with asyncio.timeout(self._timeout if slots.locked() else None):
                await slots.acquire()
        except TimeoutError:
            raise self._exhausted() from None
        try:
            pooled = self._take()
            if not pooled or (
                to_write and pooled.connection.is_in_doubt() and not await self._answers(pooled)
            ):
                connection = await AsyncConnection.connect(**self._settings)
                pooled = _AsyncPooled(connection, AsyncRawCursor(connection))
                self._tune(pooled, await self._fetch(pooled, _BACKEND()))
            yield pooled
        except psycopg.Error as error:
            raise failure(error) from None
        finally:
            if pooled:
                self._give_back(pooled)
            slots.release()
