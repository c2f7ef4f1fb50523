"""What the proofs accept does what they promise. For a long run, set TRAX_SYSTEMS and use -s."""

import os
import random
from collections import Counter

import pytest

from tests.commits.harness import Clock
from tests.commits.oracle import Oracle, Record, Unanswered
from tests.commits.proofs.random_systems import builder_of, random_act, source_of
from trax_sm.commits import proofs
from trax_sm.commits.builder import lower

SYSTEMS = int(os.environ.get("TRAX_SYSTEMS", "20"))
STEPS = 14
MOST_FIRINGS = 250


class BrokenPromise(Exception):
    pass


class Auditor(Oracle):
    """Tries each transaction in several orders of siblings, before it lets it happen."""

    def __init__(self, model, chance):
        super().__init__(model, Clock())
        self.orders = [list.reverse, chance.shuffle, chance.shuffle]
        self.deepest = self.widest = self.firings = self.transactions = 0

    def step(self, act):
        self.transactions = 0
        return self.commit(act) if act else self.tick("daily")

    def arrive(self, act):
        try:
            super().arrive(act)
        except Unanswered:
            raise BrokenPromise("unanswered") from None

    def transaction(self, work):
        self.transactions += 1
        if self.transactions > MOST_FIRINGS:
            raise BrokenPromise("endless")
        results = [self.trial(work, order) for order in (self.as_declared, *self.orders)]
        if any(outcome == "internal-error" for outcome, *_ in results):
            raise BrokenPromise("dangling")
        if any(result != results[0] for result in results):
            raise BrokenPromise("order matters")
        self.firings, self.arrange = 0, self.as_declared
        return super().transaction(work)

    def as_declared(self, firings):
        self.widest = max(self.widest, len(firings))

    def trial(self, work, order):
        """The outcome, the records and the queued firings. It leaves nothing behind."""
        undo, old, queued = self.ledger.savepoint(), set(self.ledger.records), []

        def alone():
            work()
            queued.extend(self.ledger.queue)
            self.ledger.queue = []

        def describe(value):
            if not isinstance(value, Record):
                return value
            return value.shape, value.id in old and value.id, *map(describe, value.values.values())

        self.ledger.queue, self.firings, self.arrange = [], 0, order
        outcome = super().transaction(alone)
        records = Counter(map(describe, self.ledger.records.values()))
        later = Counter((rule, describe(subject)) for rule, subject in queued if outcome == "ok")
        undo()
        return outcome, records, later

    def fire(self, rule, subject, depth=1):
        self.firings += 1
        if self.firings > MOST_FIRINGS or depth > 25:
            raise BrokenPromise("endless")
        self.deepest = max(self.deepest, depth)
        super().fire(rule, subject, depth)


def audit(model, seed):
    chance = random.Random(seed)
    auditor = Auditor(model, chance)
    for step in range(STEPS):
        boxes = [box.id for box in auditor.ledger["Box"]]
        auditor.step(random_act(chance, boxes) if step % 7 < 6 else None)
    return auditor


def is_accepted(model):
    return not proofs.prove(model).errors


def test_an_accepted_system_settles_answers_and_does_not_depend_on_the_order_of_siblings():
    counts = Counter()
    for seed in range(SYSTEMS):
        if is_accepted(model := lower(builder_of(seed))):
            try:
                auditor = audit(model, seed)
            except BrokenPromise as broken:
                pytest.fail(f"Seed {seed} is accepted, but: {broken}.\n{source_of(seed)}")
            counts.update(accepted=1, cascading=auditor.deepest > 1, branching=auditor.widest > 1)
    print(f"Of {SYSTEMS} systems: {dict(counts)}")
    assert counts["accepted"] >= SYSTEMS / 4
    assert min(counts["cascading"], counts["branching"]) >= counts["accepted"] / 2


@pytest.mark.parametrize(
    ("check", "seed", "promise"),
    [
        (proofs.coverage, 13, "unanswered"),
        (proofs.one_writer, 17, "order matters"),
        (proofs.order, 16, "order matters"),
        (proofs.quiescence, 98, "endless"),
        (proofs.deletion, 20, "dangling"),
    ],
    ids=["coverage", "one-writer", "order", "quiescence", "deletion"],
)
def test_without_a_check_a_system_is_accepted_that_breaks_its_promise(
    monkeypatch, check, seed, promise
):
    model = lower(builder_of(seed))
    assert not is_accepted(model)
    monkeypatch.setattr(proofs, "CHECKS", [each for each in proofs.CHECKS if each is not check])
    assert is_accepted(model)
    with pytest.raises(BrokenPromise, match=promise):
        audit(model, seed)
