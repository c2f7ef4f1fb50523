"""`advance_stored` skips checks of carried fields, yet ends as `rehydrate` and `advance` do."""

import json

import pytest

from tests.conformance.runner import FREE, document, outcome, record, wire
from trax_sm import Machine, Trigger
from trax_sm.engine.carrying import keeps_path, schema_left_to_check
from trax_sm.engine.fastpath import ALREADY_VALID
from trax_sm.engine.machine import program_of

CONTEXT, INPUT, SELF = ["var", "context"], ["var", "input"], ["var", "self"]
NUMBER, ROWS = {"type": "integer"}, {"type": "array", "items": {"type": "integer"}}
PAIR = {"a": NUMBER, "b": NUMBER}
SET_B = ["merge", CONTEXT, ["object", {"b": ["get", INPUT, "b"]}]]


def two_states(source, target, reducer, initial):
    go = {"from": "A", "trigger": "Go", "to": "B", "guards": [], "context": reducer}
    return Machine.from_ir(
        document(
            initial={"state": "A", "context": initial},
            states={"A": source, "B": target},
            triggers={"Go": FREE},
            edges=[go],
        )
    )


def step(machine, input=None):
    """The outcome of a step from the initial snapshot, which is the same by either way."""
    one_call = machine.advance_stored(machine.serialize(machine.initial()), "Go", input)
    assert outcome(machine, one_call) == outcome(
        machine, machine.advance(machine.initial(), "Go", input)
    )
    return one_call


def rule(test):
    return {"test": test, "message": "No."}


def test_only_what_the_edge_changes_is_left_to_check():
    of_a, of_b = (rule(["gt", ["get", SELF, name], 0]) for name in "ab")
    doubles = {f"2{n}": NUMBER | {"derived": ["mul", ["get", SELF, n], 2]} for n in "ab"}
    state = record(PAIR | doubles, invariants=[of_a, of_b])
    machine = two_states(state, state, SET_B, {"a": 1, "b": 1, "2a": 2, "2b": 2})
    program = program_of(machine)
    left = schema_left_to_check(program.document, program.edges[0], program.stored_schemas["A"])
    assert [n for n, field in left["properties"].items() if field is ALREADY_VALID] == ["a", "2a"]
    assert [each["test"] for each in left["invariants"]] == [of_b["test"]]
    assert step(machine, {"b": 5}).snapshot.context == {"a": 1, "b": 5, "2a": 2, "2b": 10}
    assert step(machine, {"b": 0}).code == step(machine, {"b": "5"}).code == "invalid-context"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (record(PAIR), record(PAIR | {"a": NUMBER | {"minimum": 2}})),
        (record(PAIR | {"a": {"const": 1}}), record(PAIR | {"a": {"const": True}})),
        (record(PAIR), record(PAIR, invariants=[rule(["gt", ["get", SELF, "a"], 1])])),
        (record(PAIR), record({"a": NUMBER})),
        (record(PAIR | {"c": NUMBER}, required=["a", "b"]), record(PAIR | {"c": NUMBER})),
    ],
    ids=["a limit", "true for 1", "an invariant", "a field too many", "a field too few"],
)
def test_a_carried_field_is_checked_where_the_target_asks_more(source, target):
    assert step(two_states(source, target, CONTEXT, {"a": 1, "b": 1})).code == "invalid-context"


@pytest.mark.parametrize(
    "reducer",
    [
        ["let", "context", INPUT, CONTEXT],
        ["merge", CONTEXT, INPUT],
        ["object", {"a": ["get", INPUT, "a"], "b": ["get", CONTEXT, "b"]}],
    ],
    ids=["a shadowed context", "unknown keys", "another variable"],
)
def test_a_field_that_only_looks_carried_is_checked(reducer):
    machine = two_states(record(PAIR), record(PAIR), reducer, {"a": 1, "b": 1})
    assert step(machine, {"a": "text", "b": 1}).code == "invalid-context"


def test_two_fields_of_the_result_are_never_one_object():
    state, rows = record({"a": ROWS, "b": ROWS}), ["get", CONTEXT, "a"]
    machine = two_states(state, state, ["object", {"a": rows, "b": rows}], {"a": [1], "b": []})
    context = step(machine).snapshot.context
    context["a"].append(2)
    assert context["b"] == [1]


@pytest.fixture(scope="module")
def journey():
    """The page `why` is asked only if `asks` is answered with 1."""
    page = {"anyOf": [record({"n": NUMBER}), {"type": "null"}]}
    is_asked = ["eq", ["get", CONTEXT, "asks"], ["const", {"n": 1}]]
    pages = [{"name": name, "title": name} for name in ("asks", "why", "last")]
    pages[1]["when"] = is_asked
    has_why = {"type": "boolean", "derived": ["ne", ["get", SELF, "why"], None]}
    blank = {"asks": None, "why": None, "last": None}
    return Machine.from_ir(
        document(
            initial={"state": "Form", "context": blank | {"has_why": False}},
            states={"Form": record(dict.fromkeys(blank, page) | {"has_why": has_why})},
            journeys={"Form": [{"name": "all", "title": "All", "pages": pages}]},
            triggers={},
            edges=[],
        )
    )


def draft(asks):
    context = {"asks": {"n": asks}, "why": {"n": 7}, "last": None, "has_why": True}
    return wire("Form", json.dumps(context))


def test_only_a_page_that_a_condition_reads_can_change_the_path(journey):
    program = program_of(journey)
    routes = program.routes["Form"]
    assert [n for n in routes if not keeps_path(program.document, routes[n].edges[0])] == ["asks"]


def test_a_formula_sees_the_answer_that_a_step_sets_aside(journey):
    moved = journey.advance_stored(draft(asks=1), "asks", {"n": 0})
    assert (moved.set_aside, moved.snapshot.context["has_why"]) == ({"why": {"n": 7}}, False)


def test_an_answer_that_rehydrating_sets_aside_is_returned(journey):
    assert journey.advance_stored(draft(asks=0), "last", {"n": 0}).set_aside == {"why": {"n": 7}}


def test_the_text_is_refused_before_the_step(journey):
    assert journey.advance_stored(draft(asks="1"), "no such page").code == "invalid-context"
    assert journey.advance_stored(draft(asks=1), "no such page").code == "no-transition"


def test_it_takes_a_typed_trigger():
    class Go(Trigger):
        b: int

    machine = two_states(record(PAIR), record(PAIR), SET_B, {"a": 1, "b": 1})
    stored = machine.serialize(machine.initial())
    assert machine.advance_stored(stored, Go(b=2)).snapshot.context == {"a": 1, "b": 2}
    assert machine.advance_stored(stored, Go(b=2), {}).code == "malformed"
