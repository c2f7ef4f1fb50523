"""A loan application in six plain states, with a branch, list edits and Back.

Each state requires the answers before it and keeps those after it, so Back loses nothing.
machines/application asks the same questions as a journey.
"""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, EmailStr, Field

from trax_sm import MachineBuilder, State, Trigger, derived, invariant, today, years_between

ADULT_AGE = 18
INCOME_MULTIPLE = 4
MOST_DEPENDANTS = 10

Text = Annotated[str, Field(min_length=1, max_length=100)]
Income = Annotated[int, Field(ge=0, le=10_000_000_000)]
Amount = Annotated[int, Field(gt=0)]


class Applicant(BaseModel):
    name: Text
    email: EmailStr
    born: date
    married: bool


class Address(BaseModel):
    street: Text
    city: Text
    postcode: str = Field(pattern=r"^\d{5}(-\d{4})?$")


class Relative(BaseModel):
    name: Text
    born: date


class Employed(BaseModel):
    status: Literal["employed"]
    employer: Text
    income_cents: Income


class NotEmployed(BaseModel):
    status: Literal["self-employed", "retired", "student"]
    income_cents: Income


Employment = Annotated[Employed | NotEmployed, Field(discriminator="status")]


def most_lent(employment: Employment) -> int:
    return INCOME_MULTIPLE * employment.income_cents


class ApplicantStep(State):
    applicant: Applicant | None = None
    address: Address | None = None
    spouse: Relative | None = None
    dependants: list[Relative] = Field(default=[], max_length=MOST_DEPENDANTS)
    employment: Employment | None = None
    amount_cents: Amount | None = None

    @invariant("Only a married applicant has a spouse.", at="spouse")
    def spouse_only_if_married(self) -> bool:
        return self.spouse is None or (self.applicant is not None and self.applicant.married)


class AddressStep(ApplicantStep):
    applicant: Applicant


class SpouseStep(AddressStep):
    address: Address

    @invariant("This step is for married applicants.")
    def is_married(self) -> bool:
        return self.applicant.married


class DependantsStep(AddressStep):
    address: Address

    @invariant("Tell us about your spouse.", at="spouse")
    def spouse_if_married(self) -> bool:
        return self.spouse is not None or not self.applicant.married


class EmploymentStep(DependantsStep): ...


class AmountStep(EmploymentStep):
    employment: Employment

    @derived
    def limit_cents(self) -> int:
        return most_lent(self.employment)


class Summary(AmountStep):
    amount_cents: Amount

    @invariant("The amount is more than the income allows.", at="amount_cents")
    def is_within_limit(self) -> bool:
        return self.amount_cents <= self.limit_cents


class Submitted(Summary):
    reference: str


class EnterApplicant(Trigger):
    applicant: Applicant

    @invariant(f"You must be {ADULT_AGE} or older.", at="applicant.born")
    def is_adult(self) -> bool:
        return years_between(self.applicant.born, today()) >= ADULT_AGE


class EnterAddress(Trigger):
    address: Address


class EnterSpouse(Trigger):
    spouse: Relative


class AddDependant(Trigger):
    dependant: Relative


class ChangeDependant(Trigger):
    position: int = Field(ge=0)
    dependant: Relative


class RemoveDependant(Trigger):
    position: int = Field(ge=0)


class EnterEmployment(Trigger):
    employment: Employment


class EnterAmount(Trigger):
    amount_cents: Amount


class Next(Trigger): ...


class Back(Trigger): ...


class Submit(Trigger):
    reference: str


def married(step: AddressStep, _: Trigger) -> bool:
    return step.applicant.married


def spouse_unless_single(step: ApplicantStep, enter: EnterApplicant) -> Relative | None:
    return step.spouse if enter.applicant.married else None


def newly_married(summary: Summary, enter: EnterApplicant) -> bool:
    return enter.applicant.married and summary.spouse is None


def has_room(step: DependantsStep, _: AddDependant) -> bool:
    return len(step.dependants) < MOST_DEPENDANTS


def is_listed(step: DependantsStep, change: ChangeDependant | RemoveDependant) -> bool:
    return change.position < len(step.dependants)


def with_added(step: DependantsStep, add: AddDependant) -> list[Relative]:
    return [*step.dependants, add.dependant]


def with_changed(step: DependantsStep, change: ChangeDependant) -> list[Relative]:
    at = change.position
    return [*step.dependants[:at], change.dependant, *step.dependants[at + 1 :]]


def with_removed(step: DependantsStep, remove: RemoveDependant) -> list[Relative]:
    return step.dependants[: remove.position] + step.dependants[remove.position + 1 :]


def is_affordable(step: AmountStep, enter: EnterAmount) -> bool:
    return enter.amount_cents <= step.limit_cents


def is_still_affordable(summary: Summary, enter: EnterEmployment) -> bool:
    return summary.amount_cents <= most_lent(enter.employment)


NOT_MARRIED = "This is for married applicants."
NOT_LISTED = "There is no such dependant."
TOO_MANY = f"List at most {MOST_DEPENDANTS} dependants."
TOO_MUCH = f"You can borrow at most {INCOME_MULTIPLE} times your income."

flow = MachineBuilder(
    "loan", version=1, initial=ApplicantStep(), committed=[Submitted], zone="Europe/London"
)

flow.on(ApplicantStep, EnterApplicant).to(AddressStep, spouse=spouse_unless_single)
flow.on(AddressStep, EnterAddress).when(married, NOT_MARRIED).to(SpouseStep)
flow.on(AddressStep, EnterAddress).to(DependantsStep)
flow.on(SpouseStep, EnterSpouse).to(DependantsStep)
flow.on(DependantsStep, Next).to(EmploymentStep)
flow.on(EmploymentStep, EnterEmployment).to(AmountStep)
flow.on(AmountStep, EnterAmount).when(is_affordable, TOO_MUCH, at="amount_cents").to(Summary)
flow.on(Summary, Submit).effect("submit").to(Submitted)

flow.on(AddressStep, Back).to(ApplicantStep)
flow.on(SpouseStep, Back).to(AddressStep)
flow.on(DependantsStep, Back).when(married, NOT_MARRIED).to(SpouseStep)
flow.on(DependantsStep, Back).to(AddressStep)
flow.on(EmploymentStep, Back).to(DependantsStep)
flow.on(AmountStep, Back).to(EmploymentStep)
flow.on(Summary, Back).to(AmountStep)

for here in (DependantsStep, Summary):
    flow.on(here, AddDependant).when(has_room, TOO_MANY).to(here, dependants=with_added)
    flow.on(here, ChangeDependant).when(is_listed, NOT_LISTED).to(here, dependants=with_changed)
    flow.on(here, RemoveDependant).when(is_listed, NOT_LISTED).to(here, dependants=with_removed)

# Any answer can be changed from the summary. The applicant stays on the summary, unless the change
# means that another answer is needed.
flow.on(Summary, EnterApplicant).when(newly_married, NOT_MARRIED).to(SpouseStep)
flow.on(Summary, EnterApplicant).to(Summary, spouse=spouse_unless_single)
flow.on(Summary, EnterAddress).to(Summary)
flow.on(Summary, EnterSpouse).when(married, NOT_MARRIED).to(Summary)
flow.on(Summary, EnterEmployment).when(is_still_affordable, TOO_MUCH).to(Summary)
flow.on(Summary, EnterEmployment).to(AmountStep)
flow.on(Summary, EnterAmount).when(is_affordable, TOO_MUCH, at="amount_cents").to(Summary)

single = Applicant(name="Applicant", email="a@example.com", born=date(1990, 5, 1), married=False)
relative = Relative(name="Relative", born=date(1991, 2, 3))
home = Address(street="1 Main St", city="Town", postcode="12345")
job = Employed(status="employed", employer="Employer", income_cents=5_000_000)

flow.samples(
    EnterApplicant(applicant=single),
    EnterApplicant(applicant=single.model_copy(update={"married": True})),
    EnterApplicant(applicant=single.model_copy(update={"born": date(2008, 1, 2)})),
    EnterAddress(address=home),
    (EnterAddress, {"address": {"street": "", "postcode": "1234"}}),
    EnterSpouse(spouse=relative),
    AddDependant(dependant=relative),
    ChangeDependant(position=0, dependant=Relative(name="Changed", born=date(2020, 1, 1))),
    RemoveDependant(position=0),
    EnterEmployment(employment=job),
    EnterEmployment(employment=NotEmployed(status="student", income_cents=100_000)),
    (EnterEmployment, {"employment": {"status": "employed", "income_cents": 1}}),
    EnterAmount(amount_cents=20_000_000),
    Submit(reference="application-1"),
)
flow.seeds(
    Summary(
        applicant=single.model_copy(update={"married": True}),
        address=home,
        spouse=relative,
        dependants=[relative],
        employment=job,
        amount_cents=20_000_000,
    )
)
loan = flow.build()
