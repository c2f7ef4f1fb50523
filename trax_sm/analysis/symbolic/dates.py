"""The operators on dates and date-times.

Both are texts. Their `whole` is the number of their day, as `date.toordinal` gives it, so comparing
dates and adding days is integer arithmetic. A date-time also has an `instant`.
"""

from datetime import date
from fractions import Fraction

from trax_sm.analysis.logic.terms import (
    BOOL,
    INT,
    TRUE,
    SmtTerm,
    Symbol,
    all_of,
    any_of,
    ite,
    literal,
)
from trax_sm.analysis.symbolic.constants import constant
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.values import TEXT, Value, built, integer, text
from trax_sm.engine import dates
from trax_sm.engine.formats import FORMATS
from trax_sm.ir.schemas import Schema
from trax_sm.ir.zones import UTC_ZONE

LAST_DAY = date.max.toordinal()
EPOCH_DAY = date(1970, 1, 1).toordinal()
SECONDS_A_DAY = 86_400
MICROSECONDS_A_DAY = SECONDS_A_DAY * 1_000_000

_DAYS_BEFORE_MONTH = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365)


def _is_day(number: SmtTerm) -> SmtTerm:
    """Whether a day's number is within the years 1 to 9999."""
    return number.between(1, LAST_DAY)


def time_of_day(moment: Value) -> SmtTerm:
    """The microseconds from midnight UTC of the day as written, to the instant.

    A time with an offset can give a result that is negative, or longer than a day.
    """
    return moment.instant - (moment.whole - EPOCH_DAY) * MICROSECONDS_A_DAY


def _date_law(is_date: SmtTerm) -> SmtTerm:
    value = Value(is_date.args[0])
    # Two dates with the same day number are the same text.
    spelled = TRUE if value.identity.op is _DATE else value.identity.eq(_DATE(value.whole))
    return is_date.implies(_is_day(value.whole) & value.length.eq(10) & spelled)


def _spelling_law(spelling: SmtTerm) -> SmtTerm:
    value, (day,) = Value(spelling), spelling.args
    return _is_day(day).implies(value.is_a(TEXT) & IS_DATE(spelling) & value.whole.eq(day))


def _date_time_law(is_date_time: SmtTerm) -> SmtTerm:
    value = Value(is_date_time.args[0])
    offset_is_under_a_day = time_of_day(value).between(-MICROSECONDS_A_DAY, 2 * MICROSECONDS_A_DAY)
    return is_date_time.implies(_is_day(value.whole) & (value.length >= 20) & offset_is_under_a_day)


def _moved_law(moved: SmtTerm) -> SmtTerm:
    after, before, days = Value(moved), Value(moved.args[0]), moved.args[1]
    follows = [
        after.is_a(TEXT),
        IS_DATE_TIME(moved),
        after.whole.eq(before.whole + days),
        after.length.eq(before.length),
        time_of_day(after).eq(time_of_day(before)),
        days.eq(0).implies(moved.eq(before.identity)),
    ]
    return (IS_DATE_TIME(before.identity) & _is_day(before.whole + days)).implies(all_of(follows))


IS_DATE = Symbol("is date", BOOL, _date_law, compute=dates.is_date)
IS_DATE_TIME = Symbol("is date-time", BOOL, _date_time_law, compute=dates.is_date_time)
SINCE_MIDNIGHT = Symbol(
    "since midnight",
    INT,
    lambda microseconds: microseconds.between(0, MICROSECONDS_A_DAY - 1),
    compute=lambda text: dates.since_midnight(text) if FORMATS["time"](text) else 0,
)
_DATE = Symbol("date", INT, _spelling_law)
_MOVED = Symbol("moved", INT, _moved_law)


def _calendar_law(year: SmtTerm) -> SmtTerm:
    """Ties a year, a month and a day to their day number, to within five days.

    The exact calendar slows the solver down, so proofs use this looser law. Only a search for an
    example uses the exact one.
    """
    (number,) = year.args
    month, day = _MONTH(number), _DAY(number)
    roughly = (year - 1) * Fraction(146_097, 400) + (month - 1) * Fraction(61, 2) + day
    ranges = year.between(1, 9999) & month.between(1, 12) & day.between(1, 31)
    return _is_day(number).implies(ranges & (roughly - number).between(-3, 5))


def _month_starts(year: SmtTerm) -> list[SmtTerm]:
    """The number of the day before the first of each month, and then of the year's last day."""
    past = year - 1
    before = past * 365 + past // 4 - past // 100 + past // 400
    leap_day = ite((year % 4).eq(0) & (~(year % 100).eq(0) | (year % 400).eq(0)), 1, 0)
    return [
        before + days + (leap_day if at >= 2 else 0) for at, days in enumerate(_DAYS_BEFORE_MONTH)
    ]


def _calendar(year: SmtTerm) -> SmtTerm:
    """The exact relation of a year, a month and a day to their day number."""
    (number,) = year.args
    month, day, starts = _MONTH(number), _DAY(number), _month_starts(year)
    return _is_day(number).implies(
        all_of(
            month.eq(at).implies(number.eq(starts[at - 1] + day) & (number <= starts[at]))
            for at in range(1, 13)
        )
    )


_YEAR = Symbol("year", INT, _calendar_law, _calendar)
_MONTH = Symbol("month", INT, lambda month: _calendar_law(_YEAR(*month.args)))
_DAY = Symbol("day", INT, lambda day: _calendar_law(_YEAR(*day.args)))


def parts(value: Value) -> tuple[SmtTerm, SmtTerm, SmtTerm]:
    """The year, the month and the day of a date or a date-time."""
    number = value.whole
    if number.op == "literal" and _is_day(number) is TRUE:
        known = date.fromordinal(number.value)
        return literal(known.year), literal(known.month), literal(known.day)
    return _YEAR(number), _MONTH(number), _DAY(number)


def years_between(a: Value, b: Value) -> SmtTerm:
    """The number of whole years from `a` to `b`, as for an age."""
    (year_a, month_a, day_a), (year_b, month_b, day_b) = parts(a), parts(b)
    return year_b - year_a - ite(month_b * 32 + day_b < month_a * 32 + day_a, 1, 0)


def date_of(day: SmtTerm) -> Value:
    """The date with this day number."""
    value = text(_DATE(day))
    value.whole = day
    return value


def add_days(start: Value, days: Value) -> Evaluation:
    day, identity = start.whole + days.whole, start.identity
    value = text(ite(IS_DATE(identity), _DATE(day), _MOVED(identity, days.whole)))
    value.whole, value.instant = day, start.instant + days.whole * MICROSECONDS_A_DAY
    return Evaluation(value, accident=~_is_day(day))


def _shifted_law(shifted: SmtTerm) -> SmtTerm:
    after, before, seconds = Value(shifted), Value(shifted.args[0]), shifted.args[1]
    day = _day_after(before, seconds)
    follows = [
        after.is_a(TEXT),
        IS_DATE_TIME(shifted),
        after.whole.eq(day),
        after.instant.eq(before.instant + seconds * 1_000_000),
    ]
    return (IS_DATE_TIME(before.identity) & _is_day(day)).implies(all_of(follows))


_SHIFTED = Symbol("shifted", INT, _shifted_law)
_SECOND_OF_DAY = Symbol("second of day", INT, lambda second: second.between(0, SECONDS_A_DAY - 1))


def _day_after(start: Value, seconds: SmtTerm) -> SmtTerm:
    return start.whole + (_SECOND_OF_DAY(start.identity) + seconds) // SECONDS_A_DAY


def add_seconds(start: Value, seconds: Value) -> Evaluation:
    value = text(_SHIFTED(start.identity, seconds.whole))
    value.whole = _day_after(start, seconds.whole)
    value.instant = start.instant + seconds.whole * 1_000_000
    return Evaluation(value, accident=~_is_day(value.whole))


def _month_number(day: SmtTerm) -> SmtTerm:
    year, month, _ = parts(date_of(day))
    return year * 12 + month - 1


def _span_law(days: SmtTerm) -> SmtTerm:
    """Each month moves a date by 28 to 31 days, so adding months always advances it."""
    start, months = days.args
    forwards, backwards = (
        days.between(months * 28, months * 31),
        days.between(months * 31, months * 28),
    )
    target = _month_number(start) + months
    lands = _is_day(start + days) & _month_number(start + days).eq(target)
    ends = ite((target // 12).between(1, 9999), lands, ~_is_day(start + days))
    return ite(months >= 0, forwards, backwards) & _is_day(start).implies(ends)


_SPAN = Symbol("days in months", INT, _span_law)


def add_months(start: Value, months: Value) -> Evaluation:
    return add_days(start, integer(_SPAN(start.whole, months.whole)))


def _is_real(year: SmtTerm, month: SmtTerm, day: SmtTerm) -> SmtTerm:
    """Whether the calendar has such a date."""
    starts = _month_starts(year)
    fits = (month.eq(at) & (starts[at - 1] + day <= starts[at]) for at in range(1, 13))
    return year.between(1, 9999) & (day >= 1) & any_of(fits)


def _numbered_law(number: SmtTerm) -> SmtTerm:
    year, month, day = number.args
    starts = _month_starts(year)
    counted = (month.eq(at).implies(number.eq(starts[at - 1] + day)) for at in range(1, 13))
    same_parts = _YEAR(number).eq(year) & _MONTH(number).eq(month) & _DAY(number).eq(day)
    # In the month of a known date, as in `date(today().year, today().month, 1)`, count from that.
    nearby = TRUE
    if year.op is _YEAR and month.op is _MONTH and year.args[0] is month.args[0]:
        (known,) = year.args
        nearby = _is_day(known).implies(number.eq(known - _DAY(known) + day))
    return _is_real(year, month, day).implies(all_of(counted) & same_parts & nearby)


_NUMBERED = Symbol("day number", INT, _numbered_law)


def make_date(year: Value, month: Value, day: Value) -> Evaluation:
    given = year.whole, month.whole, day.whole
    return Evaluation(date_of(_NUMBERED(*given)), ~_is_real(*given))


_OFFSET = Symbol(
    "zone's offset", INT, lambda offset: offset.between(-MICROSECONDS_A_DAY, MICROSECONDS_A_DAY)
)


def _day_at(instant: SmtTerm) -> SmtTerm:
    return instant // MICROSECONDS_A_DAY + EPOCH_DAY


def date_in(moment: Value, zone: Value) -> Evaluation:
    """The date of an instant in a time zone, whose offset is unknown but at most a day."""
    day = _day_at(moment.instant + _OFFSET(zone.identity, moment.instant))
    return Evaluation(date_of(day), accident=~(_is_day(day) & _is_day(_day_at(moment.instant))))


def is_no_earlier(later: Value, earlier: Value, zone: str | None) -> SmtTerm:
    """A formula that `later` is not before `earlier`, either as an instant or as a local date.

    The dates are in order because no time zone now puts its clocks back past midnight.
    """
    in_order = later.instant >= earlier.instant
    if zone in (None, UTC_ZONE):
        return in_order
    days = [date_in(each, constant(zone)).value.whole for each in (later, earlier)]
    return in_order & (days[0] >= days[1])


def _clock_law(now: SmtTerm) -> SmtTerm:
    value = Value(now)
    in_utc = time_of_day(value).between(0, MICROSECONDS_A_DAY - 1000)
    one_text = now.eq(built("clock", value.instant))
    return value.is_a(TEXT) & IS_DATE_TIME(now) & in_utc & one_text


def clock() -> Value:
    """A new unknown value for `now`: a date-time in UTC."""
    return text(Symbol("now", INT, _clock_law)())


CLOCK_SCHEMA: Schema = {"type": "string", "format": "date-time"}
