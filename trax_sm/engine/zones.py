"""Converts between instants and the time that clocks show in an IANA time zone.

A local time is written `YYYY-MM-DDTHH:MM:SS`. Both functions raise OverflowError if the time is
outside the years 1 to 9999, in the zone or in UTC.
"""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from trax_sm.engine.dates import parse_date_time


def local_time(date_time: str, zone: str) -> str:
    """What the zone's clocks show at that instant, cut to the second."""
    return parse_date_time(date_time).astimezone(ZoneInfo(zone)).isoformat()[:19]


def instants_at(local: str, zone: str) -> list[str]:
    """The date-times at which the zone's clocks show `local`, earliest first.

    There is none if the clocks skip that time, and there are two if they repeat it.
    """
    shown = datetime.fromisoformat(local).replace(tzinfo=ZoneInfo(zone))
    candidates = dict.fromkeys(_written(shown.replace(fold=fold)) for fold in (0, 1))
    return [each for each in candidates if local_time(each, zone) == local]


def _written(moment: datetime) -> str:
    """Writes the zone's offset, or UTC if the offset has seconds, which RFC 3339 cannot write."""
    has_seconds = len(moment.strftime("%z")) > len("+0000")
    return (moment.astimezone(UTC) if has_seconds else moment).isoformat()
