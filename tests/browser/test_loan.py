from datetime import date

from playwright.sync_api import expect

from tests.browser.using import (
    ADDRESS,
    APPLICANT,
    LOAN,
    answer,
    button,
    expect_issue,
    expect_status,
    expect_step,
    field,
    fill,
)
from tests.http.shop import wait_for


def test_the_loan_is_completed_with_errors_on_the_way(visit, api):
    page = visit("loan")
    fill(page, {"Email": "nobody"}, "Continue")
    expect_issue(page, "Full name", "Enter an answer.")
    expect_issue(page, "Email", "Enter an email address, such as name@example.com.")
    expect(field(page, "Full name")).to_be_focused()

    child = f"{date.today().year - 10}-01-01"
    fill(page, {"Full name": "Applicant", "Email": "a@example.com", "Date of birth": child})
    field(page, "I am married").check()
    button(page, "Continue").click()
    expect_issue(page, "Date of birth", "You must be 18 or older.")
    field(page, "Date of birth").press_sequentially("06011990")
    for key in ("Shift+Tab", "Shift+Tab", "Backspace", "5", "Enter"):  # Corrects the month alone.
        page.keyboard.press(key)

    expect(page.get_by_role("heading", name="Where do you live?")).to_be_focused()
    fill(page, {"Street": "1 Main St", "City": "Town", "ZIP code": "123"}, "Continue")
    expect_issue(page, "ZIP code", "Check the format. Like 12345 or 12345-6789.")
    fill(page, {"ZIP code": "12345"}, "Continue")
    fill(page, {"Their full name": "Spouse", "Their date of birth": "1991-02-03"}, "Continue")

    for name in ("First", "Second"):
        button(page, "Add: Dependants").click()
        expect(field(page, "Their full name")).to_be_empty()
        expect(button(page, "Continue")).to_be_hidden()
        fill(page, {"Their full name": name, "Their date of birth": "2020-01-01"}, "Save")
    button(page, "Change: Dependant 2").click()
    expect(field(page, "Their full name")).to_have_value("Second")
    expect(button(page, "Remove First")).to_be_disabled()
    fill(page, {"Their full name": ""}, "Save")
    expect_issue(page, "Their full name", "Enter an answer.")
    fill(page, {"Their full name": "Changed"}, "Save")
    button(page, "Remove First").click()
    button(page, "Continue").click()

    field(page, "Occupation").select_option("Employed")
    fill(page, {"Yearly income, in dollars": "100000001"}, "Continue")
    expect_issue(page, "Employer", "Enter an answer.")
    expect_issue(page, "Yearly income, in dollars", "Enter at most $100,000,000.")
    fill(page, {"Employer": "Employer", "Yearly income, in dollars": "50000"}, "Continue")

    fill(page, {"Amount, in dollars": "200000.01"}, "Continue")
    too_much = "You can borrow at most 4 times your income. Your limit is $200,000."
    expect_issue(page, "Amount, in dollars", too_much)
    field(page, "Amount, in dollars").clear()
    field(page, "Amount, in dollars").press_sequentially("1200.05")
    page.keyboard.press("Enter")

    button(page, "Change: Address").click()
    fill(page, {"City": ""}, "Save")
    expect_issue(page, "City", "Enter an answer.")
    button(page, "Cancel: Address").click()
    button(page, "Change: Address").click()
    expect(field(page, "City")).to_have_value("Town")
    expect(field(page, "City")).to_have_attribute("aria-invalid", "false")
    fill(page, {"City": "City"}, "Save")
    expect(page.get_by_text("1 Main St, City 12345")).to_be_visible()
    expect(button(page, "Change: Address")).to_be_focused()
    button(page, "Send application").click()

    expect_step(page, "Application sent")
    draft = api.get(LOAN).json()
    context = draft["snapshot"]["context"]
    del context["reference"]
    assert draft["forms"] == {}
    assert context == {
        "applicant": {**APPLICANT, "married": True},
        "address": {**ADDRESS, "city": "City"},
        "spouse": {"name": "Spouse", "born": "1991-02-03"},
        "dependants": [{"name": "Changed", "born": "2020-01-01"}],
        "employment": {"status": "employed", "employer": "Employer", "income_cents": 5_000_000},
        "amount_cents": 120_005,
        "limit_cents": 20_000_000,
    }
    button(page, "Start another").click()
    expect(field(page, "Full name")).to_be_empty()


def test_half_a_step_typed_in_one_browser_is_finished_in_another(visit, api):
    answer(api, steps=1)
    laptop = visit("loan")
    fill(laptop, {"Street": "1 Main St", "City": "To"})
    expect_status(laptop, "Saved")
    laptop.context.close()

    phone = visit("loan")
    expect(field(phone, "Street")).to_have_value("1 Main St")
    field(phone, "City").press("End")
    phone.keyboard.type("wn")
    fill(phone, {"ZIP code": "12345"}, "Continue")
    expect_step(phone, "Does anyone depend on you?")
    expect_status(phone, "Saved")
    assert api.get(LOAN).json()["snapshot"]["context"]["address"] == ADDRESS


def test_typing_is_stored_when_the_page_is_left_before_it_pauses(visit, api):
    page = visit("loan")
    expect_status(page, "Saved")
    page.evaluate("window.setTimeout = () => 0; null")  # So the pause never ends.
    fill(page, {"Full name": "Jo"})
    page.goto("about:blank")
    forms = wait_for(lambda: api.get(LOAN).json()["forms"])
    assert forms["EnterApplicant"]["applicant"]["name"] == "Jo"


def test_typing_into_an_application_that_was_sent_elsewhere_shows_it_as_sent(visit, api):
    answer(api, steps=5)
    page = visit("loan")
    expect_status(page, "Saved")
    api.post(f"{LOAN}/send", json={"trigger": "Submit", "token": api.get(LOAN).json()["token"]})
    button(page, "Change: Address").click()
    expect_step(page, "Application sent")
    expect_status(page, "Saved")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_step_taken_offline_is_saved_when_the_network_is_back(visit, api):
    answer(api, steps=1)
    page = visit("loan")
    expect_status(page, "Saved")
    page.context.set_offline(True)
    fill(page, {"Street": "1 Main St", "City": "Town", "ZIP code": "12345"}, "Continue")
    expect_step(page, "Does anyone depend on you?")
    expect_status(page, "Offline, will retry")
    assert api.get(LOAN).json()["snapshot"]["state"] == "AddressStep"

    page.context.set_offline(False)
    expect_status(page, "Saved")
    snapshot = api.get(LOAN).json()["snapshot"]
    assert (snapshot["state"], snapshot["context"]["address"]) == ("DependantsStep", ADDRESS)


def test_a_step_that_the_server_refuses_is_undone_and_the_typing_kept(visit):
    page = visit("loan")
    # By this browser's clock the applicant is of age, and by the server's not.
    page.clock.set_fixed_time(f"{date.today().year + 20}-01-01")
    child = f"{date.today().year - 10}-01-01"
    fill(page, {"Full name": "Child", "Email": "a@example.com", "Date of birth": child})
    with page.expect_response("**/advance") as reply:
        button(page, "Continue").click()
    assert reply.value.status == 422
    expect_issue(page, "Date of birth", "You must be 18 or older.")
    expect(field(page, "Full name")).to_have_value("Child")


def test_a_branch_abandoned_through_back_is_not_submitted(visit, api):
    answer(api, steps=5)
    page = visit("loan")
    button(page, "Change: About you").click()
    field(page, "I am married").check()
    button(page, "Save").click()
    fill(page, {"Their full name": "Spouse", "Their date of birth": "1991-02-03"}, "Continue")
    for _ in range(3):
        button(page, "Back").click()
    field(page, "I am married").uncheck()
    for _ in range(5):
        button(page, "Continue").click()
    button(page, "Send application").click()
    expect_step(page, "Application sent")
    assert api.get(LOAN).json()["snapshot"]["context"]["spouse"] is None
