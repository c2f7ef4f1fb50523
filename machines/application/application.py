"""The example app's loan application, as a journey.

machines/loan asks the same questions in plain states.
"""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, EmailStr, Field, PastDate, StringConstraints

from trax_sm import (
    Box,
    Labels,
    MachineBuilder,
    Messages,
    Money,
    State,
    Trigger,
    today,
    years_between,
)

ADULT_AGE = 18
INCOME_MULTIPLE = 4

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Name = Annotated[Text, Messages(required="Enter a name.", minLength="Enter a name.")]
Dollars = Annotated[int, Money("USD")]
OCCUPATIONS = {
    "employed": "Employed",
    "self-employed": "Self-employed",
    "retired": "Retired",
    "student": "Student",
}


class Applicant(BaseModel):
    name: Annotated[Name, Box(autocomplete="name")] = Field(title="Full name")
    email: EmailStr = Field(title="Email")
    born: date = Field(title="Date of birth")
    married: bool = Field(title="I am married")


class Address(BaseModel):
    street: Annotated[Text, Box(autocomplete="address-line1")] = Field(title="Street")
    city: Annotated[Text, Box(autocomplete="address-level2")] = Field(title="City")
    postcode: Annotated[
        str, Box(autocomplete="postal-code"), Messages(pattern="Enter a ZIP code, like 12345.")
    ] = Field(title="ZIP code", pattern=r"^\d{5}(-\d{4})?$")


class Relative(BaseModel):
    name: Name = Field(title="Their full name")
    born: PastDate = Field(title="Their date of birth")


class Dependants(BaseModel):
    people: list[Relative] = Field(title="Dependant", default=[], max_length=10)


class Earning(BaseModel):
    income_cents: Dollars = Field(title="Yearly income", ge=0, le=10_000_000_000)


class Employed(Earning):
    status: Annotated[Literal["employed"], Labels({"employed": OCCUPATIONS["employed"]})]
    employer: Annotated[Text, Box(autocomplete="organization")] = Field(title="Employer")


class NotEmployed(Earning):
    status: Annotated[
        Literal["self-employed", "retired", "student"],
        Labels({key: label for key, label in OCCUPATIONS.items() if key != "employed"}),
    ]


class Work(BaseModel):
    job: Employed | NotEmployed = Field(title="Occupation", discriminator="status")


class Amount(BaseModel):
    cents: Dollars = Field(title="Amount", description="Up to four times your income.", gt=0)


class Applying(State):
    applicant: Applicant | None = None
    address: Address | None = None
    spouse: Relative | None = None
    dependants: Dependants | None = None
    work: Work | None = None
    amount: Amount | None = None


class Submitted(State):
    applicant: Applicant
    address: Address
    spouse: Relative | None
    dependants: Dependants
    work: Work
    amount: Amount


class Submit(Trigger): ...


def is_adult(_: Applying, applicant: Applicant) -> bool:
    return years_between(applicant.born, today()) >= ADULT_AGE


def is_affordable(applying: Applying, amount: Amount) -> bool:
    return applying.work is None or amount.cents <= INCOME_MULTIPLE * applying.work.job.income_cents


flow = MachineBuilder(
    "application", initial=Applying(), committed=[Submitted], zone="Europe/London"
)
journey = flow.journey(Applying)

household = journey.section("household", "Your household")
household.page("applicant", "About you").check(
    is_adult, f"You must be {ADULT_AGE} or older.", at="born"
)
household.page("address", "Your address")
household.page("spouse", "Your spouse", when=lambda a: a.applicant and a.applicant.married)
household.page("dependants", "Your dependants")

money = journey.section("money", "Money")
money.page("work", "Your work")
money.page("amount", "Your loan").check(
    is_affordable, f"You can borrow at most {INCOME_MULTIPLE} times your income.", at="cents"
)

flow.on(Applying, Submit).when_complete().to(Submitted)
application = flow.build()
