"""The history of a draft's steps."""

import subprocess
from datetime import UTC, datetime, timedelta

from tests.persistence.flows import (
    Add,
    Card,
    Paid,
    decline,
    in_review,
    paid,
    shop,
    shop_v2,
    time_out,
)
from trax_sm.persistence import HistoryEntry, erase_owner, purge_drafts

BOOK = {"sku": "book", "cents": 1000}
NOON = datetime(2030, 1, 1, 12, 0, 0, 123456, tzinfo=UTC)


def test_each_accepted_step_is_listed_with_its_actor(host):
    def acting(actor, machine=shop):
        return host.drafts(machine, clock=lambda: NOON).at("ada", "shop", "cart", actor=actor)

    assert acting(None).history().code == "not-found"
    started = acting(None).start()
    assert acting(None).history() == []
    acting("bo").save(shop.serialize(started.snapshot), token=started.token)
    for _ in range(2):
        acting(None).advance(Add(**BOOK), request_id="once")
    acting("bo").advance("Back")
    acting("bo").keep_form("Add", {})
    token = acting("bo", shop_v2).advance("Next").token
    host.gateway.before += [time_out]
    acting("cy", shop_v2).send("Pay", Card(number="4242"), token=token)
    host.drafts(shop_v2, clock=lambda: NOON).recover()
    history = acting(None, shop_v2).history()
    assert history.ok
    assert history == [
        HistoryEntry(NOON, "bo", None, None, "Cart", "Cart", 1),
        HistoryEntry(NOON, "ada", "Add", BOOK, "Cart", "Cart", 1),
        HistoryEntry(NOON, "bo", "Next", {}, "Cart", "Review", 2),
        HistoryEntry(NOON, "cy", "Pay", {"receipt": "receipt-1"}, "Review", "Paid", 2),
    ]


def test_a_declined_effect_is_no_step(host, cart):
    host.gateway.before.append(decline)
    cart.send("Pay", token=in_review(cart).token)
    assert [step.trigger for step in cart.history()] == ["Add", "Next"]


def test_an_unusable_actor_is_malformed(host):
    handles = [host.drafts().at("ada", "shop", "cart", actor=actor) for actor in ["", "\0", 7]]
    assert {handle.start().code for handle in handles} == {"malformed"}


def test_history_is_deleted_with_its_draft(host):
    cart, day = host.cart(ttl=timedelta(days=1)), timedelta(days=1)
    paid(host.drafts().at("bo", "shop", "cart"))
    for delete in (cart.discard, lambda: erase_owner(host.admin, "ada")):
        in_review(cart)
        delete()
        assert host.sql("select distinct owner from trax_history") == [("bo",)]
    for delete in (lambda: purge_drafts(host.admin, idle_for=day), cart.load):
        in_review(cart)
        host.pass_time(2 * day)
        delete()
        assert host.sql("select * from trax_history") == []


def test_erasure_covers_a_person_as_an_actor(host):
    drafts = host.drafts(after_enter={Paid: print})
    paid(drafts.at("ada", "shop", "paid", actor="colleague-7"))
    pending = drafts.at("ada", "shop", "pending", actor="colleague-7")
    host.gateway.before.append(time_out)
    pending.send("Pay", token=in_review(pending).token)
    mine = drafts.at("ada", "shop", "paid")
    mine.advance("Restart")
    assert erase_owner(host.admin, "colleague-7").drafts == 0
    assert "colleague-7" not in host.everything()
    assert [(step.actor, step.input) for step in mine.history()] == [
        *[(None, None)] * 3,
        ("ada", {}),
    ]
    assert drafts.recover().completed == 1
    assert "colleague-7" not in host.everything()


def test_an_erased_owner_is_in_no_table_and_none_of_sqlites_files(sync_host, tmp_path):
    drafts = sync_host.drafts(after_enter={Paid: time_out})
    cart = drafts.at("private-owner", "shop", "cart")
    cart.start()
    cart.advance(Add(sku="private-sku", cents=1))
    cart.keep_form("Add", {"sku": "private-typing"})
    paid(cart)
    assert drafts.recover().failed == 1
    erase_owner(sync_host.admin, "private-owner")
    assert "private" not in sync_host.everything()
    assert (sync_host.jobs(), sync_host.sql("select * from effect_claim")) == ([], [])
    # Read by another process, since closing the file in this one would drop SQLite's locks.
    found = subprocess.run(["grep", "-rl", "private", tmp_path], capture_output=True)
    assert (found.returncode, found.stdout) == (1, b"")
