"""Checks that a schema stays inside the subset of JSON Schema that the engines run."""

from datetime import date, datetime, time
from graphlib import CycleError, TopologicalSorter

from trax_sm.ir.errors import IrError
from trax_sm.ir.expression_checks import check_expression
from trax_sm.ir.expressions import Expression, children
from trax_sm.ir.patterns import pattern_fault
from trax_sm.ir.schemas import (
    REF_PREFIX,
    Definitions,
    Schema,
    expressions_in,
    fields_of,
    fields_of_self,
    resolve,
    subschemas,
    tags_of,
    types_of,
)
from trax_sm.ir.values import MAX_DEPTH, Path
from trax_sm.ir.zones import is_zone

_MOMENTS: dict[str, type[date | time]] = {"date": date, "date-time": datetime, "time": time}
_UPLOAD_FIELDS = {"id", "name", "size", "type", "sha256"}
_FIELD_KEYWORDS = {"default", "derived"}


def check_definitions(definitions: Definitions) -> None:
    """Checks each schema in `$defs`, and that none contains itself or nests too deeply."""
    for name, schema in definitions.items():
        if schema.get("type") != "object":
            raise IrError(("$defs", name), 'a definition must have "type": "object".')
    for name, schema in definitions.items():
        check_schema(schema, definitions, ("$defs", name))
    graph = {name: _references(schema) for name, schema in definitions.items()}
    heights: dict[str, int] = {}
    try:
        for name in TopologicalSorter(graph).static_order():
            heights[name] = _height(definitions[name], heights)
            if heights[name] > MAX_DEPTH:
                raise IrError(("$defs", name), f"schemas are nested more than {MAX_DEPTH} deep.")
    except CycleError as cycle:
        raise IrError(("$defs", cycle.args[1][0]), "a definition may not contain itself.") from None


def _references(schema: Schema) -> set[str]:
    if "$ref" in schema:
        return {schema["$ref"].removeprefix(REF_PREFIX)}
    return {name for _, inner in subschemas(schema) for name in _references(inner)}


def _height(schema: Schema, heights: dict[str, int]) -> int:
    if "$ref" in schema:
        return heights[schema["$ref"].removeprefix(REF_PREFIX)]
    return 1 + max((_height(inner, heights) for _, inner in subschemas(schema)), default=0)


def check_schema(schema: Schema, definitions: Definitions, path: Path, field: bool = False) -> None:
    """Raises IrError at the first fault. Pass `field` for the schema of a required field."""
    if not field and (misplaced := _FIELD_KEYWORDS & schema.keys()):
        raise IrError((*path, min(misplaced)), "this keyword belongs on a required field.")
    if "$ref" in schema:
        _check_alone(schema, {"$ref"}, path)
        if schema["$ref"].removeprefix(REF_PREFIX) not in definitions:
            raise IrError((*path, "$ref"), f"there is no definition {schema['$ref']!r}.")
    _check_keywords(schema, path)
    if "input" in schema:
        _check_input_rules(schema, (*path, "input"))
    for steps, expression in expressions_in(schema):
        scope = {"self"} if steps == ("derived",) else {"self", "now"}
        check_expression(expression, frozenset(scope), (*path, *steps))
    required = set(schema.get("required", ()))
    for steps, inner in subschemas(schema):
        is_field = steps[0] == "properties" and steps[1] in required
        check_schema(inner, definitions, (*path, *steps), is_field)
    _check_formulas(schema, path)
    _check_reads(schema, path)
    if "anyOf" in schema:
        _check_alone(schema, {"anyOf", "discriminator"}, path)
        _check_branches(schema, definitions, path)


def _check_pattern(owner: Schema, path: Path) -> None:
    if "pattern" in owner and (fault := pattern_fault(owner["pattern"])):
        raise IrError((*path, "pattern"), fault)


def _check_keywords(schema: Schema, path: Path) -> None:
    _check_pattern(schema, path)
    if "uniqueItems" in schema and "enum" not in schema.get("items", {}):
        raise IrError((*path, "uniqueItems"), "this keyword needs items with an enum.")
    if "money" in schema and schema.get("type") != "integer":
        raise IrError((*path, "money"), "this keyword belongs on an integer.")
    if "upload" in schema and set(schema.get("required", ())) != _UPLOAD_FIELDS:
        problem = "this keyword belongs on an object with an id, name, size, type and sha256."
        raise IrError((*path, "upload"), problem)
    if names := schema.get("inputNames"):
        given = {name for name, field in fields_of(schema).items() if "derived" not in field}
        others = set(names.values()) - fields_of(schema).keys()
        if not names.keys() <= given & set(schema.get("required", ())) or len(others) < len(names):
            raise IrError((*path, "inputNames"), "each must give a required field a new name.")
    for bound in sorted(schema.keys() & {"earliest", "latest"}):
        if not _is_written_as(schema["format"], schema[bound]):
            raise IrError((*path, bound), "this must be a date, time or date-time, as `format` is.")


def _is_written_as(format_: str, text: str) -> bool:
    """Whether it is a moment of that format, just as Python writes one."""
    try:
        moment = _MOMENTS[format_].fromisoformat(text)
    except (KeyError, ValueError):
        return False
    has_offset = getattr(moment, "tzinfo", None) is not None
    return moment.isoformat() == text and has_offset == (format_ == "date-time")


def _check_input_rules(schema: Schema, path: Path) -> None:
    rules = schema["input"]
    _check_pattern(rules, path)
    if schema["type"] == "array" and "uniqueItems" in schema and rules == {"normalize": True}:
        return
    if schema["type"] != "string" or schema.keys() & {"const", "enum"}:
        raise IrError(path, "this keyword belongs on free text, or as `normalize` on a set.")
    if "normalize" in rules and schema.get("format") not in ("email", "phone", "time", "url"):
        raise IrError((*path, "normalize"), "the format has no normal form.")
    for rule in sorted(rules.keys() & {"past", "future"}):
        if schema.get("format") != "date" or not is_zone(rules[rule]):
            raise IrError((*path, rule), "this belongs on a date, and names a time zone.")


def _check_reads(schema: Schema, path: Path) -> None:
    """Checks each invariant's `reads`. One that read more could be run on invalid fields."""
    for position, rule in enumerate(schema.get("invariants", ())):
        if "reads" in rule and fields_of_self(rule["test"]) != sorted(rule["reads"]):
            problem = "these are not the fields that the test reads."
            raise IrError((*path, "invariants", position, "reads"), problem)


def _check_formulas(schema: Schema, path: Path) -> None:
    """Refuses a formula that reads a derived field of its own object, which may not be ready."""
    fields = schema.get("properties", {})
    formulas = {name: field["derived"] for name, field in fields.items() if "derived" in field}
    for name, formula in formulas.items():
        if read := _own_fields(formula) & formulas.keys():
            problem = f"the formula reads the derived field {min(read)!r} of its own object."
            remedy = "Write that field's formula in its place."
            raise IrError((*path, "properties", name, "derived"), problem, remedy)


def _own_fields(node: Expression) -> set[str]:
    match node:
        case ["get", ["var", "self"], name]:
            return {name}
    return {
        name for _, child, bound in children(node) if bound != "self" for name in _own_fields(child)
    }


def _check_alone(schema: Schema, keywords: set[str], path: Path) -> None:
    """Refuses any keyword beside these, but for `default` and `derived`."""
    if others := schema.keys() - keywords - _FIELD_KEYWORDS:
        raise IrError((*path, min(others)), f"this keyword may not stand beside {min(keywords)}.")


def _check_branches(schema: Schema, definitions: Definitions, path: Path) -> None:
    """At most one branch may fit a value, so that it is clear whose issues to report."""
    tag = schema.get("discriminator")
    taken: set[tuple[str, object]] = set()
    for position, written in enumerate(schema["anyOf"]):
        at, branch = (*path, "anyOf", position), resolve(written, definitions)
        claims: set[tuple[str, object]] = {
            ("number" if name == "integer" else name, None) for name in types_of(branch)
        }
        if not claims:
            raise IrError(at, "a branch must state its type.")
        if tag is not None and ("object", None) in claims:
            claims.remove(("object", None))
            claims.update(("object", value) for value in _tag_values(branch, tag, at))
        if claims & taken:
            raise IrError(at, "branches must differ in their type or their discriminator.")
        taken |= claims


def _tag_values(branch: Schema, tag: str, path: Path) -> list[object]:
    values: list[object] = tags_of(branch, tag)
    if tag not in branch.get("required", ()) or not values:
        raise IrError(path, f"the branch must require {tag!r}, with a const or an enum.")
    return values
