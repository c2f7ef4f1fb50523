"""Whole systems, as a business would write them."""

import asyncio
import pickle
from datetime import date, timedelta
from typing import Literal

import pytest
from pydantic import Field

from tests.commits.proofs.harness import accepted
from trax_sm import DefinitionError, today
from trax_sm.commits import Act, Shape, SystemBuilder, delete, every, inverse, parts
from trax_sm.persistence import open_store


def test_a_warehouse_reserves_each_line_and_reorders_what_runs_low():
    class Product(Shape):
        received: int
        reservations: list["Reservation"] = inverse("product")
        reorders: list["Reorder"] = inverse("product")

        @property
        def available(self):
            return self.received - sum(each.count for each in self.reservations)

    class Order(Act):
        lines: list["Line"] = parts("order")

    class Line(Shape):
        order: Order
        product: Product
        count: int = Field(gt=0)

    class Reservation(Shape):
        product: Product
        count: int = Field(gt=0)

    class Reorder(Shape):
        product: Product
        open: bool = True

    class Receive(Act, transient=True):
        reorder: Reorder

    system = SystemBuilder(
        "stock", [Product, Order, Line, Reservation, Reorder, Receive], zone="America/Denver"
    )
    system.never(Product, lambda product: product.available < 0, "Out of stock.")
    system.never(Receive, lambda act: not act.reorder.open, "That has arrived already.")
    system.when(Line)(lambda line: Reservation(product=line.product, count=line.count))

    @system.when(Product, lambda p: p.available < 10 and not any(r.open for r in p.reorders))
    def reorder(product):
        Reorder(product=product)

    @system.when(Receive)
    def receive(act):
        act.reorder.open = False
        act.reorder.product.received += 100

    accepted(system)


def test_a_bank_transfers_and_charges_each_account_that_is_overdrawn():
    class Account(Shape):
        balance: int
        flagged: bool = False

    class Overdraft(Shape):
        account: Account
        cents: int

    class Transfer(Act, transient=True):
        source: Account
        target: Account
        cents: int

    system = SystemBuilder("bank", [Account, Overdraft, Transfer], zone="America/Denver")
    system.never(Transfer, lambda act: act.source == act.target, "Name two accounts.")

    @system.when(Transfer)
    def transfer(act):
        act.source.balance -= act.cents
        act.target.balance += act.cents

    @system.when(Account, lambda account: account.balance < 0)
    def overdraw(account):
        Overdraft(account=account, cents=-account.balance)
        account.balance -= 500

    @system.when(Overdraft, lambda overdraft: overdraft.cents > 10_000)
    def flag(overdraft):
        overdraft.account.flagged = True

    accepted(system)


def test_an_auction_takes_bids_closes_on_time_and_forgets_old_refusals():
    class Auction(Shape):
        ends: date
        status: Literal["open", "closed"] = "open"
        bids: list["Bid"] = inverse("auction")

        @property
        def highest(self):
            return max((bid.cents for bid in self.bids), default=0)

    class Bid(Shape):
        auction: Auction
        key: str
        cents: int

    class Refusal(Shape):
        reason: str
        on: date

    class Sale(Shape):
        auction: Auction
        cents: int

    class PlaceBid(Act, transient=True):
        auction: Auction
        key: str
        cents: int

    def is_good(act):
        return act.auction.status == "open" and act.cents > act.auction.highest

    system = SystemBuilder(
        "auctions", [Auction, Bid, Refusal, Sale, PlaceBid], zone="America/Denver"
    )
    system.never(PlaceBid, lambda act: any(b.key == act.key for b in every(Bid)), "A repeat.")
    system.when(PlaceBid, is_good)(lambda a: Bid(auction=a.auction, key=a.key, cents=a.cents))

    @system.when(PlaceBid, lambda act: not is_good(act))
    def refuse(act):
        Refusal(reason="low" if act.auction.status == "open" else "closed", on=today())

    @system.when(Auction, lambda it: it.status == "open" and it.ends < today(), on="daily")
    def close(auction):
        auction.status = "closed"

    @system.when(Auction, lambda auction: auction.status == "closed" and auction.bids)
    def sell(auction):
        Sale(auction=auction, cents=auction.highest)

    @system.when(Refusal, lambda it: it.on < today() - timedelta(days=30), on="daily")
    def forget(refusal):
        delete(refusal)

    accepted(system)


def test_a_refusal_tells_every_error_as_a_compiler_would():
    class Lamp(Shape):
        on: bool
        since: date

    class Switch(Act, transient=True):
        on: bool

    system = SystemBuilder("lamps", [Lamp, Switch], zone="America/Denver")
    system.never(Switch, lambda switch: switch.on, "It stays off.")
    system.when(Lamp, lambda lamp: lamp.since < today())(lambda lamp: None)
    with pytest.raises(DefinitionError) as caught:
        system.build()
    error = pickle.loads(pickle.dumps(caught.value))
    assert [finding.check for finding in error.findings] == ["coverage", "clock"]
    assert (error.problem, error.location.file) == (error.findings[0].problem, __file__)
    assert str(error).startswith("error[coverage]: There is no answer to Switch when on is false.")
    assert "\n\nerror[clock]: " in str(error)


@pytest.mark.parametrize("handler", [lambda: None, lambda record, key: None, None, asyncio.sleep])
def test_open_refuses_a_handler_that_cannot_be_called(handler, tmp_path):
    class Letter(Act): ...

    system = SystemBuilder("post", [Letter], zone="America/Denver").build()
    with open_store(f"sqlite:///{tmp_path / 'post.db'}") as store:
        with pytest.raises(DefinitionError, match="The handler of Letter is"):
            system.open(store, effects={Letter: handler})
        system.open(store, effects={Letter: lambda call: None})
