"""The `define` fixture, which runs a definition from a real source file."""

import importlib.util
import itertools
import sys
import textwrap

import pytest

PRELUDE = """\
import enum, math, random, re, uuid
from datetime import *
from decimal import Decimal
from typing import *
from pydantic import *
from zoneinfo import ZoneInfo
from trax_sm import *

class Line(BaseModel):
    sku: str
    quantity: int = 1

class Start(State):
    n: int = 0
    name: str = ""
    nickname: str | None = None
    plan: Literal["basic", "pro"] = "basic"
    day: date = date(2024, 1, 1)
    lines: list[Line] = []

class End(State): ...
class Go(Trigger): ...

class Enter(Trigger):
    amount: int

flow = MachineBuilder("m", initial=Start(), zone="UTC")
"""


@pytest.fixture
def define(tmp_path, monkeypatch):
    """Imports source, after a prelude with a builder named `flow`, from a file of its own."""
    numbers = itertools.count()

    def load(source, prelude=PRELUDE, encoding="utf-8", newline="\n"):
        path = tmp_path / f"definition_{next(numbers)}.py"
        path.write_text(prelude + textwrap.dedent(source), encoding=encoding, newline=newline)
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, path.stem, module)
        spec.loader.exec_module(module)
        return module

    return load
