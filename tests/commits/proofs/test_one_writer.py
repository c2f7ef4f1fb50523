"""The one-writer check: no write in a transaction is lost to another."""

import pytest

from tests.commits.proofs.harness import accepted, judged, refused
from tests.commits.proofs.shop import (
    Batch,
    Entry,
    Item,
    Line,
    Order,
    Pay,
    Pick,
    charge,
    mark_paid,
    shop,
)
from trax_sm.commits import Act, SystemBuilder, delete, every
from trax_sm.commits.builder import lower
from trax_sm.commits.proofs import prove, solving


def waive(pay):
    pay.order.cents = 0


@pytest.mark.parametrize(("limit", "problem"), [(10, "both assign cents"), (9, None)])
def test_two_rules_assign_one_field_only_if_their_conditions_are_disjoint(limit, problem):
    system = shop()
    system.when(Pay, lambda pay: pay.cents * 2 >= 20)(charge)
    system.when(Pay, lambda pay: pay.cents <= limit)(waive)
    judged(system, "one-writer", problem)


def test_the_finding_has_both_lines_and_the_act_that_fires_both():
    system = shop()
    system.when(Pay, lambda pay: pay.cents >= 10)(charge)
    system.when(Pay, lambda pay: pay.cents <= 10)(waive)
    finding = refused(system, "one-writer")
    assert finding.example == {"Pay.cents": 10}
    assert [subject.location.excerpt()[0].strip() for subject in finding.subjects] == [
        "pay.order.cents = pay.cents",
        "pay.order.cents = 0",
    ]


def test_a_finding_says_when_the_solver_met_its_limit(monkeypatch):
    system = shop()
    system.when(Pay, lambda pay: pay.cents >= 10)(charge)
    system.when(Pay, lambda pay: pay.cents <= 10)(waive)
    assert "cannot tell" not in refused(system, "one-writer").problem

    monkeypatch.setattr(solving, "_STEPS", 1)
    finding = next(each for each in prove(lower(system)).findings if each.check == "one-writer")
    assert ("cannot tell" in finding.problem, finding.example) == (True, {})


def test_different_acts_and_different_fields_do_not_collide():
    system = shop(charge, mark_paid)

    @system.when(Batch, lambda batch: len(batch.items) == 1)
    def reset(batch):
        batch.items[0].order.cents = 0

    accepted(system)


def test_a_transient_act_is_not_looked_at_again_when_another_changes_what_it_read():
    system = shop()
    system.when(Pay, lambda pay: len(every(Batch)) > 0)(charge)
    accepted(system)


@pytest.mark.parametrize("distinct", [False, True])
def test_two_references_may_be_one_record_unless_a_never_says_otherwise(distinct):
    def waive_other(pay):
        pay.other.cents = 0

    system = shop(charge, waive_other)
    if distinct:
        system.never(Pay, lambda pay: pay.order == pay.other, "Name two orders.")
    judged(system, "one-writer", None if distinct else "of the same Order")


def transfer(pay):
    pay.order.cents -= pay.cents
    pay.other.cents += pay.cents


def charge_with_fee(pay):
    pay.order.cents += pay.cents
    if pay.order.held:
        pay.order.cents += 5


def reward_both(pay):
    pay.order.cents += 1
    pay.other.cents += 1


def swap(pay):
    pay.order.cents = pay.other.cents
    pay.other.cents = pay.order.cents


def hand_over(pay):
    pay.order.held = False
    pay.other.held = True


@pytest.mark.parametrize(
    ("body", "distinct", "is_lost"),
    [
        (transfer, False, True),
        (transfer, True, False),
        (charge_with_fee, True, True),
        (reward_both, False, True),
        (swap, False, False),
        (hand_over, False, False),
    ],
)
def test_a_body_does_not_lose_one_assignment_under_another(body, distinct, is_lost):
    system = shop(body)
    if distinct:
        system.never(Pay, lambda pay: pay.order == pay.other, "Name two orders.")
    judged(system, "one-writer", "the first is lost" if is_lost else None)


def take_stock(item):
    item.product.stock -= 1


def finish(item):
    item.done = True


@pytest.mark.parametrize(
    ("body", "problem"), [(take_stock, "take_stock can fire twice after one Batch"), (finish, None)]
)
def test_a_rule_that_fires_for_several_parts_writes_only_each_ones_own(body, problem):
    system = shop()
    system.when(Item)(body)
    judged(system, "one-writer", problem)


def test_parts_may_write_through_a_reference_that_a_never_keeps_distinct():
    system = shop()
    system.when(Item)(take_stock)
    system.never(
        Item,
        lambda item: any(o != item and o.product == item.product for o in item.batch.items),
        "Name each product once.",
    )
    accepted(system)


def pick_line(pick):
    pick.line.picked = True


def lower_product(pick):
    pick.line.product.low = True


@pytest.mark.parametrize(("body", "problem"), [(lower_product, "fire twice"), (pick_line, None)])
def test_firings_collide_through_the_cascades_of_siblings(body, problem):
    system = shop(mark_paid)
    system.when(Line, lambda line: line.order.paid)(lambda line: Pick(line=line))
    system.when(Pick)(body)
    judged(system, "one-writer", problem)


def test_one_changed_record_moves_only_its_own_owner():
    system = shop(lambda pay: Entry(order=pay.order, cents=pay.cents))

    @system.when(Order, lambda order: sum(entry.cents for entry in order.entries) >= order.cents)
    def settle(order):
        order.lines[0].product.stock -= 1

    accepted(system)


class Thing(Act):
    size: int


class Drop(Act, transient=True):
    thing: Thing


def resize(drop):
    drop.thing.size = 0


def remove(drop):
    delete(drop.thing)


@pytest.mark.parametrize(
    ("second", "problem"), [(resize, "one deletes the Thing whose size"), (remove, "both delete")]
)
@pytest.mark.parametrize("disjoint", [False, True])
def test_a_deletion_collides_with_any_write_to_its_record(second, problem, disjoint):
    system = SystemBuilder("things", [Thing, Drop])
    system.when(Drop, lambda drop: drop.thing.size > 0)(remove)
    system.when(Drop, (lambda drop: drop.thing.size <= 0) if disjoint else None)(second)
    judged(system, "one-writer", None if disjoint else problem)


@pytest.mark.parametrize("answers", [False, True])
def test_a_later_rule_assigns_the_same_field_only_in_answer_to_it(answers):
    def charge_and_note(pay):
        pay.order.cents = pay.cents
        Entry(order=pay.order, cents=pay.cents)

    def add_fee(order):
        order.cents -= 5

    system = shop(charge_and_note)
    if answers:
        system.when(Order, lambda order: order.cents < 0)(add_fee)
    else:
        system.when(Entry)(lambda entry: add_fee(entry.order))
    judged(system, "one-writer", None if answers else "assigns it again")
