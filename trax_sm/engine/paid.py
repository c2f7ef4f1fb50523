"""Keeps a machine migration from changing a derived value, such as a total, that was paid."""

from trax_sm.engine.results import Refusal
from trax_sm.engine.unknowns import may_belong
from trax_sm.engine.validation import FullCheck, Mode, has_formula, validate
from trax_sm.engine.validators import refuse_issues
from trax_sm.ir.document import Document, EdgeIr, reachable_states, states_after_effects
from trax_sm.ir.expressions import Expression
from trax_sm.ir.schemas import Schema, fields_of
from trax_sm.ir.values import Json, JsonObject


def states_that_may_be_paid(document: Document) -> set[str]:
    """The states that follow an effect, including those on a loop that leads back to it."""
    effects = (edge for edge in document["edges"] if "effect" in edge and not edge.get("reset"))
    return states_after_effects(document).union(*(_past(document, edge) for edge in effects))


def _past(document: Document, effect: EdgeIr) -> set[str]:
    """The effect's target and the states after it, up to any that is on the way to the effect."""
    source, target = effect["from"], effect["to"]
    before = reachable_states(
        document, lambda edge: edge["from"] != source and edge["to"] != target
    )
    if source not in before or target in before:
        return set()
    from_target: Document = {**document, "initial": {"state": target, "context": {}}}
    return reachable_states(
        from_target, lambda edge: not edge.get("reset") and edge["to"] not in before
    )


def only_copies(reducer: Expression) -> bool:
    """Whether a move's reducer computes nothing, and so cannot have converted an amount."""
    match reducer:
        case ["object", fields]:
            return all(map(only_copies, fields.values()))
        case ["get", owner, _]:
            return only_copies(owner)
    return not isinstance(reducer, list) or reducer[0] in ("var", "const")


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
        message = f"This release would change the stored {name}, which may have been paid."
        raise Refusal("invalid-context", message, tuple(issues))
    refuse_issues("invalid-context", issues)
