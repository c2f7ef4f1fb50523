"""All the records of a system at one moment, as formulas.

A record is represented by an integer, and the older of two records has the lower number. Every
record that a proof will ever mention has its number from the start. So creating or deleting a
record changes only whether it is `alive`.

Each proof starts from an `OriginState`, about which almost nothing is known. What holds there holds
whatever the database contains. `later_states` has the states that follow from it.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import Self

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
from trax_sm.analysis.symbolic.arrays import ComputedArray, FilteredArray
from trax_sm.analysis.symbolic.comparisons import equal
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.values import NONE, NULL, Measure, RecordValue, Value, choose, text
from trax_sm.commits.model import EVERY, NOW, SUBJECT, Condition, Never, Step, SystemModel
from trax_sm.commits.proofs import fields
from trax_sm.commits.proofs.places import DELETED, Place, written
from trax_sm.ir.expressions import Expression

# Giving `_ID` an inverse tells the solver that no two records share an id.
_RECORD_OF_ID = Symbol("owner of id", INT)
_ID = Symbol("id", INT, lambda id: _RECORD_OF_ID(id).eq(id.args[0]))
_BIRTH = Symbol("birth", INT)  # It differs for each result of `new_record`, so those differ too.
# Whether a deleted record's optional reference had been cleared by the time of its deletion.
_WAS_CLEARED = Symbol("was cleared", BOOL)


def some_record() -> SmtTerm:
    """A new unknown that stands for any record, alive or not."""
    return Symbol("record", INT)()


@dataclass(frozen=True, eq=False)
class SymbolicWrite:
    """One step of a firing, with its expressions worked out.

    `happens` says whether the step is reached. `target` is the record that it creates, assigns or
    deletes. `values` are the fields that it writes, in the form in which they are stored.
    """

    step: Step
    happens: SmtTerm
    target: SmtTerm
    values: Mapping[str, Value]


class SymbolicState(ABC):
    """Which records are alive and what their fields hold, at one moment.

    `given` is everything that is assumed about the state, and must be part of each question about
    it. A state never changes: a method that adds an assumption returns a copy.

    Some methods take `untouched=True`. They then answer as if the record were none of those in
    `touched`, so they need not compare it with the target of each write.
    """

    model: SystemModel
    origin: OriginState
    given: SmtTerm
    now: Value

    @abstractmethod
    def alive(self, shape: str, record: SmtTerm, *, untouched: bool = False) -> SmtTerm:
        """Whether the record exists, as one of this shape."""

    @abstractmethod
    def stored(self, place: Place, record: SmtTerm, *, untouched: bool = False) -> Value:
        """The stored value of one field of the record."""

    @abstractmethod
    def touched(self, shape: str) -> list[SmtTerm]:
        """The records that the known writes since the origin create, assign or delete."""

    def record(self, shape: str, number: SmtTerm, *, untouched: bool = False) -> Value:
        """The record as a value that an expression can read fields and lists from."""
        return RecordValue(number, cache(partial(self._read, shape, number, untouched)))

    def evaluate(
        self, expression: Expression, shape: str, subject: SmtTerm, names: Mapping[str, Value] = {}
    ) -> Evaluation:
        """Evaluates an expression in this state, for a subject of the given shape.

        `names` gives the values of any further variables.
        """
        every = RecordValue(subject, partial(_LiveRecords, self))  # Its fields are the shapes.
        scope = {SUBJECT: self.record(shape, subject), NOW: self.now, EVERY: every}
        return translate(expression, scope | dict(names))

    def passes(self, condition: Condition, record: SmtTerm) -> SmtTerm:
        """Whether the condition's test is true of the record, be it alive or not.

        Faults are ignored. A fault ends the transaction and nothing is kept, so it does not matter
        what the test is then taken to give.
        """
        return self.evaluate(condition.test, condition.shape, record).value.truth

    def member(self, condition: Condition, record: SmtTerm) -> SmtTerm:
        """Whether the record is alive and meets the condition."""
        return self.alive(condition.shape, record) & self.passes(condition, record)

    def obeying(self, nevers: Iterable[Never]) -> Self:
        """This state, with the assumption that no record breaks any of the nevers."""
        return self.without(never.condition for never in nevers)

    def without(self, conditions: Iterable[Condition], but: SmtTerm | None = None) -> Self:
        """This state, with the assumption that no record meets any of the conditions.

        The record `but`, if one is given, is exempt.
        """

        def is_met(condition: Condition) -> SmtTerm:
            def counts(record: Value) -> SmtTerm:
                is_spared = FALSE if but is None else record.identity.eq(but)
                return self.passes(condition, record.identity) & ~is_spared

            return _LiveRecords(self, condition.shape).some(counts)

        return self.assuming(*(~is_met(condition) for condition in conditions))

    def assuming(self, *facts: SmtTerm) -> Self:
        """This state, with further facts added to `given`."""
        known = copy(self)
        known.given = all_of([self.given, *facts])
        return known

    def at_time(self, later: Value) -> Self:
        """The same records, when the clock has moved on to `later`."""
        aged = self.assuming(dates.is_no_earlier(later, self.now, self.model.zone))
        aged.now = later
        return aged

    def _read(self, shape: str, record: SmtTerm, untouched: bool, name: str) -> Value:
        """What an expression gets for `record.name`: a list of others, the id or a field."""
        owner = self.model.shapes[shape]
        if inverse := owner.inverses.get(name):
            this = self.record(shape, record)
            others = _LiveRecords(self, inverse.shape)
            return FilteredArray(others, lambda other: equal(other.field(inverse.field), this))
        if name == "id":
            return text(_ID(record))
        value, field = (
            self.stored(Place(shape, name), record, untouched=untouched),
            owner.fields[name],
        )
        if not field.target:
            return value
        absent = value.is_a(NULL)
        if field.optional and field.target in self.origin.deletable and not owner.transient:
            # Deleting a record clears the optional references that live records hold to it.
            is_cleared = self.alive(shape, record, untouched=untouched) | _WAS_CLEARED(record, name)
            absent |= is_cleared & ~self.alive(field.target, value.whole)
        return choose(absent, NONE, self.record(field.target, value.whole))


class OriginState(SymbolicState):
    """Any state at all in which the references of live records lead to live records.

    It also holds what every later state shares. The records of a shape are numbered from 0 to below
    its entry in `spans`. Those that are alive here have numbers below `first_new`, and those that
    are created later have numbers from there on.
    """

    def __init__(self, model: SystemModel) -> None:
        self.model, self.origin, self.given = model, self, TRUE
        self.schemas = SymbolicSchemas(model.definitions, accidents=False)
        self.now = dates.clock()
        self.spans = {shape: Symbol(f"span of {shape}", INT)() for shape in model.shapes}
        self.first_new = {shape: Symbol(f"first new {shape}", INT)() for shape in model.shapes}
        self._alive = {
            shape: self.unknown_set(shape, self.first_new[shape]) for shape in model.shapes
        }
        self.deletable = {place.shape for place in written(model.rules) if place.field == DELETED}
        self._stored = cache(partial(self.unknown_field, never_dangles=True))
        self._births = count()

    def alive(self, shape: str, record: SmtTerm, *, untouched: bool = False) -> SmtTerm:
        return self._alive[shape](record)

    def stored(self, place: Place, record: SmtTerm, *, untouched: bool = False) -> Value:
        return self._stored(place)(record)

    def touched(self, shape: str) -> list[SmtTerm]:
        return []

    def new_record(self) -> SmtTerm:
        """A number for a record that a firing creates. No two calls give the same."""
        birth = next(self._births)
        return Symbol("new record", INT, lambda record: _BIRTH(record).eq(birth))()

    def unknown_set(self, shape: str, older_than: SmtTerm | None = None) -> Symbol:
        """A new unknown set of the shape's records, as a test of membership."""

        def law(is_one: SmtTerm) -> SmtTerm:
            (record,) = is_one.args
            is_old = TRUE if older_than is None else record < older_than
            return is_one.implies(record.indexes(self.spans[shape]) & is_old)

        return Symbol(f"is {shape}", BOOL, law)

    def unknown_field(
        self, place: Place, *, never_dangles: bool = False
    ) -> Callable[[SmtTerm], Value]:
        """A new unknown function from a record to its value for this field.

        With `never_dangles`, the reference of a live record leads to a live record.
        """
        shape = self.model.shapes[place.shape]
        field = shape.fields[place.field]
        if not (target := field.target):
            return fields.unknown(field, shape, self.schemas)

        def law(number: SmtTerm) -> SmtTerm:
            refers = self.alive(shape.name, *number.args) & ~is_absent(*number.args)
            return refers.implies(self.alive(target, number))

        is_absent = fields.absence(field)
        refers_to = Symbol(str(place), INT, law if never_dangles else None)
        return lambda record: fields.reference(is_absent(record), refers_to(record))


class _LiveRecords(FilteredArray):
    """The live records of a shape, oldest first, as a symbolic array."""

    def __init__(self, state: SymbolicState, shape: str) -> None:
        everyone = ComputedArray(state.origin.spans[shape], partial(state.record, shape))
        super().__init__(everyone, lambda record: state.alive(shape, record.identity))
        self._state, self._shape = state, shape

    def total(self, amount: Measure) -> SmtTerm:
        """The sum over the origin's records, corrected for what has changed since.

        The solver cannot compare two unrelated sums. Written this way, the totals in two states
        share the origin's sum as a term, and differ only by the corrections.
        """
        state, shape = self._state, self._shape
        was, is_now = (
            partial(state.origin.alive, shape),
            partial(state.alive, shape, untouched=True),
        )

        def share(counts: SmtTerm, record: SmtTerm, *, untouched: bool = True) -> SmtTerm:
            return ite(counts, amount(state.record(shape, record, untouched=untouched)), 0)

        def over(counts: Callable[[SmtTerm], SmtTerm]) -> SmtTerm:
            return total(state.origin.spans[shape], lambda at: share(counts(at), at))

        result = over(was)
        if was(probe := some_record()) is not is_now(probe):  # Unknown records came or went.
            result += over(lambda at: is_now(at) & ~was(at)) - over(
                lambda at: was(at) & ~is_now(at)
            )
        # The sums above ignore the known writes. Correct for each record that those touch, once.
        touched = list(dict.fromkeys(state.touched(shape)))
        for at, record in enumerate(touched):
            truly = share(state.alive(shape, record), record, untouched=False)
            is_repeat = any_of(map(record.eq, touched[:at]))
            result += ite(is_repeat, 0, truly - share(is_now(record), record))
        return result
