"""Compares the books with the independent calculation, and with the provider's ledger."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from examples.subscriptions.billing import Charge, Invoice, Subscription
from examples.subscriptions.customers import Bill
from examples.subscriptions.system import Payment
from trax_sm.commits import Books


def differences(
    books: Books, bills: Sequence[Bill], takings: Mapping[str, tuple[str, int]]
) -> Iterator[str]:
    """A sentence for each way in which the books disagree with the bills or with the takings."""
    # Each record is read once, since following a reference costs a query.
    customers = {each: each.customer for each in books.find(Subscription)}
    invoices = {
        each: Bill(
            customers[each.subscription], each.period, each.pence, each.status, each.attempts
        )
        for each in books.find(Invoice)
    }
    yield from _compare("invoices", Counter(invoices.values()), Counter(bills))

    payments = list(books.find(Payment))
    paid = Counter((invoices[each.invoice], each.pence) for each in payments)
    owed = Counter((bill, bill.pence) for bill in bills if bill.status == "paid")
    yield from _compare("payments", paid, owed)

    receipts = Counter((p.receipt, (invoices[p.invoice].customer, p.pence)) for p in payments)
    yield from _compare("receipts", receipts, Counter(takings.items()))

    if (made := books.count(Charge)) != (due := sum(bill.attempts for bill in bills)):
        yield f"The books have {made:,} charges, and should have {due:,}."


def _compare(kind: str, found: Counter[Any], expected: Counter[Any]) -> Iterator[str]:
    yield from (
        f"The books have a wrong entry among the {kind}: {each}" for each in found - expected
    )
    yield from (f"The books lack an entry among the {kind}: {each}" for each in expected - found)
