"""What a person does on a page, and what they see. Controls are found by role and label."""

import re

from playwright.sync_api import expect

APPLICANT = {"name": "Applicant", "email": "a@example.com", "born": "1990-05-01", "married": False}
ADDRESS = {"street": "1 Main St", "city": "Town", "postcode": "12345"}
ANSWERS = [
    ("applicant", APPLICANT),
    ("address", ADDRESS),
    ("dependants", {"people": []}),
    ("work", {"job": {"status": "retired", "income_cents": 5_000_000}}),
    ("amount", {"cents": 1_000_000}),
]
LOAN = "/drafts/application/first"


def answer(api, steps):
    """Answers the loan's first pages without a browser."""
    api.put(LOAN).raise_for_status()
    for trigger, input in ANSWERS[:steps]:
        api.post(f"{LOAN}/advance", json={"trigger": trigger, "input": input}).raise_for_status()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True)


def fill(page, values, then=None):
    for label, value in values.items():
        field(page, label).fill(value)
    if then:
        button(page, then).click()


def fill_date(within, day, month, year):
    fill(within, {"Day": day, "Month": month, "Year": year})


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def expect_step(page, title):
    expect(page.get_by_role("heading", level=2)).to_have_text(title)


def expect_status(page, text):
    expect(page.locator("main > header").get_by_role("status")).to_have_text(text)


def expect_issue(page, label, text):
    expect(field(page, label)).to_have_attribute("aria-invalid", "true")
    expect(field(page, label)).to_have_accessible_description(re.compile(re.escape(text)))
