"""Turns rows into the read-only records that callers get, and serves those records' lazy reads."""

from collections.abc import Callable
from copy import copy
from datetime import timedelta
from types import FunctionType
from typing import Any, NamedTuple

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.instances import read_value
from trax_sm.authoring.translation.inlining import inline
from trax_sm.authoring.translation.scope import Scope
from trax_sm.authoring.translation.terms import variable
from trax_sm.commits.identity import make_record
from trax_sm.commits.model import EVERY, NOW, SUBJECT
from trax_sm.commits.results import Accepted, Firing
from trax_sm.commits.runtime.cascade import Cascade
from trax_sm.commits.runtime.compiled import CompiledSystem, Formula
from trax_sm.commits.runtime.readings import read_once
from trax_sm.commits.runtime.world import View, ViewState, World, differing
from trax_sm.commits.shapes import Shape
from trax_sm.commits.storage.catalog import digest
from trax_sm.commits.vocabulary import SystemTranslation
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import free_variables
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.steps import Operation


class _Question(NamedTuple):
    """Something to read of a record. `name` identifies it in every process, for `read_once`."""

    name: str
    read: Callable[[View], object]
    type: t.Type = t.JSON


class Records:
    """Makes records, and is their `RecordReader`. `run` runs an operation and waits for it."""

    def __init__(
        self, run: Callable[[Operation[Any]], Any], system: CompiledSystem, now: Callable[[], str]
    ) -> None:
        self._run, self._system, self._now = run, system, now
        self._shapes = system.model.shapes
        self._formulas: dict[tuple[str, object], _Question | None] = {}
        self._claim: str | None = None

    def remembered_for(self, claim: str) -> "Records":
        """A reader that gives every attempt under this claim the values that the first one read."""
        remembering = copy(self)
        remembering._claim = claim
        return remembering

    def make(self, shape: str, row: JsonObject) -> Any:
        """The record of a row. A reference is a stand-in that is loaded when it is first read."""
        values: dict[str, object] = {}
        for name, field in self._shapes[shape].fields.items():
            value = row[name]
            if field.target and value is not None:
                values[name] = make_record(self._shapes[field.target].cls, value, {}, self)
            else:
                values[name] = read_value(field.type, value)
        return make_record(self._shapes[shape].cls, row["id"], values, self)

    def accepted(self, cascade: Cascade) -> Accepted:
        """The result of a transaction that has committed."""
        views = dict.fromkeys([*cascade.before, *(due.subject for due in cascade.trace)])
        records = {view: self.make(view.shape, view.row) for view in views}
        trace = [Firing(rule.rule.name, records[subject]) for rule, subject in cascade.trace]
        accepted = Accepted([], [], [], trace)
        for view, old in cascade.before.items():
            if old is None and view.state is ViewState.LIVE and not view.table.shape.transient:
                accepted.created.append(records[view])
            elif old and view.state is ViewState.GONE:
                accepted.deleted.append(records[view])
            elif old and differing(old, view.row):
                accepted.changed.append(records[view])
        return accepted

    def attribute(self, record: Shape, name: str) -> object:
        """Reads an inverse, or loads the fields of a record that a reference led to."""
        shape = self._shapes[type(record).__name__]
        if name in shape.inverses:
            return self._ask(record, _Question(name, lambda view: view[name]))
        vars(record).update(vars(self._ask(record, _Question("", _loaded))))
        return vars(record)[name]

    def compute(self, record: Shape, function: Callable[[Any], object]) -> object:
        """Evaluates a property's or a refinement's function for a stored record."""
        key = type(record).__name__, function
        if key not in self._formulas:
            self._formulas[key] = self._formula(*key)
        found = self._formulas[key]
        return self._ask(record, found) if found else function(record)

    def _formula(self, shape: str, function: object) -> _Question | None:
        """Compiles the function if it reads the clock or `every`. Any other runs as Python."""
        if not isinstance(function, FunctionType):
            return None
        scope = Scope(
            SystemTranslation(shapes=self._shapes, zone=self._system.model.zone), (), {}, {}
        )
        try:
            term = inline(
                function, [variable(SUBJECT, t.Model(self._shapes[shape].cls))], {}, scope
            )
        except DefinitionError:  # A property that no rule uses is free to be any Python.
            return None
        if free_variables(term.expression).isdisjoint((NOW, EVERY)):
            return None
        formula = Formula(term.expression, shape, self._system.model)
        return _Question(digest(term.expression), formula, term.type)

    def _ask(self, record: Shape, question: _Question) -> Any:
        world = World(self._system.tables, self._now())
        view = world.view(type(record).__name__, record.id)
        if view.table.shape.transient:
            raise LookupError(f"A {view.shape} is transient, so there is no more of it to read.")
        reading = self._system.lock.checked(world.evaluate_one(lambda: question.read(view)))
        if self._claim:
            reading = read_once(self._claim, f"{view.id}.{question.name}", world, reading)
        return self._typed(question.type, self._run(reading))

    def _typed(self, type_: t.Type, value: Any) -> object:
        match t.without_none(type_), value:
            case _, None:
                return None
            case _, View(row=row, shape=shape):
                cls = self._shapes[shape].cls
                return self.make(shape, row) if row else make_record(cls, value.id, {}, self)
            case t.TupleOf(items), _:
                return tuple(map(self._typed, items, value))
            case t.ListOf(item) | (t.JSON as item), list():
                return [self._typed(item, each) for each in value]
            case t.DURATION, _:
                return timedelta(seconds=value)
        return read_value(type_, value)


def _loaded(view: View) -> View:
    view.read()
    return view
