"""The states that follow from another: after a firing, after an act, or after unknown writes.

Each wraps the state before it, and overrides only what has changed.
"""

from collections.abc import Iterable

from trax_sm.analysis.logic.terms import FALSE, SmtTerm, all_of, any_of
from trax_sm.analysis.symbolic.values import NULL, Value, choose
from trax_sm.commits.model import Assign, Create, Delete
from trax_sm.commits.proofs import fields
from trax_sm.commits.proofs.acts import with_parts
from trax_sm.commits.proofs.places import CREATED, DELETED, Place, Places
from trax_sm.commits.proofs.states import SymbolicState, SymbolicWrite, some_record


class _LaterState(SymbolicState):
    """A state that is the same as `before`, but for what a subclass overrides."""

    def __init__(self, before: SymbolicState) -> None:
        self.before, self.model, self.origin = before, before.model, before.origin
        self.given, self.now = before.given, before.now

    def alive(self, shape: str, record: SmtTerm, *, untouched: bool = False) -> SmtTerm:
        return self.before.alive(shape, record, untouched=untouched)

    def stored(self, place: Place, record: SmtTerm, *, untouched: bool = False) -> Value:
        return self.before.stored(place, record, untouched=untouched)

    def touched(self, shape: str) -> list[SmtTerm]:
        return self.before.touched(shape)

    def _is_unborn(self, shape: str, record: SmtTerm) -> SmtTerm:
        """Whether the number is free to be that of a new record.

        A new record is younger than all those of the origin. Nothing is assumed of its age beside
        other new records, since rivals create theirs in no known order.
        """
        unused = ~self.before.alive(shape, record) & ~self.origin.alive(shape, record)
        is_new = record >= self.origin.first_new[shape]
        return unused & is_new & record.indexes(self.origin.spans[shape])


class AfterWrites(_LaterState):
    """The state after the writes of one firing.

    A new record is assumed to have held its values all along, while it was not yet alive and
    nothing could read them. So creating it changes only `alive`, which keeps the formulas small.
    """

    def __init__(self, before: SymbolicState, writes: Iterable[SymbolicWrite]) -> None:
        super().__init__(before)
        self._writes = list(writes)
        for write in self._writes:
            if isinstance(write.step, Create):
                self.given &= write.happens.implies(self._is_born(write.step.shape, write))

    def alive(self, shape: str, record: SmtTerm, *, untouched: bool = False) -> SmtTerm:
        def is_target(kind: type) -> SmtTerm:
            writes = () if untouched else self._on(shape, kind)
            return any_of(write.happens & record.eq(write.target) for write in writes)

        was = super().alive(shape, record, untouched=untouched)
        return (was | is_target(Create)) & ~is_target(Delete)

    def stored(self, place: Place, record: SmtTerm, *, untouched: bool = False) -> Value:
        value = super().stored(place, record, untouched=untouched)
        for write in () if untouched else self._on(place.shape, Assign):
            if place.field in write.values:
                lands = write.happens & self.alive(place.shape, write.target)
                value = choose(lands & record.eq(write.target), write.values[place.field], value)
        return value

    def touched(self, shape: str) -> list[SmtTerm]:
        return super().touched(shape) + [write.target for write in self._on(shape, object)]

    def _on(self, shape: str, kind: type) -> list[SymbolicWrite]:
        """The writes to records of the shape whose step is of this class."""
        return [w for w in self._writes if w.step.shape == shape and isinstance(w.step, kind)]

    def _is_born(self, shape: str, write: SymbolicWrite) -> SmtTerm:
        """Whether the write's target is a free number that holds the written values."""
        declared, new = self.model.shapes[shape].fields, write.target
        holds = (
            fields.same(declared[name], self.before.stored(Place(shape, name), new), value)
            for name, value in write.values.items()
        )
        return self._is_unborn(shape, new) & all_of(holds)


class AfterArrival(_LaterState):
    """The state after one act has arrived, with any values and any number of parts."""

    def __init__(self, before: SymbolicState, act: str) -> None:
        super().__init__(before)
        self._act, self._record = act, some_record()
        self._shapes = with_parts(act, self.model)
        self._owners = {
            Place(each.shape, each.field)
            for shape in self._shapes
            for each in self.model.shapes[shape].inverses.values()
            if each.parts
        }
        self._parts = {shape: self.origin.unknown_set(shape) for shape, _ in self._owners}
        self.given &= self._is_unborn(act, self._record) & self._refers_back(act, self._record)

    def alive(self, shape: str, record: SmtTerm, *, untouched: bool = False) -> SmtTerm:
        alive = super().alive(shape, record, untouched=untouched)
        if shape == self._act and not untouched:
            alive |= record.eq(self._record)
        return alive | self._is_part(shape, record)

    def touched(self, shape: str) -> list[SmtTerm]:
        return super().touched(shape) + [self._record] * (shape == self._act)

    def _is_part(self, shape: str, record: SmtTerm, within: tuple[str, ...] = ()) -> SmtTerm:
        """Whether the record arrives inside the act, as a part or a part of a part."""
        if shape not in self._parts:
            return FALSE
        if shape in within:  # The shape nests in itself, so any of its new parts may be the owner.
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
        """Whether each reference of a new record leads to a record that existed before.

        `owner` names the one exception: a part's reference to the act or part that holds it.
        """
        checks = []
        for name, field in self.model.shapes[shape].fields.items():
            if field.target and name != owner:
                value = self.stored(Place(shape, name), record)
                checks.append(value.is_a(NULL) | self.before.alive(field.target, value.whole))
        return all_of(checks)


def after_unknown_writes(before: SymbolicState, places: Places) -> SymbolicState:
    """The state after any number of unknown writes to these places."""
    return _AfterUnknownWrites(before, places) if places else before


class _AfterUnknownWrites(_LaterState):
    """A state that has forgotten all that was known about some places."""

    def __init__(self, before: SymbolicState, places: Places) -> None:
        super().__init__(before)
        self._records = {p: self.origin.unknown_set(p.shape) for p in places if not p.is_field}
        self._values = {p: self.origin.unknown_field(p) for p in places if p.is_field}

    def alive(self, shape: str, record: SmtTerm, *, untouched: bool = False) -> SmtTerm:
        alive = super().alive(shape, record, untouched=untouched)
        if created := self._records.get(Place(shape, CREATED)):
            alive |= created(record)
        if deleted := self._records.get(Place(shape, DELETED)):
            alive &= ~deleted(record)
        return alive

    def stored(self, place: Place, record: SmtTerm, *, untouched: bool = False) -> Value:
        if place in self._values:
            return self._values[place](record)
        return super().stored(place, record, untouched=untouched)
