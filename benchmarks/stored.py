"""Drafts and effects on a Postgres that waits for its disk, in wall time, from one thread."""

from collections.abc import Iterator
from itertools import count, cycle
from uuid import uuid4

from psycopg_pool import ConnectionPool

from benchmarks.peers.with_dbos import one_step_workflow
from benchmarks.results import Figure, Lead, Overhead, Result
from benchmarks.timing import Contender, undisturbed
from benchmarks.traffic import traffic_of
from benchmarks.workloads import CHECKOUT
from machines.checkout.checkout import checkout
from tests.support.postgres import ThrowawayPostgres
from trax_sm.persistence import Draft, DraftHandle, Drafts, Store, open_store, run_once

RECEIPT = "r-1"

_BARE = "bare", "checkout", "cart"
_ROW = "owner = %s and machine = %s and id = %s"
_SELECT = f"select state, context::text, token from snapshot_draft where {_ROW}"
_SWAP = (
    "update snapshot_draft set state = %s, context = %s, token = %s, updated_at = now()"
    f" where {_ROW} and token = %s"
)
_SWAP_WITH_HISTORY = f"""
    with swapped as ({_SWAP} returning owner, machine, id, state)
    insert into trax_history (owner, machine, id, revision, taken_at, actor, trigger_name, input,
                              source, target, version)
    select owner, machine, id, %s, 0, owner, 'Next', '{{}}', %s, state, 1 from swapped
"""


def advances() -> Iterator[Result]:
    with (
        ThrowawayPostgres(durable=True) as server,
        open_store(server.url) as store,
        ConnectionPool(server.url, min_size=1, kwargs={"autocommit": True}) as pool,
    ):
        drafts = checkout_drafts(store)
        advancing = _advancing(drafts.at("ours", "checkout", "cart"))
        _create(drafts.at(*_BARE), "Cart")
        ours, bare, recorded = undisturbed(
            advancing, _swapping(pool), _swapping(pool, with_history=True)
        )
        trips, commits = traffic_of(advancing, server)
    yield Overhead("Stored advance", ours, "pooled SELECT + compare-and-swap", bare, target=1.5)
    yield Overhead("Stored advance", ours, "the same, with a history row", recorded, target=1.5)
    yield Figure(
        "Round trips, commits: advance", f"{trips}, {commits}", "2, 1", (trips, commits) == (2, 1)
    )


def effects() -> Iterator[Result]:
    with (
        ThrowawayPostgres(durable=True) as server,
        open_store(server.url) as store,
        one_step_workflow(server.url, _charge) as workflow,
    ):
        ours = {"run_once": _running_once(store), "send": _sending(checkout_drafts(store))}
        peer = Contender(lambda: workflow(uuid4().hex), RECEIPT)
        once, send, theirs = undisturbed(*ours.values(), peer)
        yield Lead("run_once", once, "DBOS workflow of one step", theirs, target=4)
        yield Lead("send, with its draft", send, "DBOS workflow of one step", theirs, target=2)
        for name, contender in ours.items():
            trips, commits = traffic_of(contender, server)
            measure = f"Round trips, commits: {name}"
            yield Figure(measure, f"{trips}, {commits}", "2 commits", commits == 2)
        trips, commits = traffic_of(peer, server)
        yield Figure("Round trips, commits: DBOS workflow", f"{trips}, {commits}")


def checkout_drafts(store: Store) -> Drafts:
    return Drafts(
        store, [checkout], {"checkout:charge": lambda call: {"receipt": _charge(call.key)}}
    )


def _charge(key: str) -> str:
    return RECEIPT


def _create(handle: DraftHandle, state: str) -> Draft:
    draft = handle.save(CHECKOUT.wire("Cart"))
    if state == "Review":
        draft = handle.advance("Next")
    assert draft.ok, draft
    return draft


def _advancing(handle: DraftHandle) -> Contender:
    token = _create(handle, "Cart").token
    moves = cycle([("Next", "Review"), ("Back", "Cart")])

    def run() -> bool:
        nonlocal token
        trigger, target = next(moves)
        draft = handle.advance(trigger, token=token)
        assert draft.ok, draft
        token = draft.token
        return draft.snapshot.state == target

    return Contender(run, True)


def _swapping(pool: ConnectionPool, *, with_history: bool = False) -> Contender:
    """The same row in the same table, read and written back with nothing parsed or checked."""
    revisions = count(2)

    def run() -> int:
        with pool.connection() as connection, connection.cursor() as cursor:
            [(state, context, token)] = cursor.execute(_SELECT, _BARE, prepare=True).fetchall()
            values = "Review" if state == "Cart" else "Cart", context, token[::-1], *_BARE, token
            if not with_history:
                return cursor.execute(_SWAP, values, prepare=True).rowcount
            step = next(revisions), state
            return cursor.execute(_SWAP_WITH_HISTORY, (*values, *step), prepare=True).rowcount

    return Contender(run, 1)


def _running_once(store: Store) -> Contender:
    def run() -> object:
        done = run_once(store, uuid4().hex, _charge)
        assert done.ok and not done.replayed, done
        return done.value

    return Contender(run, RECEIPT)


def _sending(drafts: Drafts) -> Contender:
    waiting: list[tuple[DraftHandle, str]] = []

    def prepare(runs: int) -> None:
        handles = [drafts.at("ours", "checkout", uuid4().hex) for _ in range(runs)]
        waiting.extend((handle, _create(handle, "Review").token) for handle in handles)

    def run() -> object:
        handle, token = waiting.pop()
        draft = handle.send("Pay", token=token)
        assert draft.ok, draft
        return draft.snapshot.state, draft.snapshot.context["receipt"]

    return Contender(run, ("Paid", RECEIPT), prepare)
