"""Brings a database up to a system: its version, its tables, its nevers and its effects."""

import json
from collections.abc import Collection

from trax_sm.commits.model import NOW, Never
from trax_sm.commits.runtime.cascade import Runtime
from trax_sm.commits.runtime.migrating import Migrator
from trax_sm.commits.runtime.search import Members
from trax_sm.commits.storage.catalog import Catalog, Stored, digest, read_stored, refusal, sql
from trax_sm.ir.expressions import free_variables, nameless
from trax_sm.persistence.database import migrations
from trax_sm.persistence.database.steps import Operation, patiently
from trax_sm.persistence.database.transactions import transaction

_ATTEMPTS = 5  # Altering two tables can deadlock with a commit that uses both.
_BREACHES_SHOWN = 5


class Opening:
    def __init__(self, runtime: Runtime, effects: Collection[str]) -> None:
        self._runtime, self._program, self._effects = runtime, runtime.program, set(effects)
        self._model = model = runtime.program.model
        self._catalog = Catalog(model, self._program.tables, self._program.indexes)
        # Time alone can break a never that reads the clock, so no proof relies on one.
        self._nevers = {
            digest([each.condition.shape, nameless(each.condition.test)]): each
            for each in model.nevers
            if not model.shapes[each.condition.shape].transient
            and NOW not in free_variables(each.condition.test)
        }

    def run(self) -> Operation[None]:
        """Does all of it in one transaction, or raises StoreError having changed nothing."""
        yield from migrations.Schema("trax_sm.commits", self._program.dialect).migrate()
        # Looking first means that an up-to-date database needs no lock and no right to create.
        if not self._is_current((yield from read_stored(self._model))):
            yield from patiently(transaction(self._apply, attempts=_ATTEMPTS))

    def _is_current(self, stored: Stored) -> bool:
        return (
            stored.version == self._model.version
            and self._catalog.release in stored.releases
            and stored.nevers == sorted(self._nevers)
            and stored.effects >= self._effects
            and not self._catalog.additions(stored)
        )

    def _apply(self) -> Operation[None]:
        model, catalog, gate = self._model, self._catalog, self._program.gate
        yield migrations.sql.lock()
        stored = yield from read_stored(model)
        catalog.check_names(stored)
        for query in [] if stored.releases else gate.create():
            _ = yield query
        if is_migrating := stored.version != model.version:
            migrator = Migrator(self._program, catalog, stored, self._runtime.now())
            yield from gate.lock()
            yield from migrator.run()
            yield from self._record(releases=[], nevers=[])
            stored = yield from read_stored(model)
        for query in catalog.additions(stored, is_migrating=is_migrating):
            _ = yield query
        for name, never in self._nevers.items():
            if name not in stored.nevers:
                yield from self._require_obeyed(never)
        for shape in sorted(self._effects - stored.effects):
            yield sql.add_effect(system=model.name, shape=shape)
        # A never that this release lacks leaves the list, since its commits may now break it.
        yield from self._record({*stored.releases, catalog.release}, self._nevers)

    def _record(self, releases: Collection[str], nevers: Collection[str]) -> Operation[None]:
        yield sql.write_system(
            system=self._model.name,
            version=self._model.version,
            releases=json.dumps(sorted(releases)),
            nevers=json.dumps(sorted(nevers)),
        )

    def _require_obeyed(self, never: Never) -> Operation[None]:
        members = Members(self._program, never.condition, self._runtime.now())
        if breaches := (yield from members.next_chunk()):
            ids = ", ".join(view.id for view, _ in breaches[:_BREACHES_SHOWN])
            shape = never.condition.shape
            problem = f"The never {never.message!r} is broken by a stored {shape}, such as {ids}."
            remedy = "Mend those records, with an act or a migration, or narrow the never."
            raise refusal(self._model.name, [problem], remedy)
