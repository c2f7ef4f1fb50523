"""Helpers that read the subset of JSON Schema in which contexts and inputs are described."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from trax_sm.ir.expressions import Expression, fields_read, free_variables
from trax_sm.ir.values import Path, wire_order

Schema: TypeAlias = dict[str, Any]
Definitions: TypeAlias = dict[str, Schema]

REF_PREFIX = "#/$defs/"
NO_FIELDS: Schema = {"type": "object", "additionalProperties": False}


def resolve(schema: Schema, definitions: Definitions) -> Schema:
    """The schema that a `$ref` names; any other schema is itself."""
    return definitions[schema["$ref"].removeprefix(REF_PREFIX)] if "$ref" in schema else schema


def types_of(schema: Schema) -> list[str]:
    """The names under `type`; none when the schema does not limit the type."""
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def fields_of(schema: Schema) -> dict[str, Schema]:
    """An object's fields in declared order: the required ones, then the rest in wire order."""
    properties = schema.get("properties", {})
    names = [*schema.get("required", ()), *wire_order(properties)]
    return {name: properties.get(name, {}) for name in names}


def tags_of(branch: Schema, tag: str | None) -> list[Any]:
    """The values of the field `tag` that choose this branch of a union."""
    field = branch.get("properties", {}).get(tag, {})
    return [field["const"]] if "const" in field else field.get("enum", [])


def subschemas(schema: Schema) -> Iterator[tuple[Path, Schema]]:
    """The schemas written directly inside this one."""
    for name, field in schema.get("properties", {}).items():
        yield ("properties", name), field
    for position, branch in enumerate(schema.get("anyOf", ())):
        yield ("anyOf", position), branch
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            yield (keyword,), schema[keyword]


def reachable(schema: Schema, definitions: Definitions) -> Iterator[Schema]:
    """This schema and every one under it, through references too, each once."""
    seen = {id(schema)}
    waiting = [schema]
    while waiting:
        current = waiting.pop()
        yield current
        for inner in (resolve(current, definitions), *(sub for _, sub in subschemas(current))):
            if id(inner) not in seen:
                seen.add(id(inner))
                waiting.append(inner)


def expressions_in(schema: Schema) -> Iterator[tuple[Path, Expression]]:
    """The formula and the invariants written on this schema itself."""
    if "derived" in schema:
        yield ("derived",), schema["derived"]
    for position, invariant in enumerate(schema.get("invariants", ())):
        yield ("invariants", position, "test"), invariant["test"]


def fields_of_self(test: Expression) -> list[str] | None:
    """The fields that an invariant reads, sorted, or None if it uses `self` whole."""
    names = fields_read(test, "self")
    return None if names is None else sorted(names)


def reads_clock(schema: Schema, definitions: Definitions) -> bool:
    """Whether an invariant or a formula in this schema, at any depth, reads `now`."""
    return any(
        "now" in free_variables(expression)
        for inner in reachable(schema, definitions)
        for _, expression in expressions_in(inner)
    )


def tests_on_entry(schema: Schema) -> set[str]:
    """The tests under `input` that have no counterpart for a stored value."""
    return set(schema.get("input", ())) & {"past", "future", "pattern"} - schema.keys()


def input_reads_clock(schema: Schema, definitions: Definitions) -> bool:
    """As `reads_clock`, for a value that is entered, whose dates may have to be past or future."""
    return reads_clock(schema, definitions) or any(
        inner.get("input", {}).keys() & {"past", "future"}
        for inner in reachable(schema, definitions)
    )


def fields_at(schema: Schema, path: Sequence[str], definitions: Definitions) -> list[Schema]:
    """The fields that a path of names leads to, through lists and each branch of a union."""
    if not path:
        return [schema]
    schema = resolve(schema, definitions)
    if path[0] in schema.get("properties", {}):
        return fields_at(schema["properties"][path[0]], path[1:], definitions)
    inside = schema.get("anyOf") or ([schema["items"]] if "items" in schema else [])
    return [field for inner in inside for field in fields_at(inner, path, definitions)]
