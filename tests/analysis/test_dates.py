"""What the solver knows of moving dates, for any start and any amount."""

import pytest

from trax_sm.analysis.logic.solver import solve
from trax_sm.analysis.logic.terms import INT, Symbol
from trax_sm.analysis.symbolic.dates import IS_DATE, clock
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.values import Value, integer

DAY, NOW, N = (["var", name] for name in ("day", "now", "n"))
ALWAYS = {
    "months advance a date": ["gt", ["addMonths", DAY, N], DAY],
    "months advance an instant": ["gt", ["instant", ["addMonths", NOW, N]], ["instant", NOW]],
    "seconds advance an instant": ["gt", ["instant", ["addSeconds", NOW, N]], ["instant", NOW]],
    "a year of months": ["eq", ["month", ["addMonths", DAY, 12]], ["month", DAY]],
    "a made date has its parts": ["eq", ["year", ["makeDate", N, 4, 6]], N],
    "a zone is within a day": ["le", ["daysBetween", NOW, ["dateIn", NOW, "Asia/Tokyo"]], 1],
}
SOMETIMES = {
    "a month is thirty days": ["eq", ["addMonths", DAY, 1], ["addDays", DAY, 30]],
    "a zone has UTC's date": ["eq", ["dateOf", NOW], ["dateIn", NOW, "Asia/Tokyo"]],
}


def is_proved(claim):
    day, n = Value(Symbol("day", INT)()), integer(Symbol("n", INT)())
    meaning = translate(claim, {"day": day, "now": clock(), "n": n})
    given = IS_DATE(day.identity) & (n.whole > 0)
    assert not solve(given, meaning.holds).impossible
    return solve(given, meaning.fails).impossible


@pytest.mark.parametrize("name", ALWAYS | SOMETIMES)
def test_a_claim_is_proved_only_if_it_is_always_true(name):
    assert is_proved((ALWAYS | SOMETIMES)[name]) == (name in ALWAYS)
