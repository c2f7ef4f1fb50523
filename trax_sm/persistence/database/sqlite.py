"""Runs queries on SQLite. A store has one connection, since SQLite has one writer at a time."""

import asyncio
import math
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from trax_sm.persistence.database.host_calls import Caller, call_blocking, call_from_thread
from trax_sm.persistence.database.runners import drive
from trax_sm.persistence.database.statements import Dialect, Query
from trax_sm.persistence.database.steps import (
    Contention,
    DatabaseError,
    LendConnection,
    Operation,
    Rows,
    StoreError,
    Violation,
)

T = TypeVar("T")

IN_MEMORY = ":memory:"

_creating = threading.Lock()


def failure(error: sqlite3.Error) -> DatabaseError:
    """Our exception for one of sqlite3's."""
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, sqlite3.IntegrityError):
        return Violation(message)
    busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
    return (Contention if busy else DatabaseError)(message)


def execute(connection: sqlite3.Connection, query: Query) -> Rows:
    """Run a query on any connection. A chain gets its own transaction if none is open."""
    parts = query.statement.sqlite
    try:
        cursor = connection.cursor()
        cursor.row_factory = None
        if len(parts) == 1 or query.statement.is_script or connection.in_transaction:
            rows: Rows = []
            for part in parts:
                rows = cursor.execute(part, query.parameters).fetchall()
                if cursor.description and not rows:  # A condition that finds no row ends the chain.
                    break
            return rows
        with connection:  # Commits the chain, or rolls it back.
            cursor.execute("begin immediate")
            return execute(connection, query)
    except sqlite3.Error as error:
        raise failure(error) from error


def perform(connection: sqlite3.Connection, call: Caller, step: Query | LendConnection) -> object:
    """Perform a step of a session, on the store's own connection."""
    if isinstance(step, Query):
        return execute(connection, step)
    # Otherwise a `with connection:` in the application's function would commit half of the work.
    connection.set_authorizer(_forbid_ending_transactions)
    try:
        return call(step.function, connection)
    finally:
        connection.set_authorizer(None)


def _forbid_ending_transactions(action: int, *_: object) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_TRANSACTION else sqlite3.SQLITE_OK


def is_joinable(connection: sqlite3.Connection) -> bool:
    """Whether the connection is in a transaction, or would open one at its next write."""
    try:
        autocommit = getattr(connection, "autocommit", None) is True  # New in Python 3.12.
        return connection.in_transaction or not (autocommit or connection.isolation_level is None)
    except sqlite3.ProgrammingError:
        return True  # The connection is closed. Its first statement will report that.


def execute_joined(connection: sqlite3.Connection, query: Query) -> Rows:
    """Run a query inside the caller's transaction."""
    try:
        # The sqlite3 module opens its transaction only at a write. A savepoint made before that
        # would be the outermost one, and releasing it would commit.
        if not connection.in_transaction:
            connection.execute("begin immediate")
    except sqlite3.Error as error:
        raise failure(error) from error
    return execute(connection, query)


def _create_private(path: str) -> None:
    """Create a missing file for its owner alone. SQLite gives its other files the same mode."""
    # Closing any descriptor of a file drops this process's locks on it, so no thread may connect
    # meanwhile. If the file exists there is nothing to do, and SQLite reports any other failure.
    with _creating, suppress(OSError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))


class Sqlite:
    """One connection to a database file, which threads share under a lock."""

    dialect: Dialect = "sqlite"

    def __init__(self, path: str, timeout: float) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise StoreError(f"SQLite 3.35 or later is needed; this is {sqlite3.sqlite_version}.")
        # The path is made absolute, because it is reopened after a fork, perhaps from another
        # directory.
        self.path = path if path == IN_MEMORY else os.path.realpath(path)
        self._timeout = timeout
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._closed = False
        if path != IN_MEMORY:
            _files.add(self)

    def execute(self, query: Query) -> Rows:
        with self._connected() as connection:
            return execute(connection, query)

    def session(self, operation: Operation[T], call: Caller = call_blocking) -> T:
        with self._connected() as connection:
            return drive(operation, partial(perform, connection, call))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._disconnect()

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        if not self._lock.acquire(timeout=self._timeout):
            raise DatabaseError(f"The connection was not free within {self._timeout} seconds.")
        try:
            if self._closed:
                raise DatabaseError("The store is closed.")
            connection = self._connection = self._connection or self._connect()
            try:
                yield connection
            finally:
                try:
                    connection.rollback()  # It does nothing unless a transaction was left open.
                except sqlite3.ProgrammingError:  # A hook closed the connection.
                    self._connection = None
        except sqlite3.Error as error:
            raise failure(error) from error
        finally:
            self._lock.release()

    def _connect(self) -> sqlite3.Connection:
        if self.path != IN_MEMORY:
            _create_private(self.path)
        try:
            connection = sqlite3.connect(
                self.path, timeout=self._timeout, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise DatabaseError(f"{self.path}: {error}") from error
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                connection.executescript(
                    "pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on"
                )
                return connection
            except sqlite3.Error as error:
                # A change of journal mode fails at once when another process is making it too.
                if not isinstance(failure(error), Contention) or time.monotonic() > deadline:
                    connection.close()
                    raise
                time.sleep(0.01)

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None


class AsyncSqlite:
    """`Sqlite` for asyncio. Its statements run on a thread that no handler uses.

    So a slow handler cannot delay the renewal of its own lease.
    """

    dialect: Dialect = "sqlite"

    def __init__(self, path: str, timeout: float) -> None:
        self._file = Sqlite(path, timeout)
        self.path = self._file.path
        self._timeout = timeout
        self._found_locked_at = -math.inf
        self._threads: dict[int, ThreadPoolExecutor] = {}

    async def execute(self, query: Query) -> Rows:
        return await self._in_turn(partial(self._file.execute, query))

    async def session(self, operation: Operation[T]) -> T:
        call = partial(call_from_thread, asyncio.get_running_loop(), self._timeout)
        return await self._in_turn(partial(self._file.session, operation, call))

    async def close(self) -> None:
        await self._in_thread(self._file.close)
        self._threads.pop(os.getpid()).shutdown(wait=False)

    def _in_turn(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Queue work for the thread, and fail it if the file stays locked past the timeout.

        Time in the queue counts. Otherwise ten calls behind a locked file would take ten timeouts.
        """
        deadline = time.monotonic() + self._timeout

        def unless_overdue() -> T:
            if self._found_locked_at > deadline:
                raise Contention(f"The database was locked for {self._timeout} seconds.")
            try:
                return work()
            except Contention:
                self._found_locked_at = time.monotonic()
                raise

        return self._in_thread(unless_overdue)

    def _in_thread(self, work: Callable[[], T]) -> asyncio.Future[T]:
        process = os.getpid()  # A thread does not survive a fork.
        if process not in self._threads:
            self._threads[process] = ThreadPoolExecutor(1, "trax-sm sqlite")
        return asyncio.wrap_future(self._threads[process].submit(work))


# A child that inherits an open connection believes it holds file locks that only its parent has,
# even on connections it opens later. So every file is closed before a fork and reopened on use.
_files: weakref.WeakSet[Sqlite] = weakref.WeakSet()
_held = threading.local()


def _before_fork() -> None:
    _held.files = [file for file in list(_files) if file._lock.acquire(timeout=file._timeout)]
    for file in _held.files:
        file._disconnect()


def _after_fork() -> None:
    while _held.files:
        _held.files.pop()._lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
