"""The example's pages are accessible, fit a phone, and run under a strict security policy."""

import pytest
from playwright.sync_api import expect

from tests.browser.server import ROOT
from tests.browser.using import answer, button, expect_issue, expect_step, fill, link

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
DESKTOP = {"viewport": {"width": 1100, "height": 800}}
DARK_PHONE = {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark"}


def test_the_policy_that_every_test_runs_under_forbids_eval(chromium, site):
    with chromium.new_page() as page:
        policy = page.goto(site).headers["content-security-policy"]
        # In a timer, since the debugger's own call is exempt.
        refusal = page.evaluate(
            """() => new Promise((resolve) => setTimeout(() => {
                try { resolve(new Function("return 'ran'")()) } catch (e) { resolve(e.name) }
            }))"""
        )
    assert "unsafe" not in policy
    assert refusal == "EvalError"


def expect_accessible(page):
    violations = page.evaluate("axe.run({ preload: false })")["violations"]
    assert [(found["id"], node["html"]) for found in violations for node in found["nodes"]] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("device", [DESKTOP, DARK_PHONE], ids=["desktop", "dark phone"])
def test_the_pages_pass_axe_and_fit_the_screen(visit, api, device):
    answer(api, steps=5)
    page = visit("loan", **device)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    expect(page.get_by_text("Stand-in sign-in.")).to_be_in_viewport()
    link(page, "Change: About you").click()
    fill(page, {"Email": "nobody"}, "Continue")
    expect_issue(page, "Email", "Enter an email address, such as name@example.com.")
    expect_accessible(page)
    fill(page, {"Email": f"{'long' * 15}@example.com", "Full name": "W" * 100}, "Continue")

    link(page, "Change: Dependants").click()
    button(page, "Add a dependant").click()
    expect_accessible(page)
    page.go_back()
    expect_step(page, "Check your answers")
    expect_accessible(page)
    button(page, "Send application").click()
    expect_step(page, "Application sent")
    page.get_by_role("link", name="Review").click()
    button(page, "Approve").first.wait_for()
    page.get_by_text("Answers", exact=True).first.click()
    expect_accessible(page)

    page.get_by_role("link", name="Order").click()
    button(page, "Add a pen").click()
    expect_accessible(page)
    button(page, "Review order").click()
    expect_step(page, "Check and pay")
    expect_accessible(page)
