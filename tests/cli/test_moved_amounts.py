"""`export` and `check` agree with the engine on a paid state that a migration step names."""

import json
from pathlib import Path

import pytest
from pydantic import BaseModel

from tests.support.paid_shop import Back, Free, LineV1, PaidV1, Pay
from trax_sm import Machine, MachineBuilder, State, derived


def shop(version=1, step=None, *, price=500, oldest=1, named_at=1, committed=True, loops=False):
    """The goldens have no lines, so that they alone cannot show a new price."""

    class Line(BaseModel):
        count: int

        @derived
        def cents(self) -> int:
            return self.count * price

    class Cart(State):
        lines: list[Line] = []
        note: str = ""

        @derived
        def total(self) -> int:
            return sum(line.cents for line in self.lines)

    class Paid(Cart): ...

    class Gains(Cart, name="Paid"):
        @derived
        def size(self) -> int:
            return len(self.lines)

    class Renamed(State, name="Paid"):
        lines: list[Line] = []

        @derived
        def amount(self) -> int:
            return sum(line.cents for line in self.lines)

    class Plain(State, name="Paid"):
        lines: list[Line] = []
        amount: int = 0

        @derived
        def size(self) -> int:
            return len(self.lines)

    class Items(State, name="Paid"):
        items: list[Line] = []
        total: int = 0

    def remade(line: LineV1) -> Line:
        return Line(count=line.count)

    def rebuilt(old: PaidV1) -> list[Line]:
        return [remade(line) for line in old.lines]

    def computed(old: PaidV1) -> list[Line]:
        return [Line(count=line.count if line.count else 0) for line in old.lines]

    def filtered(old: PaidV1) -> list[Line]:
        return [Line(count=line.count) for line in old.lines if line.count > 0]

    paid, fields = {
        "rebuilds": (Paid, {"lines": rebuilt}),
        "computes": (Paid, {"note": lambda old: "big" if old.total > 900 else ""}),
        "words": (Paid, {"note": lambda old: f"Note: {old.note}"}),
        "computes lines": (Paid, {"lines": computed}),
        "filters": (Paid, {"lines": filtered}),
        "adds": (Gains, {"lines": rebuilt}),
        "renames": (Renamed, {}),
        "makes plain": (Plain, {"amount": lambda old: old.total}),
        "moves": (Items, {"items": lambda old: old.lines}),
        "rebuilds and moves": (Items, {"items": rebuilt}),
    }.get(step, (Paid, {}))
    flow = MachineBuilder("shop", version=version, initial=Cart(), committed=[paid] * committed)
    flow.on(Cart, Pay).effect("charge").to(paid)
    if loops:
        flow.on(Cart, Free).server_only().to(paid)
        flow.on(paid, Back).to(Cart)
    for earlier in range(oldest, version):
        migration = flow.migration(from_version=earlier)
        if step and earlier == named_at:
            migration.state(PaidV1).to(paid, **fields)
    return flow.build().ir


def opened(ir):
    context = {"lines": [{"count": 2, "cents": 1000}], "note": "", "total": 1000}
    stored = {"machine": "shop", "version": 1, "state": "Paid", "context": context}
    return Machine.from_ir(ir).rehydrate(json.dumps(stored))


@pytest.fixture
def check(trax):
    """Gives the findings about stored snapshots, as pairs of a severity and a check."""

    def run(ir):
        Path("source.ir.json").write_text(json.dumps(ir))
        findings = json.loads(trax("check", "source.ir.json", "--json").out)["findings"]
        about_drafts = (each for each in findings if each["check"] in ("stranded", "repriced"))
        return [(each["severity"], each["check"]) for each in about_drafts]

    return run


@pytest.mark.parametrize("step", ["copies", "words", "rebuilds", "adds", "makes plain", "moves"])
def test_a_step_that_only_copies_may_stay_through_new_prices(export, check, step):
    assert export(shop()).code == 0
    for version, price in [(2, 600), (3, 700)]:
        release = shop(version, step, price=price)
        assert check(release) == []
        assert export(release).code == 0
        context = opened(release).snapshot.context
        assert context.get("total", context.get("amount")) == 1000
        assert context.get("lines", context.get("items")) == [{"count": 2, "cents": 1000}]


def test_a_new_price_is_refused_beside_a_step_that_computes(export, check):
    assert export(shop()).code == 0
    release = shop(2, "computes", price=600)
    assert not opened(release).ok
    assert check(release) == [("error", "repriced")]
    assert "so a stored Paid would be refused" in export(release).text
    assert check(shop(2, "computes")) == []
    assert export(shop(2, "computes")).code == 0


def test_check_finds_a_new_price_for_what_a_step_computes(export, check):
    assert export(shop()).code == 0
    assert not opened(shop(2, "computes lines", price=600)).ok
    assert check(shop(2, "computes lines", price=600)) == [("error", "stranded")]


def test_a_dict_of_models_may_be_rebuilt_under_the_same_keys(export):
    def basket(version):
        class Line(BaseModel):
            count: int

            @derived
            def cents(self) -> int:
                return self.count * 500

        class Cart(State):
            lines: dict[str, Line] = {}

        class Paid(Cart): ...

        class Old(State, name="Paid"):
            lines: dict[str, LineV1]

        def rebuilt(old: Old) -> dict[str, Line]:
            return {key: Line(count=line.count) for key, line in old.lines.items()}

        flow = MachineBuilder("shop", version=version, initial=Cart(), committed=[Paid])
        flow.on(Cart, Pay).effect("charge").to(Paid)
        if version > 1:
            flow.migration(from_version=1).state(Old).to(Paid, lines=rebuilt)
        return flow.build().ir

    assert export(basket(1)).code == 0
    assert export(basket(2)).code == 0


def test_check_only_warns_of_prices_from_before_the_export(export, check):
    assert export(shop(2)).code == 0
    assert check(shop(3, "computes", named_at=2)) == [("warning", "stranded")]
    assert check(shop(3, "computes lines", named_at=2, price=600)) == [("error", "stranded")]


@pytest.mark.parametrize(("step", "outcome"), [("computes", "refused"), ("renames", "repriced")])
def test_an_earlier_step_may_have_to_be_retired_before_a_new_price(export, check, step, outcome):
    assert export(shop(2, step)).code == 0
    assert ("error", "repriced") in check(shop(3, step, price=600))
    refused = export(shop(3, step, price=600))
    assert refused.code == 1
    assert f"a Paid of version 1 would be {outcome}" in refused.text
    assert export(shop(3, step)).code == 0
    assert export(shop(4, step, price=600, oldest=2)).code == 0


@pytest.mark.parametrize(
    ("step", "lost"),
    [("renames", "total"), ("rebuilds and moves", "lines.cents"), ("filters", "lines.cents")],
)
def test_a_step_may_not_put_a_paid_value_where_the_engine_cannot_find_it(export, check, step, lost):
    assert export(shop()).code == 0
    assert ("error", "repriced") in check(shop(2, step, price=600))
    refused = export(shop(2, step, price=600))
    assert refused.code == 1
    assert f"A Paid would lose its stored {lost}, which may have been paid" in refused.text


@pytest.mark.parametrize(
    ("version", "options"), [(2, {"loops": True}), (3, {"step": "copies"})], ids=["loop", "older"]
)
def test_an_uncommitted_state_that_the_engine_protects(export, check, version, options):
    assert export(shop(committed=False, **options)).code == 0
    release = shop(version, price=600, committed=False, **options)
    assert not opened(release).ok
    assert check(release) == [("error", "repriced")]
    assert "Paid follows an effect" in export(release).text
    assert check(shop(version, committed=False, **options)) == []
