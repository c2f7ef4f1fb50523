"""What an expression reads, and by which routes from its subject.

Planning also turns each search of `every(Shape)` for equal fields into a probe of an index. The
search's own test still runs on what the probe finds, so a probe only has to miss nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from trax_sm.commits.conjuncts import bare, conjuncts
from trax_sm.commits.model import EVERY, NOW, RECORD, SUBJECT, SystemModel
from trax_sm.commits.reads.routes import Index, Probe, Route, Routes
from trax_sm.ir.expressions import Expression, free_variables, rebuild

# The operators whose value may hold records that their operands held.
_CARRIERS = {"if", "list", "concat", "index", "slice", "step", "flatten", "enumerate"}
_CARRIERS |= {"object", "merge", "entries", "fromEntries"}
_SEARCHES = {"filter", "any", "all"}
_UNKEYED = {"json", "number"}  # Kinds of column that are never looked up.


_Names: TypeAlias = Mapping[str, Routes]
_Path: TypeAlias = tuple[tuple[str, str], ...]  # Each shape and field on the way to a column.

_NONE: Routes = frozenset()


@dataclass
class Plan:
    """`reads` gives the fields read of the records on each route. `indexes` serve the probes."""

    expression: Expression = None
    reads: dict[Route, set[str]] = field(default_factory=dict)
    indexes: set[Index] = field(default_factory=set)


def plan(
    expression: Expression, subject: str, model: SystemModel, others: Mapping[str, str] = {}
) -> Plan:
    """`others` gives the shape of each further variable that holds a record."""
    names = {name: frozenset({Route(shape, anywhere=True)}) for name, shape in others.items()}
    planner = _Planner(model)
    planner.plan.expression, _ = planner.visit(
        expression, names | {SUBJECT: frozenset({Route(subject)})}
    )
    return planner.plan


def _lists_records(items: Expression) -> bool:
    """Whether a list that holds records holds nothing else, being an inverse or part of one."""
    match items:
        case ["filter", _, inner, _]:
            return _lists_records(inner)
        case ["get", _, _]:
            return True
    return False


@dataclass(frozen=True)
class _Key:
    """A searched record's field, at the end of `path`, and the value that it must equal.

    The value is the field `source` of a record on one of the routes `owners`, if there are any.
    """

    path: _Path
    value: Expression
    owners: Routes
    source: str


class _Planner:
    def __init__(self, model: SystemModel) -> None:
        self.shapes = model.shapes
        self.plan = Plan()
        self._present = {SUBJECT}  # The variables in scope that are never null.

    def visit(self, node: Expression, names: _Names) -> tuple[Expression, Routes]:
        """The planned expression, and the routes of the records that its value may hold."""
        match node:
            case ["var", name]:
                return node, names.get(name, _NONE)
            case ["index", ["var", name], ["list", shape, _]] if name == RECORD:
                return node, self._arrive(Route(shape, anywhere=True))
            case ["get", ["var", name], shape] if name == EVERY:
                return self._search(shape, [])
            case ["get", owner, name]:
                planned, routes = self.visit(owner, names)
                found = (self._read(route, name) for route in routes)
                return ["get", planned, name], _NONE.union(*found)
            case ["contains", ["map", name, items, each], item]:
                return self.visit(["any", name, items, ["eq", each, item]], names)
            case ["let" | "map" | "filter" | "any" | "all", _, _, _]:
                return self._binder(*node, names=names)
        held: set[Route] = set()

        def child(operand: Expression, _: str | None) -> Expression:
            planned, routes = self.visit(operand, names)
            held.update(routes)
            return planned

        planned = rebuild(node, child)
        return planned, frozenset(held) if held and node[0] in _CARRIERS else _NONE

    def _binder(
        self, operator: str, name: str, value: Expression, body: Expression, *, names: _Names
    ) -> tuple[Expression, Routes]:
        is_present = operator != "let" and _lists_records(value)
        match value:
            case ["get", ["var", every], shape] if every == EVERY and operator in _SEARCHES:
                keys = self._keys(name, shape, conjuncts(body, operator != "all"), names)
                value, items = self._search(shape, list(keys))
            case _:
                value, items = self.visit(value, names)
        outer = self._present
        self._present = outer | {name} if is_present else outer - {name}
        body, results = self.visit(body, {**names, name: items})
        self._present = outer
        held = {"filter": items, "let": results, "map": results}.get(operator, _NONE)
        return [operator, name, value, body], held

    def _read(self, route: Route, name: str) -> Routes:
        shape = self.shapes[route.shape]
        if inverse := shape.inverses.get(name):
            return self._arrive(Route(inverse.shape, route, ("id",), (inverse.field,)))
        if stored := shape.fields.get(name):
            self.plan.reads.setdefault(route, set()).add(name)
            if stored.target:
                return self._arrive(Route(stored.target, route, (name,), ("id",)))
        return _NONE

    def _arrive(self, *routes: Route) -> Routes:
        for route in routes:
            self.plan.reads.setdefault(route, set()).update(route.fields)
        return frozenset(routes)

    def _search(self, shape: str, keys: list[_Key]) -> tuple[Expression, Routes]:
        """Probes by the key that best ties the search to its subject, and by its neighbours."""
        best = min(keys, key=lambda key: (not key.owners, len(key.path)), default=None)
        chosen: dict[str, _Key] = {}
        for key in [best, *keys] if best else ():
            if best and key.path[:-1] == best.path[:-1]:
                chosen.setdefault(key.path[-1][1], key)
        if "id" in chosen:
            chosen = {"id": chosen["id"]}
        first = Index(best.path[-1][0] if best else shape, tuple(chosen))
        later = [
            Index(holder, (name,)) for holder, name in reversed(best.path[:-1] if best else ())
        ]
        self.plan.indexes.add(first)

        owners = next(iter(chosen.values())).owners if chosen else _NONE
        tied = {name: key.source for name, key in chosen.items() if key.owners == owners}
        starts = [Route(first.shape, owner, tuple(tied.values()), tuple(tied)) for owner in owners]
        routes = self._arrive(*starts or [Route(first.shape, anywhere=True)])
        for route in routes:
            self.plan.reads[route].update(first.fields)
        for index in later:
            routes = self._arrive(*(Route(index.shape, r, ("id",), index.fields) for r in routes))
        values = (key.value for key in chosen.values())
        probe: Probe = (first, *later)
        return ["index", ["var", EVERY], ["list", ["const", probe], *values]], routes

    def _keys(
        self, item: str, shape: str, tests: Iterator[tuple[Expression, bool]], names: _Names
    ) -> Iterator[_Key]:
        for test, truth in tests:
            match test:
                case ["eq", left, right] if truth:
                    sides = [(bare(left), bare(right)), (bare(right), bare(left))]
                case _:
                    sides = [(test, truth)]
            for searched, value in sides:
                path = self._path(searched, item, shape)
                if path and item not in free_variables(value):
                    yield from self._key(path, searched, value, names)

    def _path(self, node: Expression, item: str, shape: str) -> _Path | None:
        """The path from the item to a column, if `node` is one."""
        steps: list[str] = []
        while isinstance(node, list) and node[0] == "get":
            node, steps = node[1], [node[2], *steps]
        path: list[tuple[str, str]] = []
        here: str | None = shape
        for step in steps or ["id"]:
            stored = self.shapes[here].fields.get(step) if here else None
            if not here or not (step == "id" or (stored and stored.kind not in _UNKEYED)):
                return None
            path.append((here, step))
            here = stored.target if stored else None
        return tuple(path) if node == ["var", item] else None

    def _key(
        self, path: _Path, searched: Expression, value: Expression, names: _Names
    ) -> Iterator[_Key]:
        """Only a value that cannot fail will do, since it is worked out ahead of the test."""
        match value:
            case ["get", owner, name] if (safe := self._unfailing(value, names)) is not None:
                owners = self.visit(owner, names)[1]
                sources = (self.shapes[route.shape].fields.get(name) for route in owners)
                is_keyed = not any(source and source.kind in _UNKEYED for source in sources)
                yield _Key(path, safe, owners if is_keyed else _NONE, name)
            case ["var", name]:
                # Only a record's id leads back to the subject, and an absent one has none.
                column = self.shapes[path[-1][0]].fields.get(path[-1][1])
                is_keyed = searched[0] == "var" or bool(
                    column and column.target and (name in self._present or not column.optional)
                )
                yield _Key(path, value, self.visit(value, names)[1] if is_keyed else _NONE, "id")
            case ["dateOf" | "dateIn" | "index", ["var", name], *_] if name in (NOW, RECORD):
                yield _Key(path, value, _NONE, "")
            case None | int() | str():
                yield _Key(path, value, _NONE, "")

    def _unfailing(self, node: Expression, names: _Names) -> Expression | None:
        """A path through records, which gives null where it meets an absent reference."""
        match node:
            case ["var", _]:
                return node
            case ["get", owner, name] if routes := self.visit(owner, names)[1]:
                stored = name == "id" or all(name in self.shapes[r.shape].fields for r in routes)
                if stored and (safe := self._unfailing(owner, names)) is not None:
                    return ["if", ["eq", safe, None], None, ["get", safe, name]]
        return None
