"""Fixtures that run `trax-sm` in a temporary folder."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from trax_sm.cli import main


@pytest.fixture
def trax(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in an empty folder. A traceback would fail the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, text=out + err)

    yield run
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def export(trax):
    """Exports a hand-written IR to machines/<id>/."""

    def run(ir, *options):
        Path("source.ir.json").write_text(json.dumps(ir))
        return trax("export", "source.ir.json", *options)

    return run
