"""The application form. It imports nothing of Django's, so `trax-sm check` can read it alone."""

from typing import Annotated, Literal

from pydantic import BaseModel, EmailStr, Field

from trax_sm import Accept, Labels, MachineBuilder, MaxWords, Money, State, Trigger, Upload

NEEDS_A_BUDGET = 100_000  # In pence.


class Contact(BaseModel):
    email: EmailStr = Field(title="Email address", description="We send your confirmation here.")
    language: Annotated[Literal["en", "cy"], Labels({"en": "English", "cy": "Welsh"})] = Field(
        title="Which language should we write in?"
    )


class Project(BaseModel):
    name: str = Field(title="Project name", max_length=100)
    summary: Annotated[str, MaxWords(200)] = Field(title="What will you do?")


class Amount(BaseModel):
    pence: Annotated[int, Money("GBP")] = Field(title="How much do you need?", gt=0, le=1_000_000)


class Budget(BaseModel):
    file: Annotated[Upload, Accept("pdf", "xlsx", "csv", max_bytes=5_000_000)] = Field(
        title="Your budget", description="We ask for this above £1,000."
    )


class Applying(State):
    contact: Contact | None = None
    project: Project | None = None
    amount: Amount | None = None
    budget: Budget | None = None


class Submitted(State):
    contact: Contact
    project: Project
    amount: Amount
    budget: Budget | None = None


class Submit(Trigger): ...


flow = MachineBuilder(
    "grant",
    title="Apply for a small grant",
    initial=Applying(),
    committed=[Submitted],
    translations="locale",
)
journey = flow.journey(Applying)

about = journey.section("about", "About you")
about.page("contact", "How we can reach you")

plan = journey.section("plan", "Your project")
plan.page("project", "Tell us about it")
plan.page("amount", "Cost")
plan.page("budget", "Budget", when=lambda a: a.amount and a.amount.pence > NEEDS_A_BUDGET)

flow.on(Applying, Submit).when_complete().to(Submitted)
grant = flow.build()
