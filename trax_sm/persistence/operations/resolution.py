"""Settles an effect by hand, once an operator has asked the provider what happened to it."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from trax_sm.engine import Machine, Rejected
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.releases import Release, by_id
from trax_sm.persistence.effects.claims import read_claim, sql
from trax_sm.persistence.effects.once import settle_action
from trax_sm.persistence.effects.outcomes import settle_draft
from trax_sm.persistence.operations.common import run
from trax_sm.persistence.results import log
from trax_sm.persistence.store import Store


def resolve_effect(
    store: Store, key: str, outcome: object, machines: Iterable[Machine] = ()
) -> Rejected | None:
    """Record the outcome of an effect that no process is running.

    Args:
        store: A store from `open_store`.
        key: The effect's key, as `list_effects` gives it.
        outcome: What the handler should have returned, or a `Declined`.
        machines: Needed only for a machine with custom handlers, or for an effect that 0.1.0
            claimed. Otherwise the IR that is stored with the claim is used.

    Returns:
        None if the outcome was recorded, or else a `Rejected` that says why it was not.
    """
    try:
        run(store, resolve(key, outcome, by_id(machines)))
    except Refusal as refusal:
        return refusal.rejected
    return None


def resolve(key: str, outcome: object, machines: Mapping[str, Machine]) -> Operation[None]:
    claim = yield from read_claim(key)
    if claim is None:
        raise Refusal("not-found", "No effect has that key.")
    if claim.is_settled:
        raise Refusal("conflict", f"That effect is already settled, as {claim.status}.")
    lock = sql.lock_as_operator(key=key)
    if claim.machine:
        release = Release(machines[claim.machine]) if claim.machine in machines else None
        landed = yield from settle_draft(claim, lock, outcome, release, datetime.now(UTC))
    else:
        landed = bool((yield from settle_action(key, lock, outcome)))
    if landed:
        log.info("An operator resolved the effect %r.", key)
    elif (claim := (yield from read_claim(key))) and not claim.is_settled:
        raise Refusal(
            "effect-in-progress", "A runner holds that effect. Wait for its lease to end."
        )
    else:
        raise Refusal("conflict", "Someone else has just settled that effect.")
