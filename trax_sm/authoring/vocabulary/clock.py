"""The clock and the calendar. In a rule, the clock is the `now` that `advance` was given."""

from datetime import UTC, date, datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from trax_sm.authoring.source.locations import blame, caller_location
from trax_sm.engine import dates
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.zones import UTC_ZONE, is_zone

_Date = TypeVar("_Date", bound=date)


def now() -> datetime:
    """The present, in UTC. In a machine it is exact to the millisecond."""
    return datetime.now(UTC)


def today(zone: str | ZoneInfo | None = None) -> date:
    """Today's date in a time zone. A rule may leave out `zone`, and gets that of its builder."""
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
    """The whole years from `start` to `end`, as an age is counted.

    Someone born on 29 February turns a year older on 1 March of a common year.
    """
    return end.year - start.year - ((end.month, end.day) < (start.month, start.day))


def add_months(start: _Date, months: int) -> _Date:
    """The date or datetime that many calendar months later, or earlier if `months` is negative.

    A day that the new month lacks becomes its last: a month after 31 January is 28 or 29 February.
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
    """The builder's zone, which `reader` needs. Raises DefinitionError, with no location."""
    if zone is None:
        raise DefinitionError(
            f"{reader} needs a time zone, since the date depends on where you are.",
            'Pass one to the builder, as in zone="America/Denver" or zone="UTC".',
        )
    return zone
