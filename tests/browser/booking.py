"""The machine of the client's model test. It has one of each kind of step that the client knows."""

from datetime import datetime

from pydantic import BaseModel

from trax_sm import MachineBuilder, State, Trigger, now


class Page(BaseModel):
    a: str
    b: str
    mark: str


class Booking(State):
    who: Page | None = None
    where: Page | None = None
    lines: list[str] = []


class Review(Booking):
    stamp: datetime  # No client can predict it.


class Paid(Review): ...


class Sent(Review): ...


class Add(Trigger):
    a: str
    b: str
    mark: str
    at: datetime


class Next(Trigger): ...


class Back(Trigger): ...


class Pay(Trigger): ...


class Submit(Trigger): ...


class Restart(Trigger): ...


flow = MachineBuilder("booking", initial=Booking(), committed=[Paid, Sent], zone="UTC")
section = flow.journey(Booking).section("all", "All")
section.page("who", "Who")
section.page("where", "Where")
flow.on(Booking, Add).when(lambda _, add: add.at <= now(), "That is in the future.").to(
    Booking, lines=lambda booking, add: [*booking.lines, add.mark]
)
flow.on(Booking, Next).to(Review, stamp=lambda _, __: now())
flow.on(Review, Back).to(Booking)
flow.on(Review, Pay).effect("charge").to(Paid)
flow.on(Review, Submit).to(Sent)
flow.on(Paid, Restart).reset()
flow.on(Sent, Restart).reset()
booking = flow.build()
