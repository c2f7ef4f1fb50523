"""Changing a draft with `advance`, `save` and `keep_form`."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from tests.persistence.flows import Add, Cart, Next, build_shop, in_review, paid, shop, with_line
from tests.persistence.harness import outcome
from trax_sm import MachineBuilder, State, Trigger
from trax_sm.persistence import AsyncDrafts, open_async_store
from trax_sm.persistence.drafts import writing

BOOK = {"sku": "book", "cents": 1000}
EMPTY_CART = shop.serialize(shop.initial())


def wire(state, **context):
    return json.dumps({"machine": "shop", "version": 1, "state": state, "context": context})


def test_advance_stores_what_the_engine_gives_under_a_new_token(cart):
    started = cart.start()
    advanced = cart.advance("Add", BOOK, token=started.token)
    assert advanced.snapshot == shop.advance(started.snapshot, "Add", BOOK).snapshot
    assert advanced.token != started.token
    assert cart.load() == advanced


def test_a_stale_token_is_a_conflict_that_carries_the_current_draft(cart):
    stale = cart.start()
    current = cart.advance("Add", BOOK)
    for token in [stale.token, "", "\0", 7]:
        refused = cart.advance("Unknown", token=token)
        assert (refused.code, refused.current) == ("conflict", current)


def test_the_engines_refusals_pass_through_and_write_nothing(host, cart):
    cart.start()
    before, cycle = host.rows(), []
    cycle.append(cycle)
    assert cart.advance("Back").code == cart.advance(["Add"]).code == "no-transition"
    assert [issue.path for issue in cart.advance("Add", {"sku": "pen"}).issues] == [("cents",)]
    for sku in ["\0", "\ud800", float("nan"), {1}, cycle]:
        assert cart.advance("Add", {"sku": sku, "cents": 1}, request_id="r").code == "malformed"
    assert cart.advance(Add(**BOOK), BOOK).code == "malformed"
    assert host.rows() == before


def test_racing_advances_with_no_token_all_land(cart):
    cart.start()
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda n: cart.advance(Add(sku="x", cents=n)), range(12)))
    assert all(result.ok for result in results)
    assert sorted(line["cents"] for line in cart.load().snapshot.context["lines"]) == [*range(12)]


def test_a_crowd_of_writers_with_no_token_all_land(sync_host):
    async def crowd():
        async with await open_async_store(sync_host.url) as store:
            cart = AsyncDrafts(store, [shop], sync_host.gateway.effects).at("ada", "shop", "cart")
            await cart.start()
            return await asyncio.gather(*(cart.advance(Add(sku="x", cents=1)) for _ in range(130)))

    assert {outcome(result) for result in asyncio.run(crowd())} == {"ok"}
    assert sync_host.cart().load().snapshot.context["total_cents"] == 130


def test_a_write_that_uses_up_its_tries_is_unavailable(cart, monkeypatch):
    current = in_review(cart)
    monkeypatch.setattr(writing, "TRIES", range(0))
    token = current.token
    results = [cart.start(), cart.advance("Back"), cart.save(EMPTY_CART, token=token)]
    results += [cart.keep_form("Add", {}), cart.send("Pay", token=token), cart.discard()]
    assert [result.code for result in results] == ["unavailable"] * 6


def test_a_retried_add_makes_one_line_and_its_id_takes_no_other_input(cart):
    token = cart.start().token
    first = cart.advance("Add", BOOK, token=token, request_id="r1")
    assert cart.advance(Add(**BOOK), token=token, request_id="r1") == first
    current = cart.advance("Next", request_id="r2")
    assert cart.advance("Add", {"cents": 1000.0, "sku": "book"}, request_id="r1") == current
    assert cart.advance("Next", {}, request_id="r2") == current
    assert cart.advance("Add", {**BOOK, "cents": 1}, request_id="r1").code == "request-id-reused"
    assert cart.advance("Back", token=token, request_id="r2").code == "request-id-reused"
    assert cart.load().snapshot.context["lines"] == [BOOK]


def test_the_last_sixteen_request_ids_are_kept(cart):
    cart.start()
    for number in range(17):
        cart.advance("Add", BOOK, request_id=str(number))
    cart.advance("Add", BOOK)
    assert len(cart.advance("Add", BOOK, request_id="1").snapshot.context["lines"]) == 18
    assert len(cart.advance("Add", BOOK, request_id="0").snapshot.context["lines"]) == 19


def test_a_refused_request_does_not_use_up_its_id(cart):
    cart.start()
    assert cart.advance("Back", request_id="r").code == "no-transition"
    assert cart.advance("Next", request_id="r").ok


def test_advance_over_the_effect_edge_with_an_invented_receipt_is_effect_bound(host, cart):
    draft = in_review(cart)
    assert cart.advance("Pay", {"receipt": "invented"}).code == "effect-bound"
    assert cart.advance("Pay", {"wrong": 1}, by_server=True).code == "effect-bound"
    assert (cart.load(), host.gateway.calls) == (draft, [])


def test_only_the_server_takes_a_server_only_edge(cart):
    paid(cart)
    assert cart.advance("Ship", {"wrong": 1}).code == "server-only"
    assert cart.advance("Ship", by_server=True).snapshot.state == "Shipped"


class Free(State): ...


class Comped(State): ...


class Charged(State): ...


def test_on_a_mixed_route_the_edge_whose_guards_hold_decides(host):
    flow = MachineBuilder("mixed", version=1, initial=Cart())
    flow.on(Cart, Add).to(Cart, lines=with_line)
    flow.on(Cart, Next).when(lambda cart, _: cart.total_cents == 0, "Not free.").to(Free)
    flow.on(Cart, Next).when(lambda c, _: c.total_cents < 5, "Too much.").server_only().to(Comped)
    flow.on(Cart, Next).effect("bill").to(Charged)
    cart = host.cart(flow.build(), effects={"bill": lambda call: None})

    def tried(cents, call):
        cart.discard()
        cart.start()
        result = call(cart.advance(Add(sku="x", cents=cents)).token)
        return result.snapshot.state if result.ok else result.code

    advanced = [tried(cents, lambda token: cart.advance("Next")) for cents in (0, 1, 9)]
    assert advanced == ["Free", "server-only", "effect-bound"]
    sent = [tried(cents, lambda token: cart.send("Next", token=token)) for cents in (0, 1, 9)]
    assert sent == ["no-transition", "no-transition", "Charged"]


class Reading(State):
    values: list[float] = []


class Record(Trigger):
    values: list[float]


def test_awkward_numbers_load_as_the_same_canonical_bytes(host):
    flow = MachineBuilder("meter", version=1, initial=Reading())
    flow.on(Reading, Record).to(Reading)
    meter = flow.build()
    cart = host.cart(meter)
    cart.start()
    values = [1e21, 5e-324, 1.0, -0.0, 1.7976931348623157e308, 9007199254740993, 1e-7, 1e19, 0.1]
    written = meter.serialize(cart.advance("Record", {"values": values}).snapshot)
    assert "[1e+21,5e-324,1,0,1.7976931348623157e+308,9007199254740992,1e-7," in written
    assert meter.serialize(cart.load().snapshot) == written


def test_a_save_with_no_token_only_creates(cart):
    assert cart.save(wire("Review", lines=[BOOK], total_cents=1000)).code == "state-reserved"
    created = cart.save(wire("Cart", lines=[BOOK], total_cents=1000))
    assert created.snapshot.context["lines"] == [BOOK]
    refused = cart.save(EMPTY_CART)
    assert (refused.code, refused.current) == ("conflict", created)
    assert cart.save(EMPTY_CART.encode(), token=created.token) == cart.load() != created


def test_a_machine_must_opt_in_to_saves(host):
    assert host.cart(build_shop(autosave=False)).save(EMPTY_CART).code == "save-not-allowed"


def test_a_save_cannot_claim_the_paid_state_or_one_beyond_it(host, cart):
    claims = [
        wire("Paid", lines=[], total_cents=0, receipt="invented"),
        wire("Shipped", receipt="invented"),
        wire("Paid", wrong=1),
    ]
    assert [cart.save(claim).code for claim in claims] == ["state-reserved"] * 3
    token = cart.start().token
    before = host.rows()
    assert [cart.save(claim, token=token).code for claim in claims] == ["state-reserved"] * 3
    assert host.rows() == before


def test_a_save_cannot_edit_or_reset_a_paid_draft(host, cart):
    token = paid(cart).token
    before = host.rows()
    for edit in [wire("Paid", lines=[], total_cents=0, receipt="other"), EMPTY_CART]:
        assert cart.save(edit, token=token).code == "draft-committed"
    assert host.rows() == before


def test_a_save_with_a_wrong_total_or_that_is_no_snapshot_is_refused(cart):
    draft = cart.start()
    refused = cart.save(wire("Review", lines=[BOOK], total_cents=1), token=draft.token)
    assert (refused.code, refused.issues[0].code) == ("invalid-context", "derived")
    assert {cart.save(text, token=draft.token).code for text in ["{", None, {}]} == {"malformed"}
    assert cart.load() == draft


def test_a_late_save_after_the_submit_or_a_discard_is_refused_and_recreates_nothing(host, cart):
    token = in_review(cart).token
    cart.send("Pay", token=token)
    assert cart.save(EMPTY_CART, token=token).code == "conflict"
    token = cart.discard().token
    assert cart.save(EMPTY_CART, token=token).code == "not-found"
    assert cart.keep_form("Add", {}).code == "not-found"
    assert host.rows() == []


def test_a_form_sits_beside_the_snapshot_and_outside_the_token(cart):
    started = cart.start()
    cart.keep_form("Add", {"sku": "p", "stale": 1})
    cart.keep_form("Pay", "")
    half_typed = {"sku": 'pé"', "cents": None, "nested": {"a": None}}
    kept = cart.keep_form("Add", half_typed)
    assert kept.forms == {"Add": half_typed, "Pay": ""}
    assert (kept.snapshot, kept.token, kept) == (started.snapshot, started.token, cart.load())
    assert cart.advance("Next", token=started.token).forms == kept.forms
    assert cart.keep_form("Add", None).forms == {"Pay": ""}


def test_forms_are_cleared_on_commit_and_on_reset(cart):
    cart.start()
    cart.keep_form("Add", {"sku": "p"})
    assert cart.advance("Restart").forms == {}
    cart.keep_form("Add", {"sku": "p"})
    assert paid(cart).forms == cart.load().forms == {}
    assert cart.keep_form("Add", {"sku": "late"}).code == "draft-committed"
    assert cart.keep_form("Refund", {"receipt": "r"}).ok


def test_a_form_must_be_storable_and_belong_to_a_trigger(cart):
    cart.start()
    assert cart.keep_form("Unknown", {}).code == "no-transition"
    assert {outcome(cart.keep_form("Add", form)) for form in ["\0", {1}, 1e400]} == {"malformed"}
    assert cart.load().forms == {}
