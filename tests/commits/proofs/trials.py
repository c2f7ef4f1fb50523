"""Tests the runtime and the proofs on random systems, against a simple oracle.

The books must do what the oracle does, and the proofs must refuse each system that misbehaves.
`python -m tests.commits.proofs.trials 0 5000` runs those seeds, and prints each that fails.
"""

import logging
import random
import sys
from collections import Counter
from contextlib import suppress
from itertools import islice
from unittest.mock import patch

from tests.commits.harness import Clock
from tests.commits.oracle import Oracle, Record, Unanswered, contents_of
from tests.commits.proofs.random_shapes import Box
from tests.commits.proofs.random_systems import builder_of, random_act, source_of
from trax_sm.commits import System, proofs
from trax_sm.commits.builder import lower
from trax_sm.commits.model import Verdict
from trax_sm.commits.proofs import examples
from trax_sm.commits.proofs.checks import coverage, deletion, one_writer, order, quiescence
from trax_sm.commits.runtime import world
from trax_sm.persistence import open_store

STEPS = 14
MOST_FIRINGS = 100
CHECKS_OF = {
    "unanswered": [coverage],
    "order matters": [one_writer, order],
    "endless": [quiescence],
    "dangling": [deletion],
}


class BrokenPromise(Exception):
    pass


class LimitedOracle(Oracle):
    """An oracle that gives up on a step which does not come to rest, and notes what fired."""

    def step(self, act):
        """With no act, two days pass and there is a tick."""
        self.fired = []
        if act:
            return self.commit(act)
        self.clock.advance(days=2)
        return self.tick("daily")

    def fire(self, rule, subject, depth=1):
        self.fired.append(rule.name)
        if len(self.fired) > MOST_FIRINGS or depth > 25:
            raise BrokenPromise("endless")
        super().fire(rule, subject, depth)

    def boxes(self):
        return [Box.ref(box.id) for box in self.ledger["Box"]]


class Auditor(LimitedOracle):
    """An oracle that tries each transaction in several orders of siblings before it commits."""

    def __init__(self, model, chance):
        super().__init__(model, Clock())
        self.orders = [list.reverse, chance.shuffle, chance.shuffle]
        self.deepest = self.widest = 0

    def arrive(self, act):
        try:
            super().arrive(act)
        except Unanswered:
            raise BrokenPromise("unanswered") from None

    def tick(self, schedule):
        for rule in self.model.rules:
            if rule.schedules and rule.condition.test is not True:
                for subject in self.members(rule.condition):
                    self.exhaust(rule, subject)
        super().tick(schedule)

    def exhaust(self, rule, subject):
        """Fires a scheduled rule alone until its condition is false, and then undoes that."""
        undo, fired = self.ledger.savepoint(), self.fired
        self.fired, self.arrange = [], list.clear
        while subject in self.members(rule.condition):
            self.fire(rule, subject)
        self.fired = fired
        undo()

    def transaction(self, work):
        results = [self.trial(work, order) for order in (self.as_declared, *self.orders)]
        if any(outcome == "internal-error" for outcome, *_ in results):
            raise BrokenPromise("dangling")
        if any(result != results[0] for result in results):
            raise BrokenPromise("order matters")
        self.arrange = self.as_declared
        return super().transaction(work)

    def as_declared(self, firings):
        self.widest = max(self.widest, len(firings))

    def trial(self, work, order):
        """Runs a transaction in one order and undoes it. Returns all that it would have left."""
        undo, old, queued = self.ledger.savepoint(), set(self.ledger.records), []

        def alone():
            work()
            queued.extend(self.ledger.queue)
            self.ledger.queue = []

        def describe(value):
            if not isinstance(value, Record):
                return value
            return value.shape, value.id in old and value.id, *map(describe, value.values.values())

        fired = self.fired
        self.ledger.queue, self.fired, self.arrange = [], [], order
        outcome = super().transaction(alone)
        records = Counter(map(describe, self.ledger.records.values()))
        later = Counter((rule, describe(subject)) for rule, subject in queued if outcome == "ok")
        self.fired = fired
        undo()
        return outcome, records, later

    def fire(self, rule, subject, depth=1):
        self.deepest = max(self.deepest, depth)
        super().fire(rule, subject, depth)


def history(seed):
    """For each step, a function from the stored boxes to an act, or to None for a tick."""
    for step in range(STEPS):
        yield (
            lambda boxes, step=step: (
                random_act(random.Random(f"{seed} {step}"), boxes) if step % 7 < 6 else None
            )
        )


def audit(model, seed):
    """Raises BrokenPromise if the system misbehaves."""
    auditor = Auditor(model, random.Random(seed))
    for act in history(seed):
        auditor.step(act(auditor.boxes()))
    return auditor


def compare(plain, disguised, seed):
    """Asserts that the books on the disguised system do what the oracle does on the plain one.

    A system that does not come to rest is compared up to that point. Returns the number of steps
    compared.
    """
    oracle, steps = LimitedOracle(plain, Clock()), 0
    ticks = any(rule.schedules for rule in plain.rules)
    # The lists here are tiny, so for two seeds in three, nearly all are made to count as long.
    short = [world.SHORT, 0, 1][seed % 3]
    with open_store("sqlite:///:memory:") as store, patch.object(world, "SHORT", short):
        books = System(disguised, Verdict(())).open(store, oracle.clock)
        boxes = []
        with suppress(BrokenPromise):
            for act in history(seed):
                if expected := oracle.step(act(oracle.boxes())):
                    result = books.commit(act(boxes))
                    assert ("ok" if result.ok else result.code) == expected, f"step {steps}"
                    trace = [firing.rule for firing in result.trace] if result.ok else []
                    assert trace == oracle.fired[: len(trace)], f"step {steps}"
                else:
                    if ticks:
                        books.tick("daily")
                    assert contents_of(books, disguised) == oracle.contents(), f"step {steps}"
                boxes = list(books.find(Box))
                steps += 1
    return steps


def is_refused(model, likely):
    """Whether `build` would refuse the system. It tries the `likely` checks first, for speed."""

    def first_error(cascades):
        findings = (
            f for each in dict.fromkeys([*likely, *proofs.CHECKS]) for f in each.check(cascades)
        )
        return tuple(islice((each for each in findings if each.severity == "error"), 1))

    with patch.object(proofs, "_findings", first_error), patch.object(examples, "example"):
        return bool(proofs.prove(model).errors)


def trial(seed):
    """Tests one seed. It raises AssertionError, or returns counts of what was seen.

    To show that no accepted system misbehaves, it is enough that each one which misbehaves is
    refused. So only those are proved, since a proof takes many times as long as a history.
    """
    plain, disguised = (lower(builder_of(seed, disguised=each)) for each in (False, True))
    counts = Counter(systems=1, steps=compare(plain, disguised, seed))
    try:
        auditor = audit(plain, seed)
    except BrokenPromise as broken:
        assert is_refused(disguised, CHECKS_OF[str(broken)]), f"It is accepted, but: {broken}."
        return counts + Counter([str(broken)])
    return counts + Counter(cascading=auditor.deepest > 1, branching=auditor.widest > 1)


def main(first, end):
    logging.disable()  # Refused systems are run too, and their rules fail.
    counts = Counter()
    for seed in range(first, end):
        try:
            counts += trial(seed)
        except Exception as error:
            counts["failed"] += 1
            print(f"Seed {seed}: {error!r}\n{source_of(seed, disguised=True)}", flush=True)
        if (seed + 1) % 50 == 0 or seed + 1 == end:
            print(f"Seeds {first} to {seed}: {dict(counts)}", flush=True)
    return counts["failed"]


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
