"""What a lender does with a loan application, from its arrival to the last repayment."""

from datetime import date, timedelta
from typing import Literal

from pydantic import Field

from trax_sm import today
from trax_sm.commits import Act, Shape, SystemBuilder, every, inverse

WEEK = timedelta(days=7)
TERM = timedelta(days=365)
MOST_CENTS = 100_000_000_000


class Application(Shape):
    key: str
    applicant: str
    name: str
    email: str
    amount_cents: int
    answers: str | None = None  # All of the form, as the JSON of its snapshot.
    submitted: date
    status: Literal["waiting", "approved", "refused", "lapsed"] = "waiting"
    reviewer: str | None = None
    loans: list["Loan"] = inverse("application")


class Loan(Shape):
    application: Application
    principal_cents: int
    due: date
    repaid: bool = False  # Stored, so that the daily tick can skip repaid loans by an index.
    repayments: list["Repayment"] = inverse("loan")
    reminders: list["Reminder"] = inverse("loan")
    discharges: list["Discharge"] = inverse("loan")

    @property
    def owed_cents(self) -> int:
        return self.principal_cents - sum(r.cents for r in self.repayments)


class Discharge(Shape):
    loan: Loan
    on: date
    letters: list["Letter"] = inverse("discharge")


class Letter(Shape):
    """The intent to tell a borrower of a discharge. Its effect sends it."""

    discharge: Discharge
    email: str


class Reminder(Shape):
    loan: Loan
    email: str
    on: date


class Apply(Act, transient=True):
    key: str  # Names the submission, so that it arrives only once.
    applicant: str
    name: str
    email: str
    amount_cents: int = Field(gt=0)
    answers: str | None = None


class Decide(Act, transient=True):
    application: Application
    reviewer: str
    approve: bool


class Repayment(Act):
    loan: Loan
    cents: int = Field(gt=0, le=MOST_CENTS)


builder = SystemBuilder(
    "lending",
    [Application, Loan, Discharge, Letter, Reminder, Apply, Decide, Repayment],
    zone="Europe/London",
)
waiting = builder.refinement(Application, lambda application: application.status == "waiting")
settled = builder.refinement(Loan, lambda loan: loan.owed_cents <= 0)
builder.effect(Letter)
builder.effect(Reminder)


def is_repeat(apply: Apply) -> bool:
    return any(application.key == apply.key for application in every(Application))


def is_late(loan: Loan) -> bool:
    return not loan.repaid and loan.due < today()


def was_reminded_this_week(loan: Loan) -> bool:
    return any(reminder.on > today() - WEEK for reminder in loan.reminders)


builder.never(Apply, is_repeat, "This application has already arrived.")
builder.never(
    Decide, lambda d: d.reviewer == d.application.applicant, "Nobody decides their own application."
)
builder.never(Decide, lambda d: not waiting(d.application), "This application is closed.")
builder.never(Repayment, lambda r: r.loan.owed_cents < 0, "That is more than is owed.")


@builder.when(Apply, lambda apply: not is_repeat(apply))
def receive(apply: Apply) -> None:
    Application(
        key=apply.key,
        applicant=apply.applicant,
        name=apply.name,
        email=apply.email,
        amount_cents=apply.amount_cents,
        answers=apply.answers,
        submitted=today(),
    )


@builder.when(Decide)
def decide(decision: Decide) -> None:
    decision.application.status = "approved" if decision.approve else "refused"
    decision.application.reviewer = decision.reviewer


@builder.when(Application, lambda application: application.status == "approved")
def open_loan(application: Application) -> None:
    Loan(application=application, principal_cents=application.amount_cents, due=today() + TERM)


@builder.when(settled)
def discharge(loan: Loan) -> None:
    loan.repaid = True
    Discharge(loan=loan, on=today())


@builder.when(Discharge, lambda discharge: not discharge.letters, after_commit=True)
def write_letter(discharge: Discharge) -> None:
    Letter(discharge=discharge, email=discharge.loan.application.email)


@builder.when(waiting, lambda application: application.submitted <= today() - WEEK, on="daily")
def lapse(application: Application) -> None:
    application.status = "lapsed"


@builder.when(Loan, lambda loan: is_late(loan) and not was_reminded_this_week(loan), on="daily")
def remind(loan: Loan) -> None:
    Reminder(loan=loan, email=loan.application.email, on=today())


lending = builder.build()
