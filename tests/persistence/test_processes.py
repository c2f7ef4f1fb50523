"""Real processes that share nothing but the database."""

import asyncio
import multiprocessing
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from tests.persistence.flows import Add, in_review, shop
from tests.persistence.harness import Host, execute, in_processes, outcome
from trax_sm.persistence import AsyncDrafts, open_async_store, open_store


def test_two_processes_with_one_token_get_one_success_and_one_conflict(sync_host):
    rounds = [str(number) for number in range(20)]
    tokens = {id: sync_host.drafts().at("ada", "shop", id).start().token for id in rounds}

    def race(barrier):
        with Host(sync_host.url) as host:
            outcomes = []
            for id, token in tokens.items():
                cart = host.drafts().at("ada", "shop", id)
                barrier.wait()
                outcomes.append(outcome(cart.advance(Add(sku="pen", cents=1), token=token)))
            return outcomes

    pairs = zip(*in_processes(2, race), strict=True)
    assert [sorted(pair) for pair in pairs] == [["conflict", "ok"]] * 20
    drafts = sync_host.drafts().list("ada", "shop")
    assert [draft.snapshot.context["total_cents"] for draft in drafts] == [1] * 20


def test_eight_processes_open_an_empty_database_at_once(database_url):
    def open_it(barrier):
        barrier.wait()
        open_store(database_url).close()
        return "opened"

    assert in_processes(8, open_it) == ["opened"] * 8
    with open_store(database_url) as store:
        assert execute(store, "select count(*) from trax_migration") == [(3,)]


def test_a_store_that_was_used_before_a_fork_works_in_parent_and_children(sync_host):
    cart = sync_host.cart()
    cart.start()

    def add(barrier):
        barrier.wait()
        outcomes = {outcome(cart.advance(Add(sku="pen", cents=1))) for _ in range(5)}
        sync_host.store.close()
        return outcomes

    assert in_processes(3, add) == [{"ok"}] * 3
    assert in_processes(1, lambda barrier: sync_host.store.close()) == [None]
    assert cart.advance(Add(sku="pen", cents=1)).snapshot.context["total_cents"] == 16


def test_an_async_store_that_was_used_before_a_fork_works_in_parent_and_children(sync_host):
    store = asyncio.run(open_async_store(sync_host.url))
    cart = AsyncDrafts(store, [shop], sync_host.gateway.effects).at("ada", "shop", "cart")
    asyncio.run(cart.start())

    def add(barrier):
        return outcome(asyncio.run(cart.advance(Add(sku="pen", cents=1))))

    assert in_processes(2, add) == ["ok", "ok"]
    assert asyncio.run(cart.load()).snapshot.context["total_cents"] == 2
    asyncio.run(store.close())


def test_twenty_sends_at_once_from_several_processes_make_one_call(sync_host):
    cart = sync_host.cart()
    token = in_review(cart).token

    def send_five(barrier):
        barrier.wait()
        with ThreadPoolExecutor(5) as threads:
            results = list(threads.map(lambda _: cart.send("Pay", token=token), range(5)))
        answers = [r.snapshot.context["receipt"] if r.ok else r.code for r in results]
        return Counter(answers, calls=len(sync_host.gateway.calls))

    seen = sum(in_processes(4, send_five), Counter())
    assert seen["calls"] == 1
    assert seen["receipt-1"] >= 1
    assert seen["receipt-1"] + seen["effect-in-progress"] == 20


def test_a_process_killed_after_the_provider_charged_is_retried_under_its_key(sync_host, tmp_path):
    host, cart, ledger = sync_host, sync_host.cart(), tmp_path / "ledger"
    token = in_review(cart).token

    def charge_and_die():
        host.gateway.after.append(
            lambda call: (ledger.write_text(call.key), os.kill(os.getpid(), signal.SIGKILL))
        )
        cart.send("Pay", token=token)

    process = multiprocessing.get_context("fork").Process(target=charge_and_die)
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    assert cart.send("Pay", token=token).code == "effect-in-progress"
    host.pass_time(timedelta(minutes=1))
    assert cart.send("Pay", token=token).snapshot.state == "Paid"
    assert host.gateway.charges == {ledger.read_text(): 1000}
