"""The isolation check: nothing that outlives a transaction depends on a transient act."""

import pytest

from tests.commits.proofs.harness import accepted, judged, refused
from trax_sm.commits import Act, Shape, SystemBuilder, every, inverse, parts


class Outcome(Shape):
    key: str


def desk(transient, *shapes):
    class Bid(Act, transient=transient):
        key: str

    system = SystemBuilder("desk", [Bid, Outcome, *(shape(Bid) for shape in shapes)])
    system.when(Bid)(lambda bid: Outcome(key=bid.key))
    return system, Bid


def receipt(bid_shape):
    class Receipt(Shape):
        bid: bid_shape | None

    return Receipt


def test_an_outcome_may_copy_the_fields_of_a_transient_act():
    accepted(desk(True)[0])


@pytest.mark.parametrize(("transient", "problem"), [(True, "Receipt.bid refers"), (False, None)])
def test_nothing_refers_to_a_transient_act(transient, problem):
    judged(desk(transient, receipt)[0], "isolation", problem)


@pytest.mark.parametrize("transient", [True, False])
@pytest.mark.parametrize(
    "declare",
    [
        lambda s, bid: s.refinement(Outcome, lambda o: len(every(bid)) > 0),
        lambda s, bid: s.never(Outcome, lambda o: len(every(bid)) > 9, "Too many."),
        lambda s, bid: s.when(Outcome, lambda o: len(every(bid)) > 9)(lambda o: None),
        lambda s, bid: s.when(Outcome, on="daily")(lambda o: Outcome(key=every(bid)[0].key)),
    ],
    ids=["refinement", "never", "condition", "body"],
)
def test_no_expression_names_a_transient_act(declare, transient):
    system, bid = desk(transient)
    declare(system, bid)
    judged(system, "isolation", "every(Bid)" if transient else None)


@pytest.mark.parametrize("transient", [True, False])
@pytest.mark.parametrize(
    ("decorator", "timing", "problem"),
    [
        ("when", {"after_commit": True}, "fires after commit"),
        ("when", {"on": "daily"}, "fires at a tick"),
        ("when", {"on": ["commit", "daily"]}, "fires at a tick"),
        ("when_leaving", {}, "fires on leaving"),
        ("when_deleted", {}, "fires on deletion"),
    ],
)
def test_a_rule_on_a_transient_act_fires_only_as_it_arrives(decorator, timing, problem, transient):
    system, bid = desk(transient)
    getattr(system, decorator)(bid, **timing)(lambda bid: Outcome(key="late"))
    judged(system, "isolation", problem if transient else None)


@pytest.mark.parametrize(("transient", "problem"), [(True, "creates Bid"), (False, None)])
def test_no_rule_creates_a_transient_act(transient, problem):
    system, bid = desk(transient)
    system.when(Outcome, on="daily")(lambda outcome: bid(key=outcome.key))
    judged(system, "isolation", problem)


@pytest.mark.parametrize(
    ("act", "part", "problem"),
    [(True, False, "Line.order refers"), (False, True, "Order.lines lists"), (True, True, None)],
)
def test_an_act_and_its_parts_are_transient_together(act, part, problem):
    class Order(Act, transient=act):
        lines: list["Line"] = parts("order")

    class Line(Act, transient=part):
        order: Order

    system = SystemBuilder("shop", [Order, Line, Outcome])
    system.when(Order)(lambda order: Outcome(key="ordered"))
    judged(system, "isolation", problem)


def test_a_kept_shape_has_no_inverse_of_a_transient_act():
    class Lot(Act):
        bids: list["Bid"] = inverse("lot")

    class Bid(Act, transient=True):
        lot: Lot

    assert "Lot.bids lists Bid" in refused(SystemBuilder("lots", [Lot, Bid]), "isolation").problem
