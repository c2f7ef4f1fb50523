"""The upload control. tests/persistence/test_uploads.py tests the storage behind it."""

from pathlib import Path
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from tests.pages.tab import Tab
from trax_sm import Accept, MachineBuilder, State, Trigger, Upload

PDF = b"%PDF-1.7\nA quote for a roof.\n"


class Evidence(BaseModel):
    builder: str = Field(title="Builder")
    quote: Annotated[Upload, Accept("pdf", max_bytes=2000)] = Field(title="Quote")
    photos: list[Upload] = Field([], title="Photo")


class Claiming(State):
    evidence: Evidence | None = None


class Sent(Claiming): ...


class Submit(Trigger): ...


flow = MachineBuilder("claim", initial=Claiming(), committed=[Sent])
flow.journey(Claiming).section("all", "Your claim").page("evidence", "Evidence")
flow.on(Claiming, Submit).when_complete().to(Sent)
claim = flow.build()


@pytest.fixture
def page(serve):
    return Tab(serve(claim), "/apply/").press("Start now").follow("Continue")


def test_a_file_outlasts_other_errors_and_only_its_owner_gets_it_back(page):
    name = "<b>dyfynbris ŵ.pdf"
    page.attach("Quote", name, PDF).press()
    assert (page.was_redirected, page.problems) == (True, ["Builder: Enter an answer."])
    link = page.html.select_one(".file a")
    assert link.text == name
    assert page.client.get(link["href"]).content == PDF
    assert name in page.fill({"Builder": "Jones"}).press().texts(".typed")
    page.client.cookies.set("user", "alex")
    assert page.client.get(link["href"]).status_code == 404


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("big.pdf", PDF * 100, "Quote: Choose a file of at most 0.002 MB."),
        ("quote.txt", b"Text", "Quote: Choose a file of one of these types: PDF."),
    ],
)
def test_a_refused_file_leaves_the_typing_and_the_earlier_file(page, name, content, problem):
    page.attach("Quote", "first.pdf", PDF).press()
    page.fill({"Builder": "Jones"}).attach("Quote", name, content).press()
    assert page.problems == [problem]
    assert page.press().texts(".typed") == ["Jones", "first.pdf"]


@pytest.mark.parametrize(
    ("label", "problem"),
    [
        ("Quote", "Quote: Choose a file of at most 0.002 MB."),
        ("Photo 1", "Choose your files again."),
    ],
)
def test_a_file_past_the_limit_of_a_whole_post_leaves_the_typing(
    serve, monkeypatch, label, problem
):
    monkeypatch.setattr("trax_sm.pages.endpoints.upload_room", lambda machine: 20_000)
    page = Tab(serve(claim, drafts={"max_bytes": 2000}), "/apply/").press("Start now")
    page.follow("Continue").attach("Quote", "first.pdf", PDF).press()
    page.fill({"Builder": "Jones"}).attach(label, "huge.pdf", PDF.ljust(40_000)).press()
    assert page.problems == [problem]
    assert page.press().texts(".typed") == ["Jones", "first.pdf"]


def test_a_refused_file_hides_no_other_error_from_someone_who_saves(page):
    wrong_type = "Quote: Choose a file of one of these types: PDF."
    page.attach("Quote", "quote.txt", b"Text").press("Add another: Photo")
    assert page.problems == [wrong_type]
    page.attach("Quote", "quote.txt", b"Text").press()
    assert page.problems == ["Builder: Enter an answer.", wrong_type]


def test_each_file_can_be_opened_from_the_answers_before_and_after_submitting(page):
    def linked():
        return [page.client.get(link["href"]).content for link in page.html.select("a.typed")]

    page.fill({"Builder": "Jones"}).attach("Quote", "quote.pdf", PDF)
    page.attach("Photo 1", "same.txt", b"a").press("Add another: Photo")
    page.attach("Photo 2", "same.txt", b"b").press()
    assert (page.heading, linked()) == ("Check your answers", [PDF, b"a", b"b"])
    page.press("Submit")
    assert linked() == [PDF, b"a", b"b"]


def test_files_are_added_and_removed(page):
    page.attach("Quote", "quote.pdf", PDF).attach("Photo 1", "a.txt", b"a")
    page.press("Add another: Photo", times=2).attach("Photo 2", "b.txt", b"b")
    assert page.press("Remove Photo 1").texts(".file a") == ["quote.pdf", "b.txt"]
    assert page.press("Remove quote.pdf").texts(".file a") == ["b.txt"]


def test_another_file_of_the_same_name_and_size_is_a_change(page):
    page.fill({"Builder": "Jones"}).attach("Quote", "quote.pdf", PDF).press()
    check = page.response.url
    page.follow("Change Evidence").attach("Quote", "quote.pdf", PDF.replace(b"roof", b"door"))
    page.press("Save and finish later").open(check)
    assert page.texts(".status") == ["Has unfinished changes"]


def test_a_refused_file_is_reported_beside_a_conflict(page):
    Tab(page.client, page.response.url).fill({"Builder": "Evans"}).press()
    page.fill({"Builder": "Jones"}).attach("Quote", "quote.txt", b"Text").press()
    assert page.response.status_code == 409
    assert page.problems[1:] == ["Quote: Choose a file of one of these types: PDF."]


def test_a_file_that_could_not_be_stored_is_asked_for_again(page, url):
    Path(url.removeprefix("sqlite:///") + "-uploads").write_text("In the folder's way.")
    page.fill({"Builder": "Jones"}).attach("Photo 1", "a.txt", b"a").press()
    assert page.texts(".upload .error")[1].endswith("Choose your files again.")
    assert page.open(page.response.url).value("Builder") == "Jones"


def test_a_double_save_with_a_file_goes_on(page):
    page.fill({"Builder": "Jones"}).attach("Quote", "quote.pdf", PDF).press(times=2)
    assert page.heading == "Check your answers"


def test_a_reference_that_was_tampered_with_is_refused_at_its_field(page):
    page.attach("Quote", "quote.pdf", PDF).press().fill({"Builder": "Jones"})
    reference = page.html.find("input", {"type": "hidden", "name": "quote"})
    reference["value"] = reference["value"].replace("quote.pdf", "other.pdf")
    [problem] = page.press().html.select("#problems a")
    assert problem["href"] == f"#{page.control('Quote')['id']}"


def test_an_ended_sign_in_asks_for_the_file_again(page):
    page.client.cookies.clear()
    assert page.attach("Quote", "quote.pdf", PDF).press().problems[-1] == "Choose your files again."
