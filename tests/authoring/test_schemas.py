"""The schemas that pydantic models are turned into."""

from __future__ import annotations

from datetime import UTC, date, datetime
from enum import Enum, IntEnum
from typing import Annotated, Literal, NewType
from uuid import UUID

import pytest
from annotated_types import Interval, Len
from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    EmailStr,
    Field,
    JsonValue,
    PositiveInt,
    StrictInt,
    StringConstraints,
    computed_field,
    create_model,
)
from pydantic.alias_generators import to_camel

from trax_sm import MachineBuilder, State, Trigger, derived, invariant


class Size(Enum):
    SMALL = "s"
    LARGE = "l"


class Level(IntEnum):
    LOW = 1
    HIGH = 2


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = 9


class Dog(BaseModel):
    kind: Literal["dog"]


class Period(BaseModel):
    start: date
    end: date

    @derived
    def days(self) -> int:
        return (self.end - self.start).days

    @invariant("End after the start.", at="end")
    def is_ordered(self) -> bool:
        return self.days >= 0


class Empty(State): ...


Pet = Annotated[Cat | Dog, Field(discriminator="kind")]
UserId = NewType("UserId", int)
UUID_TEXT = "2EB8AA08-AA98-11EA-B4AA-73B441D16380"


def enter(annotation, value):
    """Passes a value through a trigger's field into a state's."""
    trigger = create_model("Enter", __base__=Trigger, v=(annotation, ...))
    flow = MachineBuilder("m", initial=Empty())
    flow.on(Empty, trigger).to(create_model("Held", __base__=State, v=(annotation, ...)))
    machine = flow.build()
    return machine, machine.advance(machine.initial(), "Enter", {"v": value})


@pytest.mark.parametrize(
    ("annotation", "value", "expected"),
    [
        (int, 2.0, 2),
        (float, 2, 2.0),
        (UserId, 3, 3),
        (StrictInt, 3, 3),
        (int | float, 2.5, 2.5),
        (int | str | None, "a", "a"),
        (Literal[1, "1", True, None], True, True),
        (Literal["a"] | Literal["b"] | None, "b", "b"),
        (Size | None, "l", Size.LARGE),
        (Level, 2, Level.HIGH),
        (date, "0001-01-01", date.min),
        (AwareDatetime, "1998-12-31t23:59:60z", datetime(1998, 12, 31, 23, 59, 59, 999999, UTC)),
        (datetime, "2024-01-01T01:00:00.1234567+01:00", datetime(2024, 1, 1, 0, 0, 0, 123456, UTC)),
        (UUID, UUID_TEXT, UUID(UUID_TEXT)),
        (EmailStr, " Zoë@EXAMPLE.org", "Zoë@example.org"),
        (JsonValue, {"a": [None]}, {"a": [None]}),
        (JsonValue | None, [1], [1]),
        (dict[str, JsonValue], {"__proto__": 1}, {"__proto__": 1}),
        (dict[str, list[date]], {"a": ["2024-02-29"]}, {"a": [date(2024, 2, 29)]}),
        (list[Pet], [{"kind": "dog"}, {"kind": "cat"}], [Dog(kind="dog"), Cat(kind="cat")]),
        (Pet | str | None, "none", "none"),
        (Cat | Dog, {"kind": "dog"}, Dog(kind="dog")),
    ],
)
def test_read_builds_whatever_the_engine_accepts(annotation, value, expected):
    machine, result = enter(annotation, value)
    stored = machine.rehydrate(machine.serialize(result.snapshot)).snapshot
    built = machine.read(stored).v
    assert (built, type(built)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("annotation", "value", "expected"),
    [
        (int, True, [("type",)]),
        (PositiveInt, 0, [("exclusiveMinimum",)]),
        (Annotated[float, Interval(ge=0, lt=1)], 1, [("exclusiveMaximum",)]),
        (Annotated[int, Field(le=5, multiple_of=2)], 7, [("maximum",), ("multipleOf",)]),
        (Annotated[int | None, Field(ge=1)], 0, [("minimum",)]),
        (
            Annotated[str, StringConstraints(min_length=2, pattern="^a")],
            "b",
            [("minLength",), ("pattern",)],
        ),
        (Annotated[str, Field(pattern=r"^\d+$")], "12\n", [("pattern",)]),
        (Annotated[str, Field(max_length=5)], "😀" * 6, [("maxLength",)]),
        (Annotated[list[PositiveInt], Len(0, 1)], [1, 0], [("maxItems",), (1, "exclusiveMinimum")]),
        (Annotated[dict[str, int], Field(min_length=1)], {}, [("minProperties",)]),
        (dict[str, int], {"2": "", "10": ""}, [("10", "type"), ("2", "type")]),
        (Size, "SMALL", [("enum",)]),
        (Literal["a"], "b", [("const",)]),
        (EmailStr, "a@b", [("format",)]),
        (datetime, "2024-01-01T00:00:00", [("format",)]),
        (Pet | None, {}, [("kind", "required")]),
        (Pet, {"kind": "fox"}, [("kind", "enum")]),
        (Pet, {"kind": "dog", "lives": 1}, [("lives", "additionalProperties")]),
        (Period, {"end": "2023-02-29"}, [("start", "required"), ("end", "format")]),
        (list[Period], [{"start": "2024-01-02", "end": "2024-01-01"}], [(0, "end", "invariant")]),
    ],
)
def test_each_constraint_gives_its_issue(annotation, value, expected):
    _, result = enter(annotation, value)
    assert result.code == "guard-failed"
    assert [(*issue.path[1:], issue.code) for issue in result.issues] == expected


def test_a_nested_derived_field_is_stored_and_verified():
    machine, result = enter(Period, {"start": "2024-02-28", "end": "2024-03-01"})
    assert result.snapshot.context["v"]["days"] == 2
    forged = machine.rehydrate(machine.serialize(result.snapshot).replace(":2,", ":3,"))
    assert [(issue.path, issue.code) for issue in forged.issues] == [(("v", "days"), "derived")]


class Camel(State):
    model_config = ConfigDict(alias_generator=to_camel)

    unit_cents: int = 2
    home_pet: Cat = Field(default_factory=lambda: Cat(kind="cat"))
    all_tags: list[str] = Field(default_factory=list)

    @derived
    def double_cents(self) -> int:
        return self.unit_cents * 2

    @computed_field
    @property
    def triple_cents(self) -> int:
        return self.double_cents + self.unit_cents

    @invariant("Keep a life.", at="home_pet.lives")
    def is_alive(self) -> bool:
        return self.home_pet.lives > 0


class Swap(Trigger):
    home_pet: Cat


def camel():
    flow = MachineBuilder("m", initial=Camel())
    flow.on(Camel, Swap).to(Camel)
    return flow.build()


def test_the_wire_and_issue_paths_use_aliases():
    machine = camel()
    assert machine.initial().context == Camel().model_dump(by_alias=True)
    assert machine.initial().context["tripleCents"] == 6
    result = machine.advance(machine.initial(), Swap(home_pet=Cat(kind="cat", lives=0)))
    assert (result.code, result.issues[0].path) == ("invalid-context", ("homePet", "lives"))


def test_read_gives_the_stored_derived_value_and_a_copy_works_it_out():
    machine = camel()
    snapshot = machine.initial()
    snapshot.context["doubleCents"] = 99
    state = machine.read(snapshot)
    assert state == Camel()
    assert state.double_cents == 99
    assert state.model_copy(update={"unit_cents": 5}).double_cents == 10


def test_an_overriding_method_stays_an_invariant():
    class Stricter(Camel):
        def is_alive(self) -> bool:
            return self.home_pet.lives > 5

    flow = MachineBuilder("m", initial=Stricter())
    flow.on(Stricter, Swap).to(Stricter)
    machine = flow.build()
    result = machine.advance(machine.initial(), Swap(home_pet=Cat(kind="cat", lives=5)))
    assert result.message == "Keep a life."


def test_two_nested_classes_of_one_name_stay_apart():
    first, second = create_model("Part", a=(int, 1)), create_model("Part", b=(int, 2))
    _, result = enter(create_model("Both", x=(first, ...), y=(second, ...)), {"x": {}, "y": {}})
    assert result.snapshot.context == {"v": {"x": {"a": 1}, "y": {"b": 2}}}
