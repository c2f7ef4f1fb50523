"""Translates the clock, time zones, and the making and moving of dates."""

import ast
import datetime
from collections.abc import Iterator

from trax_sm.authoring.models import types as t
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation import durations
from trax_sm.authoring.translation.arguments import Builtin, arguments, keywords, typed
from trax_sm.authoring.translation.scope import Scope, show
from trax_sm.authoring.translation.terms import Static, Term, Value, variable
from trax_sm.authoring.vocabulary import clock
from trax_sm.ir.expressions import Expression, children
from trax_sm.ir.zones import UTC_ZONE, today_in

DATE_PARTS = ("year", "month", "day")
_SECONDS_IN = {"hours": 3600, "minutes": 60, "seconds": 1}
_DAYS_IN = {"days": 1, "weeks": 7}


def _read_clock(node: ast.Call, scope: Scope) -> None:
    """Notes that the function reads the clock, or refuses the call where that is not allowed."""
    if reason := scope.translation.no_clock:
        remedy = "Read the clock in a guard or on an edge, and store the date in a field."
        raise scope.error(node, f"{show(node)} reads the clock. {reason}", remedy)
    scope.translation.clock_read = scope.locate(node)


def _now(node: ast.Call, scope: Scope) -> Term:
    arguments(node, scope)
    _read_clock(node, scope)
    return variable("now", t.DATETIME)


def _today(node: ast.Call, scope: Scope) -> Term:
    given = arguments(node, scope, "zone", needs=0)
    _read_clock(node, scope)
    with blame(lambda: scope.locate(node)):
        if given:
            return Term(today_in(_zone(given[0], scope)), t.DATE)
        return Term(today_in(clock.require_zone(scope.translation.zone, show(node))), t.DATE)


def _zone(node: ast.expr, scope: Scope) -> str:
    zone = scope.value(node)
    if isinstance(zone, Term):
        problem = f"{show(node)} is not a constant, as a time zone must be."
        raise scope.error(node, problem, "Write a branch for each zone.")
    with blame(lambda: scope.locate(node)):
        return clock.zone_name(zone.value)


def date_in_zone(moment: ast.expr, conversion: ast.Call, scope: Scope) -> Term:
    """Translates `moment.astimezone(zone).date()`, of which `conversion` is the inner call."""
    zone = _zone(arguments(conversion, scope, "tz")[0], scope)
    return Term(["dateIn", typed(moment, scope, t.DATETIME).expression, zone], t.DATE)


def on_the_calendar(term: Term, node: ast.expr, scope: Scope) -> Expression:
    """Returns the expression of a date or a datetime whose year, month or day is being read.

    It refuses a datetime that is in UTC while the builder is in another zone, since the two dates
    differ for part of each day.
    """
    translation = scope.translation
    if term.type != t.DATETIME or translation.zone == UTC_ZONE:
        return term.expression
    if ["var", "now"] in _origins(term.expression, scope):
        remedy = "Use today(), which is the day in the builder's zone."
    elif translation.zone and translation.stores_utc and not isinstance(term.expression, str):
        remedy = f'Take .astimezone(ZoneInfo("{translation.zone}")).date() of the datetime.'
    else:
        return term.expression
    problem = f"{show(node)} uses the date in UTC, which at some hours is not the local date."
    raise scope.error(node, problem, remedy)


def moved(start: Term, duration: Term, node: ast.expr, scope: Scope, *, back: bool = False) -> Term:
    """Adds a timedelta, or with `back` subtracts it. A date moves by `.days`, as in Python."""
    _refuse_zoned(start, node, scope)
    if start.type == t.DATE or durations.in_days(duration):
        operator, amount = "addDays", durations.days_of(duration)
    else:
        operator, amount = "addSeconds", duration.expression
    if back:
        amount = -amount if isinstance(amount, int) else ["neg", amount]
    return Term([operator, start.expression, amount], start.type)


def _refuse_zoned(start: Term, node: ast.expr, scope: Scope) -> None:
    """Refuses to move a constant with a time zone, since the IR keeps only its offset."""
    zoned = scope.translation.zoned if start.type == t.DATETIME else ()
    if zoned and any(repr(origin) in zoned for origin in _origins(start.expression, scope)):
        raise scope.error(
            node,
            f"{show(node)} moves a constant whose time zone may change its offset on the way.",
            "Work the result out as a constant too, or convert it first with .astimezone(UTC).",
        )


def _origins(expression: Expression, scope: Scope) -> Iterator[Expression]:
    """Yields the constants and variables that an expression's value may come from."""
    bound, followed, nodes = scope.translation.bound, set(), [expression]
    for node in nodes:
        match node:
            case ["var", name] if name in bound:
                if name not in followed:
                    followed.add(name)
                    nodes.append(bound[name])
            case ["addDays" | "addSeconds" | "addMonths" | "index" | "slice", source, *_]:
                nodes.append(source)
            case ["let" | "map", _, _, source] | ["filter", _, source, _]:
                nodes.append(source)
            case ["if", _, *branches]:
                nodes += branches
            case _:
                nodes += [child for _, child, _ in children(node)]
                yield node


def _years_between(node: ast.Call, scope: Scope) -> Term:
    ends = [typed(end, scope, t.DATE, t.DATETIME) for end in arguments(node, scope, "start", "end")]
    return Term(["yearsBetween", *(on_the_calendar(end, node, scope) for end in ends)], t.INT)


def _add_months(node: ast.Call, scope: Scope) -> Value:
    start_node, months_node = arguments(node, scope, "start", "months")
    start, months = typed(start_node, scope, t.DATE, t.DATETIME), typed(months_node, scope, t.INT)
    if isinstance(months.expression, int) and isinstance(known := scope.value(start_node), Static):
        try:
            return Static(clock.add_months(known.value, months.expression))
        except (ValueError, OverflowError):
            pass  # The expression below fails in the same way, but only if it is reached.
    _refuse_zoned(start, node, scope)
    return Term(["addMonths", start.expression, months.expression], start.type)


def _date(node: ast.Call, scope: Scope) -> Term:
    parts = (typed(part, scope, t.INT) for part in arguments(node, scope, *DATE_PARTS))
    return Term(["makeDate", *(part.expression for part in parts)], t.DATE)


def _time(node: ast.Call, scope: Scope) -> Static:
    given = keywords(node, scope, "hour", "minute", "second", positional=3)
    parts = {name: typed(part, scope, t.INT).expression for name, part in given.items()}
    try:
        return Static(datetime.time(**parts))
    except (TypeError, ValueError):
        problem = f"{show(node)} is not a constant time of day."
        raise scope.error(node, problem, "Write one out, or compare .hour and .minute.") from None


def date_with(start: Term, node: ast.Call, scope: Scope) -> Term:
    """Translates `start.replace(day=1)` and the like."""
    given = keywords(node, scope, *DATE_PARTS, positional=3)
    changed = {name: typed(part, scope, t.INT).expression for name, part in given.items()}

    def rebuilt(bound: Term) -> Term:
        parts = (changed.get(name, [name, bound.expression]) for name in DATE_PARTS)
        return Term(["makeDate", *parts], t.DATE)

    return scope.let("day", start, rebuilt)


def _timedelta(node: ast.Call, scope: Scope) -> Term:
    total: Term | None = None
    for unit, given in keywords(node, scope, *_DAYS_IN, *_SECONDS_IN, positional=1).items():
        count = typed(given, scope, t.INT).expression
        if unit in _DAYS_IN:
            part = durations.of_days(durations.scaled(count, _DAYS_IN[unit]))
        else:
            part = Term(durations.scaled(count, _SECONDS_IN[unit]), t.DURATION)
        total = durations.combined("add", total, part) if total else part
    return total or durations.of_days(0)


DATE_FUNCTIONS: dict[object, Builtin] = {
    clock.now: _now,
    clock.today: _today,
    clock.years_between: _years_between,
    clock.add_months: _add_months,
    datetime.date: _date,
    datetime.time: _time,
    datetime.timedelta: _timedelta,
}
