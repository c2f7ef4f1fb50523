"""One person's way through the pages, with no JavaScript."""

import re

import pytest

from tests.pages.tab import Tab

PROJECT = {"Summary": "A roof.\r\nIn slate.", "Day": "27", "Month": "march", "Year": "2027"}


def answer_of(draft, page):
    return draft.load().snapshot.context[page]


def test_from_the_start_to_the_confirmation(client):
    tab = Tab(client, "/apply/").press("Start now")
    assert tab.texts(".tasks .status") == ["Not started"] * 3
    assert "Have your accounts ready. Take your time." in tab.follow("Continue").text
    tab.press("Continue").fill({"Name": "Tŷ Mawr"}).choose("Yes").press()
    tab.fill({"Charity number": " 1234567 "}).press()
    assert "Sections completed: 1 of 3" in tab.text

    tab.follow("The project").fill(PROJECT | {"Busiest month": "May", "Payee": "Tŷ"})
    tab.choose("Arts", "Sport", "By cheque").press()
    tab.follow("Continue").fill({"What for": "Slates", "Pounds": "1,200"}).press()
    assert tab.heading == "Check your answers"
    shown = dict(
        zip(tab.texts(".answers > div > dt"), tab.texts(".answers > div > dd"), strict=True)
    )
    assert shown == {
        "Name": "Tŷ Mawr",
        "Is it a charity?": "Yes",
        "Charity number": "1234567",
        "Summary": "A roof. In slate.",
        "Start date": "27 March 2027",
        **dict.fromkeys(("Launch", "Opening time", "Reserves", "Phone"), "Not given"),
        **dict.fromkeys(("Email", "Setting", "Address"), "Not given"),
        "Busiest month": "May",
        "Themes": "Arts Sport",
        "How should we pay?": "By cheque PayeeTŷ",
        "Send me news": "No",
        "Cost": "What forSlates Pounds1200",
    }

    tab.choose("These answers are true").press("Submit")
    assert tab.heading == "Your form has been submitted"
    [reference] = tab.texts(".panel strong")
    assert re.fullmatch(r"\w{4}-\w{4}-\w{4}", reference)
    assert tab.texts(".answers > div > dd") == list(shown.values())
    for path in ("", f"{reference}/check", f"{reference}/pages/costs"):
        assert tab.open(f"/apply/{path}").texts(".panel strong") == [reference]


def test_errors_come_after_a_redirect_with_all_that_was_typed(tab):
    page = tab("/pages/project").fill(PROJECT | {"Day": "31", "Month": "2", "Street": "1 Lôn"})
    page.fill({"Payee": "Tŷ", "Email (optional)": "nobody"}).choose("Sport", "By transfer").press()
    for _ in ("first", "reloaded"):
        assert page.was_redirected
        assert page.html.title.text.startswith("Error: What will you do?")
        assert page.html.select_one("#problems").has_attr("autofocus")
        targets = [page.html.find(id=a["href"][1:]) for a in page.html.select("#problems a")]
        assert sorted(each["name"] for each in targets) == [
            "address.postcode",
            "email",
            "month",
            "payment.@bank.account",
            "starts.day",
        ]
        assert "Start date: That is not a real date. Check the day." in page.problems
        assert "Error: That is not a real date. Check the day." in page.texts(".error")
        assert page.html.select("[aria-invalid]") == sorted(targets, key=lambda t: t.sourceline)
        assert (page.value("Summary"), page.value("Payee")) == ("A roof.\nIn slate.", "Tŷ")
        assert page.texts(".count") == ["You have 6 words left."]
        assert page.control("Sport").has_attr("checked")
        page.open(page.response.url)


def test_a_yes_or_no_with_no_default_must_be_answered(tab, draft):
    page = tab("/pages/organisation").fill({"Name": "A"}).press()
    assert page.problems == ["Is it a charity? Choose an answer."]
    assert answer_of(draft, "organisation") is None


def test_a_failed_check_is_shown_at_its_field(tab):
    page = tab("/pages/costs").fill({"What for": "Slates", "Pounds": "1001"}).press()
    assert page.problems == ["That is over the limit."]
    assert page.texts(".list > .error") == ["Error: That is over the limit."]


def test_an_answer_shown_again_saves_as_it_was(tab, complete):
    project = answer_of(complete, "project") | {
        "summary": "One\n\ntwo",
        "launch": "2027-07-01T09:30:00+01:00",
        "opens": "09:30:15",
        "reserves": 120_050,
        "setting": "Town",
        "address": {"street": "Two\nlines", "postcode": "LL1 1AA"},
        "wants_news": True,
    }
    complete.advance("project", project)
    assert tab("/pages/project").press().heading == "Check your answers"
    assert answer_of(complete, "project") == project
    tab("/pages/project").choose("No answer").press()
    assert answer_of(complete, "project") == project | {"setting": None}


def test_unfinished_work_is_saved_unchecked(tab, draft):
    page = tab("/pages/project").fill({"Summary": "So far", "Day": "x"})
    page.press("Save and finish later")
    assert page.texts(".notice") == ["Your work is saved. You can come back to it later."]
    assert page.texts(".left li") == ["What will you do? Has unfinished changes"]
    page.follow("What will you do?")
    assert (page.value("Summary"), page.value("Day"), page.problems) == ("So far", "x", [])
    assert answer_of(draft, "project") is None


def test_unfinished_changes_to_an_answer_are_pointed_out_and_can_be_discarded(tab, complete):
    tab("/pages/organisation").fill({"Name": "Other"}).press("Save and finish later")
    check = tab("/check")
    assert "Submitting deletes unfinished changes" in check.text
    assert "Other" not in check.text
    page = check.follow("Change Your organisation").press("Discard these changes")
    assert page.value("Name") == "Tŷ Mawr"
    assert page.follow("Back").texts(".notice") == []


def test_rows_are_added_and_removed_without_losing_the_others(tab, draft):
    page = tab("/pages/costs")
    assert not page.html.select("[name=_trax_remove]")
    for nth, what in enumerate(["Slates", "Nails"]):
        page.fill({"What for": what, "Pounds": "5"}, nth).press("Add another: Cost", times=2)
    assert page.response.url.fragment == page.control("What for", 2)["id"]
    assert not page.html.select("[name=_trax_add]")
    page.fill({"What for": "Tea"}, 2).press("Remove Cost 1", times=2).press()
    assert page.problems == ["Cost 2: Pounds: Enter an answer."]
    page.fill({"Pounds": "2"}, 1).press()
    assert [each["what"] for each in answer_of(draft, "costs")["items"]] == ["Nails", "Tea"]


def test_change_returns_by_way_of_the_pages_that_it_opened(tab, complete):
    page = tab("/check").follow("Change Your organisation").choose("Yes").press()
    assert page.heading == "Charity number"
    page.press().fill({"Charity number": "1234567"}).press()
    assert page.heading == "Check your answers"

    page.follow("Change Cost").fill({"Pounds": "3000"}).press()
    page.follow("Change Your organisation").choose("No").press()
    assert (page.heading, page.problems) == ("Cost", ["That is over the limit."])
    assert tab().texts(".left li") == ["Cost Needs attention"]
    assert not tab("/check").html.select("button")

    page = tab("/pages/organisation").choose("Yes").press()
    assert page.value("Charity number") == "1234567"
    assert page.texts(".notice")[0].startswith("These are your earlier answers.")


def test_back_stays_within_the_section(tab):
    page = tab("/pages/organisation").follow("Back")
    assert page.heading == "Before you start"
    assert tab("/pages/project").follow("Back").heading == "Village fund"


@pytest.mark.parametrize("page", ["charity", "nowhere"])
def test_a_link_to_a_page_off_the_path_leads_to_the_task_list(tab, page):
    assert tab(f"/pages/{page}").texts(".notice") == [
        "That page is not needed, given your other answers."
    ]


def test_answers_stay_text(tab, complete):
    text = '"><script>alert(1)</script></textarea>{{ 7 * 7 }}'
    page = tab("/pages/project").fill({"Summary": text, "Payee": text}).press()
    assert page.texts(".typed").count(text) == 2
    assert "<script>alert" not in page.response.text
    page.follow("Change What will you do?")
    assert (page.value("Summary"), page.value("Payee")) == (text, text)
    assert "<script>alert" not in page.response.text
