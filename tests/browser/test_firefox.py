"""Both of the example's flows, once through in Firefox."""

import shutil

from tests.browser.firefox import running_firefox
from tests.browser.using import ADDRESS, LOAN
from tests.support.postgres import missing


def test_both_flows_pass_in_firefox(site, user, api, tmp_path):
    if not (program := shutil.which("firefox-esr")):
        missing("no firefox-esr on the PATH")
    with running_firefox(program, tmp_path) as firefox:
        firefox.visit(f"{site}/?user={user}#loan")
        firefox.fill({"Full name": "Applicant", "Email": "a@example.com"})
        firefox.fill({"Day": "1", "Month": "5", "Year": "1990"})
        firefox.press("Continue")
        firefox.fill({"Street": "1 Main St", "City": "To"})
        firefox.reload()
        firefox.fill({"City": "wn", "ZIP code": "12345"})
        firefox.press("Continue")
        firefox.see("Add a ")
        firefox.press("Continue")
        firefox.press("Retired")
        firefox.fill({"Yearly income, in dollars": "50,000"})
        firefox.press("Continue")
        firefox.fill({"Amount, in dollars": "1200.05"})
        firefox.press("Continue")
        firefox.press("Send application")
        firefox.see("Application sent")

        firefox.visit(f"{site}/?user={user}#order")
        for name in ("Add a book", "Add a pen", "Add a pen", "Review order", "Pay $15"):
            firefox.press(name)
        firefox.see("Thank you")
    assert api.get(LOAN).json()["snapshot"]["context"]["address"] == ADDRESS
    assert list(api.get("/stand-in/account").json()["charged_cents"].values()) == [1500]
