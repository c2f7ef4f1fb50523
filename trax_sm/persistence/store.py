"""Opens a SQLite or Postgres database from its URL, and creates trax-sm's tables in it."""

from datetime import timedelta
from typing import Self, get_args, overload

from trax_sm.persistence.database.migrations import Schema
from trax_sm.persistence.database.runners import AsyncDatabase, AsyncRunner, Database, Runner
from trax_sm.persistence.database.sqlite import AsyncSqlite, Sqlite
from trax_sm.persistence.database.statements import Dialect
from trax_sm.persistence.database.steps import Operation, StoreError
from trax_sm.persistence.settings import seconds

_SQLITE = "sqlite:///"
_POOL_SIZE = 10
_TIMEOUT = timedelta(seconds=10)
_STATEMENT_TIMEOUT = timedelta(seconds=15)


class Store:
    """An open database, from `open_store`. It is safe to share between threads and across a fork.

    Use it in a `with` block, or call `close`.
    """

    def __init__(self, database: Database, runner: type[Runner] = Runner) -> None:
        self.dialect = database.dialect
        self._runner = runner(database)

    def close(self) -> None:
        """Close the connections. Later calls are `unavailable`."""
        self._runner.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncStore:
    """An open database, from `open_async_store`, for the tasks of one event loop to share.

    Use it in an `async with` block, or await `close`.
    """

    def __init__(self, database: AsyncDatabase) -> None:
        self.dialect = database.dialect
        self._runner = AsyncRunner(database)

    async def close(self) -> None:
        """Wait for running effects to record their outcomes, then close the connections."""
        await self._runner.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


@overload
def runner_of(store: Store) -> Runner: ...
@overload
def runner_of(store: AsyncStore) -> AsyncRunner: ...
def runner_of(store: Store | AsyncStore) -> Runner | AsyncRunner:
    """The store's private runner, through which the rest of trax_sm runs operations."""
    return store._runner


def open_store(
    url: str,
    *,
    migrate: bool = True,
    pool_size: int = _POOL_SIZE,
    timeout: timedelta = _TIMEOUT,
    statement_timeout: timedelta = _STATEMENT_TIMEOUT,
) -> Store:
    """Open a database, and create or update trax-sm's tables in it.

    Args:
        url: Either `sqlite:///path` or `postgresql://user@host/database`.
        migrate: Whether to apply missing SQL migrations. With False, the tables are only checked.
        pool_size: The most connections to Postgres from this process.
        timeout: The longest wait for a connection, or for SQLite's write lock.
        statement_timeout: The longest wait for Postgres to answer one statement.

    Raises:
        StoreError: The URL is invalid, the database cannot be reached, or its tables do not match
            this release.
    """
    store = _connect(url, pool_size, timeout, statement_timeout)
    try:
        runner_of(store).run(_prepare(store.dialect, migrate))
    except BaseException:
        store.close()
        raise
    return store


async def open_async_store(
    url: str,
    *,
    migrate: bool = True,
    pool_size: int = _POOL_SIZE,
    timeout: timedelta = _TIMEOUT,
    statement_timeout: timedelta = _STATEMENT_TIMEOUT,
) -> AsyncStore:
    """Open a database for asyncio. The arguments and errors are those of `open_store`."""
    wait, limit = _waits(timeout, statement_timeout)
    if _driver_for(url, pool_size) == "sqlite":
        store = AsyncStore(AsyncSqlite(url.removeprefix(_SQLITE), wait))
    else:
        from trax_sm.persistence.database.pool import AsyncPostgres

        store = AsyncStore(AsyncPostgres(url, pool_size, wait, limit))
    try:
        await runner_of(store).run(_prepare(store.dialect, migrate))
    except BaseException:
        await store.close()
        raise
    return store


def migrate_database(url: str) -> list[str]:
    """Create or update the tables at `url`, and return the names of the SQL migrations applied."""
    with _connect(url) as store:
        return runner_of(store).run(_schema(store.dialect).migrate())


def schema_sql(dialect: Dialect = "postgres") -> str:
    """Return the SQL that creates the tables, for a team that applies its own SQL migrations."""
    if dialect not in get_args(Dialect):
        raise ValueError(f"The dialect is 'postgres' or 'sqlite', not {dialect!r}.")
    return _schema(dialect).script()


def _connect(
    url: str,
    pool_size: int = _POOL_SIZE,
    timeout: timedelta = _TIMEOUT,
    statement_timeout: timedelta = _STATEMENT_TIMEOUT,
) -> Store:
    """Make a store without checking its tables."""
    wait, limit = _waits(timeout, statement_timeout)
    if _driver_for(url, pool_size) == "sqlite":
        return Store(Sqlite(url.removeprefix(_SQLITE), wait))
    from trax_sm.persistence.database.pool import Postgres

    return Store(Postgres(url, pool_size, wait, limit))


def _waits(timeout: timedelta, statement_timeout: timedelta) -> tuple[float, float]:
    wait = seconds("timeout", timeout, longest=timedelta(days=24))  # SQLite counts 32-bit ms.
    if not (limit := seconds("statement_timeout", statement_timeout)):
        raise ValueError("statement_timeout must be longer than zero.")
    return wait, limit


def _driver_for(url: str, pool_size: int) -> Dialect:
    if pool_size < 1:
        raise ValueError("pool_size must be at least 1.")
    if not isinstance(url, str):
        raise TypeError(f"A database URL is a str, not {type(url).__name__}.")
    if url.startswith(_SQLITE) and url != _SQLITE:
        if "?" in url:
            raise StoreError("A SQLite URL takes no query. Remove the ? and what follows it.")
        return "sqlite"
    if not url.startswith(("postgresql://", "postgres://")):
        raise StoreError("A database URL is sqlite:///path or postgresql://user@host/database.")
    try:
        import psycopg  # noqa: F401
    except ImportError as error:
        raise StoreError("Postgres needs psycopg: pip install 'trax-sm[postgres]'") from error
    return "postgres"


def _schema(dialect: Dialect) -> Schema:
    return Schema("trax_sm.persistence", dialect)


def _prepare(dialect: Dialect, migrate: bool) -> Operation[object]:
    return _schema(dialect).migrate() if migrate else _schema(dialect).verify()
