"""Works out the times at which the worker ticks a schedule. A moment is seconds since 1970."""

from calendar import monthrange
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import count
from typing import TypeAlias
from zoneinfo import ZoneInfo

from trax_sm.ir.errors import DefinitionError

_SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class Interval:
    """Ticks at every multiple of this many seconds since 1970."""

    seconds: int

    def next_after(self, moment: float) -> float:
        return (moment // self.seconds + 1) * self.seconds

    def next_owed(self, ticked: float, now: float) -> float:
        """The tick after the one for `ticked`. One tick makes up for all that were missed."""
        return self.next_after(max(ticked, now))


@dataclass(frozen=True)
class ClockTimes:
    """Ticks at times of day in a zone. An empty `weekdays` or `days` allows any day."""

    zone: str
    times: tuple[str, ...]
    weekdays: tuple[int, ...]
    days: tuple[int, ...]

    def next_after(self, moment: float) -> float:
        # A time that the clocks skip can fall on the next day, so the search starts a day early.
        first = datetime.fromtimestamp(moment, ZoneInfo(self.zone)).date() - timedelta(days=1)
        days = (first + timedelta(days=ahead) for ahead in count())
        return next(each for day in days for each in sorted(self._on(day)) if each > moment)

    def next_owed(self, ticked: float, now: float) -> float:
        """The tick that follows the one for `ticked`. Each missed time gets a tick of its own."""
        return self.next_after(ticked)

    def _on(self, day: date) -> Iterator[float]:
        last = monthrange(day.year, day.month)[1]
        if self.weekdays and day.isoweekday() not in self.weekdays:
            return
        if self.days and day.day not in (min(each, last) for each in self.days):
            return
        for each in self.times:
            yield datetime.combine(day, time.fromisoformat(each), ZoneInfo(self.zone)).timestamp()


Timetable: TypeAlias = Interval | ClockTimes


def timetable_of(
    at: object, every: object, weekdays: Iterable[int], days: Iterable[int], zone: str | None
) -> Timetable:
    """Reads the arguments of `builder.schedule`. Raises DefinitionError, with no location."""
    if every is None:
        times = _times(at)
        if zone is None:
            remedy = 'Give SystemBuilder one, as in zone="America/Denver".'
            raise DefinitionError("A time of day needs a time zone.", remedy)
        return ClockTimes(zone, times, _up_to(7, "weekdays", weekdays), _up_to(31, "days", days))
    if at is not None or weekdays or days:
        raise DefinitionError("every= goes with no times or days.", "Give either at= or every=.")
    if not isinstance(every, timedelta) or every < _SECOND or every % _SECOND:
        remedy = "Give a timedelta of whole seconds, as in every=timedelta(minutes=5)."
        raise DefinitionError(f"every={every!r} is no interval.", remedy)
    return Interval(every // _SECOND)


def _times(at: object) -> tuple[str, ...]:
    times = list(at) if isinstance(at, list | tuple) else [at]
    if not times or not all(isinstance(each, time) and not each.tzinfo for each in times):
        remedy = "Write at=time(2, 30), with no tzinfo, or a list of those, or give every=."
        raise DefinitionError(f"at={at!r} names no time of day.", remedy)
    return tuple(sorted({str(each) for each in times}))


def _up_to(most: int, name: str, numbers: object) -> tuple[int, ...]:
    if isinstance(numbers, Iterable):
        given = list(numbers)
        if all(type(each) is int and 1 <= each <= most for each in given):
            return tuple(sorted(set(given)))
    remedy = f"Give a list of numbers from 1 to {most}."
    raise DefinitionError(f"{name}={numbers!r} names no days.", remedy)
