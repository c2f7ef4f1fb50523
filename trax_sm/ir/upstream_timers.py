"""Converts the timers in a C# Trax IR to our edges."""

import re
from datetime import timedelta

from trax_sm.ir.document import LONGEST_DELAY, EdgeIr
from trax_sm.ir.errors import IrError
from trax_sm.ir.upstream_rules import CONTEXT
from trax_sm.ir.values import JsonObject, Path

_DURATION = re.compile(
    r"P(?:(\d{1,12})D)?(?:T(?=\d)(?:(\d{1,12})H)?(?:(\d{1,12})M)?(?:(\d{1,12}(?:\.\d+)?)S)?)?",
    re.ASCII,
)
_MILLISECONDS = (86_400_000, 3_600_000, 60_000, 1000)  # In each of the duration's units.


def lower_timer(timer: JsonObject, path: Path) -> EdgeIr:
    return {
        "from": timer["state"],
        "trigger": timer["trigger"],
        "to": timer["target"],
        "guards": [],
        "context": CONTEXT,
        "serverOnly": True,
        "timer": {"after": _milliseconds(timer["after"], (*path, "after"))},
    }


def _milliseconds(duration: str, path: Path) -> int:
    """Reads an ISO 8601 duration of days, hours, minutes and seconds."""
    parts = _DURATION.fullmatch(duration)
    counts = map(float, parts.groups("0") if parts else ())
    total = round(sum(count * unit for count, unit in zip(counts, _MILLISECONDS, strict=False)))
    if not 1 <= total <= LONGEST_DELAY / timedelta(milliseconds=1):
        problem = f"this is no duration such as PT10M, of 1 ms to {LONGEST_DELAY.days:,} days."
        raise IrError(path, problem)
    return total
