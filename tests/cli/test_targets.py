"""Loading what a TARGET names, and the errors for one that cannot be loaded."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.corpus.documents import gate
from trax_sm.cli.targets import load_object


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def flow(first_line="ID = 'gate'"):
    build = f"machine = Machine.from_ir({{**{gate()!r}, 'id': ID}})"
    return f"{first_line}\nfrom trax_sm import Machine\n{build}\n"


def exported():
    return sorted(path.name for path in Path("machines").iterdir())


def test_two_files_of_one_name_each_import_their_own_siblings(trax):
    for folder in ("a", "b"):
        write(f"{folder}/names.py", f"ID = {folder!r}")
        write(f"{folder}/flow.py", flow("from names import ID"))
    assert trax("export", "a/flow.py", "b/flow.py").code == 0
    assert exported() == ["a", "b"]


@pytest.mark.parametrize("target", ["shop/flow.py", "shop/flow.py:machine", "shop.flow:machine"])
@pytest.mark.parametrize("line", ["from .names import ID", "from shop.names import ID"])
def test_a_target_can_import_from_its_package(trax, target, line):
    write("shop/__init__.py", "")
    write("shop/names.py", "ID = 'shop'")
    write("shop/flow.py", flow(line))
    assert (trax("export", target).code, exported()) == (0, ["shop"])


def test_a_file_may_have_the_name_of_a_loaded_module(trax):
    write("json.py", flow())
    assert trax("export", "json.py").code == 0
    assert hasattr(sys.modules["json"], "loads")


def test_loads_any_object(trax):
    write("service.py", "class App:\n    port = 80")
    assert load_object("service:App.port") == load_object("service.py:App.port") == 80


def test_pyproject_names_the_targets_from_any_folder_under_it(trax, monkeypatch, tmp_path):
    write("src/flow.py", flow())
    settings = 'targets = ["src/flow.py"]\r\nout = "gen"\r\nts-out = "web"\r\nwith-runtime = true'
    Path("pyproject.toml").write_bytes(f"\ufeff[tool.trax-sm]\r\n{settings}".encode())
    monkeypatch.chdir("src")
    assert (trax("export").code, trax("replay").code) == (0, 0)
    for name in ("gen/gate/gate.ir.json", "web/gate/gate.g.ts", "web/_runtime/index.ts"):
        assert (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("files", "arguments", "code", "message"),
    [
        ({}, [], 2, "No target was given"),
        ({}, ["flow"], 2, "'flow' is not a target"),
        ({}, ["flow.py"], 2, "There is no file flow.py"),
        ({}, ["flow.ir.json"], 2, "There is no file flow.ir.json"),
        ({}, ["no.such:flow"], 2, "There is no module no.such"),
        ({}, [".flow:x"], 2, "neither a module's name nor a .py file"),
        ({}, ["flow:"], 2, "names no object"),
        ({}, ["--no-such-option"], 2, "No such option"),
        ({"flow.py": "x = 1"}, ["flow.py"], 2, "defines no machine"),
        ({"flow.py": "x = 1"}, ["flow:y"], 2, "flow has nothing called y"),
        ({"flow.py": "x = 1"}, ["flow:x"], 2, "not a Machine"),
        ({"flow.py": "\nx = ("}, ["flow.py"], 1, "flow.py:2: SyntaxError"),
        ({"flow.py": "import absent"}, ["flow:x"], 1, "flow.py:1: ModuleNotFoundError"),
        ({"flow.py": "import json\njson.loads('')"}, ["flow.py"], 1, "flow.py:2: JSONDecodeError"),
        ({"flow.py": "raise SystemExit(0)"}, ["flow.py"], 1, "SystemExit"),
        ({"flow.py": flow("ID = ''")}, ["flow.py"], 1, "The IR is broken at /id"),
        ({"f.ir.json": "{"}, ["f.ir.json"], 1, "f.ir.json: The IR is not JSON"),
        (
            {"a.py": flow(), "b.py": flow().replace("25", "26")},
            ["a.py", "b.py"],
            2,
            "Two different machines have the id 'gate'",
        ),
        ({"pyproject.toml": "[tool"}, [], 2, "not valid TOML"),
        ({"pyproject.toml": "[tool.trax-sm]\ntargets = 'a.py'"}, [], 2, "tool.trax-sm.targets"),
        ({"pyproject.toml": "[tool.trax-sm]\nts_out = 'web'"}, [], 2, "The settings are"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_without_a_traceback(trax, files, arguments, code, message):
    for path, text in files.items():
        write(path, text)
    result = trax("export", *arguments)
    assert result.code == code
    assert message in result.text


def test_a_commit_system_among_the_targets_is_passed_over_where_only_a_machine_will_do(trax):
    write("flow.py", flow())
    write("rules.py", "from trax_sm.commits import *\nshop = SystemBuilder('shop', []).build()")
    write("pyproject.toml", "[tool.trax-sm]\ntargets = ['rules.py', 'flow.py']")
    assert (trax("export").code, trax("replay").code) == (0, 0)
    assert trax("diagram").out.startswith("stateDiagram-v2")
    assert "rules.py defines no machine" in trax("diagram", "rules.py").text


def test_runs_as_a_module_and_prints_where_the_terminal_lacks_a_character(trax, monkeypatch):
    write("flow.py", flow().replace("Open", "\\u958b"))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [sys.executable, "-m", "trax_sm", "diagram", "flow.py"]
    result = subprocess.run(command, capture_output=True, check=True)
    assert 'state "\u958b" as s1'.encode() in result.stdout
