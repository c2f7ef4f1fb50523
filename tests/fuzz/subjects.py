"""The names that generated Python may use, and random arguments for it."""

from datetime import date, datetime, timedelta
from enum import Enum
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from tests.fuzz import values
from trax_sm import State, Trigger, derived
from trax_sm.ir.values import wire_order


class Size(Enum):
    SMALL = "s"
    LARGE = "l"


class Line(BaseModel):
    sku: str
    quantity: int = 1
    discount: int | None = None

    @derived
    def doubled(self) -> int:
        return self.quantity * 2

    @property
    def is_bulk(self):
        return self.quantity > 2

    def cost(self, cents=10):
        return self.quantity * cents - (self.discount or 0)


class Card(BaseModel):
    kind: Literal["card"] = "card"
    fee: int


class Bank(BaseModel):
    kind: Literal["bank", "wire"]
    iban: str


class Shared(BaseModel):
    yes: bool
    n: int
    x: float
    text: str
    day: date
    moment: datetime
    size: Size
    maybe: int | None
    line: Line
    ints: list[int]
    stock: dict[str, int]


class Given(Shared, Trigger): ...


class Facts(Shared, State):
    m: int = Field(alias="on-wire")
    months: Literal[12, 24]
    pay: Card | Bank
    either: int | str
    maybes: list[int | None]
    floats: list[float]
    strs: list[str]
    lines: list[Line]


LIMIT = 5
EPOCH = date(2024, 2, 29)
PRIMES = [2, 3, 5]
PRICES = {"b": 2, "a": 1, "": 0}
RATES = {12: 0.5, 24: 0.25}
WEIGHTS = {Size.SMALL: 1, Size.LARGE: 10}
FREE_LINE = Line(sku="a", quantity=0)
DENVER = ZoneInfo("America/Denver")
SHIFT = timedelta(hours=8, minutes=30)
WAITS = {Size.SMALL: timedelta(minutes=-15), Size.LARGE: timedelta(days=2)}


def label(value, number):
    return f"<{value}> no. {number} of {number:04d}"


# The kinds that a function may return. A datetime is not one, since each has many spellings.
RESULTS = {
    "bool": bool,
    "int": int,
    "float": float,
    "str": str,
    "date": date,
    "size": Size,
    "maybe": int | None,
    "line": Line,
    "ints": list[int],
    "floats": list[float],
    "strs": list[str],
    "lines": list[Line],
    "dict": dict[str, int],
}

_WORDS = ["", "a", "a", "b", "ab", " b", "😀", "\x1ca😀\xa0", "\ufeffb", "ΑΣ a b ", "İß"]
_MOMENTS = ["2024-03-01T00:30:00+02:00", "2024-02-29T22:30:00Z", "2023-12-31T23:59:59.5-08:00"]


def arguments(random):
    """A Facts and a Given. Values are few, so that they often meet as keys and as equals."""

    def integer():
        return values.integer(random) if random.random() < 0.2 else random.randint(-2, 4)

    def number():
        return values.number(random)

    def word():
        return random.choice(_WORDS)

    def maybe():
        return random.choice([None, integer()])

    def line():
        return Line(sku=word(), quantity=random.randint(0, 4), discount=maybe())

    def some(make):
        return [make() for _ in range(random.randint(0, 3))]

    def shared():
        return {
            "yes": random.random() < 0.5,
            "n": integer(),
            "x": number(),
            "text": word(),
            "day": values.day(random),
            "moment": random.choice(_MOMENTS),
            "size": random.choice(list(Size)),
            "maybe": maybe(),
            "line": line(),
            "ints": some(integer),
            "stock": {key: integer() for key in wire_order(some(word))},
        }

    facts = Facts(
        **shared(),
        **{"on-wire": integer()},
        months=random.choice([12, 24]),
        pay=random.choice([Card(fee=integer()), Bank(kind="wire", iban=word())]),
        either=random.choice([integer(), word()]),
        maybes=some(maybe),
        floats=some(number),
        strs=some(word),
        lines=some(line),
    )
    return facts, Given(**shared())
