"""`trax-sm replay`: finding the goldens, and reporting mismatches."""

import json
from pathlib import Path

import pytest

from tests.corpus.documents import CONTEXT, INPUT, gate

CORPUS = Path("machines/gate/differential.json")


@pytest.mark.parametrize(
    "source", ["machines", "machines/gate", "machines/gate/gate.ir.json", "flow.py", "flow:gate"]
)
def test_replays_a_folder_or_a_target(trax, source):
    Path("flow.py").write_text(f"from trax_sm import Machine\ngate = Machine.from_ir({gate()!r})")
    trax("export", "flow.py")
    result = trax("replay", source)
    assert (result.code, result.out) == (0, "gate: 8 cases and 0 migrations, all match.\n")


def test_a_mismatch_prints_the_case_the_expected_and_the_actual(export, trax):
    export(gate())
    golden = json.loads(CORPUS.read_text())
    golden["cases"][0]["expect"]["reason"] = "malformed"
    CORPUS.write_text(json.dumps(golden))
    result = trax("replay", "machines")
    assert result.code == 1
    assert result.out.splitlines() == [
        f"{CORPUS}, case 1:",
        '  given     {"context":{"coin":50},"machine":"gate","state":"Open","version":1}',
        '  when      {"trigger":"Coin"}',
        '  expected  {"outcome":"rejected","reason":"malformed"}',
        '  actual    {"outcome":"rejected","reason":"no-transition"}',
        "gate: 8 cases and 0 migrations, 1 differing.",
    ]


def test_custom_handlers_need_the_target_to_replay_but_not_to_draw(trax):
    ir = gate()
    ir["edges"][0]["guards"][0]["test"] = ["customGuard", "enough", CONTEXT, INPUT]
    Path("flow.py").write_text(
        "from trax_sm import Machine\n"
        f"gate = Machine.from_ir({ir!r}, {{'enough': lambda _, input: input['coin'] > 9}})"
    )
    trax("export", "flow.py", "--out", "built")
    assert "Give the .py file or module:name" in trax("replay", "built").text
    assert trax("replay", "built", "flow.py").code == 0
    assert trax("replay", "flow.py", "--out", "built").code == 0
    assert "Coin [enough(context, input)]" in trax("diagram", "built/gate/gate.ir.json").out


def test_replaying_nothing_is_no_success(export, trax):
    assert [trax("replay", *sources).code for sources in ([], ["."], ["absent"])] == [2, 2, 2]
    export(gate())
    CORPUS.write_text('{"machine": "gate", "version": 1, "cases": []}')
    assert trax("replay").code == 1
    CORPUS.unlink()
    assert trax("replay").code == 2
