"""The example's order is charged once, whatever happens to the tab or the server."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser.server import as_user, running_example
from tests.browser.using import button, expect_status, expect_step, field
from tests.http.shop import wait_for


def review(page, behaviour):
    for name in ("Add a book", "Add a pen", "Add a pen", "Review order"):
        button(page, name).click()
    choose(page, behaviour)


def choose(page, behaviour):
    field(page, behaviour).click()
    expect(field(page, behaviour)).to_be_checked()


def expect_paid(page, api, *, calls, cents):
    expect_step(page, "Thank you")
    expect_status(page, "Saved")
    account = api.get("/stand-in/account").json()
    [(receipt, charged)] = account["charged_cents"].items()
    # The provider honours the key, so only its count of calls would show a second attempt.
    assert (account["calls"], charged) == (calls, cents)
    expect(page.get_by_text(receipt)).to_be_visible()


def test_a_double_click_on_pay_charges_once(visit, api):
    page = visit("order")
    review(page, "Approves")
    # The request is held, so that both clicks come before the reply on any machine.
    page.route("**/send?*", lambda _: None)
    button(page, "Pay $15").dblclick()
    expect_status(page, "Processing…")
    page.unroute("**/send?*")  # Lets it go.
    expect_paid(page, api, calls=1, cents=1500)


def test_a_declined_order_is_changed_and_then_paid(visit, api):
    page = visit("order")
    review(page, "Declines")
    button(page, "Pay $15").click()
    expect(page.get_by_role("alert")).to_have_text("Your card was declined. Nothing was charged.")
    for name in ("Back", "Remove a pen", "Review order"):
        button(page, name).click()
    choose(page, "Approves")
    button(page, "Pay $13.50").click()
    expect_paid(page, api, calls=2, cents=1350)


def test_a_browser_closed_mid_charge_leaves_the_order_paid(visit, api):
    page = visit("order")
    review(page, "Is slow")
    expect_status(page, "Saved")
    button(page, "Pay $15").click()
    wait_for(lambda: api.get("/stand-in/account").json()["calls"])
    page.context.close()
    expect_paid(visit("order"), api, calls=1, cents=1500)


def test_a_receipt_is_shown_though_the_tab_missed_the_reply(visit, api):
    page = visit("order")
    review(page, "Approves")
    page.route("**/send?*", lambda route: route.fetch() and route.abort())
    button(page, "Pay $15").click()
    expect_paid(page, api, calls=1, cents=1500)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_server_killed_during_a_payment_finishes_it_once_restarted(visit, pages, user, tmp_path):
    setup = (f"sqlite:///{tmp_path / 'example.db'}", pages, tmp_path / "ledger.db")
    with running_example(*setup) as (address, server), as_user(address, user) as api:
        page = visit("order", site=address)
        review(page, "Is slow")
        button(page, "Pay $15").click()
        wait_for(lambda: api.get("/stand-in/account").json()["calls"])
        server.kill()
    with running_example(*setup, port=urlsplit(address).port), as_user(address, user) as api:
        expect_paid(page, api, calls=2, cents=1500)  # The worker asked again, under the same key.


def test_an_empty_cart_gives_the_guards_reason(visit):
    page = visit("order")
    button(page, "Review order").click()
    expect(page.get_by_role("alert")).to_have_text("The cart is empty.")
