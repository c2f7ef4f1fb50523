"""Repeated presses, old tabs, other people, sign-ins and deploys. None may drop any typing."""

import pytest
from pydantic import BaseModel, Field

from tests.pages.fund import ANSWERS, in_welsh_too
from tests.pages.tab import Tab
from trax_sm import MachineBuilder, State, Trigger
from trax_sm.persistence import AsyncDraftHandle

CLASH = ["This page was changed somewhere else while you had it open."]


def name_in(draft):
    return draft.load().snapshot.context["organisation"]["name"]


def test_a_double_start_makes_one_draft(serve):
    tab = Tab(serve(several=True), "/apply/").press("Start now", times=2)
    tab.open("/apply/").press("Start another")
    assert tab.open("/apply/").texts(".tasks .status") == ["In progress"] * 2


def test_an_old_start_page_leads_to_the_one_draft(client):
    old, new = Tab(client, "/apply/"), Tab(client, "/apply/")
    assert new.press("Start now").response.url == old.press("Start now").response.url


def test_a_double_save_goes_on(tab):
    page = tab("/pages/costs").fill({"What for": " Slates", "Pounds": "1,000"}).press(times=2)
    assert (page.heading, page.problems) == ("Village fund", [])


def test_a_double_submit_submits_once(tab, complete):
    page = tab("/check").choose("These answers are true").press("Submit", times=2)
    assert (page.heading, page.texts(".notice")) == ("Your form has been submitted", [])
    assert [entry.trigger for entry in complete.history()].count("Submit") == 1


def test_submit_has_errors_of_its_own(tab, complete):
    page = tab("/check").press("Submit")
    assert page.was_redirected
    assert page.problems == ["These answers are true: Tick this to continue."]


def test_what_is_submitted_is_what_was_shown(tab, complete):
    page = tab("/check").choose("These answers are true")
    complete.advance("costs", {"items": [{"what": "Gold", "pounds": 1000}]})
    page.press("Submit")
    assert page.problems[0].startswith("The answers changed")
    assert "Gold" in page.text
    assert complete.load().snapshot.state == "Applying"
    assert page.press("Submit").heading == "Your form has been submitted"


@pytest.mark.parametrize("lands", ["before the post", "during the post"])
@pytest.mark.parametrize(("what", "is_warned"), [("Gold", True), ("Slates", False)])
def test_a_late_submit_is_told_of_other_answers(tab, complete, monkeypatch, lands, what, is_warned):
    page, advance = tab("/check").choose("These answers are true"), AsyncDraftHandle.advance

    def submit_first():
        complete.advance("costs", {"items": [{"what": what, "pounds": 900}]})
        complete.advance("Submit", {"agrees": True})

    def overtaken(*args, **options):
        submit_first()
        return advance(*args, **options)

    if lands == "before the post":
        submit_first()
    else:
        monkeypatch.setattr(AsyncDraftHandle, "advance", overtaken)
    assert page.press("Submit").heading == "Your form has been submitted"
    assert ("This form changed after you checked it." in page.text) == is_warned


@pytest.mark.parametrize("lands", ["before the post", "during the post"])
def test_submitting_deletes_no_typing_that_the_check_page_did_not_mention(
    tab, complete, monkeypatch, lands
):
    page, advance = tab("/check").choose("These answers are true"), AsyncDraftHandle.advance

    def overtaken(*args, **options):
        complete.keep_form("organisation", {"name": "Theirs"})
        return advance(*args, **options)

    with monkeypatch.context() as patch:
        if lands == "before the post":
            complete.keep_form("organisation", {"name": "Theirs"})
        else:
            patch.setattr(AsyncDraftHandle, "advance", overtaken)
        page.press("Submit")
    assert page.problems[0].startswith("Someone typed on this form")
    assert page.texts(".status") == ["Has unfinished changes"]
    assert "Submitting deletes" in page.text
    assert complete.load().forms == {"organisation": {"name": "Theirs"}}
    assert page.press("Submit").heading == "Your form has been submitted"


@pytest.mark.parametrize(
    ("link", "address"),
    [
        ("Back", "/apply/A1/pages/guidance"),
        ("All sections", "/apply/A1"),
        ("Cymraeg", "/apply/A1/pages/organisation"),
        ("Village fund", "/apply/A1"),
    ],
)
def test_every_link_out_of_a_page_keeps_its_typing(serve, draft, tmp_path, link, address):
    page = Tab(serve(in_welsh_too(tmp_path)), "/apply/A1/pages/organisation")
    assert page.fill({"Name": "Half"}).follow(link).response.url.path == address
    assert draft.load().forms["organisation"]["name"] == "Half"


def test_leaving_an_untouched_page_stores_nothing_and_meets_no_conflict(tab, complete):
    page = tab("/pages/project")
    revision = complete.keep_form("project", {"summary": "Theirs"}).revision
    assert page.follow("Back").heading == "Village fund"
    assert complete.load().revision == revision


def test_leaving_a_page_is_not_a_choice_between_two_versions(tab, complete):
    page = tab("/pages/organisation").fill({"Name": "Mine"})
    complete.keep_form("organisation", {"name": "Theirs", "is_charity": "false"})
    for _ in range(3):
        assert page.follow("Back").texts(".card .versions dd") == ["Theirs", "Mine"]
    assert page.press().problems == []


@pytest.mark.parametrize("address", ["//other.test", "/\\other.test", "https://other.test", "/\n"])
def test_a_page_is_left_only_for_an_address_on_this_host(tab, address):
    page = tab("/pages/costs")
    page.html.select_one(".back [name=_trax_leave]")["value"] = address
    assert str(page.follow("Back").response.url) == "http://testserver/apply/A1"


def test_two_people_on_different_pages_both_land(tab, draft):
    first, second = tab("/pages/organisation"), tab("/pages/costs")
    second.fill({"What for": "Slates", "Pounds": "9"}).press()
    assert first.fill({"Name": "A"}).choose("No").press().problems == []
    assert name_in(draft) == "A"


@pytest.mark.parametrize("theirs", ["Save and continue", "Save and finish later"])
@pytest.mark.parametrize("mine", ["Save and continue", "Save and finish later"])
def test_two_people_on_one_page_see_both_versions(tab, complete, theirs, mine):
    page = tab("/pages/organisation")
    tab("/pages/organisation").fill({"Name": "Theirs"}).press(theirs)
    page.fill({"Name": "Mine"}).press(mine)
    assert (page.response.status_code, page.problems) == (409, CLASH)
    assert page.texts(".versions dd") == ["Theirs", "Mine"]
    assert tab("/pages/organisation").value("Name") == "Theirs"
    assert page.press().problems == []
    assert name_in(complete) == "Mine"


def test_unfinished_work_that_lands_during_a_post_is_not_cleared(tab, complete, monkeypatch):
    theirs, advance = {"name": "Theirs", "is_charity": "false"}, AsyncDraftHandle.advance

    def overtaken(*args, **options):
        complete.keep_form("organisation", theirs)
        return advance(*args, **options)

    monkeypatch.setattr(AsyncDraftHandle, "advance", overtaken)
    page = tab("/pages/organisation").fill({"Name": "Mine"}).press()
    assert page.texts(".versions dd") == ["Theirs", "Mine"]
    assert (complete.load().forms, name_in(complete)) == ({"organisation": theirs}, "Tŷ Mawr")


def test_ones_own_unfinished_work_does_not_hide_anothers_answer(tab, complete):
    page = tab("/pages/organisation").fill({"Name": "Mine"})
    complete.advance("organisation", {"name": "Theirs", "is_charity": False})
    complete.keep_form(
        "organisation", {"name": "Mine", "is_charity": "false"}
    )  # As the script does.
    assert page.press().texts(".card .versions dd") == ["Theirs", "Mine"]
    assert page.press("Keep the saved version").value("Name") == "Theirs"


def test_a_page_that_left_the_path_keeps_its_typing_for_its_return(tab, draft):
    draft.advance("organisation", {"name": "A", "is_charity": True})
    page = tab("/pages/charity").fill({"Charity number": "1234567"})
    draft.advance("organisation", {"name": "A", "is_charity": False})
    assert "That page is not needed" in page.press().text
    draft.advance("organisation", {"name": "A", "is_charity": True})
    assert tab("/pages/charity").value("Charity number") == "1234567"


@pytest.mark.parametrize("gone", ["submitted", "discarded"])
def test_a_tab_whose_draft_has_gone_shows_what_was_typed(tab, complete, gone):
    page = tab("/pages/organisation").fill({"Name": "Too late"})
    complete.advance("Submit", {"agrees": True}) if gone == "submitted" else complete.discard()
    assert "Too late" in page.press().texts(".typed")


def test_an_ended_sign_in_keeps_the_form(serve, draft):
    client = serve(sign_in_url="/sign-in")
    page = Tab(client, "/apply/A1/pages/organisation").fill({"Name": "A"}).choose("No")
    client.cookies.clear()
    page.press()
    assert page.response.status_code == 401
    link = page.html.select_one("#problems a[target=_blank]")["href"]
    assert link == "/sign-in?next=%2Fapply%2FA1%2Fpages%2Forganisation"
    assert client.get(page.response.url, follow_redirects=False).headers["location"] == link
    client.cookies.set("user", "sam")
    assert page.press().problems == []
    assert name_in(draft) == "A"


def test_another_owner_sees_nothing_of_a_draft(tab, client, complete):
    client.cookies.set("user", "alex")
    for path in ("", "/check", "/pages/organisation"):
        page = tab(path)
        assert page.response.status_code == 404
        assert "Mawr" not in page.response.text


@pytest.mark.parametrize(
    "headers", [{"Sec-Fetch-Site": "same-site"}, {"Origin": "http://elsewhere.test"}]
)
def test_a_post_from_another_site_changes_nothing(tab, complete, headers):
    page = tab("/pages/organisation").fill({"Name": "Forged"}).press(headers=headers)
    assert page.response.status_code == 403
    assert "Forged" not in page.response.text
    assert name_in(complete) == "Tŷ Mawr"


def test_a_page_too_large_to_store_is_shown_again(serve, draft):
    page = Tab(serve(drafts={"max_bytes": 2000}), "/apply/A1/pages/project")
    page.fill({"Summary": "x" * 3000}).press()
    assert page.problems == ["That is too much to save. Make it shorter."]
    assert page.value("Summary") == "x" * 3000


class Group(BaseModel):
    legal_name: str = Field(title="Legal name")
    is_charity: bool


class Contact(BaseModel):
    phone: str | None = None


class Applying(State):
    group: Group | None = None
    project: Contact | None = None


class Submitted(Applying): ...


class Submit(Trigger): ...


def second_version():
    flow = MachineBuilder("fund", version=2, initial=Applying(), committed=[Submitted])
    section = flow.journey(Applying).section("all", "All")
    section.page("group", "Your group")
    section.page("project", "The project")
    flow.on(Applying, Submit).when_complete().to(Submitted)
    step = flow.migration(from_version=1)
    step.rename("organisation", "group")
    step.rename("group.name", "legal_name")
    for name in ["guidance", "charity", "costs", *(f"project.{n}" for n in ANSWERS["project"])]:
        step.drop(name)
    return flow.build()


def test_a_deploy_moves_typing_to_its_new_names_or_shows_it(tab, serve, draft):
    renamed = tab("/pages/organisation").fill({"Name": "Tŷ Mawr"}).choose("No")
    dropped_question = tab("/pages/project").fill({"Summary": "A roof"})
    dropped_page = tab("/pages/costs").fill({"What for": "Slates"})
    renamed.client = dropped_question.client = dropped_page.client = serve(second_version())

    renamed.press()
    assert renamed.problems == ["This form has been updated. Check your answers, and try again."]
    assert (renamed.value("Legal name"), renamed.texts(".typed")) == ("Tŷ Mawr", [])
    assert renamed.press().heading == "The project"
    assert dropped_question.press().texts(".typed") == ["A roof"]
    assert dropped_page.press().texts(".typed") == ["Slates"]


def one_page(model, version=1):
    class Open(State):
        group: model | None = None

    flow = MachineBuilder("fund", version=version, initial=Open())
    flow.journey(Open).section("all", "All").page("group", "Your group")
    if version > 1:
        flow.migration(from_version=1).absent("group.town")
    return flow.build()


class GroupWithTown(Group):
    town: str


@pytest.fixture
def answered(serve):
    """The address of a draft whose one page is answered."""
    page = Tab(serve(one_page(Group)), "/apply/").press("Start now")
    address = page.response.url.path
    page.follow("Continue").fill({"Legal name": "Tŷ Mawr"}).choose("No").press()
    return address


def test_a_page_that_gained_a_question_does_not_look_lost(serve, answered):
    tasks = Tab(serve(one_page(GroupWithTown, version=2)), answered)
    assert tasks.texts(".status") == ["In progress", "Needs attention"]
    assert tasks.follow("Your group").value("Legal name") == "Tŷ Mawr"


def test_a_draft_that_no_longer_fits_says_so_and_the_log_says_why(serve, answered, caplog):
    client = serve(one_page(GroupWithTown))
    assert "This form cannot be opened at the moment." in client.get(answered).text
    assert "Cannot be opened" in client.get("/apply/").text
    assert ["group.town" in message for message in caplog.messages] == [True, True]


def test_what_an_old_tab_stores_after_a_deploy_is_shown(tab, draft):
    draft.keep_form("organisation", {"name": "A", "old_question": "An old answer"})
    page = tab("/pages/organisation")
    assert (page.value("Name"), page.texts("dd")) == ("A", ["An old answer"])


def test_a_step_that_a_deploy_took_away_says_so_and_shows_its_typing(client, complete):
    old = {"_trax_schema": "0" * 64, "_trax_step": "Apply", "signed_by": "Sam Jones"}
    reply = client.post("/apply/A1/check", data=old)
    assert (reply.status_code, "Sam Jones" in reply.text) == (409, True)


def test_a_check_page_from_before_a_deploy_submits_nothing(tab, complete):
    page = tab("/check").choose("These answers are true")
    page.html.find("input", {"name": "_trax_schema"})["value"] = "0" * 64
    assert page.press("Submit").problems[0].startswith("This form has been updated.")
    assert complete.load().snapshot.state == "Applying"
