"""Nothing that can be known before an effect fails after it, and nothing else is refused."""

import json
from collections import Counter
from datetime import UTC, datetime
from random import Random

import pytest

from tests.conformance.runner import FREE, edge, machine_with, record
from tests.fuzz.machines import RandomMachine
from trax_sm import Machine, Snapshot
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import find_route, finish_effect, plan_effect

NOW = datetime(2026, 1, 1, tzinfo=UTC)
INTEGER, ANYTHING = {"type": "integer"}, {}
STORED = Snapshot("m", 1, "Free", {"zero": 0, "items": [1, 0]})
ZERO, ITEMS = (["get", ["var", "context"], name] for name in STORED.context)
RESULT = ["get", ["var", "input"], "n"]
UNDECIDED, FAULT = ["gt", RESULT, 0], ["floorDiv", 1, ZERO]
ITEM = ["var", "item"]


def planned(value, schema=ANYTHING, guards=(), **keys):
    """The code that a plan is refused with, if the edge puts `value` in a field of `schema`."""
    rules = [{"test": test, "message": "No."} for test in guards]
    paying = edge("Pay", ["object", {"value": value}], "Paid", rules, effect={"name": "charge"})
    machine = machine_with(
        states={"Free": FREE, "Paid": record({"value": schema})},
        triggers={"Pay": record({"n": INTEGER}), "Lapse": FREE},
        edges=[paying, *keys.pop("edges", ())],
        **keys,
    )
    try:
        plan_effect(program_of(machine), STORED, "Pay", None, NOW)
    except Refusal as refusal:
        return refusal.rejected.code
    return "ok"


MUST_FAULT = {
    "alone": FAULT,
    "overflow": ["mul", ["len", ITEMS], 2**53 - 1],
    "beside the result": ["add", RESULT, FAULT],
    "the result over zero": ["floorDiv", RESULT, ZERO],
    "through a name": ["let", "x", ["list", RESULT, ZERO], ["mod", 1, ["index", ["var", "x"], 1]]],
    "in the branch taken": ["if", ["eq", ZERO, 0], ["add", RESULT, FAULT], 1],
    "in both branches": ["if", UNDECIDED, FAULT, FAULT],
    "before the result decides": ["or", ["eq", FAULT, 1], UNDECIDED],
    "for a stored item": ["map", "item", ITEMS, ["add", RESULT, ["floorDiv", 1, ITEM]]],
    "in a filter": ["filter", "item", ITEMS, ["gt", RESULT, ["floorDiv", 1, ITEM]]],
}
MAY_SUCCEED = {
    "over the result": ["floorDiv", 1, RESULT],
    "in the branch not taken": ["if", ["eq", ZERO, 0], RESULT, FAULT],
    "in the first branch": ["if", UNDECIDED, FAULT, 1],
    "in the second branch": ["if", UNDECIDED, 1, FAULT],
    "after the result decides": ["or", UNDECIDED, ["eq", FAULT, 1]],
    "for a later item": ["any", "item", ITEMS, ["gt", RESULT, ["floorDiv", 1, ITEM]]],
    "for an item that the result keeps": [
        *("map", "item"),
        ["filter", "item", ITEMS, ["gt", ITEM, RESULT]],
        ["floorDiv", 1, ITEM],
    ],
}


@pytest.mark.parametrize("value", MUST_FAULT.values(), ids=MUST_FAULT)
def test_a_fault_that_no_result_can_avoid_is_found(value):
    assert planned(value) == "internal-error"


@pytest.mark.parametrize("value", MAY_SUCCEED.values(), ids=MAY_SUCCEED)
def test_a_fault_that_some_result_avoids_refuses_nothing(value):
    assert planned(value) == "ok"


def own(name):
    return ["get", ["var", "self"], name]


def pair(known=INTEGER, formula=0, invariant=True):
    fields = {"known": known, "given": INTEGER, "made": {"maximum": 0, "derived": formula}}
    return record(fields, invariants=[{"test": invariant, "message": "No."}])


def tagged(tag, least):
    return record({"known": {"minimum": least}, "given": {"const": tag}})


PAIR = ["object", {"known": ZERO, "given": RESULT}]
APPENDED = ["concat", ITEMS, ["list", RESULT]]
IS_POSITIVE = {name: ["gt", own(name), 0] for name in ("known", "given")}


@pytest.mark.parametrize(
    ("value", "schema", "code"),
    [
        (PAIR, pair(), "ok"),
        (PAIR, pair({"minimum": 1}), "invalid-context"),
        (PAIR, pair(formula=["add", own("known"), 1]), "invalid-context"),
        (PAIR, pair(formula=["floorDiv", 1, own("known")]), "internal-error"),
        (PAIR, pair(formula=["add", own("given"), 1]), "ok"),
        (PAIR, pair(invariant=IS_POSITIVE["given"]), "ok"),
        (PAIR, pair(invariant=["and", *reversed(IS_POSITIVE.values())]), "invalid-context"),
        (PAIR, pair(invariant=["or", *IS_POSITIVE.values()]), "ok"),
        (PAIR, {"anyOf": [tagged(1, 1), tagged(2, 0)], "discriminator": "given"}, "ok"),
        (APPENDED, {"maxItems": 3}, "ok"),
        (APPENDED, {"maxItems": 2}, "invalid-context"),
        (APPENDED, {"items": {"minimum": 1}}, "invalid-context"),
    ],
)
def test_the_target_is_checked_as_far_as_it_is_known(value, schema, code):
    assert planned(value, schema) == code


def test_a_guard_on_the_result_may_already_be_false():
    assert planned(0, guards=[["and", UNDECIDED, ["gt", ZERO, 0]]]) == "guard-failed"


def test_the_targets_timer_is_worked_out():
    timer = {"at": ["addDays", ["get", ["var", "context"], "value"], 1]}
    lapse = {**edge("Lapse", ["object", {}], serverOnly=True, timer=timer), "from": "Paid"}
    assert planned("2030-01-01T00:00:00Z", edges=[lapse]) == "ok"
    assert planned("9999-12-31T00:00:00Z", edges=[lapse]) == "internal-error"


def test_an_answer_that_a_journey_may_set_aside_refuses_nothing():
    page = {"anyOf": [record({"n": {"minimum": 1}}), {"type": "null"}], "default": None}
    section = {"name": "s", "title": "S", "pages": [{"name": "value", "title": "V", "when": False}]}
    assert planned(["object", {"n": ZERO}], page, journeys={"Paid": [section]}) == "ok"


def test_on_random_machines_a_plan_is_refused_only_if_every_result_fails():
    seen = Counter()
    for seed in range(30):
        random = RandomMachine(Random(seed))
        snapshots = [Snapshot(**json.loads(o["wire"])) for _, o in random.calls(30) if "wire" in o]
        ir = random.machine.ir
        for each in ir["edges"]:
            if each["trigger"] in random.triggers:
                each |= {"guards": [], "effect": {"name": "e"}}
        program = program_of(Machine.from_ir(ir, *random.handlers))
        for snapshot in snapshots:
            for trigger in [
                name for name in random.triggers if name in program.routes[snapshot.state]
            ]:
                taken = find_route(program, snapshot, trigger).edges[0]
                results = [random.triggers[trigger].value(random.random, True) for _ in range(5)]
                finishes = any(succeeds(finish, program, taken, snapshot, r) for r in results)
                seen[succeeds(plan_effect, program, snapshot, trigger, None), finishes] += 1
    assert seen[False, True] == 0
    assert min(seen[False, False], seen[True, True]) > 50, seen


def finish(program, edge, snapshot, result, now):
    """What a store does with a result: it takes the edge, and sets the target's timers."""
    entered = finish_effect(program, edge, snapshot, result, now).snapshot
    for later in program.timers[entered.state]:
        later.timer.time(entered.context, now)


def succeeds(operation, *arguments):
    try:
        operation(*arguments, NOW)
    except Refusal:
        return False
    return True
