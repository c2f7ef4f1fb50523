"""The real grant application of 89 pages, completed through pages with no template of its own."""

import runpy
from random import Random

from fastapi.testclient import TestClient

from tests.outside.grant_definitions import read_sections
from tests.outside.grant_form import random_answers, source_of
from tests.pages.fund import host
from tests.pages.tab import Tab, words
from trax_sm.persistence import Drafts, open_store


def covering(sections):
    """A few sets of answers whose routes pass every page between them."""
    tried = [random_answers(sections, Random(seed)) for seed in range(200)]
    routes = [{page for each in sections for page in each.route(answers)} for answers in tried]
    left = set().union(*routes)
    while left:
        best = max(routes, key=lambda route: len(route & left))
        yield tried[routes.index(best)]
        left -= best


def type_in(tab, name, boxes):
    """Uses only the controls and the buttons that the page has."""
    if isinstance(boxes, dict):
        for key, inner in boxes.items():
            type_in(tab, f"{name}.{key}".lstrip("."), inner)
    elif tab.html.select(f'[data-field="{name}"].list'):
        for at, row in enumerate(boxes):
            if not tab.html.find(attrs={"name": f"{name}.{at}"}):
                tab.press(words(tab.html.find("button", {"name": "_trax_add", "value": name})))
            type_in(tab, f"{name}.{at}", row)
    elif tab.html.select(f'[name="{name}"]:is([type=radio], [type=checkbox])'):
        for value in filter(None, boxes if isinstance(boxes, list) else [boxes]):
            tab.html.find("input", {"name": name, "value": value})["checked"] = ""
    else:
        tab.html.find_all(attrs={"name": name})[-1]["value"] = boxes


def ticks_as_sets(value):
    """Tick boxes have no order of their own."""
    if isinstance(value, dict):
        return {name: ticks_as_sets(inner) for name, inner in value.items()}
    return set(value) if isinstance(value, list) and value and type(value[0]) is str else value


def built(sections, path, **options):
    path.write_text(source_of(sections, **options), encoding="utf-8")
    return runpy.run_path(str(path))["grant"]


def attach_files(tab):
    """Gives the names of the questions that took one."""
    inputs = tab.html.select("[type=file]")
    for each in inputs:
        tab.attach(words(tab.html.find("label", {"for": each["id"]})), "plan.txt", b"A plan.")
    return [each["name"] for each in inputs]


def test_every_page_is_answered_and_submitted(outside, tmp_path):
    sections, url = read_sections(outside / "forms/en"), f"sqlite:///{tmp_path / 'grant.db'}"
    grant = built(sections, tmp_path / "grant.py", with_uploads=True)
    without_uploads = built(sections, tmp_path / "without_uploads.py")
    seen, uploaded = set(), set()
    with TestClient(host(url, grant, several=True), cookies={"user": "sam"}) as client:
        for nth, answers in enumerate(covering(sections)):
            tab = Tab(client, "/apply/").press("Start another" if nth else "Start now")
            route = [page for section in sections for page in section.route(answers)]
            expected, files = without_uploads.initial(), []
            for page in route:
                if not tab.html.select("#question"):
                    tab.follow("Continue")
                assert tab.response.url.path.endswith(f"/pages/{page}"), tab.problems
                type_in(tab, "", without_uploads.format_form(page, answers[page], plain_html=True))
                files += [(page, name) for name in attach_files(tab)]
                tab.press(words(tab.html.select_one("button.primary")))
                expected = without_uploads.advance(expected, page, answers[page]).snapshot
            [reference] = tab.press("Submit").texts(".panel strong")
            with open_store(url) as store:
                stored = Drafts(store, [grant]).at("sam", "grant", reference).load().snapshot
            assert {stored.context[page].pop(name)["name"] for page, name in files} == {"plan.txt"}
            assert ticks_as_sets(stored.context) == ticks_as_sets(expected.context)
            seen.update(route)
            uploaded.update(files)
    assert (len(seen), len(uploaded)) == (89, 5)
