"""The same calls in both engines, with the TypeScript one in a long-lived Node process.

A call is {canonical}, {rehydrate}, {progress, now} or {snapshot, trigger, input, now},
with JSON held as text.
"""

import json
import subprocess
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from tests.conformance.runner import outcome, progress_of
from trax_sm import Snapshot, canonical_json
from trax_sm.codegen.ts_features import features_used
from trax_sm.ir.values import adopt_number

RUNTIME = Path(__file__).parents[2] / "ts-runtime/dist"


def in_python(machine, call):
    if "canonical" in call:
        return {"wire": canonical_json(json.loads(call["canonical"]))}
    if "rehydrate" in call:
        return outcome(machine, machine.rehydrate(call["rehydrate"]))
    if "progress" in call:
        return progress_of(machine, _snapshot(call["progress"]), call["now"])
    snapshot = _snapshot(call["snapshot"])
    input, now = json.loads(call["input"]), datetime.fromisoformat(call["now"])
    return outcome(machine, machine.advance(snapshot, call["trigger"], input, now))


def in_python_from_text(machine, call):
    """As `in_python`, but by `advance_stored` wherever the snapshot rehydrates as it stands."""
    read = machine.rehydrate(call["snapshot"]) if "snapshot" in call else None
    if not (read and read.ok and read.snapshot == _snapshot(call["snapshot"])):
        return in_python(machine, call)
    input, now = json.loads(call["input"]), datetime.fromisoformat(call["now"])
    return outcome(machine, machine.advance_stored(call["snapshot"], call["trigger"], input, now))


def _snapshot(wire):
    """The engine's own snapshots hold 100000000000000000000 as a float."""
    return Snapshot(**json.loads(wire, parse_int=lambda text: adopt_number(float(text))))


@contextmanager
def node_engine(runtime=RUNTIME):
    """Gives `in_node(ir, calls)`, which returns the outcome of each call."""
    command = ["node", Path(__file__).with_suffix(".mjs"), (runtime / "index.js").as_uri()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def in_node(ir, calls):
            request = {"ir": ir, "featureNames": features_used(ir), "calls": calls}
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            if not (line := process.stdout.readline()):
                raise RuntimeError("Node has stopped. Has `npm run build` been run?")
            return json.loads(line)

        yield in_node
