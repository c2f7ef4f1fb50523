"""A store that runs on Django's own connection, and uses atomic blocks as its transactions.

Statements go straight to the driver's connection, since they are in the driver's syntax.
Transactions go through Django, so that the ORM knows of them. A hook's `atomic`,
`select_for_update` and `on_commit` then work as they do anywhere else.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from django import db
from django.core.exceptions import ImproperlyConfigured
from django.db.transaction import atomic

from trax_sm.persistence.database import sqlite
from trax_sm.persistence.database.host_calls import call_blocking
from trax_sm.persistence.database.runners import Runner, drive
from trax_sm.persistence.database.statements import Dialect, Query
from trax_sm.persistence.database.steps import (
    DatabaseError,
    HostCall,
    LendConnection,
    Operation,
    Pause,
    Rows,
    StoreError,
)
from trax_sm.persistence.database.transactions import sql
from trax_sm.persistence.store import Store

T = TypeVar("T")

VENDORS = ("postgresql", "sqlite")


def django_store(using: str = db.DEFAULT_DB_ALIAS) -> Store:
    """Return a store that uses Django's connection. It does no I/O, so it can be made at import.

    Args:
        using: An alias in the `DATABASES` setting.

    Raises:
        ImproperlyConfigured: That database is not PostgreSQL with psycopg 3 or SQLite, or it has
            `AUTOCOMMIT` off.
    """
    wrapper = db.connections[using]
    if wrapper.vendor not in VENDORS:
        raise ImproperlyConfigured(
            f"Drafts need PostgreSQL or SQLite, and {using!r} is {wrapper.display_name}."
        )
    if not wrapper.settings_dict["AUTOCOMMIT"]:
        raise ImproperlyConfigured(
            f"{using!r} has AUTOCOMMIT off, so nothing would commit a saved answer. Turn it on, or "
            "give django_store another alias of the same database that has it on."
        )
    return Store(_Sqlite(using) if wrapper.vendor == "sqlite" else _Postgres(using), DjangoRunner)


class _Database(ABC):
    """Runs statements on the calling thread's connection, which Django opens and closes."""

    dialect: Dialect

    def __init__(self, alias: str) -> None:
        self._alias = alias

    @property
    def wrapper(self) -> Any:
        return db.connections[self._alias]

    @property
    def commits_at_once(self) -> bool:
        """Whether no transaction is open. Unlike Django's `get_autocommit`, it never connects."""
        wrapper = self.wrapper
        return bool(wrapper.autocommit or not wrapper.connection)

    def execute(self, query: Query) -> Rows:
        # Under a savepoint, a failure leaves the site's own transaction usable.
        with (
            self._connected() as connection,
            nullcontext() if self.commits_at_once else atomic(self._alias),
        ):
            return self._execute(connection, query)

    def session(self, operation: Operation[T]) -> T:
        with self._connected() as connection, self._transaction():
            return drive(operation, partial(self._perform, connection))

    def close(self) -> None:  # noqa: B027
        """Do nothing, since Django closes its own connections."""

    def _perform(self, connection: Any, step: Query | LendConnection) -> object:
        if isinstance(step, LendConnection):
            outcome = self._lend(connection, step)
            # If the hook swallowed a failed write, Django would otherwise roll back silently.
            self.wrapper.validate_no_broken_transaction()
            return outcome
        if step.statement in (sql.commit, sql.rollback, sql.begin):  # The atomic block does these.
            return []
        if step.statement.source.postgres.startswith("begin"):
            raise StoreError("Books choose their own isolation. Give them open_store(url).")
        return self._execute(connection, step)

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        wrapper = self.wrapper
        wrapper.validate_no_broken_transaction()
        try:
            wrapper.cursor().close()  # This connects, after Django's own checks of health.
            yield wrapper.connection
        except db.Error as error:
            if error.__cause__ is None:  # Not from the driver: Django is reporting a misuse.
                raise
            raise self._failure(error.__cause__) from None
        except DatabaseError:
            wrapper.errors_occurred = True  # Django then tests the connection before it reuses it.
            raise

    def _transaction(self) -> AbstractContextManager[None]:
        return atomic(self._alias)

    @abstractmethod
    def _execute(self, connection: Any, query: Query) -> Rows: ...

    @abstractmethod
    def _lend(self, connection: Any, step: LendConnection) -> object: ...

    @abstractmethod
    def _failure(self, error: Any) -> DatabaseError: ...


class _Sqlite(_Database):
    dialect: Dialect = "sqlite"

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """An atomic block that takes the write lock at once.

        SQLite does not wait for that lock in a transaction that has already read. It just fails.
        """
        wrapper = self.wrapper
        usual, wrapper.transaction_mode = wrapper.transaction_mode, "IMMEDIATE"
        try:
            with atomic(self._alias):
                yield
        finally:
            wrapper.transaction_mode = usual

    def _execute(self, connection: Any, query: Query) -> Rows:
        return sqlite.execute(connection, query)

    def _lend(self, connection: Any, step: LendConnection) -> object:
        return sqlite.perform(connection, call_blocking, step)

    def _failure(self, error: Any) -> DatabaseError:
        return sqlite.failure(error)


class _Postgres(_Database):
    dialect: Dialect = "postgres"

    def __init__(self, alias: str) -> None:
        super().__init__(alias)
        if self.wrapper.Database.__name__ != "psycopg":
            raise ImproperlyConfigured("Drafts need psycopg 3: pip install 'trax-sm[postgres]'")
        from trax_sm.persistence.database import postgres

        self._driver = postgres

    def _execute(self, connection: Any, query: Query) -> Rows:
        return self._driver.execute(connection, query)

    def _lend(self, connection: Any, step: LendConnection) -> object:
        return self._driver.lend(connection, step)

    def _failure(self, error: Any) -> DatabaseError:
        return self._driver.failure(error)


class DjangoRunner(Runner):
    """Runs operations inside whatever atomic block the calling thread has open."""

    database: _Database

    def may_be_rolled_back(self) -> bool:
        """Whether the site has a transaction open around this call.

        A `TestCase`'s own atomic blocks do not count, just as for `atomic(durable=True)`.
        """
        blocks = self.database.wrapper.atomic_blocks
        return not blocks[-1]._from_testcase if blocks else not self.database.commits_at_once

    def after_commit(self, function: Callable[[], object]) -> None:
        self.database.wrapper.on_commit(function)

    def perform(self, step: object) -> object:
        if not self.database.commits_at_once:
            if isinstance(step, Pause):  # Waiting would only hold the site's locks for longer.
                return None
            # No heartbeat is needed, since another connection could not see an uncommitted lease.
            if isinstance(step, HostCall):
                return call_blocking(step.function, step.argument)
        elif isinstance(step, HostCall):
            step = replace(step, heartbeat=partial(self._beat, step.heartbeat))
        return super().perform(step)

    def _beat(self, heartbeat: Callable[[], Operation[None]]) -> Operation[None]:
        """Renew a lease, then close the connection that Django opened for this thread."""
        try:
            yield from heartbeat()
        finally:
            self.database.wrapper.close()
