"""One rule firing for one record, and the commit that it makes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from trax_sm.analysis.findings import Subject
from trax_sm.analysis.logic.solver import SolverResult, solve
from trax_sm.analysis.logic.terms import FALSE, SmtTerm, all_of, any_of
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.values import RecordValue, Value
from trax_sm.commits.model import (
    Assign,
    Create,
    Delete,
    Frozen,
    Never,
    Rule,
    Step,
    SystemModel,
    expressions_of,
)
from trax_sm.commits.proofs import fields
from trax_sm.commits.proofs.places import Place
from trax_sm.commits.proofs.states import SymbolicState, SymbolicWrite
from trax_sm.ir.expressions import Expression

_ROUNDS = 3  # Enough for a list within a list. Each further round costs many times the last.
_STEPS = 400_000  # Several times what the proofs of ordinary systems take. A failure takes it all.


def ask(state: SymbolicState, *claims: SmtTerm) -> SolverResult:
    return solve(state.given, *claims, limit=_STEPS, rounds=_ROUNDS)


def possible(state: SymbolicState, *claims: SmtTerm) -> bool:
    """False only with a proof."""
    return not ask(state, *claims).impossible


def cite(what: Rule | Never | Frozen, step: Step | None = None) -> Subject:
    """For a finding: the step's line if there is one, and else the declaration's."""
    if isinstance(what, Never):
        return Subject(f"the never {what.message!r}", what.condition.location)
    if isinstance(what, Frozen):
        return Subject(f"the frozen {what.condition.shape}", what.condition.location)
    return Subject(f"the rule {what.name}", step.location if step else what.location)


def cited_expressions(model: SystemModel) -> Iterator[tuple[Expression, Subject]]:
    for condition in model.refinements:
        yield condition.test, Subject(f"a refinement of {condition.shape}", condition.location)
    for never in model.nevers:
        yield never.condition.test, cite(never)
    for frozen in model.frozen:
        # A list that gains two records has changed in either order, so its order is not read.
        lists = model.shapes[frozen.condition.shape].inverses
        values = (value for name, value in frozen.values.items() if name not in lists)
        yield ["list", frozen.condition.test, *values], cite(frozen)
    for rule in model.rules:
        yield rule.condition.test, cite(rule)
        for step in rule.body:
            yield ["list", *expressions_of(step)], cite(rule, step)


def is_due(rule: Rule, record: SmtTerm, state: SymbolicState) -> SmtTerm:
    """Whether the record is as a commit leaves it when it makes the rule fire."""
    alive = state.alive(rule.condition.shape, record)
    if rule.event == "deleted":
        return ~alive
    passes = state.passes(rule.condition, record)
    return alive & (passes if rule.event == "entering" else ~passes)


def fires(rule: Rule, record: SmtTerm, before: SymbolicState, after: SymbolicState) -> SmtTerm:
    was_member = before.member(rule.condition, record)
    return (~was_member if rule.event == "entering" else was_member) & is_due(rule, record, after)


@dataclass(frozen=True, eq=False)
class SymbolicCommit:
    before: SymbolicState
    after: SymbolicState

    def firing(self, rule: Rule, subject: SmtTerm) -> SymbolicFiring:
        """One that this commit causes."""
        caused = fires(rule, subject, self.before, self.after)
        return SymbolicFiring(rule, subject, self.after.assuming(caused))


@dataclass(frozen=True, eq=False)
class SymbolicFiring:
    """`state` is the one in which it became due.

    Its body runs later, after its siblings perhaps. But `order` proves that the body works out the
    same values then, so they are taken from here.
    """

    rule: Rule
    subject: SmtTerm
    state: SymbolicState

    @cached_property
    def writes(self) -> list[SymbolicWrite]:
        model, schemas = self.state.model, self.state.origin.schemas
        writes = []
        for step, (guard, *operands) in zip(self.rule.body, self.values(self.state), strict=True):
            shape, values = model.shapes[step.shape], [operand.value for operand in operands]
            if isinstance(step, Create):
                target, names = self._new[step.name], list(step.values)
            else:
                target = values.pop(0).identity
                names = [step.field] if isinstance(step, Assign) else []
            stored = {
                name: fields.as_stored(value, shape.fields[name], shape, schemas)
                for name, value in zip(names, values, strict=True)
            }
            writes.append(SymbolicWrite(step, guard.value.truth, target, stored))
        return writes

    def values(self, state: SymbolicState) -> Iterator[list[Evaluation]]:
        """What each step's expressions come to, if the body runs in this state."""
        made: dict[str, Value] = {}
        for step in self.rule.body:
            evaluations = [
                state.evaluate(expression, self.rule.condition.shape, self.subject, made)
                for expression in expressions_of(step)
            ]
            if isinstance(step, Create):
                given = dict(zip(step.values, evaluations[1:], strict=True))
                made[step.name] = self._draft(step, given, state)
            yield evaluations

    def changes(self, write: SymbolicWrite, state: SymbolicState) -> SmtTerm:
        """Whether an assignment's field differs, in this state, from what the firing found."""
        return any_of(
            ~self._is_as_found(
                write, name, state.stored(Place(write.step.shape, name), write.target)
            )
            for name in write.values
        )

    def keeps(self, write: SymbolicWrite) -> SmtTerm:
        """Whether an assignment gives the value that is there already."""
        return all_of(self._is_as_found(write, *each) for each in write.values.items())

    def _is_as_found(self, write: SymbolicWrite, name: str, value: Value) -> SmtTerm:
        found = self.state.stored(Place(write.step.shape, name), write.target)
        return fields.same(self.state.model.shapes[write.step.shape].fields[name], found, value)

    @cached_property
    def _new(self) -> dict[str, SmtTerm]:
        creations = (step for step in self.rule.body if isinstance(step, Create))
        return {step.name: self.state.new_record() for step in creations}

    def _draft(self, step: Create, given: dict[str, Evaluation], state: SymbolicState) -> Value:
        shape, record = (
            state.model.shapes[step.shape],
            state.record(step.shape, self._new[step.name]),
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
    if isinstance(one, Create) or isinstance(other, Create) or one.shape != other.shape:
        return False
    return isinstance(one, Delete) or isinstance(other, Delete) or one.field == other.field


def collision(one: SymbolicWrite, other: SymbolicWrite) -> SmtTerm:
    """When both assign one field, or one deletes the other's record."""
    if not could_collide(one.step, other.step):
        return FALSE
    return one.happens & other.happens & one.target.eq(other.target)
