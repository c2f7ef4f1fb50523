"""Reading goldens, and replaying them against a machine."""

import json

import pytest

from tests.corpus.documents import gate
from trax_sm import Machine
from trax_sm.corpus.cases import Differential, GoldenError, parse_golden
from trax_sm.corpus.replay import replay_differential
from trax_sm.corpus.walk import walk

machine = Machine.from_ir(gate())


def mismatches(golden):
    parsed = parse_golden(json.dumps(golden), Differential)
    return [mismatch.case for mismatch in replay_differential(machine, parsed)]


@pytest.mark.parametrize(
    ("position", "part", "change"),
    [
        (0, "expect", {"reason": "guard-failed"}),
        (3, "expect", {"wire": "{}"}),
        (4, "expect", {"issues": [{"path": ["coin"], "code": "type"}]}),
        (4, "expect", {"issues": []}),
        (5, "when", {"now": "noon"}),
        (5, "given", {"version": 2}),
    ],
)
def test_any_difference_is_a_mismatch(position, part, change):
    golden = walk(machine).differential
    golden["cases"][position][part].update(change)
    assert mismatches(golden) == [f"case {position + 1}"]


def test_reads_a_corpus_without_issues_and_with_other_keys():
    golden = {**walk(machine).differential, "generated": "By another tool."}
    for case in golden["cases"]:
        case["expect"].pop("issues", None)
    assert mismatches(golden) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not JSON"),
        ("[]", "valid dictionary"),
        ('{"machine": "m", "version": NaN, "cases": []}', "finite"),
        ('{"machine": "m", "version": 1, "cases": [{}]}', "at /cases/0/given"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_damaged_golden_names_its_fault(text, cause):
    with pytest.raises(GoldenError, match=cause):
        parse_golden(text, Differential)
