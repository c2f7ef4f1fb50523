"""Finds a changed formula that would rewrite an amount which may already have been paid.

Only the author knows whether an effect was a payment, so the author must say what such a change is
meant to do.
"""

from collections.abc import Iterator

from trax_sm.corpus.losses import Loss
from trax_sm.corpus.stored_values import MoveTrace, Names, fields_within
from trax_sm.ir.document import (
    Document,
    Move,
    current_state,
    reachable_states,
    state_after,
    steps_from,
)
from trax_sm.ir.expressions import fields_read
from trax_sm.ir.paid import (
    converts_nothing,
    is_protected,
    states_after_effects,
    takes_todays_prices,
)
from trax_sm.ir.schemas import Definitions, Schema, fields_of
from trax_sm.ir.values import Json


def find_repricings(old: Document, new: Document) -> list[Loss]:
    """A loss for each state in which a value that is settled may not stay as it was stored."""
    if not steps_from(new, old["version"]):
        return []
    searches = (_after_effects, _beside_computed_fields, _out_of_place, _through_earlier_steps)
    return [loss for search in searches for loss in search(old, new)]


def _after_effects(old: Document, new: Document) -> Iterator[Loss]:
    """The uncommitted states that follow an effect, and that the newest step does not name."""
    version = old["version"]
    before_any_effect = reachable_states(old, lambda edge: "effect" not in edge)
    before_any_effect -= states_after_effects(old)
    for state, destination in _destinations(old, new).items():
        if destination in new["committed"] or takes_todays_prices(new, version, state):
            continue
        if state in before_any_effect and not is_protected(new, version, state):
            continue
        if changed := _repriced_fields(old, state, new, destination):
            yield Loss(
                f"{state} follows an effect, and its {_listed(changed)} would be worked out again, "
                "by a new formula.",
                f"To keep what was paid, list {destination} in committed. To change it, name the "
                f"state with step.state(...) in the step from version {new['version'] - 1}.",
            )


def _beside_computed_fields(old: Document, new: Document) -> Iterator[Loss]:
    """The committed states whose stored values a new step makes the engine verify, and refuse."""
    for state, destination in _destinations(old, new).items():
        moves = _moves(new, old["version"], state)
        if destination not in new["committed"] or not moves:
            continue
        changed = _repriced_fields(old, state, new, destination)
        if changed and not converts_nothing(moves[-1]["context"]):
            yield Loss(
                f"The formula of {_listed(changed)} has changed, so a stored {state} would be "
                "refused, since the step that names it computes a field.",
                f"Declare what was paid as a plain field in {destination}, so that the step copies "
                "the stored value.",
            )


def _out_of_place(old: Document, new: Document) -> Iterator[Loss]:
    """The settled states in which a new step drops one derived value, and works out another.

    That is how a rename looks. It is refused even at the same price, since a snapshot may have been
    committed at an earlier one, or be opened at a later one.
    """
    version = old["version"]
    for state, destination in _destinations(old, new).items():
        if destination not in new["committed"] and not is_protected(new, version, state):
            continue
        derived = list(_formulas(old["states"][state], old["$defs"]))
        for trace in _traces(new, version, state):
            dropped = [path for path in derived if trace.drops(path)]
            if dropped and trace.worked_out:
                yield Loss(
                    f"A {state} would lose its stored {_listed(dropped)}, which may have been "
                    f"paid, and have its {_listed(sorted(trace.worked_out))} worked out by "
                    "today's formula.",
                    "Keep the field's name and place. Or declare it as a plain field in "
                    f"{destination}, and copy the stored value to it in the step. If the two are "
                    "unrelated, export one change before you make the other, in the next version.",
                )
                break


def _through_earlier_steps(old: Document, new: Document) -> Iterator[Loss]:
    """The committed states whose older snapshots could not keep their values under a new formula.

    The IR holds only today's formulas. So if an earlier step may convert an amount, the engine
    refuses each snapshot that they do not fit. If it may have renamed a derived field, they
    reprice that field.
    """
    destinations = _destinations(old, new)
    for step in steps_from(new, 1):
        earlier = step["from"]
        for named, move in step["states"].items() if earlier < old["version"] else ():
            state = current_state(old, earlier, named)
            destination = destinations.get(state)
            if destination not in new["committed"] or _moves(new, old["version"], state):
                continue
            changed = _changed_fields(old, state, new, destination)
            if converts_nothing(move["context"]):
                trace = next(_traces(new, earlier, named))
                stored = (path for path, _ in fields_within(move["schema"], new["$defs"]))
                renamed = trace.worked_out if any(map(trace.drops, stored)) else set()
                changed = [path for path in changed if path in renamed]
                outcome = "be repriced, since the step from that version may have renamed it"
            else:
                outcome = "be refused, since the step from that version computes a field"
            if changed:
                yield Loss(
                    f"The formula of {_listed(changed)} has changed, so a {destination} of version "
                    f"{earlier} would {outcome}.",
                    "Run trax-sm drafts upgrade with the release that is live. Then delete that "
                    "step, any before it, and their cases in migration.json.",
                )


def _destinations(old: Document, new: Document) -> dict[str, str]:
    """The state that each old one opens as, if it still opens as any."""
    found = {state: current_state(new, old["version"], state) for state in old["states"]}
    return {state: each for state, each in found.items() if each in new["states"]}


def _moves(document: Document, version: int, state: str) -> list[Move]:
    """The moves that a snapshot of this version and state goes through, in order."""
    moves = []
    for step in steps_from(document, version):
        if state in step["states"]:
            moves.append(step["states"][state])
        state = state_after(step, state)
    return moves


def _traces(document: Document, version: int, state: str) -> Iterator[MoveTrace]:
    """Traces each of those moves, as far as the schema that next reads its result."""
    moves = _moves(document, version, state)
    final = document["states"][current_state(document, version, state)]
    readers = [*(move["schema"] for move in moves[1:]), final]
    for move, reader in zip(moves, readers, strict=False):
        yield MoveTrace(move, reader, document["$defs"])


def _repriced_fields(old: Document, state: str, new: Document, destination: str) -> list[Names]:
    """The derived fields whose formula has changed, while no move has changed what it reads.

    Any other formula may only have followed a rename or a new unit, which its text cannot show.
    """
    moves, fields = _moves(new, old["version"], state), fields_of(new["states"][destination])

    def reads_what_was_stored(path: Names) -> bool:
        formula = fields.get(path[0], {}).get("derived")
        names = {path[0]} if formula is None else fields_read(formula, "self")
        return all(_copies(move, names) for move in moves)

    return list(filter(reads_what_was_stored, _changed_fields(old, state, new, destination)))


def _copies(move: Move, names: set[str] | None) -> bool:
    """Whether the move gives these fields, or all if there are no names, their stored values."""
    match move["context"]:
        case ["object", fields]:
            wanted = fields if names is None else names
            return all(fields.get(name) == ["get", ["var", "context"], name] for name in wanted)
    return bool(move["context"] == ["var", "context"])


def _changed_fields(old: Document, state: str, new: Document, destination: str) -> list[Names]:
    """The derived fields whose formula has changed."""
    before = _formulas(old["states"][state], old["$defs"])
    after = _formulas(new["states"][destination], new["$defs"])
    return [path for path in before if after.get(path, before[path]) != before[path]]


def _formulas(schema: Schema, definitions: Definitions) -> dict[Names, list[Json]]:
    """The formulas at any depth, by their paths. A union may have several for one path."""
    found: dict[Names, list[Json]] = {}
    for path, field in fields_within(schema, definitions):
        if "derived" in field:
            found.setdefault(path, []).append(field["derived"])
    return found


def _listed(paths: list[Names]) -> str:
    return ", ".join(map(".".join, paths))
