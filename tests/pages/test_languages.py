"""A number means what it meant in the language that it was typed in."""

from typing import Annotated, Literal

import pytest
from playwright.sync_api import expect
from pydantic import BaseModel, Field

from tests.pages.browsing import box
from tests.pages.tab import Tab
from tests.pages.test_script import enhanced, expect_saved
from trax_sm import MachineBuilder, Money, State
from trax_sm.persistence import Drafts, open_store


class Paid(BaseModel):
    kind: Literal["paid"]
    dinars: Annotated[int, Money("KWD")] = Field(title="Dinars")


class Free(BaseModel):
    kind: Literal["free"]


class Load(BaseModel):
    note: str = Field(title="Note")
    weight: float = Field(title="Weight")
    fares: list[Paid | Free] = []


class Shipping(State):
    load: Load | None = None


@pytest.fixture
def machine(tmp_path):
    for name in ("de", "fr"):
        (folder := tmp_path / name / "LC_MESSAGES").mkdir(parents=True)
        (folder / "fund.po").write_text('msgid "Load"\nmsgstr "Cargo"\n')
    flow = MachineBuilder("fund", initial=Shipping(), translations=tmp_path)
    flow.journey(Shipping).section("all", "All").page("load", "Load")
    return flow.build()


@pytest.fixture
def draft(url, machine):
    with open_store(url) as store:
        handle = Drafts(store, [machine]).at("sam", "fund", "A1")
        handle.start()
        yield handle


@pytest.fixture
def open_in(serve, machine, draft):
    client = serve(machine)
    return lambda language: Tab(client, f"/apply/A1/pages/load?language={language}")


def save(page, button=".primary"):
    return page.press(page.texts(f".actions {button}")[0])


@pytest.mark.parametrize(
    ("first", "typed", "second", "shown", "value"),
    [
        ("en", "1,200", "de", "1.200", 1200),
        ("en", "1\uff0c200", "de", "1.200", 1200),
        ("de", "1,200", "en", "1.200", 1.2),
        ("de", "1.200,5", "de", "1.200,5", 1200.5),
        ("fr", "1 200,5", "en", "1 200.5", 1200.5),
        ("en", "1,200", "fr", "1\u202f200", 1200),
    ],
)
def test_unfinished_numbers_keep_their_value(open_in, draft, first, typed, second, shown, value):
    page = open_in(first).fill({"Note": "1,200", "Weight": typed, "Dinars": typed})
    page.html.select_one("[type=radio][value=paid]")["checked"] = ""
    save(page, "[value=later]")
    page = open_in(second)
    assert [page.value(each) for each in ("Note", "Weight", "Dinars")] == ["1,200", shown, shown]
    save(page)
    load = draft.load().snapshot.context["load"]
    assert (load["weight"], load["fares"][0]["dinars"]) == (value, value * 1000)


def test_a_number_that_was_refused_is_refused_in_every_language(open_in, draft):
    assert save(open_in("fr").fill({"Note": "A", "Weight": "1.200"})).value("Weight") == "1.200"
    for language in ("en", "de", "fr"):
        assert save(open_in(language)).problems
    assert open_in("fr").value("Weight") == "1.200"


def test_the_same_text_in_another_language_is_another_version(open_in):
    english, german = open_in("en"), open_in("de")
    save(english.fill({"Weight": "1,200"}), "[value=later]")
    assert save(german.fill({"Weight": "1,200"})).texts(".versions dd") == ["1.200", "1,200"]


def test_the_script_merges_typing_in_two_languages(visit, draft):
    english, german = (enhanced(visit(f"A1/pages/load?language={each}")) for each in ("en", "de"))
    german.wait_for_load_state("networkidle")
    german.context.set_offline(True)
    for page in (english, german):
        box(page, "Note").fill("A")
        box(page, "Weight").fill("1,200")
    english.locator("[type=radio][value=paid]").check()
    box(english, "Dinars").fill("2,500")
    expect_saved(english)
    german.context.set_offline(False)
    expect(german.locator(".clash .typed")).to_have_text(["1.200", "1,200"])
    expect(box(german, "Dinars")).to_have_value("2.500")

    german.locator(".clash [data-side=mine] button").click()
    with german.expect_navigation():
        german.locator(".actions .primary").click()
    load = draft.load().snapshot.context["load"]
    assert (load["weight"], load["fares"][0]["dinars"]) == (1.2, 2_500_000)
