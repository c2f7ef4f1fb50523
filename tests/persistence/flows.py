"""The machine that the store is tested with, and a payment provider that honours keys."""

import threading

from pydantic import BaseModel

from trax_sm import MachineBuilder, State, Trigger, derived
from trax_sm.persistence import Declined


class Line(BaseModel):
    sku: str
    cents: int


class Basket(State):
    lines: list[Line] = []

    @derived
    def total_cents(self) -> int:
        return sum(line.cents for line in self.lines)


class Cart(Basket): ...


class Review(Basket): ...


class Paid(State):
    lines: list[Line]
    total_cents: int
    receipt: str


class Shipped(State):
    receipt: str


class Refunded(State):
    receipt: str


class Add(Trigger):
    sku: str
    cents: int


class Next(Trigger): ...


class Back(Trigger): ...


class Ship(Trigger): ...


class Restart(Trigger): ...


class Pay(Trigger):
    receipt: str


class Refund(Trigger):
    receipt: str


class Card(BaseModel):
    number: str = "on file"


def with_line(basket: Basket, add: Add) -> list[Line]:
    return [*basket.lines, Line(sku=add.sku, cents=add.cents)]


def build_shop(id="shop", version=1, autosave=("lines",)):
    """Every version is the same flow, so a higher one stands for a later release."""
    flow = MachineBuilder(id, version=version, initial=Cart(), committed=[Paid], autosave=autosave)
    flow.on(Cart, Add).to(Cart, lines=with_line)
    flow.on(Cart, Next).to(Review)
    flow.on(Cart, Restart).reset()
    flow.on(Review, Add).to(Review, lines=with_line)
    flow.on(Review, Back).to(Cart)
    flow.on(Review, Restart).reset()
    paying = flow.on(Review, Pay).when(lambda review, _: review.total_cents > 0, "Nothing to pay.")
    paying.effect("charge", request=Card).to(Paid)
    flow.on(Paid, Ship).server_only().to(Shipped)
    flow.on(Paid, Refund).effect("refund").server_only().to(Refunded)
    flow.on(Paid, Restart).reset()
    for older in range(1, version):
        flow.migration(from_version=older)
    return flow.build()


shop = build_shop()
shop_v2 = build_shop(version=2)


class Gateway:
    """Charges each key once. `before` and `after` hold one-off hooks around the next charges."""

    def __init__(self):
        self.calls = []
        self.charges = {}
        self.before = []
        self.after = []
        self.effects = {"charge": self.charge, "refund": lambda call: Refund(receipt="refund-1")}
        self._lock = threading.Lock()

    def charge(self, call):
        self.calls.append(call)
        if self.before:
            self.before.pop(0)(call)
        with self._lock:
            self.charges.setdefault(call.key, call.state.total_cents)
            receipt = f"receipt-{list(self.charges).index(call.key) + 1}"
        if self.after:
            self.after.pop(0)(call)
        return {"receipt": receipt}

    @property
    def amounts(self):
        return list(self.charges.values())


def decline(call):
    raise Declined("The card was declined.")


def time_out(call):
    raise TimeoutError("the provider's secret address did not answer")


def in_review(cart, *prices):
    """Start the draft and bring it to Review, with one line for each price."""
    cart.start()
    for cents in prices or [1000]:
        cart.advance(Add(sku="book", cents=cents))
    draft = cart.advance("Next")
    assert draft.ok
    return draft


def paid(cart):
    draft = cart.send("Pay", token=in_review(cart).token)
    assert draft.snapshot.state == "Paid"
    return draft


def left_pending(host, id="cart"):
    """Charge the provider and lose its answer. Gives the claim's key."""
    cart = host.drafts().at("ada", "shop", id)
    host.gateway.after.append(time_out)
    cart.send("Pay", token=in_review(cart).token)
    return host.gateway.calls[-1].key
