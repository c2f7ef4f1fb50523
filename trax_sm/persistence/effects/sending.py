"""`send`, which takes an edge that has an effect: it claims, calls the handler, then records.

An *intent* is one try by a person at one effect: the draft, the trigger and the token that they
saw. The idempotency key is a hash of the intent. Three invariants hold:
    1. A draft is pending exactly while a claim on it is unsettled.
    2. Nothing but the effect's outcome changes a pending draft.
    3. Settling a claim gives its draft a new token, so no intent is ever claimed twice.
"""

import json
from dataclasses import replace
from typing import NamedTuple

from trax_sm.engine import State
from trax_sm.engine.machine import program_of
from trax_sm.engine.models import as_input
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import find_route, plan_effect
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.address import DraftAddress, check_named, json_size
from trax_sm.persistence.drafts.applying import apply
from trax_sm.persistence.drafts.changes import DraftChange, rewrite
from trax_sm.persistence.drafts.file_tracking import check_references
from trax_sm.persistence.drafts.lifecycle import load
from trax_sm.persistence.drafts.preconditions import (
    check_cleared_forms_unchanged,
    check_open_to,
    check_revision,
    check_writable,
)
from trax_sm.persistence.drafts.releases import Release
from trax_sm.persistence.drafts.rows import LoadedDraft, read_row
from trax_sm.persistence.drafts.writing import catch_up, until_it_lands
from trax_sm.persistence.effects import outcomes
from trax_sm.persistence.effects.calls import call_for
from trax_sm.persistence.effects.claimed_steps import ClaimedStep, claimed_step, store_ir
from trax_sm.persistence.effects.claims import (
    Claim,
    Lease,
    attempt,
    mark_unattended,
    may_retry,
    read_claim,
    sql,
    take_over,
)
from trax_sm.persistence.handlers import Awaiting, Declined, EffectCall
from trax_sm.persistence.jobs.queue import wake
from trax_sm.persistence.names import digest_of, uuid_of
from trax_sm.persistence.results import Draft, log, refusal_with


class _Delivery(NamedTuple):
    """All that an attempt needs. It is built beforehand, so little can fail after the charge."""

    pending: LoadedDraft
    step: ClaimedStep
    call: EffectCall[State]


def send(
    address: DraftAddress,
    trigger: str,
    request: object = None,
    *,
    token: str,
    revision: int | None = None,
    fresh: bool = False,
    by_server: bool = False,
) -> Operation[Draft]:
    """Run an edge's effect, and take the edge with its result.

    The call is safe to repeat with the same token: the effect keeps its idempotency key, and one
    outcome is recorded.

    Args:
        trigger: The trigger's name.
        request: Data for the handler alone, such as a card's token, if the edge declares a request.
        token: The token of the draft that the person saw. An older one is a `conflict`.
        revision: The revision of the draft that the person saw. If the step would clear unfinished
            typing that has changed since, the call is a `conflict`.
        fresh: Whether this is a new try and not a repeat. If this token was declined earlier, the
            call is then a `conflict`, and not that decline again.
        by_server: Whether server-only edges may be taken.
    """
    request = as_input(request)
    release, settings = address.admit(json_size(request)), address.settings
    check_named(trigger)
    check_revision(revision)
    intent = (address.owner, address.machine, address.id, trigger, token)
    key, format_1_key = uuid_of(*intent), digest_of(*intent)[:40]

    def try_once() -> Operation[Draft | None]:
        row = yield from read_row(address.owner, address.machine, address.id, settings.ttl)
        if row.pending and row.pending in (key, format_1_key):
            return (yield from resume(address, release, row.pending))
        if (loaded := (yield from catch_up(settings, release, row))) is None:
            return None
        is_stale = loaded.row.exists and token != loaded.content.token
        claim = (yield from read_claim(key, older_key=format_1_key)) if is_stale else None
        if claim and not (fresh and claim.status == "declined"):
            return (yield from _report(address, claim.key))
        check_writable(loaded, token or "")
        step = _plan(address, release, loaded, trigger, request, by_server)
        check_cleared_forms_unchanged(program_of(release.machine), loaded, step.edge, revision)
        yield from check_references(loaded, request)
        call = call_for(step, release.machine, key, address.owner, address.id)
        lease = Lease(key, settings.terms)
        change = _claim(loaded, step, lease)
        if not (yield from apply(change)):
            # A claim needs its IR stored, so a release's first claim fails until this is done.
            yield from store_ir(release.machine)
            return None
        return (yield from _deliver(address, release, lease, _Delivery(change.result, step, call)))

    return (yield from until_it_lands(try_once))


def resume(address: DraftAddress, release: Release, key: str) -> Operation[Draft]:
    """Make another attempt at an existing claim if nobody holds its lease, and report on it."""
    terms = address.settings.terms
    claim = yield from read_claim(key, terms.retry_for)
    if claim and claim.version > release.machine.version:
        raise Refusal("version-mismatch", "A newer release began this, and must finish it.")
    if claim and (yield from may_retry(claim)):
        delivery = yield from _prepare_retry(address, release, claim)
        if delivery and (lease := (yield from take_over(claim, terms))):
            return (yield from _deliver(address, release, lease, delivery))
    return (yield from _report(address, key))


def _plan(
    address: DraftAddress,
    release: Release,
    loaded: LoadedDraft,
    trigger: str,
    request: object,
    by_server: bool,
) -> ClaimedStep:
    program, snapshot = program_of(release.machine), loaded.content.snapshot
    check_open_to(find_route(program, snapshot, trigger).edges, by_server)
    edge, accepted = plan_effect(program, snapshot, trigger, request, loaded.now)
    check_open_to([edge], by_server)
    hooks = release.hook_kinds(edge.target)
    return ClaimedStep(release.machine, edge, snapshot, accepted, loaded.now, hooks, address.acting)


def _claim(loaded: LoadedDraft, step: ClaimedStep, lease: Lease) -> DraftChange:
    """The change that makes the draft pending and creates its claim.

    The token stays the same, so that a second click or a second device joins the same claim.
    """
    assert step.edge.effect
    change = rewrite(loaded, loaded.content._replace(pending=lease.key))
    lapses_at = loaded.now.timestamp() + lease.terms.lease
    return change._replace(
        added=(outcomes.effect_job(change.result.row, step.edge.effect, lapses_at),),
        lock=sql.has_ir(schema_hash=step.machine.schema_hash),
        claim=sql.claim_draft(
            **lease.held,
            effect=step.edge.effect,
            pinned=step.pinned(),
            schema_hash=step.machine.schema_hash,
            actor=step.actor,
        ),
        request=json.dumps(step.request),
    )


def _prepare_retry(
    address: DraftAddress, release: Release, claim: Claim
) -> Operation[_Delivery | None]:
    """Build a retry. Return None if the claim has settled, or needs another release to run it."""
    row = yield from read_row(address.owner, address.machine, address.id)
    if row.pending != claim.key:
        return None
    try:
        step = yield from claimed_step(claim, release.machine)
        call = call_for(step, release.machine, claim.key, address.owner, address.id)
        return _Delivery(
            outcomes.open_pending(row, step, release, address.settings.now()), step, call
        )
    except Refusal as refusal:
        reason = f"It waits for the release that claimed it. {refusal.rejected.message}"
    log.error("The effect %r cannot be retried here. %s", claim.key, reason)
    yield mark_unattended(claim, "open", reason)
    return None


def _deliver(
    address: DraftAddress, release: Release, lease: Lease, delivery: _Delivery
) -> Operation[Draft]:
    """Make one attempt, and return the draft or raise the refusal that results."""
    step = delivery.step
    assert step.edge.effect

    def record(outcome: object) -> Operation[DraftChange | None]:
        pending = delivery.pending._replace(now=address.settings.now())
        if isinstance(outcome, Declined):
            change = outcomes.decline(pending.row, str(outcome), pending.now)
        elif isinstance(outcome, Awaiting):
            change = outcomes.wait(pending, step, outcome, lease)
        else:
            change = outcomes.complete(pending, step, outcome, release)
        if (yield from apply(change._replace(lock=lease.lock))):
            return change
        claim = yield from read_claim(lease.key)
        if claim and claim.is_settled and not isinstance(outcome, Awaiting):
            outcomes.agrees(claim, outcome)
        return None

    call = replace(delivery.call, attempt=lease.attempt)
    change = yield from attempt(lease, address.settings.handlers[step.edge.effect], call, record)
    if change and change.result.release is release:
        return change.result.draft
    # The retry job was queued for the end of the lease, which has now been given up.
    if not change and lease.attempt == 1:
        yield from wake(lease.key, address.settings.now().timestamp())
    return (yield from _report(address, lease.key))


def _report(address: DraftAddress, key: str) -> Operation[Draft]:
    """Return the draft, or raise the refusal that the claim's status calls for.

    The claim is read first, so that the draft is at least as new as the claim.
    """
    claim = yield from read_claim(key)
    if claim and not claim.is_settled and claim.status != "awaiting":
        raise claim.unsettled()
    draft = yield from load(address)
    if claim is None:  # Purged just now.
        raise refusal_with(draft, "conflict", "This draft was changed elsewhere.")
    if claim.status == "declined":
        raise refusal_with(draft, "declined", json.loads(claim.outcome))
    return draft
