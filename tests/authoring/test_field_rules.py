"""Times, URLs, sets and tidied text in rules, and values that are carried over or stored."""

import json
from datetime import UTC, datetime, time
from enum import Enum
from typing import Annotated, Literal

import pytest
from pydantic import (
    BaseModel,
    EmailStr,
    Field,
    FutureDate,
    HttpUrl,
    StringConstraints,
    create_model,
)

from trax_sm import Machine, MachineBuilder, State, Trigger
from trax_sm.analysis.machines import check_machine

Code = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True)]


class Day(Enum):
    SAT = 6
    SUN = 7


class Line(BaseModel):
    code: Code


class Facts(State):
    opens: time = time(9, 30, 15)
    closes: time = time(9, 30, 15, 500)
    site: HttpUrl = HttpUrl("https://example.org")
    by: set[Literal["post", "email", "text"]] = {"post", "email"}
    days: frozenset[Day] | None = frozenset({Day.SUN})
    typed: str = " gb "
    nothing: str | None = None


class Go(Trigger): ...


HOME = HttpUrl("https://example.org/")
RULES = {
    "times in order": (lambda s: time(9) < s.opens < s.closes, bool),
    "equal times": (lambda s: s.opens == time(9, minute=30, second=15), bool),
    "the parts of a time": (lambda s: [s.opens.hour, s.opens.minute, s.opens.second], list[int]),
    "a time as text": (lambda s: f"{s.opens} {s.closes}", str),
    "a constant time": (lambda s: time(17), time),
    "a URL as text": (lambda s: str(s.site).startswith("https://example.org/"), bool),
    "equal URLs": (lambda s: s.site == HOME, bool),
    "in a set": (lambda s: ["post" in s.by, "text" in s.by, len(s.by) == 2], list[bool]),
    "equal sets": (lambda s: [s.by == {"email", "post"}, s.by == {"post"}], list[bool]),
    "an optional set": (lambda s: [s.days == {Day.SUN}, s.days == set(), not s.days], list[bool]),
    "through a set": (lambda s: all(way != "text" for way in s.by), bool),
    "a set that is written out": (lambda s: {"post"} if s.by else set(), set[Literal["post"]]),
    "tidied text": (lambda s: s.typed + "x ", Code),
    "a tidied constant": (lambda s: " fr", Code),
    "tidied items": (lambda s: [s.typed, s.nothing], list[Code | None]),
    "a model tidies what it is made of": (lambda s: Line(code=s.typed), Line),
    "a copy is not tidied": (lambda s: Line(code="").model_copy(update={"code": s.typed}), Line),
}


@pytest.mark.parametrize("name", RULES)
def test_a_rule_gives_what_python_and_pydantic_give(name):
    function, annotation = RULES[name]
    target = create_model("Result", __base__=State, value=annotation)
    flow = MachineBuilder("m", initial=Facts())
    flow.on(Facts, Go).to(target, value=lambda s, _: function(s))
    machine = flow.build()
    result = machine.read(machine.advance(machine.initial(), "Go").snapshot)
    assert result.value == target(value=function(Facts())).value


def test_plain_text_is_tidied_when_it_is_carried_into_a_tidied_field():
    flow = MachineBuilder("m", initial=Facts())
    flow.on(Facts, Go).to(create_model("Tidy", __base__=State, typed=Code))
    machine = flow.build()
    assert machine.advance(machine.initial(), "Go").snapshot.context == {"typed": "GB"}


@pytest.mark.parametrize(("validate", "expected"), [(True, "GB"), (False, "gb")])
def test_a_default_is_tidied_only_if_pydantic_validates_it(validate, expected):
    target = create_model("T", __base__=State, code=(Code, Field("gb", validate_default=validate)))
    flow = MachineBuilder("m", initial=Facts())
    flow.on(Facts, Go).to(target)
    machine = flow.build()
    assert machine.advance(machine.initial(), "Go").snapshot.context == {"code": expected}
    assert target().code == expected


class Answers(BaseModel):
    email: EmailStr
    symbols: str = Field(pattern=r"^\W+$")
    name: str = Field(pattern=r"^\w+$")


class Enter(Trigger):
    answers: Answers


class Draft(State):
    answers: Answers | None = None
    code: Code = ""
    due: FutureDate | None = None


LATER = datetime(2030, 1, 1, tzinfo=UTC)
# Format 1 took all of these, and gave \w and \W the meaning that they have in ECMAScript.
OLD_ANSWERS = {"email": '"a b"@EXAMPLE.test', "symbols": "é!", "name": "Jo"}


def drafts():
    flow = MachineBuilder("m", initial=Draft(), zone="UTC")
    flow.on(Draft, Enter).to(Draft)
    flow.on(Draft, Go).to(Draft, due=lambda s, _: s.due)
    return flow.build()


def as_format_1(machine):
    ir = json.loads(json.dumps(machine.ir))
    del ir["schemaHash"], ir["zone"]
    ir["$defs"]["Answers"]["properties"] = {
        "email": {"type": "string", "format": "email"},
        "symbols": {"type": "string", "pattern": r"^\W+$"},
        "name": {"type": "string", "pattern": r"^\w+$"},
    }
    return {**ir, "irFormat": 1}


def test_a_stored_value_opens_and_takes_steps_though_it_could_not_be_entered():
    machine = drafts()
    context = {"answers": OLD_ANSWERS, "code": " gb ", "due": "2020-01-01"}
    wire = json.dumps({"machine": "m", "version": 1, "state": "Draft", "context": context})
    stored = machine.rehydrate(wire).snapshot
    assert machine.advance(stored, "Go", now=LATER).snapshot.context == context
    refused = machine.advance(stored, "Enter", {"answers": OLD_ANSWERS})
    assert [issue.path[1] for issue in refused.issues] == ["email", "symbols"]


def test_a_format_1_files_patterns_keep_their_meaning():
    machine = Machine.from_ir(as_format_1(drafts()))
    assert machine.can(machine.initial(), "Enter", {"answers": OLD_ANSWERS})
    assert not machine.can(machine.initial(), "Enter", {"answers": {**OLD_ANSWERS, "name": "José"}})


def test_check_knows_that_the_new_meaning_strands_no_draft():
    machine = drafts()
    assert check_machine(machine, as_format_1(machine)) == []


def test_a_saved_url_that_does_not_parse_is_read_as_its_text():
    machine = MachineBuilder("m", initial=Facts()).build()
    wire = machine.serialize(machine.initial()).replace("example.org", "[")
    assert machine.read(machine.rehydrate(wire).snapshot).site == "https://[/"
