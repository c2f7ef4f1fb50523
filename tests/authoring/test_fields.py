"""A field takes what pydantic takes, and gives the same value, in both engines."""

import json
import re
import tomllib
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Annotated, Literal

import pydantic
import pytest
from pydantic import BaseModel, ConfigDict, EmailStr, Field, StringConstraints, create_model

from tests.conformance.runner import outcome
from tests.fuzz.node import node_engine
from trax_sm import (
    Labels,
    MachineBuilder,
    MaxWords,
    Money,
    PhoneNumber,
    State,
    Trigger,
    invariant,
)

NOW = datetime(2026, 6, 16, 1, tzinfo=UTC)  # It is still the 15th in Denver.
V4, V1 = "3f2b8c1e-9d4a-4b6f-8a2c-5e7d1f0a9b3c", "3f2b8c1e-9d4a-1b6f-8a2c-5e7d1f0a9b3c"


class Start(State): ...


class Person(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    first_name: str = Field(alias="firstName")


class Stripped(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_min_length=1)

    name: str
    others: list[str] = []


def text(**constraints):
    return Annotated[str, StringConstraints(**constraints)]


def machine_for(annotation):
    flow = MachineBuilder("m", initial=Start(), zone="America/Denver")
    ask = create_model("Ask", __base__=Trigger, value=annotation)
    flow.on(Start, ask).to(create_model("Held", __base__=State, value=annotation))
    return flow.build()


@pytest.fixture(scope="module")
def enter():
    """Gives Python's result, once Node has agreed with it."""
    with node_engine() as in_node:

        def enter(machine, value):
            start, input = machine.initial(), {"value": value}
            result = machine.advance(start, "Ask", input, NOW)
            call = {"snapshot": machine.serialize(start), "trigger": "Ask", "now": NOW.isoformat()}
            [theirs] = in_node(machine.ir, [{**call, "input": json.dumps(input)}])
            assert theirs == outcome(machine, result)
            return result

        yield enter


# The type, what it takes, and what it refuses.
FIELDS = {
    "a word character may be accented": (text(pattern=r"^\w+$"), ["José", "名"], ["Jo!"]),
    "an accent is no separator": (text(pattern=r"^[^\W\d_]+\W\w$"), ["Zoë B"], ["ZoëB", "Z1 B"]),
    "a word boundary is not inside a name": (text(pattern=r"\bJos\b"), ["a Jos"], ["José"]),
    "a dot takes a carriage return": (text(pattern=r"^(.|\n)+$"), ["a\r\nb"], [""]),
    "any punctuation may be escaped": (
        text(pattern=r"^\d\-[a\-\']\ \\-$"),
        ["1-' \\-"],
        ["1-b \\-"],
    ),
    "the tightest limit holds beside a word limit": (
        Annotated[str, Field(max_length=3), MaxWords(1), Field(max_length=5), MaxWords(2)],
        ["abc"],
        ["abcd", "a b"],
    ),
    "a compiled pattern has Python's meaning": (
        text(pattern=re.compile(r"^(?=.*\d)\w+$")),
        ["é1", "é1\n"],
        ["é", "e\u03011"],
    ),
    "an ordinary address": (
        EmailStr,
        ["user@exämple.org", "zoë@example.org", "user@example.org ", "User@EXAMPLE.org"],
        ['"a b"@example.org', "user@[192.0.2.1]", "user@example.invalid", "user@example.123"],
    ),
    "a field by its name or its alias": (
        Person,
        [{"first_name": "Ann"}, {"firstName": "Ann"}],
        [{"name": "Ann"}],
    ),
    "a model's settings tidy all of its text": (
        Stripped,
        [{"name": " ann ", "others": [" a n "]}],
        [{"name": " "}, {"name": "a", "others": [" "]}],
    ),
    "stripping comes before a length": (text(strip_whitespace=True, min_length=1), [" a "], [" "]),
    "lower case": (text(to_lower=True), ["ANN"], [1]),
    "upper case comes after a pattern": (text(to_upper=True, pattern="^[a-z]+$"), ["gb"], ["GB"]),
    "a URL": (pydantic.HttpUrl, ["https://Example.org/a b?c=1"], ["example.org", "ftp://a.org"]),
    "a UUID's version": (pydantic.UUID4, [V4, V4.upper()], [V1]),
    "a past date": (pydantic.PastDate, ["1990-01-01"], ["2990-01-01"]),
    "a future date": (pydantic.FutureDate, ["2990-01-01"], ["1990-01-01"]),
    "bounds on a date": (
        Annotated[date, Field(ge=date(2026, 1, 1), lt=date(2026, 3, 1))],
        ["2026-01-01", "2026-02-28"],
        ["2025-12-31", "2026-03-01"],
    ),
    "a time": (Annotated[time, Field(gt=time(9))], ["09:30", "09:00:00.5"], ["09:00", "25:00:00"]),
    "a set of choices": (set[Literal["post", "email"]], [["email", "post", "email"]], [["fax"]]),
    "a set of one choice": (frozenset[Literal["agree"]], [[], ["agree"]], ["agree"]),
    "a word limit": (Annotated[str, MaxWords(2)], [" two\n words ", ""], ["one two three"]),
    "a phone number": (PhoneNumber, ["(020) 7946-0000", "+44 (0)20 7946 0000"], ["12", "call"]),
    "money": (Annotated[int, Money("GBP"), Field(ge=0)], [120050], [-1, 1200.5]),
}


@pytest.mark.parametrize("name", FIELDS)
def test_a_field_means_what_it_does_in_pydantic(enter, name):
    annotation, taken, refused = FIELDS[name]
    machine, theirs = machine_for(annotation), pydantic.TypeAdapter(annotation)
    for value in taken:
        ours = machine.read(enter(machine, value).snapshot).value
        expected = theirs.validate_json(json.dumps(value))
        assert (ours, type(ours)) == (expected, type(expected))
    for value in refused:
        assert enter(machine, value).code == "guard-failed"
        with pytest.raises(pydantic.ValidationError):
            theirs.validate_json(json.dumps(value))


def test_a_digit_is_only_0_to_9(enter):
    assert not enter(machine_for(text(pattern=r"^\d$")), "٣").ok


@pytest.mark.parametrize(
    ("limits", "value", "code"),
    [
        ({"pattern": r"^(\w+\s?)+$"}, "a" * 2000 + "!", "pattern"),
        ({"pattern": r"^([a-z]+\.?)+@"}, "a" * 2000, "pattern"),
        ({"pattern": r"^\s*(\S+\s*){0,50}$"}, "word " * 51, "pattern"),
        ({"pattern": r"^\b(\S+\s*){0,2000}$"}, "word " * 2001, "pattern"),
        ({"pattern": re.compile(r"^(?=(\w+\s?)+$)")}, "a" * 2000 + "!", "pattern"),
        ({"pattern": r"^(\w+\s?)+$", "max_length": 10}, "a" * 2000 + "!", "maxLength"),
    ],
    ids=["words", "mailbox", "word limit", "long word limit", "lookahead", "too long"],
)
def test_a_pattern_that_would_backtrack_for_ever_gets_its_answer(enter, limits, value, code):
    assert [issue.code for issue in enter(machine_for(text(**limits)), value).issues] == [code]


@pytest.mark.parametrize(
    ("annotation", "day", "code"),
    [(pydantic.PastDate, "2026-06-14", "past"), (pydantic.FutureDate, "2026-06-16", "future")],
)
def test_past_and_future_go_by_the_day_in_the_machines_zone(enter, annotation, day, code):
    machine = machine_for(annotation)
    assert enter(machine, day).ok
    assert [issue.code for issue in enter(machine, "2026-06-15").issues] == [code]


@pytest.mark.parametrize(
    ("money", "typed", "minor_units"),
    [
        (Money("GBP"), "£1,200.50", 120050),
        (Money("JPY"), "1200", 1200),
        (Money("KWD"), "1.5", 1500),
        (Money("ISK", digits=2), "12", 1200),
    ],
)
def test_money_is_typed_in_major_units(money, typed, minor_units):
    parsed = machine_for(Annotated[int | None, money]).parse_form("Ask", {"value": typed})
    assert parsed.input == {"value": minor_units}


def test_a_sets_choices_have_labels():
    machine = machine_for(Annotated[set[Literal["post", "email"]], Labels({"post": "By letter"})])
    [field] = machine.describe("Ask").fields
    assert (field.kind, [each.label for each in field.choices]) == (
        "choices",
        ["By letter", "email"],
    )


def test_a_typed_trigger_holds_times_urls_and_sets():
    class Ask(Trigger):
        at: time
        site: pydantic.HttpUrl
        by: set[Literal["post", "email"]]

    class Held(State):
        at: time = time(9)
        site: pydantic.HttpUrl = pydantic.HttpUrl("https://example.org")
        by: set[Literal["post", "email"]] = Field(default_factory=set)

    flow = MachineBuilder("m", initial=Held())
    flow.on(Held, Ask).to(Held)
    machine = flow.build()
    assert machine.initial().context == {"at": "09:00:00", "site": "https://example.org/", "by": []}
    ask = Ask(at=time(9, 30), site="http://example.org/a", by={"email", "post"})
    context = machine.advance(machine.initial(), ask).snapshot.context
    assert context == {"at": "09:30:00", "site": "http://example.org/a", "by": ["post", "email"]}


class Stay(BaseModel):
    name: str = Field(min_length=1)
    start: date
    end: date

    @property
    def nights(self):
        return (self.end - self.start).days

    @invariant("End after the start.", at="end")
    def is_in_order(self) -> bool:
        return self.nights > 0


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2026-05-09", [("name", "minLength"), ("end", "invariant")]),
        ("soon", [("name", "minLength"), ("start", "format")]),
    ],
)
def test_an_invariant_is_reported_once_its_own_fields_are_valid(enter, start, expected):
    refused = enter(machine_for(Stay), {"name": "", "start": start, "end": "2026-05-02"})
    assert [(issue.path[1], issue.code) for issue in refused.issues] == expected


def test_every_false_guard_of_the_edge_is_reported(enter):
    class Ask(Trigger):
        value: int

    flow = MachineBuilder("m", initial=Start())
    edge = flow.on(Start, Ask).when(lambda _, t: t.value >= 10, "Ten or more.")
    edge.when(lambda _, t: t.value > 0, "Positive.").when(lambda _, t: t.value % 2 == 0, "Even.")
    edge.to(Start)
    assert [issue.message for issue in enter(flow.build(), 7).issues] == ["Ten or more.", "Even."]


def test_the_all_extra_brings_what_an_email_field_needs():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    included = re.fullmatch(r"trax-sm\[(.*)\]", *extras["all"])[1].split(",")
    assert any(need.startswith("email-validator") for name in included for need in extras[name])
