"""Simulated customers, and an independent calculation of what they should be billed.

It shares no code with the commit system, so the two can be compared.
"""

import random
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

PRICES = (499, 1099, 1999, 5801)  # In pence. As pounds, the last three are inexact floats.


@dataclass(frozen=True)
class Customer:
    name: str
    monthly_pence: int
    joins: date
    cancels: date


class Bill(NamedTuple):
    customer: str
    period: date
    pence: int
    status: str
    attempts: int


def customers(count: int, first_day: date, days: int) -> list[Customer]:
    """Makes customers who join in the first half of the run. About half cancel before it ends."""
    chance = random.Random(count)
    made = []
    for number in range(count):
        joins = first_day + timedelta(chance.randrange(days // 2))
        cancels = joins + timedelta(int(chance.expovariate(1 / days)))
        made.append(Customer(f"customer-{number}", chance.choice(PRICES), joins, cancels))
    return made


def is_down(day: date) -> bool:
    """Whether no worker runs that night. Every 45 days there is an outage of one to five nights."""
    outage, night = divmod(day.toordinal(), 45)
    return night <= outage % 5


def is_declined(customer: str, period: date, attempt: int) -> bool:
    """Whether the card is declined. One that has just failed is likely to fail again."""
    return random.Random(f"{customer} {period} {attempt}").random() < (
        0.08 if attempt == 1 else 0.5
    )


def bills_of(customer: Customer, last_day: date) -> Iterator[Bill]:
    """The invoices that the customer should have by the end of `last_day`.

    Billing runs in the small hours, so a customer who cancels on the day that it runs still pays.
    """
    period = customer.joins + timedelta(14)
    while _billing_night(period) <= min(customer.cancels, last_day):
        status, attempts = _collected(customer.name, period, last_day)
        yield Bill(customer.name, period, customer.monthly_pence, status, attempts)
        if status == "written off":
            return
        year, month = period.year + period.month // 12, period.month % 12 + 1
        period = date(year, month, min(period.day, monthrange(year, month)[1]))


def _collected(customer: str, period: date, last_day: date) -> tuple[str, int]:
    """An invoice's status at the end, and how many times its card was tried."""
    night = _billing_night(period)
    for attempt in (1, 2, 3):
        if night > last_day:
            return "open", attempt - 1
        if not is_declined(customer, period, attempt):
            return "paid", attempt
        night = _billing_night(night + timedelta(3))
    return "written off", 3


def _billing_night(due: date) -> date:
    """What falls due during an outage is done on the first night after it."""
    while is_down(due):
        due += timedelta(1)
    return due
