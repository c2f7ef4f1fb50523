"""The format of the C# Trax project. Its own files are run in tests/outside."""

import json
from datetime import UTC, datetime

import pytest

from tests.conformance.runner import outcome, wire
from tests.fuzz.node import in_python, node_engine
from tests.ir.samples import GONE, changed
from trax_sm import DefinitionError, Machine, Snapshot
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import finish_effect, plan_effect, take_timed_edge

EDGE = "/transitions/0"
BASE = {
    "id": "m",
    "version": 1,
    "initialState": "A",
    "initialContext": {"n": 1},
    "states": ["A", "B"],
    "triggers": ["Go"],
    "committedStates": ["B"],
    "context": {},
    "inputs": {},
    "invariants": {},
    "transitions": [{"from": "A", "trigger": "Go", "to": "B"}],
    "differential": {"samples": {"Go": [{}]}, "seeds": {"A": {"n": 2}}, "contexts": [{}]},
}
EVERY_TYPE = [
    GONE,
    None,
    True,
    False,
    0,
    1,
    2,
    2.5,
    "",
    "a",
    "😀",
    [],
    ["a"],
    ["a", 1],
    {},
    {"a": 1},
]


def rule(kind, source="input", field="x", **more):
    return {"rule": kind, "source": source, "field": field, **more}


def field(name, type, **more):
    return {"name": name, "type": type, "nullable": False, "constraints": [], **more}


def go(machine, input=None):
    return outcome(machine, machine.advance(machine.initial(), "Go", input))


@pytest.fixture(scope="module")
def in_node():
    with node_engine() as engine:
        yield engine


@pytest.mark.parametrize(
    ("guard", "passing"),
    [
        (rule("present"), EVERY_TYPE[2:]),
        (rule("absent"), [GONE, None]),
        (rule("nonEmpty"), ["a", "😀", ["a"], ["a", 1]]),
        (rule("ofType", type="number"), [0, 1, 2, 2.5]),
        (rule("ofType", type="integer"), [0, 1, 2]),
        (rule("ofType", type="object"), [{}, {"a": 1}]),
        (rule("arrayOf", type="string"), [[], ["a"]]),
        (rule("oneOf", values=["a", "1"]), ["a"]),
        (rule("boolEquals", value=True), [True]),
        (rule("boolEquals", value=False), [False]),
        (rule("compare", op="gt", value=1), [2, 2.5]),
        (rule("compare", op="gte", value=1), [1, 2, 2.5]),
        (rule("compare", op="lt", value=1), [0]),
        (rule("compare", op="lte", value=1), [0, 1]),
        (rule("compare", op="eq", value=1), [1]),
        (rule("count", op="lte", value=1), [[], ["a"]]),
        (rule("length", op="eq", value=2), ["😀"]),
        (rule("present", "context"), []),
        (rule("present", field="constructor"), []),
        ({"rule": "all", "rules": [rule("nonEmpty"), rule("ofType", type="string")]}, ["a", "😀"]),
        ({"rule": "any", "rules": [rule("absent"), rule("oneOf", values=[""])]}, [GONE, None, ""]),
        ({"rule": "any", "rules": [{"rule": "all", "rules": []}]}, EVERY_TYPE),
        ({"rule": "any", "rules": []}, []),
    ],
    ids=lambda value: value["rule"] if isinstance(value, dict) else "",
)
def test_a_rule_holds_for_just_these_values_in_both_engines(in_node, guard, passing):
    source = changed(BASE, f"{EDGE}/guard", guard)
    source["transitions"][0]["reduce"] = {"reduce": "set", "steps": [step("y", input="y")]}
    machine = Machine.from_ir(source)
    start = {"snapshot": wire("A", "{}"), "trigger": "Go", "now": "2026-01-01T00:00:00Z"}
    calls = [{**start, "input": json.dumps({} if x is GONE else {"x": x})} for x in EVERY_TYPE]
    outcomes = [in_python(machine, call) for call in calls]
    assert in_node(machine.ir, calls) == outcomes
    assert {outcome.get("code") for outcome in outcomes} <= {None, "guard-failed"}
    passed = [x for x, outcome in zip(EVERY_TYPE, outcomes, strict=True) if "wire" in outcome]
    assert repr(passed) == repr(passing)


def step(name, **value):
    return {"field": name, "value": value}


@pytest.mark.parametrize(
    ("reduction", "context"),
    [
        ({"reduce": "keep"}, '{"n":5}'),
        ({"reduce": "clear"}, "{}"),
        ({"reduce": "reset"}, '{"n":1}'),
        ({"reduce": "set", "steps": [step("a", input="x")]}, '{"a":7,"n":5}'),
        ({"reduce": "set", "steps": [step("n", input="y")]}, '{"n":null}'),
        ({"reduce": "set", "steps": [step("n", const=0), step("n", const=["a"])]}, '{"n":["a"]}'),
        ({"reduce": "custom", "name": "join"}, '{"n":5,"x":7}'),
    ],
)
def test_a_reduction_gives_the_next_context(reduction, context):
    source = changed(BASE, f"{EDGE}/reduce", reduction)
    source["inputs"] = {"Go": {"fields": [field("x", "number")]}}
    machine = Machine.from_ir(source, custom_reducers={"join": lambda old, input: old | input})
    result = machine.advance(Snapshot("m", 1, "A", {"n": 5}), "Go", {"x": 7})
    assert outcome(machine, result) == {"wire": wire("B", context)}


def test_only_a_reset_to_the_initial_state_is_a_reset_edge():
    source = changed(BASE, f"{EDGE}/reduce", {"reduce": "reset"})
    assert "reset" not in Machine.from_ir(source).ir["edges"][0]
    assert Machine.from_ir(changed(source, f"{EDGE}/to", "A")).ir["edges"][0]["reset"]


FIELDS = [
    field("n", "integer", minimum=0, maximum=9),
    field("tag", "string", nullable=True, constraints=[rule("nonEmpty", "context", "tag")]),
    field("size", "string", nullable=True, enum=["S"]),
    field("at", "string", nullable=True, format="date-time-offset"),
    field("rows", "array", nullable=True, fields=[field("a", "boolean")]),
    field(
        "home",
        "object",
        nullable=True,
        fields=[field("x", "string", constraints=[rule("nonEmpty")])],
    ),
]


@pytest.mark.parametrize(
    ("value", "issue"),
    [
        ({"n": 0}, None),
        ({"n": 9, "tag": None, "size": None, "rows": None, "home": None}, None),
        ({"n": 1, "tag": "a", "size": "S", "rows": [{"a": True}], "home": {"x": "a"}}, None),
        ({}, ["required", "n"]),
        ({"n": None}, ["type", "n"]),
        ({"n": 10}, ["maximum", "n"]),
        ({"n": -1}, ["minimum", "n"]),
        ({"n": 1, "other": None}, ["additionalProperties", "other"]),
        ({"n": 1, "tag": ""}, ["invariant", "tag"]),
        ({"n": 1, "size": "M"}, ["enum", "size"]),
        ({"n": 1, "at": "noon"}, ["format", "at"]),
        ({"n": 1, "rows": [{}]}, ["required", "rows", 0, "a"]),
        ({"n": 1, "home": {"x": ""}}, ["invariant", "home", "x"]),
    ],
)
def test_fields_check_a_context_and_an_input_alike(value, issue):
    source = {**BASE, "context": {"B": {"fields": FIELDS}}, "inputs": {"Go": {"fields": FIELDS}}}
    machine = Machine.from_ir(source)
    stored = outcome(machine, machine.rehydrate(wire("B", json.dumps(value))))
    if issue:
        assert stored == {"code": "invalid-context", "issues": [issue]}
        assert go(machine, value) == {"code": "guard-failed", "issues": [issue]}
    else:
        assert json.loads(stored["wire"])["context"] == value
        assert go(machine, value) == {"wire": wire("B", '{"n":1}')}


def test_an_invariant_holds_a_state_that_has_no_fields():
    rules = [rule("absent", "context", "n"), {"rule": "custom", "name": "big"}, rule("absent")]
    source = changed(BASE, "/invariants/B", {"rule": "all", "rules": rules})
    machine = Machine.from_ir(source, {"big": lambda context, _: len(context) > 1})
    assert go(machine) == {"code": "invalid-context", "issues": [["invariant", "n"], ["invariant"]]}
    assert machine.rehydrate(wire("B", '{"x":1,"y":2}')).ok


def test_a_trigger_that_declares_and_reads_no_input_takes_none():
    assert go(Machine.from_ir(BASE), {"x": 1})["issues"] == [["additionalProperties", "x"]]


def test_only_the_parts_of_a_guard_that_read_an_effects_result_wait_for_it():
    inner = {"rule": "all", "rules": [rule("present"), rule("present", "context", "n")]}
    source = changed(BASE, f"{EDGE}/guard", {"rule": "all", "rules": [inner]})
    source["transitions"][0] |= {"effect": {"keyPrefix": "pay", "type": "T"}, "guardMessage": "No."}
    machine, now = Machine.from_ir(source), datetime.now(UTC)
    program = program_of(machine)
    with pytest.raises(Refusal, match="guard-failed"):
        plan_effect(program, Snapshot("m", 1, "A", {}), "Go", None, now)
    edge, _ = plan_effect(program, machine.initial(), "Go", None, now)
    assert edge.effect == "pay"
    with pytest.raises(Refusal) as refused:
        finish_effect(program, edge, machine.initial(), {}, now)
    assert [(i.path, i.message) for i in refused.value.rejected.issues] == [(("x",), "No.")]


@pytest.mark.parametrize("marker", [{}, {"irFormat": 1}, {"irFormat": 2}])
def test_the_lowered_document_is_one_of_ours(marker):
    ir = Machine.from_ir(json.dumps({**BASE, **marker})).ir
    assert Machine.from_ir(ir).ir == ir
    assert (ir["irFormat"], ir["autosave"], ir["committed"]) == (2, True, ["B"])
    assert ir["corpus"]["samples"] == [{"trigger": "Go", "input": {}}]
    assert ir["corpus"]["seeds"] == [{"state": "A", "context": {"n": 2}}]


def _deep(depth):
    return (
        rule("present")
        if depth == 0
        else {"rule": "any", "rules": [_deep(depth - 1), rule("absent")]}
    )


TIMER = {
    "state": "A",
    "trigger": "A.after",
    "target": "B",
    "after": "PT10M",
    "rules": ["Anonymous"],
}


@pytest.mark.parametrize(
    ("duration", "seconds"), [("PT10M", 600), ("P2D", 172_800), ("P1DT1H1M1.5S", 90_061.5)]
)
def test_a_timer_is_a_server_only_edge_that_keeps_the_context(duration, seconds):
    machine = Machine.from_ir({**BASE, "timers": [{**TIMER, "after": duration}]})
    program = program_of(Machine.from_ir(machine.ir))
    [edge] = program.timers["A"]
    assert (edge.trigger, edge.server_only) == ("A.after", True)
    assert edge.timer.after.total_seconds() == seconds
    assert take_timed_edge(program, edge, machine.initial(), None).snapshot == Snapshot(
        "m", 1, "B", {"n": 1}
    )


X = field("x", "string")
PAID = {**BASE["transitions"][0], "effect": {"keyPrefix": "pay"}}
FAULTS = [
    ("/timers", [{**TIMER, "field": {}}], "/0/field", "'field' is not supported"),
    ("/timers", [{**TIMER, "target": "Z"}], "/0", "not a declared state"),
    ("/timers", [{**TIMER, "target": "A"}], "/0", "must leave its state"),
    *(
        ("/timers", [{**TIMER, "after": text}], "/0/after", "no duration")
        for text in ("P", "P1DT", "PT0S", "P1M", "-PT1S", "P36501D")
    ),
    ("/outcomes", {}, "", "'outcomes' is not supported"),
    ("/version", "1", "", "integer"),
    ("/initialState", "Z", "", "not a declared state"),
    ("/committedStates/0", "Z", "", "not a declared state"),
    ("/context/Z", {"fields": []}, "", "not a declared state"),
    ("/invariants/Z", rule("present"), "", "not a declared state"),
    ("/inputs/Z", {"fields": []}, "", "not a declared trigger"),
    ("/context/B", {"fields": [X, X]}, "/fields/1/name", "declared twice"),
    ("/context/B", {"fields": [{**X, "fields": []}]}, "/fields/0/fields", "only an object"),
    ("/context/B", {"fields": [{**X, "format": "uri"}]}, "/fields/0/format", "'uri'"),
    ("/context/B", {"fields": [{**X, "keys": {}}]}, "/fields/0/keys", "not supported"),
    ("/transitions", [PAID, BASE["transitions"][0]], "/1", "without any effect"),
    (f"{EDGE}/to", "Z", "", "not a declared state"),
    (f"{EDGE}/after", 5, "", "not supported"),
    (f"{EDGE}/guard", rule("matches"), "/rule", "'matches' is not one of"),
    (f"{EDGE}/guard", {"rule": "all", "rules": [rule("count")]}, "/rules/0", "needs the key 'op'"),
    (f"{EDGE}/guard", rule("present", negate=True), "/negate", "means nothing"),
    (f"{EDGE}/guard", rule("compare", op="ne", value=1), "/op", "'ne'"),
    (f"{EDGE}/guard", rule("boolEquals", value=1), "/value", "boolean"),
    (f"{EDGE}/guard", _deep(100), "", "100 deep"),
    (f"{EDGE}/reduce", {"reduce": "append"}, "/reduce", "'append' is not one of"),
    (f"{EDGE}/reduce", {"reduce": "set", "steps": [step("a")]}, "/steps/0/value", "empty"),
    ("/differential/samples/Z", [{}], "", "not a declared trigger"),
    ("/differential/seeds/Z", {}, "", "not a declared state"),
]


@pytest.mark.parametrize(("at", "value", "further", "words"), FAULTS, ids=[f[3] for f in FAULTS])
def test_a_fault_is_reported_at_its_path_in_the_given_file(at, value, further, words):
    with pytest.raises(DefinitionError) as refused:
        Machine.from_ir(changed(BASE, at, value))
    assert f"at {at}{further}: " in str(refused.value)
    assert words in str(refused.value)


@pytest.mark.parametrize(("n", "at"), [(2, "/initialContext/n"), (1, "/differential/seeds/A/n")])
def test_an_invalid_context_is_reported_at_its_path_in_the_given_file(n, at):
    with pytest.raises(DefinitionError, match=f"at {at}: "):
        Machine.from_ir(
            changed(BASE, "/invariants/A", rule("compare", "context", "n", op="eq", value=n))
        )


def test_a_custom_rule_needs_its_handler():
    with pytest.raises(DefinitionError, match="custom guard 'luhn'"):
        Machine.from_ir(changed(BASE, f"{EDGE}/guard", {"rule": "custom", "name": "luhn"}))
