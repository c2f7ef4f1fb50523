"""Brings a database up to date with a release: its version, tables, nevers and effects."""

import json
from collections.abc import Collection

from trax_sm.commits.model import Never
from trax_sm.commits.runtime.cascade import Runtime
from trax_sm.commits.runtime.links import link_queued_jobs
from trax_sm.commits.runtime.migrating import Migrator
from trax_sm.commits.runtime.nevers import NeverList
from trax_sm.commits.runtime.outbox import queue_of
from trax_sm.commits.runtime.search import Members
from trax_sm.commits.storage.catalog import (
    StoredSystem,
    TableCatalog,
    cannot_open,
    read_stored,
    sql,
)
from trax_sm.persistence.database import migrations
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.database.steps import Operation, patiently
from trax_sm.persistence.database.transactions import transaction

_ATTEMPTS = 5  # Altering two tables can deadlock with a commit that uses both.
_BREACHES_SHOWN = 5


class Opening:
    """One call of `System.open`. `effects` names the shapes whose new records are to be queued."""

    def __init__(self, runtime: Runtime, effects: Collection[str]) -> None:
        self._runtime, self._effects = runtime, set(effects)
        self._system, self._nevers = runtime.system, runtime.nevers
        self._model = runtime.system.model
        self._catalog = TableCatalog(self._model, self._system.tables, self._system.indexes)

    def run(self) -> Operation[None]:
        """Makes every change in one transaction, or raises StoreError having changed nothing."""
        yield from migrations.Schema("trax_sm.commits", self._system.dialect).migrate()
        # Looking first means that an up-to-date database needs no lock and no right to create.
        if not self._is_current((yield from read_stored(self._model))):
            yield from patiently(transaction(self._apply, attempts=_ATTEMPTS))

    def _is_current(self, stored: StoredSystem) -> bool:
        return (
            stored.version == self._model.version
            and self._catalog.release in stored.releases
            and self._nevers.are_enforced(stored.nevers)
            and stored.effects >= self._effects
            and not self._catalog.additions(stored)
        )

    def _apply(self) -> Operation[None]:
        model, catalog, lock = self._model, self._catalog, self._system.lock
        yield migrations.sql.lock()
        stored = yield from read_stored(model)
        catalog.check_names(stored)
        for query in [] if stored.releases else lock.create():
            _ = yield query
        has_unlinked_jobs = bool(stored.shapes and not stored.releases)  # 0.1.0 wrote it last.
        is_migrating = stored.version != model.version
        if is_migrating or not self._nevers.are_enforced(stored.nevers):
            # No commit may be under way while records are rewritten, or checked against a never.
            yield from lock.acquire_exclusive()
            stored = yield from read_stored(model)
        if is_migrating:
            yield from Migrator(self._system, catalog, stored, self._runtime.now()).run()
            yield self._write_releases([])
            yield sql.write_nevers(system=model.name, nevers="{}")
            stored = yield from read_stored(model)
        for query in catalog.additions(stored, is_migrating=is_migrating):
            _ = yield query
        if has_unlinked_jobs:
            kept = [table for table in self._system.tables.values() if not table.shape.transient]
            for query in link_queued_jobs(queue_of(model.name), kept):
                _ = yield query
        for shape in sorted(self._effects - stored.effects):
            yield sql.add_effect(system=model.name, shape=shape)
        yield self._write_releases({*stored.releases, catalog.release})
        if not self._nevers.are_enforced(stored.nevers):
            yield from self._enforce_nevers(stored.nevers)

    def _write_releases(self, releases: Collection[str]) -> Query:
        name, version = self._model.name, self._model.version
        return sql.write_system(system=name, version=version, releases=json.dumps(sorted(releases)))

    def _enforce_nevers(self, listed: NeverList) -> Operation[None]:
        for name, never in self._nevers.own.items():
            if name not in listed:
                yield from self._require_obeyed(never)
                yield self._nevers.store(name)
        nevers = json.dumps(self._nevers.after_opening(listed))
        yield sql.write_nevers(system=self._model.name, nevers=nevers)

    def _require_obeyed(self, never: Never) -> Operation[None]:
        members = Members(self._system, never.condition, self._runtime.now())
        if breaches := (yield from members.next_chunk()):
            ids = ", ".join(view.id for view, _ in breaches[:_BREACHES_SHOWN])
            shape = never.condition.shape
            problem = f"The never {never.message!r} is broken by a stored {shape}, such as {ids}."
            remedy = "Mend those records, with an act or a migration, or narrow the never."
            raise cannot_open(self._model.name, [problem], remedy)
