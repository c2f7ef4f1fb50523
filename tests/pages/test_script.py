"""What the script adds, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import box, expect_accessible, expect_heading, press
from tests.pages.test_files import PDF, claim


@pytest.fixture
def question(visit):
    def open_question(name):
        return enhanced(visit(f"A1/pages/{name}"))

    return open_question


def enhanced(page):
    page.locator("form[data-enhanced]").wait_for()
    return page


def expect_saved(page):
    expect(page.locator("#typing")).to_have_text("Your typing is saved.")


def posts_of(page):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    return posts


def errors_on(page):
    return page.evaluate(
        """() => {
            const all = (selector, read) => [...document.querySelectorAll(selector)].map(read);
            return [
                all("#problems a", (link) => [link.text, link.hash]),
                all(".error:not([hidden])", (note) => [note.id, note.textContent]),
                all("[aria-invalid], .invalid", (each) => each.name || each.dataset.field),
                document.title,
            ];
        }"""
    )


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        (
            "project",
            {"Summary": "a " * 11, "Day": "31", "Month": "2", "Year": "2027", "Street": "A"},
        ),
        ("organisation?language=cy", {}),
        ("costs", {"Pounds": "1.5"}),
        ("costs", {"What for": "Slates", "Pounds": "1001"}),
    ],
)
def test_errors_come_with_no_post_and_are_the_servers_own(question, draft, name, typed):
    page = question(name)
    posts = posts_of(page)
    for label, text in typed.items():
        box(page, label).fill(text)
    if typed:
        expect_saved(page)
    if name == "project":
        box(page, "By transfer").check()
        expect(page.locator(".count")).to_have_text("You have 1 word too many.")
    page.locator("button.primary").click()
    expect(page.locator("#problems")).to_be_focused()
    at_once = errors_on(page)
    assert posts == []

    page.locator("button.primary").click()  # The same boxes again go to the server.
    page.wait_for_url("**errors=1")
    assert at_once == errors_on(page)


def test_a_mended_error_goes_and_a_quick_save_meets_no_conflict(question, draft):
    page = question("organisation")
    press(page)
    expect(box(page, "Name")).to_have_attribute("aria-invalid", "true")
    box(page, "Name").fill("Ha")
    expect(box(page, "Name")).not_to_have_attribute("aria-invalid", "true")
    box(page, "Yes").check()
    expect_saved(page)
    box(page, "Name").fill("Hall")
    box(page, "Name").press("Enter")
    expect_heading(page, "Charity number")
    assert draft.load().prefill("organisation") == {"name": "Hall", "is_charity": True}


def test_looking_at_a_page_stores_nothing(question, site, complete):
    page, revision = question("project"), complete.load().revision
    for name in ("costs", "organisation", "guidance"):
        page.wait_for_load_state("networkidle")
        page.goto(f"{site}/apply/A1/pages/{name}")
    assert complete.load().revision == revision


def test_typing_done_offline_outlasts_its_tab(question, site, draft):
    page = question("organisation")
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    box(page, "Name").fill("On the train")
    box(page, "No").check()
    press(page)
    expect(page.locator("#problems li")).to_contain_text("You are offline.")
    expect(page.locator("#typing")).to_have_text("Your typing is not saved yet.")
    later = page.context.new_page()
    page.close()
    later.context.set_offline(False)
    later.goto(f"{site}/apply/A1/pages/organisation")
    expect(box(later, "Name")).to_have_value("On the train")
    expect_saved(later)
    assert draft.load().forms["organisation"] == {"name": "On the train", "is_charity": "false"}


def test_submitting_erases_this_drafts_typing_from_the_device(question, site, complete):
    page = question("organisation")
    page.wait_for_load_state("networkidle")
    page.context.route("**/forms/*", lambda route: route.abort())
    box(page, "Name").fill("A secret")
    press(page)
    expect_heading(page, "Check your answers")
    [(key, entry)] = page.evaluate("Object.entries(localStorage)")
    assert "A secret" in entry
    other_draft = key.replace("A1", "B2")
    page.evaluate("(pair) => localStorage.setItem(...pair)", [other_draft, entry])

    box(page, "These answers are true").check()
    press(page, "Submit")
    expect(page.get_by_role("button", name="Print this page")).to_be_visible()
    assert page.evaluate("Object.keys(localStorage)") == [other_draft]


def test_typing_that_a_closed_tab_left_for_an_answered_page_is_shown(question, site, draft):
    page = question("organisation")
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    box(page, "Name").fill("On the train")
    later = page.context.new_page()
    page.close()
    draft.advance("organisation", {"name": "Theirs", "is_charity": False})
    later.context.set_offline(False)
    later.goto(f"{site}/apply/A1/pages/organisation")
    expect(later.locator("#problems li").last).to_have_text("On the train")
    expect(box(later, "Name")).to_have_value("Theirs")


def test_two_people_merge_in_different_fields_and_choose_in_one(question, draft):
    theirs, mine = question("project"), question("project")
    mine.wait_for_load_state("networkidle")
    mine.context.set_offline(True)
    box(theirs, "Street").fill("1 Lôn")
    box(theirs, "Arts").check()
    box(theirs, "Summary").fill("Their plan")
    expect_saved(theirs)
    box(mine, "Postcode").fill("LL1")
    box(mine, "Summary").fill("My plan")
    mine.context.set_offline(False)
    expect(mine.locator(".clash .typed")).to_have_text(["Their plan", "My plan"])
    expect(box(mine, "Street")).to_have_value("1 Lôn")
    expect(box(mine, "Arts")).to_be_checked()
    expect_accessible(mine)

    press(mine, "Save and finish later")
    expect(mine.get_by_role("button", name="Use this : Saved version")).to_be_focused()
    mine.keyboard.press("Enter")
    expect(box(mine, "Summary")).to_have_value("Their plan")
    press(mine, "Save and finish later")
    expect_heading(mine, "Village fund")
    kept = draft.load().forms["project"]
    assert (kept["summary"], kept["address"]) == (
        "Their plan",
        {"street": "1 Lôn", "postcode": "LL1"},
    )


def test_an_answer_given_elsewhere_is_shown_before_it_is_replaced(question, complete):
    page = question("organisation")
    complete.advance("organisation", {"name": "Theirs", "is_charity": False})
    box(page, "Name").fill("Mine")
    press(page)
    expect(page.locator("dl.versions dd")).to_have_text(["Theirs", "Mine"])


def test_rows_change_here_and_from_elsewhere(question, draft):
    page = question("costs")
    box(page, "What for").fill("Slates")
    press(page, "Add another")
    page.wait_for_url("**#*")
    box(enhanced(page), "What for").nth(1).fill("Nails")
    press(page, "Remove Cost 1")
    expect(box(page, "What for")).to_have_count(1)
    expect(box(page, "What for")).to_have_value("Nails")
    expect_saved(enhanced(page))

    draft.keep_form("costs", {"items": [{"what": "Nails"}, {"what": "Tea"}]})
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(box(page, "What for").nth(1)).to_have_value("Tea")


@pytest.mark.parametrize("machine", [claim])
def test_a_file_that_is_too_large_is_never_sent(visit):
    page = visit("")
    press(page, "Start now")
    page.get_by_role("link", name="Continue").click()
    box(enhanced(page), "Builder").fill("Jones")
    posts, file = posts_of(page), {"name": "quote.pdf", "mimeType": "application/pdf"}
    box(page, "Quote").set_input_files(file | {"buffer": PDF * 100})
    press(page)
    expect(box(page, "Quote")).to_be_focused()
    assert posts == []
    box(page, "Quote").set_input_files(file | {"buffer": PDF})
    press(page, "Add another")
    expect(page.get_by_role("link", name="quote.pdf")).to_be_visible()
    expect_accessible(page)
    press(enhanced(page))
    expect(page.locator(".typed")).to_have_text(["Jones", "quote.pdf"])
