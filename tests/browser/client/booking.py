"""The machine of the client's simulation, in two releases. It has every kind of step."""

from datetime import datetime

from pydantic import BaseModel

from trax_sm import MachineBuilder, State, Trigger, now


class Page(BaseModel):
    a: str
    b: str
    rows: list[str]
    mark: str  # The id of the call that sent it, which makes every answer different.


class RenamedPage(BaseModel):
    a: str
    c: str
    rows: list[str]
    mark: str


class Add(Page, Trigger):
    at: datetime


class Next(Trigger): ...


class Back(Trigger): ...


class Pay(Trigger): ...


class Submit(Trigger): ...


class Restart(Trigger): ...


def release(version, who_page):
    class Booking(State):
        who: who_page | None = None
        where: Page | None = None
        lines: list[str] = []

    class Review(Booking):
        stamp: datetime  # No client can predict it.

    class Paid(Review): ...

    class Sent(Review): ...

    flow = MachineBuilder(
        "booking",
        version=version,
        initial=Booking(),
        committed=[Paid, Sent],
        zone="UTC",
        autosave=["who", "where", "lines"],
    )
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
    if version == 2:
        flow.migration(from_version=1).rename("who.b", "c")
    return flow.build()


RELEASES = [release(1, Page), release(2, RenamedPage)]
