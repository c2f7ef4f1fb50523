"""An application for a permit to hold a public event: a journey of 21 pages in 6 sections."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from trax_sm import MachineBuilder, State, Trigger, derived, invariant

BASE_FEE_CENTS = 5_000
STALL_FEE_CENTS = 1_500
CLOSURE_FEE_CENTS = 20_000
LARGE_CROWD = 500
PEOPLE_PER_STEWARD = 100


class BeforeYouStart(BaseModel):
    """A page to read, which asks nothing."""


class Organiser(BaseModel):
    name: str = Field(title="Organiser's name", min_length=1, max_length=100)
    kind: Literal["person", "company", "charity"] = Field(title="Who is applying?")


class Company(BaseModel):
    number: str = Field(title="Company number", pattern=r"^[A-Z0-9]{8}$")


class Charity(BaseModel):
    is_registered: bool = Field(title="Is the charity registered?")


class Registration(BaseModel):
    number: str = Field(title="Charity number", pattern=r"^[0-9]{6,8}$")


class Contact(BaseModel):
    phone: str = Field(title="Phone number on the day", min_length=7, max_length=20)
    website: str | None = Field(default=None, title="Website", max_length=200)


class Event(BaseModel):
    title: str = Field(title="Name of the event", min_length=1, max_length=100)
    attendance: int = Field(title="Most people at one time", ge=1, le=50_000)


class Dates(BaseModel):
    first_day: date = Field(title="First day")
    last_day: date = Field(title="Last day")

    @invariant("The last day cannot come before the first.", at="last_day")
    def is_in_order(self) -> bool:
        return self.first_day <= self.last_day


class Venue(BaseModel):
    kind: Literal["park", "street", "private land"] = Field(title="Where will it be?")
    address: str = Field(title="Address", min_length=1, max_length=200)


class Landowner(BaseModel):
    name: str = Field(title="Landowner's name", min_length=1, max_length=100)
    has_agreed: bool = Field(title="Have they agreed?")


class Activities(BaseModel):
    chosen: list[Literal["stalls", "music", "alcohol"]] = Field(title="What will there be?")


class Closure(BaseModel):
    day: date = Field(title="Day of the closure")
    is_bus_route: bool = Field(title="Do buses use the street?")


class Diversion(BaseModel):
    route: str = Field(title="Route for the buses", min_length=1, max_length=500)


class Stall(BaseModel):
    trader: str = Field(title="Trader", min_length=1, max_length=100)
    sells_food: bool = Field(default=False, title="Will it sell food?")


class Stalls(BaseModel):
    items: list[Stall] = Field(title="Stalls", min_length=1, max_length=40)


class Hygiene(BaseModel):
    lowest_rating: int = Field(title="Lowest hygiene rating of any food stall", ge=3, le=5)


class Music(BaseModel):
    ending_hour: int = Field(title="Hour at which the music ends", ge=0, le=24)


class Noise(BaseModel):
    plan: str = Field(title="How will you limit the noise?", min_length=1, max_length=1000)


class Alcohol(BaseModel):
    licence: str = Field(title="Licence number", min_length=1, max_length=30)


class Stewards(BaseModel):
    count: int = Field(title="Number of stewards", ge=1)


class FirstAid(BaseModel):
    provider: str = Field(title="Who will give first aid?", min_length=1, max_length=100)


class Declaration(BaseModel):
    is_true: bool = Field(title="These answers are true")


class Applying(State):
    before_you_start: BeforeYouStart | None = None
    organiser: Organiser | None = None
    company: Company | None = None
    charity: Charity | None = None
    registration: Registration | None = None
    contact: Contact | None = None
    event: Event | None = None
    dates: Dates | None = None
    venue: Venue | None = None
    landowner: Landowner | None = None
    closure: Closure | None = None
    diversion: Diversion | None = None
    activities: Activities | None = None
    stalls: Stalls | None = None
    hygiene: Hygiene | None = None
    music: Music | None = None
    noise: Noise | None = None
    alcohol: Alcohol | None = None
    stewards: Stewards | None = None
    first_aid: FirstAid | None = None
    declaration: Declaration | None = None

    @derived
    def fee_cents(self) -> int:
        """A page that has left the path is None, so an abandoned answer is never charged for."""
        if self.registration:
            return 0
        stalls = len(self.stalls.items) if self.stalls else 0
        closure = CLOSURE_FEE_CENTS if self.closure else 0
        return BASE_FEE_CENTS + stalls * STALL_FEE_CENTS + closure


class Submitted(Applying): ...


class Submit(Trigger): ...


class Reopen(Trigger): ...


def is_organised_by(a: Applying, kind: str) -> bool:
    return a.organiser is not None and a.organiser.kind == kind


def is_held_in(a: Applying, kind: str) -> bool:
    return a.venue is not None and a.venue.kind == kind


def includes(a: Applying, activity: str) -> bool:
    return a.activities is not None and activity in a.activities.chosen


def is_during_event(a: Applying, closure: Closure) -> bool:
    return a.dates is None or a.dates.first_day <= closure.day <= a.dates.last_day


def are_enough(a: Applying, stewards: Stewards) -> bool:
    return a.event is None or stewards.count * PEOPLE_PER_STEWARD >= a.event.attendance


flow = MachineBuilder("permit", initial=Applying(), committed=[Submitted])
journey = flow.journey(Applying)

you = journey.section("you", "About you")
you.page("before_you_start", "Before you start")
you.page("organiser", "The organiser")
you.page("company", "Your company", when=lambda a: is_organised_by(a, "company"))
you.page("charity", "Your charity", when=lambda a: is_organised_by(a, "charity"))
you.page("registration", "Its registration", when=lambda a: a.charity and a.charity.is_registered)
you.page("contact", "How to reach you")

event = journey.section("event", "The event")
event.page("event", "What is it?")
event.page("dates", "When is it?")
event.page("venue", "Where is it?")
event.page("landowner", "The landowner", when=lambda a: is_held_in(a, "private land")).check(
    lambda _, landowner: landowner.has_agreed, "Ask the landowner first.", at="has_agreed"
)

street = journey.section("street", "Closing the street", when=lambda a: is_held_in(a, "street"))
street.page("closure", "The closure").check(is_during_event, "Choose a day of the event.", at="day")
street.page("diversion", "Bus diversion", when=lambda a: a.closure and a.closure.is_bus_route)

on = journey.section("on", "What is on")
on.page("activities", "Activities")
on.page("stalls", "Stalls", when=lambda a: includes(a, "stalls"))
on.page(
    "hygiene",
    "Food hygiene",
    when=lambda a: a.stalls and any(stall.sells_food for stall in a.stalls.items),
)
on.page("music", "Music", when=lambda a: includes(a, "music"))
on.page("noise", "Late music", when=lambda a: a.music and a.music.ending_hour > 22)
on.page("alcohol", "Alcohol", when=lambda a: includes(a, "alcohol"))

crowd = journey.section(
    "crowd", "Safety", when=lambda a: a.event and a.event.attendance >= LARGE_CROWD
)
crowd.page("stewards", "Stewards").check(are_enough, "Have one for each 100 people.", at="count")
crowd.page("first_aid", "First aid")

journey.section("finish", "Finish").page("declaration", "Declaration").check(
    lambda _, declaration: declaration.is_true, "Confirm this to apply.", at="is_true"
)

flow.on(Applying, Submit).when_complete().to(Submitted)
flow.on(Submitted, Reopen).server_only().to(Applying)
permit = flow.build()
