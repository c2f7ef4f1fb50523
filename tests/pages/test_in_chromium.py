"""The pages in a real browser, under their own Content-Security-Policy."""

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import box, expect_accessible, expect_heading, press

DARK_PHONE = {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark"}


@pytest.mark.parametrize("device", [{}, DARK_PHONE], ids=["desktop", "dark phone"])
def test_each_kind_of_page_passes_axe_and_fits(visit, site, complete, device):
    complete.keep_form("project", {"summary": "word " * 11, "payment": {"kind": "bank"}})
    complete.keep_form("costs", {"items": [{"what": "x" * 80}, {}]})
    page = visit("A1", **device)
    expect_accessible(page)
    for path in ("pages/project?errors=1", "pages/costs", "check", "../gone", "pages/organisation"):
        page.goto(f"{site}/apply/A1/{path}")
        expect_accessible(page)
    complete.advance("organisation", {"name": "Theirs", "is_charity": False})
    press(page)
    expect(page.get_by_text("Saved version", exact=True)).to_be_visible()
    expect_accessible(page)
    complete.advance("Submit", {"agrees": True})
    page.goto(f"{site}/apply/A1")
    expect_accessible(page)
    complete.discard()
    page.goto(f"{site}/apply/")
    expect_accessible(page)


def keys(page, name, *strokes, then=None):
    """Tabs to the control of that name, and types there. A stroke in <> is a key."""
    focused = page.locator(":focus")
    for _ in range(60):
        if focused.count() and f'"{name}"' in focused.aria_snapshot().splitlines()[0]:
            break
        page.keyboard.press("Tab")
    else:
        raise AssertionError(f"Tab never reaches {name}.")
    for stroke in strokes:
        page.keyboard.press(stroke[1:-1]) if stroke[0] == "<" else page.keyboard.type(stroke)
    if then:
        expect_heading(page, then)


def test_the_keyboard_alone_completes_it_with_no_javascript(visit):
    page = visit("", java_script_enabled=False)
    keys(page, "Start now", "<Enter>")
    expect(page.get_by_text("Sections completed")).to_be_visible()
    keys(page, "Continue", "<Enter>", then="Before you start")
    keys(page, "Continue", "<Enter>", then="Your organisation")
    keys(page, "Name", "Hall", "<Enter>")
    expect(page.get_by_role("group", name="There is a problem")).to_be_focused()
    keys(page, "Is it a charity? Choose an answer.", "<Enter>")
    expect(box(page, "Yes")).to_be_focused()
    keys(page, "Yes", "<ArrowDown>", "<Enter>", then="Village fund")

    keys(page, "Continue", "<Enter>", then="What will you do?")
    keys(page, "Summary", "A roof", "<Tab>", "27", "<Tab>", "3", "<Tab>", "2027")
    keys(page, "Busiest month", "May")
    keys(page, "Arts", "<Space>")
    expect(box(page, "Account number")).to_be_hidden()
    keys(page, "By transfer", "<Space>", "<Tab>", "12345678", "<Enter>", then="Village fund")

    keys(page, "Continue", "<Enter>", then="Cost")
    keys(page, "What for", "Slates", "<Tab>", "90", "<Tab>", "<Enter>")
    expect(box(page, "What for").nth(1)).to_be_focused()
    keys(page, "What for", "Nails", "<Tab>", "9", "<Enter>", then="Check your answers")
    expect(page.get_by_text("Slates")).to_be_visible()
    keys(page, "These answers are true", "<Space>", "<Enter>", then="Your form has been submitted")


def test_back_and_reload_never_post_again(visit, draft):
    page = visit("A1/pages/organisation", java_script_enabled=False)
    box(page, "Name").fill("Hall")
    press(page)
    expect(page.get_by_text("There is a problem")).to_be_visible()
    page.reload()
    box(page, "Yes").check()
    press(page)
    expect_heading(page, "Charity number")
    page.go_back()
    expect(page.get_by_text("There is a problem")).to_be_hidden()
    box(page, "Name").fill("Church hall")
    press(page)
    expect_heading(page, "Charity number")
    assert [entry.input["name"] for entry in draft.history()] == ["Hall", "Church hall"]


def test_half_a_time_is_not_taken_for_no_answer(visit, complete):
    page = visit("A1/pages/project", java_script_enabled=False)
    box(page, "Opening time (optional)").press_sequentially("09")
    press(page)
    expect(box(page, "Opening time (optional)")).to_be_focused()


@pytest.mark.parametrize("is_changed", [False, True])
def test_back_refills_a_page_unless_it_was_saved_elsewhere_since(visit, complete, is_changed):
    page = visit("A1/pages/organisation", java_script_enabled=False)
    box(page, "Name").fill("Mine")
    page.goto(page.url.removesuffix("/pages/organisation"))
    expect_heading(page, "Village fund")
    if is_changed:
        complete.advance("organisation", {"name": "Theirs", "is_charity": False})
    page.go_back()
    expect(box(page, "Name")).to_have_value("Theirs" if is_changed else "Mine")


@pytest.mark.parametrize("has_script", [False, True])
def test_links_keep_typing_and_enter_still_saves(visit, complete, has_script):
    page = visit("A1/pages/organisation", java_script_enabled=has_script)
    box(page, "Name").fill("Half")
    press(page, "Back")
    expect_heading(page, "Before you start")
    press(page, "Continue")
    expect(box(page, "Name")).to_have_value("Half")
    box(page, "Name").fill("Hanner")
    press(page, "Cymraeg")
    expect_heading(page, "Eich sefydliad")
    box(page, "Name").press("Enter")
    page.wait_for_url("**/check")
    assert complete.load().snapshot.context["organisation"]["name"] == "Hanner"
