"""Simulated customers, and what they should be billed. It shares no code with the system."""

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
    """They join in the first half of the time. About half cancel before it is over."""
    chance = random.Random(count)
    made = []
    for number in range(count):
        joins = first_day + timedelta(chance.randrange(days // 2))
        cancels = joins + timedelta(int(chance.expovariate(1 / days)))
        made.append(Customer(f"customer-{number}", chance.choice(PRICES), joins, cancels))
    return made


def is_declined(customer: str, period: date, attempt: int) -> bool:
    """A card that has just failed is likely to fail again."""
    return random.Random(f"{customer} {period} {attempt}").random() < (
        0.08 if attempt == 1 else 0.5
    )


def bills_of(customer: Customer, last_day: date) -> Iterator[Bill]:
    """Billing runs in the small hours, so one who cancels on the day of a renewal still pays."""
    period = customer.joins + timedelta(14)
    while period <= min(customer.cancels, last_day):
        status, attempts = _collected(customer.name, period, last_day)
        yield Bill(customer.name, period, customer.monthly_pence, status, attempts)
        if status == "written off":
            return
        year, month = period.year + period.month // 12, period.month % 12 + 1
        period = date(year, month, min(period.day, monthrange(year, month)[1]))


def _collected(customer: str, period: date, last_day: date) -> tuple[str, int]:
    for attempt, wait in enumerate((0, 3, 6), 1):
        if period + timedelta(wait) > last_day:
            return "open", attempt - 1
        if not is_declined(customer, period, attempt):
            return "paid", attempt
    return "written off", 3
