"""The ticks that the worker makes. Each schedule with times has one job, which is always queued.

The job holds the time of the tick that is owed, and how far that tick has got. Each firing saves
the progress in its own transaction, and only while its worker still holds the job. So a tick that
is cut short carries on in another process, and fires for no record twice.

After downtime, the missed ticks follow each other within seconds. Each waits until the jobs of the
one before have been tried, so that it usually sees their results, as it would have a day later.
`outbox.py` protects the records whose jobs are still unfinished after that.
"""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

from trax_sm.commits.results import Report
from trax_sm.commits.runtime.cascade import Runtime
from trax_sm.commits.runtime.compiled import CompiledRule, CompiledSystem
from trax_sm.commits.runtime.jobs import JobRunner
from trax_sm.commits.runtime.outbox import queue_of
from trax_sm.commits.runtime.ticks import Tick, TickProgress
from trax_sm.commits.timetables import Interval
from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Statements
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.jobs.queue import Job, last_position, reschedule

sql = Statements("schedules.sql", "trax_sm.commits")

_INTERRUPTED = "interrupted"  # The code of a Refusal that never leaves this module.
_PAUSE = 1.0  # Seconds until a tick that is waiting looks again.


@dataclass
class _OwedTick:
    """The payload of a schedule's job.

    Attributes:
        time: When the tick that is owed was due.
        done: The rules that this tick has finished.
        rule: The rule that it is in the middle of.
        place: How far that rule has got.
        after_job: The tick waits until every job up to this position in the queue has been tried.
        counted_from: The moment after which `time` was the next. The tick never moves to before it.
    """

    time: float
    done: list[str] = field(default_factory=list)
    rule: str | None = None
    place: TickProgress = field(default_factory=TickProgress)
    after_job: int | None = None
    counted_from: float = 0.0

    @classmethod
    def read(cls, payload: str) -> "_OwedTick":
        fields = json.loads(payload)
        return cls(**fields | {"place": TickProgress(*fields["place"])})

    def __str__(self) -> str:
        return json.dumps(asdict(self))


def rules_on(schedule: str, system: CompiledSystem) -> list[CompiledRule]:
    return [each for each in system.rules.values() if schedule in each.rule.schedules]


def add_ticks(runtime: Runtime) -> Operation[None]:
    """Queues a job for each schedule that lacks one, and moves any not yet due to these times.

    Every drain does this, so the times of a release that has stopped do not outlast it.
    """
    model, now = runtime.system.model, runtime.seconds()
    queue = queue_of(model.name)
    for name, timetable in model.timetables.items():
        id = f"{queue}:tick:{name}"
        stored = _OwedTick.read(rows[0][0]) if (rows := (yield sql.read_tick(id=id))) else None
        # Another process, whose clock is ahead of this one, may just have made the coming tick.
        start = max(now, stored.counted_from) if stored else now
        owed = _OwedTick(timetable.next_after(start), counted_from=start)
        job = {"id": id, "payload": str(owed), "due_at": owed.time}
        if stored is None:
            yield sql.add_tick(**job, queue=queue, name=name)
        elif now < stored.time != owed.time:
            yield sql.move_tick(**job, old=rows[0][0])


class ScheduledTick(Tick):
    """A tick that a worker runs from a schedule's job, and that can be resumed."""

    def __init__(
        self,
        runtime: Runtime,
        jobs: JobRunner,
        report: Report,
        job: Job,
        lease: float,
        stop: Callable[[], bool],
    ) -> None:
        super().__init__(runtime, jobs, report)
        self._job, self._lease, self._stop = job, lease, stop
        self._owed = _OwedTick.read(job.payload or "")

    def run_job(self) -> Operation[float | None]:
        """Runs the tick, and returns the time that it was owed for.

        It returns None if it has put the job back with the tick unfinished, and raises Refusal or
        DatabaseError if the tick must be retried later.
        """
        job, owed = self._job, self._owed
        if (timetable := self._system.model.timetables.get(job.name)) is None:
            remedy = "If no release has, dismiss this job."
            raise Refusal("internal-error", f"These books have no times for {job.name!r}. {remedy}")
        if owed.after_job and (yield sql.untried_job(queue=job.queue, last=owed.after_job)):
            yield from reschedule(job, self._runtime.seconds() + _PAUSE)
            return None
        try:
            for rule in rules_on(job.name, self._system):
                if (name := rule.rule.name) not in owed.done:
                    yield from self.run(rule, owed.place if owed.rule == name else TickProgress())
                    owed.done.append(name)
        except Refusal as refusal:
            if refusal.rejected.code != _INTERRUPTED:
                raise
            yield from reschedule(job, owed.time)
            return None
        now = self._runtime.seconds()
        following = _OwedTick(timetable.next_owed(owed.time, now), counted_from=now)
        if following.time <= now:
            following.counted_from = owed.time
            following.after_job = yield from last_position()
        yield sql.finish_tick(
            id=job.id, fence=job.fence, payload=str(following), due_at=following.time
        )
        return owed.time

    def save_progress(self, rule: CompiledRule, place: TickProgress) -> Operation[None]:
        progress = _OwedTick(self._owed.time, self._owed.done, rule.rule.name, place)
        progress.counted_from = self._owed.counted_from
        held = {"id": self._job.id, "fence": self._job.fence}
        until = self._runtime.seconds() + self._lease
        if self._stop() or not (
            yield sql.save_progress(**held, payload=str(progress), until=until)
        ):
            raise Refusal(_INTERRUPTED, "The rest of this tick is for another worker.")

    def postponed_id(self, rule: str, record: str) -> str:
        """For an interval the id is fixed, so each rule and record has one waiting firing."""
        if isinstance(self._system.model.timetables[self._job.name], Interval):
            return f"{self._job.id}:{rule}:{record}"
        return super().postponed_id(rule, record)

    def fail(self, rule: CompiledRule, id: str, why: Rejected) -> None:
        # The whole tick stops and is resumed later. If it went on, this record would miss it.
        if why.code in (_INTERRUPTED, "unavailable"):
            raise Refusal(why.code, why.message)
        super().fail(rule, id, why)
