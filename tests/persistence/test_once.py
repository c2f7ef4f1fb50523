"""`run_once`, which records one result for an action that belongs to no draft."""

import asyncio
from datetime import timedelta

import pytest

from tests.persistence.flows import decline, paid, time_out
from trax_sm.persistence import list_effects, open_async_store, purge_drafts, run_once
from trax_sm.persistence.results import Completed


def test_a_falsy_result_is_replayed_and_its_action_runs_once(host):
    for number, value in enumerate([0, False, None, "", {"text": "\0", "big": 2**70}]):
        keys = []

        def action(key, keys=keys, value=value):
            keys.append(key)
            return value

        results = [host.run_once(f"intent {number}", action) for _ in range(2)]
        assert results == [Completed(value, replayed=False), Completed(value, replayed=True)]
        assert (type(results[1].value), keys) == (type(value), [f"intent {number}"])


def test_an_action_need_not_take_its_intent(host):
    assert host.run_once("letter", lambda: 7) == Completed(7, replayed=False)


def test_an_async_action_need_not_take_its_intent(database_url):
    async def action():
        return 7

    async def main():
        async with await open_async_store(database_url) as store:
            return await run_once(store, "letter", action)

    assert asyncio.run(main()) == Completed(7, replayed=False)


def test_a_failed_action_is_run_again_and_a_declined_one_is_not(host):
    assert host.run_once("letter", time_out).code == "delivery-failed"
    declined = host.run_once("letter", decline)
    assert (declined.code, declined.message) == ("declined", "The card was declined.")
    assert host.run_once("letter", str) == declined


def test_an_action_that_is_running_is_not_run_again(host):
    assert (
        host.run_once("a", lambda key: host.run_once(key, str).code).value == "effect-in-progress"
    )


def test_a_result_that_is_not_json_waits_for_an_operator(host):
    assert host.run_once("letter", lambda key: {1}).code == "delivery-failed"
    assert host.run_once("letter", str).code == "delivery-failed"
    assert "not JSON" in list_effects(host.admin)[0].reason


def test_an_unusable_intent_is_malformed(host):
    assert {host.run_once(intent, str).code for intent in ["", "\0", None]} == {"malformed"}


def test_an_action_that_cannot_be_called_claims_nothing(sync_host):
    async def awaited(key): ...

    for action, advice in [(lambda a, b: 1, "intent"), (1, "function"), (awaited, "async")]:
        with pytest.raises(TypeError, match=advice):
            sync_host.run_once("letter", action)
    assert list_effects(sync_host.admin) == []


def test_a_handler_may_use_its_own_key_as_an_intent(host, cart):
    inner = []
    host.gateway.before.append(lambda call: inner.append(host.run_once(call.key, str)))
    paid(cart)
    assert inner[0].value == host.gateway.calls[0].key


def test_sweep_frees_only_expired_leases_and_keeps_their_keys(host):
    swept = []

    def oversleep(key):
        swept.append(host.sweep_claims())
        host.pass_time(timedelta(minutes=6))
        swept.extend([host.sweep_claims(), host.sweep_claims()])

    assert host.run_once("letter", oversleep).code == "delivery-failed"
    assert swept == [0, 1, 0]
    assert [effect.status for effect in list_effects(host.admin)] == ["waiting"]
    assert host.run_once("letter", str) == Completed("letter", replayed=False)


def test_a_runner_that_wakes_after_a_takeover_gives_the_recorded_result(host):
    def oversleep(key):
        host.pass_time(timedelta(minutes=6))
        host.run_once(key, lambda key: "second")
        return "first"

    assert host.run_once("letter", oversleep) == Completed("second", replayed=True)


def test_with_no_time_for_retries_an_action_runs_at_most_once(host):
    for action in (time_out, str):
        assert host.run_once("letter", action, retry_for=timedelta(0)).code == "delivery-failed"
    assert [(e.status, e.attempts) for e in list_effects(host.admin)] == [("stuck", 1)]


def test_a_runner_whose_claim_was_settled_and_purged_records_nothing(host):
    def oversleep(key):
        host.pass_time(timedelta(minutes=6))
        host.run_once(key, str)
        purge_drafts(host.admin, settled_for=timedelta(0))

    assert host.run_once("letter", oversleep).code == "delivery-failed"
    assert host.sql("select * from effect_claim") == []
