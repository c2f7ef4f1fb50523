"""Works out when a draft's timers are due, in seconds since 1970 by the application's clock."""

from datetime import UTC, datetime
from typing import NamedTuple

import orjson

from trax_sm.engine import Snapshot
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import program_of
from trax_sm.persistence.drafts.releases import HookKind, Release


class StartedTimer(NamedTuple):
    """When one timer began to count.

    `hooks` lists the hooks of each target state, so that a process which lacks them can still queue
    them when it fires the timer.
    """

    started: float
    hooks: dict[str, list[HookKind]]


class Alarm(NamedTuple):
    """A timer's edge, and the time at which it is due."""

    due: float
    edge: Edge


class Timers(NamedTuple):
    """The running timers of a draft's state, as its row stores them.

    Timers are keyed by trigger, since that stays the same between releases. `stepped_at` is the
    time of the draft's last step, and `wake_at` is when its earliest timer is due.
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
        """These timers, with any of the state's that was not yet running started at `now`.

        A stored timer that this release lacks is kept, for another release that runs beside it.
        """
        by_trigger = dict(self.by_trigger)
        for edge in timer_edges(release, state):
            started, hooks = by_trigger.get(edge.trigger, StartedTimer(now, {}))
            if kinds := release.hook_kinds(edge.target):
                hooks = hooks | {edge.target: kinds}
            by_trigger[edge.trigger] = StartedTimer(started, hooks)
        return Timers(by_trigger, self.stepped_at or now, self.wake_at)

    def first_alarm(self, release: Release, snapshot: Snapshot) -> Alarm | None:
        """The started timer that is due first. Raises Refusal if a timer's rule fails."""
        alarms = []
        for edge in timer_edges(release, snapshot.state):
            assert edge.timer
            started = datetime.fromtimestamp(self.by_trigger[edge.trigger].started, UTC)
            if due := edge.timer.due(snapshot.context, started):
                # If a step moves a deadline into the past, the timer still fires after that step.
                alarms.append(Alarm(max(due.timestamp(), self.stepped_at), edge))
        return min(alarms, key=lambda alarm: alarm.due, default=None)


NO_TIMERS = Timers({})


def timer_edges(release: Release, state: str) -> tuple[Edge, ...]:
    return program_of(release.machine).timers[state]
