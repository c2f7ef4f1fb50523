"""A compiled timer, which says when a store is to take its edge."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from trax_sm.engine.dates import parse_date_time, read_clock
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.results import internal_error
from trax_sm.ir.document import TimerIr
from trax_sm.ir.values import JsonObject


@dataclass(frozen=True, slots=True)
class Timer:
    """It has either `after` or `at`."""

    after: timedelta | None
    at: Callable[[JsonObject], str | None] | None
    is_chosen: Callable[[JsonObject, str], bool]  # Whether the guards pick its edge at that time.

    def due(self, context: JsonObject, entered_at: datetime) -> datetime | None:
        """When the edge is to be taken if the context stays as it is, or None for never.

        It is in UTC, and never before `entered_at`. Raises Refusal if a rule has a fault.
        """
        try:
            time = self._time(context, entered_at)
            return time if time and self.is_chosen(context, read_clock(time)) else None
        except Exception as error:
            raise internal_error(error) from None

    def _time(self, context: JsonObject, entered_at: datetime) -> datetime | None:
        stored = self.at(context) if self.at else None
        try:
            if self.after:
                return entered_at.astimezone(UTC) + self.after
            return max(parse_date_time(stored), entered_at).astimezone(UTC) if stored else None
        except OverflowError:
            return None  # It is after the year 9999, which no clock reaches.


def compile_timer(
    timer: TimerIr, compiler: Compiler, is_chosen: Callable[[JsonObject, str], bool]
) -> Timer:
    if "after" in timer:
        return Timer(timedelta(milliseconds=timer["after"]), None, is_chosen)
    return Timer(None, compiler.compile(timer["at"], ("context",)), is_chosen)
