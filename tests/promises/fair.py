"""A program that stores what format 2 added. It must keep working as it is written."""

import io
from datetime import date, time, timedelta
from typing import Annotated

from pydantic import BaseModel, Field

from tests.promises.club import FOR_EVER, NOW
from trax_sm import Accept, MachineBuilder, MaxWords, Money, State, Trigger, Upload, today
from trax_sm.commits import Act, Shape, SystemBuilder
from trax_sm.persistence import Awaiting, Drafts, Uploads, open_store

PLAN = b"%PDF-1.7 a plan of the stall"


class Stall(BaseModel):
    sells: Annotated[str, MaxWords(20)] = Field(title="What do you sell?")
    cooks: bool


class Kitchen(BaseModel):
    fuel: str


class Layout(BaseModel):
    plan: Annotated[Upload, Accept("pdf")]


class Applying(State):
    stall: Stall | None = None
    kitchen: Kitchen | None = None
    layout: Layout | None = None


class Held(State):
    pence: Annotated[int, Money("GBP")] = 4000


class Booked(Held):
    receipt: str


class Lapsed(State): ...


class Hold(Trigger): ...


class Lapse(Trigger): ...


class Pay(Trigger):
    receipt: str


flow = MachineBuilder("pitch", initial=Applying(), committed=[Booked], zone="Europe/London")
section = flow.journey(Applying).section("about", "Your stall")
section.page("stall", "The stall")
section.page("kitchen", "Cooking", when=lambda it: it.stall and it.stall.cooks)
section.page("layout", "Layout", when=lambda it: it.stall and not it.stall.cooks)
flow.on(Applying, Hold).when_complete().to(Held)
flow.on(Held, Lapse).after(timedelta(days=1)).to(Lapsed)
flow.on(Held, Pay).effect("charge").to(Booked)
flow.samples(Pay(receipt="r-1"))
pitch = flow.build()


def drafts_of(store, files, charge, confirm, now=NOW):
    return Drafts(
        store,
        [pitch],
        {"charge": charge},
        after_enter={Booked: confirm},
        uploads=Uploads(files),
        retry_for=FOR_EVER,
        clock=lambda: now,
    )


class Trader(Act):
    name: str
    until: date
    retired: bool = False


class Badge(Shape):
    trader: Trader


class Rename(Act, transient=True):
    trader: Trader
    name: str


builder = SystemBuilder("fair", [Trader, Badge, Rename], zone="Europe/London")
builder.never(Trader, lambda trader: trader.name == "", "A trader needs a name.")
builder.when(Trader)(lambda trader: Badge(trader=trader))
builder.effect(Badge)
builder.schedule("nightly", at=time(2, 30))


@builder.when(Rename)
def rename(act: Rename) -> None:
    act.trader.name = act.name


@builder.when(Trader, lambda trader: not trader.retired and trader.until < today(), on="nightly")
def retire(trader: Trader) -> None:
    trader.retired = True


fair = builder.build()


def books_of(store, print_badge, now=NOW):
    return fair.open(store, lambda: now, effects={Badge: print_badge}, retry_for=FOR_EVER)


def fill(url, files):
    """Gives the idempotency keys of the work that it leaves unfinished."""
    keys = {}

    def charge(call):
        if call.id == "paid":
            return Pay(receipt="r-1")
        keys["challenge"] = call.key
        return Awaiting({"url": "https://bank.example/challenge"})

    def fail_to_print(call):
        keys["badge"] = call.key
        assert call.record.trader.name == "Pies"
        raise TimeoutError

    with open_store(url) as store:
        drafts = drafts_of(store, files, charge, confirm=print)
        for id in ("open", "held", "awaiting", "paid"):
            draft = drafts.at("user-2", "pitch", id, actor="colleague")
            draft.start()
            draft.advance("stall", {"sells": "Pies", "cooks": True})
            draft.advance("kitchen", {"fuel": "gas"})
            if id == "open":
                draft.advance("stall", {"sells": "Cold pies", "cooks": False})
                sent = draft.upload("layout", "plan", "Plan.pdf", io.BytesIO(PLAN))
                draft.advance("layout", {"plan": sent.reference})
                draft.keep_form("stall", {"sells": "Cold pies and"})
            else:
                held = draft.advance(Hold())
                if id != "held":
                    draft.send("Pay", token=held.token)

        books = books_of(store, fail_to_print)
        trader = books.commit(Trader(name="Pies", until=date(2026, 3, 2))).created[0]
        books.commit(Rename(trader=trader, name="Tarts"))
    return keys
