"""The lending example, from an application to the letter."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pytest
from fastapi import FastAPI, Header
from fastapi.testclient import TestClient

from examples.lending.effects import open_books
from examples.lending.routes import PAGE_SIZE, lending_router
from examples.lending.system import (
    Application,
    Apply,
    Decide,
    Discharge,
    Loan,
    Reminder,
    Repayment,
)
from tests.commits.harness import count, created, in_processes, killed, refusal
from trax_sm.commits.runtime.jobs import JobRunner
from trax_sm.persistence import open_store


@pytest.fixture
def mail():
    return []


@pytest.fixture
def books(store, mail, clock):
    return open_books(store, lambda *sent: mail.append(sent[:2]), clock)


def apply(books, key="k"):
    act = Apply(key=key, applicant="ada", name="Ada", email="a@example.com", amount_cents=1000)
    return created(books.commit(act), Application)


def lend(books, key="k"):
    decision = Decide(application=apply(books, key), reviewer="bob", approve=True)
    return created(books.commit(decision), Loan)


def test_only_a_second_person_decides_an_application_and_only_once(books):
    application = apply(books)

    def decide(reviewer, approve):
        return books.commit(Decide(application=application, reviewer=reviewer, approve=approve))

    assert refusal(decide("ada", True)) == ("never", "Nobody decides their own application.")
    [refused] = decide("bob", False).changed
    assert (refused.status, refused.reviewer) == ("refused", "bob")
    assert refusal(decide("cy", True)) == ("never", "This application is closed.")
    assert count(books, Loan) == 0


def test_repayments_settle_a_loan_with_one_discharge_and_one_letter(books, mail):
    loan = lend(books)
    books.commit(Repayment(loan=loan, cents=400))
    assert (loan.owed_cents, mail) == (600, [])
    too_much = books.commit(Repayment(loan=loan, cents=601))
    assert refusal(too_much) == ("never", "That is more than is owed.")
    settling = books.commit(Repayment(loan=loan, cents=600))
    assert [(firing.rule, firing.record) for firing in settling.trace] == [("discharge", loan)]
    assert not books.commit(Repayment(loan=loan, cents=1)).ok
    assert books.drain().fired == {}
    assert count(books, Discharge) == 1
    assert mail == [("a@example.com", "Your loan is repaid in full.")]


def test_an_application_lapses_after_seven_days(books, clock):
    apply(books, "old")
    clock.advance(days=1)
    apply(books, "new")
    clock.advance(days=5)
    assert books.tick("daily").fired == {}
    clock.advance(days=1)
    assert books.tick("daily").fired == {"lapse": 1}
    assert [each.status for each in books.find(Application)] == ["lapsed", "waiting"]


def test_a_late_borrower_is_reminded_at_most_weekly(books, clock, mail):
    late, repaid = lend(books, "late"), lend(books, "repaid")
    books.commit(Repayment(loan=repaid, cents=1000))
    clock.advance(days=364)
    for _ in range(17):
        clock.advance(days=1)
        assert books.tick("daily").ok
    assert [(each.on - late.due).days for each in books.find(Reminder)] == [1, 8, 15]
    assert [text for _, text in mail].count("Your loan is overdue.") == 3


def test_two_processes_ticking_together_write_one_reminder(books, clock, url):
    loans = [lend(books, f"k{number}") for number in range(10)]
    clock.advance(days=400)

    def tick(barrier):
        with open_store(url) as store:
            mine = open_books(store, clock=clock)
            barrier.wait()
            report = mine.tick("daily")
            return report.fired["remind"], report.failed

    (first, failed), (second, also_failed) = in_processes(2, tick)
    assert (first + second, failed, also_failed) == (10, 0, 0)
    assert [len(loan.reminders) for loan in loans] == [1] * 10


def client(books, name):
    def user(name: Annotated[str, Header()] = ""):
        return name

    app = FastAPI()
    app.include_router(lending_router(lambda: books, user=user))
    return TestClient(app, headers={"name": name, "content-type": "application/json"})


def test_a_reviewer_approves_and_records_a_repayment_over_http(books):
    nobody, ada, bob = (client(books, name) for name in ("", "ada", "bob"))
    decision = f"/applications/{apply(books).id}/decision"
    assert nobody.get("/applications").status_code == 401
    assert ada.post(decision, json={"approve": True}).status_code == 409
    assert bob.post("/applications/none/decision", json={"approve": True}).status_code == 422
    assert bob.post(decision, json={"approve": True}).status_code == 204

    [listed] = bob.get("/applications").json()["applications"]
    bob.post(f"/loans/{listed['loan']['id']}/repayments", json={"cents": 1000})
    [listed] = bob.get("/applications").json()["applications"]
    assert (listed["status"], listed["loan"]["owed_cents"]) == ("approved", 0)
    assert (listed["loan"]["discharges"], listed["loan"]["letters"]) == (1, 1)
    assert bob.post("/tick").json() == {}


def test_a_reviewer_pages_through_every_application(books):
    ids = [apply(books, f"k{number}").id for number in range(PAGE_SIZE + 1)]
    bob = client(books, "bob")
    first = bob.get("/applications").json()
    second = bob.get("/applications", params={"after": first["next"]}).json()
    assert [each["id"] for each in first["applications"] + second["applications"]] == ids[::-1]
    assert second["next"] is None
    assert bob.get("/applications", params={"after": "nowhere"}).status_code == 422


def test_no_request_is_answered_with_a_500(store, clock):
    books = open_books(store, lambda *_: 1 / 0, clock)
    bob, repayments = client(books, "bob"), f"/loans/{lend(books).id}/repayments"
    bodies = [b'{"cents": NaN}', b'{"cents": "\\ud800"}', b'{"cents": 1e400}', b"[", b""]
    assert {bob.post(repayments, content=body).status_code for body in bodies} == {422}
    binary = bob.post(repayments, content=b"\xff", headers={"content-type": "text/plain"})
    assert binary.status_code == 422
    assert bob.post("/loans/%00/repayments", json={"cents": 1}).status_code == 422

    clock.advance(days=400)
    assert bob.post("/tick").json() == {"detail": "Failed: 1. The first was Reminder."}
    store.close()
    replies = bob.get("/applications"), bob.post("/tick"), bob.post(repayments, json={"cents": 1})
    assert [reply.status_code for reply in replies] == [503] * 3


def test_the_worker_command_sends_the_letter_that_a_killed_process_left(books, url, tmp_path):
    def settle_and_die():
        JobRunner.work = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        books.commit(Repayment(loan=loan, cents=1000))

    loan = lend(books)
    killed(settle_and_die)
    (tmp_path / "host.py").write_text(
        "from examples.lending.effects import open_books\n"
        "from trax_sm.persistence import open_store\n"
        f"books = open_books(open_store({url!r}), lambda address, *_: print(address))\n"
    )
    command = [Path(sys.executable).with_name("trax-sm"), "worker", "host:books", "--once"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert (printed, books.drain(early=True).fired) == ("a@example.com\n", {})
