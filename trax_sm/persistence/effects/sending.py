"""Crossing an effect edge: claim the intent, run the handler, record the outcome.

Invariants: a draft is pending exactly while a claim on it is unsettled; nothing else changes a
pending draft; settling a claim gives its draft a new token, so no intent is ever claimed twice.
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
    """All that an attempt needs. It is made first, so that little can fail after the charge."""

    pending: LoadedDraft
    step: ClaimedStep
    call: EffectCall[State]


def send(
    at: DraftAddress,
    trigger: str,
    request: object = None,
    *,
    token: str,
    revision: int | None = None,
    fresh: bool = False,
    by_server: bool = False,
) -> Operation[Draft]:
    """Run an edge's effect and take the edge. Repeat it with the same token until it is answered.

    `request` goes to the handler alone, on an edge that declares one. `fresh` says that this is a
    new try and no repeat, so an earlier decline under this token is a `conflict`, not its answer.
    """
    request = as_input(request)
    release, settings = at.admit(json_size(request)), at.settings
    check_named(trigger)
    check_revision(revision)
    intent = (at.owner, at.machine, at.id, trigger, token)
    key, format_1_key = uuid_of(*intent), digest_of(*intent)[:40]

    def try_once() -> Operation[Draft | None]:
        row = yield from read_row(at.owner, at.machine, at.id, settings.ttl)
        if row.pending and row.pending in (key, format_1_key):
            return (yield from resume(at, release, row.pending))
        if (reading := (yield from catch_up(settings, release, row))) is None:
            return None
        is_stale = reading.row.exists and token != reading.content.token
        claim = (yield from read_claim(key, older_key=format_1_key)) if is_stale else None
        if claim and not (fresh and claim.status == "declined"):
            return (yield from _report(at, claim.key))
        check_writable(reading, token or "")
        step = _plan(at, release, reading, trigger, request, by_server)
        check_cleared_forms_unchanged(program_of(release.machine), reading, step.edge, revision)
        yield from check_references(reading, request)
        call = call_for(step, release.machine, key, at.owner, at.id)
        lease = Lease(key, settings.terms)
        change = _claim(reading, step, lease)
        if not (yield from apply(change)):
            yield from store_ir(release.machine)  # A release's first claim fails for want of it.
            return None
        return (yield from _deliver(at, release, lease, _Delivery(change.result, step, call)))

    return (yield from until_it_lands(try_once))


def resume(at: DraftAddress, release: Release, key: str) -> Operation[Draft]:
    """Join a claim that was unsettled a moment ago, and run it if nobody else is."""
    terms = at.settings.terms
    claim = yield from read_claim(key, terms.retry_for)
    if claim and claim.version > release.machine.version:
        raise Refusal("version-mismatch", "A newer release began this, and must finish it.")
    if claim and (yield from may_retry(claim)):
        delivery = yield from _prepare_retry(at, release, claim)
        if delivery and (lease := (yield from take_over(claim, terms))):
            return (yield from _deliver(at, release, lease, delivery))
    return (yield from _report(at, key))


def _plan(
    at: DraftAddress,
    release: Release,
    reading: LoadedDraft,
    trigger: str,
    request: object,
    by_server: bool,
) -> ClaimedStep:
    program, snapshot = program_of(release.machine), reading.content.snapshot
    check_open_to(find_route(program, snapshot, trigger).edges, by_server)
    edge, accepted = plan_effect(program, snapshot, trigger, request, reading.now)
    check_open_to([edge], by_server)
    hooks = release.hook_kinds(edge.target)
    return ClaimedStep(release.machine, edge, snapshot, accepted, reading.now, hooks, at.acting)


def _claim(reading: LoadedDraft, step: ClaimedStep, lease: Lease) -> DraftChange:
    """The token stays, so that a second click or a second device joins the same claim."""
    assert step.edge.effect
    change = rewrite(reading, reading.content._replace(pending=lease.key))
    lapses_at = reading.now.timestamp() + lease.terms.lease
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


def _prepare_retry(at: DraftAddress, release: Release, claim: Claim) -> Operation[_Delivery | None]:
    """None if the claim has settled meanwhile, or must wait for a release that can run it."""
    row = yield from read_row(at.owner, at.machine, at.id)
    if row.pending != claim.key:
        return None
    try:
        step = yield from claimed_step(claim, release.machine)
        call = call_for(step, release.machine, claim.key, at.owner, at.id)
        return _Delivery(outcomes.open_pending(row, step, release, at.settings.now()), step, call)
    except Refusal as refusal:
        reason = f"It waits for the release that claimed it. {refusal.rejected.message}"
    log.error("The effect %r cannot be retried here. %s", claim.key, reason)
    yield mark_unattended(claim, "open", reason)
    return None


def _deliver(
    at: DraftAddress, release: Release, lease: Lease, delivery: _Delivery
) -> Operation[Draft]:
    """Make one attempt, and answer as the claim then stands."""
    step = delivery.step
    assert step.edge.effect

    def record(outcome: object) -> Operation[DraftChange | None]:
        pending = delivery.pending._replace(now=at.settings.now())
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
    change = yield from attempt(lease, at.settings.handlers[step.edge.effect], call, record)
    if change and change.result.release is release:
        return change.result.draft
    if not change and lease.attempt == 1:  # Its job was put off for as long as the lease.
        yield from wake(lease.key, at.settings.now().timestamp())
    return (yield from _report(at, lease.key))


def _report(at: DraftAddress, key: str) -> Operation[Draft]:
    """Answer from the claim. It is read first, so that the draft is at least as new as it."""
    claim = yield from read_claim(key)
    if claim and not claim.is_settled and claim.status != "awaiting":
        raise claim.unsettled()
    draft = yield from load(at)
    if claim is None:  # Purged just now.
        raise refusal_with(draft, "conflict", "This draft was changed elsewhere.")
    if claim.status == "declined":
        raise refusal_with(draft, "declined", json.loads(claim.outcome))
    return draft
