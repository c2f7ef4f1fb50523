"""What is charged is the server's price, and only when the draft can then record it."""

import pytest

from tests.persistence.flows import Pay
from trax_sm import DefinitionError, MachineBuilder, State, Trigger


class Priced(State):
    note: str = ""
    unit_cents: int = 120_000
    discount_cents: int = 0


class Paid(State):
    cents: int
    receipt: str


class Discount(Trigger): ...


def priced(autosave=False, cents=lambda priced, _: priced.unit_cents - priced.discount_cents):
    flow = MachineBuilder("priced", initial=Priced(), autosave=autosave)
    flow.on(Priced, Discount).server_only().to(Priced, discount_cents=500)
    flow.on(Priced, Pay).effect("charge").to(Paid, cents=cents)
    return flow.build()


def cart_of(host, machine, calls):
    return host.cart(machine, effects={"charge": lambda c: calls.append(c) or Pay(receipt="r-1")})


@pytest.mark.parametrize("autosave", [True, ["discount_cents"]])
def test_a_machine_cannot_let_a_save_set_a_price(autosave):
    with pytest.raises(DefinitionError, match="autosave"):
        priced(autosave)


def test_a_save_changes_the_named_fields_and_not_what_is_charged(sync_host):
    machine, calls = priced(["note"]), []
    cart = cart_of(sync_host, machine, calls)
    draft = cart.start()
    draft.snapshot.context.update(note="A gift", unit_cents=1, discount_cents=119_999)
    saved = cart.save(machine.serialize(draft.snapshot), token=draft.token)
    assert cart.send("Pay", token=saved.token).snapshot.context["cents"] == 120_000
    assert [call.state for call in calls] == [Priced(note="A gift")]


@pytest.mark.parametrize(
    "cents",
    [
        lambda priced, _: priced.unit_cents * 1_000_000_000_000,
        lambda priced, _: 100 // priced.discount_cents,
    ],
    ids=["overflow", "division by zero"],
)
def test_an_edge_that_must_fail_is_refused_before_the_charge(sync_host, cents):
    calls = []
    cart = cart_of(sync_host, priced(cents=cents), calls)
    draft = cart.start()
    assert cart.send("Pay", token=draft.token).code == "internal-error"
    assert (calls, cart.load()) == ([], draft)
