"""A new price does not rewrite what was paid."""

import pytest

SHOP = """
class Priced(BaseModel):
    quantity: int
    @derived
    def cents(self) -> int:
        return self.quantity * {price}

class Cart(State):
    items: list[Priced] = [Priced(quantity=2)]
    note: str = ""
    @derived
    def total(self) -> int:
        return sum(item.cents for item in self.items)

class Paid(Cart): ...
class Shipped(Cart): ...

flow = MachineBuilder("shop", version={version}, initial=Cart(), committed=[Paid, Shipped])
flow.on(Cart, Go).to(Paid)
flow.on(Paid, Go).to(Shipped, note="sent")
flow.on(Paid, Enter).to(Paid, items=lambda _, enter: [Priced(quantity=enter.amount)])
"""


@pytest.fixture
def open_after(define):
    """Opens a snapshot of version 1, at 5 cents, in version 2, at 7."""

    def run(steps, migration=""):
        old = define(SHOP.format(price=5, version=1)).flow.build()
        text = f"{SHOP.format(price=7, version=2)}flow.migration(from_version=1){migration}"
        new, snapshot = define(text).flow.build(), old.initial()
        for _ in range(steps):
            snapshot = old.advance(snapshot, "Go").snapshot
        upgraded = new.serialize(new.rehydrate(old.serialize(snapshot)).snapshot)
        return new, new.rehydrate(upgraded).snapshot

    return run


def prices(snapshot):
    return snapshot.context["total"], snapshot.context["items"][0]["cents"]


def test_a_cart_is_priced_again_and_a_paid_order_is_not(open_after):
    assert prices(open_after(0)[1]) == (14, 14)
    shop, paid = open_after(1)
    assert (prices(paid), shop.read(paid).total, shop.read(paid).items[0].cents) == (
        (10, 10),
        10,
        10,
    )


def test_a_line_that_is_changed_after_reading_is_priced_again(open_after):
    shop, paid = open_after(1)
    line = shop.read(paid).items[0]
    assert line.model_copy().model_dump() == {"quantity": 2, "cents": 10}
    line.quantity = 3
    assert line.cents == 21


def test_a_later_edge_keeps_the_price_unless_it_changes_what_was_bought(open_after):
    shop, paid = open_after(1)
    assert prices(shop.advance(paid, "Go").snapshot) == (10, 10)
    assert prices(shop.advance(paid, "Enter", {"amount": 1}).snapshot) == (7, 7)


def test_a_step_that_names_the_state_keeps_its_price(open_after):
    assert prices(open_after(1, ".state(Paid).to(Paid)")[1]) == (10, 10)
