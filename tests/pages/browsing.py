"""What the tests in Chromium share."""

from playwright.sync_api import expect

from tests.install.shell import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


def press(page, name="Save and continue"):
    page.get_by_role("button", name=name).click()


def box(page, label):
    return page.get_by_label(label, exact=True)


def expect_heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text)


def expect_accessible(page):
    page.wait_for_load_state()
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("runOnly => axe.run({ runOnly, preload: false })", WCAG)["violations"]
    assert [(each["id"], node["html"]) for each in found for node in each["nodes"]] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
