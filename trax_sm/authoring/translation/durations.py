"""Helpers for timedeltas, which the IR holds as whole seconds.

A timedelta of whole days is written as `days * 86400`, so that it can be recognised later. It then
moves a date with `addDays`, which the solver and the SQL of `find` handle better than seconds.
"""

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.terms import Term
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import MAX_INTEGER

SECONDS_A_DAY = 86_400


def of_days(days: Expression) -> Term:
    """The timedelta of this many days."""
    return Term(scaled(days, SECONDS_A_DAY), t.DURATION)


def scaled(count: Expression, unit: int) -> Expression:
    """Multiplies `count` by `unit`, at build time if it is a constant."""
    if isinstance(count, int) and abs(count * unit) <= MAX_INTEGER:
        return count * unit
    return count if unit == 1 else ["mul", count, unit]


def whole_days(term: Term) -> Expression | None:
    """The number of days in a timedelta that is known to be whole days, and otherwise None."""
    match term:
        case Term(int(seconds), t.DURATION) if seconds % SECONDS_A_DAY == 0:
            return seconds // SECONDS_A_DAY
        case Term(["mul", days, unit], t.DURATION) if unit == SECONDS_A_DAY:
            return days
    return None


def days_of(duration: Term) -> Expression:
    """Translates `.days`, which rounds down."""
    days = whole_days(duration)
    return ["floorDiv", duration.expression, SECONDS_A_DAY] if days is None else days


def in_days(*terms: Term) -> list[Expression] | None:
    """The number of days in each term, or None unless all are timedeltas of whole days."""
    days = [whole_days(term) for term in terms]
    return None if None in days else days


def combined(operator: str, *durations: Term) -> Term:
    """Applies `add`, `sub`, `neg` or `abs` to timedeltas."""
    if days := in_days(*durations):
        return of_days([operator, *days])
    return Term([operator, *(each.expression for each in durations)], t.DURATION)


def multiplied(duration: Term, times: Expression) -> Term:
    if days := in_days(duration):
        return of_days(["mul", *days, times])
    return Term(["mul", duration.expression, times], t.DURATION)
