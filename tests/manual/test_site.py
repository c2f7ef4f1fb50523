"""The site that `make docs` builds: its API reference, its search and its diagrams."""

import functools
import inspect
import mimetypes
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from playwright.sync_api import expect, sync_playwright

from tests.browser.conftest import FLAGS
from tests.promises.surface import exports, members
from tests.support.postgres import missing

ROOT = Path(__file__).parents[2]
SITE = ROOT / "site"
WRITTEN_PAGES = sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("docs/how-to/*.md")])
ADDRESS = "http://localhost"
PATIENCE_MS = 60_000


@pytest.fixture(autouse=True)
def site_is_built():
    if not (SITE / "index.html").is_file():
        missing("no site: run make docs")


def public_names():
    for name, value in exports():
        yield name
        if inspect.isclass(value):
            yield from (f"{name}.{each}" for each, _ in members(value) if not each.startswith("_"))


@functools.cache
def api_entries():
    """The element that holds the description of each name in the API reference."""
    entries = {}
    for file in SITE.glob("api/*/index.html"):
        html = BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser")
        for heading in html.select(".doc-heading[id]"):
            entries[heading["id"]] = heading.find_next_sibling(class_="doc-contents")
    return entries


def test_every_public_name_is_in_the_api_reference():
    assert [name for name in public_names() if name not in api_entries()] == []


def test_every_public_name_has_a_docstring():
    undescribed = [
        name for name in public_names() if not api_entries()[name].find("p", recursive=False)
    ]
    assert undescribed == []


def test_a_constructor_is_shown_only_if_it_is_for_users_to_call():
    def shows_constructor(name):
        return bool(api_entries()[f"trax_sm.{name}"].find_previous_sibling(class_="doc-signature"))

    assert all(map(shows_constructor, ["MachineBuilder", "persistence.Drafts"]))
    returned = ["EdgeBuilder", "persistence.DraftHandle", "persistence.Store", "commits.Books"]
    assert list(filter(shows_constructor, returned)) == []


@pytest.mark.parametrize("page", WRITTEN_PAGES, ids=lambda page: page.name)
def test_a_page_has_the_same_structure_as_on_github(page):
    """MkDocs is stricter than GitHub about the blank lines and indents of lists and tables."""

    def structure(html):
        return {each: len(html.select(each)) for each in ("h2", "li", "li li", "tr", "td", "pre")}

    as_on_github = MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))
    folder = SITE if page.name == "index.md" else SITE / page.relative_to(ROOT / "docs")
    built = (folder.with_suffix("") / "index.html").read_text(encoding="utf-8")
    assert structure(BeautifulSoup(built, "html.parser").article) == structure(
        BeautifulSoup(as_on_github, "html.parser")
    )


def test_search_and_diagrams_work_with_no_other_host():
    elsewhere = []

    def serve(route):
        if not route.request.url.startswith(f"{ADDRESS}/"):
            elsewhere.append(route.request.url)
            return route.abort()
        file = SITE / urlsplit(route.request.url).path.removeprefix("/")
        file = file / "index.html" if file.is_dir() else file
        return route.fulfill(path=file, content_type=mimetypes.guess_type(file)[0])

    path = shutil.which("chromium") or missing("no chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS).new_context()
        browser.route("**/*", serve)
        page = browser.new_page()
        page.goto(f"{ADDRESS}/architecture/")
        # The theme replaces a diagram's source with this element once Mermaid has drawn it.
        expect(page.locator("div.mermaid").first).to_be_visible(timeout=PATIENCE_MS)
        page.get_by_role("textbox", name="Search").press_sequentially("when_complete")
        found = page.locator(".md-search-result a[href$='#trax_sm.EdgeBuilder.when_complete']")
        expect(found).to_be_attached(timeout=PATIENCE_MS)
    assert elsewhere == []
