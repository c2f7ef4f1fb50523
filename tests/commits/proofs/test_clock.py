"""The clock check: a condition that time can change needs a schedule."""

from datetime import date

import pytest

from tests.commits.proofs.harness import accepted, judged
from trax_sm import today
from trax_sm.commits import Act, Shape, SystemBuilder


class Loan(Shape):
    due: date
    late: bool = False

    @property
    def is_overdue(self):
        return self.due < today()


class Ask(Act, transient=True):
    loan: Loan


def flag(loan):
    loan.late = True


@pytest.mark.parametrize("event", ["when", "when_leaving"])
@pytest.mark.parametrize(
    ("timing", "problem"),
    [
        ({}, "reads the clock"),
        ({"after_commit": True}, "reads the clock"),
        ({"on": "daily"}, None),
        ({"on": ["commit", "daily"]}, None),
        ({"after_commit": True, "on": "daily"}, None),
    ],
)
def test_a_condition_that_reads_the_clock_needs_a_schedule(event, timing, problem):
    system = SystemBuilder("loans", [Loan], zone="America/Denver")
    getattr(system, event)(Loan, lambda loan: loan.is_overdue and not loan.late, **timing)(flag)
    judged(system, "clock", problem)


def test_what_is_decided_only_once_may_read_the_clock():
    system = SystemBuilder("loans", [Loan, Ask], zone="America/Denver")
    system.when(Ask, lambda ask: ask.loan.is_overdue)(lambda ask: flag(ask.loan))
    system.never(Ask, lambda ask: not ask.loan.is_overdue, "Not yet.")
    system.when_deleted(Loan, lambda loan: loan.is_overdue)(lambda loan: Loan(due=today()))
    accepted(system)


@pytest.mark.parametrize(
    ("condition", "checks"),
    [(lambda loan: loan.due < today(), ["clock"]), (lambda loan: loan.due > today(), [])],
)
def test_a_never_that_time_alone_can_break_is_a_warning(condition, checks):
    system = SystemBuilder("loans", [Loan], zone="America/Denver")
    system.never(Loan, condition, "Not then.")
    assert [warning.check for warning in system.build().warnings] == checks
