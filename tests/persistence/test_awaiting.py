"""Effects whose provider reports the outcome later."""

from datetime import timedelta

import pytest

from tests.persistence.flows import Pay, build_shop, in_review, left_pending, shop_v2
from trax_sm.persistence import Awaiting, Declined, Settlement, list_jobs, resolve_effect

CHALLENGE = {"url": "https://bank.example/challenge"}


class Bank:
    """Asks for a challenge. `meanwhile` is what happens before its answer gets back."""

    def __init__(self, host):
        self.keys, self.answer, self.meanwhile = [], Awaiting(CHALLENGE), lambda key: None
        self.drafts = host.drafts(effects={"charge": self.charge, "refund": print})
        self.cart = self.drafts.at("ada", "shop", "cart")
        self.token = in_review(self.cart).token

    def charge(self, call):
        self.keys.append(call.key)
        self.meanwhile(call.key)
        return self.answer

    def pay(self):
        return self.cart.send("Pay", token=self.token)


@pytest.fixture
def bank(host):
    return Bank(host)


def test_the_draft_stays_pending_with_the_data_until_the_webhook_settles_it(host, bank):
    waiting = bank.pay()
    assert (waiting.pending, waiting.awaiting, waiting.token) == (True, CHALLENGE, bank.token)
    host.pass_time(timedelta(days=9))
    assert bank.drafts.recover().failed == 0
    assert bank.pay() == bank.cart.load() == waiting
    assert bank.cart.advance("Back").code == "effect-in-progress"
    assert [job.status for job in list_jobs(host.admin)] == ["awaiting"]

    [key] = bank.keys
    reports = [bank.drafts.settle(key, Pay(receipt=receipt)) for receipt in ("first", "second")]
    assert reports == [Settlement("ada", "shop", "cart", replayed) for replayed in (False, True)]
    paid = bank.pay()
    assert (paid.snapshot.context["receipt"], paid.pending, paid.awaiting) == ("first", False, None)
    assert (host.jobs(), "bank.example" in host.everything()) == ([], False)


@pytest.mark.parametrize("answer", [Awaiting(CHALLENGE), Pay(receipt="late")])
def test_a_webhook_that_arrives_first_wins(bank, answer):
    bank.answer, bank.meanwhile = answer, lambda key: bank.drafts.settle(key, Pay(receipt="first"))
    paid = bank.pay()
    assert (paid.snapshot.context["receipt"], paid.pending, paid.awaiting) == ("first", False, None)
    assert [step.trigger for step in bank.cart.history()].count("Pay") == 1


def test_a_failed_challenge_frees_the_draft_and_a_contradiction_is_an_alarm(bank, caplog):
    bank.pay()
    assert bank.drafts.settle(bank.keys[0], Declined("The challenge failed.")).ok
    declined = bank.pay()
    assert (declined.message, declined.current.awaiting) == ("The challenge failed.", None)
    assert bank.drafts.settle(bank.keys[0], Pay(receipt="r")).code == "conflict"
    assert "recorded as declined, then reported as done" in caplog.text


def test_a_handler_that_contradicts_the_webhook_is_an_alarm(bank, caplog):
    bank.answer, bank.meanwhile = Pay(receipt="r"), lambda key: bank.drafts.settle(key, Declined())
    assert bank.pay().code == "declined"
    assert "recorded as declined, then reported as done" in caplog.text


def test_a_report_that_cannot_be_used_changes_nothing(host, bank):
    waiting = bank.pay()
    host.run_once("letter", str)
    [key], result = bank.keys, Pay(receipt="r")
    assert bank.drafts.settle(key, {"receipt": 7}).code == "guard-failed"
    assert {bank.drafts.settle(key, result).code for key in ("x", "once:letter")} == {"not-found"}
    assert bank.drafts.settle("\0", result).code == "malformed"
    assert host.drafts(build_shop("market")).settle(key, result).code == "unknown-machine"
    assert bank.cart.load() == waiting
    assert resolve_effect(host.admin, key, result) is None


def test_a_webhook_settles_a_lost_answer_after_a_deploy(host):
    assert host.drafts(shop_v2).settle(left_pending(host), Pay(receipt="r")).ok
    assert host.sql("select version, state from snapshot_draft") == [(2, "Paid")]


def test_data_that_is_not_json_waits_for_an_operator(host, bank):
    bank.answer = Awaiting({1})
    assert bank.pay().code == "delivery-failed"
    assert [job.status for job in list_jobs(host.admin)] == ["stuck"]
