"""A tick waits for a charge that it could repeat, however the records are joined, and no other."""

import pytest

from tests.commits.harness import created, execute, unproved
from trax_sm.commits import Act, Shape, SystemBuilder, inverse


class Shop(Act):
    pass


class Contract(Act):
    shop: Shop


class Member(Act):
    shop: Shop
    contract: Contract
    invoices: list["Invoice"] = inverse("member")


class Invoice(Act):
    member: Member


class Attempt(Shape):
    invoice: Invoice


class Reminder(Shape):
    member: Member


class Charge(Shape):
    shop: Shop
    invoice: Invoice | None = None
    attempt: Attempt | None = None
    contract: Contract | None = None


def for_the_invoice(invoice):
    Charge(shop=invoice.member.shop, invoice=invoice)


def through_an_attempt(invoice):
    Charge(shop=invoice.member.shop, attempt=Attempt(invoice=invoice))


def naming_only_the_shop(invoice):
    Charge(shop=invoice.member.shop)


def for_the_contract(contract):
    Charge(shop=contract.shop, contract=contract)


def last_invoice(charge):
    return lambda member: charge(member.invoices[-1])


def remind(member):
    Reminder(member=member)


def retry_the_contract(member):
    for_the_contract(member.contract)


ROUTES = {
    "invoice": (Invoice, for_the_invoice, last_invoice(for_the_invoice)),
    "attempt": (Invoice, through_an_attempt, last_invoice(through_an_attempt)),
    "shop": (Invoice, naming_only_the_shop, last_invoice(naming_only_the_shop)),
    "after commit": (Invoice, for_the_invoice, remind),
    "contract": (Contract, for_the_contract, retry_the_contract),
}


def club(route, *, retries=True):
    shape, first, retry = ROUTES[route]
    builder = SystemBuilder("club", [Shop, Contract, Member, Invoice, Attempt, Reminder, Charge])
    builder.when(shape)(first)
    if retries:
        builder.when(Member, on="daily")(retry)

    @builder.when(Reminder, after_commit=True)
    def collect(reminder):
        for_the_invoice(reminder.member.invoices[-1])

    return unproved(builder)


def join(books, shop):
    contract = created(books.commit(Contract(shop=shop)), Contract)
    member = created(books.commit(Member(shop=shop, contract=contract)), Member)
    assert books.commit(Invoice(member=member))
    return member


def time_out(call):
    raise TimeoutError


def waiting(store):
    return [id for (id,) in execute(store, "select subject from trax_job where kind = 'firing'")]


@pytest.mark.parametrize("route", ROUTES)
def test_a_stuck_charge_holds_its_own_member_and_no_other_of_the_shop(store, route):
    earlier = club(route, retries=False).open(store, effects={Charge: time_out})
    shop = created(earlier.commit(Shop()), Shop)
    stuck = join(earlier, shop)
    books = club(route).open(store, effects={Charge: lambda call: None})
    join(books, shop)
    assert books.tick("daily").ok
    assert (books.count(Charge), waiting(store)) == (3, [stuck.id])


class Request(Shape):
    invoice_id: str


class Order(Shape):
    invoice_id: str


class Debit(Shape):
    invoice_id: str


@pytest.mark.parametrize("first_is_queued", [False, True])
@pytest.mark.parametrize("second_is_queued", [False, True])
def test_a_charge_is_traced_through_records_that_refer_to_nothing(
    store, first_is_queued, second_is_queued
):
    builder = SystemBuilder("club", [Shop, Contract, Member, Invoice, Request, Order, Debit])
    builder.when(Invoice, on=["commit", "daily"])(lambda it: Request(invoice_id=it.id))
    builder.when(Request, after_commit=first_is_queued)(lambda it: Order(invoice_id=it.invoice_id))
    builder.when(Order, after_commit=second_is_queued)(lambda it: Debit(invoice_id=it.invoice_id))
    books = unproved(builder).open(store, effects={Debit: time_out})
    [invoice] = join(books, created(books.commit(Shop()), Shop)).invoices
    books.tick("daily")
    assert (books.count(Debit), waiting(store)) == (1, [invoice.id])


def test_a_charge_that_was_queued_before_jobs_had_links_is_followed_as_far(store):
    books = club("attempt").open(store, effects={Charge: time_out})
    stuck = join(books, created(books.commit(Shop()), Shop))
    for table in ("trax_job_record", "trax_system"):  # 0.1.0 had neither.
        execute(store, f"delete from {table}")
    club("attempt").open(store).tick("daily")
    assert (books.count(Charge), waiting(store)) == (1, [stuck.id])
