import json
import shlex
import subprocess
import sys
from random import Random

import pytest

from tests.conformance.runner import FOLDER
from tests.conformance.test_completeness import KEYWORDS
from tests.fuzz.difference import Difference
from tests.fuzz.engines import compare_engines, other_engines
from tests.fuzz.machines import RandomMachine
from trax_sm.engine import edges, fastpath, operators, validation
from trax_sm.ir.expressions import OPERATORS

SEED, MACHINES, CASES = 1, range(30), 120


@pytest.fixture(scope="module")
def others():
    with other_engines() as engines:
        yield engines


def test_the_engines_agree_on_random_machines(others):
    counts = compare_engines(others, SEED, MACHINES, CASES)
    assert counts.total() == len(MACHINES) * CASES
    assert len(counts) == 15, "Each operation reaches each of its codes."
    assert counts["advance", "ok"] + counts["rehydrate", "ok"] > counts.total() / 3


def test_the_engines_agree_on_random_journeys(others):
    counts = compare_engines(others, SEED, MACHINES, CASES, "journeys")
    for operation in ("advance", "rehydrate"):
        assert min(counts[operation, "ok"], counts[operation, "set aside"]) > 10
    assert min(counts["progress", "ok"], counts["advance", "guard-failed"]) > 100


def test_the_machines_use_every_operator_and_keyword():
    text = json.dumps([RandomMachine(Random(f"{SEED}/{n}")).ir for n in MACHINES])
    assert sorted(name for name in OPERATORS if f'["{name}", ' not in text) == []
    assert sorted(name for name in KEYWORDS if f'"{name}": ' not in text) == []


def difference(others, numbers=MACHINES):
    with pytest.raises(Difference) as found:
        compare_engines(others, SEED, numbers, CASES)
    return dict(line.split(": ", 1) for line in str(found.value).split("\n"))


@pytest.mark.parametrize(
    ("table", "key", "fault", "wrong"),
    [
        (operators.TEMPLATES, "dateOf", "{0}", "python"),
        (vars(fastpath), "_unless", lambda test: "pass", "python"),
        (vars(edges), "failures", lambda *_: (), "python"),
        (vars(validation), "wire_order", lambda keys: [], "python_in_full"),
    ],
    ids=["an operator", "the fast path", "the guards", "full validation"],
)
def test_a_fault_planted_in_any_part_is_found(others, monkeypatch, table, key, fault, wrong):
    monkeypatch.setitem(table, key, fault)
    report = difference(others)
    assert report[wrong] != report["node"] == report["node_in_full"]


def test_a_report_says_how_to_repeat_it(others, monkeypatch):
    monkeypatch.setattr(fastpath, "_unless", lambda test: "pass")
    report = difference(others)
    assert report["python_in_full"] == report["node"], "That engine has no fast path."
    assert difference(others, [int(report["repeat"].partition("--first ")[2].split()[0])]) == report

    # Another process has no planted fault, so there the same case passes.
    command = [sys.executable, *shlex.split(report["repeat"])[1:], "--jobs", "1"]
    printed = subprocess.check_output(command, cwd=FOLDER.parent, text=True)
    assert f"{CASES}  in all" in printed
