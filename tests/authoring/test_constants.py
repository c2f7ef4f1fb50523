"""Constants from outside a function keep Python's order and Python's equality."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum, IntEnum
from types import MappingProxyType
from typing import NamedTuple
from uuid import UUID

import pytest

from tests.authoring.test_translation import Facts, Size, machine_for, run


class Plan(NamedTuple):
    name: str
    cents: int


@dataclass(frozen=True)
class Box:
    litres: float
    plan: Plan


class Rank(IntEnum):
    LOW = 1
    HIGH = 2

    @property
    def bonus(self):
        return self * 100


ZA = {"z": 1, "a": 2}
NESTED = {"red": {"z": 1, "m": 2, "a": 3}, "blue": {"z": 4, "a": 5}}
PLANS = {12: Plan("year", 100), 24: Plan("two", 180)}
BOXES = {Size.SMALL: Box(0.5, PLANS[12]), Size.LARGE: Box(2.5, PLANS[24])}
SETS = {"red": {1, 2}, "blue": {3}}
TUPLES = {"red": (1, 2), "blue": (3,)}
BY_ID = {UUID(int=0xABC): 7}
BY_TIME = {datetime(2024, 2, 29, 22, 30, tzinfo=UTC): 8}
RED_ONLY = MappingProxyType({"red": 1})
LIGHTS = [Enum("Light", {"OFF": 0}).OFF, ""]


def named(s):
    table = {"z": s.n, "a": 0}
    return list(table.values())


CASES = {
    "inline": (lambda s: [*{"z": s.n, "a": 0}], list[str], ["z", "a"]),
    "in a name": (named, list[int], [-7, 0]),
    "nested": (lambda s: list(NESTED[s.colour]), list[str], ["z", "m", "a"]),
    "nested, with fewer": (lambda s: [n for _, n in NESTED["blue"].items()], list[int], [4, 5]),
    "conditional": (lambda s: list(ZA if s.yes else {"z": 0}), list[str], ["z", "a"]),
    "conditional, or empty": (lambda s: list(ZA if s.yes else {}), list[str], ["z", "a"]),
    "spread": (lambda s: list({"m": 0, **ZA, "z": 9}.values()), list[int], [0, 9, 2]),
    "filtered": (lambda s: [*{k: n for k, n in ZA.items() if n}], list[str], ["z", "a"]),
    "a field filtered": (lambda s: [*{k: 0 for k in s.stock if k}], list[str], ["a", "b"]),
    "order unseen": (lambda s: sum({**s.stock, s.text: 5}.values()), int, 6),
    "views": (
        lambda s: [len(s.stock.keys()), 0 in s.stock.values(), bool(s.stock.items())],
        list[int | bool],
        [2, True, True],
    ),
    "sets": (lambda s: [2 in SETS[s.colour], sum(SETS[s.colour])], list[int | bool], [True, 3]),
    "tuples": (lambda s: [*TUPLES[s.colour], TUPLES[s.colour][0]], list[int], [1, 2, 1]),
    "pairs": (lambda s: [k for k, n in (("a", 1), ("b", 2)) if n > 1], list[str], ["b"]),
    "instant as a key": (
        lambda s: [BY_TIME[s.noon], BY_TIME.get(s.noon, 0), int(s.noon in BY_TIME)],
        list[int],
        [8, 8, 1],
    ),
    "key tested first": (lambda s: RED_ONLY[s.colour] if s.colour in RED_ONLY else 0, int, 1),  # noqa: SIM401
    "NamedTuple": (lambda s: PLANS[s.months].cents + PLANS[s.months][1], int, 360),
    "dataclass": (lambda s: BOXES[s.size].litres + BOXES[s.size].plan.cents, float, 182.5),
    "a member is true": (lambda s: [bool(each) for each in LIGHTS], list[bool], [True, False]),
    "enum name": (lambda s: s.size.name + s.colour.name, str, "LARGERED"),
    "enum property": (lambda s: [rank.bonus for rank in Rank], list[int], [100, 200]),
}


@pytest.mark.parametrize("name", CASES)
def test_a_table_means_what_python_means(name):
    function, annotation, expected = CASES[name]
    assert function(Facts()) == expected
    assert run(function, annotation) == expected


def test_a_uuid_key_is_found_in_either_case():
    def found(s):
        return [BY_ID[s.id], BY_ID.get(s.id, 0), int(s.id in BY_ID)]

    machine = machine_for(found, list[int])
    start = machine.initial()
    start.context["id"] = start.context["id"].upper()
    assert machine.advance(start, "Go").snapshot.context["value"] == [7, 7, 1]
