"""The operators on dates and times, whose values are RFC 3339 strings.

A function that takes a date also takes a date-time.
"""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta

from trax_sm.engine.results import Refusal

_DATE_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)[Tt]((?:[01]\d|2[0-3]):[0-5]\d):([0-5]\d|60)(?:\.(\d+))?"
    r"([Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)",
    re.ASCII,
)
_read_date = date.fromisoformat
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_MICROSECONDS_A_DAY = timedelta(days=1) // _MICROSECOND


def is_date(text: str) -> bool:
    try:
        _read_date(text)
    except ValueError:
        return False
    return len(text) == 10 and text[7] == "-"  # Python also reads 20260131 and 2026-W05-6.


def is_date_time(text: str) -> bool:
    parts = _DATE_TIME.fullmatch(text)
    if not parts or not is_date(parts[1]):
        return False
    # A leap second ends a day of UTC.
    return parts[3] != "60" or (instant(text) + 1) % _MICROSECONDS_A_DAY == 0


def parse_date_time(text: str) -> datetime:
    """Parses to the microsecond. A leap second becomes the last microsecond of its minute."""
    parts = _DATE_TIME.fullmatch(text)
    if not parts:
        raise ValueError("not a date-time")
    day, minute, second, fraction, offset = parts.groups("0")
    seconds = "59.999999" if second == "60" else f"{second}.{fraction[:6]}"
    return datetime.fromisoformat(f"{day}T{minute}:{seconds}{offset.upper()}")


def instant(text: str) -> int:
    """The microseconds since 1970 in UTC, by which two date-times are compared."""
    return (parse_date_time(text) - _EPOCH) // _MICROSECOND


def since_midnight(time: str) -> int:
    """The microseconds from midnight to a time of day."""
    seconds = int(time[:2]) * 3600 + int(time[3:5]) * 60 + int(time[6:8])
    return seconds * 1_000_000 + int(time[9:] or 0)


def add_days(text: str, days: int) -> str:
    return (date.fromisoformat(text[:10]) + timedelta(days)).isoformat() + text[10:]


def add_seconds(text: str, seconds: int) -> str:
    """Moves a date-time, and keeps its fraction of a second and its offset as written."""
    moved = parse_date_time(text).replace(tzinfo=None) + timedelta(seconds=seconds)
    rest = text[19:]
    if text[17:19] == "60":
        rest = ".999999" + rest.lstrip(".0123456789")
    return moved.isoformat(timespec="seconds") + rest


def add_months(text: str, months: int) -> str:
    """Moves a date by calendar months. A day that the new month lacks becomes its last day."""
    year, month = divmod(int(text[:4]) * 12 + int(text[5:7]) - 1 + months, 12)
    day = min(int(text[8:10]), monthrange(year, month + 1)[1])
    return make_date(year, month + 1, day) + text[10:]


def make_date(year: int, month: int, day: int) -> str:
    return date(year, month, day).isoformat()


def days_between(start: str, end: str) -> int:
    return (date.fromisoformat(end[:10]) - date.fromisoformat(start[:10])).days


def years_between(start: str, end: str) -> int:
    return int(end[:4]) - int(start[:4]) - (end[5:10] < start[5:10])


def read_clock(now: object) -> str:
    """The value of the variable `now`, from an aware datetime or by default the present.

    It is in UTC and cut to the millisecond, since a JavaScript Date holds no more.
    """
    if now is None:
        now = datetime.now(UTC)
    if isinstance(now, datetime) and now.utcoffset() is not None:
        try:
            return now.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        except OverflowError:
            pass
    raise Refusal("malformed", "now must be an aware datetime, within the years 1 to 9999.")
