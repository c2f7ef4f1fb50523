"""Runs the record migrations from the database's version of a system to the declared version."""

import json
from collections.abc import Mapping
from functools import partial

from trax_sm.commits.identity import id_of
from trax_sm.commits.migrations import MigrationStep
from trax_sm.commits.runtime.compiled import CompiledSystem
from trax_sm.commits.runtime.outbox import queue_of
from trax_sm.commits.storage.catalog import StoredSystem, TableCatalog, cannot_open, sql
from trax_sm.commits.storage.columns import quoted
from trax_sm.commits.storage.layout import Layout
from trax_sm.commits.storage.lineage import Lineage, follow_all
from trax_sm.commits.storage.rewriting import rewrite
from trax_sm.commits.storage.tables import table_name
from trax_sm.engine.models import to_json
from trax_sm.engine.validation import CONTEXT_ROOM
from trax_sm.ir.values import Json, JsonObject, NotJsonError, adopt
from trax_sm.persistence import StoreError
from trax_sm.persistence.database.statements import Query, Statement
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.effects.once import claim_key

_EMPTY_THE_QUEUE = (
    "Stop the earlier release's commits, and leave its worker running until `trax-sm jobs list` "
    "no longer shows those jobs. For one that keeps failing, record its outcome with `trax-sm "
    "effects resolve KEY`, or give it up with `trax-sm jobs dismiss ID`. Then open again."
)


class Migrator:
    """Plans the migration when it is made, and carries it out in `run`.

    It needs an open transaction, which must be rolled back if it raises StoreError.
    """

    def __init__(
        self, system: CompiledSystem, catalog: TableCatalog, stored: StoredSystem, now: str
    ) -> None:
        self._system, self._catalog, self._stored, self._now = system, catalog, stored, now
        self._name = system.model.name
        self._steps = self._pending_steps()
        if by_hand := [name for name, described in stored.shapes.items() if not described]:
            problems = [f"{name} has no description of its stored fields." for name in by_hand]
            raise cannot_open(self._name, problems, f"Open it with version {stored.version} first.")
        lineages, problems = follow_all(stored.shapes, self._steps, catalog.fields)
        if problems:
            raise cannot_open(self._name, problems, "Correct the migration.")
        self._lineages = {lineage.origin: lineage for lineage in lineages}

    def run(self) -> Operation[None]:
        changed = [each for each in self._lineages.values() if self._changes(each)]
        yield from self._require_empty_queue({each.origin for each in changed})
        yield from self._drop_indexes(changed)
        dropped = yield from self._rename_tables(changed)
        yield sql.forget_shapes(system=self._name)
        for lineage in self._lineages.values():
            yield from self._migrate_shape(lineage)
        for query in self._drop_tables(dropped) + self._move_effects():
            _ = yield query

    def _pending_steps(self) -> list[MigrationStep]:
        model, first = self._system.model, self._stored.version
        if first > model.version:
            problem = f"Its records are at version {first}, and this is version {model.version}."
            raise cannot_open(self._name, [problem], "A migration cannot be rolled back.")
        declared = {step.from_version: step for step in model.migrations}
        for version in range(first, model.version):
            if version not in declared:
                problem = (
                    f"Its records are at version {first}, and no step leads on from {version}."
                )
                remedy = f"Declare builder.migration(from_version={version})."
                raise cannot_open(self._name, [problem], remedy)
        return [declared[version] for version in range(first, model.version)]

    def _changes(self, lineage: Lineage) -> bool:
        """Whether the migration renames, drops or computes anything of this shape."""
        as_stored = {name: name for name in self._stored.shapes[lineage.origin]["fields"]}
        return (lineage.name, lineage.sources) != (lineage.origin, as_stored)

    def _require_empty_queue(self, changed: set[str]) -> Operation[None]:
        """Refuses to go on while a queued job may hold a copy of a record that would change.

        Such a copy cannot be migrated, since a retry must see the values of its first attempt.
        An act counts even if no record changes, since only its own version may commit it.
        """
        jobs = yield sql.jobs_with_records(queue=queue_of(self._name), claims=claim_key(""))
        if problems := [
            f"Jobs of {name} still hold records of version {self._stored.version}: {count:,}."
            for name, may_hold_others, count in jobs
            if may_hold_others or name in changed
        ]:
            raise cannot_open(self._name, problems, _EMPTY_THE_QUEUE)

    def _drop_indexes(self, changed: list[Lineage]) -> Operation[None]:
        """Drops the indexes of the changed tables, whose names a renamed table may need.

        A table that is dropped for good keeps its indexes until then, since SQLite uses them to
        check its foreign keys.
        """
        for lineage in changed:
            if lineage.name or lineage.origin in self._catalog.fields:
                for fields in self._stored.shapes[lineage.origin]["indexes"]:
                    yield self._old_layout(lineage).drop_index(fields)

    def _rename_tables(self, changed: list[Lineage]) -> Operation[list[str]]:
        """Renames tables, and returns those that are left to drop.

        Each goes through a temporary name, so that one shape may take the old name of another.
        """
        moving = {
            f"trax_moving_{at}": each for at, each in enumerate(changed) if each.name != each.origin
        }
        for spare, lineage in moving.items():
            yield self._old_layout(lineage).alter(f"rename to {spare}")
        for spare, lineage in moving.items():
            if lineage.name:
                table = quoted(table_name(self._name, lineage.name))
                yield Statement(f"alter table {spare} rename to {table}")()
        return [spare for spare, lineage in moving.items() if not lineage.name]

    def _migrate_shape(self, lineage: Lineage) -> Operation[None]:
        if (shape := lineage.name) is None:
            return
        dialect, stored = self._system.dialect, self._stored.shapes[lineage.origin]
        fields = {
            name: self._carried(stored["fields"][source], f"{shape}.{name}")
            if source
            else self._catalog.fields[shape][name]
            for name, source in lineage.sources.items()
        }
        new, indexes = Layout(self._name, shape, fields, dialect), stored["indexes"]
        if self._changes(lineage):
            compute = partial(self._compute, shape, lineage)
            yield from rewrite(self._old_layout(lineage), new, lineage.sources, compute, dialect)
            indexes = [[name] for name in new.targets]
        description = json.dumps({"fields": fields, "indexes": indexes})
        yield sql.describe(name=new.name, system=self._name, shape=shape, description=description)

    def _carried(self, field: JsonObject, path: str) -> JsonObject:
        """The description of a field that is kept. A reference takes its target's new name."""
        if "target" not in field:
            return field
        if target := self._lineages[field["target"]].name:
            return field | {"target": target}
        problem = f"{path} refers to {field['target']}, which is dropped."
        raise cannot_open(self._name, [problem], "Drop or compute that field too.")

    def _compute(
        self, shape: str, lineage: Lineage, id: str, old: Mapping[str, object]
    ) -> list[Json]:
        try:
            values = lineage.migrate(id, old)
        except Exception as error:
            problem = f"The migration raised {type(error).__name__} for the {shape} {id}."
            raise cannot_open(self._name, [problem], "Correct the migration.") from error
        return [self._admitted(shape, id, name, values[name]) for name in lineage.computed]

    def _admitted(self, shape: str, id: str, name: str, value: object) -> Json:
        """Validates a computed value, and returns it as it is stored."""

        def misfit(why: str) -> StoreError:
            problem = f"{shape}.{name} cannot hold what was computed for the record {id}: {why}"
            return cannot_open(self._name, [problem], "Correct the migration.")

        try:
            row = {name: adopt(id_of(value) or to_json(value), CONTEXT_ROOM - 1)}
        except NotJsonError as error:
            raise misfit(f"{error}.") from None
        field = self._system.model.shapes[shape].fields[name]
        if not field.target:
            if issues := self._system.check_field(shape, row, name, self._now):
                raise misfit(issues[0].message)
        elif not (isinstance(row[name], str) or (row[name] is None and field.optional)):
            raise misfit(f"Give the id of a {field.target}.")
        return row[name]

    def _drop_tables(self, tables: list[str]) -> list[Query]:
        """Postgres drops tables that refer to each other only in one statement."""
        together = self._system.dialect == "postgres" and tables
        return [
            Statement(f"drop table {t}")() for t in ([", ".join(tables)] if together else tables)
        ]

    def _move_effects(self) -> list[Query]:
        effects = self._stored.effects
        for step in self._steps:
            kept = effects - step.dropped - step.dropped_effects
            effects = {step.renamed.get(shape, shape) for shape in kept}
        return [
            *(sql.drop_effect(system=self._name, shape=s) for s in self._stored.effects - effects),
            *(sql.add_effect(system=self._name, shape=shape) for shape in effects),
        ]

    def _old_layout(self, lineage: Lineage) -> Layout:
        fields = self._stored.shapes[lineage.origin]["fields"]
        return Layout(self._name, lineage.origin, fields, self._system.dialect)
