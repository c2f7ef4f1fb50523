"""Bringing a claimed snapshot up to a newer version without changing what it asks to be paid.

A migration works derived fields out again, and may reprice. Either would put another amount under a
key that the provider may already have seen. So a claim's numbers count as paid already: they change
only as the migration changes the edge's target, which a new unit does and a new price does not.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from trax_sm.engine import Snapshot
from trax_sm.engine.program import Program
from trax_sm.engine.results import Refusal
from trax_sm.ir.document import Document, Move
from trax_sm.ir.expressions import walk
from trax_sm.ir.values import Json, JsonObject

_SCALING = {"mul", "fmul", "div", "floorDiv"}


def migrate_claimed(program: Program, claimed: Snapshot, target: str) -> Snapshot:
    """Raises Refusal if it does not migrate, or if the unit of one of its numbers is in doubt."""
    snapshot = program.restore(asdict(claimed)).snapshot
    migrated = snapshot.context
    moves = list(_moves(program.document, claimed.version, target))
    converted = claimed.context
    for move in moves:
        # A field that the target only now gains says nothing of the claimed one's unit.
        gained = claimed.context.keys() - move["schema"].get("properties", {})
        converted = _convert(program, move, converted, leaving_out=gained)
    snapshot.context = _with_claimed_numbers(migrated, claimed.context | converted)
    in_doubt = any(snapshot.context[name] != migrated[name] for name in migrated.keys() - converted)
    if in_doubt and any(node[0] in _SCALING for move in moves for node in walk(move["context"])):
        raise Refusal(
            "version-mismatch",
            f"The migration rescales {target}, and changes a claimed number that it does not "
            f"convert there. Finish this effect with version {claimed.version} of {program.id}.",
        )
    return snapshot


def _moves(document: Document, version: int, state: str) -> Iterator[Move]:
    """What is done to a state on its way from that version to the current one."""
    steps = {step["from"]: step["states"] for step in document["migrations"]}
    for older in range(version, document["version"]):
        if move := steps[older].get(state):
            state = move["to"]
            yield move


def _convert(program: Program, move: Move, fields: JsonObject, leaving_out: set[str]) -> JsonObject:
    """As much of the target's new context as follows from these fields."""
    converted = {}
    match move["context"]:
        case ["object", dict(formulas)]:
            for name in formulas.keys() - leaving_out:
                with suppress(Exception):  # It needs more, such as the effect's result.
                    converted[name] = program.compiler.compile(formulas[name], ("context",))(fields)
    return converted


def _with_claimed_numbers(migrated: Any, claimed: Json) -> Any:
    if _is_number(migrated) and _is_number(claimed):
        return claimed
    if isinstance(migrated, dict) and isinstance(claimed, dict):
        return {key: _with_claimed_numbers(new, claimed.get(key)) for key, new in migrated.items()}
    if isinstance(migrated, list) and isinstance(claimed, list) and _line_up(migrated, claimed):
        return list(map(_with_claimed_numbers, migrated, claimed))
    return migrated


def _line_up(migrated: list[Json], claimed: list[Json]) -> bool:
    """Whether the items are the same ones in the same order, as far as their text can tell."""
    return len(migrated) == len(claimed) and all(
        new.get(key, text) == text
        for new, old in zip(migrated, claimed, strict=True)
        if isinstance(new, dict) and isinstance(old, dict)
        for key, text in old.items()
        if isinstance(text, str)
    )


def _is_number(value: Json) -> bool:
    return type(value) in (int, float)
