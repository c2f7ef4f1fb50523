"""The example's loan application, used in Chromium as an applicant would."""

from datetime import date

from playwright.sync_api import expect

from tests.browser.using import (
    ADDRESS,
    ANSWERS,
    APPLICANT,
    LOAN,
    answer,
    button,
    expect_issue,
    expect_status,
    expect_step,
    field,
    fill,
    fill_date,
    link,
)
from tests.http.shop import wait_for


def test_the_loan_is_completed_with_errors_on_the_way(visit, api):
    page = visit("loan")
    fill_date(page, "31", "2", "1990")
    fill(page, {"Full name": "  ", "Email": "nobody"}, "Continue")
    expect_issue(page, "Full name", "Enter a name.")
    expect_issue(page, "Email", "Enter an email address")
    expect(page.get_by_text("That is not a real date.")).to_be_visible()
    expect(field(page, "Full name")).to_be_focused()

    fill_date(page, "1", "5", str(date.today().year - 10))
    field(page, "I am married").check()
    fill(page, {"Full name": "Applicant", "Email": "a@example.com"}, "Continue")
    expect(page.get_by_text("You must be 18 or older.")).to_be_visible()
    fill(page, {"Year": "1990"})
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", name="Your address")).to_be_focused()
    fill(page, {"Street": "1 Main St", "City": "Town", "ZIP code": "123"}, "Continue")
    expect_issue(page, "ZIP code", "Enter a ZIP code, like 12345.")
    fill(page, {"ZIP code": "12345"}, "Continue")
    fill(page, {"Their full name": "Spouse"})
    fill_date(page, "3", "February", "1991")
    button(page, "Continue").click()

    for number, name in enumerate(("First", "Second", "Third"), 1):
        button(page, "Add a dependant").click()
        row = page.get_by_role("group", name=f"Dependant {number}")
        fill(row, {"Their full name": name})
        fill_date(row, "1", "1", "2020")
    button(page, "Remove dependant 1").dblclick()
    button(page, "Continue").click()

    field(page, "Occupation").select_option("Employed")
    fill(page, {"Yearly income, in dollars": "100000001"}, "Continue")
    expect_issue(page, "Employer", "Enter an answer.")
    expect_issue(page, "Yearly income, in dollars", "Enter at most $100,000,000.")
    fill(page, {"Employer": "Employer", "Yearly income, in dollars": "$50,000"}, "Continue")

    fill(page, {"Amount, in dollars": "200000.01"}, "Continue")
    expect_issue(page, "Amount, in dollars", "You can borrow at most 4 times your income.")
    fill(page, {"Amount, in dollars": "1200.05"})
    field(page, "Amount, in dollars").hover()
    page.mouse.wheel(0, 200)
    button(page, "Continue").click()

    link(page, "Change: Address").click()
    fill(page, {"City": "City"}, "Continue")
    button(page, "Send application").click()
    expect(page.get_by_text("It is waiting for a decision.")).to_be_visible()
    draft = api.get(LOAN).json()
    assert draft["forms"] == {}
    assert draft["snapshot"]["context"] == {
        "applicant": {**APPLICANT, "married": True},
        "address": {**ADDRESS, "city": "City"},
        "spouse": {"name": "Spouse", "born": "1991-02-03"},
        "dependants": {
            "people": [{"name": name, "born": "2020-01-01"} for name in ("Second", "Third")]
        },
        "work": {"job": {"status": "employed", "employer": "Employer", "income_cents": 5_000_000}},
        "amount": {"cents": 120_005},
    }

    button(page, "Start another").click()
    fill(page, {"Full name": "Someone else"})
    expect_status(page, "Saved")
    assert api.get(LOAN).json() == draft


def test_the_browsers_back_and_a_reload_keep_the_page_and_its_typing(visit, api):
    answer(api, steps=1)
    page = visit("loan")
    fill(page, {"Street": "1 Main St", "City": "Town", "ZIP code": "12345"}, "Continue")
    expect_step(page, "Your dependants")
    page.go_back()
    fill(page, {"City": "Cit"})
    page.reload()
    expect(field(page, "City")).to_have_value("Cit")
    expect(field(page, "Street")).to_have_value("1 Main St")


def test_the_last_page_tells_of_typing_that_sending_would_clear(visit, api):
    answer(api, steps=len(ANSWERS))
    api.put(f"{LOAN}/forms/address", json={**ADDRESS, "city": "Leeds"})
    page = visit("loan")
    expect(page.get_by_text("“Your address” has unfinished changes")).to_be_visible()

    api.put(f"{LOAN}/forms/address", json={**ADDRESS, "city": "York"})
    button(page, "Send application").click()
    expect(page.get_by_role("alert")).to_contain_text('(city: "York")')
    button(page, "Send application").click()
    expect(page.get_by_text("It is waiting for a decision.")).to_be_visible()


def test_two_browsers_typing_on_one_page_merge_and_choose(visit, api):
    answer(api, steps=1)
    laptop, phone = visit("loan"), visit("loan")
    expect_step(phone, "Your address")
    fill(laptop, {"Street": "1 Main St", "City": "Town"})
    expect_status(laptop, "Saved")
    fill(phone, {"City": "City", "ZIP code": "12345"})
    expect(phone.get_by_text("Somewhere else, this became “Town”.")).to_be_visible()
    button(phone, "Use that").click()
    button(phone, "Continue").click()
    expect_step(phone, "Your dependants")
    expect_status(phone, "Saved")
    assert api.get(LOAN).json()["snapshot"]["context"]["address"] == ADDRESS


def test_dependants_added_in_two_browsers_can_both_be_kept(visit, api):
    answer(api, steps=2)
    laptop, phone = visit("loan"), visit("loan")
    expect_step(phone, "Your dependants")
    button(laptop, "Add a dependant").click()
    fill(laptop, {"Their full name": "First"})
    expect_status(laptop, "Saved")
    button(phone, "Add a dependant").click()
    fill(phone, {"Their full name": "Second"})
    button(phone, "Keep both").click()
    expect_status(phone, "Saved")
    people = api.get(LOAN).json()["forms"]["dependants"]["people"]
    assert [person["name"] for person in people] == ["First", "Second"]


def test_typing_is_stored_when_the_page_is_left_before_it_pauses(visit, api):
    page = visit("loan")
    expect_status(page, "Saved")
    page.evaluate("window.setTimeout = () => 0; null")  # So the pause never ends.
    fill(page, {"Full name": "Jo"})
    page.goto("about:blank")
    assert wait_for(lambda: api.get(LOAN).json()["forms"])["applicant"]["name"] == "Jo"


def test_typing_into_an_application_that_was_sent_elsewhere_shows_it_as_sent(visit, api):
    answer(api, steps=5)
    page = visit("loan/first/address")
    expect_status(page, "Saved")
    api.post(f"{LOAN}/advance", json={"trigger": "Submit"})
    fill(page, {"City": "Late"})
    expect_step(page, "Application sent")
    expect_status(page, "Saved")
    expect(page.get_by_text("Not saved: “1 Main St Late 12345”")).to_be_visible()


def test_a_page_answered_after_the_sign_in_has_ended_is_stored_once_it_is_renewed(visit, api):
    answer(api, steps=1)
    page = visit("loan")
    expect_status(page, "Saved")
    button(page, "Expire").click()
    button(page, "Renew").wait_for()
    fill(page, {"Street": "1 Main St", "City": "Town", "ZIP code": "12345"}, "Continue")
    expect(page.get_by_role("alert")).to_have_text("Sign in first.")
    button(page, "Renew").click()
    expect_status(page, "Saved")
    assert api.get(LOAN).json()["snapshot"]["context"]["address"] == ADDRESS


def test_an_abandoned_page_is_offered_again_and_never_submitted(visit, api):
    answer(api, steps=5)
    page = visit("loan")

    def marry(is_married):
        page.goto(page.url.partition("#")[0] + "#loan/first/applicant")
        field(page, "I am married").set_checked(is_married)
        button(page, "Continue").click()

    marry(True)
    expect_step(page, "Your spouse")
    fill_date(page, "3", "2", "1991")
    fill(page, {"Their full name": "Spouse"}, "Continue")
    expect_step(page, "Check your answers")
    marry(False)
    expect_step(page, "Check your answers")
    marry(True)
    expect(field(page, "Their full name")).to_have_value("Spouse")
    marry(False)
    button(page, "Send application").click()
    expect_step(page, "Application sent")
    assert "Spouse" not in api.get("/lending/mine/first").text
