"""Ranking functions: counters and dates that move toward a bound, so that a rule must stop.

Take a rule with the condition `plan.tries < 3`, whose body adds 1 to `tries`. A ranking gives each
record a whole number that is never negative: here, how far `tries` is from the bound. If each
firing lowers that number and nothing raises it, the rule cannot fire for ever.

The comparisons in a condition only suggest which rankings to try. Any ranking would make the
argument sound, so a poor suggestion can lose a proof but cannot give a wrong one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.analysis.logic.terms import ONE, ZERO, SmtTerm, ite
from trax_sm.analysis.symbolic import dates
from trax_sm.analysis.symbolic.values import FRACTION
from trax_sm.commits.model import Condition, Rule
from trax_sm.commits.proofs.cascades import CommitKind
from trax_sm.commits.proofs.firings import SymbolicFiring, is_due
from trax_sm.commits.proofs.later_states import AfterWrites
from trax_sm.commits.proofs.places import watched
from trax_sm.commits.proofs.solving import possible
from trax_sm.commits.proofs.states import SymbolicState, some_record
from trax_sm.ir.expressions import Expression

_TESTS = {"not", "and", "or", "eq", "ne", "lt", "le", "gt", "ge", "any", "all", "contains"}


@dataclass(frozen=True)
class Ranking:
    """The distance between two integers or two dates, which `ends` gives as a list of two."""

    condition: Condition
    ends: Expression

    def of(self, record: SmtTerm, state: SymbolicState) -> SmtTerm:
        """The record's rank: the count from the first end to the second, both included.

        It is 0 once the first end has passed the second, and for a record that is not alive.
        """
        pair = state.evaluate(self.ends, self.condition.shape, record).value
        low, high = pair.at(ZERO), pair.at(ONE)
        is_whole = ~low.is_a(FRACTION) & ~high.is_a(FRACTION)
        counts = state.alive(self.condition.shape, record) & is_whole & (low.whole <= high.whole)
        return ite(counts, high.whole - low.whole + 1, 0)

    def is_lowered_by(self, kind: CommitKind) -> bool:
        """Whether every firing of this kind lowers the rank of its own subject."""
        assert kind.firing
        record, before, after = kind.firing.subject, kind.commit.before, kind.commit.after
        return not possible(after, self.of(record, after) >= self.of(record, before))

    def is_raised_by(self, kind: CommitKind) -> bool:
        """Whether a commit of this kind may raise any record's rank, or a new one's."""
        record, before, after = some_record(), kind.commit.before, kind.commit.after
        if not kind.places & watched(self.condition, before.model):
            return False
        return possible(after, self.of(record, after) > self.of(record, before))

    def is_raised_by_time(self, state: SymbolicState) -> bool:
        """Whether the passing of time may raise a record's rank, with no commit."""
        record, later = some_record(), state.at_time(dates.clock())
        return possible(later, self.of(record, later) > self.of(record, state))


def rankings_of(rule: Rule) -> list[Ranking]:
    """The rankings that the comparisons in a rule's condition suggest."""
    pairs = _ends(rule.condition.test, rule.event != "leaving")
    return [Ranking(rule.condition, pair) for pair in pairs]


def advances(firing: SymbolicFiring) -> bool:
    """Whether firing over and over for one record, at one time, makes the condition false.

    This builds a lexicographic ranking. It looks for a ranking that some firings lower and none
    raises. Only finitely many firings can lower it, so those are explained. It then does the same
    for the firings that leave that ranking unchanged, until none are left.
    """
    record, before = firing.subject, firing.state
    after = AfterWrites(before, firing.writes)
    unexplained = is_due(firing.rule, record, after)
    for _ in rankings_of(firing.rule):
        for ranking in rankings_of(firing.rule):
            was, is_now = ranking.of(record, before), ranking.of(record, after)
            can_fall = possible(after, unexplained, is_now < was)
            if can_fall and not possible(after, unexplained, is_now > was):
                unexplained &= is_now.eq(was)
                break
        else:
            return False
        if not possible(after, unexplained):
            return True
    return False


def _ends(test: Expression, truth: bool) -> Iterator[Expression]:
    """Suggests pairs of values that move toward each other as the test comes to lose this truth."""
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
        case list():  # Any other test has rank 1 while it has this truth, and then 0.
            yield ["list", 1, ["if", test, int(truth), int(not truth)]]


def _either_way(test: Expression) -> Iterator[Expression]:
    yield from _ends(test, True)
    yield from _ends(test, False)


def _is_a_test(value: Expression) -> bool:
    match value:
        case ["let", _, _, result] | ["if", _, _, result]:
            return _is_a_test(result)
    return isinstance(value, list) and value[0] in _TESTS
