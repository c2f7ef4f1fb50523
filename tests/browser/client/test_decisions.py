"""A payment is sent now or not at all, and what the flow says of it is true."""

import pytest

from tests.browser.client.using import in_storage, shows
from tests.browser.using import button
from tests.http.shop import wait_for


@pytest.mark.parametrize("then", ["stays", "unmounts"])
def test_paying_offline_is_refused_and_never_charged_later(in_review, browser, bench, then):
    page = in_review
    browser.set_offline(True)
    shows(page, status="offline")
    button(page, "Pay $12").click()
    shows(page, problem="not-sent")
    assert in_storage(page) == ""
    if then == "unmounts":
        button(page, "Unmount").click()
    browser.set_offline(False)
    if then == "unmounts":
        page.wait_for_timeout(1000)
        button(page, "Mount").click()
    shows(page, status="saved", state="Review")
    assert bench.arrived[2:] == []  # The first two put the order in review.


def test_a_failed_payment_behind_a_proxy_is_not_repeated_unasked(in_review, bench):
    page = in_review
    bench.provider = "fails"
    button(page, "Pay $12").click()
    shows(page, problem="delivery-failed", status="pending")
    for _ in range(2):
        page.wait_for_event("requestfinished")  # Each is a poll.
    assert len(bench.calls) == 1
    bench.provider = "approves"
    button(page, "Pay $12").click()
    shows(page, state="Paid", problem="")
    assert len(set(bench.calls)) == 1


def test_an_old_decline_is_not_reported_as_new(in_review, elsewhere, bench):
    bench.provider = "declines"
    assert elsewhere.pay().json()["code"] == "declined"
    bench.provider = "approves"
    button(in_review, "Pay $12").click()
    shows(in_review, problem="conflict")
    button(in_review, "Pay $12").click()
    shows(in_review, state="Paid")


def test_a_step_refused_during_a_payment_elsewhere_keeps_its_message(
    in_review, open_tab, bench, browser
):
    page, paying = in_review, open_tab()
    bench.provider_open.clear()
    button(paying, "Pay $12").click()
    wait_for(lambda: bench.calls)
    button(page, "Back").click()
    shows(page, problem="effect-in-progress", status="pending")
    bench.provider_open.set()
    shows(page, state="Paid", status="saved", problem="effect-in-progress")
