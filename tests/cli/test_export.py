"""`trax-sm export`: the files that it writes, and `--check`."""

import json
from pathlib import Path

import pytest

from tests.corpus.documents import gate
from trax_sm import Machine
from trax_sm.codegen.typescript import HEADER

FOLDER = Path("machines/gate")
FILES = ["differential.json", "gate.g.ts", "gate.ir.json", "migration.json"]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_writes_four_files_that_pass_the_check_and_the_replay(export, trax):
    assert "gate, version 1: 8 cases." in export(gate()).out
    assert sorted(path.name for path in FOLDER.iterdir()) == FILES
    assert json.loads((FOLDER / "gate.ir.json").read_text()) == Machine.from_ir(gate()).ir
    assert export(gate(), "--check").code == 0
    assert trax("export", FOLDER / "gate.ir.json", "--check").code == 0
    assert trax("replay").out == "gate: 8 cases and 0 migrations, all match.\n"


def test_the_check_writes_nothing(export):
    result = export(gate(), "--check")
    assert (result.code, FOLDER.exists()) == (1, False)
    assert all(f"{FOLDER / name} is missing." in result.out for name in FILES)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("differential.json", "no-transition", "guard-failed"),
        ("differential.json", r"{\"coin\":50}", r"{\"cash\":50}"),
        ("gate.ir.json", '"autosave": false', '"autosave": 0'),
        ("gate.g.ts", "coin: number", "coin: string"),
        ("gate.g.ts", '"coin"],25]', '"coin"],26]'),
    ],
)
def test_a_changed_file_fails_the_check_and_export_mends_it(export, name, old, new):
    export(gate())
    edit(FOLDER / name, old, new)
    result = export(gate(), "--check")
    lines = result.out.splitlines()
    assert result.code == 1
    assert [line for line in lines if "is stale" in line] == [f"{FOLDER / name} is stale:"]
    assert any(line.startswith("-") and new in line for line in lines)
    assert any(line.startswith("+") and old in line for line in lines)
    assert (export(gate()).code, export(gate(), "--check").code) == (0, 0)


def test_a_changed_machine_fails_the_check(export):
    export(gate())
    result = export(gate(least=1), "--check")
    assert result.code == 1
    assert all(f"{name} is stale" in result.out for name in FILES[:3])


@pytest.mark.parametrize(
    "resave",
    [
        pytest.param(lambda data: data.replace(b"\n", b"\r\n"), id="crlf"),
        pytest.param(lambda data: b"\xef\xbb\xbf" + data, id="bom"),
        pytest.param(lambda data: data.replace(b"  ", b"\t").rstrip(), id="spacing"),
    ],
)
def test_a_resaved_copy_is_current_and_is_left_alone(export, trax, resave):
    export(gate())
    saved = {path: resave(path.read_bytes()) for path in FOLDER.iterdir()}
    for path, data in saved.items():
        path.write_bytes(data)
    assert (export(gate(), "--check").code, export(gate()).code, trax("replay").code) == (0, 0, 0)
    assert {path: path.read_bytes() for path in FOLDER.iterdir()} == saved


@pytest.mark.parametrize("name", ["differential.json", "migration.json"])
@pytest.mark.parametrize("damage", [b"<<<<<<< HEAD", b"\xff\xfe{\0}\0"])
def test_a_damaged_golden_is_named_and_never_overwritten(export, name, damage):
    export(gate())
    (FOLDER / name).write_bytes(damage)
    result = export(gate())
    assert (result.code, (FOLDER / name).read_bytes()) == (1, damage)
    assert str(FOLDER / name) in result.text


def test_reports_the_edges_that_no_case_takes(export):
    result = export(gate(least=1000))
    assert result.code == 0
    assert "No case takes Shut --Coin--> Open when input.coin >= 1000\n" in result.out


def test_one_case_is_counted_in_the_singular(export, trax):
    ir = gate()
    ir |= {"edges": [], "corpus": ir["corpus"] | {"samples": []}}
    ir["triggers"] = {"Coin": ir["triggers"]["Coin"]}
    assert ": 1 case." in export(ir).out
    assert "1 case and 0 migrations" in trax("replay").out


def test_a_sound_machine_has_no_warning(export):
    assert export(gate()).out.splitlines()[1].startswith("Wrote")


def test_an_edge_after_one_without_guards_is_not_blamed_on_the_samples(export):
    ir = gate()
    ir["edges"].insert(0, {**ir["edges"][0], "guards": []})
    result = export(ir)
    assert "Nothing can take Shut --Coin--> Open when input.coin >= 25: an earlier" in result.out
    assert (result.code, "samples" in result.out) == (0, False)


def test_warns_of_a_fault_before_it_is_pinned(export):
    ir = gate()
    ir["edges"][0]["guards"][0]["test"] = ["eq", ["floorDiv", 1, 0], 1]
    result = export(ir)
    assert (result.code, result.out.count("Coin from Shut gives internal-error")) == (0, 1)
    assert '    input   {"coin":' in result.out


@pytest.mark.parametrize(("steps", "gap"), [([], 2), ([1], 2), ([2], 1)])
def test_warns_of_the_newest_version_that_no_migration_leads_from(export, steps, gap):
    ir = gate() | {"version": 3, "migrations": [{"from": n, "states": {}} for n in steps]}
    assert f"No migration leads from version {gap}," in export(ir).out


@pytest.mark.parametrize(
    "id", ["..", "../up", "/abs", "a/b", "a\\b", "C:", "a\n", "end.", "NUL", "_runtime", "x" * 61]
)
def test_an_id_that_is_no_safe_folder_name_is_refused(export, tmp_path, id):
    result = export(gate(id=id))
    assert (result.code, [path.name for path in tmp_path.iterdir()]) == (1, ["source.ir.json"])
    assert "cannot name a folder" in result.text


def test_ids_that_differ_only_in_case_are_refused(export):
    Path("other.ir.json").write_text(json.dumps(gate(id="Gate")))
    assert "name one folder" in export(gate(), "other.ir.json").text


def test_typescript_can_go_to_a_folder_of_its_own(export):
    export(gate(), "--out", "server", "--ts-out", "web")
    assert [path.as_posix() for path in Path().glob("*/gate/*.ts")] == ["web/gate/gate.g.ts"]
    assert Path("server/gate/gate.ir.json").exists()


def test_an_out_that_is_a_file_is_a_wrong_call(export):
    assert export(gate(), "--out", "source.ir.json").code == 2


def test_the_runtime_is_checked_too_and_only_its_own_leftovers_are_removed(export):
    export(gate(), "--with-runtime")
    runtime = Path("machines/_runtime")
    assert '"../_runtime/index.js"' in (FOLDER / "gate.g.ts").read_text()
    assert export(gate(), "--with-runtime", "--check").code == 0

    edit(runtime / "index.ts", "machineFromIr", "other")
    (runtime / "old.ts").write_text(HEADER)
    (runtime / "mine.ts").write_text("export {};")
    result = export(gate(), "--with-runtime", "--check")
    assert "index.ts is stale" in result.out
    assert "old.ts is left over" in result.out
    assert f"Renewed 2 files in {runtime}" in export(gate(), "--with-runtime").out
    assert [(runtime / name).exists() for name in ("old.ts", "mine.ts")] == [False, True]
