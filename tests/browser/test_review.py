"""The example's review page, from a sent application to a repaid loan."""

import json
import re

from playwright.sync_api import expect

from tests.browser.server import as_user, running_example
from tests.browser.using import LOAN, answer, button, fill


def test_a_second_person_approves_an_application_and_it_is_repaid(visit, api, user):
    answer(api, steps=5)
    page = visit("loan")
    button(page, "Send application").click()
    reference = page.get_by_text(re.compile(r"^[0-9A-F]{4}-[0-9A-F]{4}$")).inner_text()

    page.get_by_role("link", name="Review").click()
    card = page.get_by_role("article").filter(has_text=user)
    expect(card).to_contain_text(reference)
    button(card, "Approve").click()
    expect(page.get_by_role("alert")).to_have_text("Nobody decides their own application.")

    fill(page, {"Signed in as": "reviewer"}, "Switch")
    page.wait_for_url("**?user=reviewer#review")
    button(card, "Approve").click()
    expect(card).to_contain_text("Decided by reviewer.")
    card.get_by_text("Answers", exact=True).click()
    expect(card.get_by_text("1 Main St")).to_be_visible()
    fill(card, {"Repayment, in dollars": "10,000.01"}, "Record")
    expect(page.get_by_role("alert")).to_have_text("That is more than is owed.")
    fill(card, {"Repayment, in dollars": "2500.50"}, "Record")
    expect(card).to_contain_text("$7,499.50 owed")
    fill(card, {"Repayment, in dollars": "7499.50"}, "Record")
    expect(card).to_contain_text("Repaid in full. Discharge letters: 1.")

    button(page, "Run the daily tick").click()
    expect(page.get_by_role("status")).to_have_text("The daily tick fired no rule.")
    expect(visit("loan").get_by_text("It has been approved.")).to_be_visible()


def test_on_sqlite_too_the_record_holds_every_answer(pages, tmp_path):
    url = f"sqlite:///{tmp_path / 'example.db'}"
    with (
        running_example(url, pages, tmp_path / "ledger.db") as (address, _),
        as_user(address, "applicant") as api,
        as_user(address, "stranger") as stranger,
    ):
        answer(api, steps=5)
        sent = api.post(f"{LOAN}/advance", json={"trigger": "Submit"}).json()
        assert json.loads(api.get("/lending/mine/first").json()["answers"]) == sent["snapshot"]
        assert stranger.get("/lending/mine/first").status_code == 404
