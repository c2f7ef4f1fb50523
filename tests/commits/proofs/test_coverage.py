"""The coverage check: every transient act is answered, and a missing case is shown by example."""

from datetime import date
from typing import Literal

import pytest
from pydantic import EmailStr, Field

from tests.commits.proofs.harness import accepted, judged, refused
from trax_sm import today
from trax_sm.commits import Act, Shape, SystemBuilder, every, inverse, parts
from trax_sm.commits.proofs import solving


class Auction(Act):
    status: Literal["open", "paused", "closed"]
    reserve: int
    ends: date
    records: list["BidRecord"] = inverse("auction")


class BidRecord(Shape):
    auction: Auction
    key: str = ""


class PlaceBid(Act, transient=True):
    auction: Auction
    key: str
    x: int | None
    cents: int = Field(ge=1)
    share: float


def answered_by(*conditions, nevers=()):
    system = SystemBuilder("auctions", [Auction, BidRecord, PlaceBid], zone="America/Denver")
    for condition in conditions:
        system.when(PlaceBid, condition)(lambda bid: None)
    for condition in nevers:
        system.never(PlaceBid, condition, "No.")
    return system


def status_is(status):
    return lambda bid: bid.auction.status == status


def is_repeat(bid):
    return any(record.key == bid.key for record in every(BidRecord))


def is_low(bid):
    return bid.x is not None and bid.x < 5


def is_high(bid):
    return bid.x is not None and bid.x >= 5


COMPLETE = {
    "bare": [None],
    "enum": [status_is("open"), status_is("paused"), status_is("closed")],
    "three ways": [
        lambda bid: bid.cents < bid.auction.reserve,
        lambda bid: bid.cents == bid.auction.reserve,
        lambda bid: bid.cents > bid.auction.reserve,
    ],
    "ranges": [lambda b: 1 <= b.cents <= 9, lambda b: 10 <= b.cents < 50, lambda b: b.cents > 49],
    "absent": [is_low, is_high, lambda bid: bid.x is None],
    "search": [is_repeat, lambda bid: all(record.key != bid.key for record in every(BidRecord))],
    "count": [lambda b: not b.auction.records, lambda b: len(b.auction.records) >= 1],
    "clock": [lambda b: b.auction.ends < today(), lambda b: today() <= b.auction.ends],
    "fraction": [lambda b: b.share * 3 < 0.5, lambda b: b.share * 3 >= 0.5],
    "text": [lambda b: b.key.startswith("x"), lambda b: not b.key.startswith("x")],
}


@pytest.mark.parametrize("split", COMPLETE)
def test_a_complete_split_is_accepted_and_refused_without_its_last_case(split):
    accepted(answered_by(*COMPLETE[split]))
    finding = refused(answered_by(*COMPLETE[split][:-1]), "coverage")
    assert finding.problem.startswith("There is no answer to PlaceBid")


def test_the_missing_case_is_told_in_the_authors_words():
    system = answered_by(
        lambda bid: bid.cents > bid.auction.reserve and bid.auction.status == "open",
        lambda bid: bid.cents <= bid.auction.reserve and bid.auction.status == "open",
        nevers=[status_is("closed")],
    )
    finding = refused(system, "coverage")
    assert finding.problem == 'There is no answer to PlaceBid when auction.status is "paused".'
    assert finding.example.keys() == {"cents", "auction.reserve", "auction.status"}
    assert [subject.location.file for subject in finding.subjects] == [__file__] * 4


def test_below_five_and_five_or_more_leave_out_absent():
    finding = refused(answered_by(is_low, is_high), "coverage")
    assert finding.problem == "There is no answer to PlaceBid when x is absent."
    assert finding.example == {"x": None}


def test_an_example_shows_the_records_that_a_search_finds():
    example = refused(answered_by(lambda bid: not is_repeat(bid)), "coverage").example
    assert example["every(BidRecord)[0].key"] == example["key"]


def test_two_references_to_one_record_are_told_as_such():
    class Merge(Act, transient=True):
        source: Auction
        target: Auction

    system = SystemBuilder("auctions", [Auction, BidRecord, Merge], zone="America/Denver")
    system.when(Merge, lambda merge: merge.source != merge.target)(lambda merge: None)
    assert refused(system, "coverage").problem.endswith("target is the same as source.")


def test_an_example_has_a_value_for_a_field_with_a_format():
    class Invite(Act, transient=True):
        email: EmailStr

    system = SystemBuilder("auctions", [Invite], zone="America/Denver")
    system.when(Invite, lambda invite: invite.email.endswith(".test"))(lambda invite: None)
    assert "@" in refused(system, "coverage").example["email"]


def test_a_never_is_an_answer():
    accepted(answered_by(status_is("open"), nevers=[lambda bid: bid.auction.status != "open"]))


@pytest.mark.parametrize(("least", "problem"), [(0, None), (-1, "auction.reserve is -1")])
def test_a_state_that_a_never_rules_out_needs_no_answer(least, problem):
    system = answered_by(lambda bid: bid.auction.reserve >= 0)
    system.never(Auction, lambda auction: auction.reserve < least, "Too low.")
    judged(system, "coverage", problem)


def test_an_example_that_the_engine_does_not_confirm_is_not_shown():
    """The split is complete, but the solver knows little of what rounding does."""
    finding = refused(answered_by(lambda bid: bid.share * 1.0 == bid.share), "coverage")
    assert ("cannot tell" in finding.problem, finding.example) == (True, {})


def test_what_the_solver_cannot_decide_is_refused(monkeypatch):
    monkeypatch.setattr(solving, "_STEPS", 1)
    assert "cannot tell" in refused(answered_by(*COMPLETE["ranges"]), "coverage").problem


class Basket(Act, transient=True):
    items: list["Item"] = parts("basket")


class Item(Act, transient=True):
    basket: Basket
    count: int


@pytest.mark.parametrize(
    ("nevers", "problem"),
    [
        ([(Item, lambda item: item.count <= 0)], "items is empty"),
        ([(Basket, lambda basket: not basket.items)], "items[0].count is"),
        ([(Basket, lambda basket: not basket.items), (Item, lambda item: item.count <= 0)], None),
    ],
)
def test_an_act_is_answered_if_it_has_parts_and_each_of_them_is(nevers, problem):
    system = SystemBuilder("shop", [Basket, Item], zone="America/Denver")
    system.when(Item, lambda item: item.count > 0)(lambda item: None)
    for never in nevers:
        system.never(*never, "No.")
    judged(system, "coverage", problem)


def test_an_answer_to_an_act_answers_its_parts():
    system = SystemBuilder("shop", [Basket, Item], zone="America/Denver")
    system.when(Basket)(lambda basket: None)
    accepted(system)
