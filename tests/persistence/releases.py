"""Five releases of one shop. Each changes what an order costs, or how it is recorded.

| version | changes |
|---|---|
| 2 | the edges: a higher fee, and another edge that takes a large order first |
| 3 | the prices of open orders |
| 4 | the unit, from cents to mills, in every state |
| 5 | the currency of open orders |
"""

from datetime import timedelta

from pydantic import BaseModel

from trax_sm import MachineBuilder, State, Trigger, derived

HOLD = timedelta(minutes=10)


class Line(BaseModel):
    sku: str
    price: int


class Basket(State):
    lines: list[Line] = []
    currency: str = "USD"

    @derived
    def total(self) -> int:
        return sum(line.price for line in self.lines)


class Cart(Basket): ...


class Review(Basket): ...


class Paid(State):
    lines: list[Line]
    currency: str
    total: int
    fee: int
    receipt: str


class Add(Trigger):
    sku: str
    price: int


class Next(Trigger): ...


class Lapse(Trigger): ...


class Restart(Trigger): ...


class Pay(Trigger):
    receipt: str


def with_line(basket: Basket, add: Add) -> list[Line]:
    return [*basket.lines, Line(sku=add.sku, price=add.price)]


def times(factor):
    return lambda old: [Line(sku=line.sku, price=line.price * factor) for line in old.lines]


def fee_of(version):
    return 100 if version == 1 else 900 + version


def in_mills(amount, version):
    return amount if version >= 4 else amount * 10


def release(version, hold=HOLD):
    flow = MachineBuilder("shop", version=version, initial=Cart(), committed=[Paid])
    flow.on(Cart, Add).to(Cart, lines=with_line)
    flow.on(Cart, Next).to(Review)
    flow.on(Review, Add).to(Review, lines=with_line)
    flow.on(Review, Lapse).after(hold).to(Cart)
    for state in (Cart, Review, Paid):
        flow.on(state, Restart).reset()
    if version >= 2:
        large = flow.on(Review, Pay).when(lambda review, _: review.total > 500, "Too small.")
        large.effect("charge").to(Paid, fee=fee_of(version))
    flow.on(Review, Pay).effect("charge").to(Paid, fee=fee_of(version))

    steps = {older + 1: flow.migration(from_version=older) for older in range(1, version)}
    for state in (Cart, Review):
        if 3 in steps:
            steps[3].state(state).to(state, lines=times(2))
        if 4 in steps:
            steps[4].state(state).to(state, lines=times(10))
        if 5 in steps:
            steps[5].state(state).to(state, lines=times(3), currency="JPY")
    if 4 in steps:
        steps[4].state(Paid).to(Paid, lines=times(10), total=lambda old: old.total * 10)
    return flow.build()


latest = release(5)


def amount_asked(call, version):
    """What the handler of a release asks its provider for: mills, and a currency."""
    return in_mills(call.state.total, version), call.state.currency


def amount_recorded(context, version):
    return in_mills(context["total"], version), context["currency"]
