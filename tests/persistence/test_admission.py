"""The settings that `Drafts` refuses, and the checks on a caller before a draft is read."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.persistence.flows import Add, Pay, in_review, shop, shop_v2
from tests.persistence.harness import outcome
from trax_sm import DefinitionError
from trax_sm.persistence import AsyncDrafts, Drafts, open_store
from trax_sm.persistence.handles import check_caller, settings_of

UNUSABLE = ["a\0b", "\ud800", "x" * 201, 7, b"bytes"]


def every_call(cart):
    results = [
        cart.start(),
        cart.load(),
        cart.advance("Next"),
        cart.save("{}"),
        cart.send("Pay", token="t"),
        cart.keep_form("Add", {}),
        cart.discard(),
    ]
    return {outcome(result) for result in results}


def test_a_blank_owner_or_an_unusable_name_is_refused_before_anything_runs(host):
    drafts = host.drafts()
    host.wait(host.store.close())  # Whatever reached the database would now be `unavailable`.
    for owner in ["", " \t", None]:
        assert every_call(drafts.at(owner, "shop", "1")) == {"unauthenticated"}
        assert drafts.list(owner, "shop").code == "unauthenticated"
    for name in UNUSABLE:
        assert every_call(drafts.at(name, "shop", "1")) == {"malformed"}
        assert drafts.list(name, "shop").code == "malformed"
    for name in [*UNUSABLE, "", " "]:
        assert every_call(drafts.at("ada", "shop", name)) == {"malformed"}
        assert drafts.at("ada", "shop", "1").advance("Next", request_id=name).code == "malformed"
        assert drafts.list("ada", "shop", after=name).code == "malformed"
    for limit in [0, -1, 1.5, "3"]:
        assert drafts.list("ada", "shop", limit=limit).code == "malformed"
    assert drafts.at("ada", "shop", "1").load().code == "unavailable"


def test_the_first_checks_come_in_their_stated_order(host):
    drafts = host.drafts(max_bytes=100)

    def code(owner, machine, schema_hash, size, id):
        cart = drafts.at(owner, machine, id, schema_hash=schema_hash)
        return cart.advance("Add", {"sku": "x" * size}).code

    assert code("", "other", "stale", 200, "\0") == "unauthenticated"
    assert code("ada", "other", "stale", 200, "\0") == "unknown-machine"
    assert code("ada", "shop", "stale", 200, "\0") == "schema-mismatch"
    assert code("ada", "shop", shop.schema_hash, 200, "\0") == "too-large"
    assert code("ada", "shop", None, 1, "\0") == "malformed"
    assert code("ada", "shop", None, 1, "1") == "not-found"
    assert drafts.list("ada", "shop", schema_hash="stale").code == "schema-mismatch"


def test_a_triggers_class_in_place_of_its_name_is_told_apart_from_a_missing_edge(cart):
    token = in_review(cart).token
    results = [cart.advance(Pay), cart.send(Pay, token=token), cart.keep_form(Pay, {})]
    results.append(cart.send(Pay(receipt="invented"), token=token))
    assert {(result.code, result.message) for result in results} == {
        ("malformed", "Give the trigger by its name, 'Pay'.")
    }


def test_the_longest_names_and_ones_that_look_like_sql_are_stored_as_text(host):
    astral = "".join(chr(0x1F300 + step * 7919 % 50_000) for step in range(200))
    for name in [astral, "'); drop table snapshot_draft; -- :id $1 {now} %s"]:
        cart = host.drafts().at(name, "shop", name)
        cart.start()
        assert cart.advance(Add(sku=name, cents=1), request_id=name) == cart.load()
        assert cart.load().snapshot.context["lines"][0]["sku"] == name


def test_the_size_limit_counts_bytes_in_every_payload(host):
    cart = host.cart(max_bytes=200)
    token = in_review(cart).token
    before, wide = host.rows(), "é" * 101
    results = [
        cart.advance("Add", {"sku": wide, "cents": 1}),
        cart.advance("Add", {"sku": wide, "cents": 2**70}),
        cart.save(wide, token=token),
        cart.save(wide.encode(), token=token),
        cart.send("Pay", {"number": wide}, token=token),
        cart.keep_form("Add", wide),
    ]
    assert [result.code for result in results] == ["too-large"] * 6
    assert host.rows() == before


def test_small_inputs_cannot_grow_a_draft_past_the_size_limit(host):
    cart = host.cart(max_bytes=200)
    cart.start()
    growth = [outcome(cart.advance(Add(sku="x" * 50, cents=1))) for _ in range(3)]
    assert growth == ["ok", "ok", "too-large"]
    assert cart.keep_form("Add", "x" * 120).ok
    assert cart.keep_form("Pay", "x" * 120).code == "too-large"


@pytest.fixture
def store():
    with open_store("sqlite:///:memory:") as store:
        yield store


def test_an_effect_with_no_handler_fails_when_drafts_is_made(store):
    with pytest.raises(DefinitionError, match="'refund' of shop has no handler"):
        Drafts(store, [shop], effects={"charge": print})


def test_a_handler_that_cannot_take_its_call_fails_when_drafts_is_made(store):
    for charge in (lambda: None, lambda key, amount: None):
        with pytest.raises(DefinitionError, match="'charge' must take one argument"):
            Drafts(store, [shop], effects={"charge": charge, "refund": print})


def test_an_async_handler_needs_async_drafts(store):
    async def charge(call): ...

    with pytest.raises(DefinitionError, match="Use AsyncDrafts"):
        Drafts(store, [shop], effects={"charge": charge, "refund": print})
    with pytest.raises(TypeError, match="open_async_store"):
        AsyncDrafts(store, [])


def test_settings_that_cannot_work_are_refused_by_name(store):
    with pytest.raises(TypeError, match="ttl must be a timedelta"):
        Drafts(store, [], ttl=60)
    with pytest.raises(ValueError, match="retry_for cannot be negative"):
        Drafts(store, [], retry_for=-timedelta(1))
    with pytest.raises(ValueError, match="lease must be longer than zero"):
        Drafts(store, [], lease=timedelta(0))
    with pytest.raises(DefinitionError, match="Two machines have the id 'shop'"):
        Drafts(store, [shop, shop_v2])
    with pytest.raises(TypeError, match="not a Machine"):
        Drafts(store, ["shop"])
    with pytest.raises(TypeError, match="a list of machines"):
        Drafts(store, shop)
    with pytest.raises(ValueError, match="max_bytes"):
        Drafts(store, [], max_bytes=None)
    with pytest.raises(TypeError, match="clock must be a function"):
        Drafts(store, [], clock=datetime.now(UTC))
    assert settings_of(Drafts(store, [])).max_bytes == 1024 * 1024


def test_a_transport_can_check_its_caller_before_it_reads_a_body(store):
    drafts = Drafts(store, [shop], effects={"charge": print, "refund": print})
    assert check_caller(drafts, "ada", "shop", "stale").code == "schema-mismatch"
    assert check_caller(drafts, "ada", "shop", shop.schema_hash) is None
