"""How a commit's transaction begins, so that it is serializable wherever it runs.

Postgres orders serializable transactions only among themselves, and a host's is usually READ
COMMITTED. So each system has an empty table, its gate. An ordinary commit holds a shared lock on
it. A commit in a host's transaction holds it alone, and so does a migration. It is a table because
LOCK is the one statement that waits without first fixing the transaction's snapshot.

SQLite has one writer at a time, and needs no gate.
"""

import hashlib
from typing import NamedTuple

from trax_sm.commits.model import SystemModel
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Dialect, Query, Statement, Statements
from trax_sm.persistence.database.steps import Operation, Rows

sql = Statements("books.sql", "trax_sm.commits")

# Postgres would scan a small table, and a scan conflicts with every writer of the table.
_PREFER_INDEXES = "set local enable_seqscan = off; set local jit = off"


class Effects(NamedTuple):
    """The shapes that have an effect, and those of them whose handler a worker is running."""

    queued: set[str]
    attended: set[str]


class Gate:
    def __init__(self, model: SystemModel, dialect: Dialect) -> None:
        self._model, self._is_needed = model, dialect == "postgres"
        self._table = f"trax_gate_{hashlib.sha256(model.name.encode()).hexdigest()[:16]}"
        # A script takes no parameters. The builder admits only letters, digits, _ and - in a name.
        read = (
            "select version, shape, attended_until > {now} "
            f"from trax_system left join trax_effect on system = name where name = '{model.name}'"
        )
        self._read = Statement(read)
        self._lock = Statement(f"lock table {self._table} in exclusive mode")
        self.begin = Statement(
            f"begin isolation level serializable; lock table {self._table} in row share mode; "
            f"{_PREFER_INDEXES}; {read}",
            f"begin immediate; {read}",
        )

    def create(self) -> list[Query]:
        return [Statement(f"create table if not exists {self._table} ()")()] * self._is_needed

    def lock(self) -> Operation[None]:
        """Waits for the commits that are under way, and holds off others until this one ends."""
        if self._is_needed:
            yield self._lock()

    def join(self) -> Operation[Effects]:
        """What `begin` does, for a transaction that the host has begun."""
        if (yield sql.isolation()) == [("repeatable read",)]:
            message = "A commit needs a READ COMMITTED or SERIALIZABLE transaction."
            raise Refusal("internal-error", f"{message} This one is REPEATABLE READ.")
        yield from self.lock()
        # A serializable host took its snapshot before the lock. If a READ COMMITTED host has
        # committed since then, which Postgres would not notice, this write fails.
        yield sql.count_join(system=self._model.name)
        return (yield from self.look())

    def look(self) -> Operation[Effects]:
        return self.admit((yield self._read()))

    def admit(self, rows: Rows) -> Effects:
        """Reads what `begin` gave. Raises Refusal if a later release has migrated the records."""
        name, version = self._model.name, rows[0][0]
        if version != self._model.version:
            message = f"The records of {name} are now at version {version}. This release is older."
            raise Refusal("unavailable", message)
        return Effects(
            queued={shape for _, shape, _ in rows if shape},
            attended={shape for _, shape, is_attended in rows if is_attended},
        )
