"""Generated modules, judged by the real compiler and run by Node."""

import json
import subprocess
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import pytest

from tests.corpus.documents import CONTEXT, INPUT, INTEGER, STRING, closed, document, edge, gate
from trax_sm import Machine, MachineBuilder, Snapshot, State, Trigger, custom_guard
from trax_sm.codegen.runtime_sources import runtime_sources
from trax_sm.codegen.typescript import typescript_module

ROOT = Path(__file__).parents[2]
HOSTILE = [
    *("__proto__", "constructor", "toString", "class", "new", "default", "2", "10", "a-b", " "),
    *("*/", "a\nb", "a\u2028b", "\"'`${x}\\", "</script>", "{name}", "\U0001f600"),
]
DEFINITIONS = ["string", "Record", "Json", "JSON", "Object", "9", "_", "__proto__", "FlowNoSpec"]


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


@cache
def hostile():
    values = {name: name for name in HOSTILE}
    schema = closed({name: {"type": "string", "enum": HOSTILE} for name in HOSTILE})
    guards = [["customGuard", name, CONTEXT, INPUT] for name in HOSTILE]
    edges = [edge(name, name, name, *guards, context=INPUT) for name in HOSTILE]
    edges[1]["effect"] = {"name": "*/", "request": closed({n: ref(n) for n in DEFINITIONS})}
    edges[2]["guards"][0]["test"] = ["not", guards[0]]  # Not called directly, so not typed.
    edges[0]["guards"][0]["message"] = "".join(HOSTILE)
    named = dict.fromkeys(HOSTILE, schema)
    ir = document("no", named, named, edges, values)
    ir["$defs"] = {name: closed({"n": {**INTEGER, "default": 1}}) for name in DEFINITIONS}
    return Machine.from_ir(ir, dict.fromkeys(HOSTILE, lambda *_: True))


def shop():
    count = {**INTEGER, "derived": ["len", ["get", ["var", "self"], "lines"]]}
    payment = {"anyOf": [ref("Card"), ref("Cash"), {"type": "null"}], "discriminator": "kind"}
    lines = {"type": "array", "items": ref("Line")}
    ir = document(
        "web-shop",
        {
            "Empty": closed(),
            "Cart": closed({"lines": lines, "count": count}),
            "Paid": closed({"payment": payment}),
        },
        {
            "Fill": closed({"lines": lines, "count": count}),
            "Clear": closed(),
            "Note": closed({"text": {**STRING, "default": ""}}),
            "Tag": closed(
                {
                    "scores": {"type": "object", "additionalProperties": INTEGER},
                    "marks": {"type": "array", "items": {"type": ["string", "null"]}},
                    "extra": {},
                    "open": {"type": "object", "properties": {"n": INTEGER}},
                }
            ),
            "Pay": closed({"payment": payment}),
        },
        [
            edge("Empty", "Fill", "Cart", context=["customReducer", "price", CONTEXT, INPUT]),
            edge(
                *("Cart", "Pay", "Paid", ["customGuard", "luhn", CONTEXT, INPUT]),
                effect={"name": "charge", "request": closed({"token": STRING})},
            ),
        ],
    )
    ir["$defs"] = {
        "Line": closed({"sku": {"enum": ["book", "pen"]}, "quantity": {**INTEGER, "default": 1}}),
        "Card": closed({"kind": {**STRING, "const": "card"}, "last4": STRING}),
        "Cash": closed({"kind": {**STRING, "const": "cash"}}),
    }
    return Machine.from_ir(ir, {"luhn": lambda *_: True}, {"price": lambda _, input: input})


class Waiting(State):
    since: datetime | None = None


class Approved(State):
    bonus: int


class Queued(State): ...


class Approve(Trigger):
    code: str


class Lapse(Trigger): ...


class Retry(Approve): ...


def is_staff(code):
    return code.strip() == "staff-7431" or code.startswith("boss-")


def is_plausible(code):
    return len(code.strip()) > 3 and not code.startswith("public-")


def approval():
    flow = MachineBuilder("approval", initial=Waiting())
    staff = flow.on(Waiting, Approve).when(lambda _, a: is_staff(a.code), "Staff alone.")
    staff.when(custom_guard("on_duty", lambda *_: True), "No.").server_only().to(
        Approved, bonus=8642
    )
    flow.on(Waiting, Approve).when(lambda _, a: is_plausible(a.code), "Too short.").to(Queued)
    flow.on(Queued, Retry).when(lambda _, r: is_plausible(r.code), "Too short.").to(Waiting)
    flow.on(Queued, Retry).when(lambda _, r: is_staff(r.code), "No.").server_only().to(Waiting)
    lapse = flow.on(Waiting, Lapse).at(
        lambda w: w.since + timedelta(days=9753) if w.since else None
    )
    lapse.to(Queued)
    flow.samples(Approve(code="staff-7431"), Approve(code="please"), Retry(code="again"))
    return flow.build()


def run(*command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """A project with the runtime's sources, and no package at all, built with our strictness."""
    folder = tmp_path_factory.mktemp("project")
    files = {Path("_runtime", path): text for path, text in runtime_sources().items()}
    bare = Machine.from_ir(document("2nd", {"Only": {"type": "object"}}, {}, []))
    for machine in (hostile(), shop(), Machine.from_ir(gate()), bare, approval()):
        files[Path(f"{machine.id}.g.ts")] = typescript_module(machine, "./_runtime/index.js")
    files[Path("uses.ts")] = Path(__file__).with_name("uses.ts.txt").read_text()
    files[Path("package.json")] = '{"type": "module"}'
    options = {"noEmit": False, "outDir": "dist", "rootDir": ".", "types": []}
    config = {"extends": str(ROOT / "tsconfig.json"), "compilerOptions": options}
    files[Path("tsconfig.json")] = json.dumps({**config, "include": ["*.ts", "_runtime/testing"]})
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
    run(ROOT / "node_modules/.bin/tsc", folder=folder)
    return folder


def evaluate(folder, script):
    return run("node", "--input-type=module", "-e", script, folder=folder / "dist")


def test_right_uses_compile_and_run_and_wrong_ones_do_not_compile(compiled):
    script = "import { filled } from './uses.js'; console.log(JSON.stringify(filled.snapshot))"
    context = json.loads(evaluate(compiled, script))["context"]
    assert context == {"lines": [{"sku": "pen", "quantity": 1}], "count": 1}


def test_hostile_names_compile_and_give_pythons_wire(compiled):
    script = f"""
        import {{ createFlowNoMachine }} from './no.g.js';
        const names = {json.dumps(HOSTILE)};
        const customGuards = Object.fromEntries(names.map((name) => [name, () => true]));
        const machine = createFlowNoMachine({{ customGuards }});
        const input = Object.fromEntries(names.map((name, at) => [name, names.at(at - 1)]));
        const result = machine.advance(machine.initial(), '__proto__', input);
        console.log(machine.serialize(result.snapshot));
    """
    machine = hostile()
    input = {name: HOSTILE[at - 1] for at, name in enumerate(HOSTILE)}
    after = machine.advance(machine.initial(), "__proto__", input).snapshot
    assert evaluate(compiled, script) == machine.serialize(after) + "\n"


def test_the_rules_of_server_only_edges_stay_out_of_the_module():
    machine = approval()
    assert machine.ir["functions"].keys() == {"is_staff", "is_plausible"}
    module, whole = typescript_module(machine), json.dumps(machine.ir)
    for secret in ("staff-7431", "is_staff", "Staff alone", "on_duty", "8642", "9753"):
        assert (secret in whole, secret in module) == (True, False)
    assert "public-" in module
    assert machine.schema_hash in module


def test_a_replay_passes_over_just_the_cases_that_need_a_withheld_rule(compiled):
    waiting = {"machine": "approval", "version": 1, "state": "Waiting", "context": {"since": None}}
    queued = {**waiting, "state": "Queued", "context": {}}
    machine, cases = approval(), []
    for given, trigger, code in [
        (waiting, "Approve", "staff-7431"),
        (waiting, "Approve", "please"),
        (queued, "Retry", "again"),  # Only this edge comes before any that is server-only.
    ]:
        after = machine.advance(Snapshot(**given), trigger, {"code": code}).snapshot
        expect = {"outcome": "transitioned", "wire": machine.serialize(after)}
        when = {"trigger": trigger, "input": {"code": code}}
        cases.append({"given": given, "when": when, "expect": expect})
    lapsed = machine.serialize(machine.advance(machine.initial(), "Lapse").snapshot)
    expect = {"outcome": "transitioned", "wire": lapsed}
    cases.append({"given": waiting, "when": {"trigger": "Lapse"}, "expect": expect})
    # The module lacks this trigger's schema too, so it cannot judge the input.
    when = {"trigger": "Lapse", "input": {"unknown": 1}}
    cases.append({"given": waiting, "when": when, "expect": {"outcome": "rejected"}})
    script = f"""
        import {{ replayDifferential }} from './_runtime/testing/index.js';
        import {{ createApprovalMachine }} from './approval.g.js';
        console.log(replayDifferential(createApprovalMachine(), {json.dumps({"cases": cases})}));
    """
    assert evaluate(compiled, script) == "1\n"


def test_a_module_is_ascii_and_leaves_the_corpus_out():
    assert typescript_module(hostile()).isascii()
    assert "samples" not in typescript_module(Machine.from_ir(gate()))


def test_the_order_of_an_irs_keys_changes_nothing():
    resorted = Machine.from_ir(json.dumps(gate(), sort_keys=True))
    assert typescript_module(resorted) == typescript_module(Machine.from_ir(gate()))
