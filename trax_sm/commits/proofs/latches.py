"""Latches: the parts of a rule's condition that keep it from firing twice for one record.

Take a rule with the condition `loan.overdue and not loan.reminded`, whose body sets `reminded`. The
part `not loan.reminded` is a latch. It is *open* for a record while it is true, the body *closes*
it, and the rule cannot fire for that record again until something opens it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.analysis.logic.terms import SmtTerm
from trax_sm.analysis.symbolic import dates
from trax_sm.authoring.translation.terms import joined
from trax_sm.commits.conjuncts import conjuncts
from trax_sm.commits.model import NOW, Condition, Rule
from trax_sm.commits.proofs.cascades import Cascades, CommitKind
from trax_sm.commits.proofs.places import watched
from trax_sm.commits.proofs.solving import possible
from trax_sm.commits.proofs.states import SymbolicState, some_record
from trax_sm.ir.expressions import Expression, free_variables


@dataclass(frozen=True)
class Latch:
    """A test that is true of a record whenever a certain rule becomes due for it."""

    condition: Condition

    def is_open(self, record: SmtTerm, state: SymbolicState) -> SmtTerm:
        """Whether the record is alive and passes the test."""
        return state.member(self.condition, record)

    def is_closed_by(self, kind: CommitKind) -> bool:
        """Whether every firing of this kind leaves the latch closed for its own subject."""
        assert kind.firing
        after = kind.commit.after
        return not possible(after, self.is_open(kind.firing.subject, after))

    def stays_closed(self, cascades: Cascades) -> bool:
        """Whether, once it is closed for a stored record, nothing opens it again."""
        if cascades.is_transient(self.condition.shape) or NOW in free_variables(
            self.condition.test
        ):
            return False
        return not any(
            self.is_opened_by(each, for_new_records=False) for each in cascades.commit_kinds
        )

    def is_opened_by_time(self, state: SymbolicState) -> bool:
        """Whether the passing of time may open it, with no commit."""
        record, later = some_record(), state.at_time(dates.clock())
        was, is_now = (each.passes(self.condition, record) for each in (state, later))
        return possible(later, ~was, is_now)

    def is_opened_by(self, kind: CommitKind, *, for_new_records: bool = True) -> bool:
        """Whether a commit of this kind may open the latch for some record.

        Creating a record for which it is open counts too, unless `for_new_records` is False.
        """
        record, before, after = some_record(), kind.commit.before, kind.commit.after
        if not kind.places & watched(self.condition, before.model):
            return False
        claims = [~self.is_open(record, before), self.is_open(record, after)]
        if not for_new_records:
            claims.append(before.alive(self.condition.shape, record))
        return possible(after, *claims)


def parts_of(condition: Condition, truth: bool = True) -> list[Latch]:
    """Splits a condition into latches that are all open exactly when it has this `truth`."""
    tests = conjuncts(condition.test, truth)
    return [_latch(condition, test if holds else ["not", test]) for test, holds in tests]


def latches_of(rule: Rule) -> Iterator[Latch]:
    """The latches that are worth trying for a rule.

    These are each part of its condition, the whole condition, and last the test that the record
    exists, which a rule closes by deleting its subject.
    """
    condition, entering = rule.condition, rule.event == "entering"
    if rule.event != "deleted" and condition.test is not True:
        yield from (parts := parts_of(condition, entering))
        if len(parts) > 1:
            yield _latch(condition, condition.test if entering else ["not", condition.test])
    yield _latch(condition, True)


def lasting_latch(rule: Rule, cascades: Cascades) -> Latch:
    """The conjunction of those latches of a rule that nothing opens again.

    It is closed as soon as any one of them is, and then the rule never fires for that record again.
    """
    tests = [latch.condition.test for latch in latches_of(rule) if latch.stays_closed(cascades)]
    return _latch(rule.condition, joined("and", [True, *tests]))


def _latch(condition: Condition, test: Expression) -> Latch:
    return Latch(Condition(condition.shape, test, condition.location))
