"""Finds what an expression reads, and rewrites it to read through indexes.

A search of `every(Shape)` for records with equal fields becomes a probe of an index. The search's
own test still runs on each record that the probe finds. So a probe may find too much, and is
correct as long as it misses nothing. A read of a record's list of others becomes a `ListQuery`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from trax_sm.authoring.translation.terms import is_simple, may_fail
from trax_sm.commits.conjuncts import bare, conjuncts
from trax_sm.commits.model import EVERY, NOW, RECORD, SUBJECT, ShapeModel
from trax_sm.commits.reads.held_records import DATA, HeldRecords, either, list_of, result_of
from trax_sm.commits.reads.routes import ORDER, Index, Probe, ReadRoute, ReadRoutes
from trax_sm.commits.reads.selections import (
    ListQuery,
    Selection,
    cheapened,
    line_of,
    query_in,
    query_node,
)
from trax_sm.ir.expressions import Expression, fields_read, free_variables, rebuild, walk

_SEARCHES = {"filter", "any", "all"}
_UNKEYED = {"json", "number"}  # The kinds of column that no index is made for.


_Planned: TypeAlias = tuple[Expression, HeldRecords]
_Names: TypeAlias = Mapping[str, _Planned]  # The planned expression that replaces each variable.
_Path: TypeAlias = tuple[tuple[str, str], ...]  # Each shape and field on the way to a column.

_NONE: ReadRoutes = frozenset()


@dataclass
class ReadPlan:
    """What `plan` found out about an expression.

    `expression` is the rewritten one, which the runtime runs. `reads` gives the fields that are
    read of the records on each route. `indexes` are those that its probes and queries need. If
    `line` is set, only the record at that end of a list can pass: see `line_of`.
    """

    expression: Expression = None
    reads: dict[ReadRoute, set[str]] = field(default_factory=dict)
    indexes: set[Index] = field(default_factory=set)
    line: ListQuery | None = None


def plan(
    expression: Expression,
    subject: str,
    shapes: Mapping[str, ShapeModel],
    others: Mapping[str, str] = {},
) -> ReadPlan:
    """Plans an expression whose subject is a record of the shape `subject`.

    `others` gives the shape of each further variable that holds a record. This raises
    DefinitionError, with no location, if a record is used in a way that cannot be followed.
    """
    routes = {name: ReadRoute(shape, anywhere=True) for name, shape in others.items()}
    routes[SUBJECT] = ReadRoute(subject)
    names = {
        name: (["var", name], HeldRecords(frozenset({route}))) for name, route in routes.items()
    }
    planner = _Planner(shapes)
    planner.plan.expression, _ = planner.visit(expression, names)
    planner.plan.line = line_of(planner.plan.expression, subject)
    return planner.plan


def _as_number(truth: str) -> Expression:
    """The expression that the translator writes when `sum` adds up a boolean variable."""
    return ["if", ["var", truth], 1, 0]


@dataclass(frozen=True)
class _SearchKey:
    """An equality that a search requires: the column at the end of `path` equals `value`.

    If `owners` is not empty, the value is the field `source` of a record on one of those routes.
    That ties the search to its subject, so a write to a searched record leads back to few subjects.
    """

    path: _Path
    value: Expression
    owners: ReadRoutes
    source: str


class _Planner:
    """Walks one expression, and fills in `plan` as it goes."""

    def __init__(self, shapes: Mapping[str, ShapeModel]) -> None:
        self.shapes = shapes
        self.plan = ReadPlan()

    def visit(self, node: Expression, names: _Names) -> _Planned:
        """The planned expression, and the records that its value may hold."""
        match node:
            case ["var", name]:
                return names.get(name, (node, DATA))
            case ["index", ["var", name], ["list", shape, _]] if name == RECORD:
                return node, HeldRecords(self._arrive(ReadRoute(shape, anywhere=True)))
            case ["get", ["var", name], shape] if name == EVERY:
                return self._search(shape, [])
            case ["get", owner, name]:
                return self._get(*self.visit(owner, names), name)
            case ["contains", ["map", name, items, each], item]:
                return self.visit(["any", name, items, ["eq", each, item]], names)
            case ["map", name, items, ["var", same]] if name == same:
                planned, held = self.visit(items, names)
                return planned, list_of(held.item)
            case ["sum", ["map", _, items, 1]]:
                return self.visit(["len", items], names)
            case ["sum", ["map", each, ["map", name, items, test], one]] if one == _as_number(each):
                return self.visit(["len", ["filter", name, items, test]], names)
            case ["let", name, value, body]:
                return self._let(name, value, body, names)
            case ["map" | "filter" | "any" | "all", _, _, _]:
                return self._loop(*node, names=names)
        operands: list[HeldRecords] = []

        def child(operand: Expression, _: str | None) -> Expression:
            planned, held = self.visit(operand, names)
            operands.append(held)
            return planned

        planned = cheapened(rebuild(node, child))
        if isinstance(node, list) and node[0] in ("index", "slice"):
            self._index_ends(planned)
        return planned, result_of(node, operands)

    def _let(self, name: str, value: Expression, body: Expression, names: _Names) -> _Planned:
        """Plans a `let`. A query is put in place of its name, so each use can be cheapened."""
        value, held = self.visit(value, names)
        if (found := query_in(value)) and is_simple(found[1]):
            return self.visit(body, {**names, name: (value, held)})
        body, result = self.visit(body, {**names, name: (["var", name], held)})
        return ["let", name, value, body], result

    def _loop(
        self, operator: str, name: str, items: Expression, body: Expression, *, names: _Names
    ) -> _Planned:
        """Plans a `map`, `filter`, `any` or `all`, as a probe or a query where it can."""
        match items:
            case ["get", ["var", every], shape] if every == EVERY and operator in _SEARCHES:
                keys = self._keys(name, shape, conjuncts(body, operator != "all"), names)
                items, held = self._search(shape, list(keys))
            case _:
                items, held = self.visit(items, names)
        planned, each = self.visit(body, {**names, name: (["var", name], held.item)})
        result = {"filter": list_of(held.item), "map": list_of(each)}.get(operator, DATA)
        if operator in ("filter", "any") and (chosen := self._chosen(name, items, body)):
            is_any = cheapened(["gt", cheapened(["len", chosen]), 0])
            return chosen if operator == "filter" else is_any, result
        return [operator, name, items, planned], result

    def _chosen(self, item: str, items: Expression, test: Expression) -> Expression | None:
        """A query for the items that pass, if the test reads only their own fields."""
        found = query_in(items)
        if not found or found[0].want != "all" or free_variables(test) != {item} or may_fail(test):
            return None
        (selection, *_), owner = found
        shape, read = self.shapes[selection.shape], fields_read(test, item)
        if read is None or not read <= shape.fields.keys():
            return None
        references = [["get", ["var", item], name] for name in read if shape.fields[name].target]
        uses = sum(node in references for node in walk(test))
        nulls = sum(
            n[0] in ("eq", "ne") and n[1] in references and n[2] is None for n in walk(test)
        )
        if uses > nulls:  # The test does more with a reference than ask whether it is absent.
            return None
        return query_node(ListQuery(selection.narrowed(item, test, shape)), owner)

    def _index_ends(self, planned: Expression) -> None:
        """A list that is read by position gets an index that has its ends at hand."""
        if found := query_in(planned) or query_in(planned[1]):
            selection, want, _ = found[0]
            if want != "all":
                fields = (selection.reference, *(selection.equal or ()), ORDER)
                self.plan.indexes.add(Index(selection.shape, fields))

    def _get(self, owner: Expression, held: HeldRecords, name: str) -> _Planned:
        """Plans `owner.name`, which becomes a query if it is a list of other records."""
        result = either([held.part(name), *(self._read(route, name) for route in held.routes)])
        shapes = {route.shape for route in held.routes}
        if held.is_record and len(shapes) == 1:
            inverse = self.shapes[shapes.pop()].inverses.get(name)
            if inverse:
                return query_node(ListQuery(Selection(inverse.shape, inverse.field)), owner), result
        return ["get", owner, name], result

    def _read(self, route: ReadRoute, name: str) -> HeldRecords:
        """Notes a read of `name` on a route, and returns the records that it leads to."""
        shape = self.shapes[route.shape]
        if inverse := shape.inverses.get(name):
            others = self._arrive(ReadRoute(inverse.shape, route, ("id",), (inverse.field,)))
            return list_of(HeldRecords(others))
        if stored := shape.fields.get(name):
            self.plan.reads.setdefault(route, set()).add(name)
            if stored.target:
                target = self._arrive(ReadRoute(stored.target, route, (name,), ("id",)))
                return HeldRecords(target, null=stored.optional)
        return DATA

    def _arrive(self, *routes: ReadRoute) -> ReadRoutes:
        """Notes that routes are followed, which reads the fields that they join on."""
        for route in routes:
            self.plan.reads.setdefault(route, set()).update(route.fields)
        return frozenset(routes)

    def _search(self, shape: str, keys: list[_SearchKey]) -> _Planned:
        """Plans a search of a shape as a probe. With no keys, the probe finds every record.

        It prefers a key that ties the search to its subject, and then the shortest path. Other keys
        on the same record join that one in the index.
        """
        best = min(keys, key=lambda key: (not key.owners, len(key.path)), default=None)
        chosen: dict[str, _SearchKey] = {}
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
        starts = [
            ReadRoute(first.shape, owner, tuple(tied.values()), tuple(tied)) for owner in owners
        ]
        routes = self._arrive(*starts or [ReadRoute(first.shape, anywhere=True)])
        for route in routes:
            self.plan.reads[route].update(first.fields)
        for index in later:
            routes = self._arrive(
                *(ReadRoute(index.shape, r, ("id",), index.fields) for r in routes)
            )
        values = (key.value for key in chosen.values())
        probe: Probe = (first, *later)
        return ["index", ["var", EVERY], ["list", ["const", probe], *values]], list_of(
            HeldRecords(routes)
        )

    def _keys(
        self, item: str, shape: str, tests: Iterator[tuple[Expression, bool]], names: _Names
    ) -> Iterator[_SearchKey]:
        """The equalities among `tests` that an index could look up, for the variable `item`."""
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
        """The references from the item to a column that can be indexed, if `node` reads one."""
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
    ) -> Iterator[_SearchKey]:
        """Yields the key for one equality, if its value can be worked out with no fault.

        A probe works the value out before the search's test runs. An earlier part of that test may
        have been there to prevent a fault, so a value that could fail is no key.
        """
        match value:
            case ["get", owner, name] if (safe := self._unfailing(value, names)) is not None:
                owners = self.visit(owner, names)[1].routes
                sources = (self.shapes[route.shape].fields.get(name) for route in owners)
                is_keyed = not any(source and source.kind in _UNKEYED for source in sources)
                yield _SearchKey(path, safe, owners if is_keyed else _NONE, name)
            case ["var", name]:
                # Only a record's id leads back to the subject, and an absent one has none.
                column = self.shapes[path[-1][0]].fields.get(path[-1][1])
                planned, held = self.visit(value, names)
                is_keyed = searched[0] == "var" or bool(
                    column and column.target and not (held.null and column.optional)
                )
                yield _SearchKey(
                    path, planned, held.routes if is_keyed and held.is_record else _NONE, "id"
                )
            case ["dateOf" | "dateIn" | "index", ["var", name], *_] if name in (NOW, RECORD):
                yield _SearchKey(path, value, _NONE, "")
            case None | int() | str():
                yield _SearchKey(path, value, _NONE, "")

    def _unfailing(self, node: Expression, names: _Names) -> Expression | None:
        """Rewrites a path through records to give null at an absent reference, not fail.

        It returns None if the node is not such a path.
        """
        match node:
            case ["var", _]:
                return node
            case ["get", owner, name] if (held := self.visit(owner, names)[1]).is_record:
                shapes = (self.shapes[route.shape] for route in held.routes)
                stored = name == "id" or all(name in shape.fields for shape in shapes)
                if stored and (safe := self._unfailing(owner, names)) is not None:
                    return ["if", ["eq", safe, None], None, ["get", safe, name]]
        return None
