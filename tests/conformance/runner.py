"""Runs a conformance case through the public API, as conformance/README.md describes."""

import json
import math
from datetime import datetime
from functools import cache
from pathlib import Path

from trax_sm import Machine, Snapshot, canonical_json

FOLDER = Path(__file__).parents[2] / "conformance"
MODES = ["stored", "fresh", "input"]
FREE = {"type": "object"}

_BASE = (FOLDER / "base.ir.json").read_text("utf-8")


def _raise(context, input):
    raise RuntimeError("on purpose")


def _scribble(context, input):
    context.clear()
    input.clear()
    return {}


HANDLERS = {
    "echo": lambda context, input: input["value"],
    "pair": lambda context, input: {"context": context, "input": input},
    "nan": lambda context, input: {"value": math.nan},
    "raise": _raise,
    "scribble": _scribble,
}


@cache
def topics():
    paths = sorted((FOLDER / "cases").glob("*.json"))
    return {path.stem: json.loads(path.read_text("utf-8")) for path in paths}


def document(**keys):
    """The base IR, with these keys replaced."""
    return {**json.loads(_BASE), **keys}


def machine_with(**keys):
    return _machine(json.dumps(document(**keys)))


@cache
def _machine(text):
    return Machine.from_ir(text, *handlers_for(text))


def handlers_for(text):
    """None unless the IR names one, since the engine takes its quickest route only without them."""
    return (HANDLERS, HANDLERS) if '["custom' in text else (None, None)


def record(fields, **keywords):
    closed = {"type": "object", "additionalProperties": False}
    return {**closed, "properties": fields, "required": list(fields), **keywords}


def edge(trigger, context, to="Free", guards=(), **flags):
    ends = {"from": "Free", "trigger": trigger, "to": to}
    return {**ends, "guards": list(guards), "context": context, **flags}


def wire(state, context):
    return f'{{"machine":"m","version":1,"state":"{state}","context":{context}}}'


def outcome(machine, result):
    """All of a result that is contract."""
    if result.ok:
        set_aside = {"setAside": canonical_json(result.set_aside)} if result.set_aside else {}
        return {"wire": machine.serialize(result.snapshot), **set_aside}
    issues = [[issue.code, *issue.path] for issue in result.issues]
    return {"code": result.code, "issues": issues} if issues else {"code": result.code}


def progress_of(machine, snapshot, now):
    """All of a snapshot's progress that is contract."""
    progress = machine.progress(snapshot, datetime.fromisoformat(now) if now else None)

    def issue_path(page):
        return page.issue.path if page.issue else ()

    return {
        "next": progress.next,
        "complete": progress.complete,
        "sections": [[each.name, each.status, *each.pages] for each in progress.sections],
        "pages": [
            [progress.before(name), name, progress.after(name), page.status, *issue_path(page)]
            for name, page in progress.pages.items()
        ],
    }


def evaluator(expression):
    edges = [edge("Go", ["object", {"value": expression}])]
    return machine_with(triggers={"Go": FREE}, edges=edges)


def checker(schema, definitions):
    holder = record({"value": schema})
    return machine_with(
        states={"Free": FREE, "Checked": holder},
        triggers={"fresh": FREE, "input": holder},
        edges=[edge("fresh", ["var", "input"], "Checked"), edge("input", ["var", "input"])],
        **{"$defs": definitions},
    )


def check(machine, mode, text):
    """The outcome of giving a checker this JSON text as its value."""
    context = f'{{"value":{text}}}'
    if mode == "stored":
        return outcome(machine, machine.rehydrate(wire("Checked", context)))
    return outcome(machine, machine.advance(machine.initial(), mode, json.loads(context)))


def comparisons(topic, case):
    """Each (actual, expected) pair that the case gives."""
    expect = case["expect"]
    if "canonical" in case:
        yield canonical_json(_parse(case["canonical"])), _join(expect["value"])
    elif "evaluate" in case:
        machine = evaluator(case["evaluate"])
        yield _advance(machine, machine.initial(), "Go", case), _held(expect, "Free")
    elif "check" in case:
        machine = checker(case["schema"], case.get("$defs", {}))
        for mode in case.get("modes", MODES):
            yield (mode, check(machine, mode, _join(case["check"]))), (mode, _checked(expect, mode))
    else:
        yield _operate(machine_with(**topic["machines"][case["machine"]]), case), _joined(expect)


def _operate(machine, case):
    if "rehydrate" in case:
        return outcome(machine, machine.rehydrate(_join(case["rehydrate"])))
    if "triggers" in case:
        return {"names": machine.triggers(_snapshot(case["triggers"]))}
    if "progress" in case:
        return {"progress": progress_of(machine, _snapshot(case["progress"]), case.get("now"))}
    call = case["advance"]
    return _advance(machine, _snapshot(call["snapshot"]), call["trigger"], call)


def _advance(machine, snapshot, trigger, call):
    input = _parse(call.get("input", "null"))
    now = datetime.fromisoformat(call["now"]) if "now" in call else None
    result = machine.advance(snapshot, trigger, input, now)
    assert machine.can(snapshot, trigger, input, now) == result.ok
    return outcome(machine, result)


def _checked(expect, mode):
    if "issues" not in expect:
        return _held(expect, "Free" if mode == "input" else "Checked")
    issues = [[code, "value", *path] for code, *path in expect["issues"]]
    return {"code": "guard-failed" if mode == "input" else "invalid-context", "issues": issues}


def _held(expect, state):
    if "value" not in expect:
        return expect
    return {"wire": wire(state, f'{{"value":{_join(expect["value"])}}}')}


def _joined(expect):
    return {**expect, "wire": _join(expect["wire"])} if "wire" in expect else expect


def _snapshot(text):
    fields = _parse(text)
    if not isinstance(fields, dict):
        return fields
    return Snapshot(*map(fields.get, ("machine", "version", "state", "context")))


def _parse(text):
    return json.loads(_join(text))


def _join(text):
    if isinstance(text, str):
        return text
    return "".join(p if isinstance(p, str) else p["repeat"] * p["times"] for p in text)
