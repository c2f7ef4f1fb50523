"""Runs one transaction: an act or a firing, the rules that it sets off, and the final checks.

A transaction is a series of commits. Before each commit is applied, the cascade works out which
records it could move into or out of each rule's condition. It tests those records before and after,
and fires the rules for the ones that moved. Each firing's body is the next commit. When no rule is
left to fire, every never and every frozen record is checked.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import NamedTuple, TypeVar

from trax_sm.commits.results import faults_named, log
from trax_sm.commits.runtime.changes import ChangeSet, Writes, affected, by_shape, writes_of
from trax_sm.commits.runtime.compiled import (
    CompiledNever,
    CompiledRule,
    CompiledSystem,
    WatchedCondition,
)
from trax_sm.commits.runtime.frozen import FrozenValues
from trax_sm.commits.runtime.nevers import ForeignNever, NeverList, StoredNevers
from trax_sm.commits.runtime.outbox import Outbox, queue_of
from trax_sm.commits.runtime.world import View, ViewState, World
from trax_sm.commits.storage import catalog
from trax_sm.commits.storage.lock import Admission
from trax_sm.engine.dates import parse_date_time
from trax_sm.engine.results import Refusal
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.statements import Query, Statement, Statements
from trax_sm.persistence.database.steps import Operation, Violation
from trax_sm.persistence.database.transactions import savepoint, transaction_from

T = TypeVar("T")

sql = Statements("books.sql", "trax_sm.commits")

MAX_CASCADE = 1000
FORGOTTEN = "The reason was deleted with the record."
_ATTEMPTS = 40  # With their pauses, these retries outlast about four seconds of contention.


class DueFiring(NamedTuple):
    """A rule that is to fire, and the record that it fires for."""

    rule: CompiledRule
    subject: View


@dataclass
class Runtime:
    """What all the transactions of one `Books` share.

    Attributes:
        handled: The shapes whose effects these books have a handler for.
        now: Reads the clock, as an instant of the IR.
        is_joined: Whether these books run inside a transaction of the host's.
        arrange: May reorder the firings that one commit causes. Tests use it to confirm that the
            order makes no difference to a proved system.
    """

    system: CompiledSystem
    nevers: StoredNevers
    handled: Collection[str]
    now: Callable[[], str]
    is_joined: bool = False
    arrange: Callable[[list[DueFiring]], None] = field(default=lambda _: None)

    def seconds(self) -> float:
        """The clock in seconds since 1970, as the job queue counts time."""
        return parse_date_time(self.now()).timestamp()

    def transact(
        self, start: Callable[["Cascade"], Operation[T]]
    ) -> Operation[tuple["Cascade", T]]:
        """Runs `start` in a serializable transaction, which stores all of its work or none."""
        lock = self.system.lock

        def attempt(admission: Admission) -> Operation[tuple[Cascade, T]]:
            foreign = yield from self.nevers.foreign(admission.nevers)
            cascade = Cascade(self, foreign)
            result = yield from start(cascade)
            yield from cascade.close(admission)
            return cascade, result

        def joined() -> Operation[tuple[Cascade, T]]:
            return (yield from attempt((yield from lock.join())))

        if self.is_joined:
            return _refusing_violations(savepoint(joined()))
        # On SQLite, contention means that the store's timeout has already been waited out.
        attempts = _ATTEMPTS if self.system.dialect == "postgres" else 1
        return _refusing_violations(
            transaction_from(lock.begin, lambda rows: attempt(lock.admit(rows)), attempts=attempts)
        )


class Cascade:
    """The commits of one transaction: the first, and those of the rules that it sets off.

    Attributes:
        before: Each written record's row as the transaction found it, or None if it is new.
        trace: The firings so far, in order.
    """

    def __init__(self, runtime: Runtime, foreign: Sequence[ForeignNever] = ()) -> None:
        self._runtime = runtime
        self._system = runtime.system
        # The clock is read after the transaction has begun, so no stored record is newer than it.
        self.world = World(runtime.system.tables, runtime.now())
        self.before: dict[View, JsonObject | None] = {}
        self.trace: list[DueFiring] = []
        self.outbox = Outbox(runtime.system.model.name)
        self._ticked: View | None = None  # The record whose unfinished work must not be repeated.
        self._waits_for_shared = False  # Whether other records' unfinished work can hold it up.
        self._closing_queries: list[Query] = []
        self._creators: dict[View, View] = {}  # The subject of the firing that made each record.
        self._membership: dict[CompiledRule, dict[View, bool]] = defaultdict(dict)
        self._deleted: dict[View, None] = {}
        self._foreign = foreign
        nevers = [*runtime.system.nevers, *(each.compiled for each in foreign if each.compiled)]
        # For each never, the records that may have come to meet its condition.
        self._unchecked: dict[CompiledNever, dict[View, None]] = {never: {} for never in nevers}
        self._frozen = [FrozenValues(each, self.world) for each in runtime.system.frozen]

    def arrive(self, act: ChangeSet) -> Operation[None]:
        """Commits an act with its parts, and fires the rules that follow."""
        firings = yield from self._apply(act, is_act=True)
        record = act.created[0]
        if record.table.shape.transient and not _is_answered(record, {f.subject for f in firings}):
            raise Refusal("internal-error", f"No rule answered this {record.shape}.")
        yield from self._fire_all(firings)

    def fire(self, rule: CompiledRule, subject: View) -> Operation[None]:
        """Fires a queued after-commit rule for one record, and then the rules that follow.

        If a tick led to it, `close` raises Refusal if it could repeat another record's effect.
        """
        self._waits_for_shared = bool(self.outbox.ticked) and rule.rule.event == "entering"
        yield from self._fire_all([DueFiring(rule, subject)])

    def fire_at_tick(self, rule: CompiledRule, subject: View) -> Operation[None]:
        """As `fire`, but `close` also refuses to repeat the subject's own unfinished work.

        A leaving rule is exempt, since it fires only once for each time that a record leaves.
        """
        self.outbox.ticked = subject.id
        self._ticked = None if rule.tracks_members else subject
        self._waits_for_shared = not rule.tracks_members
        yield from self._fire_all([DueFiring(rule, subject)])

    def restore_deleted(self, shape: str, row: JsonObject) -> Operation[View]:
        """Rebuilds a deleted record from its queued row, for an after-commit rule on deletion.

        An optional reference to a record that has been deleted since then becomes absent.
        """
        subject, table = self.world.stage(shape, row), self.world.tables[shape]
        subject.state, self._deleted[subject] = ViewState.GONE, None
        for name, target in table.references.items():
            if row[name] is not None and not (yield from self.world.existing(target, [row[name]])):
                self._deleted[self.world.view(target, row[name])] = None
                if table.columns[name].nullable:
                    row[name] = None
        return subject

    def members(self, watch: WatchedCondition, subjects: Iterable[View]) -> Operation[list[View]]:
        """The subjects that meet the condition now."""
        subjects = list(subjects)
        holds = yield from faults_named(watch.what, self.world.evaluate(watch.test, subjects))
        return list(compress(subjects, holds))

    def mark(self, statement: Statement, rule: CompiledRule, subject: str) -> Query:
        """Binds a statement about the stored members of a scheduled leaving rule."""
        return statement(system=self._system.model.name, rule=rule.rule.name, subject=subject)

    def close(self, admission: Admission) -> Operation[None]:
        """Makes the last checks, and sends the writes that are still held back."""
        yield from self._check(self._system.nevers)
        yield from self._check_foreign_nevers(admission.nevers)
        for frozen in self._frozen:
            yield from frozen.check()
        yield from self.world.evaluate_one(self._check_references)
        self._queue_effects(admission)
        if self._waits_for_shared:
            yield from self._require_no_overlap(admission)
        jobs = yield from self.outbox.queries(self._creators)
        for query in self.world.unsaved() + jobs + self._closing_queries:
            _ = yield query

    def _require_no_overlap(self, admission: Admission) -> Operation[None]:
        new = {view for view, old in self.before.items() if old is None}
        deciding = {shape for rule, _ in self.trace for shape in rule.deciders.shapes}
        deciding |= {
            subject.shape
            for rule, subject in self.trace
            if rule.deciders.subject and subject.id != self.outbox.ticked
        }
        if self._ticked:
            yield from self.outbox.require_no_overlap(self._ticked, new, deciding)
        if deciding:
            # Queued rules never wait for each other, since then neither might ever run.
            yield from self.outbox.require_none_shared(
                new, deciding, admission.effects, counts_rules=bool(self._ticked)
            )

    def _fire_all(self, first: list[DueFiring]) -> Operation[None]:
        """Fires rules depth first until none is due. Python's own stack would be too short."""
        stack: list[Iterator[DueFiring]] = [iter(first)]
        while stack:
            due = next(stack[-1], None)
            if due is None:
                stack.pop()
                continue
            name = due.rule.rule.name
            if len(stack) > MAX_CASCADE:
                message = f"Rules were still firing {MAX_CASCADE} commits deep, the last {name}."
                raise Refusal("internal-error", message)
            self.trace.append(due)
            body = self.world.evaluate_one(partial(due.rule.body, due.subject))
            change = yield from faults_named(f"The rule {name}", body)
            self._creators.update(dict.fromkeys(change.created, due.subject))
            stack.append(iter((yield from self._apply(change))))

    def _apply(self, change: ChangeSet, *, is_act: bool = False) -> Operation[list[DueFiring]]:
        """Applies one commit, and returns the firings that it causes in this transaction."""
        world, system = self.world, self._system
        ordered = yield from world.evaluate_one(partial(writes_of, change, world, system.referrers))
        writes = by_shape(ordered)
        for never, unchecked in self._unchecked.items():
            unchecked.update(dict.fromkeys((yield from self._subjects(never.watch, writes))))
        for frozen in self._frozen:
            yield from frozen.note((yield from self._subjects(frozen.watch, writes)))
        compared = []
        for rule in system.rules.values():
            if rule.rule.event == "deleted":
                subjects = [w.view for w in writes.get(rule.watch.test.shape, ()) if not w.new]
            elif rule.reacts or rule.tracks_members:
                subjects = yield from self._subjects(rule.watch, writes)
            else:
                continue
            if subjects:
                compared.append((rule, subjects, (yield from self._were_members(rule, subjects))))

        for view in change.created:
            world.note_no_referrers(view, system.referrers[view.shape])
        for view, old, new in ordered:
            self.before.setdefault(view, old)
            world.write(view, new)
        for view in change.deleted:
            view.state = ViewState.GONE  # Needed for a record that the same body created.
            self._deleted[view] = None

        if is_act:
            yield from self._check(never for never in system.nevers if never.early)
        firings = []
        for rule, subjects, were in compared:
            moved, declared = (yield from self._moved(rule, subjects, were)), rule.rule
            if declared.on_commit:
                firings += [DueFiring(rule, subject) for subject in moved]
            elif declared.after_commit:
                for subject in moved:
                    self.outbox.add(
                        "rule",
                        declared.name,
                        subject,
                        copies_record=declared.event == "deleted",
                        runs_here=not self._runtime.is_joined,
                    )
        self._runtime.arrange(firings)
        return firings

    def _subjects(self, watch: WatchedCondition, writes: Writes) -> Operation[list[View]]:
        """The records for which these writes may change the condition's answer."""
        shape, stored = watch.test.shape, []
        if any(route.shape in writes for route in watch.reads):
            walk = partial(affected, shape, watch.reads, watch.test.plan.line, writes, self.world)
            stored = yield from self.world.evaluate_one(walk)
        return stored + [write.view for write in writes.get(shape, ()) if not write.old]

    def _were_members(self, rule: CompiledRule, subjects: list[View]) -> Operation[list[View]]:
        """The subjects that meet the rule's condition before the commit that is being applied.

        An answer from an earlier commit is reused. Any write that could have changed it would have
        caused the record to be tested again.
        """
        known = self._membership[rule]
        stored = [view for view in subjects if view.state is ViewState.LIVE]
        found = set((yield from self.members(rule.watch, (v for v in stored if v not in known))))
        return [view for view in stored if known.get(view, view in found)]

    def _moved(
        self, rule: CompiledRule, subjects: list[View], were: list[View]
    ) -> Operation[list[View]]:
        """The subjects that the commit has moved in the way that the rule fires for."""
        if rule.rule.event == "deleted":
            return were
        live = [view for view in subjects if view.state is ViewState.LIVE]
        before, after = set(were), set((yield from self.members(rule.watch, live)))
        self._membership[rule].update((view, view in after) for view in live)
        entered = [view for view in live if view in after and view not in before]
        left = [view for view in live if view in before and view not in after]
        if rule.tracks_members:
            # A record that left is unmarked if the rule fires on commits too. Otherwise it stays
            # marked, so that the next tick fires for it.
            self._closing_queries += [self.mark(sql.mark, rule, view.id) for view in entered]
            statement = sql.unmark if rule.reacts else sql.mark
            self._closing_queries += [self.mark(statement, rule, view.id) for view in left]
        return entered if rule.rule.event == "entering" else left

    def _check(self, nevers: Iterable[CompiledNever]) -> Operation[None]:
        for never in nevers:
            if (yield from self._is_broken(never)):
                raise Refusal("never", never.message)

    def _is_broken(self, never: CompiledNever) -> Operation[bool]:
        subjects, self._unchecked[never] = self._unchecked[never], {}
        live = [view for view in subjects if view.state is ViewState.LIVE]
        return bool(live and (yield from self.members(never.watch, live)))

    def _check_foreign_nevers(self, listed: NeverList) -> Operation[None]:
        """Refuses to break an enforced never of another release, and unlists a watched one."""
        remaining = dict(listed)
        for never in self._foreign:
            if never.compiled is None:
                may_be_broken = never.reads_any_of(self.before)
            else:
                try:
                    may_be_broken = yield from self._is_broken(never.compiled)
                except Refusal:  # Its condition failed, so it is no longer known to hold.
                    may_be_broken = True
            if may_be_broken and listed[never.digest]:
                raise never.refusal()
            if may_be_broken:
                del remaining[never.digest]
        if remaining != listed:
            system, nevers = self._system.model.name, json.dumps(remaining)
            self._closing_queries.append(catalog.sql.write_nevers(system=system, nevers=nevers))

    def _check_references(self) -> None:
        """Refuses a deletion that would leave a required reference dangling."""
        for view in self._deleted:
            for index in self._system.referrers[view.shape]:
                if self.world.lookup(index, (view.id,)):
                    field = f"{index.shape}.{index.fields[0]}"
                    message = f"A rule deleted the {view.shape} that {field} still refers to."
                    raise Refusal("internal-error", message)

    def _queue_effects(self, admission: Admission) -> None:
        runtime = self._runtime
        handled = () if runtime.is_joined else runtime.handled
        written = [
            (view, old) for view, old in self.before.items() if view.shape in admission.effects
        ]
        for view, old in written:
            if old is None and view.state is ViewState.LIVE:
                # The next record's firing may have to wait for this effect. If it went to the back
                # of the queue, records that take turns would advance by only one at each retry.
                is_awaited = self.outbox.ticked and view.shape in self._system.awaited
                is_for_worker = view.shape in admission.attended and not is_awaited
                self.outbox.add(
                    "effect",
                    view.shape,
                    view,
                    copies_record=True,
                    runs_here=view.shape in handled and not is_for_worker,
                )
        # A handler's reason for declining may quote its record, so it is deleted with the record.
        if deleted := [view.id for view, old in written if old and view.state is ViewState.GONE]:
            queue, subjects = queue_of(self._system.model.name), json.dumps(deleted)
            self._closing_queries.append(
                sql.forget_reasons(queue=queue, subjects=subjects, message=FORGOTTEN)
            )


def _refusing_violations(transaction: Operation[T]) -> Operation[T]:
    """Makes a refusal by a host's constraint or SQL trigger an `internal-error`.

    As `unavailable` it would be tried again for ever, and a tick would never get past its record.
    """
    try:
        return (yield from transaction)
    except Violation as violation:
        log.error("A commit broke a constraint. %s", violation)
        message = "A constraint in the database refused this commit. The log names it."
        raise Refusal("internal-error", message) from None


def _is_answered(act: View, subjects: set[View]) -> bool:
    """Whether a rule fires for the act, or for each of its parts.

    The coverage proof shows that one does, but only if the stored records obey every never.
    """
    parts = [part for name in act.table.shape.inverses for part in act[name]]
    return act in subjects or (bool(parts) and all(_is_answered(p, subjects) for p in parts))
