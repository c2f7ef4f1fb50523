"""Runs an operation inside a transaction or a savepoint."""

import random
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from trax_sm.persistence.database.statements import Statement, Statements
from trax_sm.persistence.database.steps import (
    Contention,
    DatabaseError,
    Operation,
    Pause,
    ReadOnly,
    Rows,
    Session,
)

T = TypeVar("T")

sql = Statements("transactions.sql")
# Forked processes would share a seeded generator, and so collide again.
_jitter = random.SystemRandom()


def transaction(body: Callable[[], Operation[T]], *, attempts: int = 1) -> Operation[T]:
    """Run `body()` and commit, or roll back if it raises. On SQLite it is always serializable.

    A transaction that loses to another is run afresh, up to `attempts` times in all. One that
    finds its server read-only is run once more, on a new connection.
    """
    return transaction_from(sql.begin, lambda _: body(), attempts=attempts)


def transaction_from(
    begin: Statement, body: Callable[[Rows], Operation[T]], *, attempts: int = 1
) -> Operation[T]:
    """Like `transaction`, but opened by the script `begin`, whose rows are passed to `body`."""
    attempt, has_reconnected = 1, False
    while True:
        try:
            result: T = yield Session(_enclosed(body, begin, sql.commit, [sql.rollback]))
            return result
        except ReadOnly:
            if has_reconnected:
                raise
            has_reconnected = True
        except Contention:
            if attempt >= attempts:
                raise
            yield Pause(_jitter.uniform(0, min(0.002 * 2**attempt, 0.25)))
            attempt += 1


def savepoint(body: Operation[T]) -> Operation[T]:
    """Run `body` inside an open transaction, which stays usable if `body` fails."""
    undo = [sql.rollback_to_savepoint, sql.release_savepoint]
    return _enclosed(lambda _: body, sql.savepoint, sql.release_savepoint, undo)


def _enclosed(
    body: Callable[[Rows], Operation[T]], begin: Statement, end: Statement, undo: list[Statement]
) -> Operation[T]:
    rows = yield begin()
    try:
        result = yield from body(rows)
        yield end()
    except Exception:
        with suppress(DatabaseError):  # The first failure is the one to report.
            for statement in undo:
                yield statement()
        raise
    return result
