"""A new price must not rewrite, unasked, what a state after an effect holds."""

import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from trax_sm import Machine, MachineBuilder, State, Trigger, derived


class Pay(Trigger): ...


class Ship(Trigger): ...


def shop(
    version,
    *,
    oldest=1,
    postage=100,
    price=500,
    is_committed=False,
    is_named=False,
    may_be_free=False,
):
    class Line(BaseModel):
        count: int = 1

        @derived
        def cents(self) -> int:
            return self.count * price

    class Review(State):
        lines: list[Line] = []

        @derived
        def total(self) -> int:
            return sum(line.cents for line in self.lines) + postage

    class Paid(Review): ...

    class Shipped(Review): ...

    class PaidV1(State, name="Paid"):
        lines: list[Line]
        total: int

    committed = [Shipped, Paid] if is_committed else [Shipped]
    flow = MachineBuilder("shop", version=version, initial=Review(), committed=committed)
    flow.on(Review, Pay).effect("charge").to(Paid)
    if may_be_free:
        flow.on(Review, Ship).server_only().to(Paid)
    flow.on(Paid, Ship).to(Shipped)
    for earlier in range(oldest, version):
        step = flow.migration(from_version=earlier)
        if is_named and earlier == 1:
            step.state(PaidV1).to(Paid)
    return flow.build().ir


@pytest.mark.parametrize(
    ("change", "field"), [({"postage": 200}, "total"), ({"price": 600}, "lines.cents, total")]
)
def test_export_and_check_refuse_it(trax, export, change, field):
    assert export(shop(1)).code == 0
    refused = export(shop(2, **change))
    assert refused.code == 1
    assert f"Paid follows an effect, and its {field} would be worked out again" in refused.text
    assert "Review follows" not in refused.text
    assert json.loads(Path("machines/shop/shop.ir.json").read_text())["version"] == 1
    findings = json.loads(trax("check", "source.ir.json", "--json").out)["findings"]
    assert [each["check"] for each in findings if each["severity"] == "error"] == ["repriced"]


@pytest.mark.parametrize(
    "change", [{}, {"postage": 200, "is_committed": True}, {"postage": 200, "is_named": True}]
)
def test_an_unchanged_formula_or_either_remedy_exports(export, change):
    assert export(shop(1)).code == 0
    assert export(shop(2, **change)).code == 0


def test_a_release_that_skipped_export_leaves_what_was_paid_alone():
    old = Machine.from_ir(shop(1))
    paid = old.serialize(old.advance(old.initial(), "Pay").snapshot)
    refused = Machine.from_ir(shop(2, postage=200)).rehydrate(paid)
    assert refused.code == "invalid-context"
    assert [(issue.path, issue.code) for issue in refused.issues] == [(("total",), "derived")]
    mended = Machine.from_ir(shop(2, postage=200, is_committed=True))
    assert mended.rehydrate(paid).snapshot.context["total"] == 100


def test_a_paid_state_that_a_free_order_also_reaches_is_protected(export):
    assert export(shop(1, may_be_free=True)).code == 0
    refused = export(shop(2, postage=200, may_be_free=True))
    assert "Paid follows an effect, and its total" in refused.text
