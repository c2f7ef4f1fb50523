"""Runs one tick of a schedule. Each firing tests its record again, in a transaction of its own."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias
from uuid import uuid4

from trax_sm.commits.results import Failure, Report, note_failure, or_rejected
from trax_sm.commits.runtime.cascade import Cascade, Runtime, sql
from trax_sm.commits.runtime.compiled import CompiledRule
from trax_sm.commits.runtime.jobs import JobRunner
from trax_sm.commits.runtime.outbox import IN_PROGRESS, queue_of
from trax_sm.commits.runtime.search import CHUNK, Candidates
from trax_sm.commits.storage.ordering import Position
from trax_sm.commits.storage.tables import ROOT
from trax_sm.engine import Rejected
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.jobs.queue import Job, add_jobs

_Action: TypeAlias = Callable[[CompiledRule, str, Cascade], Operation[bool]]

_UNMARKED = (
    "not exists (select 1 from trax_member as m "
    f"where m.system = :system and m.rule = :rule and m.subject = {ROOT}.id)"
)


class TickProgress(NamedTuple):
    """How far one rule has got: past the position `after`, among the records up to `newest`."""

    after: Position | None = None
    newest: int | None = None


class Tick:
    """Fires rules for their members. `ScheduledTick` extends it to save its progress."""

    def __init__(self, runtime: Runtime, jobs: JobRunner, report: Report) -> None:
        self._runtime, self._jobs, self._report = runtime, jobs, report
        self._system = runtime.system

    def run(self, rule: CompiledRule, start: TickProgress) -> Operation[None]:
        """Fires one rule for each of its members after `start`."""
        if rule.tracks_members:
            yield from self._leaving(rule)
        else:
            now, condition = self._runtime.now(), rule.rule.condition
            found = Candidates(self._system, condition, now, after=start.after, newest=start.newest)
            yield from self._each_member(rule, found, _fire_member)

    def save_progress(self, rule: CompiledRule, place: TickProgress) -> Operation[None]:
        """Called inside each firing's transaction, and after each chunk. Here it does nothing."""
        yield from ()

    def fail(self, rule: CompiledRule, id: str, why: Rejected) -> None:
        note_failure(self._report, Failure(rule.rule.name, id, why.code, why.message))

    def postponed_id(self, rule: str, record: str) -> str:
        """The id of the job for a firing that has to wait. Each tick adds one of its own."""
        return str(uuid4())

    def _leaving(self, rule: CompiledRule) -> Operation[None]:
        """Fires for the marked records that are no longer members, and marks the new members.

        The marks already keep it from firing twice, so it can always start from the beginning.
        """
        named, after = {"system": self._system.model.name, "rule": rule.rule.name}, ""
        while ids := [id for (id,) in (yield sql.marked(**named, after=after, limit=CHUNK))]:
            for id in (yield from self._likely(rule, ids, members=False)):
                yield from self._transact(rule, id, TickProgress(), _fire_leaver)
            yield from self.save_progress(rule, TickProgress())
            after = ids[-1]
        now, condition = self._runtime.now(), rule.rule.condition
        unmarked = Candidates(self._system, condition, now, also=_UNMARKED, given=named)
        yield from self._each_member(rule, unmarked, _mark_member)

    def _each_member(self, rule: CompiledRule, found: Candidates, act: _Action) -> Operation[None]:
        while chunk := (yield from found.next_chunk()):
            positions = dict(chunk)
            for id in (yield from self._likely(rule, list(positions), members=True)):
                yield from self._transact(rule, id, TickProgress(positions[id], found.newest), act)
            yield from self.save_progress(rule, TickProgress(chunk[-1].position, found.newest))

    def _likely(self, rule: CompiledRule, ids: list[str], *, members: bool) -> Operation[list[str]]:
        """Keeps the ids that are members, or those that are not, judged without taking a lock."""
        found = yield from or_rejected(_members(rule, ids, Cascade(self._runtime)))
        if isinstance(found, Rejected):
            return ids  # Their own transactions will show which of them is at fault.
        return [id for id in ids if (id in found) == members]

    def _transact(
        self, rule: CompiledRule, id: str, place: TickProgress, act: _Action
    ) -> Operation[None]:
        """Runs `act` for one record, or queues the firing if the record has unfinished work."""

        def start(cascade: Cascade) -> Operation[bool]:
            yield from self.save_progress(rule, place)
            return (yield from act(rule, id, cascade))

        def postpone(_: Cascade) -> Operation[bool]:
            yield from self.save_progress(rule, place)
            queue, name = queue_of(self._system.model.name), rule.rule.name
            yield add_jobs([Job(self.postponed_id(name, id), queue, "firing", name, id)])
            return False

        result = yield from or_rejected(self._runtime.transact(start))
        if isinstance(result, Rejected) and result.code == IN_PROGRESS:
            result = yield from or_rejected(self._runtime.transact(postpone))
        if isinstance(result, Rejected):
            self.fail(rule, id, result)
            return
        cascade, fired = result
        if fired:
            self._report.fired[rule.rule.name] += 1
        yield from self._jobs.work(cascade.outbox.to_run, self._report)


def _members(rule: CompiledRule, ids: list[str], cascade: Cascade) -> Operation[set[str]]:
    found = yield from cascade.world.existing(rule.watch.test.shape, ids)
    return {view.id for view in (yield from cascade.members(rule.watch, found))}


def _fire_member(rule: CompiledRule, id: str, cascade: Cascade) -> Operation[bool]:
    if not (yield from _members(rule, [id], cascade)):
        return False
    yield from cascade.fire_at_tick(rule, cascade.world.view(rule.watch.test.shape, id))
    return True


def _fire_leaver(rule: CompiledRule, id: str, cascade: Cascade) -> Operation[bool]:
    if (yield from _members(rule, [id], cascade)) or not (yield cascade.mark(sql.unmark, rule, id)):
        return False
    found = yield from cascade.world.existing(rule.watch.test.shape, [id])
    for subject in found:  # A deleted record has not left.
        yield from cascade.fire_at_tick(rule, subject)
    return bool(found)


def _mark_member(rule: CompiledRule, id: str, cascade: Cascade) -> Operation[bool]:
    if (yield from _members(rule, [id], cascade)):
        yield cascade.mark(sql.mark, rule, id)
    return False
