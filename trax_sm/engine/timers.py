"""Works out when an edge with a timer is due. A store takes the edge at that time."""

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
    """The compiled timer of one edge. It has either a delay, `after`, or a deadline, `at`."""

    after: timedelta | None
    at: Callable[[JsonObject], str | None] | None
    is_chosen: Callable[[JsonObject, str], bool]  # Whether the guards pick its edge at that time.

    def due(self, context: JsonObject, entered_at: datetime) -> datetime | None:
        """When the edge is to be taken if the context stays as it is, or None for never.

        The time is in UTC, and is never before `entered_at`, when the state was entered. Raises
        Refusal if an expression fails.
        """
        time = self.time(context, entered_at)
        try:
            return time if time and self.is_chosen(context, read_clock(time)) else None
        except Exception as error:
            raise internal_error(error) from None

    def time(self, context: JsonObject, entered_at: datetime) -> datetime | None:
        """The time that `due` would give if the guards allowed the edge."""
        try:
            stored = self.at(context) if self.at else None
            deadline = None if stored is None else parse_date_time(stored)
        except Exception as error:
            raise internal_error(error) from None
        try:
            if self.after:
                return entered_at.astimezone(UTC) + self.after
            return deadline and max(_rounded_up(deadline), entered_at).astimezone(UTC)
        except OverflowError:
            return None  # It is after the year 9999, which no clock reaches.


def _rounded_up(time: datetime) -> datetime:
    """Guards see the clock in whole milliseconds, and must not find the deadline still ahead."""
    return time + timedelta(microseconds=-time.microsecond % 1000)


def compile_timer(
    timer: TimerIr, compiler: Compiler, is_chosen: Callable[[JsonObject, str], bool]
) -> Timer:
    if "after" in timer:
        return Timer(timedelta(milliseconds=timer["after"]), None, is_chosen)
    return Timer(None, compiler.compile(timer["at"], ("context",)), is_chosen)
