"""All the records of a system at one moment, as formulas.

A record is a number, and the older of two has the lower. Every record that will ever be mentioned
has its number from the start, so creating or deleting one only changes whether it is `alive`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import Self, TypeAlias

from trax_sm.analysis.logic.aggregates import total
from trax_sm.analysis.logic.terms import (
    BOOL,
    FALSE,
    INT,
    TRUE,
    SmtTerm,
    Symbol,
    all_of,
    any_of,
    ite,
)
from trax_sm.analysis.symbolic import dates
from trax_sm.analysis.symbolic.containers import ComputedArray, FilteredArray, equal, text
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.values import NONE, NULL, Measure, RecordValue, Value, choose
from trax_sm.commits.model import (
    EVERY,
    NOW,
    SUBJECT,
    Assign,
    Condition,
    Create,
    Delete,
    Never,
    Step,
    SystemModel,
)
from trax_sm.commits.proofs import fields
from trax_sm.commits.proofs.places import CREATED, DELETED, Place, Places, family, written
from trax_sm.ir.expressions import Expression

Unknown: TypeAlias = Callable[[SmtTerm], Value]

_OWNER = Symbol("owner of id", INT)
_ID = Symbol("id", INT, lambda id: _OWNER(id).eq(id.args[0]))
_BIRTH = Symbol("birth", INT)
_FORGOT = Symbol("forgot", BOOL)  # Whether a deleted record's reference was made absent before.


def some_record() -> SmtTerm:
    return Symbol("record", INT)()


@dataclass(frozen=True, eq=False)
class SymbolicWrite:
    """A step with its values worked out, as they are stored. A new record is a `target` too."""

    step: Step
    happens: SmtTerm
    target: SmtTerm
    values: Mapping[str, Value]


class SymbolicState:
    """Any state in which references lead to live records. Subclasses are the states that follow.

    `given` is what is known of it. Where a method takes `unnamed`, that is a promise that the
    record is none of those that `named` lists, so that no write need be compared with it.
    """

    def __init__(self, model: SystemModel) -> None:
        self.model, self.origin, self.given = model, self, TRUE
        self.schemas = SymbolicSchemas(model.definitions, accidents=False)
        self.now = dates.clock()
        self.spans = {shape: Symbol(f"span of {shape}", INT)() for shape in model.shapes}
        self._first_new = {shape: Symbol(f"first new {shape}", INT)() for shape in model.shapes}
        self._alive = {
            shape: self.some_records(shape, self._first_new[shape]) for shape in model.shapes
        }
        self._deletable = {place.shape for place in written(model.rules) if place.field == DELETED}
        self._stored = cache(partial(self.some_values, is_sound=True))
        self._births = count()

    def alive(self, shape: str, record: SmtTerm, *, unnamed: bool = False) -> SmtTerm:
        return self._alive[shape](record)

    def stored(self, place: Place, record: SmtTerm, *, unnamed: bool = False) -> Value:
        return self._stored(place)(record)

    def named(self, shape: str) -> list[SmtTerm]:
        return []

    def new_record(self) -> SmtTerm:
        """One that differs from every other that this gives."""
        birth = next(self.origin._births)
        return Symbol("new record", INT, lambda record: _BIRTH(record).eq(birth))()

    def some_records(self, shape: str, older_than: SmtTerm | None = None) -> Symbol:
        def law(is_one: SmtTerm) -> SmtTerm:
            (record,) = is_one.args
            is_old = TRUE if older_than is None else record < older_than
            return is_one.implies(record.indexes(self.origin.spans[shape]) & is_old)

        return Symbol(f"is {shape}", BOOL, law)

    def some_values(self, place: Place, *, is_sound: bool = False) -> Unknown:
        """A new unknown field. With `is_sound`, a live record's reference leads to a live one."""
        shape = self.model.shapes[place.shape]
        field = shape.fields[place.field]
        if not (target := field.target):
            return fields.unknown(field, shape, self.origin.schemas)

        def law(number: SmtTerm) -> SmtTerm:
            refers = self.alive(shape.name, *number.args) & ~is_absent(*number.args)
            return refers.implies(self.alive(target, number))

        is_absent = fields.absence(field)
        refers_to = Symbol(str(place), INT, law if is_sound else None)
        return lambda record: fields.reference(is_absent(record), refers_to(record))

    def record(self, shape: str, number: SmtTerm, *, unnamed: bool = False) -> Value:
        return RecordValue(number, cache(partial(self._read, shape, number, unnamed)))

    def evaluate(
        self, expression: Expression, shape: str, subject: SmtTerm, names: Mapping[str, Value] = {}
    ) -> Evaluation:
        every = RecordValue(subject, partial(_LiveRecords, self))  # Its fields are the shapes.
        scope = {SUBJECT: self.record(shape, subject), NOW: self.now, EVERY: every}
        return translate(expression, scope | dict(names))

    def passes(self, condition: Condition, record: SmtTerm) -> SmtTerm:
        """A fault ends its transaction, so what the test is taken to give then does not matter."""
        return self.evaluate(condition.test, condition.shape, record).value.truth

    def member(self, condition: Condition, record: SmtTerm) -> SmtTerm:
        return self.alive(condition.shape, record) & self.passes(condition, record)

    def obeying(self, nevers: Iterable[Never]) -> Self:
        return self.without(never.condition for never in nevers)

    def without(self, conditions: Iterable[Condition], but: SmtTerm | None = None) -> Self:
        """Assumes that no record meets any of the conditions, `but` for one."""

        def is_met(condition: Condition) -> SmtTerm:
            def counts(record: Value) -> SmtTerm:
                is_spared = FALSE if but is None else record.identity.eq(but)
                return self.passes(condition, record.identity) & ~is_spared

            return _LiveRecords(self, condition.shape).some(counts)

        return self.assuming(*(~is_met(condition) for condition in conditions))

    def assuming(self, *facts: SmtTerm) -> Self:
        known = copy(self)
        known.given = all_of([self.given, *facts])
        return known

    def at_time(self, later: Value) -> Self:
        """The same records, when the clock has moved on."""
        aged = self.assuming(dates.is_no_earlier(later, self.now, self.model.zone))
        aged.now = later
        return aged

    def after(self, writes: Iterable[SymbolicWrite]) -> SymbolicState:
        return _Written(self, list(writes))

    def after_arrival(self, act: str) -> SymbolicState:
        return _Arrived(self, act)

    def drifted(self, places: Places) -> SymbolicState:
        """After any number of unknown writes to these places."""
        return _Drifted(self, places) if places else self

    def _read(self, shape: str, record: SmtTerm, unnamed: bool, name: str) -> Value:
        owner = self.model.shapes[shape]
        if inverse := owner.inverses.get(name):
            this = self.record(shape, record)
            others = _LiveRecords(self, inverse.shape)
            return FilteredArray(others, lambda other: equal(other.field(inverse.field), this))
        if name == "id":
            return text(_ID(record))
        value, field = self.stored(Place(shape, name), record, unnamed=unnamed), owner.fields[name]
        if not field.target:
            return value
        absent = value.is_a(NULL)
        if field.optional and field.target in self.origin._deletable and not owner.transient:
            notices = self.alive(shape, record, unnamed=unnamed) | _FORGOT(record, name)
            absent |= notices & ~self.alive(field.target, value.whole)
        return choose(absent, NONE, self.record(field.target, value.whole))


class _LiveRecords(FilteredArray):
    """The live records of a shape."""

    def __init__(self, state: SymbolicState, shape: str) -> None:
        everyone = ComputedArray(state.origin.spans[shape], partial(state.record, shape))
        super().__init__(everyone, lambda record: state.alive(shape, record.identity))
        self._state, self._shape = state, shape

    def total(self, amount: Measure) -> SmtTerm:
        """The origin's total and what has changed since, so that two states' totals compare."""
        state, shape = self._state, self._shape
        was, is_ = partial(state.origin.alive, shape), partial(state.alive, shape, unnamed=True)

        def share(counts: SmtTerm, record: SmtTerm, *, unnamed: bool = True) -> SmtTerm:
            return ite(counts, amount(state.record(shape, record, unnamed=unnamed)), 0)

        def over(counts: Callable[[SmtTerm], SmtTerm]) -> SmtTerm:
            return total(state.origin.spans[shape], lambda at: share(counts(at), at))

        result = over(was)
        if was(probe := some_record()) is not is_(probe):
            result += over(lambda at: is_(at) & ~was(at)) - over(lambda at: was(at) & ~is_(at))
        named = list(dict.fromkeys(state.named(shape)))
        for at, record in enumerate(named):
            truly = share(state.alive(shape, record), record, unnamed=False)
            is_repeat = any_of(map(record.eq, named[:at]))
            result += ite(is_repeat, 0, truly - share(is_(record), record))
        return result


class _Later(SymbolicState):
    def __init__(self, before: SymbolicState) -> None:
        self.before, self.model, self.origin = before, before.model, before.origin
        self.given, self.now = before.given, before.now

    def alive(self, shape: str, record: SmtTerm, *, unnamed: bool = False) -> SmtTerm:
        return self.before.alive(shape, record, unnamed=unnamed)

    def stored(self, place: Place, record: SmtTerm, *, unnamed: bool = False) -> Value:
        return self.before.stored(place, record, unnamed=unnamed)

    def named(self, shape: str) -> list[SmtTerm]:
        return self.before.named(shape)

    def _is_unborn(self, shape: str, record: SmtTerm) -> SmtTerm:
        """It is newer than the origin's records. Rivals create theirs in no known order."""
        unused = ~self.before.alive(shape, record) & ~self.origin.alive(shape, record)
        is_new = record >= self.origin._first_new[shape]
        return unused & is_new & record.indexes(self.origin.spans[shape])


class _Written(_Later):
    """A new record is taken to have held its values all along, so only `alive` changes for it."""

    def __init__(self, before: SymbolicState, writes: list[SymbolicWrite]) -> None:
        super().__init__(before)
        self._writes = writes
        for write in writes:
            if isinstance(write.step, Create):
                self.given &= write.happens.implies(self._is_born(write.step.shape, write))

    def alive(self, shape: str, record: SmtTerm, *, unnamed: bool = False) -> SmtTerm:
        def is_target(kind: type) -> SmtTerm:
            writes = () if unnamed else self._on(shape, kind)
            return any_of(write.happens & record.eq(write.target) for write in writes)

        was = super().alive(shape, record, unnamed=unnamed)
        return (was | is_target(Create)) & ~is_target(Delete)

    def stored(self, place: Place, record: SmtTerm, *, unnamed: bool = False) -> Value:
        value = super().stored(place, record, unnamed=unnamed)
        for write in () if unnamed else self._on(place.shape, Assign):
            if place.field in write.values:
                lands = write.happens & self.alive(place.shape, write.target)
                value = choose(lands & record.eq(write.target), write.values[place.field], value)
        return value

    def named(self, shape: str) -> list[SmtTerm]:
        return super().named(shape) + [write.target for write in self._on(shape, object)]

    def _on(self, shape: str, kind: type) -> list[SymbolicWrite]:
        return [w for w in self._writes if w.step.shape == shape and isinstance(w.step, kind)]

    def _is_born(self, shape: str, write: SymbolicWrite) -> SmtTerm:
        declared, new = self.model.shapes[shape].fields, write.target
        holds = (
            fields.same(declared[name], self.before.stored(Place(shape, name), new), value)
            for name, value in write.values.items()
        )
        return self._is_unborn(shape, new) & all_of(holds)


class _Arrived(_Later):
    """After an act with any values, and any number of parts."""

    def __init__(self, before: SymbolicState, act: str) -> None:
        super().__init__(before)
        self._act, self._record = act, some_record()
        self._family = family(act, self.model)
        self._owners = {
            Place(each.shape, each.field)
            for shape in self._family
            for each in self.model.shapes[shape].inverses.values()
            if each.parts
        }
        self._parts = {shape: self.some_records(shape) for shape, _ in self._owners}
        self.given &= self._is_unborn(act, self._record) & self._refers_back(act, self._record)

    def alive(self, shape: str, record: SmtTerm, *, unnamed: bool = False) -> SmtTerm:
        alive = super().alive(shape, record, unnamed=unnamed)
        if shape == self._act and not unnamed:
            alive |= record.eq(self._record)
        return alive | self._is_part(shape, record)

    def named(self, shape: str) -> list[SmtTerm]:
        return super().named(shape) + [self._record] * (shape == self._act)

    def _is_part(self, shape: str, record: SmtTerm, within: tuple[str, ...] = ()) -> SmtTerm:
        if shape not in self._parts:
            return FALSE
        if shape in within:  # Parts that nest without end are followed once.
            return self._parts[shape](record)
        ways = []
        for place in sorted(place for place in self._owners if place.shape == shape):
            owner = self.stored(place, record)
            target = self.model.shapes[shape].fields[place.field].target or ""
            is_new = self._is_part(target, owner.whole, (*within, shape))
            if target == self._act:
                is_new |= owner.whole.eq(self._record)
            ways.append(is_new & ~owner.is_a(NULL) & self._refers_back(shape, record, place.field))
        return self._parts[shape](record) & ~self.before.alive(shape, record) & any_of(ways)

    def _refers_back(self, shape: str, record: SmtTerm, owner: str = "") -> SmtTerm:
        """But for a part's reference to its owner, each leads to a record that was there before."""
        checks = []
        for name, field in self.model.shapes[shape].fields.items():
            if field.target and name != owner:
                value = self.stored(Place(shape, name), record)
                checks.append(value.is_a(NULL) | self.before.alive(field.target, value.whole))
        return all_of(checks)


class _Drifted(_Later):
    def __init__(self, before: SymbolicState, places: Places) -> None:
        super().__init__(before)
        self._records = {p: self.some_records(p.shape) for p in places if not p.is_field}
        self._values = {p: self.some_values(p) for p in places if p.is_field}

    def alive(self, shape: str, record: SmtTerm, *, unnamed: bool = False) -> SmtTerm:
        alive = super().alive(shape, record, unnamed=unnamed)
        if created := self._records.get(Place(shape, CREATED)):
            alive |= created(record)
        if deleted := self._records.get(Place(shape, DELETED)):
            alive &= ~deleted(record)
        return alive

    def stored(self, place: Place, record: SmtTerm, *, unnamed: bool = False) -> Value:
        if place in self._values:
            return self._values[place](record)
        return super().stored(place, record, unnamed=unnamed)
