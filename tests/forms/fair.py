"""A journey with a field of most kinds, for the tests of forms and words."""

from datetime import date, datetime
from enum import Enum
from typing import Annotated, Literal

from pydantic import BaseModel, EmailStr, Field

from trax_sm import Box, Labels, MachineBuilder, Messages, State, Trigger, derived, invariant


class Pitch(Enum):
    SMALL = "small"
    LARGE = "large"


class Address(BaseModel):
    town: str = Field(title="Town")
    postcode: Annotated[str, Messages(pattern="Enter a real postcode.")] = Field(
        title="Postcode", pattern=r"^[A-Z0-9 ]{5,8}$"
    )
    country: str = "Wales"


class Stall(BaseModel):
    trader: str = Field(title="Trader", max_length=10)
    tables: int = Field(default=1, ge=1)
    sells_food: bool = False

    @derived
    def chairs(self) -> int:
        return self.tables * 2


class Card(BaseModel):
    kind: Literal["card"]
    number: str = Field(title="Card number", max_length=19)


class Bank(BaseModel):
    kind: Literal["bank"]
    number: int = Field(title="Account number")


class About(BaseModel):
    name: Annotated[str, Box(autocomplete="name")] = Field(
        title="Your name", description="As on your passport", max_length=20
    )
    email: EmailStr | None = None
    born: Annotated[date, Box(autocomplete="bday")] = Field(title="When were you born?")
    arrives: datetime | None = None
    height: float | None = Field(default=1.5, gt=0)
    pitch: Annotated[Pitch, Labels({Pitch.SMALL: "Small pitch", Pitch.LARGE: "Large pitch"})]
    days: Annotated[list[Literal["sat", "sun"]], Labels({"sat": "Saturday"})] = Field(
        title="Days", min_length=1
    )
    is_member: Annotated[bool, Labels({True: "Yes", False: "No"})] = Field(title="A member?")
    wants_news: bool = True
    address: Address | None = None
    stalls: list[Stall] = []
    payment: Annotated[Card | Bank, Labels({"card": "By card"})] = Field(title="How to pay")

    @invariant("A large pitch needs a stall.", at="stalls")
    def is_used(self) -> bool:
        return self.pitch is Pitch.SMALL or len(self.stalls) > 0


class Applying(State):
    about: About | None = None


class Submitted(Applying): ...


class Submit(Trigger):
    agrees: Literal[True] = Field(title="I agree")


class Refuse(Trigger): ...


def build(**options):
    flow = MachineBuilder(
        "fair", initial=Applying(), committed=[Submitted], zone="Europe/London", **options
    )
    flow.journey(Applying).section("you", "About you").page("about", "Your details").check(
        lambda _, about: about.name != "Nobody", "Give your own name.", at="name"
    )
    flow.on(Applying, Submit).when_complete().to(Submitted)
    flow.on(Submitted, Refuse).server_only().when(
        lambda s, _: s.about is not None, "The score is too low."
    ).to(Applying)
    return flow.build()


POSTED = [
    ("csrf_token", "x"),
    ("name", " Siân "),
    ("email", ""),
    ("born.day", "7"),
    ("born.month", "March"),
    ("born.year", "1990"),
    ("arrives", "2027-07-01T09:30"),
    ("height", ""),
    ("pitch", "large"),
    ("days", "sat"),
    ("is_member", "false"),
    ("address.town", ""),
    ("address.postcode", " "),
    ("stalls.0.trader", ""),
    ("stalls.1.trader", "Bara"),
    ("stalls.1.tables", ""),
    ("stalls.1.sells_food", "on"),
    ("payment.kind", "bank"),
    ("payment.@card.number", "4242 4242"),
    ("payment.@bank.number", "12 345"),
]
ANSWER = {
    "name": "Siân",
    "email": None,
    "born": "1990-03-07",
    "arrives": "2027-07-01T09:30:00+01:00",
    "height": None,
    "pitch": "large",
    "days": ["sat"],
    "is_member": False,
    "wants_news": False,
    "address": None,
    "stalls": [{"trader": "Bara", "tables": 1, "sells_food": True, "chairs": 2}],
    "payment": {"kind": "bank", "number": 12345},
}
