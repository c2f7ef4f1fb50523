"""Postgres connections that track their age and put a time limit on every statement.

The client enforces the limit. Postgres's own `statement_timeout` cannot end a wait for a server
that has gone silent, and PgBouncer refuses it as a connection setting.
"""

import math
import selectors
import time
from contextlib import suppress
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.pq.abc import PGconn
from psycopg.rows import TupleRow

T = TypeVar("T")

# In seconds. An older connection is replaced, so that the pool follows a change of DNS.
MAX_AGE = 15 * 60.0
# In seconds. A connection that has been idle for longer is tested before a write.
TRUSTED_FOR = 1.0

_CANCEL_TIMEOUT = 2.0
# Unlike epoll, poll needs no descriptor of its own. Windows has only select.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class NoAnswer(psycopg.OperationalError):
    """The server did not answer in time. The statement may or may not have landed."""


class _TimeLimited:
    """The age and time-limit tracking that the blocking and the async connection share."""

    pgconn: PGconn
    time_limit = math.inf  # In seconds, for each statement.

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._opened_at = self._answered_at = time.monotonic()
        self._incoming = _Selector()
        self._incoming.register(self.pgconn.socket, selectors.EVENT_READ)

    def is_reusable(self) -> bool:
        """Whether this idle connection is young enough and still open.

        An idle socket has something to read only if the other end has closed it.
        """
        return time.monotonic() - self._opened_at < MAX_AGE and not self._incoming.select(0)

    def is_in_doubt(self) -> bool:
        """Whether it has been idle long enough for a proxy or firewall to drop it silently."""
        return time.monotonic() - self._answered_at > TRUSTED_FOR

    def _limited(self, exchange: PQGen[T]) -> PQGen[T]:
        """Wrap one of psycopg's exchanges with the server, to raise NoAnswer at the time limit.

        psycopg resumes an exchange ten times a second even if its socket is not ready, which gives
        us the chance to check the time.
        """
        deadline = time.monotonic() + self.time_limit
        try:
            awaited = next(exchange)
            while True:
                ready = yield awaited
                if not ready and time.monotonic() > deadline:
                    raise NoAnswer(f"Postgres did not answer in {self.time_limit:g} seconds.")
                awaited = exchange.send(ready)
        except StopIteration as end:
            self._answered_at = time.monotonic()
            result: T = end.value
            return result


# A statement that times out is cancelled, or it would leave a server process waiting for its lock.
# Before libpq 17 a cancellation has no time limit and could hang too, so it is skipped there.
_CAN_CANCEL = psycopg.capabilities.has_cancel_safe()


class Connection(_TimeLimited, psycopg.Connection[TupleRow]):
    """A blocking connection that cancels its statement and closes at the time limit."""

    def wait(self, gen: PQGen[T], *args: Any, **options: Any) -> T:
        try:
            return super().wait(self._limited(gen), *args, **options)
        except NoAnswer:
            with suppress(psycopg.Error):
                if _CAN_CANCEL:
                    self.cancel_safe(timeout=_CANCEL_TIMEOUT)
            self.pgconn.finish()
            raise


class AsyncConnection(_TimeLimited, psycopg.AsyncConnection[TupleRow]):
    """An async connection that cancels its statement and closes at the time limit."""

    async def wait(self, gen: PQGen[T], *args: Any, **options: Any) -> T:
        try:
            return await super().wait(self._limited(gen), *args, **options)
        except NoAnswer:
            with suppress(psycopg.Error):
                if _CAN_CANCEL:
                    await self.cancel_safe(timeout=_CANCEL_TIMEOUT)
            self.pgconn.finish()
            raise
