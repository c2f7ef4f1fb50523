"""The declarations of an edge's timer: `.after(delay)` or `.at(function)`."""

from dataclasses import dataclass
from datetime import timedelta

from trax_sm.authoring.builders.registry import Registry
from trax_sm.authoring.models import types as t
from trax_sm.authoring.source.bindings import Bindings
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation import translate_value
from trax_sm.authoring.translation.terms import variable
from trax_sm.engine.models import State
from trax_sm.ir.document import LONGEST_DELAY, TimerIr
from trax_sm.ir.errors import DefinitionError, Location

_MILLISECOND = timedelta(milliseconds=1)
_NO_CLOCK = "A timer's time is read from the state. For a delay, use .after(timedelta(...))."


@dataclass(frozen=True)
class After:
    """A timer that is due a fixed time after the draft entered its state."""

    delay: object
    location: Location

    def lower(self, source: type[State], registry: Registry) -> TimerIr:
        if not isinstance(self.delay, timedelta):
            remedy = "Write .after(timedelta(minutes=15)), or use .at(...) for a stored time."
            raise DefinitionError(f"{self.delay!r} is not a timedelta.", remedy, self.location)
        if not _MILLISECOND <= self.delay <= LONGEST_DELAY:
            problem = f"A timer cannot wait for {self.delay!r}."
            remedy = f"Give it between a millisecond and {LONGEST_DELAY.days:,} days."
            raise DefinitionError(problem, remedy, self.location)
        return {"after": round(self.delay / _MILLISECOND)}


@dataclass(frozen=True)
class At:
    """A timer that is due at the time which a function of the state returns."""

    time: object
    location: Location
    bindings: Bindings

    def lower(self, source: type[State], registry: Registry) -> TimerIr:
        translation = registry.translation(self.bindings, complete={"context"}, no_clock=_NO_CLOCK)
        arguments = [variable("context", t.Model(source))]
        wanted = t.union(t.DATETIME, t.NONE)
        with blame(lambda: self.location):
            return {"at": translate_value(self.time, arguments, wanted, "A timer", translation)}
