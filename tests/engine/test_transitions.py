"""The two halves of an effect edge, which a store runs before and after the effect."""

from datetime import UTC, datetime

import pytest

from tests.conformance.runner import FREE, edge, machine_with, record
from trax_sm import Snapshot
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import finish_effect, plan_effect

NOW = datetime(2026, 1, 1, tzinfo=UTC)
TOTAL, RECEIPT = ["get", ["var", "context"], "total"], ["get", ["var", "input"], "receipt"]


def guard(message, *test):
    return {"test": list(test), "message": message}


CHARGE = {"name": "charge", "request": record({"card": {"type": "string", "default": "saved"}})}
GUARDS = [
    guard("late", "ne", ["index", RECEIPT, 0], "-"),
    guard("early", "lt", ["div", 9, TOTAL], 9),
]
PROGRAM = program_of(
    machine_with(
        states={"Free": FREE, "Paid": FREE},
        triggers={"Pay": record({"receipt": {"type": "string"}}), "Go": FREE},
        edges=[
            edge("Pay", ["var", "context"], guards=[guard("credit", "lt", TOTAL, 0)]),
            edge("Pay", ["var", "input"], "Paid", GUARDS, effect=CHARGE),
            edge("Go", ["var", "context"]),
        ],
    )
)


def owing(total):
    return Snapshot("m", 1, "Free", {"total": total})


def test_a_plan_runs_no_guard_on_the_result_and_fills_in_the_request():
    planned, request = plan_effect(PROGRAM, owing(5), "Pay", None, NOW)
    assert (planned.position, planned.effect, request) == (1, "charge", {"card": "saved"})


@pytest.mark.parametrize(
    ("total", "trigger", "given", "code"),
    [
        (1, "Pay", None, "guard-failed"),
        (5, "Pay", {"card": 1}, "guard-failed"),
        (0, "Pay", None, "internal-error"),
        (-1, "Pay", None, "no-transition"),
        (5, "Go", None, "no-transition"),
    ],
    ids=["false guard", "bad request", "fault", "a plain edge comes first", "no effect"],
)
def test_a_plan_refuses_all_that_can_be_known(total, trigger, given, code):
    with pytest.raises(Refusal, match=code):
        plan_effect(PROGRAM, owing(total), trigger, given, NOW)


def test_finishing_runs_no_early_guard_again():
    after = finish_effect(PROGRAM, PROGRAM.edges[1], owing(1), {"receipt": "r"}, NOW)
    assert after.snapshot == Snapshot("m", 1, "Paid", {"receipt": "r"})


@pytest.mark.parametrize(
    ("receipt", "code"), [("-", "guard-failed"), (1, "guard-failed"), ("", "internal-error")]
)
def test_finishing_checks_the_result(receipt, code):
    with pytest.raises(Refusal, match=code):
        finish_effect(PROGRAM, PROGRAM.edges[1], owing(5), {"receipt": receipt}, NOW)
