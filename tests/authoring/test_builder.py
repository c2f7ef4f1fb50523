"""What the builder's declarations put in the IR, and how the built machine behaves."""

import json
from datetime import UTC, datetime
from functools import wraps

import pytest
from pydantic import BaseModel, Field

from trax_sm import (
    DefinitionError,
    Machine,
    MachineBuilder,
    State,
    Trigger,
    custom_guard,
    custom_reducer,
    derived,
)


class Start(State):
    a: str = "source"
    b: str = "source"
    c: str = "source"
    dropped: int = 0


class End(State):
    a: str = "default"
    b: str = "default"
    c: str = "default"
    d: str = "default"


class Go(Trigger):
    a: str = "trigger"
    b: str = "trigger"


def builder(**options):
    return MachineBuilder("m", initial=Start(), **options)


def go(machine, **input):
    return machine.advance(machine.initial(), "Go", input)


def test_a_field_comes_from_the_keyword_the_trigger_the_source_then_its_default():
    flow = builder()
    flow.on(Start, Go).to(End, a="keyword")
    expected = {"a": "keyword", "b": "trigger", "c": "source", "d": "default"}
    assert go(flow.build()).snapshot.context == expected


def test_edges_are_tried_in_order_and_the_first_edges_failures_are_reported():
    flow = builder()
    flow.on(Start, Go).when(lambda _, t: t.a != "", "First.", at="a").when(
        lambda _, t: t.a == "x", "Second."
    ).to(End, d="one")
    flow.on(Start, Go).when(lambda _, t: t.b == "x", "Third.").to(End, d="two")
    machine = flow.build()
    assert go(machine, a="x", b="x").snapshot.context["d"] == "one"
    assert go(machine, a="", b="x").snapshot.context["d"] == "two"
    assert go(machine, a="y").message == "Second."
    issues = [(issue.path, issue.code, issue.message) for issue in go(machine, a="").issues]
    assert issues == [(("a",), "guard", "First."), ((), "guard", "Second.")]


def test_reset_returns_to_the_initial_snapshot():
    flow = MachineBuilder("m", initial=Start(dropped=5))
    flow.on(Start, Go).to(End)
    flow.on(End, Go).reset()
    machine = flow.build()
    assert machine.advance(go(machine).snapshot, Go()).snapshot == machine.initial()


def test_custom_handlers_travel_by_name_and_must_be_bound_again():
    def is_short(context, input):
        return len(input["a"]) < 3

    def shout(context, input):
        return dict.fromkeys("abcd", input["a"].upper())

    flow = builder()
    flow.on(Start, Go).when(custom_guard("short", is_short), "Too long.").to(
        End, custom_reducer("shout", shout)
    )
    machine = flow.build()
    assert go(machine).message == "Too long."
    assert go(machine, a="hi").snapshot.context["d"] == "HI"
    with pytest.raises(DefinitionError, match="'shout'"):
        Machine.from_ir(machine.ir, {"short": is_short})
    again = Machine.from_ir(machine.ir, {"short": is_short}, {"shout": shout})
    assert go(again, a="hi") == go(machine, a="hi")


def test_a_custom_guard_on_an_effect_edge_never_sees_the_result():
    flow = builder()
    flow.on(Start, Go).when(custom_guard("g", lambda _, input: input == {}), "No.").effect("e").to(
        End
    )
    assert go(flow.build(), a="receipt").ok


def test_effects_requests_and_server_only_edges_reach_the_ir():
    class Card(BaseModel):
        token: str

    flow = builder(committed=[End])
    flow.on(Start, Go).effect("charge", request=Card).to(End)
    flow.on(End, Go).server_only().reset()
    ir = flow.build().ir
    assert (ir["committed"], ir["autosave"]) == (["End"], False)
    assert ir["edges"][0]["effect"]["request"]["required"] == ["token"]
    assert ir["edges"][1].items() >= {"serverOnly": True, "reset": True}.items()


def test_samples_keep_their_clock():
    flow = builder()
    flow.on(Start, Go).to(End)
    flow.samples(now=datetime(2030, 1, 1, tzinfo=UTC))
    flow.samples((Go, {"a": 1}), now=datetime(2031, 1, 1, tzinfo=UTC))
    assert flow.build().ir["corpus"] == {
        "now": "2030-01-01T00:00:00.000Z",
        "samples": [{"trigger": "Go", "input": {"a": 1}, "now": "2031-01-01T00:00:00.000Z"}],
        "seeds": [],
    }


def test_the_hash_follows_behaviour_and_not_messages_or_local_names():
    def hash_of(guard, message):
        flow = builder()
        flow.on(Start, Go).when(guard, message).to(End)
        return flow.build().schema_hash

    original = hash_of(lambda s, _: any(x == "a" for x in [s.a]), "One.")
    assert hash_of(lambda state, _: any(y == "a" for y in [state.a]), "Two.") == original
    assert hash_of(lambda s, _: any(x == "b" for x in [s.a]), "One.") != original


def test_hostile_names_stay_text():
    text = "\"'''*/\n{0}\\ import os"

    class Odd(State, name=text):
        value: str = Field(default=text, alias=text)

    flow = MachineBuilder(text, initial=Odd())
    flow.on(Odd, Go).when(lambda s, _: s.value != text, text).to(Odd)
    machine = flow.build()
    assert go(machine).message == text
    assert machine.read(machine.rehydrate(machine.serialize(machine.initial())).snapshot) == Odd()


def test_an_empty_step_works_derived_fields_out_again():
    def version(number, rate):
        class Priced(State):
            net: int = 100

            @derived
            def gross(self) -> int:
                return self.net + rate

        flow = MachineBuilder("m", version=number, initial=Priced())
        for earlier in range(1, number):
            flow.migration(from_version=earlier)
        return flow.build()

    stored = version(1, 10).serialize(version(1, 10).initial())
    assert version(1, 20).rehydrate(stored).code == "invalid-context"
    assert version(2, 20).rehydrate(stored).snapshot.context == {"net": 100, "gross": 120}


def test_a_decorator_under_derived_is_part_of_the_formula():
    def doubled(method):
        @wraps(method)
        def twice(self):
            return 2 * method(self)

        return twice

    class Priced(State):
        @derived
        @doubled
        def cents(self) -> int:
            return 5

    assert MachineBuilder("m", initial=Priced()).build().initial().context == {"cents": 10}


def test_a_migration_carries_a_nested_model_to_a_new_class_with_its_fields():
    class OldPet(BaseModel):
        name: str

    class Pet(BaseModel):
        name: str

    class OldHome(State, name="Home"):
        pets: list[OldPet]

    class Home(State):
        pets: list[Pet] = []
        first: Pet | None = None

    flow = MachineBuilder("m", version=2, initial=Home())
    flow.migration(from_version=1).state(OldHome).to(Home, first=lambda old: old.pets[0])
    stored = {"machine": "m", "version": 1, "state": "Home", "context": {"pets": [{"name": "a"}]}}
    context = flow.build().rehydrate(json.dumps(stored)).snapshot.context
    assert context == {"pets": [{"name": "a"}], "first": {"name": "a"}}


def test_a_step_left_out_is_a_version_mismatch():
    flow = builder(version=3)
    flow.migration(from_version=2)
    machine = flow.build()
    stored = json.loads(machine.serialize(machine.initial()))
    assert machine.rehydrate(json.dumps(stored | {"version": 2})).ok
    assert machine.rehydrate(json.dumps(stored | {"version": 1})).code == "version-mismatch"


def test_building_twice_gives_one_ir_that_from_ir_accepts():
    flow = builder()
    flow.on(Start, Go).to(End)
    assert flow.build().ir == flow.build().ir == Machine.from_ir(flow.build().ir).ir
