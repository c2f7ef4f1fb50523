"""A timedelta is held as its whole seconds. These keep one of whole days recognisable as such.

Days then move a date with `addDays`, which the solver and the SQL of `find` know the most about.
"""

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.terms import Term
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import MAX_INTEGER

SECONDS_A_DAY = 86_400


def of_days(days: Expression) -> Term:
    return Term(scaled(days, SECONDS_A_DAY), t.DURATION)


def scaled(count: Expression, unit: int) -> Expression:
    if isinstance(count, int) and abs(count * unit) <= MAX_INTEGER:
        return count * unit
    return count if unit == 1 else ["mul", count, unit]


def whole_days(term: Term) -> Expression | None:
    """Its number of days, if it is a timedelta that is known to have no seconds beside them."""
    match term:
        case Term(int(seconds), t.DURATION) if seconds % SECONDS_A_DAY == 0:
            return seconds // SECONDS_A_DAY
        case Term(["mul", days, unit], t.DURATION) if unit == SECONDS_A_DAY:
            return days
    return None


def days_of(duration: Term) -> Expression:
    """Python's `.days`, which rounds down."""
    days = whole_days(duration)
    return ["floorDiv", duration.expression, SECONDS_A_DAY] if days is None else days


def in_days(*terms: Term) -> list[Expression] | None:
    """The number of days of each, if they are all whole."""
    days = [whole_days(term) for term in terms]
    return None if None in days else days


def combined(operator: str, *durations: Term) -> Term:
    """`add`, `sub`, `neg` or `abs` of timedeltas."""
    if days := in_days(*durations):
        return of_days([operator, *days])
    return Term([operator, *(each.expression for each in durations)], t.DURATION)


def multiplied(duration: Term, times: Expression) -> Term:
    if days := in_days(duration):
        return of_days(["mul", *days, times])
    return Term(["mul", duration.expression, times], t.DURATION)
