"""Writes `<id>.g.ts`, which holds a machine's types, its IR, and a function that builds it."""

import json
from collections import defaultdict
from collections.abc import Iterable

from trax_sm.codegen.browser_ir import without_server_rules
from trax_sm.codegen.ts_features import features_used
from trax_sm.codegen.ts_handlers import handlers_type
from trax_sm.codegen.ts_types import TypeWriter, literal, table, type_name, union
from trax_sm.engine import Machine
from trax_sm.engine.machine import program_of
from trax_sm.ir.committed import with_allowances
from trax_sm.ir.document import Document
from trax_sm.ir.journeys import journeys_of, pages_of, trigger_schemas

HEADER = "// Written by `trax-sm export`. Do not edit: the next export replaces this file.\n"
RUNTIME_PACKAGE = "@trax-sm/runtime"

_RUNTIME_TYPES = ("CustomGuard", "CustomReducer", "Json", "Machine", "NoInput", "Snapshot")
_OWN_TYPES = ("Spec", "State", "Trigger", "Context", "Input", "Snapshot", "Machine", "Handlers")

_JOURNEY_TYPES = ("Page", "Answer", "Progress")

_JOURNEY = """\
export type {name}Page = {name}Spec["pages"];

/** What a page takes. */
export type {name}Answer<P extends {name}Page> = {name}Spec["triggers"][P];

export type {name}Progress = MachineProgress<{name}Spec>;

"""

_MODULE = """\
{header}
import type {{ {imports} }} from {runtime};
import {{ {feature_imports} }} from {features_entry};

{aliases}export type {name}State = {states};

export type {name}Trigger = {triggers};

/** Each state's context, each trigger's input, and each effect's request. */
export type {name}Spec = {spec};

export type {name}Context<S extends {name}State> = {name}Spec["states"][S];

export type {name}Input<T extends {name}Trigger> = {name}Spec["triggers"][T];

/** Checking `state` narrows `context`. */
export type {name}Snapshot = Snapshot<{name}Spec>;

export type {name}Machine = Machine<{name}Spec>;

{journey}{handlers}\
/** Builds the machine. It holds no running state, so one is enough for a whole app. */
export function create{name}Machine({parameter}): {name}Machine {{
  return machineWithFeatures<{name}Spec>(ir, [{features}]{argument});
}}

// As text, because an object literal would give a key named __proto__ another meaning.
const ir =
  {ir};
"""


def typescript_module(machine: Machine, runtime: str = RUNTIME_PACKAGE) -> str:
    """The text of `<id>.g.ts`. `runtime` is the package, or the `index.js` of a copy of it."""
    # The types come from the document with its helper functions expanded, and the module embeds
    # the shorter one as it was written. Keys are sorted, so that their order changes nothing.
    document = without_server_rules(_sorted(program_of(machine).document))
    written = without_server_rules(_sorted(machine.ir))
    name = type_name(document["id"])
    own_types = (*_OWN_TYPES, *(_JOURNEY_TYPES if journeys_of(document) else ()))
    if any(name + own in _RUNTIME_TYPES for own in own_types):
        name = f"Flow{name}"
    taken = [*_RUNTIME_TYPES, "MachineProgress", *(name + own for own in own_types)]
    types = TypeWriter(document["$defs"], taken)
    journey = ""
    if journeys_of(document):
        journey = _JOURNEY.format(name=name)
        types.imported("Progress as MachineProgress")
    spec = _spec(document, types)
    handlers = handlers_type(document, types, name)
    features = features_used(written)
    return _MODULE.format(
        header=HEADER,
        imports=", ".join(sorted({"Machine", "Snapshot", *types.imports})),
        runtime=literal(runtime),
        feature_imports=", ".join(sorted([*features, "machineWithFeatures"])),
        features_entry=literal(_features_entry(runtime)),
        features=", ".join(features),
        aliases="".join(f"{alias}\n\n" for alias in types.aliases),
        name=name,
        states=_names(document["states"]),
        triggers=_names(trigger_schemas(document)),
        spec=spec,
        journey=journey,
        handlers=handlers and f"export type {name}Handlers = {handlers};\n\n",
        parameter=handlers and f"handlers: {name}Handlers",
        argument=handlers and ", handlers",
        ir=_embedded(written),
    )


def _features_entry(runtime: str) -> str:
    """Where the features are: an entry point of the package, or a folder of its copied sources."""
    if runtime.endswith("/index.js"):
        return f"{runtime.removesuffix('/index.js')}/features/index.js"
    return f"{runtime}/features"


def _sorted(document: object) -> Document:
    copy: Document = json.loads(json.dumps(document, sort_keys=True))
    return copy


def _names(names: Iterable[str]) -> str:
    return union(map(literal, names))


def _spec(document: Document, types: TypeWriter) -> str:
    """The machine's `Spec`, which is the one type parameter of the engine, client and hook."""
    states = {name: types.context(with_allowances(document, name)) for name in document["states"]}
    pages = {
        page["name"]: types.answer(document["states"][state]["properties"][page["name"]])
        for state in journeys_of(document)
        for _, page in pages_of(document, state)
    }
    sections = [section["name"] for each in journeys_of(document).values() for section in each]
    triggers = {name: types.input(schema) for name, schema in document["triggers"].items()}
    requests = defaultdict(list)
    for edge in document["edges"]:
        if "effect" in edge:
            requests[edge["trigger"]].append(types.input(edge["effect"].get("request")))
    return table(
        {
            "id": literal(document["id"]),
            "states": table(states),
            "triggers": table(pages | triggers),
            "effects": table({trigger: union(texts) for trigger, texts in requests.items()}),
            **({"pages": _names(pages), "sections": _names(sections)} if pages else {}),
        }
    )


def _embedded(document: Document) -> str:
    """A string literal of the IR.

    It is ASCII and holds no "<", so it is also safe in a page's own script element.
    """
    text = json.dumps(document, separators=(",", ":"))
    escaped = text.replace("\\", "\\\\").replace("'", "\\'").replace("<", "\\x3c")
    return f"'{escaped}'"
