"""When the timers of a draft's state are due. Times are seconds since 1970, by the host's clock."""

from datetime import UTC, datetime
from typing import NamedTuple

import orjson

from trax_sm.engine import Snapshot
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import program_of
from trax_sm.persistence.drafts.releases import HookKind, Release


class StartedTimer(NamedTuple):
    """When a timer began to count, and the hooks of its targets, for a process that lacks them."""

    started: float
    hooks: dict[str, list[HookKind]]


class Alarm(NamedTuple):
    due: float
    edge: Edge


class Timers(NamedTuple):
    """What a row keeps of its state's timers. A trigger names one in every release.

    `stepped_at` is the time of the draft's last step, and `wake_at` that of its first alarm.
    """

    by_trigger: dict[str, StartedTimer]
    stepped_at: float = 0.0
    wake_at: float | None = None

    @classmethod
    def parse(cls, text: str | None) -> "Timers":
        if text is None:
            return NO_TIMERS
        by_trigger, stepped_at, wake_at = orjson.loads(text)
        timers = {trigger: StartedTimer(*timer) for trigger, timer in by_trigger.items()}
        return cls(timers, stepped_at, wake_at)

    def text(self) -> str | None:
        return orjson.dumps(self, default=list).decode() if self.by_trigger else None

    def started(self, release: Release, state: str, now: float) -> "Timers":
        """With every timer of the state running. One that the draft has not met starts now.

        A timer that this release lacks is kept, for another release that runs beside it.
        """
        by_trigger = dict(self.by_trigger)
        for edge in timer_edges(release, state):
            started, hooks = by_trigger.get(edge.trigger, StartedTimer(now, {}))
            if kinds := release.hook_kinds(edge.target):
                hooks = hooks | {edge.target: kinds}
            by_trigger[edge.trigger] = StartedTimer(started, hooks)
        return Timers(by_trigger, self.stepped_at or now, self.wake_at)

    def first_alarm(self, release: Release, snapshot: Snapshot) -> Alarm | None:
        """The earliest of the started timers. Raises Refusal if one of their rules fails."""
        alarms = []
        for edge in timer_edges(release, snapshot.state):
            assert edge.timer
            started = datetime.fromtimestamp(self.by_trigger[edge.trigger].started, UTC)
            if due := edge.timer.due(snapshot.context, started):
                # A step that moves a deadline into the past still comes before the timer.
                alarms.append(Alarm(max(due.timestamp(), self.stepped_at), edge))
        return min(alarms, key=lambda alarm: alarm.due, default=None)


NO_TIMERS = Timers({})


def timer_edges(release: Release, state: str) -> tuple[Edge, ...]:
    return program_of(release.machine).timers[state]
