"""The real grant application with its own limits, translated as a team would, and read in Welsh."""

import json
import runpy
import subprocess
import sys
from collections import Counter
from random import Random

import pytest
from babel.messages.pofile import read_po, write_po

from tests.fuzz.forms import form_in_python, posted
from tests.fuzz.node import node_engine
from tests.outside.grant_definitions import plain, questions, read_sections
from tests.outside.grant_form import random_answers, source_of

NOW = "2026-01-01T00:00:00Z"
# The definitions leave these to their own runner, so this Welsh is model-written.
NOT_IN_THE_DEFINITIONS = {
    "Address line 1": "Llinell cyfeiriad 1",
    "Address line 2": "Llinell cyfeiriad 2",
    "Town or city": "Tref neu ddinas",
    "Postcode": "Cod post",
    "Submit": "Cyflwyno",
}


def messages(folder, *options):
    command = [sys.executable, "-m", "trax_sm", "messages", "grant.py", *options]
    return subprocess.check_output(command, cwd=folder, text=True)


def asked_in(section):
    """Every question by name, with those inside a list's row."""
    outer = [question for page in section.definition["pages"] for question in questions(page)]
    return {each["name"]: each for q in outer for each in (q, *q.get("children", ()))}


def words_of(question, section):
    """Its title, its hint, and the labels of its choices."""
    labels = [item["text"] for item in section.lists.get(question.get("list"), ())]
    return [plain(text) for text in (question["title"], question.get("hint", ""), *labels)]


def texts_of(section):
    titles = [plain(page["title"]) for page in section.definition["pages"]]
    asked = asked_in(section).values()
    return [section.title, *titles, *(text for each in asked for text in words_of(each, section))]


@pytest.fixture(scope="module")
def sections(outside):
    return read_sections(outside / "forms/en")


@pytest.fixture(scope="module")
def twins(sections, outside):
    """Each English section with its Welsh one. Only the names of their questions tie them."""
    welsh = read_sections(outside / "forms/cy")

    def first_name(section):
        components = (each for page in section.definition["pages"] for each in page["components"])
        return next(each["name"] for each in components if each["type"].endswith("Field"))

    by_name = {first_name(section): section for section in welsh}
    return [(section, by_name[first_name(section)]) for section in sections]


@pytest.fixture(scope="module")
def renderings(twins):
    """The Welsh for each English text. The definitions have two for four of them."""
    found = {}
    for english, welsh in twins:
        for text, translation in zip(texts_of(english), texts_of(welsh), strict=True):
            found.setdefault(text, {})[translation] = None
    return {text: list(each) for text, each in found.items()}


@pytest.fixture(scope="module")
def folder(sections, renderings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("grant")
    (folder / "grant.py").write_text(source_of(sections), encoding="utf-8")
    messages(folder, "--add", "cy")
    path = folder / "locale/cy/LC_MESSAGES/grant.po"
    with path.open("rb") as file:
        catalogue = read_po(file)
    for entry in (each for each in catalogue if each.id):
        entry.string = NOT_IN_THE_DEFINITIONS.get(entry.id) or renderings[entry.id][0]
    with path.open("wb") as file:
        write_po(file, catalogue)
    return folder


@pytest.fixture(scope="module")
def grant(folder):
    return runpy.run_path(str(folder / "grant.py"))["grant"]


@pytest.fixture(params=["python", "typescript"])
def in_welsh(request, grant):
    """`in_welsh(method, [(page, given), ...])` gives each call's outcome in one of the engines."""
    options = {"locale": grant.locale("cy"), "now": NOW, "plainHtml": True}

    def calls(method, asked):
        return [{"method": method, "trigger": page, "given": it, **options} for page, it in asked]

    if request.param == "python":
        yield lambda *asked: [form_in_python(grant, call) for call in calls(*asked)]
    else:
        with node_engine() as in_node:
            yield lambda *asked: in_node(grant.ir, calls(*asked))


def described(in_welsh, sections):
    """Each question's page and description, by its name."""
    pages = [section.field(path) for section in sections for path in section.pages]
    return {
        field["name"]: (form["name"], field)
        for form in in_welsh("describe", [(page, None) for page in pages])
        for outer in form["fields"]
        for field in (outer, *(outer["item"]["fields"] if outer["item"] else ()))
    }


def test_every_question_is_there_and_needs_no_handler(grant, sections, in_welsh):
    fields = described(in_welsh, sections)
    assert fields.keys() == {name for section in sections for name in asked_in(section)}
    assert Counter(field["kind"] for _, field in fields.values()) == {
        "text": 66,
        "choice": 29,
        "choices": 5,
        "money": 8,
        "integer": 1,
        "date": 3,
        "email": 1,
        "phone": 1,
        "url": 4,
        "group": 4,
        "list": 4,
    }
    assert '["custom' not in json.dumps(grant.ir)


def test_every_question_reads_as_it_does_in_the_welsh_form(sections, twins, renderings, in_welsh):
    fields = described(in_welsh, sections)
    for english, welsh in twins:
        for name, question in asked_in(welsh).items():
            field = fields[name][1]
            title, _, *labels = words_of(question, welsh)
            assert field["label"] == title
            assert (field["hint"] or "") in renderings[
                words_of(asked_in(english)[name], english)[1]
            ]
            if question["type"] != "YesNoField":
                assert [choice["label"] for choice in field["choices"]] == labels
            assert field["required"] == question["options"].get("required", True)


def test_nothing_is_left_in_english(folder, grant, renderings):
    assert ", 0 not translated" in messages(folder, "--check")
    english = grant.progress(grant.initial())
    welsh = grant.translate(english, "cy")
    before, after = ([*each.sections, *each.pages.values()] for each in (english, welsh))
    assert [each.title for each in after] == [renderings[each.title][0] for each in before]


def test_each_word_limit_takes_500_words_and_refuses_501_in_welsh(sections, in_welsh):
    limited = [
        each for each in described(in_welsh, sections).values() if each[1]["limits"].get("maxWords")
    ]
    assert len(limited) == 39

    def issues_with(words):
        typed = [(page, {field["name"]: "gair\r\n" * words}) for page, field in limited]
        return [
            [each for each in read.get("issues", ()) if each["path"] == [field["name"]]]
            for read, (_, field) in zip(in_welsh("parseForm", typed), limited, strict=True)
        ]

    assert issues_with(500) == [[]] * 39
    for [issue], (_, field) in zip(issues_with(501), limited, strict=True):
        assert (issue["code"], issue["params"]["limit"]) == ("maxWords", 500)
        assert issue["message"].startswith(field["label"])
        assert issue["message"].endswith("Rhowch 500 gair neu lai.")


def test_it_is_typed_into_boxes_page_by_page_and_submitted(sections, grant, in_welsh):
    answers = random_answers(sections, Random(0))
    forms = map(posted, in_welsh("formatForm", answers.items()))
    read = in_welsh("parseForm", zip(answers, forms, strict=True))
    inputs = {page: each["input"] for page, each in zip(answers, read, strict=True)}
    assert inputs == answers
    snapshot = grant.initial()
    while page := grant.progress(snapshot).next:
        snapshot = grant.advance(snapshot, page, inputs[page]).snapshot
    assert grant.advance(snapshot, "Submit").snapshot.state == "Submitted"
