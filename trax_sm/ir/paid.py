"""Says which snapshots may hold a derived value, such as a total, that was paid.

The engine, `trax-sm export` and `trax-sm check` all ask here, so that they agree.
"""

from collections.abc import Iterable

from trax_sm.ir.document import (
    Document,
    EdgeIr,
    current_state,
    reachable_states,
    reached_from,
    state_after,
    steps_from,
)
from trax_sm.ir.expressions import Expression
from trax_sm.ir.journeys import journeys_of


def states_after_effects(document: Document) -> set[str]:
    """The states that may hold what an effect, such as a payment, has settled.

    They are those that only an effect leads to, those after an effect from which only a reset leads
    back to it, and those just after an effect on a loop. The last two kinds cover a Paid state that
    a free order also reaches.
    """
    without_effects = reachable_states(document, lambda edge: "effect" not in edge)
    found = reachable_states(document, lambda _: True) - without_effects
    edges = [edge for edge in document["edges"] if not edge.get("reset")]
    forward = [(edge["from"], edge["to"]) for edge in edges]
    backward = [(target, source) for source, target in forward]
    for edge in edges:
        if "effect" in edge:
            found |= reached_from(edge["to"], forward) - reached_from(edge["from"], backward)
            found |= _until_the_approach(document, edge, forward)
    return found


def _until_the_approach(
    document: Document, effect: EdgeIr, links: Iterable[tuple[str, str]]
) -> set[str]:
    """The effect's target and the states after it, up to any that is on the way to the effect."""
    source, target = effect["from"], effect["to"]
    approach = reachable_states(
        document, lambda edge: edge["from"] != source and edge["to"] != target
    )
    if source not in approach or target in approach:
        return set()
    return reached_from(target, (link for link in links if link[1] not in approach))


def takes_todays_prices(document: Document, version: int, state: str) -> bool:
    """Whether the author has asked for an older snapshot's derived fields to be worked out anew.

    A journey's answers can still change, and its totals with them. Any other uncommitted state must
    be named by the newest step, since an older step was written before today's prices.
    """
    destination = current_state(document, version, state)
    if destination in document["committed"]:
        return False
    *older, newest = steps_from(document, version)
    for step in older:
        state = state_after(step, state)
    return destination in journeys_of(document) or state in newest["states"]


def is_protected(document: Document, version: int, state: str) -> bool:
    """Whether an older snapshot that is not committed must keep its derived values even so."""
    destination = current_state(document, version, state)
    return (
        destination not in document["committed"]
        and not takes_todays_prices(document, version, state)
        and destination in states_after_effects(document)
    )


def converts_nothing(reducer: Expression, field: str | None = None) -> bool:
    """Whether a move's reducer cannot have converted an amount, such as from pounds to pence.

    It may copy values, set constants and make text. It may also build a list's items anew, if the
    list stays in the `field` that it was stored in.
    """
    match reducer:
        case ["object", fields]:
            return all(converts_nothing(inner, name) for name, inner in fields.items())
        case ["map", _, ["get", _, name] as items, item]:
            return name == field and converts_nothing(items) and converts_nothing(item)
        case ["get" | "index", owner, _]:
            return converts_nothing(owner)
        case ["concat", *parts]:  # Without a string among its parts, it may be joining lists.
            return any(isinstance(part, str) for part in parts)
        case [operator, *_]:
            return operator in ("var", "const", "strip", "lower", "upper", "split")
    return True
