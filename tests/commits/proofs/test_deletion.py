"""The deletion check: no rule deletes what a reference, a latch or a never relies on."""

from datetime import date, timedelta

import pytest

from tests.commits.proofs.harness import accepted, judged
from trax_sm import today
from trax_sm.commits import Act, Shape, SystemBuilder, delete, every, inverse


def bank(required=True):
    class Account(Shape):
        closing: bool = False
        cards: list["Card"] = inverse("account")

    class Card(Shape):
        account: Account if required else Account | None

    class Close(Act, transient=True):
        account: Account

    return (
        SystemBuilder("bank", [Account, Card, Close], zone="America/Denver"),
        Account,
        Card,
        Close,
    )


def close(act):
    delete(act.account)


@pytest.mark.parametrize(("required", "problem"), [(True, "Card.account still"), (False, None)])
def test_only_optional_references_and_a_transient_acts_may_lead_to_what_is_deleted(
    required, problem
):
    system, _, _, act = bank(required)
    system.when(act)(close)
    judged(system, "deletion", problem)


def test_a_never_may_see_to_it_that_no_reference_is_left():
    system, _, _, act = bank()
    system.when(act)(close)
    system.never(act, lambda act: len(act.account.cards) > 0, "Return the cards first.")
    accepted(system)


def test_rules_may_delete_the_referrers_first():
    system, account, card, act = bank()

    @system.when(act)
    def start(act):
        act.account.closing = True

    system.when(card, lambda card: card.account.closing)(lambda card: delete(card))
    system.when(account, lambda it: it.closing and not it.cards)(lambda it: delete(it))
    accepted(system)


@pytest.mark.parametrize(("required", "problem"), [(True, "a deleted Account"), (False, None)])
def test_no_required_reference_is_made_to_a_deleted_record(required, problem):
    system, account, card, act = bank(required)
    system.when(act)(close)
    system.never(act, lambda act: len(act.account.cards) > 0, "Return the cards first.")
    system.when_deleted(account)(lambda it: card(account=it))
    judged(system, "deletion", problem)


def test_no_sibling_adds_a_referrer():
    system, _, card, act = bank()
    system.when(act)(close)
    system.when(act)(lambda act: card(account=act.account))
    system.never(act, lambda act: len(act.account.cards) > 0, "Return the cards first.")
    judged(system, "deletion", "Card.account still")


class Loan(Shape):
    closed: bool = False
    reminders: list["Reminder"] = inverse("loan")


class Reminder(Shape):
    loan: Loan
    on: date


class Forget(Act, transient=True):
    reminder: Reminder


def remind(loan):
    Reminder(loan=loan, on=today())


def purge(reminder):
    delete(reminder)


def reminders(latch, expired):
    system = SystemBuilder("loans", [Loan, Reminder], zone="America/Denver")
    system.when(Loan, latch, on="daily")(remind)
    system.when(Reminder, expired, on="daily")(purge)
    return system


def is_quiet(loan):
    return not any(r.on > today() - timedelta(days=7) for r in loan.reminders)


@pytest.mark.parametrize(("days", "problem"), [(90, None), (6, None), (5, "keeps remind from")])
def test_old_reminders_may_go_while_a_latch_reads_the_last_seven_days(days, problem):
    system = reminders(is_quiet, lambda reminder: reminder.on < today() - timedelta(days=days))
    judged(system, "deletion", problem)


@pytest.mark.parametrize(
    "latch",
    [lambda loan: not loan.reminders, lambda it: not any(r.loan == it for r in every(Reminder))],
)
def test_a_latch_that_reads_all_time_relies_on_every_witness(latch):
    system = reminders(latch, lambda reminder: reminder.on < today() - timedelta(days=90))
    judged(system, "deletion", "keeps remind from firing again")


@pytest.mark.parametrize(("reopens", "problem"), [(True, "keeps remind from"), (False, None)])
def test_a_witness_may_go_once_its_rule_can_never_fire_again(reopens, problem):
    system = reminders(lambda it: not it.closed and not it.reminders, lambda r: r.loan.closed)

    @system.when(Loan, on="yearly")
    def review(loan):
        loan.closed = not reopens

    judged(system, "deletion", problem)


@pytest.mark.parametrize(("fewest", "problem"), [(1, "that the never"), (2, None)])
def test_a_deletion_must_not_break_a_never(fewest, problem):
    system = SystemBuilder("loans", [Loan, Reminder, Forget], zone="America/Denver")
    system.never(Loan, lambda loan: not loan.reminders, "A loan has a reminder.")
    system.never(Forget, lambda act: len(act.reminder.loan.reminders) < fewest, "It is the last.")
    system.when(Forget)(lambda act: delete(act.reminder))
    judged(system, "deletion", problem)


class Slot(Act): ...


class Booking(Shape):
    slot: Slot
    key: str


class Book(Act, transient=True):
    slot: Slot
    key: str


class Cancel(Act, transient=True):
    booking: Booking


@pytest.mark.parametrize(
    ("is_taken", "problem"),
    [
        (lambda act: any(each.key == act.key for each in every(Booking)), "from firing again"),
        (lambda act: any(each.slot == act.slot for each in every(Booking)), None),
    ],
    ids=["correlation key", "slot"],
)
def test_a_correlation_key_is_a_run_once_latch_and_a_free_slot_is_not(is_taken, problem):
    system = SystemBuilder("desk", [Slot, Booking, Book, Cancel], zone="America/Denver")
    system.never(Book, is_taken, "Taken.")
    system.when(Book)(lambda act: Booking(slot=act.slot, key=act.key))
    system.when(Cancel)(lambda act: delete(act.booking))
    judged(system, "deletion", problem)
