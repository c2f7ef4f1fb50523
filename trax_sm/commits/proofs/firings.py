"""One rule firing for one record, and the writes that it makes, as formulas."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from trax_sm.analysis.logic.terms import FALSE, SmtTerm, all_of, any_of
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.values import RecordValue, Value
from trax_sm.commits.model import Assign, Create, Delete, Rule, Step, expressions_of
from trax_sm.commits.proofs import fields
from trax_sm.commits.proofs.places import Place
from trax_sm.commits.proofs.states import SymbolicState, SymbolicWrite


def is_due(rule: Rule, record: SmtTerm, state: SymbolicState) -> SmtTerm:
    """Whether the record is in the condition that the rule fires for, in this state.

    For `when`, it meets the rule's condition. For `when_leaving`, it is alive and does not. For
    `when_deleted`, it is gone.
    """
    alive = state.alive(rule.condition.shape, record)
    if rule.event == "deleted":
        return ~alive
    passes = state.passes(rule.condition, record)
    return alive & (passes if rule.event == "entering" else ~passes)


def fires(rule: Rule, record: SmtTerm, before: SymbolicState, after: SymbolicState) -> SmtTerm:
    """Whether the commit that leads from `before` to `after` makes the rule fire for the record."""
    was_member = before.member(rule.condition, record)
    return (~was_member if rule.event == "entering" else was_member) & is_due(rule, record, after)


@dataclass(frozen=True, eq=False)
class SymbolicCommit:
    """One indivisible change to the records, as the states on each side of it."""

    before: SymbolicState
    after: SymbolicState

    def firing(self, rule: Rule, subject: SmtTerm) -> SymbolicFiring:
        """The firing of `rule` for `subject`, assuming that this commit causes it."""
        caused = fires(rule, subject, self.before, self.after)
        return SymbolicFiring(rule, subject, self.after.assuming(caused))


@dataclass(frozen=True, eq=False)
class SymbolicFiring:
    """One rule firing for one record. `state` is the state in which it became due.

    The body runs later, perhaps after some of its rivals. The `order` check proves that no rival
    changes the values that the body works out, so they are taken from `state`.
    """

    rule: Rule
    subject: SmtTerm
    state: SymbolicState

    @cached_property
    def writes(self) -> list[SymbolicWrite]:
        """One write for each step of the body, in the same order."""
        model, schemas = self.state.model, self.state.origin.schemas
        writes = []
        for step, (guard, *operands) in zip(
            self.rule.body, self.evaluate_body(self.state), strict=True
        ):
            shape, values = model.shapes[step.shape], [operand.value for operand in operands]
            if isinstance(step, Create):
                target, names = self._new_records[step.name], list(step.values)
            else:
                target = values.pop(0).identity
                names = [step.field] if isinstance(step, Assign) else []
            stored = {
                name: fields.as_stored(value, shape.fields[name], shape, schemas)
                for name, value in zip(names, values, strict=True)
            }
            writes.append(SymbolicWrite(step, guard.value.truth, target, stored))
        return writes

    def evaluate_body(self, state: SymbolicState) -> Iterator[list[Evaluation]]:
        """For each step, the values of its expressions if the body runs in `state`."""
        made: dict[str, Value] = {}
        for step in self.rule.body:
            evaluations = [
                state.evaluate(expression, self.rule.condition.shape, self.subject, made)
                for expression in expressions_of(step)
            ]
            if isinstance(step, Create):
                given = dict(zip(step.values, evaluations[1:], strict=True))
                made[step.name] = self._created_record(step, given, state)
            yield evaluations

    def changes(self, write: SymbolicWrite, state: SymbolicState) -> SmtTerm:
        """Whether the field that `write` assigns has changed since the firing became due."""
        return any_of(
            ~self._is_as_found(
                write, name, state.stored(Place(write.step.shape, name), write.target)
            )
            for name in write.values
        )

    def keeps(self, write: SymbolicWrite) -> SmtTerm:
        """Whether `write` assigns the value that the field has already."""
        return all_of(self._is_as_found(write, *each) for each in write.values.items())

    def _is_as_found(self, write: SymbolicWrite, name: str, value: Value) -> SmtTerm:
        found = self.state.stored(Place(write.step.shape, name), write.target)
        return fields.same(self.state.model.shapes[write.step.shape].fields[name], found, value)

    @cached_property
    def _new_records(self) -> dict[str, SmtTerm]:
        """The number of each record that the body creates, by its variable's name."""
        creations = (step for step in self.rule.body if isinstance(step, Create))
        return {step.name: self.state.origin.new_record() for step in creations}

    def _created_record(
        self, step: Create, given: dict[str, Evaluation], state: SymbolicState
    ) -> Value:
        """A record that the body has just created, as its later steps read it."""
        shape, record = (
            state.model.shapes[step.shape],
            state.record(step.shape, self._new_records[step.name]),
        )

        def read(name: str) -> Value:
            if name not in given:
                return record.field(name)
            value, field = given[name].value, shape.fields[name]
            return (
                value
                if field.target
                else fields.as_stored(value, field, shape, state.origin.schemas)
            )

        return RecordValue(record.identity, read)


def could_collide(one: Step, other: Step) -> bool:
    """Whether two steps would conflict if they had the same record as their target."""
    if isinstance(one, Create) or isinstance(other, Create) or one.shape != other.shape:
        return False
    return isinstance(one, Delete) or isinstance(other, Delete) or one.field == other.field


def collision(one: SymbolicWrite, other: SymbolicWrite) -> SmtTerm:
    """Whether both writes assign one field of one record, or one deletes the other's target."""
    if not could_collide(one.step, other.step):
        return FALSE
    return one.happens & other.happens & one.target.eq(other.target)
