"""Takes a lease on an effect's claim, calls its handler, and records the outcome.

A *claim* is a row of `effect_claim`, keyed by the effect's idempotency key. A process makes an
attempt only while it holds the claim's lease. Each lease has a new fencing token, and every write
checks that token, so a process that has lost its lease can record nothing.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Query, Statements
from trax_sm.persistence.database.steps import DatabaseError, HostCall, Operation, Pause
from trax_sm.persistence.handlers import Declined
from trax_sm.persistence.names import random_name
from trax_sm.persistence.results import in_progress, log
from trax_sm.persistence.settings import Terms

T = TypeVar("T")

sql = Statements("claims.sql")

_RENEWALS_PER_LEASE = 3
_RECORDING_PAUSES = (0.0, 0.2, 1.0)


class NeedsOperator(Refusal):
    """The `delivery-failed` refusal for a stuck claim, which no retry will help."""

    def __init__(self) -> None:
        super().__init__("delivery-failed", "This could not be confirmed. It needs attention.")


class Claim(NamedTuple):
    """A row of `effect_claim`.

    `leased` says that a process holds a live lease, and `overdue` that `retry_for` has passed.
    """

    key: str
    status: str
    leased: bool
    overdue: bool
    outcome: str
    # These are null for run_once.
    owner: str
    machine: str
    id: str
    version: int
    pinned: str
    schema_hash: str | None  # A claim of format 1 has none.
    actor: str | None

    @property
    def is_settled(self) -> bool:
        return self.status in ("done", "declined")

    def unsettled(self) -> Refusal:
        """The refusal for a claim that has no outcome yet."""
        if self.leased:
            return in_progress()
        if self.status == "stuck":
            return NeedsOperator()
        return Refusal("delivery-failed", "This could not be confirmed. It is safe to try again.")


@dataclass(slots=True)
class Lease:
    """One process's right to attempt a claim. `fence` is its fencing token."""

    key: str
    terms: Terms
    attempt: int = 1
    fence: str = field(default_factory=random_name)

    @property
    def held(self) -> dict[str, object]:
        """The SQL parameters that identify this lease."""
        return {"key": self.key, "fence": self.fence, "lease": self.terms.lease}

    @property
    def lock(self) -> Query:
        """The first link of a chain that must run only while this lease is held."""
        return sql.lock_as_runner(**self.held)

    def renew(self) -> Operation[None]:
        try:
            yield sql.renew(**self.held)
        except Exception as error:  # One failed renewal must not end the ones that follow.
            log.warning("The lease on %r was not renewed: %s", self.key, error)


def read_claim(
    key: str, retry_for: float = 0.0, older_key: str | None = None
) -> Operation[Claim | None]:
    """The claim with this key, or with `older_key`, which is the key that 0.1.0 would have used."""
    rows = yield sql.read_claim(key=key, older_key=older_key, retry_for=retry_for)
    return Claim(*rows[0]) if rows else None


def may_retry(claim: Claim) -> Operation[bool]:
    """Whether the claim is open, has no lease and is not overdue. An overdue one becomes stuck."""
    if claim.status != "open" or claim.leased:
        return False
    if claim.overdue:
        reason = "Its outcome was still unknown when its time for retries ran out."
        if (yield mark_unattended(claim, "stuck", reason)):
            log.error("The effect %r needs an operator. %s", claim.key, reason)
    return not claim.overdue


def mark_unattended(claim: Claim, status: str, reason: str) -> Query:
    """The query that sets the status and reason of an open claim, if nobody holds its lease."""
    return sql.mark_unattended(key=claim.key, status=status, outcome=json.dumps({"reason": reason}))


def take_over(claim: Claim, terms: Terms) -> Operation[Lease | None]:
    """Take the lease for another attempt, or return None if another process came first."""
    lease = Lease(claim.key, terms)
    if not (taken := (yield sql.take_over(**lease.held, retry_for=terms.retry_for))):
        return None
    [(lease.attempt,)] = taken
    return lease


def attempt(
    lease: Lease,
    function: Callable[[Any], object],
    argument: object,
    record: Callable[[object], Operation[T | None]],
) -> Operation[T | None]:
    """Call the function under the lease, and pass its result or its `Declined` to `record`.

    Returns what `record` returns, or None if nothing was recorded. The caller should then read the
    claim, since the attempt may have failed or another process may have taken over.
    """
    interval = lease.terms.lease / _RENEWALS_PER_LEASE
    try:
        outcome = yield HostCall(function, argument, lease.renew, interval, lease.terms.deadline)
    except Declined as declined:
        outcome = declined
    except Exception as error:
        log.exception("Attempt %d at the effect %r failed.", lease.attempt, lease.key)
        yield from _release(lease, "open", reason=f"The handler raised {type(error).__name__}.")
        return None
    try:
        return (yield from _retry_through_outage(lambda: record(outcome)))
    except Refusal as refusal:
        # The effect did happen, so another attempt would only return the same.
        log.error("The effect %r needs an operator. Its result was refused.", lease.key)
        reason = f"Its result was refused ({refusal.rejected.code}): {refusal.rejected.message}"
        yield from _release(lease, "stuck", reason=reason, result=repr(outcome))
        return None


def _release(lease: Lease, status: str, **outcome: str) -> Operation[None]:
    """Give up the lease, so that a retry or an operator need not wait for it to lapse."""

    def release() -> Operation[None]:
        yield sql.release(**lease.held, status=status, outcome=json.dumps(outcome))

    return _retry_through_outage(release)


def _retry_through_outage(record: Callable[[], Operation[T]]) -> Operation[T]:
    """Retry a write through a brief outage, since only this process knows the outcome.

    The fencing token makes a repeated write safe.
    """
    for pause in _RECORDING_PAUSES:
        try:
            return (yield from record())
        except DatabaseError as error:
            log.warning("An effect's outcome was not recorded; trying again: %s", error)
        yield Pause(pause)
    return (yield from record())
