"""Converts the rules and reductions in a C# Trax IR to our expressions."""

from collections.abc import Iterator, Mapping

from trax_sm.ir.errors import IrError
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import JsonObject, Path

CONTEXT: Expression = ["var", "context"]
INPUT: Expression = ["var", "input"]

_READS = ("source", "field")
_RULE_KEYS = {
    **dict.fromkeys(("present", "absent", "nonEmpty"), _READS),
    **dict.fromkeys(("ofType", "arrayOf"), (*_READS, "type")),
    **dict.fromkeys(("compare", "count", "length"), (*_READS, "op", "value")),
    **dict.fromkeys(("all", "any"), ("rules",)),
    "oneOf": (*_READS, "values"),
    "boolEquals": (*_READS, "value"),
    "custom": ("name",),
}
_REDUCTION_KEYS = {"keep": (), "clear": (), "reset": (), "set": ("steps",), "custom": ("name",)}
_COMPARISONS = {"gt": "gt", "gte": "ge", "lt": "lt", "lte": "le", "eq": "eq"}


def lower_rule(rule: JsonObject, context: Expression, input: Expression, path: Path) -> Expression:
    """Converts a rule to a test that never raises. The rule reads `context` or `input`."""
    kind = _kind(rule, "rule", _RULE_KEYS, path)
    if kind == "custom":
        return ["customGuard", rule["name"], context, input]
    if kind in ("all", "any"):
        tests = [
            lower_rule(inner, context, input, (*path, "rules", at))
            for at, inner in enumerate(rule["rules"])
        ]
        if len(tests) < 2:
            return tests[0] if tests else kind == "all"
        return ["and" if kind == "all" else "or", *tests]
    owner, field = context if rule["source"] == "context" else input, rule["field"]
    if kind == "absent":
        return is_absent(owner, field)
    return ["and", ["contains", owner, field], *_tests(rule, ["get", owner, field])]


def is_absent(owner: Expression, field: str) -> Expression:
    return ["or", ["not", ["contains", owner, field]], ["eq", ["get", owner, field], None]]


def _tests(rule: JsonObject, value: Expression) -> list[Expression]:
    """What a rule asks of a field that is there. Each test makes the next one well typed."""
    match rule["rule"]:
        case "present":
            return [["ne", value, None]]
        case "ofType":
            return [["isType", value, rule["type"]]]
        case "nonEmpty":
            has_length = ["or", ["isType", value, "string"], ["isType", value, "array"]]
            return [has_length, ["gt", ["len", value], 0]]
        case "arrayOf":
            each = ["all", "item", value, ["isType", ["var", "item"], rule["type"]]]
            return [["isType", value, "array"], each]
        case "oneOf":
            return [["contains", ["const", rule["values"]], value]]
        case "boolEquals":
            return [["isType", value, "boolean"], ["eq", value, rule["value"]]]
    type_name, measure = {
        "compare": ("number", value),
        "count": ("array", ["len", value]),
        "length": ("string", ["utf16Length", value]),
    }[rule["rule"]]
    return [["isType", value, type_name], [_COMPARISONS[rule["op"]], measure, rule["value"]]]


def conjuncts(rule: JsonObject, path: Path) -> Iterator[tuple[JsonObject, Path]]:
    """The parts of an `all`, however deeply it nests. Any other rule is its own one part."""
    if _kind(rule, "rule", _RULE_KEYS, path) != "all":
        yield rule, path
        return
    for at, inner in enumerate(rule["rules"]):
        yield from conjuncts(inner, (*path, "rules", at))


def lower_reduction(reduction: JsonObject, initial: JsonObject, path: Path) -> Expression:
    """Converts a reduction to the expression for an edge's new context."""
    match _kind(reduction, "reduce", _REDUCTION_KEYS, path):
        case "clear":
            return ["object", {}]
        case "reset":
            return ["const", initial]
        case "set":
            fields = {step["field"]: _step_value(step["value"]) for step in reduction["steps"]}
            return ["merge", CONTEXT, ["object", fields]]
        case "custom":
            return ["customReducer", reduction["name"], CONTEXT, INPUT]
    return CONTEXT


def _step_value(source: JsonObject) -> Expression:
    if "const" in source:
        return ["const", source["const"]]
    return ["if", ["contains", INPUT, source["input"]], ["get", INPUT, source["input"]], None]


def _kind(node: JsonObject, tag: str, keys: Mapping[str, tuple[str, ...]], path: Path) -> str:
    """A node's kind, which its key `tag` names. Raises unless it has exactly that kind's keys."""
    kind: str = node[tag]
    if kind not in keys:
        raise IrError((*path, tag), f"{kind!r} is not one of {', '.join(sorted(keys))}.")
    if missing := [key for key in keys[kind] if key not in node]:
        raise IrError(path, f"{kind!r} needs the key {missing[0]!r}.")
    if extra := node.keys() - {tag, *keys[kind]}:
        raise IrError((*path, min(extra)), f"the key {min(extra)!r} means nothing to {kind!r}.")
    return kind
