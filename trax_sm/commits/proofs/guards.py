"""The parts of a condition that keep a rule from firing twice for one record."""

from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.analysis.logic.terms import Term
from trax_sm.analysis.symbolic import dates
from trax_sm.authoring.translation.terms import joined
from trax_sm.commits.conjuncts import conjuncts
from trax_sm.commits.model import NOW, Condition, Rule
from trax_sm.commits.proofs.cascades import Cascades, Source
from trax_sm.commits.proofs.firings import possible
from trax_sm.commits.proofs.places import watched
from trax_sm.commits.proofs.states import State, some_record
from trax_sm.ir.expressions import Expression, free_variables


@dataclass(frozen=True)
class Guard:
    """Something that is true of a record whenever a rule becomes due for it."""

    condition: Condition

    def is_open(self, record: Term, state: State) -> Term:
        return state.member(self.condition, record)

    def is_closed_by(self, source: Source) -> bool:
        """Whether each firing leaves it false for its own subject."""
        assert source.firing
        after = source.commit.after
        return not possible(after, self.is_open(source.firing.subject, after))

    def stays_closed(self, cascades: Cascades) -> bool:
        """Whether, once it is false of a stored record, nothing makes it true again."""
        if cascades.is_transient(self.condition.shape) or NOW in free_variables(
            self.condition.test
        ):
            return False
        return not any(self.is_opened_by(each, for_new_records=False) for each in cascades.sources)

    def is_opened_by_time(self, state: State) -> bool:
        record, later = some_record(), state.at_time(dates.clock())
        was, is_ = (each.passes(self.condition, record) for each in (state, later))
        return possible(later, ~was, is_)

    def is_opened_by(self, source: Source, *, for_new_records: bool = True) -> bool:
        record, before, after = some_record(), source.commit.before, source.commit.after
        if not source.places & watched(self.condition, before.model):
            return False
        claims = [~self.is_open(record, before), self.is_open(record, after)]
        if not for_new_records:
            claims.append(before.alive(self.condition.shape, record))
        return possible(after, *claims)


def parts_of(condition: Condition, truth: bool = True) -> list[Guard]:
    """Simpler conditions, which all hold just when this one has `truth`."""
    tests = conjuncts(condition.test, truth)
    return [_guard(condition, test if holds else ["not", test]) for test, holds in tests]


def guards_of(rule: Rule) -> Iterator[Guard]:
    """Each part of the condition, the whole of it, and last that the record exists at all."""
    condition, entering = rule.condition, rule.event == "entering"
    if rule.event != "deleted" and condition.test is not True:
        yield from (parts := parts_of(condition, entering))
        if len(parts) > 1:
            yield _guard(condition, condition.test if entering else ["not", condition.test])
    yield _guard(condition, True)


def lasting_guard(rule: Rule, cascades: Cascades) -> Guard:
    """All those guards together that nothing opens again. It is closed once any of them is."""
    tests = [guard.condition.test for guard in guards_of(rule) if guard.stays_closed(cascades)]
    return _guard(rule.condition, joined("and", [True, *tests]))


def _guard(condition: Condition, test: Expression) -> Guard:
    return Guard(Condition(condition.shape, test, condition.location))
