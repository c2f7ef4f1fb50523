"""Converts, or "lowers", an IR of the C# Trax project to ours, as docs/upstream.md describes."""

from trax_sm.ir.document import DEFAULT_CORPUS_CLOCK, IR_FORMAT, Document, EdgeIr, RuleIr
from trax_sm.ir.errors import IrError
from trax_sm.ir.expressions import Expression, free_variables
from trax_sm.ir.schemas import Schema
from trax_sm.ir.upstream_rules import (
    CONTEXT,
    INPUT,
    conjuncts,
    is_absent,
    lower_reduction,
    lower_rule,
)
from trax_sm.ir.upstream_timers import lower_timer
from trax_sm.ir.values import JsonObject, Path

_SELF: Expression = ["var", "self"]


def is_upstream(document: JsonObject) -> bool:
    """Whether it is C# Trax's format. A broken file of ours must not be mistaken for one."""
    return "edges" not in document and ("irFormat" not in document or "transitions" in document)


def lower(source: JsonObject) -> Document:
    """Converts a document that has passed upstream.schema.json."""
    _check_owners(source)
    edges = [_edge(source, at) for at in range(len(source["transitions"]))]
    timers = [lower_timer(each, ("timers", at)) for at, each in enumerate(source.get("timers", ()))]
    triggers = [*source["triggers"], *(timer["trigger"] for timer in timers)]
    corpus = source.get("differential", {})
    return {
        "irFormat": IR_FORMAT,
        "id": source["id"],
        "version": source["version"],
        "autosave": True,
        "initial": {"state": source["initialState"], "context": source.get("initialContext", {})},
        "committed": source.get("committedStates", []),
        "states": {name: _state(source, name) for name in source["states"]},
        "triggers": {name: _trigger(source, name, edges) for name in triggers},
        "$defs": {},
        "edges": [*edges, *timers],
        "migrations": [],
        "corpus": {
            "now": DEFAULT_CORPUS_CLOCK,
            "samples": [
                {"trigger": trigger, "input": input}
                for trigger, inputs in corpus.get("samples", {}).items()
                for input in inputs
            ],
            "seeds": [
                {"state": state, "context": context}
                for state, context in corpus.get("seeds", {}).items()
            ],
        },
    }


def source_path(lowered: Document, path: Path) -> Path:
    """Where in the upstream file a fault of the lowered document was written."""
    match path:
        case ("initial", "state"):
            return ("initialState",)
        case ("initial", "context", *inner):
            return ("initialContext", *inner)
        case ("committed", at):
            return ("committedStates", at)
        case ("edges", int(at), *_) if "timer" in lowered["edges"][at]:
            return ("timers", sum("timer" in edge for edge in lowered["edges"][:at]))
        case ("edges", at, "guards", *_):
            return ("transitions", at, "guard")
        case ("edges", *inner):
            return ("transitions", *inner)
        case ("states" | "triggers" as section, name, *_):
            return ("context" if section == "states" else "inputs", name)
        case ("corpus", "seeds", int(at), _, *inner):
            return ("differential", "seeds", lowered["corpus"]["seeds"][at]["state"], *inner)
        case ("corpus", "samples", int(at), *_):
            return ("differential", "samples", lowered["corpus"]["samples"][at]["trigger"])
    return path


def _check_owners(source: JsonObject) -> None:
    """A schema under a misspelt name would otherwise leave the real one unchecked."""
    for section, kind in (("context", "state"), ("invariants", "state"), ("inputs", "trigger")):
        if unknown := source.get(section, {}).keys() - set(source[f"{kind}s"]):
            raise IrError((section, min(unknown)), f"{min(unknown)!r} is not a declared {kind}.")


def _state(source: JsonObject, name: str) -> Schema:
    schema: Schema = {"type": "object"}
    if name in source.get("context", {}):
        schema = _record(source["context"][name]["fields"], ("context", name, "fields"))
    if name in source.get("invariants", {}):
        for rule, path in conjuncts(source["invariants"][name], ("invariants", name)):
            test = lower_rule(rule, _SELF, ["object", {}], path)
            schema.setdefault("invariants", []).append(_invariant(test, rule.get("field")))
    return schema


def _trigger(source: JsonObject, name: str, edges: list[EdgeIr]) -> Schema:
    if name in source.get("inputs", {}):
        return _record(source["inputs"][name]["fields"], ("inputs", name, "fields"))
    is_read = any(
        "input" in free_variables(expression)
        for edge in edges
        if edge["trigger"] == name
        for expression in (edge["context"], *(guard["test"] for guard in edge["guards"]))
    )
    return {"type": "object"} if is_read else _record([], ())


def _record(fields: list[JsonObject], path: Path) -> Schema:
    properties: dict[str, Schema] = {}
    invariants = []
    for at, field in enumerate(fields):
        name = field["name"]
        if name in properties:
            raise IrError((*path, at, "name"), f"the field {name!r} is declared twice.")
        properties[name] = _field(field, (*path, at))
        for position, rule in enumerate(field.get("constraints", ())):
            # A constraint reads the object that holds the field, whichever source it names.
            test = lower_rule(rule, _SELF, _SELF, (*path, at, "constraints", position))
            if field.get("nullable"):
                test = ["or", is_absent(_SELF, name), test]
            invariants.append(_invariant(test, name))
    schema: Schema = {
        "type": "object",
        "properties": properties,
        "required": [field["name"] for field in fields if not field.get("nullable")],
        "additionalProperties": False,
    }
    return {**schema, "invariants": invariants} if invariants else schema


def _field(field: JsonObject, path: Path) -> Schema:
    schema: Schema = {"type": field["type"]}
    if "fields" in field:
        if field["type"] not in ("array", "object"):
            raise IrError((*path, "fields"), "only an object or an array has fields.")
        record = _record(field["fields"], (*path, "fields"))
        schema = {"type": "array", "items": record} if field["type"] == "array" else record
    schema.update({key: field[key] for key in ("minimum", "maximum", "enum") if key in field})
    if "format" in field:
        schema["format"] = field["format"].removesuffix("-offset")
    return {"anyOf": [schema, {"type": "null"}]} if field.get("nullable") else schema


def _invariant(test: Expression, field: str | None) -> RuleIr:
    if field is None:
        return {"test": test, "message": "These values are not allowed together."}
    return {"test": test, "message": "This value is not allowed.", "at": [field]}


def _edge(source: JsonObject, at: int) -> EdgeIr:
    transition, path = source["transitions"][at], ("transitions", at)
    reduction = transition.get("reduce", {"reduce": "keep"})
    edge: EdgeIr = {
        "from": transition["from"],
        "trigger": transition["trigger"],
        "to": transition["to"],
        "guards": _guards(transition, (*path, "guard")),
        "context": lower_reduction(reduction, source.get("initialContext", {}), (*path, "reduce")),
    }
    if reduction["reduce"] == "reset" and transition["to"] == source["initialState"]:
        edge["reset"] = True
    if "effect" in transition:
        edge["effect"] = {"name": transition["effect"]["keyPrefix"]}
    return edge


def _guards(transition: JsonObject, path: Path) -> list[RuleIr]:
    """One guard for each part of an `all`, so that only those on an effect's result wait for it."""
    if "guard" not in transition:
        return []
    message = transition.get("guardMessage", "That is not allowed now.")
    guards: list[RuleIr] = []
    for rule, at in conjuncts(transition["guard"], path):
        guards.append({"test": lower_rule(rule, CONTEXT, INPUT, at), "message": message})
        if rule.get("source") == "input":
            guards[-1]["at"] = [rule["field"]]
    return guards
