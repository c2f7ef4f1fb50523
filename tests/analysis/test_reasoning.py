"""What the checks can decide of lists, dicts, texts, doubles and dates, and what they cannot."""

import json
from datetime import date, datetime
from functools import reduce
from typing import Annotated, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from pydantic import AwareDatetime, BaseModel, EmailStr, Field, create_model

from tests.analysis.flows import Done, Go, Middle, Positive, Start, builder, found, only
from tests.conformance.runner import edge, machine_with, record
from trax_sm import (
    MachineBuilder,
    Snapshot,
    State,
    Trigger,
    custom_guard,
    custom_reducer,
    invariant,
    today,
    years_between,
)
from trax_sm.analysis.logic import terms
from trax_sm.analysis.machines import check_machine


def test_a_list_that_grows_past_its_limit():
    class Bounded(State):
        items: list[int] = Field(default=[], max_length=50)

    def adding_below(limit):
        flow = MachineBuilder("m", initial=Bounded())
        flow.on(Bounded, Go).when(lambda state, _: len(state.items) < limit, "No.").to(
            Bounded, items=lambda state, go: [*state.items, go.amount]
        )
        return flow

    assert only(adding_below(51), "broken-result").example["context"] == {"items": [0] * 50}
    assert found(adding_below(50)) == []


def test_an_invariant_over_every_item_of_a_list_of_any_length():
    class Small(State):
        items: list[int] = []

        @invariant("Too large.")
        def all_small(self) -> bool:
            return all(item < 100 for item in self.items)

    def adding_below(limit):
        flow = MachineBuilder("m", initial=Small())
        flow.on(Small, Go).when(lambda _, go: go.amount < limit, "No.").to(
            Small, items=lambda state, go: [*state.items[1:], go.amount]
        )
        return flow

    assert only(adding_below(101), "broken-result").example["input"] == {"amount": 100}
    assert found(adding_below(100)) == []


def test_a_sum_can_only_fall_when_amounts_that_are_not_negative_are_removed():
    def removing(least):
        class Capped(State):
            items: list[Annotated[int, Field(ge=least)]] = []

            @invariant("Too much.")
            def is_capped(self) -> bool:
                return sum(self.items) <= 10

        flow = MachineBuilder("m", initial=Capped())
        flow.on(Capped, Go).to(Capped, items=lambda s, go: [n for n in s.items if n >= go.amount])
        return flow

    example = only(removing(-1), "broken-result").example
    items, amount = example["context"]["items"], example["input"]["amount"]
    assert sum(items) <= 10 < sum(n for n in items if n >= amount)
    assert found(removing(0)) == []


def test_a_long_example_is_plain_and_has_a_line_for_each_item():
    class Guest(BaseModel):
        name: str
        born: date

    class Party(State):
        guests: list[Guest] = Field(default=[], max_length=3)

    class Invite(Trigger):
        guest: Guest

    flow = MachineBuilder("m", initial=Party())
    flow.on(Party, Invite).when(
        lambda party, new: new.guest.name not in [guest.name for guest in party.guests], "No."
    ).to(Party, guests=lambda party, new: [*party.guests, new.guest])
    flow.samples(Invite(guest=Guest(name="Guest", born=date(1990, 1, 1))))
    lines = [line.strip(" ,") for line in str(only(flow, "broken-result")).splitlines()]
    guests = [json.loads(line) for line in lines if line.startswith('{"name"')]
    assert [(len(guest["name"]), guest["born"]) for guest in guests] == [(1, "2000-01-01")] * 3


def test_an_entry_set_in_a_dict():
    class Stock(State):
        counts: dict[str, Annotated[int, Field(gt=0)]] = {}

    def setting(more):
        flow = MachineBuilder("m", initial=Stock())
        flow.on(Stock, Go).to(Stock, counts=lambda s, go: {**s.counts, "pen": go.amount + more})
        return flow

    assert only(setting(0), "broken-result").example["input"] == {"amount": 0}
    assert found(setting(1)) == []


class Enter(Trigger):
    text: str = Field(min_length=1)


def test_a_text_that_is_blank_once_stripped():
    class Named(State):
        name: str = Field(min_length=1)

    flow, twin = builder(Named), builder(Named)
    flow.on(Start, Enter).to(Named, name=lambda _, enter: enter.text.strip())
    twin.on(Start, Enter).when(lambda _, enter: enter.text.strip() != "", "No.").to(
        Named, name=lambda _, enter: enter.text.strip()
    )
    assert only(flow, "broken-result").example["input"] == {"text": " "}
    assert found(twin) == []


@pytest.mark.parametrize(
    ("second", "expected"), [("3", ["overlap"]), ("345", ["shadowed"]), ("37", [])]
)
def test_prefixes(second, expected):
    flow = builder()
    flow.on(Start, Enter).when(lambda _, enter: enter.text.startswith("34"), "No.").to(Start)
    flow.on(Start, Enter).when(lambda _, enter: enter.text.startswith(second), "No.").to(Start)
    assert found(flow) == [(check, "warning") for check in expected]


def test_a_product_of_doubles_is_known_closely():
    class Percent(State):
        value: int = Field(default=0, ge=0, le=100)

    def scaling(factor):
        flow = MachineBuilder("m", initial=Percent())
        flow.on(Percent, Go).to(Percent, value=lambda state, _: round(state.value * factor))
        return flow

    assert only(scaling(1.006), "broken-result").example["context"] == {"value": 100}
    assert found(scaling(1.004)) == []


def test_a_counter_is_not_reported_for_passing_the_largest_integer():
    flow = builder()
    flow.on(Start, Go).to(Start, count=lambda start, go: start.count + go.amount)
    assert found(flow) == []


def test_an_example_shows_the_clock_where_it_matters():
    class Born(Trigger):
        on: date

    flow = builder(Middle, Done)
    flow.on(Start, Born).when(lambda _, born: years_between(born.on, today()) >= 18, "No.").to(Done)
    flow.on(Start, Born).when(lambda _, b: years_between(b.on, today()) <= 18, "No.").to(Middle)
    example = only(flow, "overlap").example
    now = datetime.fromisoformat(example["now"]).astimezone(ZoneInfo("America/Denver")).date()
    assert years_between(date.fromisoformat(example["input"]["on"]), now) == 18


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]
    name: str = Field(min_length=3)


@pytest.mark.parametrize(
    "annotation",
    [
        Annotated[str, Field(pattern=r"^[A-Z]{2}\d{2}( ?[A-Z\d]{4}){3,7}$", min_length=20)],
        Annotated[str, Field(pattern=r"^([a-z]+\.?)+@x$", max_length=100)],
        Annotated[float, Field(gt=0.001, lt=0.002)],
        Annotated[int, Field(gt=100, multiple_of=7)],
        Annotated[list[Dog], Field(min_length=5)],
        Annotated[dict[str, list[date]], Field(min_length=2)],
        Annotated[Cat | Dog, Field(discriminator="kind")],
        Annotated[list[EmailStr], Field(min_length=1)],
        UUID,
        AwareDatetime,
    ],
    ids=[
        "pattern",
        "slow",
        "float",
        "multiple",
        "list",
        "dict",
        "union",
        "email",
        "uuid",
        "moment",
    ],
)
def test_an_example_is_found_whatever_else_the_input_must_hold(annotation):
    class Wide(Go):
        other: annotation

    flow = builder(Positive)
    flow.on(Start, Wide).effect("charge").to(Positive)
    example = only(flow, "broken-result", "error").example
    snapshot = Snapshot("m", 1, "Start", example["context"])
    assert flow.build().advance(snapshot, "Wide", example["input"]).code == "invalid-context"


def test_a_custom_guard_is_undecided_until_a_sample_passes_it():
    flow = builder(Done)
    is_secret = custom_guard("secret", lambda _, input: input["amount"] == 987_654)
    flow.on(Start, Go).when(is_secret, "No.").to(Done)
    only(flow, "never-taken", "undecided")
    flow.samples(Go(amount=987_654))
    assert found(flow) == []


def test_what_the_engine_does_not_reproduce_is_undecided_even_on_an_effect_edge():
    flow = builder(Positive)
    flow.on(Start, Go).effect("charge").to(Positive, custom_reducer("one", lambda *_: {"count": 1}))
    assert only(flow, "broken-result", "undecided").example == {}


def test_a_handler_that_fails_only_once_is_not_shown_as_an_example():
    class Next(Trigger): ...

    counts = iter([1, 0])
    flow = builder(Positive)
    flow.on(Start, Next).to(Positive, custom_reducer("odd", lambda *_: {"count": next(counts, 1)}))
    only(flow, "broken-result", "undecided")


def test_a_date_that_is_one_of_two_constants():
    def picking(year):
        days = date(2020, 1, 1), date(2030, 1, 1)
        flow = builder()
        flow.on(Start, Go).when(lambda _, go: days[go.amount % 2].year == year, "No.").to(Start)
        return flow

    assert found(picking(2025))[0] == ("never-taken", "warning")
    assert found(picking(2030)) == []


def test_doubles_are_not_taken_for_exact_numbers():
    class Price(Trigger):
        net: float

    flow = builder(Done)
    flow.on(Start, Price).when(lambda _, price: price.net + 1 == price.net, "No.").to(Done)
    machine = flow.build()
    assert machine.can(machine.initial(), Price(net=1e300))
    assert "warning" not in [severity for _, severity in found(flow)]


@pytest.mark.parametrize(("key", "expected"), [("a", []), ("b", ["broken-result"])])
def test_a_key_merged_into_a_closed_context(key, expected):
    merged = ["merge", ["var", "context"], ["object", {key: 1}]]
    machine = machine_with(
        states={"Free": record({}), "Set": record({"a": {}})},
        committed=["Set"],
        triggers={"Go": record({})},
        edges=[edge("Go", merged, "Set")],
    )
    assert [each.check for each in check_machine(machine)][:1] == expected


def holding(kind):
    """A machine that moves a list of this kind from one state to another, if it is not empty."""
    source = create_model("Source", __base__=State, items=(list[kind], []))
    target = create_model("Target", __base__=State, items=(list[kind], ...))
    flow = MachineBuilder("m", initial=source(), committed=[target])
    flow.on(source, Go).when(lambda state, _: len(state.items) > 0, "No.").to(target)
    return flow


def test_deeply_nested_lists_are_decided():
    assert found(holding(reduce(lambda item, _: list[item], range(30), int))) == []


def test_an_edge_whose_formulas_grow_too_large_is_undecided(monkeypatch):
    def doubled(inner, level):
        return create_model(f"Level{level}", left=(list[inner], []), right=(list[inner], []))

    monkeypatch.setattr(terms, "MOST_TERMS", 20_000)
    assert found(holding(reduce(doubled, range(1), int))) == []
    machine = holding(reduce(doubled, range(12), int)).build()
    findings = check_machine(machine, holding(int).build().ir)
    assert {(each.check, each.severity) for each in findings} == {("too-large", "undecided")}
    assert [each.subjects[0].name for each in findings] == [
        "Source --Go--> Target",
        "Source",
        "Target",
    ]
