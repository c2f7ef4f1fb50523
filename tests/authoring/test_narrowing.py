"""Tests narrow types where mypy would narrow them, and nowhere else."""

from datetime import timedelta
from typing import assert_never

import pytest

from tests.authoring.test_translation import Bank, Card, Colour, Facts, Size, run


def every_member(s):  # noqa: RET503
    if s.size is Size.SMALL:
        return 1
    if s.size == Size.LARGE:
        return 2


def every_literal(s):
    if s.months == 12:
        rate = 5
    elif s.months in (24,):
        rate = 4
    else:
        raise ValueError(s.months)
    return rate


def every_model(s):
    if isinstance(s.payment, Card):
        return 1
    if isinstance(s.payment, Bank):
        return 2
    assert_never(s.payment)


def every_tag(s):
    if s.payment.kind == "card":
        return 1
    if s.payment.kind == "bank" or s.payment.kind == "wire":
        return 2
    return assert_never(s.payment)


def every_item(s):
    sizes = [s.size]
    if sizes[0] == Size.SMALL:
        return 1
    if sizes[0] == Size.LARGE:
        return 2
    raise AssertionError


def forked(s):
    if s.yes:
        payment = Card(last4="1")
    elif s.n:
        return 0
    else:
        payment = Bank(kind="bank", iban="X")
    return 1 if payment.kind == "bank" else 2


def days(s):
    span = timedelta(days=s.n)
    return span.days + 1 if span else 0


CASES = {
    "every member": (every_member, 2),
    "every literal": (every_literal, 4),
    "every model": (every_model, 2),
    "every tag": (every_tag, 2),
    "every choice of an item": (every_item, 2),
    "a choice that one path rules out": (forked, 2),
    "a member, then its value": (lambda s: len(s.size.value) if s.size is Size.LARGE else 0, 1),
    "a value, then its member": (lambda s: int(s.size.value == "l" and s.size is Size.LARGE), 1),
    "a choice already ruled out": (lambda s: int(s.colour == "red" and s.colour != Colour.BLUE), 1),
    "a timedelta, then its days": (days, -6),
    "a number, then its timedelta": (lambda s: (s.day + timedelta(s.n)).day if s.n else 0, 22),
}


@pytest.mark.parametrize("name", CASES)
def test_narrowing_keeps_the_meaning(name):
    function, expected = CASES[name]
    assert function(Facts()) == expected
    assert run(function, int) == expected
