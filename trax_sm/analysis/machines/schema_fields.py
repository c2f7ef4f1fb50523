"""Finds the fields that a state's own rules read, and leaves other fields out of its schema."""

from collections.abc import Iterable

from trax_sm.ir.expressions import fields_read
from trax_sm.ir.schemas import Schema, fields_of


def fields_in_rules(schema: Schema) -> set[str]:
    """The fields that an object's own formulas and invariants read."""
    fields = fields_of(schema)
    rules = [rule["test"] for rule in schema.get("invariants", ())]
    rules += [field["derived"] for field in fields.values() if "derived" in field]
    read = fields_read(["list", *rules], "self")
    return set(fields) if read is None else read


def without_fields(schema: Schema, names: Iterable[str]) -> Schema:
    """A copy of an object's schema that has none of these fields."""
    if not (gone := set(names)):
        return dict(schema)
    return {
        **schema,
        "properties": {name: f for name, f in schema["properties"].items() if name not in gone},
        "required": [name for name in schema.get("required", ()) if name not in gone],
    }
