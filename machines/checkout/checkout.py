"""A checkout in which the client sets its own total through autosave, as for a donation.

See machines/order for one in which the server sets the prices.
"""

from trax_sm import MachineBuilder, State, Trigger, invariant


class Basket(State):
    currency: str = "USD"
    items: list[str] = []
    total: float = 0


class Cart(Basket):
    receipt: None = None


class Filled(Basket):
    @invariant("The order has no items.", at="items")
    def has_items(self) -> bool:
        return len(self.items) > 0


class Review(Filled):
    receipt: None = None

    @invariant("The total must be more than nothing.", at="total")
    def costs_something(self) -> bool:
        return self.total > 0


class Paid(Filled):
    receipt: str


class Next(Trigger): ...


class Back(Trigger): ...


class Restart(Trigger): ...


class Pay(Trigger):
    receipt: str


flow = MachineBuilder("checkout", initial=Cart(), committed=[Paid], autosave=["items", "total"])
flow.on(Cart, Next).when(lambda cart, _: len(cart.items) > 0, "The cart is empty.").to(Review)
flow.on(Review, Back).to(Cart)
flow.on(Review, Pay).when(
    lambda review, _: len(review.items) > 0 and review.total > 0, "There is nothing to pay for."
).effect("checkout:charge").to(Paid)
flow.on(Paid, Restart).reset()

flow.samples(Pay(receipt="rcpt_1"), (Pay, {}))
flow.seeds(Review(items=["book"], total=5), Paid(items=["book"], total=5, receipt="rcpt_seed"))
checkout = flow.build()
