"""Checks the rules of an IR document that its JSON Schema, ir.schema.json, cannot state."""

from collections.abc import Container

from trax_sm.ir.autosave_checks import check_saved_fields
from trax_sm.ir.document import Document, is_plain
from trax_sm.ir.errors import IrError
from trax_sm.ir.expression_checks import check_expression
from trax_sm.ir.expressions import EDGE_VARIABLES
from trax_sm.ir.journey_checks import check_journeys
from trax_sm.ir.journeys import trigger_schemas
from trax_sm.ir.schema_checks import check_definitions, check_schema
from trax_sm.ir.schemas import Schema, reads_clock
from trax_sm.ir.timer_checks import check_timers
from trax_sm.ir.values import Path
from trax_sm.ir.zones import is_zone

_EDGE_SCOPE = frozenset(EDGE_VARIABLES)


def check_document(document: Document) -> None:
    """Raises IrError at the first fault of a document that has the right shape."""
    check_definitions(document["$defs"])
    for name, schema in document["states"].items():
        _check_context_schema(document, schema, ("states", name))
    for name, schema in document["triggers"].items():
        _check_root_schema(document, schema, ("triggers", name))
    if "zone" in document and not is_zone(document["zone"]):
        raise IrError(("zone",), f"{document['zone']!r} is not an IANA time zone.")
    check_journeys(document)
    _check_names(document)
    _check_edges(document)
    _check_effect_targets(document)
    check_timers(document)
    check_saved_fields(document)
    _check_migrations(document)


def _check_root_schema(document: Document, schema: Schema, path: Path) -> None:
    check_schema(schema, document["$defs"], path)
    if schema.get("type") != "object":
        raise IrError(path, 'a context or an input must have "type": "object".')


def _check_context_schema(document: Document, schema: Schema, path: Path) -> None:
    _check_root_schema(document, schema, path)
    if reads_clock(schema, document["$defs"]):
        raise IrError(path, "a state's invariants may not read the clock.")


def _check_declared(name: str, declared: Container[str], kind: str, path: Path) -> None:
    if name not in declared:
        raise IrError(path, f"{name!r} is not a declared {kind}.")


def _check_names(document: Document) -> None:
    states, triggers, corpus = document["states"], document["triggers"], document["corpus"]
    _check_declared(document["initial"]["state"], states, "state", ("initial", "state"))
    for at, name in enumerate(document["committed"]):
        _check_declared(name, states, "state", ("committed", at))
    for at, edge in enumerate(document["edges"]):
        _check_declared(edge["from"], states, "state", ("edges", at, "from"))
        _check_declared(edge["trigger"], triggers, "trigger", ("edges", at, "trigger"))
        _check_declared(edge["to"], states, "state", ("edges", at, "to"))
    for at, seed in enumerate(corpus["seeds"]):
        _check_declared(seed["state"], states, "state", ("corpus", "seeds", at, "state"))
    with_pages = trigger_schemas(document)
    for at, sample in enumerate(corpus["samples"]):
        path = ("corpus", "samples", at, "trigger")
        _check_declared(sample["trigger"], with_pages, "trigger", path)


def _check_edges(document: Document) -> None:
    for at, edge in enumerate(document["edges"]):
        for position, guard in enumerate(edge["guards"]):
            path = ("edges", at, "guards", position, "test")
            check_expression(guard["test"], _EDGE_SCOPE, path)
        check_expression(edge["context"], _EDGE_SCOPE, ("edges", at, "context"))
        if edge.get("keeps") and not (
            {edge["from"], edge["to"]} <= set(document["committed"])
            and "properties" in document["states"][edge["to"]]
        ):
            problem = "only an edge between committed states with fields can keep any."
            raise IrError(("edges", at, "keeps"), problem)
        if "effect" in edge and "request" in edge["effect"]:
            request = edge["effect"]["request"]
            _check_root_schema(document, request, ("edges", at, "effect", "request"))


def _check_effect_targets(document: Document) -> None:
    """A state such as Paid must not be reachable without the effect that it stands for."""
    effects = {edge["to"]: edge["effect"]["name"] for edge in document["edges"] if "effect" in edge}
    for at, edge in enumerate(document["edges"]):
        source, target = edge["from"], edge["to"]
        if is_plain(edge) and target in effects and source != target:
            raise IrError(
                ("edges", at),
                f"{target} is the target of the effect {effects[target]!r}, but this edge enters "
                f"it from {source} without any effect.",
                "Lead one of the two edges to a state of its own, or make this one server-only.",
            )


def _check_migrations(document: Document) -> None:
    declared = set()
    for at, step in enumerate(document["migrations"]):
        version = step["from"]
        if version >= document["version"]:
            problem = f"no step can start at version {version}, as it is not an earlier one."
            remedy = f"Raise the machine's version to {version + 1}, or drop the step."
            raise IrError(("migrations", at, "from"), problem, remedy)
        if version in declared:
            problem = f"the step from version {version} is declared twice."
            raise IrError(("migrations", at, "from"), problem, "Join the two into one.")
        declared.add(version)
        for name, move in step["states"].items():
            path = ("migrations", at, "states", name)
            _check_context_schema(document, move["schema"], (*path, "schema"))
            check_expression(move["context"], frozenset({"context"}), (*path, "context"))
    _check_migration_targets(document)


def _check_migration_targets(document: Document) -> None:
    """A step must lead to a state that a later step moves on, or that is current."""
    understood = set(document["states"])
    steps = sorted(enumerate(document["migrations"]), key=lambda pair: -pair[1]["from"])
    for at, step in steps:
        reopens = step.get("reopens", {})
        targets: dict[Path, str] = {("reopens", name): to for name, to in reopens.items()}
        targets |= {("states", name, "to"): move["to"] for name, move in step["states"].items()}
        for path, target in targets.items():
            if target not in understood:
                raise IrError(
                    ("migrations", at, *path),
                    f"{target!r} is neither a current state nor one that a later step moves.",
                    "Lead to a current state, or name this one in the next step.",
                )
        understood.update(step["states"], reopens)
