"""The engine agrees with a naive model of a journey's rules, on random forms and random visits."""

from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random

import pytest

from tests.conformance.runner import document, record
from trax_sm import Machine

CONTEXT = ["var", "context"]
ANSWER = record({"n": {"type": "integer", "minimum": 0, "maximum": 3}})


@dataclass
class Condition:
    """Whether another page's number is among some, or else the opposite of that."""

    page: str
    numbers: list[int]
    is_negated: bool

    def holds(self, answers):
        return (self.page in answers and answers[self.page] in self.numbers) != self.is_negated

    def ir(self):
        answer = ["get", CONTEXT, self.page]
        test = [
            "and",
            ["ne", answer, None],
            ["contains", ["const", self.numbers], ["get", answer, "n"]],
        ]
        return ["not", test] if self.is_negated else test


@dataclass
class Page:
    name: str
    section: str
    section_when: Condition | None
    when: Condition | None
    at_most: str | None  # Its check: the number is at most that page's, or at most the month.

    def is_on_path(self, answers):
        return all(each.holds(answers) for each in (self.section_when, self.when) if each)

    def passes(self, number, answers, month):
        return self.at_most is None or number <= answers.get(self.at_most, month)

    def ir(self):
        page = {"name": self.name, "title": self.name, **when(self.when)}
        if self.at_most:
            other = ["get", CONTEXT, self.at_most]
            limit = ["if", ["eq", other, None], ["month", ["var", "now"]], ["get", other, "n"]]
            page["checks"] = [
                {"test": ["le", ["get", ["var", "input"], "n"], limit], "message": "No."}
            ]
        return page


def when(condition):
    return {"when": condition.ir()} if condition else {}


def random_pages(random):
    def condition(chance):
        if pages and random.random() < chance:
            page = random.choice(pages[-3:]).name
            return Condition(page, random.sample(range(4), 2), random.random() < 0.2)
        return None

    pages = []
    for section in "ABCD":
        section_when = condition(0.4)
        for number in range(random.randint(1, 3)):
            at_most = random.choice(pages).name if pages and random.random() < 0.3 else None
            pages.append(Page(f"{section}{number}", section, section_when, condition(0.5), at_most))
    return pages


def machine_of(pages):
    state = record({page.name: {"anyOf": [ANSWER, {"type": "null"}]} for page in pages})
    sections = {
        p.section: {"name": p.section, "title": "", "pages": [], **when(p.section_when)}
        for p in pages
    }
    for page in pages:
        sections[page.section]["pages"].append(page.ir())
    submit = {"from": "Form", "trigger": "Submit", "to": "Sent", "guards": [], "context": CONTEXT}
    return Machine.from_ir(
        document(
            initial={"state": "Form", "context": {page.name: None for page in pages}},
            committed=["Sent"],
            states={"Form": state, "Sent": state},
            triggers={"Submit": record({})},
            journeys={"Form": list(sections.values())},
            edges=[{**submit, "whenComplete": True}],
        )
    )


def without_strays(pages, answers):
    """Takes the first answer that is off the path away, for as long as there is one."""
    strays = [page.name for page in pages if page.name in answers and not page.is_on_path(answers)]
    if not strays:
        return answers
    return without_strays(pages, {name: n for name, n in answers.items() if name != strays[0]})


def section_status(path, left, answers):
    if not path:
        return "not-needed"
    if not any(page in answers for page in path):
        return "not-started"
    return "in-progress" if any(page in left for page in path) else "complete"


@pytest.mark.parametrize("seed", range(60))
def test_the_engine_follows_the_model(seed):
    random = Random(seed)
    pages = random_pages(random)
    machine = machine_of(pages)
    snapshot, answers = machine.initial(), {}
    for _ in range(120):
        page, number, month = random.choice(pages), random.randrange(4), random.randint(1, 3)
        now = datetime(2026, month, 1, tzinfo=UTC)
        result = machine.advance(snapshot, page.name, {"n": number}, now)
        if page.is_on_path(answers) and page.passes(number, answers, month):
            given = answers | {page.name: number}
            snapshot, answers = result.snapshot, without_strays(pages, given)
            assert result.set_aside == {name: {"n": given[name]} for name in given.keys() - answers}
        else:
            assert result.code == "guard-failed"
        assert {name: each["n"] for name, each in snapshot.context.items() if each} == answers
        assert machine.rehydrate(machine.serialize(snapshot)).snapshot == snapshot

        path = [page for page in pages if page.is_on_path(answers)]
        left = [
            p.name
            for p in path
            if p.name not in answers or not p.passes(answers[p.name], answers, month)
        ]
        names = [page.name for page in path]
        progress = machine.progress(snapshot, now)
        assert (progress.path, progress.next, progress.complete) == (
            names,
            next(iter(left), None),
            not left,
        )
        assert [progress.before(name) for name in names] == [None, *names[:-1]]
        assert [progress.after(name) for name in names] == [*names[1:], None]
        for section in progress.sections:
            own = [page.name for page in path if page.section == section.name]
            assert (section.pages, section.status) == (own, section_status(own, left, answers))
        submitted = machine.advance(snapshot, "Submit", None, now)
        assert [issue.path for issue in getattr(submitted, "issues", ())] == [
            (name,) for name in left
        ]
