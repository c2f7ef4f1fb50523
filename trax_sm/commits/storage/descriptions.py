"""What `trax_shape` says of a stored field, and whether a declaration still fits its values."""

from collections.abc import Iterator

from trax_sm.commits.model import ShapeModel
from trax_sm.commits.storage.tables import Table
from trax_sm.ir.patterns import alternatives
from trax_sm.ir.schemas import Definitions, Schema, resolve, types_of
from trax_sm.ir.values import Json, JsonObject

# They say how a value is taken in, not what is stored. An invariant is like a never in this.
_NOT_STORED = {"default", "discriminator", "input", "inputNames", "invariants", "required"}


def describe(shape: ShapeModel, definitions: Definitions) -> JsonObject:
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
    """What keeps records that were stored as `old` describes from being read as `new` does."""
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
    """True only if each value of the old schema is one of the new."""
    return all(
        any(all(_follows(key, wide, narrow) for key in wide) for wide in new.get("anyOf", [new]))
        for narrow in old.get("anyOf", [old])
    )


def _follows(keyword: str, new: JsonObject, old: JsonObject) -> bool:
    if keyword not in old:
        return keyword == "money"  # It tests nothing, though another currency is another amount.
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
