"""A helper or a model that is used in many places stands in the IR once, and means the same."""

import json

import pytest

from trax_sm import DefinitionError, Machine
from trax_sm.authoring.builders import machine as builder

HELPERS = """
def is_marked(text, mark):
    return text != "MARKER" and text.endswith(mark)

def count_over(lines, least):
    return len([line for line in lines if line.quantity > least and is_marked(line.sku, "!")])

def is_due(start):
    return now().year > start.n + 1234

flow.on(Start, Go).when(lambda s, _: is_marked(s.name, "a") and s.n > 0, "No.").to(End)
flow.on(Start, Go).when(lambda s, _: s.n < 9 and is_marked(s.plan, "c") and is_due(s), "N.").to(End)
flow.on(Start, Enter).when(lambda s, e: count_over(s.lines, e.amount) > 0 or is_due(s), "No.").to(
    Start, n=lambda s, _: sum(count_over(s.lines, line.quantity) for line in s.lines)
)
"""


def test_each_helper_stands_once_whatever_its_arguments(define):
    ir = define(HELPERS).flow.build().ir
    assert sorted(ir["functions"]) == ["count_over", "is_due", "is_marked"]
    assert [json.dumps(ir).count(text) for text in ("MARKER", "1234")] == [1, 1]


def test_sharing_changes_no_hash(define, monkeypatch):
    flow = define(HELPERS).flow
    shared = flow.build()
    monkeypatch.setattr(builder, "share_functions", lambda *_: None)
    inlined = flow.build()
    assert "functions" not in inlined.ir
    assert shared.schema_hash == inlined.schema_hash == Machine.from_ir(shared.ir).schema_hash


def test_a_model_stands_once(define):
    text = """
    class Marked(Trigger):
        marker: int

    class Holder(Trigger):
        held: Marked

    flow.on(Start, Marked).to(Start)
    flow.on(Start, Holder).to(Start)
    flow.on(Start, Go).effect("e", request=Marked).to(End)
    """
    machine = define(text).flow.build()
    assert json.dumps(machine.ir).count('"marker": {') == 1
    assert Machine.from_ir(machine.ir).can(machine.initial(), "Marked", {"marker": 1})


DOUBLING = {
    f"f{n}": {"parameters": [], "body": ["add", ["call", f"f{n + 1}"], ["call", f"f{n + 1}"]]}
    for n in range(40)
} | {"f40": {"parameters": [], "body": 1}}


@pytest.mark.parametrize(
    ("call", "functions", "problem"),
    [
        (["call", "g"], {"f": {"parameters": [], "body": 1}}, "no function 'g'"),
        (["call", "f"], {"f": {"parameters": ["a"], "body": 1}}, "of 0 parameters"),
        (["call", "f", ["not", True]], {"f": {"parameters": ["a"], "body": 1}}, "an argument must"),
        (["call", "f"], {"f": {"parameters": [], "body": ["call", "f"]}}, "may not call itself"),
        (["call", "f"], {"f": {"parameters": [], "body": ["var", "context"]}}, "not bound here"),
        (["call", "f"], {"f": {"parameters": [], "body": ["what"]}}, "a known operator"),
        (["call", "f0"], DOUBLING, "too large"),
    ],
)
def test_a_broken_function_is_refused(define, call, functions, problem):
    ir = define('flow.on(Start, Go).when(lambda s, _: s.n, "No.").to(End)').flow.build().ir
    ir["edges"][0]["guards"][0]["test"], ir["functions"] = call, functions
    with pytest.raises(DefinitionError, match=problem):
        Machine.from_ir(ir)
