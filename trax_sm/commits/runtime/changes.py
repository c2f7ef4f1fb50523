"""Turns what a commit asks for into row writes, and finds the records that those may affect."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from trax_sm.commits.reads import Index, ListQuery, ReadRoute
from trax_sm.commits.runtime.world import View, ViewState, World, differing
from trax_sm.ir.values import JsonObject


@dataclass
class ChangeSet:
    """The records that an act or a rule's body asks to create, assign to and delete."""

    created: list[View] = field(default_factory=list)
    assigned: dict[View, JsonObject] = field(default_factory=dict)
    deleted: dict[View, None] = field(default_factory=dict)


class RowWrite(NamedTuple):
    """A record's row before and after a commit. None means that the record does not exist."""

    view: View
    old: JsonObject | None
    new: JsonObject | None


Writes: TypeAlias = Mapping[str, Sequence[RowWrite]]  # By shape.


def writes_of(
    change: ChangeSet, world: World, referrers: Mapping[str, Sequence[Index]]
) -> list[RowWrite]:
    """The writes that a change needs, including clearing optional references to what it deletes."""
    touched = dict.fromkeys([*change.created, *change.assigned, *change.deleted])
    for view in change.deleted:
        for index in referrers[view.shape]:
            if world.tables[index.shape].columns[index.fields[0]].nullable:
                touched.update(dict.fromkeys(world.lookup(index, (view.id,))))
    writes = []
    for view in touched:
        if view.state is ViewState.GONE:
            continue
        row = view.read() | change.assigned.get(view, {})
        for name, shape in view.table.references.items():
            if row[name] is not None and view.table.columns[name].nullable:
                target = world.view(shape, row[name])
                if target in change.deleted or target.state is ViewState.GONE:
                    row[name] = None
        old = view.row if view.state is ViewState.LIVE else None
        new = None if view in change.deleted else row
        if differing(old, new) if old and new else old or new:
            writes.append(RowWrite(view, old, new))
    return writes


def by_shape(writes: Sequence[RowWrite]) -> Writes:
    grouped = defaultdict(list)
    for write in writes:
        grouped[write.view.shape].append(write)
    return dict(grouped)


def affected(
    subject: str,
    reads: Mapping[ReadRoute, set[str]],
    line: ListQuery | None,
    writes: Writes,
    world: World,
) -> list[View]:
    """The stored records of `subject` whose condition reads a row that is about to be written.

    It walks each of the condition's routes backwards, from the written rows to the subjects, and
    returns them oldest first. `line` is given if only the record at one end of a list can meet the
    condition.

    It is enough to walk in the state before the writes. If a subject's test goes differently after
    them, then everything that it read up to the first difference is unchanged, and that includes
    the route to the written row.
    """
    found: set[View] = set()
    for route, fields in reads.items():
        rows = [row for write in writes.get(route.shape, ()) for row in _seen(write, route, fields)]
        while rows and route.parent:
            index = Index(route.parent.shape, route.parent_fields)
            keys = {tuple(row[name] for name in route.fields) for row in rows}
            if (
                line
                and route.parent == ReadRoute(subject)
                and index.fields == (line.selection.reference,)
            ):
                views = _near_the_end(line, [id for (id,) in keys if id], writes, world)
            else:
                views = [view for key in keys for view in world.lookup(index, key)]
            rows = [view.row for view in views]
            route = route.parent
        if rows and route.anywhere:
            return list(world.lookup(Index(subject, ()), ()))
        found.update(world.view(subject, row["id"]) for row in rows)
    return sorted(found, key=lambda view: view.order)


def _near_the_end(line: ListQuery, owners: list[str], writes: Writes, world: World) -> list[View]:
    """The records that can be at the wanted end of these owners' lists, before or after the writes.

    Only a written record can join or leave a list. So with n written records, only they and the n +
    1 records nearest to the end need to be tested.
    """
    written = [write.view for write in writes.get(line.selection.shape, ()) if write.old]
    question = line._replace(most=len(written) + 1)
    return written + [view for owner in owners for view in world.answer(question, owner)]


def _seen(write: RowWrite, route: ReadRoute, fields: set[str]) -> Iterator[JsonObject]:
    """The versions of a written row, old or new, through which this route may notice the write."""
    _, old, new = write
    if old and new:
        if not fields.isdisjoint(differing(old, new)):
            yield from (old, new)
    elif old:
        yield old
    elif new and (route.anywhere or route.fields not in ((), ("id",))):
        yield new  # A route by id cannot reach a new record, since nothing refers to it yet.
