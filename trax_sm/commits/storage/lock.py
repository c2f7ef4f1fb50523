"""Begins each commit's transaction: takes its lock, and checks that its release is still current.

The proofs assume serializable transactions. Postgres orders those only among themselves, and a
host's transaction is usually READ COMMITTED. So each system has an empty table to lock.
An ordinary commit holds a shared lock on it. A commit in a host's transaction holds an exclusive
lock, and so does an `open` that migrates records or changes the nevers. It is a table because
LOCK is the one statement that waits without first fixing the transaction's snapshot.

SQLite has one writer at a time, so it needs no such lock.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from trax_sm.commits.model import SystemModel
from trax_sm.engine.results import Refusal
from trax_sm.persistence import StoreError
from trax_sm.persistence.database.statements import Dialect, Query, Statement, Statements
from trax_sm.persistence.database.steps import Operation, Rows

T = TypeVar("T")

sql = Statements("books.sql", "trax_sm.commits")

# Postgres would scan a small table, and a scan conflicts with every writer of the table.
_PREFER_INDEXES = "set local enable_seqscan = off; set local jit = off"


class Admission(NamedTuple):
    """What the database tells a transaction as it begins.

    Attributes:
        effects: The shapes whose new records are each queued for a handler.
        attended: Those of them whose handler a worker is running.
        nevers: The digest of each never that the records obey, and whether it is enforced.
    """

    effects: set[str]
    attended: set[str]
    nevers: dict[str, bool]


class SystemLock:
    """The statements that lock one system and read its row of `trax_system`.

    Attributes:
        begin: Starts a transaction. Pass its rows to `admit`.
    """

    def __init__(self, model: SystemModel, dialect: Dialect) -> None:
        self._model, self._is_needed = model, dialect == "postgres"
        self._table = f"trax_lock_{hashlib.sha256(model.name.encode()).hexdigest()[:16]}"
        # A script takes no parameters. The builder admits only letters, digits, _ and - in a name.
        read = (
            "select version, nevers, shape, attended_until > {now} "
            f"from trax_system left join trax_effect on system = name where name = '{model.name}'"
        )
        self._read = Statement(read)
        self._lock_exclusively = Statement(f"lock table {self._table} in exclusive mode")
        self.begin = Statement(
            f"begin isolation level serializable; lock table {self._table} in row share mode; "
            f"{_PREFER_INDEXES}; {read}",
            f"begin immediate; {read}",
        )

    def create(self) -> list[Query]:
        return [Statement(f"create table if not exists {self._table} ()")()] * self._is_needed

    def acquire_exclusive(self) -> Operation[None]:
        """Waits for the commits that are under way, and holds off others until this one ends."""
        if self._is_needed:
            yield self._lock_exclusively()

    def join(self) -> Operation[Admission]:
        """Does what `begin` and `admit` do, inside a transaction that the host has begun."""
        if (yield sql.isolation()) == [("repeatable read",)]:
            message = "A commit needs a READ COMMITTED or SERIALIZABLE transaction."
            raise Refusal("internal-error", f"{message} This one is REPEATABLE READ.")
        yield from self.acquire_exclusive()
        # A serializable host took its snapshot before the lock. If a READ COMMITTED host has
        # committed since then, which Postgres would not notice, this write fails.
        yield sql.count_join(system=self._model.name)
        return (yield from self.look())

    def look(self) -> Operation[Admission]:
        """Does what `admit` does, with a read of its own and no lock."""
        return self.admit((yield self._read()))

    def checked(self, read: Operation[T]) -> Operation[T]:
        """The result of a read, once `require_current` has confirmed it."""
        result = yield from read
        yield from self.require_current()
        return result

    def require_current(self) -> Operation[None]:
        """Raises StoreError if a later release has migrated the records.

        Call it after a read. Versions only rise, so if the version is this release's now, it was so
        throughout the read.
        """
        yield from self.value("select 1", {})

    def value(self, select: str, parameters: Mapping[str, object]) -> Operation[Any]:
        """Runs a select of one value, and does `require_current` in the same query."""
        text = f"select version, ({select}) from trax_system where name = '{self._model.name}'"
        [(version, value)] = yield Statement(text)(**parameters)
        if version != self._model.version:
            raise StoreError(self._outdated(version))
        return value

    def admit(self, rows: Rows) -> Admission:
        """Reads what `begin` gave. Raises Refusal if a later release has migrated the records."""
        version, nevers, *_ = rows[0]
        if version != self._model.version:
            raise Refusal("unavailable", self._outdated(version))
        return Admission(
            effects={shape for *_, shape, _ in rows if shape},
            attended={shape for *_, shape, is_attended in rows if is_attended},
            nevers=json.loads(nevers),
        )

    def _outdated(self, version: int) -> str:
        name = self._model.name
        return f"The records of {name} are now at version {version}. This release is older."
