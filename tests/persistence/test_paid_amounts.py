"""A release that was never exported or checked must not change what was paid."""

import pytest
from pydantic import BaseModel

from tests.support.paid_shop import Back, Free, PaidV1, Pay
from trax_sm import MachineBuilder, State, Trigger, derived


class Next(Trigger): ...


def shop(version=1, price=500, *, step=None, is_committed=True, loops=False):
    """With a `step`, the migration from version 1 names Paid, and remakes it in that way."""

    class Line(BaseModel):
        count: int

        @derived
        def cents(self) -> int:
            return self.count * price

    class Cart(State):
        lines: list[Line] = [Line(count=2)]
        note: str = ""

        @derived
        def total(self) -> int:
            return sum(line.cents for line in self.lines)

    class Review(Cart): ...

    class Paid(Cart): ...

    class Packed(Cart): ...

    def rebuilt(old: PaidV1) -> list[Line]:
        return [Line(count=line.count) for line in old.lines]

    def computed(old: PaidV1) -> list[Line]:
        return [Line(count=abs(line.count)) for line in old.lines]

    committed = [Paid] if is_committed else []
    flow = MachineBuilder("shop", version=version, initial=Cart(), committed=committed)
    flow.on(Cart, Next).to(Review)
    flow.on(Review, Pay).effect("charge").to(Paid)
    if loops:
        flow.on(Review, Free).server_only().to(Paid)
        flow.on(Paid, Next).to(Packed)
        flow.on(Paid, Back).to(Review)
        flow.on(Packed, Back).to(Cart)
    steps = [flow.migration(from_version=earlier) for earlier in range(1, version)]
    if step == "copies":
        steps[0].state(PaidV1).to(Paid, note="migrated")
    elif step == "rebuilds":
        steps[0].state(PaidV1).to(Paid, lines=rebuilt, note="migrated")
    elif step == "computes":
        steps[0].state(PaidV1).to(Paid, lines=computed)
    return flow.build()


@pytest.fixture
def order(sync_host):
    return lambda machine: sync_host.cart(machine, effects={"charge": lambda call: Pay()})


def pay(cart):
    cart.start()
    assert amounts(cart.send("Pay", token=cart.advance("Next").token)) == (1000, 1000)
    return cart


def amounts(draft):
    return draft.snapshot.context["lines"][0]["cents"], draft.snapshot.context["total"]


def assert_refused_for_its_price(result):
    assert not result.ok, amounts(result)
    assert result.code == "invalid-context"
    assert "would change the stored lines.cents, which may have been paid" in result.message


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("step", ["copies", "rebuilds"])
def test_a_step_that_copies_a_committed_state_keeps_what_was_paid(order, version, step):
    pay(order(shop()))
    paid = order(shop(version, 600, step=step)).load()
    assert (amounts(paid), paid.snapshot.context["note"]) == ((1000, 1000), "migrated")


@pytest.mark.parametrize("version", [2, 3])
def test_a_step_that_computes_in_a_committed_state_may_not_change_what_was_paid(order, version):
    pay(order(shop()))
    assert_refused_for_its_price(order(shop(version, 600, step="computes")).load())
    assert amounts(order(shop(version, step="computes")).load()) == (1000, 1000)


@pytest.mark.parametrize("step", ["copies", "rebuilds", "computes"])
def test_only_the_newest_step_may_reprice_an_uncommitted_state(order, step):
    options = {"step": step, "is_committed": False}
    pay(order(shop(is_committed=False)))
    assert_refused_for_its_price(order(shop(3, 600, **options)).load())
    assert amounts(order(shop(3, **options)).load()) == (1000, 1000)
    assert amounts(order(shop(2, 600, **options)).load()) == (1200, 1200)


@pytest.mark.parametrize("triggers", [[], ["Next"]], ids=["Paid", "Packed"])
def test_a_paid_state_is_protected_though_it_may_be_free_and_loops_back(order, triggers):
    options = {"is_committed": False, "loops": True}
    cart = pay(order(shop(**options)))
    assert all(cart.advance(trigger).ok for trigger in triggers)
    assert_refused_for_its_price(order(shop(2, 600, **options)).load())
    assert amounts(cart.load()) == (1000, 1000)


@pytest.mark.parametrize("triggers", [["Back"], ["Next", "Back"]], ids=["Review", "Cart"])
def test_the_states_before_the_payment_in_such_a_loop_take_the_new_price(order, triggers):
    options = {"is_committed": False, "loops": True}
    cart = pay(order(shop(**options)))
    assert all(cart.advance(trigger).ok for trigger in triggers)
    assert amounts(order(shop(2, 600, **options)).load()) == (1200, 1200)


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_new_price_with_no_new_version_is_refused_until_it_is_undone(order, is_committed):
    cart = pay(order(shop(is_committed=is_committed)))
    refused = order(shop(1, 600, is_committed=is_committed)).load()
    assert (refused.code, refused.issues[0].code) == ("invalid-context", "derived")
    assert amounts(cart.load()) == (1000, 1000)


def test_a_committed_state_of_a_later_version_outlasts_a_forgotten_bump(order):
    pay(order(shop(2)))
    assert amounts(order(shop(2, 600)).load()) == (1000, 1000)
