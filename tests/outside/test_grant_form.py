"""A real grant application of 89 pages, as a journey whose only routing is `when=`."""

import json
import runpy
import subprocess
import sys
from random import Random

import pytest

from tests.fuzz.node import in_python, node_engine
from tests.outside.grant_definitions import read_sections
from tests.outside.grant_form import random_answers, source_of
from trax_sm.persistence import Drafts, open_store

SETS_OF_ANSWERS = 200
NOW = "2026-01-01T00:00:00Z"

RESUME = """
import json, runpy, sys
from trax_sm.persistence import Drafts, open_store

grant = runpy.run_path("grant.py")["grant"]
answers = json.load(sys.stdin)
with open_store(sys.argv[1]) as store:
    application = Drafts(store, [grant]).at("user-1", "grant", "1")
    draft = application.load()
    while page := grant.progress(draft.snapshot).next:
        draft = application.advance(page, answers[page], token=draft.token)
        print(page)
    assert application.advance("Submit", token=draft.token).ok
"""


@pytest.fixture(scope="module")
def sections(outside):
    return read_sections(outside / "forms/en")


@pytest.fixture(scope="module")
def folder(sections, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grant")
    (folder / "grant.py").write_text(source_of(sections), encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def grant(folder):
    return runpy.run_path(str(folder / "grant.py"))["grant"]


def route(sections, answers):
    return [page for section in sections for page in section.route(answers)]


def test_it_has_every_page_and_one_edge(grant):
    [sections] = grant.ir["journeys"].values()
    pages = [page for section in sections for page in section["pages"]]
    assert (len(sections), len(pages), sum("when" in page for page in pages)) == (18, 89, 36)
    assert len(grant.ir["edges"]) == 1


@pytest.fixture
def in_node():
    with node_engine() as run:
        yield run


def test_both_engines_ask_the_pages_that_the_links_lead_to(sections, grant, in_node):
    calls, expected, changes_of_route, ir = [], [], 0, grant.ir

    def answer(wire, page, input):
        call = {"snapshot": wire, "trigger": page, "input": json.dumps(input), "now": NOW}
        calls.append(call)
        expected.append(in_python(grant, call))
        return expected[-1]

    def next_page(wire):
        calls.append({"progress": wire, "now": NOW})
        expected.append(in_python(grant, calls[-1]))
        return expected[-1]["next"]

    def finish(wire, answers):
        asked = []
        while page := next_page(wire):
            wire = answer(wire, page, answers[page])["wire"]
            asked.append(page)
        return wire, asked

    for seed in range(SETS_OF_ANSWERS):
        random = Random(seed)
        answers = random_answers(sections, random)
        wire, asked = finish(grant.serialize(grant.initial()), answers)
        assert asked == route(sections, answers)

        others = random_answers(sections, random)
        turning = [p for p in asked if route(sections, answers | {p: others[p]}) != asked]
        page = random.choice(turning or asked)
        changed = answers | {page: others[page]}
        outcome, now_due = answer(wire, page, changed[page]), route(sections, changed)
        set_aside = json.loads(outcome.get("setAside", "{}"))
        assert set_aside == {name: answers[name] for name in set_aside}
        assert set_aside.keys() >= set(asked) - set(now_due)
        wire, asked_next = finish(outcome["wire"], changed)
        assert asked_next == [name for name in now_due if name not in asked or name in set_aside]
        # A page is asked again only if the way to it went through a question that is new.
        assert not asked_next or asked_next[0] not in asked
        held = {
            name: given for name, given in json.loads(wire)["context"].items() if given is not None
        }
        assert held == {name: changed[name] for name in now_due}
        changes_of_route += now_due != asked

        assert in_node(ir, calls) == expected
        calls.clear()
        expected.clear()
    assert changes_of_route > 0.9 * SETS_OF_ANSWERS


def test_it_is_stored_page_by_page_resumed_elsewhere_and_submitted(
    sections, grant, folder, postgres_url
):
    answers = random_answers(sections, Random(0))
    pages = route(sections, answers)
    with open_store(postgres_url) as store:
        application = Drafts(store, [grant]).at("user-1", "grant", "1")
        draft = application.start()
        for page in pages[:30]:
            draft = application.advance(page, answers[page], token=draft.token)
        command = [sys.executable, "-c", RESUME, postgres_url]
        printed = subprocess.check_output(command, cwd=folder, input=json.dumps(answers), text=True)
        submitted = application.load().snapshot
    assert printed.split() == pages[30:]
    assert submitted.state == "Submitted"
    assert submitted.context == {name: answers[name] if name in pages else None for name in answers}


def test_it_exports_with_no_samples_and_has_no_findings(folder):
    def trax_sm(*arguments):
        command = [sys.executable, "-m", "trax_sm", *arguments]
        return subprocess.check_output(command, cwd=folder, text=True)

    assert "No case" not in trax_sm("export", "grant.py")
    assert (folder / "machines/grant/differential.json").stat().st_size < 2_000_000
    assert (folder / "machines/grant/grant.g.ts").stat().st_size < 150_000
    assert "all match" in trax_sm("replay", "grant.py")
    assert "no findings" in trax_sm("check", "grant.py")
