"""Which names are time zones, and the expression for today's date in one."""

from functools import cache
from zoneinfo import available_timezones

from trax_sm.ir.expressions import Expression

UTC_ZONE = "UTC"


def is_zone(name: object) -> bool:
    return isinstance(name, str) and (name == UTC_ZONE or name in _zones())


@cache
def _zones() -> set[str]:
    # These two are files beside the zones. They name no place, and browsers refuse them.
    return available_timezones() - {"localtime", "Factory"}


def today_in(zone: str) -> Expression:
    """The expression for today's date in a time zone."""
    now = ["var", "now"]
    return ["dateOf", now] if zone == UTC_ZONE else ["dateIn", now, zone]
