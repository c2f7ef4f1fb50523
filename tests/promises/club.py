"""The program that wrote the files in stored/. It must keep working as it is written."""

from datetime import UTC, date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from trax_sm import MachineBuilder, State, Trigger, derived, today
from trax_sm.commits import Act, Shape, SystemBuilder, inverse
from trax_sm.persistence import Drafts

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
FOR_EVER = timedelta(days=36_500)  # So that what is pending can still be retried, years later.


class ChoosingV1(State, name="Choosing"):
    years: int = 1


class Choosing(State):
    months: int = 1
    notes: list[str] = []
    weight: float = 0.5

    @derived
    def fee_cents(self) -> int:
        return self.months * 700


class Joined(State):
    fee_cents: int
    receipt: str


class Choose(Trigger):
    months: int = Field(ge=1)
    notes: list[str] = []
    weight: float = 0.5


class Pay(Trigger):
    receipt: str


class Card(BaseModel):
    token: str


first_flow = MachineBuilder("joining", initial=ChoosingV1())
first_flow.on(ChoosingV1, Choose).to(ChoosingV1, years=2)
joining_v1 = first_flow.build()

flow = MachineBuilder("joining", version=2, initial=Choosing(), committed=[Joined])
flow.on(Choosing, Choose).to(Choosing)
flow.on(Choosing, Pay).effect("charge", request=Card).to(Joined)
flow.migration(from_version=1).state(ChoosingV1).to(Choosing, months=lambda old: old.years * 12)
flow.samples(Choose(months=3), Pay(receipt="r-1"))
joining = flow.build()


def drafts_of(store, charge):
    return Drafts(store, [joining], {"charge": charge}, retry_for=FOR_EVER, clock=lambda: NOW)


class Member(Act):
    name: str
    tier: Literal["plain", "gold"]
    until: date
    seen: datetime
    height: float | None
    active: bool
    tags: list[str]
    payments: list["Payment"] = inverse("member")


class Payment(Act):
    member: Member
    cents: int


class Receipt(Shape):
    payment: Payment


class Farewell(Shape):
    member: Member


builder = SystemBuilder("club", [Member, Payment, Receipt, Farewell], zone="UTC")


@builder.when(Payment)
def acknowledge(payment: Payment) -> None:
    Receipt(payment=payment)


@builder.when_leaving(Member, lambda member: member.until >= today(), on="daily")
def say_farewell(member: Member) -> None:
    Farewell(member=member)


club = builder.build()


def books_of(store, mail, now=NOW):
    return club.open(store, lambda: now, effects={Receipt: mail}, retry_for=FOR_EVER)
