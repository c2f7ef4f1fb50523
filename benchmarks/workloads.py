"""The machines and stored snapshots that every contender is given."""

import os
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import rfc8785
from pydantic import BaseModel, Field

from benchmarks.large_form import import_large_form, pages_of_form
from machines.application.application import application
from machines.checkout.checkout import Back, Next, checkout
from machines.loan.loan import loan
from machines.order.order import order
from machines.permit.permit import permit
from machines.turnstile.turnstile import turnstile
from trax_sm import Machine, MachineBuilder, State, Trigger, invariant

TITLES = (
    "Crème brûlée dish, 12 cm",
    "Stainless steel whisk",
    "有田焼の茶碗",
    "Größenverstellbarer Tortenring",
    "Birthday candles 🎂",
)
LINES_IN_10_KB = 96
BILLS = 20


class Line(BaseModel):
    sku: str
    title: str
    quantity: int = Field(ge=1)
    unit_price: float = Field(ge=0)
    weight_kg: float


class Cart(State):
    currency: str = "EUR"
    lines: list[Line] = []


class Review(Cart):
    @invariant("The order has no lines.", at="lines")
    def has_lines(self) -> bool:
        return len(self.lines) > 0


def wholesale_flow(initial: Cart) -> MachineBuilder:
    """Checkout's first two states, with lines that are records."""
    flow = MachineBuilder("wholesale", version=1, initial=initial)
    flow.on(Cart, Next).when(lambda cart, _: len(cart.lines) > 0, "The cart is empty.").to(Review)
    flow.on(Review, Back).to(Cart)
    return flow


class Bill(BaseModel):
    payee: str = Field(min_length=1, max_length=100)
    due: date
    cents: int = Field(gt=0)


class Listing(State):
    bills: list[Bill] = []


class AddBill(Trigger):
    bill: Bill


def bills_flow() -> MachineBuilder:
    flow = MachineBuilder("bills", initial=Listing())
    flow.on(Listing, AddBill).to(Listing, bills=lambda listing, add: [*listing.bills, add.bill])
    return flow


@dataclass(frozen=True)
class Workload:
    """A stored snapshot, one step from it, and what that must give.

    Its wires are written without our engine.
    """

    name: str
    machine: Machine
    state: str
    context: dict[str, Any]
    trigger: str
    target: str
    input: dict[str, Any] | None = None
    changes: dict[str, Any] = field(default_factory=dict)  # To the context's fields.

    @property
    def stored(self) -> str:
        return self.wire(self.state)

    @property
    def advanced(self) -> str:
        return self.wire(self.target, self.changes)

    def wire(self, state: str, changes: dict[str, Any] | None = None) -> str:
        envelope = f'"machine":"{self.machine.id}","version":{self.machine.version}'
        context = rfc8785.dumps(self.context | (changes or {})).decode()
        return f'{{{envelope},"state":"{state}","context":{context}}}'


def lines(count: int) -> list[dict[str, Any]]:
    return [
        {
            "sku": f"KW-{at:05}",
            "title": title,
            "quantity": 1 + at % 12,
            "unit_price": (199 + at * 37 % 9000) / 100,
            "weight_kg": (1 + at % 40) / 8,
        }
        for at, title in enumerate(islice(cycle(TITLES), count))
    ]


def _cart(name: str, machine: Machine, context: dict[str, Any]) -> Workload:
    return Workload(name, machine, "Cart", context, "Next", "Review")


CHECKOUT = _cart(
    "checkout",
    checkout,
    {"currency": "USD", "items": ["notebook", "pens"], "receipt": None, "total": 13.75},
)
LOAN = Workload(
    "loan",
    loan,
    state="Summary",
    context={
        "applicant": {
            "name": "Applicant",
            "email": "applicant@example.com",
            "born": "1990-05-01",
            "married": True,
        },
        "address": {"street": "1 Main St", "city": "Town", "postcode": "12345"},
        "spouse": {"name": "Spouse", "born": "1991-02-03"},
        "dependants": [{"name": "Child", "born": "2020-01-01"}],
        "employment": {"status": "employed", "employer": "Employer", "income_cents": 5_000_000},
        "amount_cents": 12_000_000,
        "limit_cents": 20_000_000,
    },
    trigger="EnterAmount",
    target="Summary",
    input={"amount_cents": 15_000_000},
    changes={"amount_cents": 15_000_000},
)


def upstream_checkout() -> Workload | None:
    """The checkout of the C# Trax project, if the public test data is at hand."""
    if not (folder := os.environ.get("TRAX_OUTSIDE_DATA")):
        return None
    machine = Machine.from_ir(Path(folder, "trax/checkout/checkout.ir.json").read_bytes())
    return _cart("upstream's checkout", machine, CHECKOUT.context)


@cache
def large_form() -> Workload:
    """A nearly finished draft that has taken every branch but one. The step changes an essay."""
    pages = list(pages_of_form())
    context: dict[str, Any] = {page.name: page.answer() for page in pages} | {pages[-1].name: None}
    branch = next(page for page in reversed(pages) if page.follows)
    context[str(branch.follows)]["question_0"], context[branch.name] = False, None
    page = next(p for p in pages[len(pages) // 2 :] if p.questions["question_0"] == "essay")
    answer = page.answer() | {"question_0": "We will mend the roof, and then reopen the café."}
    step = page.name, "Applying", answer, {page.name: answer}
    return Workload("large form", import_large_form().form, "Applying", context, *step)


def small_machines() -> list[Workload]:
    """Each machine in machines/, upstream's IR, and two lists of records."""
    wholesale = wholesale_flow(Cart()).build()
    every = [
        _turnstile(),
        CHECKOUT,
        upstream_checkout(),
        _order(),
        LOAN,
        _application(),
        _permit(),
        _bills(),
        _cart("10 kB basket", wholesale, {"currency": "EUR", "lines": lines(LINES_IN_10_KB)}),
    ]
    return [workload for workload in every if workload]


def _turnstile() -> Workload:
    step = "Coin", "Unlocked", {"coin": "quarter"}, {"paidWith": "quarter"}
    return Workload("turnstile", turnstile, "Locked", {}, *step)


def _order() -> Workload:
    books = {"sku": "book", "quantity": 2, "unit_cents": 1200}
    pens = {"sku": "pen", "quantity": 3, "unit_cents": 150}
    context = {"lines": [books], "currency": "USD", "total_cents": 2400}
    changes = {"lines": [books, pens], "total_cents": 2850}
    add = {"sku": "pen", "quantity": 3}
    return Workload("order", order, "Cart", context, "Add", "Cart", add, changes)


def _application() -> Workload:
    """The loan's answers, as a journey holds them."""
    given = LOAN.context
    context = {page: given[page] for page in ("applicant", "address", "spouse")} | {
        "dependants": {"people": given["dependants"]},
        "work": {"job": given["employment"]},
        "amount": None,
    }
    step = "amount", "Applying", {"cents": 15_000_000}, {"amount": {"cents": 15_000_000}}
    return Workload("application", application, "Applying", context, *step)


def _permit() -> Workload:
    context = permit.initial().context | {
        "before_you_start": {},
        "organiser": {"name": "Street committee", "kind": "company"},
        "company": {"number": "AB123456"},
        "contact": {"phone": "01632 960000", "website": None},
        "event": {"title": "Summer fair", "attendance": 800},
        "dates": {"first_day": "2027-07-03", "last_day": "2027-07-04"},
        "venue": {"kind": "street", "address": "High Street"},
        "closure": {"day": "2027-07-03", "is_bus_route": False},
        "activities": {"chosen": ["stalls", "music"]},
        "stalls": {"items": [{"trader": "Bakery", "sells_food": True}]},
        "hygiene": {"lowest_rating": 5},
        "music": {"ending_hour": 21},
        "fee_cents": 26_500,
    }
    step = "stewards", "Applying", {"count": 8}, {"stewards": {"count": 8}}
    return Workload("permit", permit, "Applying", context, *step)


def _bills() -> Workload:
    days = (date(2027, 1, 1) + timedelta(weeks=week) for week in range(BILLS + 1))
    *listed, added = ({"payee": "Water", "due": str(day), "cents": 4_250} for day in days)
    step = "AddBill", "Listing", {"bill": added}, {"bills": [*listed, added]}
    return Workload("dated bills", bills_flow().build(), "Listing", {"bills": listed}, *step)
