"""Describes stored fields for `trax_shape`, and checks that a new declaration fits their values."""

from collections.abc import Iterator

from trax_sm.commits.model import ShapeModel
from trax_sm.commits.storage.tables import Table
from trax_sm.ir.patterns import alternatives
from trax_sm.ir.schemas import Definitions, Schema, resolve, types_of
from trax_sm.ir.values import Json, JsonObject

# These keywords govern how a value is taken in, so changing one does not affect stored values.
_NOT_STORED = {"default", "discriminator", "input", "inputNames", "invariants", "required"}


def describe(shape: ShapeModel, definitions: Definitions) -> JsonObject:
    """The column kind and the self-contained schema of each of a shape's fields."""
    described = {}
    for name, field in shape.fields.items():
        described[name] = {"kind": field.kind, "optional": field.optional}
        if field.target:
            described[name]["target"] = field.target
        else:
            described[name]["schema"] = _inlined(shape.schema["properties"][name], definitions)
    return described


def _inlined(schema: Schema, definitions: Definitions) -> JsonObject:
    found = {k: v for k, v in resolve(schema, definitions).items() if k not in _NOT_STORED}
    if "const" in found:
        found["enum"] = [found.pop("const")]
    if "anyOf" in found:
        found["anyOf"] = [_inlined(branch, definitions) for branch in found["anyOf"]]
    if found.get("additionalProperties") is False:
        fields = found.get("properties", {})
        found["properties"] = {name: _inlined(fields[name], definitions) for name in fields}
    for key in ("items", "additionalProperties"):
        if isinstance(found.get(key), dict):
            found[key] = _inlined(found[key], definitions)
    return found


def differences(table: Table, old: JsonObject, new: JsonObject) -> Iterator[str]:
    """The reasons why records that were stored under the `old` fields may not fit the `new`."""
    for name in old | new:
        field = f"{table.shape.name}.{name}"
        if name not in new:
            yield f"{field} is stored, but is no longer declared."
        elif name not in old:
            if not table.columns[name].nullable and table.default(name) is None:
                yield f"{field} is new, and has no default for the records that are stored."
        elif (was := _column(old[name])) != (now := _column(new[name])):
            yield f"{field} is stored as {was}, but is declared as {now}."
        elif not _admits(new[name].get("schema", {}), old[name].get("schema", {})):
            yield f"{field} no longer admits every value that it may have been stored with."


def _column(field: JsonObject) -> str:
    kind: str = field.get("target") or field["kind"]
    return f"optional {kind}" if field["optional"] and kind != "json" else kind


def _admits(new: JsonObject, old: JsonObject) -> bool:
    """True only if every value of the old schema is a value of the new. In doubt, it is false."""
    return all(
        any(all(_follows(key, wide, narrow) for key in wide) for wide in new.get("anyOf", [new]))
        for narrow in old.get("anyOf", [old])
    )


def _follows(keyword: str, new: JsonObject, old: JsonObject) -> bool:
    """Whether every value of the old schema satisfies this keyword of the new."""
    if keyword not in old:
        # Calling a number money restricts nothing. A change of currency is refused below.
        return keyword == "money"
    wanted: Json = new[keyword]
    known: Json = old[keyword]
    if keyword == "type":
        return set(types_of(old)) <= set(types_of(new))
    if keyword == "enum":
        return all(choice in wanted for choice in known)
    if keyword == "pattern":
        return set(alternatives(known)) <= set(alternatives(wanted))
    if keyword in ("earliest", "latest") and new["format"] != "date-time":
        return bool(wanted <= known if keyword == "earliest" else wanted >= known)
    if keyword == "properties":
        return wanted.keys() == known.keys() and all(_admits(wanted[k], known[k]) for k in known)
    if isinstance(wanted, dict) and isinstance(known, dict):
        return _admits(wanted, known)
    if keyword.startswith(("min", "exclusiveMin")):
        return bool(wanted <= known)
    if keyword.startswith(("max", "exclusiveMax")):
        return bool(wanted >= known)
    return bool(wanted == known)
