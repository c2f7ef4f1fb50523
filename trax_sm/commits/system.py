"""A built and proved commit system, ready to be opened on a store.

The code that runs commits is imported by the first `open`. A process that only declares a system,
as `trax-sm export` and a unit test of its shapes do, never loads a database driver or asyncio.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from trax_sm.commits.document import document_of
from trax_sm.commits.model import SystemModel, Verdict
from trax_sm.commits.verdicts import proved
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.settings import LEASE, RETRY_FOR, Terms

if TYPE_CHECKING:
    from trax_sm.commits.async_books import AsyncBooks
    from trax_sm.commits.books import Books
    from trax_sm.commits.handlers import RecordCall
    from trax_sm.persistence.store import AsyncStore, Store


class System:
    """A proved commit system, as `SystemBuilder.build` returns it.

    It holds no records. `open` gives its books in one database.

    Attributes:
        name: The system's name, which also starts the names of its tables.
        version: The version that its records are migrated to.
        warnings: The findings of the proofs that did not stop the build.
    """

    def __init__(
        self, model: SystemModel, verdict: Verdict, *, is_proved_here: bool = True
    ) -> None:
        self._declared = model
        self._own_verdict = verdict if is_proved_here else None
        self._model = replace(model, nevers=model.nevers + verdict.nevers)
        self.name = model.name
        self.version = model.version
        self.warnings = verdict.findings

    @property
    def ir(self) -> JsonObject:
        """The system as JSON, with everything that its proofs and its commits depend on."""
        return document_of(self._declared)

    def open(
        self,
        store: Store,
        clock: Callable[[], datetime] | None = None,
        *,
        effects: Mapping[type[Any], Callable[[RecordCall[Any]], object]] | None = None,
        lease: timedelta = LEASE,
        retry_for: timedelta = RETRY_FOR,
    ) -> Books:
        """Brings the database up to date with this release, and returns its books.

        In one transaction it runs any record migrations, adds missing tables, columns and indexes,
        and checks new nevers against the stored records.

        Args:
            store: What `open_store` returned.
            clock: Returns the time as an aware datetime. By default, the real time.
            effects: The handler of each shape that has an effect. It is given a `RecordCall` for
                each new record, and an act that it returns is committed once.
            lease: How long a job or an effect waits for a process that has died.
            retry_for: How long an effect with an unknown outcome is retried. After that, it waits
                for an operator.

        Raises:
            StoreError: If the database fails, or its records do not fit this release. Nothing has
                then been changed.
            DefinitionError: If a handler cannot be called, or is for no kept shape of the system.
        """
        from trax_sm.commits.books import open_books

        return open_books(self._model, store, clock, effects or {}, Terms.of(lease, retry_for))

    async def open_async(
        self,
        store: AsyncStore,
        clock: Callable[[], datetime] | None = None,
        *,
        effects: Mapping[type[Any], Callable[[RecordCall[Any]], object]] | None = None,
        lease: timedelta = LEASE,
        retry_for: timedelta = RETRY_FOR,
    ) -> AsyncBooks:
        """As `open`, for a store from `open_async_store`. The handlers may be async."""
        from trax_sm.commits.async_books import open_async_books

        terms = Terms.of(lease, retry_for)
        return await open_async_books(self._model, store, clock, effects or {}, terms)


def proof_of(system: System) -> tuple[SystemModel, Verdict]:
    """The system's declarations and their verdict, proved afresh if that came from a file."""
    return system._declared, system._own_verdict or proved(system._declared)
