"""The calls on the books that read, as operations that `Books` and `AsyncBooks` both run.

If SQL can express a whole condition, one query answers. Otherwise SQL rules out the records that it
can, and the engine tests the rest.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from trax_sm.authoring.models import types as t
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation import translate_value
from trax_sm.authoring.translation.terms import variable
from trax_sm.commits.lowering.conditions import lower_condition
from trax_sm.commits.model import SUBJECT, Condition
from trax_sm.commits.runtime.compiled import CompiledSystem, Formula
from trax_sm.commits.runtime.records import Records
from trax_sm.commits.runtime.search import Candidates, Members
from trax_sm.commits.runtime.world import World
from trax_sm.commits.storage.filters import Filter
from trax_sm.commits.storage.lock import SystemLock
from trax_sm.commits.storage.ordering import Ordering, Position
from trax_sm.commits.storage.tables import ROOT
from trax_sm.commits.vocabulary import SystemTranslation, shape_of
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import NotJsonError, adopt_text
from trax_sm.persistence.database.steps import Operation


class Finder:
    """Reads the records of one `find`, a chunk at a time. It sets `next` with the last chunk."""

    def __init__(
        self,
        members: Members,
        records: Records,
        lock: SystemLock,
        ordering: Ordering,
        limit: int | None,
    ) -> None:
        self._lock = lock
        self._members, self._records, self._ordering = members, records, ordering
        self._room = limit
        self._last: Position = ()
        self.is_done = False
        self.next: str | None = None

    def next_chunk(self) -> Operation[list[Any]]:
        found = yield from self._lock.checked(self._members.next_chunk())
        taken = found[: self._room]
        if taken:
            _, self._last = taken[-1]
        if self._room is not None:
            self._room -= len(taken)
        if len(found) > len(taken):  # Only a record past the limit shows that there is a next page.
            self.next = self._ordering.cursor(self._last)
        self.is_done = self._members.is_exhausted or self.next is not None
        return [self._records.make(view.shape, view.row) for view, _ in taken]


class Queries:
    """`get`, `find`, `exists`, `count` and `sum` are the operations behind those of `Books`."""

    def __init__(self, system: CompiledSystem, records: Records, now: Callable[[], str]) -> None:
        self._system, self._records, self._now = system, records, now
        self._model, self._lock = system.model, system.lock

    def condition(self, subject: object, test: object, location: Location) -> Condition:
        """Translates a caller's subject and condition."""
        lowered = lower_condition(subject, test, location, self._translation())
        self._require_kept(lowered.shape)
        return lowered

    def get(self, cls: type, id: str) -> Operation[Any]:
        shape = shape_of(cls, self._model.shapes).name
        self._require_kept(shape)
        try:
            ids = [adopt_text(id)]
        except NotJsonError:
            return None
        world = World(self._system.tables, self._now())
        found = yield from self._lock.checked(world.existing(shape, ids))
        return self._records.make(shape, found[0].row) if found else None

    def find(
        self,
        condition: Condition,
        order_by: str | Sequence[str],
        newest_first: bool,
        limit: int | None,
        after: str | None,
    ) -> Finder:
        if limit is not None and (type(limit) is not int or limit < 1):
            raise ValueError("limit must be a whole number, and at least 1.")
        system, now = self._system, self._now()
        ordering = Ordering(system.tables[condition.shape], order_by, newest_first=newest_first)
        start = None if after is None else ordering.read_cursor(after)
        candidates = Candidates(
            system, condition, now, ordering=ordering, after=start, wanted=limit and limit + 1
        )
        members = Members(system, condition, now, candidates)
        return Finder(members, self._records, self._lock, ordering, limit)

    def exists(self, condition: Condition) -> Operation[bool]:
        now = self._now()
        if (found := self._filter(condition, now)).is_exact:
            return bool((yield from self._select("1", condition, found, "limit 1")))
        first = Candidates(self._system, condition, now, wanted=1)
        members = Members(self._system, condition, now, first)
        return bool((yield from self._lock.checked(members.next_chunk())))

    def count(self, condition: Condition) -> Operation[int]:
        now, count = self._now(), 0
        if (found := self._filter(condition, now)).is_exact:
            return int((yield from self._select("count(*)", condition, found)))
        members = Members(self._system, condition, now)
        while chunk := (yield from members.next_chunk()):
            count += len(chunk)
        yield from self._lock.require_current()
        return count

    def sum(self, condition: Condition, function: object) -> Operation[Any]:
        """Translates `function` at once, while its variables still have the caller's values."""
        return self._sum(condition, *self._number(function, condition))

    def _sum(self, condition: Condition, value: Expression, type_: t.Type) -> Operation[Any]:
        now = self._now()
        found = self._filter(condition, now)
        if type_ == t.INT and found.is_exact and (term := found.integer(value)):
            total = yield from self._select(f"coalesce(sum({term}), 0)", condition, found)
            if isinstance(total, float):  # SQLite turns a product past 64 bits into a float.
                raise OverflowError("A value in this sum is too large.")
            return int(total)
        add: Callable[[list[Any]], Any] = sum if type_ == t.INT else math.fsum
        formula, subtotals = Formula(value, condition.shape, self._model), []
        members = Members(self._system, condition, now)
        while views := [view for view, _ in (yield from members.next_chunk())]:
            subtotals.append(add((yield from views[0].world.evaluate(formula, views))))
        yield from self._lock.require_current()
        return add(subtotals)

    def _number(self, function: object, condition: Condition) -> tuple[Expression, t.Type]:
        """Translates the value to sum as a whole number if it is one, and otherwise as a float."""
        record = [variable(SUBJECT, t.Model(self._model.shapes[condition.shape].cls))]

        def translated(type_: t.Type) -> tuple[Expression, t.Type]:
            return translate_value(function, record, type_, "A sum", self._translation()), type_

        with suppress(DefinitionError):
            return translated(t.INT)
        with blame(lambda: condition.location):
            return translated(t.FLOAT)

    def _filter(self, condition: Condition, now: str) -> Filter:
        tables = self._system.tables
        return Filter(condition.test, tables[condition.shape], tables, now)

    def _select(
        self, what: str, condition: Condition, found: Filter, rest: str = ""
    ) -> Operation[Any]:
        table = self._system.tables[condition.shape].sql
        text = f"select {what} from {table} as {ROOT} where {found.sql} {rest}"
        return self._lock.value(text, found.parameters)

    def _translation(self) -> SystemTranslation:
        return SystemTranslation(shapes=self._model.shapes, zone=self._model.zone, runs_once=True)

    def _require_kept(self, shape: str) -> None:
        if self._model.shapes[shape].transient:
            problem = f"{shape} is transient, so none is stored."
            raise DefinitionError(problem, "Look for the records that its rules create.")
