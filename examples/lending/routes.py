"""The HTTP routes of the lending system. In this example, anyone who is signed in is a reviewer."""

from collections.abc import Callable, Coroutine
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel

from examples.lending.effects import key_of
from examples.lending.system import MOST_CENTS, Application, Decide, Loan, Repayment
from trax_sm.commits import Act, Books
from trax_sm.persistence import StoreError

PAGE_SIZE = 20

_STATUS = {"never": 409, "malformed": 422, "internal-error": 422, "unavailable": 503}


class AnsweringRoute(APIRoute):
    """Answers a NaN in a body with 422, and a database failure with 503, in place of 500."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                return await handle(request)
            except RequestValidationError as error:
                # FastAPI's own reply would quote the input, and NaN cannot be written as JSON.
                raise HTTPException(422, error.errors()[0]["msg"]) from None
            except StoreError:
                raise HTTPException(503, "The service is unavailable. Try again shortly.") from None

        return answer


class LoanView(BaseModel):
    id: str
    owed_cents: int
    due: date
    reminders: int
    discharges: int
    letters: int

    @classmethod
    def of(cls, loan: Loan) -> "LoanView":
        return cls(
            id=loan.id,
            owed_cents=loan.owed_cents,
            due=loan.due,
            reminders=len(loan.reminders),
            discharges=len(loan.discharges),
            letters=sum(len(discharge.letters) for discharge in loan.discharges),
        )


class ApplicationView(BaseModel):
    id: str
    applicant: str
    name: str
    amount_cents: int
    answers: str | None
    submitted: date
    status: str
    reviewer: str | None
    loan: LoanView | None

    @classmethod
    def of(cls, application: Application) -> "ApplicationView":
        shown = {name: getattr(application, name) for name in cls.model_fields.keys() - {"loan"}}
        return cls(**shown, loan=next(map(LoanView.of, application.loans), None))


class ApplicationPage(BaseModel):
    applications: list[ApplicationView]
    next: str | None


def lending_router(books: Callable[[], Books], *, user: Callable[..., object]) -> APIRouter:
    """Makes the router. `user` is a FastAPI dependency that gives the caller's name."""

    def reviewer(name: Annotated[str, Depends(user)]) -> str:
        if not name.strip():
            raise HTTPException(401, "Sign in first.")
        return name

    def commit(act: Act) -> None:
        if not (result := books().commit(act)).ok:
            raise HTTPException(_STATUS[result.code], result.message)

    router = APIRouter(
        tags=["lending"], dependencies=[Depends(reviewer)], route_class=AnsweringRoute
    )

    @router.get("/applications")
    def list_applications(after: str | None = None) -> ApplicationPage:
        try:
            found = books().find(Application, newest_first=True, limit=PAGE_SIZE, after=after)
        except ValueError:
            raise HTTPException(422, "There is no such page.") from None
        applications = [ApplicationView.of(application) for application in found]
        return ApplicationPage(applications=applications, next=found.next)

    @router.get("/mine/{draft_id}")
    def show_mine(draft_id: str, name: Annotated[str, Depends(reviewer)]) -> ApplicationView:
        """The application that one of the caller's own drafts became."""
        key = key_of(name, draft_id)
        for application in books().find(Application, lambda each: each.key == key):
            return ApplicationView.of(application)
        raise HTTPException(404, "There is no such application.")

    @router.post("/applications/{id}/decision", status_code=204)
    def decide(
        id: str, approve: Annotated[bool, Body(embed=True)], name: Annotated[str, Depends(reviewer)]
    ) -> None:
        commit(Decide(application=Application.ref(id), reviewer=name, approve=approve))

    @router.post("/loans/{id}/repayments", status_code=204)
    def repay(id: str, cents: Annotated[int, Body(embed=True, gt=0, le=MOST_CENTS)]) -> None:
        commit(Repayment(loan=Loan.ref(id), cents=cents))

    @router.post("/tick")
    def tick() -> dict[str, int]:
        """Runs the daily rules now. A real lender would give the schedule a time instead."""
        report = books().tick("daily")
        if not report.ok:
            first = report.failures[0]
            status = 503 if first.code == "unavailable" else 409
            raise HTTPException(status, f"Failed: {report.failed}. The first was {first.name}.")
        return report.fired

    return router
