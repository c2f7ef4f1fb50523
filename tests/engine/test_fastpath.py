"""A valid call on a real machine never needs the slower validator, in either engine."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import pytest

from benchmarks.workloads import CHECKOUT, large_form, small_machines
from tests.fuzz.node import RUNTIME, in_python, in_python_from_text, node_engine
from trax_sm.cli.machine_export import plan_machine
from trax_sm.engine import validators
from trax_sm.engine.transitions import take_edge

NOW = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.fixture(scope="module", params=[in_python, in_python_from_text, "typescript"])
def run_on_fast_path(request, tmp_path_factory):
    """`run(machine, calls)`, in an engine whose slower validator always fails."""
    if request.param != "typescript":

        def run(machine, calls):
            with mock.patch.object(validators, "validate", side_effect=AssertionError):
                return [request.param(machine, call) for call in calls]

        yield run
        return
    folder = Path(shutil.copytree(RUNTIME, tmp_path_factory.mktemp("runtime"), dirs_exist_ok=True))
    (folder / "package.json").write_text(json.dumps({"type": "module"}))
    validation = folder / "engine/validation.js"
    opening = "function validate(validator, value, room, run, path) {"
    assert opening in validation.read_text()
    validation.write_text(validation.read_text().replace(opening, f"{opening} throw null;"))
    with node_engine(folder) as in_node:
        yield lambda machine, calls: in_node(machine.ir, calls)


@pytest.fixture(scope="module")
def valid_calls(tmp_path_factory):
    """For each of the benchmarks' machines: its measured step, and each step of its goldens."""
    out = tmp_path_factory.mktemp("goldens")
    return [(each.machine, calls_of(each, out)) for each in [*small_machines(), large_form()]]


def calls_of(workload, out):
    machine, calls = workload.machine, []

    def recording(program, snapshot, trigger, input, now):
        edge, result = take_edge(program, snapshot, trigger, input, now)
        given = {"snapshot": machine.serialize(snapshot), "input": json.dumps(input)}
        calls.append({**given, "trigger": trigger, "now": now.isoformat()})
        calls.append({"rehydrate": machine.serialize(result.snapshot)})
        return edge, result

    stored = machine.rehydrate(workload.stored).snapshot
    with (
        mock.patch("trax_sm.engine.machine.take_edge", recording),
        mock.patch("trax_sm.corpus.outcomes.take_edge", recording),
    ):
        assert machine.advance(stored, workload.trigger, workload.input, NOW).ok
        plan_machine(machine, out, out, with_runtime=False)
    return calls


def test_no_valid_call_leaves_the_fast_path(valid_calls, run_on_fast_path):
    assert sum(len(calls) for _, calls in valid_calls) > 500
    for machine, calls in valid_calls:
        outcomes = zip(calls, run_on_fast_path(machine, calls), strict=True)
        assert [call for call, outcome in outcomes if "wire" not in outcome] == []


def test_an_invalid_call_does_leave_it(run_on_fast_path):
    call = {"rehydrate": CHECKOUT.wire("Cart", {"total": "free"})}
    assert in_python(CHECKOUT.machine, call)["code"] == "invalid-context"
    assert run_on_fast_path(CHECKOUT.machine, [call]) == [{"code": "internal-error"}]
