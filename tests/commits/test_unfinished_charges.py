"""A schedule that charges: what its ticks do while an earlier charge is unfinished."""

from datetime import time, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.commits.harness import execute, unproved
from trax_sm.commits import Act, Shape, SystemBuilder
from trax_sm.persistence import Declined, list_effects, resolve_effect

LONDON = ZoneInfo("Europe/London")


class Invoice(Act):
    paid: bool = False
    tries: int = 0
    days: int = 0


class Charge(Shape):
    invoice: Invoice


class Attempt(Shape):
    invoice: Invoice


class Pay(Act, transient=True):
    invoice: Invoice


def collecting(route="directly", first=None, **times):
    """Its rule only counts, so nothing of its own says that a charge is under way."""
    builder = SystemBuilder("collecting", [Invoice, Attempt, Charge, Pay], zone=LONDON)
    builder.schedule("daily", **times or {"at": time(2)})
    builder.when(Attempt, after_commit=True)(lambda attempt: Charge(invoice=attempt.invoice))
    step = Attempt if route == "after commit" else Charge

    def collect(invoice):
        invoice.tries += 1
        step(invoice=invoice)

    builder.when(Invoice, lambda it: not it.paid and it.tries < 3, on="daily")(collect)
    if route == "first on commit":
        builder.when(Invoice)(collect)
    if first:
        builder.when(Invoice)(lambda invoice: first(invoice=invoice))

    @builder.when(Invoice, on="daily")
    def age(invoice):
        invoice.days += 1

    @builder.when(Pay)
    def pay(act):
        act.invoice.paid = True

    return unproved(builder)


@pytest.mark.parametrize("workers", [1, 2])
def test_ticks_that_catch_up_do_not_charge_again_what_is_being_paid(store, clock, workers):
    charged, interval = [], timedelta(seconds=1)

    def charge(call):
        charged.append(call.key)
        if workers == 2 and len(charged) == 1:  # The other comes by while this one is busy.
            assert other.drain(again_in=interval).fired == {}
        return Pay(invoice=call.record.invoice)

    books, other = (collecting().open(store, clock, effects={Charge: charge}) for _ in range(2))
    books.commit(Invoice())
    clock.advance(days=3)
    for _ in range(2):
        assert books.drain(again_in=interval).ok
        clock.advance(seconds=1)
    assert (len(charged), books.count(Charge)) == (1, 1)
    books.commit(Invoice())
    assert books.drain().fired == {}  # No tick is still owed.


class Provider:
    """Its answers are lost until it is mended, so each charge's outcome stays unknown."""

    def __init__(self):
        self.keys, self.is_down, self.declines = set(), True, False

    def __call__(self, call):
        self.keys.add(call.key)
        if self.is_down:
            raise TimeoutError
        if self.declines:
            raise Declined
        return Pay(invoice=call.record.invoice)


def drain_for_a_while(books, clock):
    for _ in range(6):
        books.drain(early=True, again_in=timedelta(seconds=1))
        clock.advance(seconds=1)


@pytest.mark.parametrize(("declines", "charges"), [(False, 1), (True, 3)])
@pytest.mark.parametrize("route", ["directly", "after commit", "first on commit"])
def test_a_tick_waits_for_the_outcome_of_the_last_charge(store, clock, route, declines, charges):
    provider = Provider()
    books = collecting(route).open(store, clock, effects={Charge: provider})
    books.commit(Invoice())
    clock.advance(days=3)
    drain_for_a_while(books, clock)
    assert len(provider.keys) == 1
    assert "effect-in-progress" in {failure.code for failure in books.failures()}

    provider.is_down, provider.declines = False, declines
    drain_for_a_while(books, clock)
    assert len(provider.keys) == books.count(Charge) == charges
    assert {failure.code for failure in books.failures()} <= {"declined"}


@pytest.mark.parametrize("first", [Charge, Attempt])
@pytest.mark.parametrize("route", ["directly", "after commit"])
def test_a_tick_waits_for_a_charge_that_a_commit_began_by_any_route(
    store, clock, monkeypatch, route, first
):
    provider, system = Provider(), collecting(route, first)
    crashing, books = (system.open(store, clock, effects={Charge: provider}) for _ in range(2))
    monkeypatch.setattr(crashing._commands._jobs, "work", lambda *_: ())
    crashing.commit(Invoice())
    books.tick("daily")
    drain_for_a_while(books, clock)
    assert len(provider.keys) == 1


def test_a_tick_waits_for_a_charge_that_was_queued_before_jobs_had_links(store, clock):
    provider = Provider()
    collecting(first=Charge).open(store, clock, effects={Charge: provider}).commit(Invoice())
    for table in ("trax_job_record", "trax_system"):  # 0.1.0 had neither.
        execute(store, f"delete from {table}")
    collecting(first=Charge).open(store, clock, effects={Charge: provider}).tick("daily")
    assert len(provider.keys) == 1


@pytest.mark.parametrize(("outcome", "charges"), [("ch_1", 1), (None, 2), (Declined(), 2)])
def test_a_charge_that_an_operator_confirms_holds_ticks_until_its_act_is_committed(
    store, clock, outcome, charges
):
    provider = Provider()
    books = collecting().open(store, clock, effects={Charge: provider})
    [invoice] = books.commit(Invoice()).created
    clock.advance(days=2)
    drain_for_a_while(books, clock)
    assert resolve_effect(store, list_effects(store)[0].key, outcome) is None
    provider.is_down = False
    drain_for_a_while(books, clock)
    if charges == 1:
        [failure, _] = books.failures()
        assert "Commit the act" in failure.message
        assert books.commit(Pay(invoice=invoice)) and books.dismiss(failure)
        drain_for_a_while(books, clock)
        assert books.failures() == []
    assert len(provider.keys) == charges


def test_a_firing_that_a_constraint_of_the_hosts_refuses_does_not_stall_the_schedule(store, clock):
    books = collecting().open(store, clock)
    execute(store, "create unique index one_charge on collecting_charge (invoice)")
    books.commit(Invoice())
    clock.advance(days=3)
    failures = books.drain().failures
    assert [invoice.days for invoice in books.find(Invoice)] == [3]
    assert [(each.name, each.code) for each in failures] == [("collect", "internal-error")] * 2
    assert "constraint" in failures[0].message


def test_a_record_that_waits_holds_up_no_other_record_and_no_rule_without_effects(store, clock):
    provider = Provider()
    books = collecting().open(store, clock, effects={Charge: provider})
    books.commit(Invoice())
    books.tick("daily")
    books.commit(Invoice())
    provider.is_down = False
    assert books.tick("daily").fired == {"collect": 1, "Charge": 1, "age": 2}
    assert [(each.paid, each.tries, each.days) for each in books.find(Invoice)] == [
        (False, 1, 2),
        (True, 1, 1),
    ]


def test_an_interval_keeps_one_waiting_firing_for_a_record(store, clock):
    books = collecting(every=timedelta(minutes=1)).open(store, clock, effects={Charge: Provider()})
    books.commit(Invoice())
    for _ in range(4):
        clock.advance(minutes=1)
        drain_for_a_while(books, clock)
    assert [failure.name for failure in books.failures()] == ["Charge", "collect"]
