"""A press acts on what was on screen when it began."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.browser.client.using import REACTION_MS, focus, shows
from tests.browser.using import button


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
        page.wait_for_timeout(REACTION_MS)
    else:
        page.mouse.down()
    page.mouse.up()
    shows(page, problem="conflict", status="saved")
    assert bench.calls == []

    if when == "just before":
        page.clock.run_for(REACTION_MS)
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
    page.wait_for_timeout(REACTION_MS)
    button(page, "Pay $36").tap()
    shows(page, state="Paid")
    assert bench.charged == [3600]


def test_a_script_pays_straight_after_next(open_tab, bench):
    page = open_tab()
    button(page, "Add").dblclick()
    page.evaluate("(async ({ send }) => { await send('Next'); await send('Pay') })(flow)")
    assert bench.charged == [2400]


def change_the_order_and_wait(page, elsewhere):
    elsewhere.take("Back", "Add", "Next", books=4)
    focus(page)
    shows(page, total="48")
    page.wait_for_timeout(REACTION_MS)


def test_a_handler_that_waits_does_not_pay_a_changed_price_after_another_click(
    in_review, elsewhere, bench
):
    page = in_review
    button(page, "Pay by card").click()
    change_the_order_and_wait(page, elsewhere)
    page.locator("#total").click()
    page.evaluate("giveCard()")
    shows(page, problem="conflict")
    assert bench.calls == []

    button(page, "Pay by card").click()
    page.evaluate("giveCard()")
    shows(page, state="Paid")
    assert bench.charged == [4800]


def test_a_handler_that_only_awaits_a_value_pays_for_a_change_that_was_seen(in_review, elsewhere):
    page = in_review
    page.locator("#total").click()
    change_the_order_and_wait(page, elsewhere)
    button(page, "Pay with the saved card").click()
    shows(page, state="Paid", problem="")


def test_a_script_pays_after_a_word_has_been_selected(open_tab, elsewhere, bench):
    elsewhere.take("Add", books=1)
    page = open_tab()
    page.locator("#state").dblclick()
    page.evaluate("(async () => { await flow.send('Next'); await flow.send('Pay') })()")
    assert bench.charged == [1200]
