"""`run_once`, which gives an action that belongs to no draft the guarantees of an effect."""

import inspect
import json
from collections.abc import Callable, Coroutine
from datetime import timedelta
from functools import partial
from typing import Any, TypeAlias, overload

from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.statements import Query, chain
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.effects.claims import Lease, attempt, may_retry, read_claim, sql, take_over
from trax_sm.persistence.handlers import Declined
from trax_sm.persistence.names import check_name
from trax_sm.persistence.results import Completed, catch_failures, refuse_effect
from trax_sm.persistence.settings import DEADLINE, LEASE, RETRY_FOR, Terms, takes_arguments
from trax_sm.persistence.store import AsyncStore, Store, runner_of

Action: TypeAlias = Callable[[str], object] | Callable[[], object]


@overload
def run_once(
    store: Store,
    intent: str,
    fn: Action,
    *,
    lease: timedelta = ...,
    retry_for: timedelta = ...,
    deadline: timedelta = ...,
) -> Completed | Rejected: ...
@overload
def run_once(
    store: AsyncStore,
    intent: str,
    fn: Action,
    *,
    lease: timedelta = ...,
    retry_for: timedelta = ...,
    deadline: timedelta = ...,
) -> Coroutine[Any, Any, Completed | Rejected]: ...
def run_once(
    store: Store | AsyncStore,
    intent: str,
    fn: Action,
    *,
    lease: timedelta = LEASE,
    retry_for: timedelta = RETRY_FOR,
    deadline: timedelta = DEADLINE,
) -> object:
    """Call `fn` until one result is recorded, and return that result from then on.

    On an async store, await this call. `fn` may then be async too.

    Args:
        store: The store that records the result.
        intent: A name for the action, such as `"welcome:ada"`. Calls with the same one share a
            result.
        fn: Takes no argument, or takes the intent to use as an idempotency key. It returns JSON, or
            raises `Declined`.
        lease: How long a process that has gone silent keeps the right to run `fn`.
        retry_for: How long after the first attempt a later call may try again.
        deadline: How long the lease is renewed while `fn` is still running.

    Returns:
        A result with `value` and `replayed`, or a `Rejected` with one of the codes of `send`.
    """
    operation = catch_failures(
        once(intent, _taking_the_intent(fn), Terms.of(lease, retry_for, deadline))
    )
    if isinstance(store, AsyncStore):
        return runner_of(store).run(operation, shielded=True)
    if inspect.iscoroutinefunction(fn):
        raise TypeError("An async function needs a store from open_async_store.")
    runner = runner_of(store)
    return runner.run(catch_failures(refuse_effect()) if runner.may_be_rolled_back() else operation)


def _taking_the_intent(fn: Callable[..., object]) -> Callable[[str], object]:
    if takes_arguments(fn, 1):
        return fn
    if takes_arguments(fn, 0):
        return lambda _: fn()
    raise TypeError("run_once needs a function of no argument, or of one: the intent.")


@overload
def sweep_claims(store: Store) -> int: ...
@overload
def sweep_claims(store: AsyncStore) -> Coroutine[Any, Any, int]: ...
def sweep_claims(store: Store | AsyncStore) -> object:
    """Clear the leases that have expired, and return how many there were.

    The claims keep their idempotency keys. A retry does not need this call. On an async store,
    await it.
    """
    return runner_of(store).run(sweep())


def sweep() -> Operation[int]:
    return len((yield sql.sweep()))


def once(
    intent: str,
    function: Callable[[Any], object],
    terms: Terms,
    argument_for: Callable[[Lease], object] | None = None,
) -> Operation[Completed]:
    """The operation behind `run_once`, which queued hooks and the effects of records use too.

    The function is given the intent, or the result of `argument_for` on the attempt's lease.
    """
    check_name("intent", intent)
    key = claim_key(intent)
    first = Lease(key, terms)
    lease: Lease | None = first
    if not (yield sql.claim_action(**first.held)):
        claim = yield from read_claim(key, terms.retry_for)
        is_free = claim and (yield from may_retry(claim))
        lease = (yield from take_over(claim, terms)) if claim and is_free else None
    if lease:
        record = partial(settle_action, key, lease.lock)
        argument = argument_for(lease) if argument_for else intent
        if recorded := (yield from attempt(lease, function, argument, record)):
            return _settled(*recorded, replayed=False)
    claim = yield from read_claim(key)
    if claim is None:
        raise Refusal("delivery-failed", "The record of this action was purged. Try again.")
    if not claim.is_settled:
        raise claim.unsettled()
    return _settled(claim.status, claim.outcome, replayed=True)


def claim_key(intent: str) -> str:
    """The claim's key for an intent. The prefix lets a handler use its own key as an intent."""
    return f"once:{intent}"


def settle_action(key: str, lock: Query, outcome: object) -> Operation[tuple[str, str] | None]:
    """Record a result or a `Declined`. Return its status and JSON, or None if `lock` failed."""
    status, value = (
        ("declined", str(outcome)) if isinstance(outcome, Declined) else ("done", outcome)
    )
    try:
        text = json.dumps(value, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise Refusal("malformed", f"The result is not JSON: {error}.") from None
    landed = yield chain(lock, sql.settle(key=key, status=status, outcome=text))
    return (status, text) if landed else None


def _settled(status: str, outcome: str, *, replayed: bool) -> Completed:
    if status == "declined":
        raise Refusal("declined", json.loads(outcome))
    return Completed(json.loads(outcome), replayed)
