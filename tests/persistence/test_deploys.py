"""Midnight, or a deploy, comes between a claim and its retry."""

from datetime import UTC, date, datetime
from itertools import combinations

import pytest

from tests.persistence import releases
from tests.persistence.flows import (
    Add,
    Card,
    Cart,
    Line,
    Next,
    Paid,
    Pay,
    Review,
    build_shop,
    in_review,
    shop,
    shop_v2,
    time_out,
    with_line,
)
from trax_sm import Machine, MachineBuilder, State, Trigger, derived, today
from trax_sm.persistence import list_effects, list_jobs, resolve_effect, upgrade_drafts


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


def release(review=Review, version=1, effect="charge", trigger=Pay, request=Card):
    flow = MachineBuilder("shop", version=version, initial=Cart(), committed=[Paid])
    flow.on(Cart, Next).to(review)
    flow.on(review, trigger).effect(effect, request=request).to(Paid)
    return flow


def bumped(review=Review, **fields):
    flow = release(review, 2)
    flow.migration(from_version=1).state(Review).to(review, **fields)
    return flow


class Taxed(State, name="Review"):
    lines: list[Line] = []

    @derived
    def total_cents(self) -> int:
        return sum(line.cents for line in self.lines) + 200


class TaxedWithSubtotal(Taxed, name="Review"):
    @derived
    def subtotal_cents(self) -> int:
        return sum(line.cents for line in self.lines)


class InYen(Review, name="Review"):
    currency: str = "JPY"


class Noted(Review, name="Confirm"):
    note: str | None = None


class SecureCard(Card):
    challenge: bool = False


class NamedCard(Card):
    holder: str | None = None


class Settle(Trigger):
    receipt: str


class PayWithDigits(Pay, name="Pay"):
    last_digits: str | None = None


def doubled(old):
    return [Line(sku=line.sku, cents=line.cents * 2) for line in old.lines]


UNSAFE = {
    "a new formula": lambda: bumped(Taxed),
    "a new formula, with the bump forgotten": lambda: release(Taxed),
    "a new price": lambda: bumped(lines=doubled),
    "other items": lambda: bumped(lines=[]),
    "a new currency": lambda: bumped(InYen),
    "no migration": lambda: release(version=2),
    "another effect": lambda: release(effect="other provider"),
    "another trigger": lambda: release(trigger=Settle),
    "another result": lambda: release(trigger=PayWithDigits),
    "a new default in the request": lambda: release(request=SecureCard),
    "another request": lambda: release(request=Line),
}


@pytest.mark.parametrize("finisher", ["its own release", "an operator"])
@pytest.mark.parametrize("change", UNSAFE)
def test_a_claim_waits_if_a_release_would_give_its_handler_other_values(
    sync_host, change, finisher
):
    host, newer = sync_host, UNSAFE[change]().build()
    token = unanswered(host)
    [call] = host.gateway.calls
    assert list(upgrade_drafts(host.admin, [newer], dry_run=True).waiting) == [call.key]
    effects = {"charge": host.gateway.charge, "other provider": host.gateway.charge}
    assert host.cart(newer, effects=effects).send("Pay", token=token).code == "delivery-failed"
    assert host.drafts(newer, effects=effects).recover().failed == 1
    [effect] = list_effects(host.admin)
    assert (effect.status, effect.attempts, len(host.gateway.calls)) == ("waiting", 1, 1)
    assert "waits for the release that claimed it" in effect.reason

    if finisher == "an operator":
        assert resolve_effect(host.admin, call.key, {"receipt": "receipt-1"}) is None
        assert host.drafts(shop).recover().failed == 0  # It finds that Paid has no hooks.
    else:
        assert host.drafts(shop).recover().completed == 1
    context = host.cart().load().snapshot.context
    assert (context["total_cents"], context["receipt"]) == (1000, "receipt-1")
    assert (host.gateway.amounts, host.jobs()) == ([1000], [])


@pytest.mark.parametrize("writer", ["nobody", "keep_form", "upgrade"])
@pytest.mark.parametrize("change", ["a new formula", "a new price", "a new currency"])
def test_nobody_pays_a_total_that_they_were_not_shown(sync_host, change, writer):
    host, newer = sync_host, UNSAFE[change]().build()
    seen, cart = in_review(host.cart()), host.cart(newer)
    repriced = cart.load()
    if writer == "keep_form":
        cart.keep_form("Pay", {})
    elif writer == "upgrade":
        assert upgrade_drafts(host.admin, [newer]).upgraded == 1
    refused = cart.send("Pay", token=seen.token)
    assert (refused.code, refused.current.token) == ("conflict", repriced.token)
    assert host.gateway.calls == []
    paid = cart.send("Pay", token=repriced.token)
    assert cart.send("Pay", token=repriced.token) == paid
    assert host.gateway.amounts == [repriced.snapshot.context["total_cents"]]


def test_a_pending_draft_shows_the_total_that_is_being_charged(sync_host):
    unanswered(sync_host)
    flow = release(Taxed, 2)
    flow.migration(from_version=1)
    pending = sync_host.cart(flow.build()).load()
    assert (pending.snapshot.version, pending.snapshot.context["total_cents"]) == (2, 1000)


@pytest.mark.parametrize("change", ["a new formula", "a new price", "other items"])
def test_a_pending_draft_is_not_shown_if_a_migration_would_replace_its_values(sync_host, change):
    unanswered(sync_host)
    drafts = sync_host.drafts(UNSAFE[change]().build())
    loaded = drafts.at("ada", "shop", "cart").load()
    assert (loaded.code, loaded.pending) == ("effect-in-progress", True)
    assert drafts.list("ada", "shop").unreadable["cart"].code == "effect-in-progress"


def test_a_dry_run_finds_the_drafts_that_a_forgotten_bump_would_strand(sync_host):
    in_review(sync_host.cart())
    assert upgrade_drafts(sync_host.admin, [shop], dry_run=True).total == 0
    assert upgrade_drafts(sync_host.admin, [release(Taxed).build()], dry_run=True).failed == 1


def test_a_pending_draft_shows_no_new_total_even_if_another_field_holds_the_claimed_one(sync_host):
    unanswered(sync_host)
    loaded = sync_host.cart(bumped(TaxedWithSubtotal).build()).load()
    assert not loaded.ok, loaded.snapshot.context
    assert loaded.code == "effect-in-progress"


def test_an_old_process_does_not_charge_its_price_for_a_new_processs_page(sync_host):
    in_review(sync_host.cart())
    repriced = sync_host.cart(bumped(Taxed).build()).load()
    assert sync_host.cart().send("Pay", token=repriced.token).code == "conflict"


def test_a_migration_that_changes_no_value_keeps_the_token(sync_host):
    seen, flow = in_review(sync_host.cart()), release(Noted, 2)
    flow.migration(from_version=1).state(Review).to(Noted)
    assert sync_host.cart(flow.build()).send("Pay", token=seen.token).ok


def test_a_queued_hook_sees_the_total_that_the_draft_entered_with(sync_host):
    in_review(sync_host.cart(after_enter={Review: print}))
    flow, letters = release(Taxed, 2), []
    flow.migration(from_version=1)
    drafts = sync_host.drafts(flow.build(), after_enter={Taxed: letters.append})
    assert drafts.recover().hooks == 1
    assert letters[0].state.total_cents == 1000
    assert drafts.at("ada", "shop", "cart").load().snapshot.context["total_cents"] == 1200


def test_a_queued_hook_never_becomes_that_of_another_state(sync_host):
    in_review(sync_host.cart(after_enter={Review: print}))
    flow, letters = release(version=2), []
    flow.migration(from_version=1).state(Review).to(Cart)
    hooks = {Cart: letters.append, Review: letters.append}
    assert (sync_host.drafts(flow.build(), after_enter=hooks).recover().failed, letters) == (1, [])
    assert "moves a Review to Cart" in list_jobs(sync_host.admin)[0].reason
    assert sync_host.drafts(after_enter=hooks).recover().hooks == 1


def test_a_renamed_state_and_new_fields_that_are_none_do_not_hold_up_a_retry(host):
    token, flow = unanswered(host), release(Noted, 2, request=NamedCard)
    flow.migration(from_version=1).state(Review).to(Noted)
    newer = flow.build()
    assert upgrade_drafts(host.admin, [newer], dry_run=True).waiting == {}
    paid = host.cart(newer).send("Pay", token=token)
    assert (paid.snapshot.version, paid.snapshot.state, paid) == (
        2,
        "Paid",
        host.cart(newer).load(),
    )
    assert_retried_alike(host)
    retry = host.gateway.calls[1]
    assert (type(retry.state), retry.request) == (Noted, NamedCard(number="on file"))


@pytest.mark.parametrize(("claimed", "retried"), list(combinations(range(1, 6), 2)))
def test_what_is_recorded_is_what_the_claiming_release_would_have_recorded(
    sync_host, claimed, retried
):
    asked = []

    def cart(version, id, *, answers=True):
        def charge(call):
            asked.append((call.id, *releases.amount_asked(call, version)))
            return {"receipt": "r-1"} if answers else time_out(call)

        drafts = sync_host.drafts(releases.release(version), effects={"charge": charge})
        return drafts.at("ada", "shop", id)

    for id in ("calm", "deployed"):
        order = cart(claimed, id, answers=id == "calm")
        order.start()
        order.advance(releases.Add(sku="book", price=1200))
        order.send("Pay", token=(token := order.advance("Next").token))
    order = cart(retried, "deployed")
    if not order.send("Pay", token=token).ok:
        assert (claimed, retried) != (1, 2)  # Only the edges differ between those.
        resolve_effect(sync_host.admin, list_effects(sync_host.admin)[0].key, {"receipt": "r-1"})
    assert order.load().snapshot == cart(retried, "calm").load().snapshot
    assert len({each for each in asked if each[0] == "deployed"}) == 1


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


@pytest.mark.parametrize(
    "edges",
    [[(0, None), (100, "fraud"), (9000, "audit")], [(1, "other")]],
    ids=["reordered", "removed"],
)
def test_the_claimed_edge_stays_in_force(host, edges):
    token = unanswered(host, tiered((5000, "fraud"), (500, "audit"), (0, None)))
    assert host.cart(tiered(*edges)).send("Pay", token=token).snapshot.context["queue"] == "audit"


def test_an_outcome_that_the_running_release_cannot_read_is_still_recorded(host):
    original = tiered((500, "audit"))
    token = unanswered(host, original)
    assert host.cart(tiered((0, None))).send("Pay", token=token).code == "unknown-state"
    assert host.cart(original).load().snapshot.context["queue"] == "audit"


def test_each_ir_is_stored_once_and_a_claim_without_it_waits(host):
    unanswered(host)
    host.drafts().recover()
    host.cart().advance("Restart")
    token = unanswered(host)
    [(stored,)] = host.sql("select ir from trax_machine")
    assert Machine.from_ir(stored).schema_hash == shop.schema_hash
    host.sql("delete from trax_machine")
    assert host.cart(shop_v2).send("Pay", token=token).code == "delivery-failed"
    assert host.cart().send("Pay", token=token).ok


def test_an_ir_with_a_custom_reducer_takes_it_from_the_machine_at_hand(sync_host):
    def custom(version):
        ir = build_shop(version=version, autosave=False).ir
        [edge] = [edge for edge in ir["edges"] if edge["trigger"] == "Pay"]
        edge["context"] = ["customReducer", "pay", ["var", "context"], ["var", "input"]]
        return Machine.from_ir(ir, custom_reducers={"pay": lambda context, pay: context | pay})

    cart = sync_host.cart(custom(1), effects={"charge": time_out, "refund": print})
    cart.send("Pay", token=in_review(cart).token)
    key, result = list_effects(sync_host.admin)[0].key, {"receipt": "r-1"}
    assert resolve_effect(sync_host.admin, key, result).code == "unknown-machine"
    assert resolve_effect(sync_host.admin, key, result, [custom(2)]) is None
    assert sync_host.cart(shop_v2).load().snapshot.context["total_cents"] == 1000


def test_an_older_release_leaves_a_newer_releases_claim_alone(host):
    token = in_review(host.cart()).token
    host.gateway.after.append(time_out)
    host.cart(shop_v2).send("Pay", token=token)
    assert host.cart().send("Pay", token=token).code == "version-mismatch"
    assert host.drafts().recover().completed == 0
    assert host.drafts(shop_v2).recover().completed == 1
    assert [call.attempt for call in host.gateway.calls] == [1, 2]
