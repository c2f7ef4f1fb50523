"""`send`, through every way in which an effect can succeed, fail or be repeated."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import UUID

import pytest

from tests.persistence.flows import (
    Add,
    Card,
    Next,
    Pay,
    Review,
    build_shop,
    decline,
    in_review,
    left_pending,
    paid,
    shop,
    time_out,
)
from tests.persistence.harness import outcome
from tests.support.waiting import wait_for
from trax_sm import Machine
from trax_sm.persistence import AsyncDrafts, list_effects, open_async_store

LEASE = timedelta(minutes=6)
DAY = timedelta(days=1)


def test_send_calls_the_handler_and_takes_the_edge_with_its_result(host, cart):
    review = in_review(cart, 700, 300)
    sent = cart.send("Pay", token=review.token)
    assert (sent.snapshot.state, sent.snapshot.context["receipt"]) == ("Paid", "receipt-1")
    assert (sent.pending, sent) == (False, cart.load())
    [call] = host.gateway.calls
    assert (call.owner, call.id, call.attempt, call.snapshot) == ("ada", "cart", 1, review.snapshot)
    assert (type(call.state), call.state.total_cents) == (Review, 1000)


def test_a_repeated_send_returns_the_current_draft(host, cart):
    token = in_review(cart).token
    assert cart.send("Pay", token=token) == cart.send("Pay", token=token)
    shipped = cart.advance("Ship", by_server=True)
    assert cart.send("Pay", token=token) == shipped
    assert len(host.gateway.calls) == 1


def test_the_handler_is_never_called_when_a_check_fails(host, cart):
    assert cart.send("Pay", token="t").code == "not-found"
    assert cart.send("Pay", token=cart.start().token).code == "no-transition"
    token = cart.advance("Next").token
    assert cart.send("Pay", token=token).code == "guard-failed"
    token = cart.advance(Add(sku="pen", cents=1)).token
    assert cart.send("Back", token=token).code == "no-transition"
    assert cart.send("Pay", {"number": 4}, token=token).code == "guard-failed"
    assert cart.send("Pay", {"receipt": "invented"}, token=token).code == "guard-failed"
    assert cart.send("Pay", token=None).code == "conflict"
    assert (host.gateway.calls, host.sql("select * from effect_claim")) == ([], [])


def test_paying_from_a_tab_that_shows_an_old_total_is_a_conflict(host, cart):
    first_tab = in_review(cart, 1000)
    second_tab = cart.advance(Add(sku="pen", cents=150))
    refused = cart.send("Pay", token=first_tab.token)
    assert (refused.code, refused.current, host.gateway.calls) == ("conflict", second_tab, [])


def test_nothing_edits_resets_discards_or_expires_a_draft_during_its_charge(host):
    cart, seen = host.cart(ttl=timedelta(seconds=5)), []
    token = in_review(cart).token

    def meddle(call):
        host.pass_time(timedelta(seconds=10))
        seen.extend([cart.load(), cart.start()])
        seen.extend([cart.advance(Add(sku="pen", cents=1)), cart.advance("Restart", token="old")])
        seen.extend([cart.save(shop.serialize(shop.initial()), token=token), cart.discard()])
        seen.extend([cart.keep_form("Add", {}), cart.send("Pay", token=token)])
        seen.append(cart.send("Pay", token="old"))

    host.gateway.after.append(meddle)
    assert cart.send("Pay", token=token).snapshot.context["total_cents"] == 1000
    assert [(draft.pending, draft.token) for draft in seen[:2]] == [(True, token)] * 2
    assert [result.code for result in seen[2:]] == ["effect-in-progress"] * 7
    assert cart.load().snapshot.state == "Paid"


def test_a_repeated_advance_is_answered_even_while_the_draft_is_pending(host, cart):
    in_review(cart)
    token = cart.advance(Add(sku="pen", cents=1), request_id="r").token
    host.gateway.before.append(time_out)
    cart.send("Pay", token=token)
    assert cart.advance(Add(sku="pen", cents=1), request_id="r").pending


def test_a_declined_send_that_is_repeated_is_declined_again_with_no_charge(host, cart):
    review = in_review(cart)
    host.gateway.before.append(decline)
    declined = cart.send("Pay", token=review.token)
    assert (declined.code, declined.message) == ("declined", "The card was declined.")
    assert (declined.current.snapshot, declined.current.pending) == (review.snapshot, False)
    assert declined.current.token != review.token
    assert cart.send("Pay", token=review.token) == declined
    assert (len(host.gateway.calls), host.gateway.amounts) == (1, [])


def test_a_fresh_send_is_not_answered_with_an_earlier_decline(host, cart):
    review = in_review(cart)
    host.gateway.before.append(decline)
    declined = cart.send("Pay", token=review.token, fresh=True)
    late = cart.send("Pay", token=review.token, fresh=True)
    assert (declined.code, late.code, late.current) == ("declined", "conflict", declined.current)
    paid = cart.send("Pay", token=late.current.token, fresh=True)
    assert paid.last_step == ("Pay", late.current.token, None)
    assert cart.send("Pay", token=late.current.token, fresh=True) == paid


def test_declined_at_1800_then_edited_to_1000_charges_1000_under_a_new_key(host, cart):
    host.gateway.before.append(decline)
    assert cart.send("Pay", token=in_review(cart, 1800).token).code == "declined"
    assert cart.send("Pay", token=cart.advance(Add(sku="coupon", cents=-800)).token).ok
    first, second = host.gateway.calls
    assert (first.key != second.key, host.gateway.amounts) == (True, [1000])


def test_the_same_order_after_a_reset_or_an_expiry_is_a_new_charge(host):
    cart = host.cart(ttl=DAY)
    drafts = [paid(cart)]
    cart.advance("Restart")
    drafts.append(paid(cart))
    host.pass_time(2 * DAY)
    drafts.append(paid(cart))
    receipts = [draft.snapshot.context["receipt"] for draft in drafts]
    assert receipts == ["receipt-1", "receipt-2", "receipt-3"]


def test_an_unknown_outcome_stays_pending_and_is_retried_under_the_same_key(host, cart, caplog):
    token = in_review(cart).token
    host.gateway.after.append(time_out)
    failed = cart.send("Pay", token=token)
    assert (failed.code, cart.load().pending) == ("delivery-failed", True)
    assert "secret address" in caplog.text
    assert "secret address" not in failed.message
    assert cart.send("Pay", token=token).snapshot.state == "Paid"
    assert ([call.attempt for call in host.gateway.calls], host.gateway.amounts) == ([1, 2], [1000])


def test_recover_retries_each_abandoned_effect_of_its_own_machines_once(host):
    everything = host.drafts(shop, build_shop("market"))
    for machine, id in [("shop", "1"), ("shop", "2"), ("shop", "3"), ("market", "1")]:
        cart = everything.at("ada", machine, id)
        host.gateway.before.append(time_out)
        cart.send("Pay", token=in_review(cart).token)
    drafts = host.drafts(shop)
    assert drafts.recover(stop=lambda: True).completed == 0
    host.gateway.before += [decline, time_out]
    recovery = drafts.recover()
    assert (recovery.completed, recovery.declined, recovery.failed) == (1, 1, 1)
    assert [drafts.recover().completed, drafts.recover().completed] == [1, 0]
    assert [effect.machine for effect in list_effects(host.admin)] == ["market"]


@pytest.mark.parametrize("result", [{"receipt": 7}, Next(), {1}])
def test_a_result_that_the_edge_refuses_is_retried_no_more(host, result):
    calls = []
    effects = {**host.gateway.effects, "charge": lambda call: calls.append(call) or result}
    cart = host.cart(effects=effects)
    token = in_review(cart).token
    assert [cart.send("Pay", token=token).code for _ in range(2)] == ["delivery-failed"] * 2
    host.drafts(effects=effects).recover()
    assert (len(calls), cart.load().pending) == (1, True)
    [effect] = list_effects(host.admin)
    assert (effect.status, effect.result) == ("stuck", repr(result))


def test_an_outcome_still_unknown_after_retry_for_is_retried_no_more(host, cart):
    token = in_review(cart).token
    host.gateway.after += [time_out, time_out]
    cart.send("Pay", token=token)
    host.pass_time(timedelta(hours=4))
    cart.send("Pay", token=token)
    host.pass_time(timedelta(hours=2))
    assert host.drafts().recover().failed == 1
    assert cart.send("Pay", token=token).code == "delivery-failed"
    assert (len(host.gateway.calls), cart.load().pending) == (2, True)
    assert list_effects(host.admin)[0].status == "stuck"


@pytest.mark.parametrize("ending", [lambda call: None, decline, time_out])
def test_a_runner_that_wakes_after_a_takeover_records_nothing(host, cart, ending):
    token = in_review(cart).token
    second_is_running, second_may_end = threading.Event(), threading.Event()
    threads = host.enter_context(ThreadPoolExecutor(1))
    second = []

    def oversleep(call):
        host.pass_time(LEASE)
        second.append(threads.submit(cart.send, "Pay", token=token))
        assert second_is_running.wait(30)
        ending(call)

    def hold(call):
        second_is_running.set()
        assert second_may_end.wait(30)

    host.gateway.after += [oversleep, hold]
    try:
        assert cart.send("Pay", token=token).code == "effect-in-progress"
        assert (cart.load().pending, list_effects(host.admin)[0].status) == (True, "running")
    finally:
        second_may_end.set()
    assert second[0].result().snapshot.state == "Paid"
    assert host.gateway.amounts == [1000]


def test_a_handler_slower_than_the_lease_has_it_renewed_and_is_not_called_again(host):
    cart, rivals = host.cart(lease=timedelta(seconds=0.6)), []
    token = in_review(cart).token

    def outlast_the_first_lease(call):
        # Renewed by then only if the lease now ends well after it first would have.
        renewed = "select 1 from effect_claim where lease_until > created_at + 1.2 {seconds}"
        deadline = time.monotonic() + 30
        while not host.sql(renewed) and time.monotonic() < deadline:
            time.sleep(0.01)
        rivals.extend([cart.send("Pay", token=token), host.drafts().recover()])

    host.gateway.after.append(outlast_the_first_lease)
    assert cart.send("Pay", token=token).ok
    assert (rivals[0].code, rivals[1].completed) == ("effect-in-progress", 0)
    assert len(host.gateway.calls) == 1


def test_the_request_reaches_every_attempt_and_is_kept_only_until_the_claim_settles(host, cart):
    token = in_review(cart).token
    host.gateway.before += [time_out, decline]
    cart.send("Pay", Card(number="4242-4242"), token=token)
    token = cart.send("Pay", {"number": "other"}, token=token).current.token
    assert cart.send("Pay", {"number": "5555-5555"}, token=token).ok
    requests = [call.request for call in host.gateway.calls]
    assert requests == [Card(number="4242-4242")] * 2 + [Card(number="5555-5555")]
    kept = host.everything() + repr(host.gateway.calls)
    assert "4242-4242" not in kept
    assert "5555-5555" not in kept


def test_a_second_effect_has_its_own_handler_and_may_be_server_only(cart):
    token = paid(cart).token
    assert cart.send("Refund", token=token).code == "server-only"
    refunded = cart.send("Refund", token=token, by_server=True).snapshot
    assert (refunded.state, refunded.context) == ("Refunded", {"receipt": "refund-1"})


def test_a_handler_that_changes_its_snapshot_changes_nothing_stored(host):
    def charge(call):
        call.snapshot.context["lines"].clear()
        return {"receipt": call.request["number"]}

    cart = host.cart(Machine.from_ir(shop.ir), effects={"charge": charge, "refund": print})
    context = paid(cart).snapshot.context
    assert (len(context["lines"]), context["receipt"]) == (1, "on file")


def test_a_cancelled_send_still_records_its_result(sync_host):
    token = in_review(sync_host.cart()).token

    async def cancel_mid_charge():
        charging, cancelled = asyncio.Event(), asyncio.Event()

        async def charge(call):
            charging.set()
            await cancelled.wait()
            return Pay(receipt="r-1")

        async with await open_async_store(sync_host.url) as store:
            drafts = AsyncDrafts(store, [shop], {"charge": charge, "refund": print})
            task = asyncio.create_task(drafts.at("ada", "shop", "cart").send("Pay", token=token))
            await charging.wait()
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task
            asyncio.get_running_loop().call_later(0.05, cancelled.set)

    asyncio.run(cancel_mid_charge())
    assert sync_host.cart().load().snapshot.context["receipt"] == "r-1"


def test_a_handler_that_returns_a_coroutine_is_awaited_only_by_async_drafts(host):
    async def charge():
        return Pay(receipt="r-1")

    cart = host.cart(effects={"charge": lambda call: charge(), "refund": print})
    sent = cart.send("Pay", token=in_review(cart).token)
    assert outcome(sent) == ("ok" if host.is_async else "delivery-failed")


def test_a_key_is_a_uuid_which_fits_every_common_provider(host, cart):
    paid(cart)
    [call] = host.gateway.calls
    assert str(UUID(call.key)) == call.key


def test_by_default_no_retry_comes_as_late_as_six_hours(host, cart):
    left_pending(host)
    host.pass_time(timedelta(hours=5, minutes=30))
    assert cart.send("Pay", token=cart.load().token).code == "delivery-failed"
    assert len(host.gateway.calls) == 1


def test_a_handler_that_outlasts_its_deadline_loses_its_lease(host):
    brief = timedelta(milliseconds=50)
    cart, retries = host.cart(lease=brief, deadline=brief), []
    token = in_review(cart).token

    def hang(call):
        wait_for(lambda: list_effects(host.admin)[0].status == "waiting")
        retries.append(host.cart().send("Pay", token=token))

    host.gateway.after.append(hang)
    assert [cart.send("Pay", token=token)] == retries
    assert (retries[0].snapshot.state, host.gateway.amounts) == ("Paid", [1000])
