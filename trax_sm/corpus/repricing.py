"""Finds a changed formula that would rewrite an amount which may already have been paid.

Only the author knows whether an effect was a payment, so the author must say what such a change is
meant to do.
"""

from collections.abc import Iterator

from trax_sm.corpus.losses import Loss, automatic_migration
from trax_sm.ir.document import (
    Document,
    current_state,
    reachable_states,
    states_after_effects,
    steps_from,
)
from trax_sm.ir.journeys import journeys_of
from trax_sm.ir.schemas import Definitions, Schema, fields_of, resolve
from trax_sm.ir.values import Json


def find_repricings(old: Document, new: Document) -> list[Loss]:
    """A loss for each state in which a new formula would change a value that is settled."""
    return [*_after_effects(old, new), *_through_earlier_steps(old, new)]


def _after_effects(old: Document, new: Document) -> Iterator[Loss]:
    """The uncommitted states that follow an effect, and that the new step does not name."""
    version = old["version"]
    before_any_effect = reachable_states(old, lambda edge: "effect" not in edge)
    before_any_effect -= states_after_effects(old)
    for state in old["states"]:
        if state in before_any_effect or not _is_worked_out_again(new, version, state):
            continue
        destination = current_state(new, version, state)
        if changed := _changed_fields(old, state, new, destination):
            yield Loss(
                f"{state} follows an effect, and its {changed} would be worked out again, "
                "by a new formula.",
                f"To keep what was paid, list {destination} in committed. To change it, name the "
                f"state with step.state(...) in the step from version {version}.",
            )


def _through_earlier_steps(old: Document, new: Document) -> Iterator[Loss]:
    """The committed states that an earlier step names.

    Such a step works the derived fields out again by today's formulas, since the IR keeps no
    others. So a new formula would reach every snapshot that has yet to go through that step.
    """
    version = old["version"]
    if version >= new["version"]:
        return
    last_named_at = {
        current_state(old, step["from"], state): step["from"]
        for step in steps_from(new, 1)
        if step["from"] < version
        for state in step["states"]
    }
    for state, earlier in last_named_at.items():
        if state not in old["states"] or automatic_migration(new, version, state) is None:
            continue
        destination = current_state(new, version, state)
        if destination not in new["committed"]:
            continue
        if changed := _changed_fields(old, state, new, destination):
            yield Loss(
                f"A {destination} of version {earlier} would have its {changed} worked out again, "
                "by a new formula, since the step from that version names the state.",
                "Run trax-sm drafts upgrade with the release that is live. Then delete that step, "
                "any before it, and their cases in migration.json.",
            )


def _changed_fields(old: Document, state: str, new: Document, destination: str) -> str:
    """The names of the derived fields whose formula has changed, joined by commas."""
    before = _formulas(old["states"][state], old["$defs"])
    after = _formulas(new["states"][destination], new["$defs"])
    return ", ".join(name for name in before if after.get(name, before[name]) != before[name])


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
