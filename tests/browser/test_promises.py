"""The client's promises, in Chromium, for an app that takes no care of its own."""

import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from playwright.sync_api import expect

from tests.browser.bench import Bench
from tests.browser.conftest import PATIENCE_MS
from tests.browser.server import ROOT
from tests.browser.using import button, field, fill
from tests.http.shop import LOOPBACK, serving, wait_for

GLANCE_MS = 700  # Longer than a change counts as sudden.
PERSON = {"name": "Ada", "age": "40", "contact.by": "post", "contact.post": "1 Main St"}


@pytest.fixture(scope="module")
def running_bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    build = ["npx", "rolldown", "ts-runtime/test/browser/page.tsx", "--minify", "--file"]
    subprocess.run([*build, folder / "page.js"], cwd=ROOT, check=True)
    bench = Bench(f"sqlite:///{folder / 'bench.db'}", folder / "page.js")
    with serving(bench.app) as port:
        bench.address = f"http://127.0.0.1:{port}"
        yield bench


@pytest.fixture
def bench(running_bench):
    yield running_bench
    running_bench.reset()


class Elsewhere:
    """One person's drafts, from another device."""

    def __init__(self, client):
        self.client = client

    def load(self, machine="order"):
        return self.client.put(f"/{machine}/d").json()

    def take(self, *triggers, books=None):
        self.load()
        for trigger in triggers:
            input = {"sku": "book", "quantity": books} if trigger == "Add" else None
            step = {"trigger": trigger, "input": input}
            self.client.post("/order/d/advance", json=step).raise_for_status()

    def pay(self):
        return self.client.post(
            "/order/d/send", json={"trigger": "Pay", "token": self.load()["token"]}
        )

    def total(self):
        return self.load()["snapshot"]["context"]["total_cents"]

    def written(self):
        return self.load("notes")["forms"].get("Write", {})


@pytest.fixture
def signed_in_as(bench):
    with ExitStack() as stack:
        yield lambda name: Elsewhere(
            stack.enter_context(
                httpx2.Client(
                    base_url=f"{bench.address}/drafts", cookies={"user": name}, **LOOPBACK
                )
            )
        )


@pytest.fixture
def elsewhere(signed_in_as, user):
    return signed_in_as(user)


@pytest.fixture
def browser(chromium, bench, user):
    errors = []
    with chromium.new_context(has_touch=True) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(error.error))
        sign_in(context, bench, user)
        yield context
    assert not errors


def sign_in(browser, bench, name):
    browser.add_cookies([{"name": "user", "value": name, "url": bench.address}])


@pytest.fixture
def open_tab(browser, bench):
    def open_tab(machine="order"):
        page = browser.new_page()
        page.goto(f"{bench.address}/?machine={machine}")
        shows(page, status="saved")
        return page

    return open_tab


@pytest.fixture
def in_review(open_tab, elsewhere):
    elsewhere.take("Add", "Next", books=1)
    return open_tab()


def shows(page, **texts):
    for id, text in texts.items():
        expect(page.locator(f"#{id}")).to_have_text(text)


def focus(page):
    page.evaluate("dispatchEvent(new Event('focus'))")


def kept(page):
    return page.evaluate("Object.values(localStorage).join()")


def until(page, condition):
    """Playwright handles routes only while it is called."""
    wait_for(lambda: page.wait_for_timeout(20) or condition())


@pytest.mark.parametrize("when", ["during", "just before"])
def test_a_change_that_arrives_around_a_press_is_not_paid_for(in_review, elsewhere, bench, when):
    page = in_review
    elsewhere.take("Back", "Add", "Next", books=4)
    button(page, "Pay $12").hover()
    if when == "during":
        page.mouse.down()
    else:
        page.clock.install()
        page.clock.pause_at(datetime.now(UTC) + timedelta(minutes=1))
    focus(page)
    shows(page, total="48")
    if when == "during":
        page.wait_for_timeout(GLANCE_MS)
    else:
        page.mouse.down()
    page.mouse.up()
    shows(page, problem="conflict", status="saved")
    assert bench.calls == []

    if when == "just before":
        page.clock.run_for(GLANCE_MS)
    button(page, "Pay $48").click()
    shows(page, state="Paid")
    assert bench.charged == [4800]


@pytest.mark.parametrize(("machine", "state"), [("order", "Review"), ("notes", "Checking")])
def test_a_double_click_on_next_takes_one_step(open_tab, elsewhere, bench, machine, state):
    elsewhere.take("Add", books=1)
    page = open_tab(machine)
    button(page, "Next").dblclick(position={"x": 5, "y": 5}, delay=50)
    shows(page, status="saved", state=state, problem="")
    assert (elsewhere.load(machine)["snapshot"]["state"], bench.calls) == (state, [])


def test_enter_held_down_on_next_takes_one_step(open_tab, elsewhere, bench):
    elsewhere.take("Add", books=1)
    page = open_tab()
    button(page, "Next").focus()
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    shows(page, status="saved", state="Review")
    page.keyboard.press("Enter")
    shows(page, state="Paid")
    assert len(bench.calls) == 1


def test_quick_presses_all_count_and_a_purchase_with_a_pause_pays(open_tab, bench):
    page = open_tab()
    button(page, "Add").click(click_count=3)
    button(page, "Next").tap()
    page.wait_for_timeout(GLANCE_MS)
    button(page, "Pay $36").tap()
    shows(page, state="Paid")
    assert bench.charged == [3600]


def test_a_script_pays_straight_after_next(open_tab, bench):
    page = open_tab()
    button(page, "Add").dblclick()
    page.evaluate("(async ({ send }) => { await send('Next'); await send('Pay') })(flow)")
    assert bench.charged == [2400]


@pytest.mark.parametrize("network", ["offline", "slow"])
def test_steps_outlive_their_tab_and_are_stored_once(
    open_tab, browser, bench, elsewhere, user, signed_in_as, network
):
    page = open_tab()
    if network == "offline":
        browser.set_offline(True)
    else:
        bench.door.clear()
    for name in ("Add", "Add", "Next"):
        button(page, name).click()
    shows(page, state="Review", storage="device")
    page.close()
    browser.set_offline(False)
    bench.door.set()

    sign_in(browser, bench, f"not-{user}")
    other = open_tab()
    shows(other, state="Cart", total="0")
    other.close()
    sign_in(browser, bench, user)
    first, second = open_tab(), open_tab()
    for page in (first, second):
        shows(page, state="Review", total="24", problem="")
    assert (elsewhere.load()["revision"], kept(first)) == (4, "")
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


def test_a_repeated_step_does_not_let_the_next_overwrite_a_change(open_tab, elsewhere):
    page, held = open_tab(), []
    page.route("**/advance?*", lambda route: held.append(route), times=1)
    button(page, "Add").click()
    button(page, "Add").click()
    until(page, lambda: held)
    held[0].fetch()
    elsewhere.take("Add", books=5)
    held[0].abort()
    shows(page, problem="conflict", status="saved", total="60")
    assert elsewhere.total() == 6000


@pytest.mark.parametrize("then", ["stays", "unmounts"])
def test_paying_offline_is_refused_and_never_charged_later(in_review, browser, bench, then):
    page = in_review
    browser.set_offline(True)
    shows(page, status="offline")
    button(page, "Pay $12").click()
    shows(page, problem="not-sent")
    assert kept(page) == ""
    if then == "unmounts":
        button(page, "Unmount").click()
    browser.set_offline(False)
    if then == "unmounts":
        page.wait_for_timeout(1000)
        button(page, "Mount").click()
    shows(page, status="saved", state="Review")
    assert bench.arrived[2:] == []  # The first two put the order in review.


def test_typing_in_two_tabs_merges_and_a_clash_is_reported(open_tab, elsewhere):
    older, newer = open_tab("notes"), open_tab("notes")
    fill(newer, {"body": "A long text"})
    older.wait_for_function("flow.forms.Write?.body === 'A long text'")
    field(older, "title").press("x")
    wait_for(lambda: elsewhere.written() == {"title": "x", "body": "A long text"})

    field(older, "body").press("y")
    shows(older, problem="conflict", status="unsaved")
    [clash] = older.evaluate("flow.clashes")
    assert (clash["path"], clash["mine"], clash["theirs"]) == (["body"], "y", "A long text")
    assert elsewhere.written()["body"] == "A long text"


def test_a_step_refused_during_a_payment_elsewhere_keeps_its_message(
    in_review, open_tab, bench, browser
):
    page, paying = in_review, open_tab()
    bench.gate.clear()
    button(paying, "Pay $12").click()
    wait_for(lambda: bench.calls)
    button(page, "Back").click()
    shows(page, problem="effect-in-progress", status="pending")
    bench.gate.set()
    shows(page, state="Paid", status="saved", problem="effect-in-progress")


def test_an_old_decline_is_not_reported_as_new(in_review, elsewhere, bench):
    bench.provider = "declines"
    assert elsewhere.pay().json()["code"] == "declined"
    bench.provider = "approves"
    button(in_review, "Pay $12").click()
    shows(in_review, problem="conflict")
    button(in_review, "Pay $12").click()
    shows(in_review, state="Paid")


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


def test_a_save_that_lands_late_does_not_beat_newer_typing(open_tab, elsewhere, bench):
    page = open_tab("notes")
    bench.door.clear()
    fill(page, {"body": "Older"})
    wait_for(lambda: bench.arrived)
    page.context.set_offline(True)  # So that closing sends nothing more.
    fill(page, {"body": "Newest"})
    page.close()
    bench.door.set()
    wait_for(lambda: bench.served)
    page.context.set_offline(False)
    shows(open_tab("notes"), problem="")
    assert elsewhere.written()["body"] == "Newest"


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


def test_it_pays_without_what_safari_15_4_lacks(browser, open_tab, bench):
    browser.add_init_script(
        """for (const [owner, ...names] of [
            [AbortSignal, "timeout", "any"], [Promise, "withResolvers"], [Response, "json"],
            [Object, "groupBy"], [Map, "groupBy"], [Array, "fromAsync"], [URL, "canParse", "parse"],
            [Array.prototype, "toSorted", "toReversed", "toSpliced", "with"],
            [String.prototype, "isWellFormed", "toWellFormed"], [URLSearchParams.prototype, "size"],
            [Set.prototype, "union", "intersection", "difference"], [window, "requestIdleCallback"],
            [Iterator.prototype, "map", "filter", "some", "every", "find", "toArray", "flatMap"],
        ]) for (const name of names) delete owner[name]"""
    )
    page = open_tab()
    for name in ("Add", "Next", "Pay $12"):
        button(page, name).click()
    shows(page, state="Paid")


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


def register(page, **more):
    fill(page, PERSON | more, "Register")


def test_a_slow_clock_refuses_nothing_even_on_another_origin(browser, bench, tmp_path):
    now = datetime.now(UTC)
    browser.clock.set_system_time(now - timedelta(days=3))
    script = tmp_path / "page.js"
    script.write_bytes(httpx2.get(f"{bench.address}/page.js", **LOOPBACK).content)
    with serving(Bench(f"sqlite:///{tmp_path / 'unused.db'}", script).app) as port:
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/?machine=notes&server={bench.address}")
        register(page, since=now.date().isoformat())
        shows(page, state="Checking", status="saved")
        page.close()


def test_a_cleared_number_box_gets_its_own_error_beside_the_others(open_tab):
    page = open_tab("notes")
    fill(page, {"age": "4"})
    register(page, age="", email="nobody")
    expect(page.locator("#age-error")).to_contain_text("Enter")
    expect(page.locator("#email-error")).to_contain_text("email address")


def test_blank_optional_boxes_and_a_hidden_branch_do_not_block_the_form(open_tab):
    page = open_tab("notes")
    fill(page, {"contact.by": "phone", "contact.phone": "123"})
    register(page, email="", since="")
    shows(page, state="Checking", status="saved")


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
