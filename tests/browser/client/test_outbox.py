"""Nothing that was shown as taken or typed is lost, or sent as anyone else."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.client.using import focus, in_storage, shows, sign_in
from tests.browser.using import button, field, fill
from tests.http.shop import wait_for


@pytest.mark.parametrize("network", ["offline", "slow"])
def test_steps_outlive_their_tab_and_are_stored_once(
    open_tab, browser, bench, elsewhere, user, signed_in_as, network
):
    page = open_tab()
    if network == "offline":
        browser.set_offline(True)
    else:
        bench.proxy_open.clear()
    for name in ("Add", "Add", "Next"):
        button(page, name).click()
    shows(page, state="Review", storage="device")
    page.close()
    browser.set_offline(False)
    bench.proxy_open.set()

    sign_in(browser, bench, f"not-{user}")
    other = open_tab()
    shows(other, state="Cart", total="0")
    other.close()
    sign_in(browser, bench, user)
    first, second = open_tab(), open_tab()
    for page in (first, second):
        shows(page, state="Review", total="24", problem="")
    assert (elsewhere.load()["revision"], in_storage(first)) == (4, "")
    assert signed_in_as(f"not-{user}").load()["revision"] == 1


def test_a_waiting_step_is_not_sent_as_the_next_user(open_tab, browser, bench, user, signed_in_as):
    other = signed_in_as(f"not-{user}")
    theirs = other.load()
    page = open_tab()
    browser.set_offline(True)
    button(page, "Add").click()
    sign_in(browser, bench, f"not-{user}")
    browser.set_offline(False)
    shows(page, problem="owner-mismatch", total="0")
    assert other.load() == theirs

    sign_in(browser, bench, user)
    focus(page)
    shows(page, status="saved", total="12", problem="")


def test_a_remount_offline_is_loading_and_then_shows_the_step_taken_before(
    open_tab, browser, elsewhere
):
    page = open_tab()
    browser.set_offline(True)
    for name in ("Add", "Unmount", "Mount"):
        button(page, name).click()
    shows(page, problem="transport-error", status="loading")
    browser.set_offline(False)
    page.wait_for_function("flow.status === 'saved'")
    shows(page, total="12", problem="")
    assert elsewhere.load()["revision"] == 2


def test_steady_typing_is_saved_at_least_every_three_seconds(open_tab, bench):
    page = open_tab("notes")
    page.clock.install()
    page.clock.pause_at(datetime.now(UTC) + timedelta(minutes=1))
    for stretch in range(1, 4):
        for _ in range(10):
            field(page, "body").press("x")
            page.clock.run_for(250)
        wait_for(lambda stretch=stretch: len(bench.served) >= stretch)


def test_a_large_paste_outlives_its_tab_on_a_slow_network(open_tab, elsewhere):
    page = open_tab("notes")
    page.route("**/forms/*", lambda _: None)
    fill(page, {"body": "x" * 70_000})
    page.close()
    expect(field(open_tab("notes"), "body")).to_have_value("x" * 70_000)
    assert len(elsewhere.written()["body"]) == 70_000


@pytest.mark.parametrize("status", [302, 303, 307])
def test_typing_after_a_redirect_to_sign_in_is_stored_later(
    open_tab, browser, bench, user, elsewhere, status
):
    page = open_tab("notes")
    bench.redirect_status = status
    browser.clear_cookies()
    fill(page, {"body": "Kept"})
    shows(page, problem="unauthenticated", status="unsaved")
    page.goto(f"{bench.address}/sign-in")
    sign_in(browser, bench, user)
    page.go_back()
    shows(page, status="saved")
    assert elsewhere.written()["body"] == "Kept"


def test_blocked_storage_leaves_the_work_in_memory_and_says_so(browser, open_tab, elsewhere):
    browser.add_init_script(
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException() } })"
    )
    page = open_tab()
    browser.set_offline(True)
    button(page, "Add").click()
    shows(page, storage="memory", status="offline")
    browser.set_offline(False)
    shows(page, status="saved")
    assert elsewhere.total() == 1200
