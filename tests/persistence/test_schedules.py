"""Interleavings and crashes. TRAX_SCHEDULES sets how many seeds run."""

import itertools
import logging
import os
from collections import Counter
from functools import partial

import pytest

from tests.persistence.harness import Host
from tests.persistence.releases import Add
from tests.persistence.scheduler import FAULTS, World
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.drafts import editing, lifecycle, rows
from trax_sm.persistence.effects import calls, sending

SEEDS = int(os.environ.get("TRAX_SCHEDULES", "20"))


@pytest.fixture(autouse=True)
def quiet(caplog):
    caplog.set_level(logging.CRITICAL, "trax_sm")


def run_seeds(host, seeds):
    seen = Counter()
    for seed in range(seeds):
        world = World(host, seed)
        try:
            world.run(steps=220)
        except AssertionError as error:
            error.add_note(f"Seed {seed}, which ended with {world.trace[-25:]}")
            raise
        seen += world.seen
    return seen


def test_the_invariants_hold_after_every_step_of_every_schedule(sync_host):
    seen = run_seeds(sync_host, SEEDS)
    reached = {"take_over", "delete_draft", "lock_as_provider", "lock_as_operator", "read_ir"}
    reached |= {"timer", "queued hook", "waiting claim"}
    reached |= {"conflict", "effect-in-progress", "declined", "unavailable", "version-mismatch"}
    assert reached - (+seen).keys() == set()


@pytest.mark.parametrize(
    ("statements", "name", "safeguard", "failure"),
    [
        (rows.sql, "update_draft", "and revision = :old_revision", "differ|newer row|UNIQUE"),
        (rows.sql, "delete_draft", "and revision = :old_revision", "differ"),
    ],
)
def test_the_scheduler_notices_a_safeguard_that_is_taken_out(
    monkeypatch, statements, name, safeguard, failure
):
    text = ";".join(getattr(statements, name).sqlite)
    assert safeguard in text
    monkeypatch.setattr(statements, name, Statement(text.replace(safeguard, ""), name=name))
    with Host("sqlite:///:memory:") as host, pytest.raises(Exception, match=failure):
        host.admin = host.store
        run_seeds(host, 500)


@pytest.mark.parametrize("stalled", [partial(editing.advance, trigger="Next"), lifecycle.discard])
def test_a_stalled_write_loses_to_a_new_draft_with_its_id_and_revision(sync_host, stalled):
    """Random schedules meet this too rarely. Only the token tells the two drafts apart."""
    world = World(sync_host, seed=1)
    at = world.at()
    world.finish(lifecycle.start(at))
    old = world.finish(editing.advance(at, Add(sku="old", price=1)))
    actor = world.begin("stalled", stalled(at, token=old.token))
    world.step(actor)  # It has read the draft.
    world.finish(lifecycle.discard(at))
    world.finish(lifecycle.start(at))
    new = world.finish(editing.advance(at, Add(sku="new", price=1)))
    while actor.running:
        world.step(actor)
    assert (actor.result.code, world.finish(lifecycle.load(at))) == ("conflict", new)


def test_the_scheduler_notices_a_retry_with_changed_values(monkeypatch):
    monkeypatch.setattr(calls, "only_gains_none", lambda old, new: True)
    with Host("sqlite:///:memory:") as host, pytest.raises(Exception, match=r"two amounts|charged"):
        host.admin = host.store
        run_seeds(host, 500)


@pytest.mark.parametrize("fault", FAULTS)
def test_an_order_that_is_cut_at_any_one_step_and_retried_is_charged_once(sync_host, fault):
    for cut in itertools.count():
        world = World(sync_host, seed=1)
        world.random.random = lambda: 0.5  # The provider charges, and answers.
        at = world.at()
        order = [
            lambda at=at: lifecycle.start(at),
            lambda at=at: editing.advance(at, Add(sku="book", price=1000), request_id="add"),
            lambda at=at: editing.advance(at, "Next", request_id="next"),
            lambda at=at, world=world: sending.send(at, "Pay", token=world.observer.tokens[2]),
        ]
        for make in order:
            actor = world.begin("order", make())
            while actor.running:
                world.step(actor, fault if len(world.trace) == cut else None)
            if not (actor.result and actor.result.ok):
                world.pass_time()
                assert world.finish(make()).ok
        assert world.observer.draft.state == "Paid"
        assert list(world.observer.ledger.values()) == [((10_000, "USD", 100), True)]
        if cut >= len(world.trace):
            break
    assert cut >= 12  # Three steps to start, two for each advance, and at least five to send.
