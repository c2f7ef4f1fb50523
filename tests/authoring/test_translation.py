"""Each function is called, and its translation is run. Both must give the stated value."""

import math
from datetime import UTC, date, datetime, timedelta
from enum import Enum, StrEnum
from typing import ClassVar, Literal
from uuid import UUID

import pytest
from pydantic import BaseModel, Field, JsonValue, create_model

from trax_sm import MachineBuilder, State, Trigger, derived, now, today, years_between


class Size(Enum):
    SMALL = "s"
    LARGE = "l"


class Colour(StrEnum):
    RED = "red"
    BLUE = "blue"


class Line(BaseModel):
    sku: str
    quantity: int = 1
    note: str | None = None

    MOST: ClassVar[int] = 99

    @derived
    def doubled(self) -> int:
        return self.quantity * 2

    @property
    def is_bulk(self):
        return self.quantity > 2

    def costs(self, cents=10):
        return self.quantity * cents

    @staticmethod
    def free():
        return Line(sku="free", quantity=0)


class Card(BaseModel):
    kind: Literal["card"] = "card"
    last4: str

    @property
    def fee(self):
        return 30


class Bank(BaseModel):
    kind: Literal["bank", "wire"]
    iban: str

    @property
    def fee(self):
        return 0 if self.kind == "bank" else 500


class Facts(State):
    n: int = -7
    x: float = 2.5
    yes: bool = True
    text: str = " a😀b\x1c"
    nothing: int | None = None
    something: int | None = 4
    numbers: list[int] = [3, 1, 2]
    maybes: list[int | None] = [1, None, 2]
    empty: list[int] = []
    lines: list[Line] = [Line(sku="a", quantity=2), Line(sku="b", quantity=3, note="gift")]
    stock: dict[str, int] = {"a": 1, "b": 0}
    size: Size = Size.LARGE
    colour: Colour = Colour.RED
    months: Literal[12, 24] = 24
    payment: Card | Bank = Bank(kind="wire", iban="X")
    spare: Card | Bank | None = Card(last4="4242")
    either: int | str = "seven"
    day: date = date(2024, 2, 29)
    noon: datetime = datetime.fromisoformat("2024-03-01T00:30:00+02:00")
    same: datetime = datetime.fromisoformat("2024-02-29T22:30:00Z")
    id: UUID = UUID(int=0xABC)
    free: JsonValue = {"a": []}
    aliased: int = Field(default=5, alias="on-wire")


class Go(Trigger): ...


RATES = {12: 0.5, 24: 0.25}
SIZES = {Size.SMALL: 1, Size.LARGE: 2}
ORDERED = {"z": 1, "a": 2}
PAIR = ("a", 1)


class Settings:
    limit = 3

    def over(self, n):
        return n > self.limit


SETTINGS = Settings()


def clamp(n, low=0, high=None):
    if high is None:
        return max(n, low)
    return min(max(n, low), high)


def tiers(s):
    """A docstring is no statement."""
    if s.n > 0:
        label: str = "positive"
    elif s.n < -10:
        return "low"
    else:
        label = "small"
    return label


def scored(s):
    score = 0
    if s.yes:
        score += 1
    if s.n < 0:
        score += 2
        bonus = 10
    else:
        bonus = 20
    if s.empty:
        score = -score
    return score + bonus


def defaulted(s):
    n = s.nothing
    if n is None:
        n = 9
    return n + 1


def swapped(s):
    a, b = s.n, s.numbers[0]
    if s.yes:
        a, b = b, a
    return [a, b]


def early_return(s):
    if s.something is None or s.nothing is not None:
        return 0
    return s.something * 2


CASES = {
    "floor division": (lambda s: [s.n // 2, s.n % 2, 7 % -2], list[int], [-4, 1, -1]),
    "true division": (lambda s: s.n / 2 + s.x * 2 - 1, float, 0.5),
    "float floor": (lambda s: [s.x // -1, s.x % 2], list[float], [-3.0, 0.5]),
    "signs": (lambda s: [-s.n, +s.n, abs(s.n)], list[int], [7, -7, 7]),
    "half-even": (lambda s: [round(s.x), round(s.x + 1), round(s.n)], list[int], [2, 4, -7]),
    "digits": (lambda s: [round(s.x / 20, 2), round(2.675, 2)], list[float], [0.12, 2.67]),
    "whole parts": (
        lambda s: [int(s.x), int(-s.x), int(s.yes), math.floor(-s.x), math.ceil(s.n / 2)],
        list[int],
        [2, -2, 1, -3, -3],
    ),
    "as a float": (lambda s: float(s.n) * 9007199254740991, float, -7.0 * 9007199254740991),
    "first match": (lambda s: next(6 // (n - 1) for n in s.numbers if n % 2), int, 3),
    "first position": (lambda s: next(at for at, n in enumerate(s.numbers) if n < 3), int, 1),
    "no match": (lambda s: next((n for n in s.numbers if n > 3), None), int | None, None),
    "bools add": (lambda s: sum(n > 1 for n in s.numbers) + s.yes, int, 3),
    "sum from": (lambda s: sum(s.numbers, 0.5), float, 6.5),
    "empty sum": (lambda s: sum(s.empty), int, 0),
    "extremes": (lambda s: [min(s.numbers), max(s.n, 0, 2)], list[int], [1, 2]),
    "default extreme": (lambda s: max(s.empty, default=None), int | None, None),
    "chain": (
        lambda s: [-8 < s.n + 0 <= -7 != 0, 0 < s.n < 1 // s.stock["b"]],
        list[bool],
        [True, False],
    ),
    "or as a value": (lambda s: [s.nothing or 5, s.something or 5], list[int], [5, 4]),
    "and as a value": (lambda s: s.something and s.something + 1, int | None, 5),
    "bool then value": (lambda s: s.yes and s.text[1], bool | str, "a"),
    "truth": (
        lambda s: [not s.empty, not s.text, bool(s.free), bool(s.x)],
        list[bool],
        [True, False, True, True],
    ),
    "guarded optional": (lambda s: s.nothing is not None and s.nothing > 1, bool, False),
    "optional by or": (lambda s: s.something is None or s.something > 1, bool, True),
    "optional by in": (lambda s: s.something + 1 if s.something in (4, 5) else 0, int, 5),
    "optional filtered": (lambda s: [n + 1 for n in s.maybes if n is not None], list[int], [2, 3]),
    "optional in item": (lambda s: s.lines[1].note.strip() if s.lines[1].note else "", str, "gift"),
    "code points": (lambda s: [len(s.text), len(s.text.strip())], list[int], [5, 3]),
    "text parts": (lambda s: s.text[2] + s.text[1:3] + s.text[::-2], str, "😀a😀\x1c😀 "),
    "text tests": (lambda s: s.text.startswith(" a") and "😀" in s.text, bool, True),
    "affixes": (lambda s: s.colour.endswith(("x", "ed")), bool, True),
    "spread": (
        lambda s: [0, *s.numbers, *s.empty, 9, *(s.empty + s.numbers[-1:])],
        list[int],
        [0, 3, 1, 2, 9, 2],
    ),
    "optional bound": (lambda s: s.numbers[s.nothing : s.something], list[int], [3, 1, 2]),
    "stepped slice": (lambda s: s.numbers[0:3:2], list[int], [3, 2]),
    "nested for": (
        lambda s: [a * b for a in s.numbers for b in s.numbers if a < b],
        list[int],
        [3, 2, 6],
    ),
    "enumerate": (lambda s: [n for at, n in enumerate(s.numbers) if at != 1], list[int], [3, 2]),
    "any stops early": (lambda s: any(6 // (n - 1) == 3 for n in s.numbers), bool, True),
    "all filters": (lambda s: all(n > 1 for n in s.numbers if n != 1), bool, True),
    "all of values": (lambda s: [all(s.maybes), any(s.numbers)], list[bool], [False, True]),
    "membership": (
        lambda s: [2 in s.numbers, s.n not in {1, 2}, "c" in s.stock],
        list[bool],
        [True, True, False],
    ),
    "dict get": (lambda s: [s.stock.get("a"), s.stock.get("c", 7)], list[int | None], [1, 7]),
    "dict set": (lambda s: {**s.stock, "a": 5}, dict[str, int], {"a": 5, "b": 0}),
    "dict filter": (lambda s: {k: n for k, n in s.stock.items() if n}, dict[str, int], {"a": 1}),
    "dict columns": (lambda s: [*s.stock, *s.stock.values()], list[str | int], ["a", "b", 1, 0]),
    "constant dict order": (
        lambda s: [*ORDERED, *ORDERED.values()],
        list[str | int],
        ["z", "a", 1, 2],
    ),
    "int keys": (lambda s: [RATES[s.months], RATES.get(s.n, 1.0)], list[float], [0.25, 1.0]),
    "enum keys": (lambda s: SIZES[s.size], int, 2),
    "tuple item": (lambda s: PAIR[1] + 1, int, 2),
    "enums": (
        lambda s: [s.size is Size.LARGE, s.colour == "red", s.size != Size.LARGE],
        list[bool],
        [True, True, False],
    ),
    "enum value": (lambda s: s.size.value + s.colour, str, "lred"),
    "enum members": (lambda s: [size for size in Size if size != s.size], list[Size], [Size.SMALL]),
    "constructor": (lambda s: Line(sku=s.colour), Line, Line(sku="red")),
    "derived of a new model": (lambda s: Line(sku="a", quantity=4).doubled, int, 8),
    "derived of a copy": (lambda s: s.lines[0].model_copy(update={"quantity": 5}).doubled, int, 10),
    "models compared": (lambda s: Line(sku="a", quantity=2) in s.lines, bool, True),
    "properties": (lambda s: [line.sku for line in s.lines if line.is_bulk], list[str], ["b"]),
    "methods": (lambda s: s.lines[0].costs() + s.lines[1].costs(cents=1), int, 23),
    "class members": (lambda s: s.lines[0].MOST + s.lines[0].free().quantity, int, 99),
    "isinstance": (
        lambda s: s.payment.iban if isinstance(s.payment, Bank) else s.payment.last4,
        str,
        "X",
    ),
    "isinstance or None": (
        lambda s: isinstance(s.spare, Card) and s.spare.last4 == "4242",
        bool,
        True,
    ),
    "isinstance of scalars": (
        lambda s: len(s.either) if isinstance(s.either, str) else s.either,
        int,
        5,
    ),
    "isinstance of JSON": (lambda s: isinstance(s.free, dict) and "a" in s.free, bool, True),
    "tag narrows": (
        lambda s: s.payment.last4 if s.payment.kind == "card" else s.payment.iban,
        str,
        "X",
    ),
    "property of a union": (lambda s: s.payment.fee + (s.spare.fee if s.spare else 0), int, 530),
    "date parts": (lambda s: [s.day.year, s.day.month, s.noon.day], list[int], [2024, 2, 1]),
    "date moved": (
        lambda s: [s.day + timedelta(days=1), s.day - timedelta(days=s.n)],
        list[date],
        [date(2024, 3, 1), date(2024, 3, 7)],
    ),
    "dates apart": (lambda s: (date(2025, 2, 28) - s.day).days, int, 365),
    "dates ordered": (lambda s: max(s.day, s.noon.date()) > s.day, bool, True),
    "leap birthday": (
        lambda s: [years_between(s.day, on) for on in (date(2025, 2, 28), date(2025, 3, 1))],
        list[int],
        [0, 1],
    ),
    "instants": (
        lambda s: [s.noon == s.same, s.noon > s.same, s.noon in [s.same]],
        list[bool],
        [True, False, True],
    ),
    "datetime moved": (
        lambda s: s.same + timedelta(weeks=1),
        datetime,
        datetime(2024, 3, 7, 22, 30, tzinfo=UTC),
    ),
    "uuid": (lambda s: s.id == UUID("00000000-0000-0000-0000-000000000ABC"), bool, True),
    "alias": (lambda s: s.aliased, int, 5),
    "helper defaults": (lambda s: [clamp(s.n), clamp(9, high=s.aliased)], list[int], [0, 5]),
    "constant object": (lambda s: SETTINGS.over(s.aliased) and SETTINGS.limit == 3, bool, True),
    "names that shadow": (
        lambda s: [[clamp(n + input) for n in s.numbers] for input in s.numbers[:1]],
        list[list[int]],
        [[6, 4, 5]],
    ),
    "elif": (tiers, str, "small"),
    "assignments under if": (scored, int, 13),
    "None replaced": (defaulted, int, 10),
    "swap": (swapped, list[int], [3, -7]),
    "narrowed by return": (early_return, int, 8),
}


def machine_for(function, annotation):
    answer = create_model("Answer", __base__=State, value=(annotation, ...))
    flow = MachineBuilder("m", initial=Facts(), zone="UTC")
    flow.on(Facts, Go).to(answer, value=lambda facts, _: function(facts))
    return flow.build()


def run(function, annotation, **options):
    machine = machine_for(function, annotation)
    return machine.read(machine.advance(machine.initial(), Go(), **options).snapshot).value


@pytest.mark.parametrize("name", CASES)
def test_a_translation_means_what_python_means(name):
    function, annotation, expected = CASES[name]
    assert function(Facts()) == expected
    assert run(function, annotation) == expected


@pytest.mark.parametrize(
    "function",
    [
        lambda s: 1 // s.stock["b"],
        lambda s: s.numbers[3],
        lambda s: s.stock["c"],
        lambda s: min(s.empty),
        lambda s: next(n for n in s.empty),
        lambda s: int(s.x * 1e300),
        lambda s: s.n * 9007199254740991,
        lambda s: round(s.x * 1e308),
        lambda s: (s.day + timedelta(days=3_000_000)).year,
    ],
)
def test_a_fault_at_run_time_is_an_internal_error(function):
    machine = machine_for(function, int)
    assert machine.advance(machine.initial(), "Go").code == "internal-error"


def test_floats_add_left_to_right_on_every_python():
    assert run(lambda s: sum([1e16, 1.0, -1e16]), float) == 0


def test_the_clock_is_the_given_one_in_utc():
    given = datetime.fromisoformat("2030-01-01T00:30:00.123456+01:00")
    assert run(lambda s: today(), date, now=given) == date(2029, 12, 31)
    assert run(lambda s: now(), datetime, now=given) == given.replace(microsecond=123000)


def test_called_directly_the_clock_is_the_real_one():
    before = datetime.now(UTC)
    assert before <= now() <= datetime.now(UTC)
    assert before.date() <= today("UTC")


def test_a_long_run_of_ifs_grows_the_ir_in_step(define):
    def size(count):
        ifs = "".join(f"    if s.n > {at}:\n        score += 1\n" for at in range(count))
        module = define(
            f"def score(s, _):\n    score = 0\n{ifs}    return score\n"
            "flow.on(Start, Go).to(Start, n=score)"
        )
        return len(repr(module.flow.build().ir["edges"]))

    assert size(60) < 11 * size(6)
