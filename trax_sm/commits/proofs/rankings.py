"""Counters and dates that advance toward a bound, as a reason why a rule cannot fire for ever.

A distance is a whole number, never negative, that says how far a record is from failing one of the
comparisons in a condition. The comparisons only suggest which numbers to try. The argument needs
no more than this: such a number cannot fall without end.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.analysis.logic.terms import ONE, ZERO, SmtTerm, ite
from trax_sm.analysis.symbolic import dates
from trax_sm.analysis.symbolic.values import FRACTION
from trax_sm.commits.model import Condition, Rule
from trax_sm.commits.proofs.cascades import CommitKind
from trax_sm.commits.proofs.firings import SymbolicFiring, is_due, possible
from trax_sm.commits.proofs.places import watched
from trax_sm.commits.proofs.states import SymbolicState, some_record
from trax_sm.ir.expressions import Expression

_TESTS = {"not", "and", "or", "eq", "ne", "lt", "le", "gt", "ge", "any", "all", "contains"}


@dataclass(frozen=True)
class Ranking:
    """`ends` gives a pair of integers or of dates. This counts from the first to the second."""

    condition: Condition
    ends: Expression

    def of(self, record: SmtTerm, state: SymbolicState) -> SmtTerm:
        """Both ends count. It is 0 once the first has passed the second, or with no record."""
        pair = state.evaluate(self.ends, self.condition.shape, record).value
        low, high = pair.at(ZERO), pair.at(ONE)
        is_whole = ~low.is_a(FRACTION) & ~high.is_a(FRACTION)
        counts = state.alive(self.condition.shape, record) & is_whole & (low.whole <= high.whole)
        return ite(counts, high.whole - low.whole + 1, 0)

    def is_lowered_by(self, kind: CommitKind) -> bool:
        """Whether each firing does so for its own subject."""
        assert kind.firing
        record, before, after = kind.firing.subject, kind.commit.before, kind.commit.after
        return not possible(after, self.of(record, after) >= self.of(record, before))

    def is_raised_by(self, kind: CommitKind) -> bool:
        """For any record, also a new one."""
        record, before, after = some_record(), kind.commit.before, kind.commit.after
        if not kind.places & watched(self.condition, before.model):
            return False
        return possible(after, self.of(record, after) > self.of(record, before))

    def is_raised_by_time(self, state: SymbolicState) -> bool:
        record, later = some_record(), state.at_time(dates.clock())
        return possible(later, self.of(record, later) > self.of(record, state))


def rankings_of(rule: Rule) -> list[Ranking]:
    pairs = _ends(rule.condition.test, rule.event != "leaving")
    return [Ranking(rule.condition, pair) for pair in pairs]


def advances(firing: SymbolicFiring) -> bool:
    """Whether firing over and over for one record, at one time, ends in a false condition.

    It looks for a distance that no firing lengthens. Only so many firings can shorten that one, so
    it goes on with the firings that leave it alone, until none are left.
    """
    record, before = firing.subject, firing.state
    after = before.after(firing.writes)
    unexplained = is_due(firing.rule, record, after)
    for _ in rankings_of(firing.rule):
        for ranking in rankings_of(firing.rule):
            was, is_ = ranking.of(record, before), ranking.of(record, after)
            can_fall = possible(after, unexplained, is_ < was)
            if can_fall and not possible(after, unexplained, is_ > was):
                unexplained &= is_.eq(was)
                break
        else:
            return False
        if not possible(after, unexplained):
            return True
    return False


def _ends(test: Expression, truth: bool) -> Iterator[Expression]:
    """For each part of the test, pairs whose ends meet as it loses this truth."""
    match test:
        case ["not", inner]:
            yield from _ends(inner, not truth)
        case ["and" | "or", *operands]:
            for operand in operands:
                yield from _ends(operand, truth)
        case ["if", condition, then, otherwise]:
            yield from _either_way(condition)
            yield from _ends(then, truth)
            yield from _ends(otherwise, truth)
        case ["let", name, value, body]:
            yield from (["let", name, value, pair] for pair in _ends(body, truth))
            if _is_a_test(value):
                yield from _either_way(value)
        case ["lt" | "le" | "gt" | "ge" as operator, left, right]:
            rises = truth == (operator in ("lt", "le"))
            yield ["list", left, right] if rises else ["list", right, left]
        case ["eq" | "ne" as operator, left, int(right)] if truth == (operator == "ne"):
            yield from (["list", left, right], ["list", right, left])
        case list():  # Any other test is one step from failing.
            yield ["list", 1, ["if", test, int(truth), int(not truth)]]


def _either_way(test: Expression) -> Iterator[Expression]:
    yield from _ends(test, True)
    yield from _ends(test, False)


def _is_a_test(value: Expression) -> bool:
    match value:
        case ["let", _, _, result] | ["if", _, _, result]:
            return _is_a_test(result)
    return isinstance(value, list) and value[0] in _TESTS
