"""An edge belongs to one state. One that could only be meant for its subclasses is refused."""

import pytest

from tests.authoring.mistakes import check_error

SHOP = """
class Basket(State): ...
class Cart(Basket): ...
class Review(Basket): ...
class Paid(Review): ...
class Clear(Trigger): ...
flow = MachineBuilder("shop", initial=Cart())
flow.on(Cart, Go).to(Review)
flow.on(Review, Go).to(Paid)
"""


@pytest.mark.parametrize("target", ["Cart", "Basket"])
def test_an_edge_from_a_class_that_is_only_a_base_is_refused(define, target):
    source = f"{SHOP}flow.on(Basket, Clear).to({target})  # here"
    check_error(define, source, "do not inherit", "for state in [Cart, Review, Paid]")


def test_a_base_that_is_a_state_keeps_its_edges_to_itself(define):
    machine = define(SHOP).flow.build()
    review = machine.advance(machine.initial(), "Go").snapshot
    assert machine.triggers(review) == ["Go"]
    assert machine.triggers(machine.advance(review, "Go").snapshot) == []


def test_a_seed_says_that_stored_drafts_are_in_a_base(define):
    machine = define(f"{SHOP}flow.on(Basket, Clear).to(Cart)\nflow.seeds(Basket())").flow.build()
    stored = '{"machine":"shop","version":1,"state":"Basket","context":{}}'
    assert machine.can(machine.rehydrate(stored).snapshot, "Clear")
