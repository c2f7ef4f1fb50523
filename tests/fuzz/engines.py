"""Runs random machines in both engines, each with and without its fast path."""

import json
import shutil
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest import mock

from tests.fuzz.difference import Difference
from tests.fuzz.journeys import RandomJourney
from tests.fuzz.machines import RandomMachine
from tests.fuzz.node import RUNTIME, in_python, in_python_from_text, node_engine
from trax_sm import Machine
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.fastpath import GIVE_UP, FastPath
from trax_sm.engine.machine import Authored

_NO_OTHERS = "--sources 0 --models 0"
KINDS = {"machines": RandomMachine, "journeys": RandomJourney}


def compare_engines(others, seed, numbers, cases, kind="machines"):
    """Counts outcomes by operation and code. A machine follows from the seed and its number."""
    counts = Counter()
    sizes = " ".join(f"--{each} {int(each == kind)}" for each in KINDS)
    for number in numbers:
        subject = KINDS[kind](Random(f"{seed}/{number}"))
        calls, outcomes = zip(*subject.calls(cases), strict=True)
        theirs = [run(subject, calls) for run in others.values()]
        for call, ours, *rest in zip(calls, outcomes, *theirs, strict=True):
            if any(outcome != ours for outcome in rest):
                raise Difference.of(
                    f"--seed {seed} --first {number} {sizes} --cases {cases} {_NO_OTHERS}",
                    ir=subject.ir,
                    call=call,
                    python=ours,
                    **dict(zip(others, rest, strict=True)),
                )
            operation = next(
                (name for name in ("rehydrate", "progress") if name in call), "advance"
            )
            counts[operation, ours.get("code", "set aside" if "setAside" in ours else "ok")] += 1
    return counts


@contextmanager
def other_engines():
    """By name, what Python's outcomes are compared with. Each takes a RandomMachine and calls."""
    with node_engine() as usual, _slow_runtime() as runtime, node_engine(runtime) as in_full:
        yield {
            "python_in_full": _python_in_full,
            "python_from_text": _python_from_text,
            "node": lambda subject, calls: usual(subject.ir, calls),
            "node_in_full": lambda subject, calls: in_full(subject.ir, calls),
        }


def _python_from_text(subject, calls):
    return [in_python_from_text(subject.machine, call) for call in calls]


def _python_in_full(subject, calls):
    with mock.patch.object(FastPath, "write", lambda *_, **__: [GIVE_UP]):
        # Not from_ir, whose check of the document's shape would be a third of all the work.
        machine = Machine(subject.machine.ir, Compiler(*subject.handlers), Authored())
    return [in_python(machine, call) for call in calls]


@contextmanager
def _slow_runtime():
    """A copy of the TypeScript runtime whose fast path always gives up."""
    with TemporaryDirectory() as name:
        folder = Path(shutil.copytree(RUNTIME, name, dirs_exist_ok=True))
        (folder / "package.json").write_text(json.dumps({"type": "module"}))
        (folder / "engine/fastpath.js").write_text("export function fastCheckOf() { throw null; }")
        yield folder
