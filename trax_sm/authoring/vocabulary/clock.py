"""The date and time functions that rules may call. In a rule, the clock is `advance`'s `now`."""

from datetime import UTC, date, datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from trax_sm.authoring.source.locations import blame, caller_location
from trax_sm.engine import dates
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.zones import UTC_ZONE, is_zone

_Date = TypeVar("_Date", bound=date)


def now() -> datetime:
    """Returns the present instant, in UTC.

    In a rule it is the `now` that was given to `advance`, to the millisecond.
    """
    return datetime.now(UTC)


def today(zone: str | ZoneInfo | None = None) -> date:
    """Returns today's date in a time zone.

    Args:
        zone: An IANA name such as `"America/Denver"`, or a `ZoneInfo`. A rule may leave it out, and
            then gets the `zone` of its builder.

    Raises:
        DefinitionError: If the zone is not known, or is left out in plain Python.
    """
    location = caller_location()
    if zone is None:
        raise DefinitionError(
            "today() is called as plain Python, where nothing says which zone's day it is.",
            'Name the zone, as in today("America/Denver"). To read the day on each step, '
            "call it inside a rule, as in day=lambda *_: today().",
            location,
        )
    with blame(lambda: location):
        return now().astimezone(ZoneInfo(zone_name(zone))).date()


def years_between(start: date, end: date) -> int:
    """Returns the whole years from `start` to `end`, as an age is counted.

    Someone born on 29 February turns a year older on 1 March of a common year.
    """
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))


def add_months(start: _Date, months: int) -> _Date:
    """Returns the date or datetime that many calendar months later, or earlier if negative.

    If the new month is too short, the result is its last day: a month after 31 January is 28 or 29
    February.
    """
    moved = date.fromisoformat(dates.add_months(start.isoformat()[:10], months))
    return start.replace(year=moved.year, month=moved.month, day=moved.day)


def zone_name(zone: object) -> str:
    """The zone's IANA name. Raises DefinitionError, with no location, if it has none."""
    name = zone.key if isinstance(zone, ZoneInfo) else UTC_ZONE if zone is UTC else zone
    if not is_zone(name):
        remedy = 'Give its IANA name, such as "America/Denver", "Europe/London" or "UTC".'
        raise DefinitionError(f"{zone!r} is not a time zone.", remedy)
    return str(name)


def require_zone(zone: str | None, reader: str) -> str:
    """Returns the builder's zone, or raises DefinitionError to say that `reader` needs one."""
    if zone is None:
        raise DefinitionError(
            f"{reader} needs a time zone, since the date depends on where you are.",
            'Pass one to the builder, as in zone="America/Denver" or zone="UTC".',
        )
    return zone
