"""Finds a changed formula that would rewrite an amount which may already have been paid.

Only the author knows whether an effect was a payment, so the author must say what such a change is
meant to do.
"""

from trax_sm.corpus.losses import Loss, automatic_migration
from trax_sm.ir.document import Document, current_state, reachable_states, states_after_effects
from trax_sm.ir.journeys import journeys_of
from trax_sm.ir.schemas import Definitions, Schema, fields_of, resolve
from trax_sm.ir.values import Json


def find_repricings(old: Document, new: Document) -> list[Loss]:
    """A loss for each state after an effect whose derived fields a new formula would change."""
    version, found = old["version"], []
    before_any_effect = reachable_states(old, lambda edge: "effect" not in edge)
    before_any_effect -= states_after_effects(old)
    for state, schema in old["states"].items():
        if state in before_any_effect or not _is_worked_out_again(new, version, state):
            continue
        destination = current_state(new, version, state)
        before = _formulas(schema, old["$defs"])
        after = _formulas(new["states"][destination], new["$defs"])
        if changed := [name for name in before if after.get(name, before[name]) != before[name]]:
            problem = (
                f"{state} follows an effect, and its {', '.join(changed)} would be worked out "
                "again, by a new formula."
            )
            remedy = (
                f"To keep what was paid, list {destination} in committed. To change it, name the "
                f"state with step.state(...) in the step from version {version}."
            )
            found.append(Loss(problem, remedy))
    return found


def _is_worked_out_again(new: Document, version: int, state: str) -> bool:
    """Whether opening an old snapshot of the state works out its derived fields anew.

    A journey does not count, since its answers can still change, and its totals with them.
    """
    if (migration := automatic_migration(new, version, state)) is None:
        return False
    state, _ = migration
    is_open = state not in new["committed"] and state not in journeys_of(new)
    return version < new["version"] and state in new["states"] and is_open


def _formulas(schema: Schema, definitions: Definitions, path: str = "") -> dict[str, list[Json]]:
    """The formulas at any depth, by their dotted names. A union may have several for one name."""
    found = {path: [schema["derived"]]} if "derived" in schema else {}
    schema = resolve(schema, definitions)
    inner = [(f"{path}.{name}".removeprefix("."), each) for name, each in fields_of(schema).items()]
    unnamed = [*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")]
    inner += [(path, each) for each in unnamed if isinstance(each, dict)]
    for name, each in inner:
        for dotted, formulas in _formulas(each, definitions, name).items():
            found.setdefault(dotted, []).extend(formulas)
    return found
