"""Trial, renewal, dunning and cancellation: the records and rules that every release shares."""

from datetime import date, time, timedelta
from typing import Literal

from pydantic import Field

from trax_sm import add_months, today
from trax_sm.commits import Act, Shape, SystemBuilder, every

TRIAL = timedelta(days=14)
RETRY_AFTER = timedelta(days=3)
MOST_ATTEMPTS = 3


class Subscription(Shape):
    customer: str
    monthly_pence: int
    renews: date
    status: Literal["trial", "active", "past due", "cancelled", "lapsed"] = "trial"
    is_live: bool = True  # Stored, so that the daily tick can skip ended ones by an index.
    is_cancelling: bool = False


class Invoice(Shape):
    subscription: Subscription
    period: date
    pence: int
    status: Literal["open", "paid", "written off"] = "open"
    attempts: int = 1
    retry_on: date | None = None


class Charge(Shape):
    """The intent to charge a card. Its effect does so, and answers with `Charged`."""

    invoice: Invoice
    customer: str
    period: date
    attempt: int
    pence: int


class Subscribe(Act, transient=True):
    customer: str
    monthly_pence: int = Field(gt=0)


class Cancel(Act, transient=True):
    """Ends a subscription when its trial, or the month that was last invoiced, is over."""

    subscription: Subscription


class Charged(Act, transient=True):
    """The provider's answer to a `Charge`."""

    charge: Charge
    receipt: str | None  # None if the card was declined.


SHAPES: list[type[Shape]] = [Subscription, Invoice, Charge, Subscribe, Cancel, Charged]


def is_subscribed(act: Subscribe) -> bool:
    return any(each.customer == act.customer and each.is_live for each in every(Subscription))


def start_trial(act: Subscribe) -> None:
    Subscription(customer=act.customer, monthly_pence=act.monthly_pence, renews=today() + TRIAL)


def note_cancellation(act: Cancel) -> None:
    act.subscription.is_cancelling = True


def is_due(subscription: Subscription) -> bool:
    return subscription.is_live and subscription.renews <= today()


def renew(subscription: Subscription) -> None:
    if subscription.is_cancelling:
        subscription.status = "cancelled"
        subscription.is_live = False
        return
    pence, period = subscription.monthly_pence, subscription.renews
    invoice = Invoice(subscription=subscription, period=period, pence=pence)
    Charge(invoice=invoice, customer=subscription.customer, period=period, attempt=1, pence=pence)
    subscription.renews = add_months(period, 1)


def is_due_for_retry(invoice: Invoice) -> bool:
    return invoice.retry_on is not None and invoice.retry_on <= today()


def charge_again(invoice: Invoice) -> None:
    Charge(
        invoice=invoice,
        customer=invoice.subscription.customer,
        period=invoice.period,
        attempt=invoice.attempts + 1,
        pence=invoice.pence,
    )
    invoice.attempts += 1
    invoice.retry_on = None


def settle(act: Charged) -> None:
    invoice = act.charge.invoice
    subscription = invoice.subscription
    if act.receipt is not None:
        invoice.status = "paid"
        if subscription.is_live:
            subscription.status = "active"
    elif invoice.attempts < MOST_ATTEMPTS:
        invoice.retry_on = today() + RETRY_AFTER
        if subscription.is_live:
            subscription.status = "past due"
    else:
        invoice.status = "written off"
        subscription.status = "lapsed"
        subscription.is_live = False


def add_billing(builder: SystemBuilder) -> None:
    """Declares the rules, the effect and the schedule that are the same in every release."""
    builder.never(Subscribe, is_subscribed, "This customer already has a subscription.")
    builder.never(Cancel, lambda act: not act.subscription.is_live, "It has already ended.")
    builder.frozen(Invoice, "subscription", "period", "pence")

    builder.when(Subscribe, lambda act: not is_subscribed(act))(start_trial)
    builder.when(Cancel)(note_cancellation)
    builder.when(Charged)(settle)
    builder.when(Subscription, is_due, on="daily")(renew)
    builder.when(Invoice, is_due_for_retry, on="daily")(charge_again)

    builder.effect(Charge)
    builder.schedule("daily", at=time(3))
