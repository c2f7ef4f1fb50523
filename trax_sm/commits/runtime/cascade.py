"""One transaction: a commit, the firings that follow from it, and the nevers at the end."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import Literal, NamedTuple, TypeVar
from uuid import uuid4

from trax_sm.commits.results import naming
from trax_sm.commits.runtime.changes import Change, Writes, affected, by_shape, writes_of
from trax_sm.commits.runtime.frozen import FrozenValues
from trax_sm.commits.runtime.program import CompiledNever, CompiledRule, Program, Watch
from trax_sm.commits.runtime.world import State, View, World
from trax_sm.commits.storage.gate import Effects
from trax_sm.engine.dates import parse_date_time
from trax_sm.engine.results import Refusal
from trax_sm.ir.values import JsonObject
from trax_sm.persistence.database.statements import Query, Statement, Statements
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.database.transactions import savepoint, transaction_from
from trax_sm.persistence.jobs.queue import Job, add_jobs

T = TypeVar("T")

sql = Statements("books.sql", "trax_sm.commits")

MAX_CASCADE = 1000
FORGOTTEN = "The reason was deleted with the record."
_ATTEMPTS = 40  # With the pauses between them, about four seconds of losing to other writers.


class Due(NamedTuple):
    rule: CompiledRule
    subject: View


def queue_of(system: str) -> str:
    return f"commits:{system}"


@dataclass
class Runtime:
    """`handled` names the shapes that these books have a handler for.

    `is_joined` says that they run in a host's transaction. `arrange` may reorder sibling firings,
    which a proved system must not notice.
    """

    program: Program
    handled: Collection[str]
    now: Callable[[], str]
    is_joined: bool = False
    arrange: Callable[[list[Due]], None] = field(default=lambda _: None)

    def seconds(self) -> float:
        return parse_date_time(self.now()).timestamp()

    def transact(
        self, start: Callable[["Cascade"], Operation[T]]
    ) -> Operation[tuple["Cascade", T]]:
        """Runs `start` in a serializable transaction, which keeps all that follows or nothing."""
        gate = self.program.gate

        def attempt(effects: Effects) -> Operation[tuple[Cascade, T]]:
            cascade = Cascade(self)
            result = yield from start(cascade)
            yield from cascade.close(effects)
            return cascade, result

        def joined() -> Operation[tuple[Cascade, T]]:
            return (yield from attempt((yield from gate.join())))

        if self.is_joined:
            return savepoint(joined())
        # SQLite's only way to lose is to wait out the store's timeout, which is waiting enough.
        attempts = _ATTEMPTS if self.program.dialect == "postgres" else 1
        return transaction_from(
            gate.begin, lambda rows: attempt(gate.admit(rows)), attempts=attempts
        )


class Cascade:
    """`before` has each written record's row as the transaction found it, or None if it is new."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._program = runtime.program
        # Read once the transaction has begun, so that it sees no record from its own future.
        self.world = World(runtime.program.tables, runtime.now())
        self.before: dict[View, JsonObject | None] = {}
        self.trace: list[Due] = []
        self.queued: list[Job] = []  # The jobs that this process is to do after the commit.
        self._notes: list[Query] = []  # To the queue and the marks, sent at the end.
        self._membership: dict[CompiledRule, dict[View, bool]] = defaultdict(dict)
        self._deleted: dict[View, None] = {}
        self._unchecked: dict[CompiledNever, dict[View, None]] = {
            never: {} for never in runtime.program.nevers
        }
        self._frozen = [FrozenValues(each, self.world) for each in runtime.program.frozen]

    def arrive(self, act: Change) -> Operation[None]:
        firings = yield from self._land(act, is_act=True)
        record = act.created[0]
        if record.table.shape.transient and not _is_answered(record, {f.subject for f in firings}):
            raise Refusal("internal-error", f"No rule answered this {record.shape}.")
        yield from self._settle(firings)

    def fire(self, rule: CompiledRule, subject: View) -> Operation[None]:
        yield from self._settle([Due(rule, subject)])

    def revive(self, shape: str, row: JsonObject) -> Operation[View]:
        """A record that was deleted earlier, as a rule on its deletion reads it now."""
        subject, table = self.world.draft(shape, row), self.world.tables[shape]
        subject.state, self._deleted[subject] = State.GONE, None
        for name, target in table.references.items():
            if row[name] is not None and not (yield from self.world.existing(target, [row[name]])):
                self._deleted[self.world.view(target, row[name])] = None
                if table.columns[name].nullable:
                    row[name] = None
        return subject

    def members(self, watch: Watch, subjects: Iterable[View]) -> Operation[list[View]]:
        subjects = list(subjects)
        holds = yield from naming(watch.what, self.world.evaluate(watch.test, subjects))
        return list(compress(subjects, holds))

    def mark(self, statement: Statement, rule: CompiledRule, subject: str) -> Query:
        return statement(system=self._program.model.name, rule=rule.rule.name, subject=subject)

    def close(self, effects: Effects) -> Operation[None]:
        yield from self._check(self._program.nevers)
        for frozen in self._frozen:
            yield from frozen.check()
        yield from self.world.work_out(self._check_references)
        self._note_effects(effects)
        for query in self.world.unsaved() + self._notes:
            _ = yield query

    def _settle(self, first: list[Due]) -> Operation[None]:
        """Depth first, on a stack of its own, since Python's is too short."""
        stack: list[Iterator[Due]] = [iter(first)]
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
            body = self.world.work_out(partial(due.rule.body, due.subject))
            change = yield from naming(f"The rule {name}", body)
            stack.append(iter((yield from self._land(change))))

    def _land(self, change: Change, *, is_act: bool = False) -> Operation[list[Due]]:
        """Makes one commit, and gives the firings that it causes in this transaction."""
        world, program = self.world, self._program
        ordered = yield from world.work_out(partial(writes_of, change, world, program.referrers))
        writes = by_shape(ordered)
        for never, unchecked in self._unchecked.items():
            unchecked.update(dict.fromkeys((yield from self._subjects(never.watch, writes))))
        for frozen in self._frozen:
            yield from frozen.note((yield from self._subjects(frozen.watch, writes)))
        compared = []
        for rule in program.rules.values():
            if rule.rule.event == "deleted":
                subjects = [w.view for w in writes.get(rule.watch.test.shape, ()) if not w.new]
            elif rule.reacts or rule.remembers:
                subjects = yield from self._subjects(rule.watch, writes)
            else:
                continue
            if subjects:
                compared.append((rule, subjects, (yield from self._were_members(rule, subjects))))

        for view in change.created:
            world.expect(view, program.referrers[view.shape])
        for view, old, new in ordered:
            self.before.setdefault(view, old)
            world.write(view, new)
        for view in change.deleted:
            view.state = State.GONE  # Also one that was created by the same body.
            self._deleted[view] = None

        if is_act:
            yield from self._check(never for never in program.nevers if never.early)
        firings = []
        for rule, subjects, were in compared:
            moved, declared = (yield from self._moved(rule, subjects, were)), rule.rule
            if declared.on_commit:
                firings += [Due(rule, subject) for subject in moved]
            elif declared.after_commit:
                for subject in moved:
                    self._enqueue("rule", declared.name, subject, saved=declared.event == "deleted")
        self._runtime.arrange(firings)
        return firings

    def _subjects(self, watch: Watch, writes: Writes) -> Operation[list[View]]:
        shape, stored = watch.test.shape, []
        if any(route.shape in writes for route in watch.reads):
            walk = partial(affected, shape, watch.reads, watch.test.plan.line, writes, self.world)
            stored = yield from self.world.work_out(walk)
        return stored + [write.view for write in writes.get(shape, ()) if not write.old]

    def _were_members(self, rule: CompiledRule, subjects: list[View]) -> Operation[list[View]]:
        """The last comparison's answer still stands, since any write that bears on it makes one."""
        known = self._membership[rule]
        stored = [view for view in subjects if view.state is State.LIVE]
        found = set((yield from self.members(rule.watch, (v for v in stored if v not in known))))
        return [view for view in stored if known.get(view, view in found)]

    def _moved(
        self, rule: CompiledRule, subjects: list[View], were: list[View]
    ) -> Operation[list[View]]:
        """The subjects that the commit has moved in the way that the rule waits for."""
        if rule.rule.event == "deleted":
            return were
        live = [view for view in subjects if view.state is State.LIVE]
        before, after = set(were), set((yield from self.members(rule.watch, live)))
        self._membership[rule].update((view, view in after) for view in live)
        entered = [view for view in live if view in after and view not in before]
        left = [view for view in live if view in before and view not in after]
        if rule.remembers:
            # One that left is forgotten if this commit answers for it, and else waits for a tick.
            self._notes += [self.mark(sql.mark, rule, view.id) for view in entered]
            statement = sql.unmark if rule.reacts else sql.mark
            self._notes += [self.mark(statement, rule, view.id) for view in left]
        return entered if rule.rule.event == "entering" else left

    def _check(self, nevers: Iterable[CompiledNever]) -> Operation[None]:
        for never in nevers:
            subjects, self._unchecked[never] = self._unchecked[never], {}
            live = [view for view in subjects if view.state is State.LIVE]
            if live and (yield from self.members(never.watch, live)):
                raise Refusal("never", never.message)

    def _check_references(self) -> None:
        for view in self._deleted:
            for index in self._program.referrers[view.shape]:
                if self.world.lookup(index, (view.id,)):
                    field = f"{index.shape}.{index.fields[0]}"
                    message = f"A rule deleted the {view.shape} that {field} still refers to."
                    raise Refusal("internal-error", message)

    def _note_effects(self, effects: Effects) -> None:
        written = [(view, old) for view, old in self.before.items() if view.shape in effects.queued]
        for view, old in written:
            if old is None and view.state is State.LIVE:
                is_ours = view.shape in self._runtime.handled and view.shape not in effects.attended
                self._enqueue("effect", view.shape, view, saved=True, is_ours=is_ours)
        # The message with which a handler declined may quote its record.
        if deleted := [view.id for view, old in written if old and view.state is State.GONE]:
            queue, subjects = queue_of(self._program.model.name), json.dumps(deleted)
            self._notes.append(
                sql.forget_reasons(queue=queue, subjects=subjects, message=FORGOTTEN)
            )

    def _enqueue(
        self,
        kind: Literal["rule", "effect"],
        name: str,
        view: View,
        *,
        saved: bool,
        is_ours: bool = True,
    ) -> None:
        queue, payload = queue_of(self._program.model.name), json.dumps(view.row) if saved else None
        job = Job(str(uuid4()), queue, kind, name, view.id, payload)
        if is_ours and not self._runtime.is_joined:
            self.queued.append(job)
        self._notes.append(add_jobs([job]))


def _is_answered(act: View, subjects: set[View]) -> bool:
    """A rule fires for it, or for each of its parts. Coverage proves it, of rows that obey."""
    parts = [part for name in act.table.shape.inverses for part in act[name]]
    return act in subjects or (bool(parts) and all(_is_answered(p, subjects) for p in parts))
