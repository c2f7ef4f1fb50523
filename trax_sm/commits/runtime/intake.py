"""Takes in an act: flattens it and its parts into rows, validates them, and commits them."""

from collections.abc import Iterator
from typing import NamedTuple

from trax_sm.commits.identity import UNCOMMITTED, id_of
from trax_sm.commits.model import Inverse, ShapeModel, SystemModel
from trax_sm.commits.runtime.cascade import Cascade
from trax_sm.commits.runtime.changes import ChangeSet
from trax_sm.commits.runtime.compiled import CompiledSystem, new_id
from trax_sm.engine import Issue
from trax_sm.engine.models import to_json
from trax_sm.engine.results import Refusal
from trax_sm.engine.validation import CONTEXT_ROOM, MAX_ISSUES
from trax_sm.ir.values import MAX_DEPTH, JsonObject, NotJsonError, Path, adopt
from trax_sm.persistence.database.steps import Operation


class Arrival(NamedTuple):
    """The row of an act or of one of its parts. `path` locates it in the act, for issues."""

    shape: str
    row: JsonObject
    path: Path


def unpack(act: object, model: SystemModel) -> list[Arrival]:
    """The act and then its parts, each with a new id. Raises Refusal if it is not a valid act."""
    if isinstance(act, type):
        raise Refusal("malformed", f"{act.__name__} is a class. Call it to make an act.")
    shape = model.shapes.get(type(act).__name__)
    if shape is None or shape.cls is not type(act) or not shape.act:
        raise Refusal("malformed", f"A {type(act).__name__} is not an act of {model.name}.")
    lists = (each for owner in model.shapes.values() for each in owner.inverses.values())
    if shape.transient and any(each.parts and each.shape == shape.name for each in lists):
        raise Refusal("malformed", f"A {shape.name} arrives only as a part of another act.")
    return list(_unpacked(act, shape, (), {}, model))


def _unpacked(
    record: object, shape: ShapeModel, path: Path, owner: JsonObject, model: SystemModel
) -> Iterator[Arrival]:
    if type(record) is not shape.cls or id_of(record) is not None:
        raise _refusal(path, "type", f"Give a new {shape.name}, which has not been committed.")
    if len(path) > MAX_DEPTH:
        raise _refusal(path, "type", "The parts are nested too deeply.")
    given = vars(record)
    row = {name: value for name, value in given.items() if name not in shape.inverses}
    for name, field in shape.fields.items():
        value = row.get(name)
        if name in owner:
            if value is not None and id_of(value) != UNCOMMITTED:
                raise _refusal((*path, name), "type", "Leave this out: a part is its act's.")
        elif field.target and value is None and field.optional:
            row[name] = None
        elif field.target:
            if type(value) is not model.shapes[field.target].cls or not id_of(value):
                raise _refusal((*path, name), "reference", f"Give a stored {field.target}.")
            row[name] = id_of(value)
    try:
        row = adopt(to_json(row | owner | {"id": new_id()}), CONTEXT_ROOM)
    except NotJsonError as error:
        raise _refusal((*path, *error.path), "type", f"This cannot be stored: {error}.") from None
    yield Arrival(shape.name, row, path)
    for name, inverse in shape.inverses.items():
        for position, part in enumerate(_listed(given.get(name, []), inverse, path)):
            at, back = (*path, name, position), {inverse.field: row["id"]}
            yield from _unpacked(part, model.shapes[inverse.shape], at, back, model)


def _listed(value: object, inverse: Inverse, path: Path) -> list[object]:
    if not isinstance(value, list):
        raise _refusal((*path, inverse.name), "type", f"Give a list of {inverse.shape}.")
    if value and not inverse.parts:
        raise _refusal((*path, inverse.name), "type", "Leave this out: it lists other records.")
    return value


def check_values(arrivals: list[Arrival], system: CompiledSystem, now: str) -> None:
    """Fills in the rows' defaults. Raises Refusal, with the issues, if a value is not valid."""
    issues: list[Issue] = []
    for shape, row, path in arrivals:
        if len(issues) < MAX_ISSUES:
            issues += system.check(shape, row, now, tuple(path))
    if issues:
        raise _malformed(issues)


def commit(arrivals: list[Arrival], cascade: Cascade) -> Operation[None]:
    """Checks that every reference leads to a record, and then commits the rows."""
    world = cascade.world
    created = [world.stage(shape, row) for shape, row, _ in arrivals]
    arriving = {view.id for view in created}
    references = [
        (target, view.row[name], (*arrival.path, name))
        for view, arrival in zip(created, arrivals, strict=True)
        for name, target in view.table.references.items()
        if view.row[name] is not None and view.row[name] not in arriving
    ]
    found = set()
    for shape in dict.fromkeys(target for target, _, _ in references):
        ids = {id for target, id, _ in references if target == shape}
        if not world.tables[shape].shape.transient:
            found |= {(shape, view.id) for view in (yield from world.existing(shape, ids))}
    if dangling := [
        Issue(path, "reference", f"There is no such {target}.")
        for target, id, path in references
        if (target, id) not in found
    ]:
        raise _malformed(dangling)
    yield from cascade.arrive(ChangeSet(created))


def _refusal(path: Path, code: str, message: str) -> Refusal:
    return _malformed([Issue(path, code, message)])


def _malformed(issues: list[Issue]) -> Refusal:
    where = ".".join(map(str, issues[0].path))
    message = f"{where}: {issues[0].message}" if where else issues[0].message
    return Refusal("malformed", message, tuple(issues[:MAX_ISSUES]))
