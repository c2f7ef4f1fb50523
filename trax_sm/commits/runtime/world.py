"""A transaction's identity map: the records that it has loaded or written, for expressions to read.

A compiled expression is a plain function, and cannot wait for the database. So when it asks for a
row that is not loaded, the `World` notes what is wanted and answers with a guess, such as an empty
list. A result that involved a guess is thrown away. Everything that was wanted is then loaded in a
few queries, and the expression runs again.
"""

from __future__ import annotations

from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import count
from operator import attrgetter
from typing import Any, TypeAlias, TypeVar

from trax_sm.commits.reads import Index, ListQuery
from trax_sm.commits.storage.lists import can_select, members_of
from trax_sm.commits.storage.tables import Table
from trax_sm.engine import canonical_json
from trax_sm.ir.values import Json, JsonObject
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.database.steps import Operation

T = TypeVar("T")
A = TypeVar("A")

_Key: TypeAlias = tuple[Json, ...]

_by_order = attrgetter("order")
_AFTER_ALL_STORED = 2**63

SHORT = 100  # A list of records up to this long is read whole, whatever is wanted of it.
_MOST_TRIED = 8  # With more lists than this, it is cheaper to load them all in one query.


class MissingRecord(LookupError):
    """A field was read of a record that is not there."""


class ViewState(Enum):
    UNREAD = auto()  # Only its id is known.
    NEW = auto()  # Made by an act or a body, but not yet written.
    LIVE = auto()
    GONE = auto()  # Deleted, in which case it keeps its last row, or it never existed.


class View:
    """One record, as a transaction sees it. A compiled expression reads a field as `view[name]`.

    A world has one view of each record, so views are compared by identity. `order` sorts them by
    age.
    """

    __slots__ = ("id", "order", "row", "state", "table", "world")

    def __init__(self, world: World, table: Table, id: str) -> None:
        self.world, self.table, self.id = world, table, id
        self.state = ViewState.UNREAD
        self.row: JsonObject = {}
        self.order = 0

    @property
    def shape(self) -> str:
        return self.table.shape.name

    def __getitem__(self, name: str) -> Any:
        if name in self.row and name not in self.table.references:
            return self.row[name]
        if name == "id":
            return self.id
        if inverse := self.table.shape.inverses.get(name):
            return self.world.lookup(Index(inverse.shape, (inverse.field,)), (self.id,))
        value = self.read()[name]
        target = self.table.references.get(name)
        return self.world.view(target, value) if target and value is not None else value

    def read(self) -> JsonObject:
        """The record's row. If it is not loaded yet, this asks for it and raises MissingRecord."""
        if self.state is ViewState.UNREAD:
            self.world.want(self)
        if not self.row:
            raise MissingRecord(f"There is no {self.shape} {self.id}.")
        return self.row


class World:
    """The records of one transaction, with the writes that it has not yet sent.

    A write is held back until its table is searched, so most are sent together at the end.
    """

    def __init__(self, tables: Mapping[str, Table], now: str) -> None:
        self.tables = tables
        self.now = now
        self.guesses: list[object] = []  # Not empty if the running expression has used a guess.
        self._views: dict[tuple[str, str], View] = {}
        # The results of lookups, by shape, fields and values. Writes keep them up to date.
        self._groups: dict[str, dict[tuple[str, ...], dict[_Key, list[View]]]] = defaultdict(dict)
        # By shape, the ids that loaded records refer to.
        self._referred: dict[str, set[str]] = defaultdict(set)
        # What `_load` is to fetch next.
        self._wanted_shapes: set[str] = set()
        self._wanted_groups: dict[Index, set[_Key]] = defaultdict(set)
        self._wanted_if_short: dict[Index, set[_Key]] = defaultdict(set)
        self._wanted_answers: dict[tuple[ListQuery, str], None] = {}
        self._long: set[tuple[Index, _Key]] = set()  # The lists that were too long to load.
        # By shape, the answers about its lists. A write to the shape discards them.
        self._remembered: dict[str, dict[object, Any]] = defaultdict(dict)
        # By shape, each written record's row as the database still has it.
        self._unsaved: dict[str, dict[View, JsonObject | None]] = defaultdict(dict)
        self._orders = count(_AFTER_ALL_STORED)

    def view(self, shape: str, id: str) -> View:
        """The view of a record, which need not be loaded or even exist."""
        if (shape, id) not in self._views:
            self._views[shape, id] = View(self, self.tables[shape], id)
        return self._views[shape, id]

    def stage(self, shape: str, row: JsonObject) -> View:
        """The view of a new record. Searches do not find it until it is written."""
        view = self.view(shape, row["id"])
        view.state, view.row = ViewState.NEW, row
        self._note_references(view)
        return view

    def __getitem__(self, asked: Sequence[Any]) -> Any:
        """Serves the variables EVERY and RECORD of a compiled expression.

        It is asked for a record by shape and id, for a `ListQuery` of an owner, or for the records
        that a chain of indexes leads to from some values.
        """
        if isinstance(asked[0], str):
            return self.view(*asked)
        if isinstance(asked[0], ListQuery):
            return self.answer(asked[0], asked[1].id)
        (first, *later), *values = asked
        found = self.lookup(first, values)
        for index in later:
            groups = [self.lookup(index, (view.id,)) for view in found]
            found = sorted((view for group in groups for view in group), key=_by_order)
        return found

    def lookup(
        self, index: Index, values: Iterable[object], *, if_short: bool = False
    ) -> list[View]:
        """The live records whose fields have these values, oldest first. Do not change the list.

        With `if_short`, they may turn out to be too many to load, which `_is_long` then says.
        """
        columns = self.tables[index.shape].columns
        key = tuple(
            value.id if isinstance(value, View) else columns[name].key(value)
            for name, value in zip(index.fields, values, strict=True)
        )
        if index.fields == ("id",):
            return [] if key[0] is None else self._if_live(self.view(index.shape, key[0]))
        group = self._groups[index.shape].get(index.fields, {}).get(key)
        if group is None:
            if index.fields or not self.guesses:  # A guess is no reason to read a whole table.
                (self._wanted_if_short if if_short else self._wanted_groups)[index].add(key)
            self.guesses.append(index)
        return group or []

    def answer(self, query: ListQuery, owner: str) -> Any:
        """The length, an end or the whole of a list of the records that refer to `owner`.

        A short list is loaded and searched in memory. SQL answers for a long one, if it can.
        """
        selection, want, most = query
        shape, remembered = selection.shape, self._remembered[selection.shape]
        index = Index(shape, (selection.reference,))
        wants_every_row = want == "all" and selection.test is True
        may_ask_sql = not wants_every_row and can_select(selection, self.tables[shape])
        if may_ask_sql and self._is_long(index, owner):
            if (query, owner) not in remembered:
                self._wanted_answers[query, owner] = None
                self.guesses.append(query)
            return remembered.get((query, owner), 0 if want == "count" else [])
        chosen = self.lookup(index, (owner,), if_short=may_ask_sql)
        if chosen and selection.test is not True:
            if (selection, owner) not in remembered:
                remembered[selection, owner] = list(filter(selection.keeps, chosen))
            chosen = remembered[selection, owner]
        match want:
            case "count":
                return len(chosen)
            case "first":
                return chosen[:most]
            case "last":
                return chosen[-most:]
        return chosen

    def _is_long(self, index: Index, owner: str) -> bool:
        """Whether the records that refer to this one were too many, and are still not loaded."""
        loaded = self._groups[index.shape].get(index.fields, {})
        return (index, (owner,)) in self._long and (owner,) not in loaded

    def _if_live(self, view: View) -> list[View]:
        if view.state is ViewState.UNREAD:
            self.want(view)
        return [view] if view.state is ViewState.LIVE else []

    def want(self, view: View) -> None:
        """Asks for a record's row to be loaded, and marks the running expression as a guess."""
        self._referred[view.shape].add(view.id)
        self._wanted_shapes.add(view.shape)
        self.guesses.append(view)

    def evaluate(self, function: Callable[[A], T], arguments: Iterable[A]) -> Operation[list[T]]:
        """Calls the function for each argument, loading rows until no result rests on a guess.

        The function may run several times, so it must change nothing.
        """
        waiting = dict(enumerate(arguments))
        results: list[Any] = [None] * len(waiting)
        while True:
            for position, argument in list(waiting.items()):
                self.guesses.clear()
                try:
                    results[position] = function(argument)
                except Exception:
                    if not self.guesses:
                        raise
                if not self.guesses:
                    del waiting[position]
            if not waiting:
                return results
            yield from self._load()

    def evaluate_one(self, function: Callable[[], T]) -> Operation[T]:
        """As `evaluate`, for one function of no arguments."""
        [result] = yield from self.evaluate(lambda _: function(), [None])
        return result

    def existing(self, shape: str, ids: Iterable[str]) -> Operation[list[View]]:
        """Loads these records, and returns those that exist."""
        found = yield from self.evaluate(self._if_live, [self.view(shape, id) for id in ids])
        return [view for views in found for view in views]

    def _load(self) -> Operation[None]:
        while self._wanted_shapes:
            # This loads all the records of the shape that are referred to, since a loop would
            # otherwise ask for them one at a time.
            shape = self._wanted_shapes.pop()
            views = (self.view(shape, id) for id in self._referred.pop(shape))
            unread = [view for view in views if view.state is ViewState.UNREAD]
            query = self.tables[shape].select_among("id", [view.id for view in unread])
            yield from self.query_views(shape, query)
            for view in unread:
                if view.state is ViewState.UNREAD:
                    view.state = ViewState.GONE
        while self._wanted_if_short:
            index, keys = self._wanted_if_short.popitem()
            if index in self._wanted_groups or len(keys) > _MOST_TRIED:
                self._wanted_groups[index] |= keys
            else:
                yield from self._load_if_short(index, keys)
        while self._wanted_groups:
            yield from self._load_groups(*self._wanted_groups.popitem())
        while self._wanted_answers:
            (asked, owner), _ = self._wanted_answers.popitem()
            answer = yield from self._ask_sql(asked, owner)
            self._remembered[asked.selection.shape][asked, owner] = answer

    def _ask_sql(self, query: ListQuery, owner: str) -> Operation[int | list[View]]:
        selection, want, most = query
        table = self.tables[selection.shape]
        members = members_of(selection, table, owner)
        yield from self._save(selection.shape)
        if want == "count":
            [(count,)] = yield table.count_list(members)
            return int(count)
        select = table.select_list(members, None if want == "all" else most, newest=want == "last")
        found = yield from self.query_views(selection.shape, select)
        return found[::-1] if want == "last" else found

    def _load_if_short(self, index: Index, keys: set[_Key]) -> Operation[None]:
        shape, (reference,) = index
        yield from self._save(shape)
        most = SHORT * len(keys)
        rows = yield self.tables[shape].select_among(reference, [id for (id,) in keys], most + 1)
        if len(rows) > most:
            self._long.update((index, key) for key in keys)
        else:
            self._group(index, keys, self._views_of(shape, rows))

    def _load_groups(self, index: Index, keys: set[_Key]) -> Operation[None]:
        shape, fields = index
        table, found = self.tables[shape], []
        yield from self._save(shape)
        if len(fields) == 1 and fields[0] in table.references and (None,) not in keys:
            queries = [table.select_among(fields[0], [id for (id,) in keys])]
        else:
            queries = [table.select_equal(fields, key) for key in keys]
        for query in queries:
            found += yield from self.query_views(shape, query)
        self._group(index, keys, found)

    def _save(self, shape: str) -> Operation[None]:
        for query in self._writes(shape):
            _ = yield query

    def _group(self, index: Index, keys: set[_Key], found: list[View]) -> None:
        shape, fields = index
        groups = self._groups[shape].setdefault(fields, {})
        groups.update((key, []) for key in keys)
        for view in sorted(found, key=_by_order):
            # Outside a transaction, a record may have moved since the world first read it.
            if (key := tuple(view.row[name] for name in fields)) in keys:
                groups[key].append(view)

    def query_views(self, shape: str, query: Query) -> Operation[list[View]]:
        return self._views_of(shape, (yield query))

    def _views_of(self, shape: str, rows: Iterable[Sequence[Any]]) -> list[View]:
        views = []
        for stored in rows:
            view = self.view(shape, stored[1])
            if view.state is ViewState.UNREAD:
                view.order, view.row = view.table.decode(stored)
                view.state = ViewState.LIVE
                self._note_references(view)
            views.append(view)
        return views

    def _note_references(self, view: View) -> None:
        for name, target in view.table.references.items():
            if view.row[name] is not None:
                self._referred[target].add(view.row[name])

    def note_no_referrers(self, view: View, referrers: Iterable[Index]) -> None:
        """Notes that nothing refers to a new record yet, which saves asking the database."""
        for shape, fields in referrers:
            self._groups[shape].setdefault(fields, {})[view.id,] = []

    def write(self, view: View, row: JsonObject | None) -> None:
        """Inserts or updates the record, or with None deletes it."""
        old = view.row if view.state is ViewState.LIVE else None
        self._remembered.pop(view.shape, None)
        if old is None:
            view.order = next(self._orders)
        for fields, groups in self._groups[view.shape].items():
            left, joined = (r and groups.get(tuple(r[f] for f in fields)) for r in (old, row))
            if left is not joined:
                if isinstance(left, list):
                    left.remove(view)
                if isinstance(joined, list):
                    insort(joined, view, key=_by_order)
        view.state, view.row = (ViewState.LIVE, row) if row else (ViewState.GONE, view.row)
        if not view.table.shape.transient:
            self._unsaved[view.shape].setdefault(view, old)

    def unsaved(self) -> list[Query]:
        """The queries for the writes that have not been sent yet. Each is returned only once."""
        return [query for shape in sorted(self._unsaved) for query in self._writes(shape)]

    def _writes(self, shape: str) -> Iterator[Query]:
        table, saved = self.tables[shape], self._unsaved.pop(shape, {})
        live = [(view, old) for view, old in saved.items() if view.state is ViewState.LIVE]
        yield from table.insert([view.row for view, old in live if old is None])
        for view, old in live:
            if old and (changes := differing(old, view.row)):
                yield table.update(view.id, changes)
        if gone := [view.id for view, old in saved.items() if old and view.state is ViewState.GONE]:
            yield table.delete(gone)


def differing(old: JsonObject, new: JsonObject) -> JsonObject:
    """The fields of `new` that differ from `old`. They compare as JSON, where true is not 1."""
    return {
        name: value
        for name, value in new.items()
        if value is not old[name] and canonical_json(value) != canonical_json(old[name])
    }
