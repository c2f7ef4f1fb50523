"""The order check: a transaction has one result, in whatever order its siblings fire."""

import pytest

from tests.commits.proofs.harness import accepted, judged, refused
from tests.commits.proofs.shop import (
    Entry,
    Item,
    Line,
    Note,
    Order,
    Pay,
    charge,
    mark_paid,
    shop,
)
from trax_sm.commits import every


def note_cents(pay):
    Note(number=pay.order.cents)


@pytest.mark.parametrize(("sibling", "problem"), [(charge, "reads Order.cents"), (mark_paid, None)])
def test_a_body_does_not_read_what_its_sibling_writes(sibling, problem):
    judged(shop(note_cents, sibling), "order", problem)


def test_a_siblings_own_condition_may_read_it():
    system = shop(charge)
    system.when(Pay, lambda pay: pay.order.cents > 100)(lambda pay: Note(number=pay.cents))
    accepted(system)


def test_the_test_of_an_if_is_read_by_the_body():
    def note_if_large(pay):
        if pay.order.cents > 100:
            Note()

    assert refused(shop(charge, note_if_large), "order").subjects[0].name.endswith("note_if_large")


@pytest.mark.parametrize("after_commit", [False, True])
def test_a_body_does_not_read_what_the_cascade_of_a_sibling_writes(after_commit):
    system = shop(note_cents, lambda pay: Entry(order=pay.order, cents=1))

    @system.when(Entry, after_commit=after_commit)
    def post(entry):
        entry.order.cents = entry.cents

    judged(system, "order", None if after_commit else "which post can change")


def test_a_rule_may_read_what_the_rule_that_fired_it_wrote():
    system = shop(charge)
    system.when(Order, lambda order: order.cents > 100)(lambda order: Note(number=order.cents))
    accepted(system)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (lambda item: Note(number=len(every(Note))), "another of its firings"),
        (lambda item: Note(number=len(item.batch.items)), None),
    ],
)
def test_parts_do_not_number_their_records_by_counting_them(body, problem):
    system = shop()
    system.when(Item)(body)
    judged(system, "order", problem)


@pytest.mark.parametrize(
    "read",
    [
        lambda pay: Note(number=[ln for o in every(Order) for ln in o.lines][-1].order.cents),
        lambda pay: Note(number={o.id: o for o in every(Order)}[pay.other.id].cents),
    ],
    ids=["nested list", "dict"],
)
def test_a_record_is_followed_through_a_collection(read):
    refused(shop(charge, read), "order")


def hold(pay):
    pay.order.held = True


@pytest.mark.parametrize("event", ["when", "when_leaving"])
@pytest.mark.parametrize(
    ("condition", "problem"),
    [
        (lambda order: order.paid and not order.held, "which of mark_paid and hold runs first"),
        (lambda order: order.paid and order.held, None),
    ],
)
def test_two_siblings_do_not_pull_a_watched_condition_both_ways(event, condition, problem):
    system = shop(mark_paid, hold)
    getattr(system, event)(Order, condition)(lambda order: Note())
    judged(system, "order", problem)


def test_both_writes_in_one_rule_are_the_remedy():
    def both(pay):
        mark_paid(pay)
        hold(pay)

    system = shop(both)
    system.when(Order, lambda order: order.paid and not order.held)(lambda order: Note())
    accepted(system)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (lambda item: Entry(order=item.order, cents=item.cents), "Whether settle fires"),
        (lambda item: Entry(order=item.order, cents=item.gain), None),
    ],
)
def test_parts_may_add_to_a_watched_sum_if_none_takes_away(body, problem):
    system = shop()
    system.when(Item)(body)

    @system.when(Order, lambda order: sum(entry.cents for entry in order.entries) >= order.cents)
    def settle(order):
        Note()

    judged(system, "order", problem)


def test_the_last_of_many_siblings_may_complete_their_owner():
    system = shop(mark_paid)

    @system.when(Line, lambda line: line.order.paid and not line.picked)
    def pick(line):
        line.picked = True

    @system.when(Order, lambda order: not order.ready and all(ln.picked for ln in order.lines))
    def complete(order):
        order.ready = True
        Note(number=order.cents)

    accepted(system)


def test_a_condition_does_not_fail_in_one_order_alone():
    def set_one(pay):
        pay.order.cents = 0

    def release(pay):
        pay.order.held = False

    system = shop(set_one, release)
    system.when(Order, lambda o: o.held and 0 // o.cents > 0)(lambda order: Note())
    refused(system, "order")


@pytest.mark.parametrize(
    ("read", "problem"),
    [
        (lambda order: Note(number=order.entries[-1].cents), "The order of Entry records is read"),
        (lambda order: Note(number=max(entry.cents for entry in order.entries)), None),
    ],
)
def test_nothing_reads_the_order_of_records_that_siblings_create(read, problem):
    system = shop()
    system.when(Item)(lambda item: Entry(order=item.order, cents=item.cents))
    system.when(Order, on="daily")(read)
    judged(system, "order", problem)


def test_siblings_may_each_add_to_an_ordered_list_of_their_own():
    def both(pay):
        pay.order.paid = True
        pay.other.paid = True

    system = shop(both)

    @system.when(Order, lambda order: order.paid)
    def enter(order):
        Entry(order=order, cents=order.cents - sum(entry.cents for entry in order.entries))

    system.when(Order, on="daily")(lambda order: Note(number=order.entries[-1].cents))
    accepted(system)
