"""Keeps a machine migration from changing a derived value, such as a total, that was paid."""

from trax_sm.engine.results import Refusal
from trax_sm.engine.unknowns import may_belong
from trax_sm.engine.validation import FullCheck, Mode, has_formula, validate
from trax_sm.engine.validators import refuse_issues
from trax_sm.ir.schemas import Schema, fields_of
from trax_sm.ir.values import Json, JsonObject

MAY_HAVE_BEEN_PAID = "which may have been paid."


def with_stored_derived(value: Json, stored: Json, schema: Schema) -> Json:
    """The value, with each derived field that it lacks taken from the same place in `stored`.

    A reducer leaves derived fields out. The schema must have no references.
    """
    if "anyOf" in schema:
        tag = schema.get("discriminator")
        schema = next((each for each in schema["anyOf"] if may_belong(value, each, tag)), {})
    if isinstance(value, list) and isinstance(stored, list) and len(value) == len(stored):
        item = schema.get("items", {})
        return [with_stored_derived(*pair, item) for pair in zip(value, stored, strict=True)]
    if not (isinstance(value, dict) and isinstance(stored, dict)):
        return value
    fields, extra = fields_of(schema), schema.get("additionalProperties") or {}
    derived = {
        name: stored[name] for name in fields if name in stored and has_formula(fields[name])
    }
    return derived | {
        name: with_stored_derived(inner, stored.get(name), fields.get(name, extra))
        for name, inner in value.items()
    }


def refuse_repricing(check: FullCheck, context: JsonObject) -> None:
    """Raises Refusal if today's formulas do not give the derived values that the context holds."""
    issues = validate(check, context, Mode.STORED, None)
    if issues and issues[0].code == "derived":
        name = ".".join(part for part in issues[0].path if isinstance(part, str))
        message = f"This release would change the stored {name}, {MAY_HAVE_BEEN_PAID}"
        raise Refusal("invalid-context", message, tuple(issues))
    refuse_issues("invalid-context", issues)
