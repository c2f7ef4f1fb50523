"""Ticks for different records that could each charge one contract, which they share."""

from datetime import time, timedelta

import pytest

from tests.commits.harness import created, unproved
from trax_sm.commits import Act, Shape, SystemBuilder, every, inverse
from trax_sm.persistence import Declined


class Contract(Act):
    paid: bool = False
    cents: int = 100
    payments: list["Payment"] = inverse("contract")


class Bill(Act):
    contract: Contract


class Seat(Act):
    contract: Contract
    bill: Bill


class Attempt(Shape):
    seat: Seat


class Charge(Shape):
    contract: Contract | None = None
    seat: Seat | None = None
    bill: Bill | None = None


class Payment(Act):
    contract: Contract


def is_unpaid(seat):
    return not seat.contract.paid


def has_no_payment(seat):
    return len(seat.contract.payments) == 0


def no_payment_is_found(seat):
    return not any(each.contract == seat.contract for each in every(Payment))


def always(seat):
    return True


def charge(seat):
    Charge(contract=seat.contract)


def charge_naming_the_seat(seat):
    Charge(contract=seat.contract, seat=seat)


def charge_the_bill(seat):
    Charge(bill=seat.bill)


def charge_if_unpaid(seat):
    if is_unpaid(seat):
        charge(seat)


def attempt(seat):
    Attempt(seat=seat)


def licensing(condition, body, then=always, *, after_commit=True, bills_too=False):
    """An `Attempt` for a seat that meets `then` leads to a charge."""
    builder = SystemBuilder(
        "licensing", [Contract, Bill, Seat, Attempt, Charge, Payment], zone="UTC"
    )
    builder.schedule("daily", at=time(2))
    builder.when(Seat, condition, on="daily")(body)
    if bills_too:
        builder.when(Bill, is_unpaid, on="daily")(charge)

    @builder.when(Attempt, lambda it: then(it.seat), after_commit=after_commit)
    def collect(it):
        charge(it.seat)

    @builder.when(Payment)
    def settle(payment):
        payment.contract.paid = True

    return unproved(builder)


SYSTEMS = {
    "a field": lambda: licensing(is_unpaid, charge),
    "a list": lambda: licensing(has_no_payment, charge),
    "a search": lambda: licensing(no_payment_is_found, charge),
    "an if": lambda: licensing(always, charge_if_unpaid),
    "naming the seat": lambda: licensing(is_unpaid, charge_naming_the_seat),
    "naming the bill": lambda: licensing(is_unpaid, charge_the_bill),
    "two shapes": lambda: licensing(is_unpaid, charge, bills_too=True),
    "a later rule tests": lambda: licensing(always, attempt, is_unpaid, after_commit=False),
    "charged after commit": lambda: licensing(is_unpaid, attempt),
    "tested after commit": lambda: licensing(always, attempt, is_unpaid),
}


class Provider:
    def __init__(self, *, is_down):
        self.keys, self.is_down = set(), is_down

    def __call__(self, call):
        self.keys.add(call.key)
        if self.is_down:
            raise TimeoutError
        return Payment(contract=call.record.contract or call.record.bill.contract)


def sign(books, seats):
    contract = created(books.commit(Contract()), Contract)
    bill = created(books.commit(Bill(contract=contract)), Bill)
    for _ in range(seats):
        assert books.commit(Seat(contract=contract, bill=bill))


def work(books, clock, passes=6):
    for _ in range(passes):
        books.drain(early=True, again_in=timedelta(seconds=1))
        clock.advance(seconds=1)


@pytest.mark.parametrize("is_down", [False, True])
@pytest.mark.parametrize("system", SYSTEMS)
def test_each_contract_is_charged_once_for_all_its_seats(store, clock, system, is_down):
    provider = Provider(is_down=is_down)
    books = SYSTEMS[system]().open(store, clock, effects={Charge: provider})
    for _ in range(2):
        sign(books, seats=2)
    clock.advance(days=3)
    work(books, clock)
    assert len(provider.keys) == 2

    provider.is_down = False
    work(books, clock)
    assert (len(provider.keys), books.count(Payment), books.failures()) == (2, 2, [])


@pytest.mark.parametrize("body", [charge, charge_naming_the_seat, attempt])
def test_seats_do_not_wait_for_each_other_over_what_cannot_change(store, body):
    provider = Provider(is_down=True)
    system = licensing(lambda seat: seat.contract.cents > 0, body)
    books = system.open(store, effects={Charge: provider})
    sign(books, seats=3)
    books.tick("daily")
    assert len(provider.keys) == 3


@pytest.mark.parametrize("system", ["a field", "charged after commit", "tested after commit"])
def test_seats_that_take_turns_all_have_theirs_in_one_pass_of_a_worker(store, clock, system):
    def decline(call):
        raise Declined

    books = SYSTEMS[system]().open(store, clock, effects={Charge: decline})
    sign(books, seats=5)
    clock.advance(days=1)
    work(books, clock, passes=1)
    assert books.count(Charge) == 5


def test_with_no_worker_a_queued_rule_is_not_left_waiting_for_a_prompt_handler(store):
    def attempt_twice(seat):
        attempt(seat)
        attempt(seat)

    def decline(call):
        raise Declined

    books = licensing(always, attempt_twice, is_unpaid).open(store, effects={Charge: decline})
    sign(books, seats=1)
    assert books.tick("daily").fired["collect"] == 2
