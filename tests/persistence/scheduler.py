"""A seeded scheduler that runs real operations on a real database, one step at a time.

Between any two steps it may switch to another operation, let time pass, fail a statement before or
just after its commit, or kill the operation there. It checks the invariants after each step.
"""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from tests.persistence.invariants import Observer
from tests.persistence.releases import Add, Paid, amount_asked, fee_of, release
from trax_sm.persistence import Awaiting, Declined, recovery
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.database.steps import DatabaseError, HostCall, Pause, Session
from trax_sm.persistence.drafts import editing, lifecycle
from trax_sm.persistence.drafts.address import DraftAddress
from trax_sm.persistence.effects import once, outcomes, sending
from trax_sm.persistence.handles import settings_of
from trax_sm.persistence.operations.resolution import resolve
from trax_sm.persistence.operations.retention import purge_idle, purge_settled
from trax_sm.persistence.operations.upgrade import Upgrade
from trax_sm.persistence.results import catch_failures
from trax_sm.persistence.store import runner_of

FAULTS = ["fail before", "fail after", "die before", "die after"]
MACHINES = [release(version) for version in range(1, 6)]
STEPS_PER_RELEASE = 45


@dataclass
class Actor:
    name: str
    operation: object
    step: object = None
    result: object = None
    running: bool = True

    def resume(self, answer=None):
        try:
            throws = isinstance(answer, Exception)
            self.step = self.operation.throw(answer) if throws else self.operation.send(answer)
        except StopIteration as end:
            self.result, self.running = end.value, False


class World:
    """One draft and one run_once intent, five releases, a provider, and what has been seen."""

    def __init__(self, host, seed):
        self.host, self.random = host, random.Random(seed)
        host.empty()
        host.sql("drop table if exists sale")
        host.sql("create table sale (receipt text)")
        self.now = datetime(2100, 1, 1, tzinfo=UTC)
        self.releases = [self._settings(machine) for machine in MACHINES]
        self.observer = Observer(host)
        self.letters = set()
        self.trace = []
        self.seen = Counter()

    def _settings(self, machine):
        drafts = self.host.drafts(
            machine,
            effects={"charge": partial(self.charge, machine.version)},
            on_enter={Paid: self.record_sale},
            after_enter={Paid: self.mail},
            ttl=timedelta(minutes=15),
            clock=lambda: self.now,
        )
        return settings_of(drafts)

    def charge(self, version, call):
        order = (*amount_asked(call, version), fee_of(call.snapshot.version))
        first, is_approved = self.observer.ledger.setdefault(
            call.key, (order, self.random.random() < 0.7)
        )
        self.observer.changed_keys += first != order
        if (luck := self.random.random()) < 0.3:
            raise TimeoutError
        if luck < 0.4:
            return Awaiting({"url": "https://bank.example"})
        if not is_approved:
            raise Declined
        return {"receipt": call.key}

    def verdict(self, key):
        """What the provider says of a key. One that it has never seen is void from then on."""
        _, is_approved = self.observer.ledger.setdefault(key, (None, False))
        return {"receipt": key} if is_approved else Declined()

    def record_sale(self, entry):
        entry.connection.execute(f"insert into sale values ('{entry.state.receipt}')")
        if self.random.random() < 0.3:
            raise TimeoutError

    def mail(self, entry):
        if self.random.random() < 0.3:
            raise TimeoutError
        self.observer.mailed.add((entry.state.receipt, entry.key))

    def at(self, release=0):
        return DraftAddress(self.releases[release], "ada", "shop", "cart")

    def pass_time(self):
        self.host.pass_time(timedelta(minutes=6))
        self.now += timedelta(minutes=6)

    def begin(self, name, operation):
        actor = Actor(name, catch_failures(operation))
        actor.resume()
        return actor

    def step(self, actor, fault=None):
        step, answer = actor.step, None
        what = step.statement.name if isinstance(step, Query) else type(step).__name__
        self.trace.append((actor.name, what, fault))
        self.seen.update(what.split())
        if fault not in ("fail before", "die before"):
            answer = self._perform(step)
        if fault in ("die before", "die after"):
            actor.running = False
        elif fault and isinstance(step, Query | Session):
            actor.resume(DatabaseError(fault))
        else:
            actor.resume(TimeoutError() if fault and isinstance(step, HostCall) else answer)
        self.observer.check(self.now)
        self._check_answer(actor)

    def _perform(self, step):
        """A transaction is one step: the database shows none of it until it shows all."""
        if isinstance(step, Pause):
            return None
        if isinstance(step, HostCall) and self.random.random() < 0.3:
            runner_of(self.host.store).run(step.heartbeat())
        try:
            if isinstance(step, HostCall):
                return step.function(step.argument)
            return runner_of(self.host.store).perform(step)
        except DatabaseError:
            raise
        except Exception as error:
            return error

    def finish(self, operation):
        actor = self.begin("calm", operation)
        while actor.running:
            self.step(actor)
        return actor.result

    def _check_answer(self, actor):
        if actor.result is None:
            return
        code = getattr(actor.result, "code", "ok")
        self.seen[code] += 1
        if code == "ok" and actor.name.startswith("add"):
            assert actor.name in self.observer.skus, "an acknowledged write was never stored"
        if code == "ok" and actor.name == "letter":
            self.letters.add(actor.result.value)
            assert len(self.letters) == 1, "run_once gave two results"

    def any_operation(self):
        pick, tokens = self.random, self.observer.tokens
        # Each release runs beside the one before it, as in a rolling deploy.
        newest = min(len(self.trace) // STEPS_PER_RELEASE, len(MACHINES) - 1)
        number = max(newest - (pick.random() < 0.25), 0)
        at, machine = self.at(number), MACHINES[number]
        token = pick.choice([*tokens[-2:], *tokens[-1:] * 3] or [None])
        maybe_token = pick.choice([token, None])
        sku = f"add {len(self.trace) // 6}"  # Nearby operations repeat one request.
        add = Add(sku=sku, price=len(self.trace) // 6 * 20 + 1)
        letter = lambda key: pick.random()  # noqa: E731
        choices = [
            (3, "start", lambda: lifecycle.start(at)),
            (6, sku, lambda: editing.advance(at, add, token=maybe_token, request_id=sku)),
            (5, "next", lambda: editing.advance(at, "Next", token=maybe_token)),
            (1, "restart", lambda: editing.advance(at, "Restart", token=maybe_token)),
            (1, "form", lambda: editing.keep_form(at, "Add", "half")),
            (0.5, "discard", lambda: lifecycle.discard(at, token=maybe_token)),
            (10, "send", lambda: sending.send(at, "Pay", token=token)),
            (3, "recover", lambda: recovery.recover(at.settings)),
            (1, "letter", lambda: once.once("letter", letter, at.settings.terms)),
            (0.5, "sweep", once.sweep),
            (1, "upgrade", lambda: Upgrade().apply([machine])),
            (0.3, "purge", lambda: purge_idle(900, None)),
            (0.3, "purge claims", lambda: purge_settled(600, "shop")),
        ]
        if (key := self.observer.pending) in self.observer.ledger:
            choices.append((0.7, "resolve", lambda: resolve(key, self.verdict(key), {})))
            choices.append(
                (1, "webhook", lambda: outcomes.settle(at.settings, key, self.verdict(key)))
            )
        [(_, name, make)] = pick.choices(choices, [weight for weight, _, _ in choices])
        return self.begin(name, make())

    def run(self, steps):
        self.finish(lifecycle.start(self.at()))
        actors = []
        for _ in range(steps):
            while len(actors := [actor for actor in actors if actor.running]) < 4:
                actors.append(self.any_operation())
            if self.random.random() < 0.05:
                self.pass_time()
            fault = self.random.choice(FAULTS) if self.random.random() < 0.1 else None
            # The oldest is picked least, so that some operations stall for a long time.
            self.step(self.random.choices(actors, [1, 3, 6, 6])[0], fault)
        self.settle()
        self.seen.update(self.observer.seen)

    def settle(self):
        """With the faults over, the newest release and an operator must finish everything."""
        for _ in range(30):
            self.pass_time()
            self.finish(recovery.recover(self.releases[-1]))
            if key := self.observer.pending:
                self.finish(resolve(key, self.verdict(key), {}))
            if not self.host.sql("select 1 from trax_job"):
                break
        self.observer.check_at_rest()
