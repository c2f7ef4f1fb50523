"""One commit's worth of writes, and the subjects whose conditions it may have changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from trax_sm.commits.reads import Index, ListQuery, ReadRoute
from trax_sm.commits.runtime.world import View, ViewState, World, differing
from trax_sm.ir.values import JsonObject


@dataclass
class ChangeSet:
    """What an act or a body asks for."""

    created: list[View] = field(default_factory=list)
    assigned: dict[View, JsonObject] = field(default_factory=dict)
    deleted: dict[View, None] = field(default_factory=dict)


class RowWrite(NamedTuple):
    """A record's row before and after, with None where it is not there."""

    view: View
    old: JsonObject | None
    new: JsonObject | None


Writes: TypeAlias = Mapping[str, Sequence[RowWrite]]  # By shape.


def writes_of(
    change: ChangeSet, world: World, referrers: Mapping[str, Sequence[Index]]
) -> list[RowWrite]:
    """What the change comes to, once optional references to deleted records are made absent."""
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
    """The stored subjects that read what is about to be written, oldest first.

    It is enough to walk back in the state before the writes. If a subject's test goes differently
    after them, then all that it read up to the first difference, the route included, is unchanged.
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
    """Those who can be at the end of these owners' lines, before the writes or after them.

    Only a record that is written joins or leaves a line, so each brings one more within reach.
    """
    written = [write.view for write in writes.get(line.selection.shape, ()) if write.old]
    question = line._replace(most=len(written) + 1)
    return written + [view for owner in owners for view in world.answer(question, owner)]


def _seen(write: RowWrite, route: ReadRoute, fields: set[str]) -> Iterator[JsonObject]:
    """The versions of the row by which a reader on this route may notice the write."""
    _, old, new = write
    if old and new:
        if not fields.isdisjoint(differing(old, new)):
            yield from (old, new)
    elif old:
        yield old
    elif new and (route.anywhere or route.fields not in ((), ("id",))):  # No id leads to it yet.
        yield new
