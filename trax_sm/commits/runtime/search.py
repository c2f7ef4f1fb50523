"""Pages through the records that meet a condition, in bounded memory and with no snapshot."""

from collections import deque
from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

from trax_sm.commits.model import Condition
from trax_sm.commits.runtime.compiled import CompiledSystem, Formula
from trax_sm.commits.runtime.world import MissingRecord, View, World
from trax_sm.commits.storage.filters import Filter
from trax_sm.commits.storage.ordering import Ordering, Position
from trax_sm.commits.storage.tables import ORDER, ROOT
from trax_sm.persistence.database.statements import Query, Statement
from trax_sm.persistence.database.steps import Operation

PAGE = 10_000  # Ids fetched at once.
CHUNK = 200  # Records loaded and tested at once.

_GROWTH = 4  # A search that wants few records starts with a small page, and then multiplies it.
_TRIES = 3


class Candidate(NamedTuple):
    id: str
    position: Position


class Candidates:
    """The ids of the records that SQL cannot rule out, a chunk at a time.

    Records that are added after the first page is read are left out. Otherwise a tick whose rule
    creates its own subjects would never end.

    Args:
        after: Starts after this position in the ordering.
        newest: The age of the newest record to include, for resuming an earlier search.
        wanted: How many records the caller expects to need.
        also: A further test in SQL, whose parameters are `given`.
    """

    def __init__(
        self,
        system: CompiledSystem,
        condition: Condition,
        now: str,
        *,
        ordering: Ordering | None = None,
        after: Position | None = None,
        newest: int | None = None,
        wanted: int | None = None,
        also: str = "true",
        given: Mapping[str, object] = {},
    ) -> None:
        self._table = table = system.tables[condition.shape]
        found = Filter(condition.test, table, system.tables, now)
        self._where, self._given = f"{found.sql} and {also}", {**found.parameters, **given}
        self._ordering = ordering or Ordering(table)
        self._after, self.newest = after, newest
        self._size = min(wanted or PAGE, PAGE)
        self._fetched: deque[Candidate] = deque()
        self._has_more = True
        starts = {"id", *table.references}
        starts |= {
            fields[0] for shape, fields in system.indexes if shape == condition.shape and fields
        }
        # The database may walk the whole table in order of age and ignore a useful index. `_page`
        # prevents that by adding 0 to the age, unless so few are wanted that the walk may win.
        self._prefers_index = bool(not wanted and starts.intersection(found.index))

    @property
    def is_exhausted(self) -> bool:
        return not (self._has_more or self._fetched)

    def next_chunk(self) -> Operation[list[Candidate]]:
        """The next candidates, or an empty list when there are no more."""
        if self._has_more and not self._fetched:
            rows = yield self._page()
            self._fetched += (Candidate(id, self._ordering.position(at)) for id, _, *at in rows)
            self._has_more, self._size = len(rows) == self._size, min(self._size * _GROWTH, PAGE)
            if rows:
                self._after, self.newest = self._fetched[-1].position, self.newest or rows[0][1]
        return [self._fetched.popleft() for _ in range(min(CHUNK, len(self._fetched)))]

    def _page(self) -> Query:
        table, ordering = self._table.sql, self._ordering
        age = f"{ROOT}.{ORDER}{' + 0' if self._prefers_index else ''}"
        after, given = ordering.after(self._after, age) if self._after else ("true", {})
        bound = f"{age} <= :newest" if self.newest else "true"
        return Statement(
            f"select {ROOT}.id, (select max({ORDER}) from {table}), {ordering.selected} "
            f"from {table} as {ROOT} where {self._where} and {after} and {bound} "
            f"order by {ordering.sql(age)} limit {self._size}"
        )(**self._given, **given, newest=self.newest)


class Members:
    """The candidates that the engine confirms to meet the condition."""

    def __init__(
        self,
        system: CompiledSystem,
        condition: Condition,
        now: str,
        among: Candidates | None = None,
    ) -> None:
        self._tables, self._now = system.tables, now
        self._candidates = among or Candidates(system, condition, now)
        self._test = Formula(condition.test, condition.shape, system.model)

    @property
    def is_exhausted(self) -> bool:
        return self._candidates.is_exhausted

    def next_chunk(self) -> Operation[list[tuple[View, Position]]]:
        """The next members, or an empty list when there are no more."""
        while candidates := (yield from self._candidates.next_chunk()):
            positions = dict(candidates)
            if views := (yield from self._among(list(positions))):
                return [(view, positions[view.id]) for view in views]
        return []

    def _among(self, ids: list[str], tries: int = _TRIES) -> Operation[list[View]]:
        world = World(self._tables, self._now)
        views = yield from world.existing(self._test.shape, ids)
        try:
            holds = yield from world.evaluate(self._test, views)
        except (
            MissingRecord
        ):  # There is no snapshot, so what one refers to may have just been deleted.
            if tries == 1:
                raise
            return (yield from self._among(ids, tries - 1))
        return list(compress(views, holds))
