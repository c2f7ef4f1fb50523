"""Midnight, or a deploy, comes between a claim and its retry."""

from datetime import UTC, date, datetime

import pytest
from pydantic import BaseModel

from tests.persistence.flows import (
    Add,
    Card,
    Cart,
    Line,
    Next,
    Paid,
    Pay,
    Review,
    in_review,
    shop,
    shop_v2,
    time_out,
    with_line,
)
from trax_sm import MachineBuilder, State, Trigger, derived, today
from trax_sm.persistence import list_effects, resolve_effect


def unanswered(host, machine=shop, *prices):
    """Charge the provider and lose its answer. Gives the token to repeat the send with."""
    cart = host.cart(machine)
    token = in_review(cart, *prices).token
    host.gateway.after.append(time_out)
    assert cart.send("Pay", token=token).code == "delivery-failed"
    return token


def assert_retried_alike(host):
    first, second = host.gateway.calls
    assert (second.key, second.snapshot) == (first.key, first.snapshot)
    assert second.state.total_cents == first.state.total_cents


class Quote(State):
    total_cents: int = 500
    valid_until: date = date(2030, 1, 1)


class Booked(State):
    receipt: str
    booked_on: date


def test_after_midnight_no_guard_runs_again_and_the_clock_is_the_claims(host):
    flow = MachineBuilder("quote", version=1, initial=Quote(), zone="UTC")
    paying = flow.on(Quote, Pay).when(lambda quote, _: today() <= quote.valid_until, "Expired.")
    paying.effect("charge").to(Booked, booked_on=lambda quote, pay: today())
    quote = flow.build()
    before = host.cart(quote, clock=lambda: datetime(2030, 1, 1, 23, 59, tzinfo=UTC))
    after = host.drafts(quote, clock=lambda: datetime(2030, 1, 2, 0, 1, tzinfo=UTC))
    token = before.start().token
    host.gateway.after.append(time_out)
    before.send("Pay", token=token)
    booked = after.at("ada", "quote", "cart").send("Pay", token=token)
    assert booked.snapshot.context["booked_on"] == "2030-01-01"
    assert_retried_alike(host)
    assert host.gateway.calls[0].request is None
    late = after.at("ada", "quote", "late")
    assert late.send("Pay", token=late.start().token).code == "guard-failed"


def test_a_clock_may_give_a_subclass_of_datetime(host):
    class Frozen(datetime): ...

    cart = host.cart(clock=lambda: Frozen(2030, 1, 1, tzinfo=UTC))
    assert cart.send("Pay", token=in_review(cart).token).ok


class Taxed(State, name="Review"):
    lines: list[Line] = []

    @derived
    def total_cents(self) -> int:
        return sum(line.cents for line in self.lines) + 200


def release(review, version, effect="charge", trigger=Pay, request=Card):
    flow = MachineBuilder("shop", version=version, initial=Cart(), committed=[Paid])
    flow.on(Cart, Next).to(review)
    flow.on(review, trigger).effect(effect, request=request).to(Paid)
    return flow


@pytest.mark.parametrize("version", [1, 2], ids=["the bump was forgotten", "bumped"])
def test_a_new_formula_does_not_change_the_amount(host, version):
    token = unanswered(host)
    flow = release(Taxed, version)
    if version == 2:
        flow.migration(from_version=1)
    sent = host.cart(flow.build()).send("Pay", token=token).snapshot
    assert (sent.version, sent.state, sent.context["total_cents"]) == (version, "Paid", 1000)
    assert_retried_alike(host)


def test_a_migration_that_reprices_does_not_change_the_amount(host):
    unanswered(host, shop, 700, 300)
    flow = release(Review, 2)
    flow.migration(from_version=1).state(Review).to(
        Review, lines=lambda old: [Line(sku=line.sku, cents=line.cents * 2) for line in old.lines]
    )
    repriced = flow.build()
    assert host.drafts(repriced).recover().completed == 1
    context = host.cart(repriced).load().snapshot.context
    assert (context["total_cents"], [line["cents"] for line in context["lines"]]) == (
        1000,
        [700, 300],
    )
    assert_retried_alike(host)


class Bought(Paid): ...


def in_mills(old):
    return [Line(sku=line.sku, cents=line.cents * 10) for line in old.lines]


def doubled_in_mills(old):
    return [Line(sku=line.sku, cents=line.cents * 20) for line in old.lines]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("lines", [in_mills, doubled_in_mills])
def test_a_new_unit_converts_the_amount_and_a_new_price_with_it_does_not(sync_host, version, lines):
    token, flow, paid = unanswered(sync_host), release(Review, version), Paid
    if version == 3:  # The target goes by another name in between.
        paid = Bought
        flow.migration(from_version=1).state(Paid).to(Bought)
    step = flow.migration(from_version=version - 1)
    step.state(Review).to(Review, lines=lines)
    step.state(paid).to(Paid, lines=in_mills, total_cents=lambda old: old.total_cents * 10)
    context = sync_host.cart(flow.build()).send("Pay", token=token).snapshot.context
    first, retry = sync_host.gateway.calls
    assert (retry.key, retry.state.total_cents) == (first.key, 10_000)
    assert (context["total_cents"], context["lines"][0]["cents"]) == (10_000, 10_000)


class Charged(State):
    charged: int
    receipt: str


def charging(version):
    flow = MachineBuilder("shop", version=version, initial=Cart())
    flow.on(Cart, Add).to(Cart, lines=with_line)
    flow.on(Cart, Next).to(Review)
    flow.on(Review, Pay).effect("charge").to(Charged, charged=lambda review, _: review.total_cents)
    return flow


@pytest.mark.parametrize("finisher", ["the old release", "an operator"])
def test_a_unit_in_doubt_leaves_the_claim_to_the_version_that_made_it(host, finisher):
    older, flow = charging(1).build(), charging(2)
    step = flow.migration(from_version=1)
    step.state(Review).to(Review, lines=in_mills)
    step.state(Charged).to(Charged, charged=lambda old: old.charged * 10)
    token, newer = unanswered(host, older), flow.build()
    assert host.cart(newer).send("Pay", token=token).code == "delivery-failed"
    [effect] = list_effects(host.admin)
    assert (len(host.gateway.calls), effect.status) == (1, "waiting")
    assert "version 1 of shop" in effect.reason
    if finisher == "an operator":
        result = Pay(receipt="r")
        assert resolve_effect(host.admin, effect.key, result, [newer]).code == "version-mismatch"
        assert resolve_effect(host.admin, effect.key, result, [older]) is None
    else:
        assert host.drafts(older).recover().completed == 1
    assert host.cart(newer).send("Pay", token=token).snapshot.context["charged"] == 10_000
    assert host.gateway.amounts == [1000]


def test_a_field_that_the_target_gains_does_not_replace_the_claimed_one(host):
    token, flow = unanswered(host, charging(1).build()), release(Taxed, 3)
    flow.migration(from_version=1).state(Charged).to(Charged)
    flow.migration(from_version=2).state(Charged).to(Paid, lines=[], total_cents=0)
    assert host.cart(flow.build()).send("Pay", token=token).snapshot.context["total_cents"] == 1000
    assert_retried_alike(host)


class MillsReview(State, name="Review"):
    total_mills: int


class MillsPaid(State, name="Paid"):
    total_mills: int
    receipt: str


def test_an_amount_that_is_renamed_and_repriced_is_only_converted(host):
    token, calls = unanswered(host), []
    flow = MachineBuilder("shop", version=2, initial=MillsReview(total_mills=0))
    flow.on(MillsReview, Pay).effect("charge").to(MillsPaid)
    step = flow.migration(from_version=1)
    step.state(Review).to(MillsReview, total_mills=lambda old: old.total_cents * 20)
    step.state(Paid).to(MillsPaid, total_mills=lambda old: old.total_cents * 10)
    effects = {"charge": lambda call: calls.append(call) or Pay(receipt="r")}
    paid = host.cart(flow.build(), effects=effects).send("Pay", token=token).snapshot
    assert (calls[0].state.total_mills, paid.context["total_mills"]) == (10_000, 10_000)


def test_numbers_are_not_carried_onto_other_items_of_a_list(host):
    token = unanswered(host)
    flow = release(Review, 2)
    flow.migration(from_version=1).state(Review).to(Review, lines=[Line(sku="other", cents=5)])
    context = host.cart(flow.build()).send("Pay", token=token).snapshot.context
    assert (context["total_cents"], context["lines"]) == (1000, [{"sku": "other", "cents": 5}])


class Confirm(State):
    lines: list[Line] = []
    currency: str = "USD"

    @derived
    def total_cents(self) -> int:
        return sum(line.cents for line in self.lines) * 2


class Settle(Trigger):
    receipt: str


class SecureCard(BaseModel):
    number: str
    challenge: bool = False


def test_a_renamed_state_and_trigger_and_new_fields_still_complete(host):
    token = unanswered(host)
    flow = release(Confirm, 2, trigger=Settle, request=SecureCard)
    flow.migration(from_version=1).state(Review).to(Confirm)
    assert host.cart(flow.build()).send("Pay", token=token).snapshot.state == "Paid"
    assert_retried_alike(host)
    retry = host.gateway.calls[1]
    assert (retry.state.currency, retry.request) == ("USD", SecureCard(number="on file"))


class Held(State):
    receipt: str
    queue: str


def tiered(*edges):
    """A shop whose Pay has one edge for each (threshold, queue). With no queue it is paid."""
    flow = MachineBuilder("shop", version=1, initial=Cart())
    flow.on(Cart, Add).to(Cart, lines=with_line)
    flow.on(Cart, Next).to(Review)
    for threshold, queue in edges:
        add_tier(flow, threshold, queue)
    return flow.build()


def add_tier(flow, threshold, queue):
    edge = flow.on(Review, Pay).when(lambda review, _: review.total_cents > threshold, "Too low.")
    if queue:
        edge.effect("charge").to(Held, queue=queue)
    else:
        edge.effect("charge").to(Paid)


def test_reordered_edges_and_changed_guards_leave_the_claimed_edge_in_force(host):
    token = unanswered(host, tiered((5000, "fraud"), (500, "audit"), (0, None)))
    deployed = tiered((0, None), (100, "fraud"), (9000, "audit"))
    assert host.cart(deployed).send("Pay", token=token).snapshot.context["queue"] == "audit"


def test_a_release_that_cannot_tell_the_edge_leaves_the_claim_to_one_that_can(host):
    original = tiered((500, "audit"))
    token = unanswered(host, original)
    ambiguous = host.cart(tiered((1, "first"), (2, "second")))
    assert ambiguous.send("Pay", token=token).code == "delivery-failed"
    assert len(host.gateway.calls) == 1
    assert "no one edge" in list_effects(host.admin)[0].reason
    assert host.cart(original).send("Pay", token=token).ok


def test_another_effect_is_never_run_under_the_claims_key_but_an_operator_can_finish(host):
    token, calls = unanswered(host), []
    switched = release(Review, 1, effect="other provider").build()
    cart = host.cart(switched, effects={"other provider": calls.append})
    assert (cart.send("Pay", token=token).code, calls) == ("delivery-failed", [])
    assert (
        resolve_effect(host.admin, host.gateway.calls[0].key, Pay(receipt="r"), [switched]) is None
    )
    assert cart.load().snapshot.state == "Paid"


def test_an_older_release_leaves_a_newer_releases_claim_alone(host):
    token = in_review(host.cart()).token
    host.gateway.after.append(time_out)
    host.cart(shop_v2).send("Pay", token=token)
    assert host.cart().send("Pay", token=token).code == "version-mismatch"
    assert host.drafts().recover().completed == 0
    assert host.drafts(shop_v2).recover().completed == 1
    assert [call.attempt for call in host.gateway.calls] == [1, 2]
