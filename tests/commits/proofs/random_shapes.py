"""The shapes of the random systems, and the other names that their source may use."""

import math
from datetime import UTC, date, datetime, time, timedelta
from uuid import UUID

from pydantic import BaseModel, create_model

from trax_sm import add_months, today, years_between
from trax_sm.commits import Act, Shape, delete, every, inverse, parts

DAY = date(2026, 3, 1)


class Box(Act):
    n: int = 0
    on: bool = False
    done: bool = False
    due: date = DAY
    items: list["Item"] = parts("box")
    marks: list["Mark"] = inverse("box")

    @property
    def total(self):
        return sum(mark.n for mark in self.marks)


class Item(Shape):
    box: Box | None = None
    n: int = 0
    on: bool = False
    tags: list["Tag"] = inverse("item")


class Mark(Shape):
    box: Box
    n: int = 0


class Tag(Shape):
    item: Item
    n: int = 0


class Log(Shape):
    n: int


class Poke(Act, transient=True):
    box: Box
    other: Box
    n: int


class Ask(Act):
    box: Box
    n: int
    answers: list["Answer"] = inverse("ask")


class Answer(Shape):
    ask: Ask
    n: int = 0


SHAPES = [Box, Item, Mark, Tag, Log, Poke, Ask, Answer]


class Amount(BaseModel):
    n: int

    @property
    def twice(self):
        return self.n * 2

    def doubled(self):
        return self.n + self.n


class Held(BaseModel):
    spare: int = 0

    @property
    def inner(self):
        return self.it


def itself(value):
    return value


def unpacked(pair):
    record, number = pair
    if number > 0:
        return record
    return pair[0]


def matched(held, cls):
    match [held]:
        case [cls(it=record)]:
            return record
    return held.it


def models_of(shape):
    shape.model_rebuild()
    held = create_model(f"Held{shape.__name__}", __base__=Held, it=shape)
    fields = {"all": (list[shape], []), "by_name": (dict[str, held], {})}
    return held, create_model(f"Many{shape.__name__}", **fields)


_MODELS = [model for shape in SHAPES for model in models_of(shape)]
_CALLED = [add_months, date, delete, every, itself, matched, math, timedelta, today, unpacked]
NAMES = {each.__name__: each for each in [*SHAPES, *_MODELS, *_CALLED, Amount, years_between]} | {
    "DAY": DAY,
    "NOON": datetime(2026, 3, 1, 12, tzinfo=UTC),
    "UTC": UTC,
    "time": time,
    "KEY": UUID(int=1),
    "OTHER_KEY": UUID(int=2),
}
