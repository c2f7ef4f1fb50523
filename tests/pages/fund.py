"""A journey with every kind of control, and a host that serves its pages."""

from contextlib import asynccontextmanager
from datetime import date, datetime, time
from typing import Annotated, Literal

from fastapi import FastAPI, Request
from pydantic import BaseModel, EmailStr, Field

from trax_sm import Box, Labels, MachineBuilder, MaxWords, Money, PhoneNumber, State, Trigger
from trax_sm.pages import Pages
from trax_sm.persistence import AsyncDrafts, open_async_store

Month = Literal["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


class Guidance(BaseModel): ...


class Organisation(BaseModel):
    name: Annotated[str, Box(autocomplete="organization")] = Field(
        title="Name", description="As it is on your bank account", max_length=60
    )
    is_charity: bool = Field(title="Is it a charity?")


class Charity(BaseModel):
    number: str = Field(title="Charity number", pattern=r"^[0-9]{6,8}$")


class Address(BaseModel):
    street: str = Field(title="Street")
    postcode: str = Field(title="Postcode", max_length=8)


class Bank(BaseModel):
    kind: Literal["bank"]
    account: str = Field(title="Account number", max_length=8)


class Cheque(BaseModel):
    kind: Literal["cheque"]
    payee: str = Field(title="Payee")


class Project(BaseModel):
    summary: Annotated[str, MaxWords(10)] = Field(title="Summary")
    starts: date = Field(title="Start date", description="For example, 27 3 2027")
    launch: datetime | None = Field(None, title="Launch")
    opens: time | None = Field(None, title="Opening time")
    reserves: Annotated[int, Money("GBP")] | None = Field(None, title="Reserves", ge=0)
    phone: PhoneNumber | None = Field(None, title="Phone")
    email: EmailStr | None = Field(None, title="Email")
    month: Literal[Month, "Any"] = Field(title="Busiest month")
    setting: Literal["Town", "Country"] | None = Field(None, title="Setting")
    themes: list[Literal["Arts", "Sport"]] = Field(title="Themes", min_length=1)
    address: Address | None = Field(None, title="Address")
    payment: Annotated[Bank | Cheque, Labels({"bank": "By transfer", "cheque": "By cheque"})] = (
        Field(title="How should we pay?")
    )
    wants_news: bool = Field(False, title="Send me news")


class Cost(BaseModel):
    what: str = Field(title="What for")
    pounds: int = Field(title="Pounds", ge=1)


class Costs(BaseModel):
    items: list[Cost] = Field(title="Cost", min_length=1, max_length=3)


class Applying(State):
    guidance: Guidance | None = None
    organisation: Organisation | None = None
    charity: Charity | None = None
    project: Project | None = None
    costs: Costs | None = None


class Submitted(Applying): ...


class Submit(Trigger):
    agrees: Literal[True] = Field(title="These answers are true")


def is_within_limit(a: Applying, costs: Costs) -> bool:
    return sum(cost.pounds for cost in costs.items) <= (5000 if a.charity else 1000)


def build(**options):
    flow = MachineBuilder(
        "fund",
        title="Village fund",
        initial=Applying(),
        committed=[Submitted],
        zone="Europe/London",
        **options,
    )
    form = flow.journey(Applying)
    about = form.section("about", "About you")
    about.page("guidance", "Before you start", hint="Have your accounts ready.\n\nTake your time.")
    about.page("organisation", "Your organisation")
    about.page(
        "charity", "Charity number", when=lambda a: a.organisation and a.organisation.is_charity
    )
    form.section("project", "The project").page("project", "What will you do?")
    form.section("money", "Money").page("costs", "Cost").check(
        is_within_limit, "That is over the limit.", at="items"
    )
    flow.on(Applying, Submit).when_complete().to(Submitted)
    return flow.build()


def in_welsh_too(folder):
    catalogue = folder / "cy" / "LC_MESSAGES" / "fund.po"
    catalogue.parent.mkdir(parents=True)
    catalogue.write_text('msgid "Your organisation"\nmsgstr "Eich sefydliad"\n')
    return build(translations=folder)


fund = build()

ANSWERS = {
    "guidance": {},
    "organisation": {"name": "Tŷ Mawr", "is_charity": False},
    "project": {
        "summary": "A new roof.",
        "starts": "2027-03-27",
        "month": "Any",
        "themes": ["Arts"],
        "payment": {"kind": "cheque", "payee": "Tŷ Mawr"},
    },
    "costs": {"items": [{"what": "Slates", "pounds": 900}]},
}


def signed_in(request: Request):
    return request.cookies.get("user")


def host(url, machine=fund, drafts=None, **options):
    """The pages at /apply, for whoever the cookie `user` names."""

    @asynccontextmanager
    async def lifespan(app):
        async with await open_async_store(url) as store:
            app.state.drafts = AsyncDrafts(store, [machine], **drafts or {})
            yield

    app = FastAPI(lifespan=lifespan)
    router = Pages(machine, **options).router(lambda: app.state.drafts, owner=signed_in)
    app.include_router(router, prefix="/apply")
    return app
