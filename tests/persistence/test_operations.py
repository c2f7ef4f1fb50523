"""The operator's calls: inspecting, upgrading, purging and erasing drafts."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.persistence.flows import (
    Add,
    Pay,
    build_shop,
    in_review,
    left_pending,
    paid,
    shop,
    shop_v2,
    time_out,
)
from trax_sm.persistence import (
    Declined,
    draft_stats,
    erase_owner,
    list_effects,
    purge_drafts,
    resolve_effect,
    show_draft,
    upgrade_drafts,
)
from trax_sm.persistence.drafts import listing
from trax_sm.persistence.operations import retention
from trax_sm.persistence.operations.inspection import DraftCount
from trax_sm.persistence.operations.retention import Removed

DAY = timedelta(days=1)
market = build_shop("market")


@pytest.fixture
def host(sync_host):
    return sync_host


def at(host, id, owner="ada", machine="shop"):
    return host.drafts(shop, market).at(owner, machine, id)


def versions(host):
    return dict(host.sql("select id, version from snapshot_draft"))


def test_stats_count_by_machine_version_and_state(host):
    at(host, "1", machine="market").start()
    in_review(at(host, "1"))
    left_pending(host)
    host.drafts(shop_v2).at("bo", "shop", "1").start()
    assert draft_stats(host.store) == [
        DraftCount("market", 1, "Cart", 1, 0),
        DraftCount("shop", 1, "Review", 2, 1),
        DraftCount("shop", 2, "Cart", 1, 0),
    ]


def test_show_gives_the_row_as_it_is_stored(host, cart):
    in_review(cart)
    cart.keep_form("Add", {"sku": "p"})
    key, draft = left_pending(host, "other"), cart.load()
    shown = show_draft(host.store, "ada", "shop", "cart")
    assert (shown.snapshot, shown.token, shown.forms) == (draft.snapshot, draft.token, draft.forms)
    assert abs(shown.updated_at - datetime.now(UTC)) < timedelta(minutes=10)
    assert show_draft(host.store, "ada", "shop", "other").pending == key
    assert show_draft(host.store, "bo", "shop", "cart") is None
    with pytest.raises(ValueError, match="owner"):
        show_draft(host.store, "\0", "shop", "cart")


def test_upgrade_rewrites_old_rows_and_leaves_tokens_and_idle_time_alone(host):
    for owner, id in ["a1", "a2", "b3", "c4", "c5"]:
        in_review(at(host, id, owner))
    at(host, "6", "b", "market").start()
    unchanged = "select id, state, token, updated_at from snapshot_draft order by id"
    before, seen = host.sql(unchanged), []
    loaded = host.drafts(shop_v2).list("a", "shop")
    report = upgrade_drafts(
        host.store, [shop_v2], batch_size=2, on_progress=lambda so_far: seen.append(so_far.upgraded)
    )
    assert (report.total, report.upgraded, seen) == (5, 5, [2, 4, 5])
    assert versions(host) == {"1": 2, "2": 2, "3": 2, "4": 2, "5": 2, "6": 1}
    assert (host.sql(unchanged), host.drafts(shop_v2).list("a", "shop")) == (before, loaded)
    with pytest.raises(ValueError, match="batch_size"):
        upgrade_drafts(host.store, [shop_v2], batch_size=0)


def test_an_interrupted_upgrade_resumes(host):
    for id in "123":
        at(host, id).start()

    def interrupt(report):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        upgrade_drafts(host.store, [shop_v2], batch_size=2, on_progress=interrupt)
    assert upgrade_drafts(host.store, [shop_v2]).upgraded == 1
    assert set(versions(host).values()) == {2}


def test_a_batch_of_large_drafts_is_cut_short(host, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_CHARACTERS", 1500)
    for id in "123":
        at(host, id).start()
        at(host, id).advance(Add(sku="x" * 1000, cents=1))
    seen = []
    upgrade_drafts(host.store, [shop_v2], on_progress=lambda so_far: seen.append(so_far.upgraded))
    assert seen == [2, 3]


def test_a_dry_run_lists_the_rows_that_would_fail_and_writes_nothing(host):
    for id in "123":
        at(host, id).start()
    host.sql("""update snapshot_draft set context = '{"lines": 1}' where id <> '2' """)
    before, failures = host.rows(), []
    report = upgrade_drafts(host.store, [shop_v2], dry_run=True, on_failure=failures.append)
    assert [(f.id, f.rejected.code) for f in failures] == [(id, "invalid-context") for id in "13"]
    assert (report.upgraded, report.failed) == (1, 2)
    assert host.rows() == before
    assert upgrade_drafts(host.store, [shop_v2]) == report
    assert versions(host) == {"1": 1, "2": 2, "3": 1}


def test_upgrade_skips_pending_rows_and_loses_to_live_writes(host):
    left_pending(host, "pending")
    at(host, "edited").start()
    token = in_review(at(host, "sent")).token
    at(host, "z").start()
    host.sql("""update snapshot_draft set context = '{"lines": 1}' where id = 'z' """)

    def write_between_the_read_and_the_write(failure):
        at(host, "edited").advance(Add(sku="pen", cents=150))
        host.gateway.after.append(time_out)
        at(host, "sent").send("Pay", token=token)

    report = upgrade_drafts(host.store, [shop_v2], on_failure=write_between_the_read_and_the_write)
    assert (report.upgraded, report.skipped, set(versions(host).values())) == (0, 3, {1})
    assert at(host, "edited").load().snapshot.context["total_cents"] == 150


def test_purge_deletes_idle_drafts_and_old_settled_claims_but_nothing_pending(host, monkeypatch):
    monkeypatch.setattr(retention, "BATCH_SIZE", 2)
    for id in "135":
        paid(at(host, id))
    paid(at(host, "7", machine="market"))
    left_pending(host, "4")
    host.run_once("old", str)
    host.pass_time(2 * DAY)
    paid(at(host, "2"))
    both = {"idle_for": DAY, "settled_for": DAY}
    assert purge_drafts(host.store) == Removed(0, 0)
    assert purge_drafts(host.store, **both, machine="market") == Removed(1, 1)
    assert purge_drafts(host.store, **both) == Removed(3, 4)
    assert (versions(host).keys(), len(host.sql("select 1 from effect_claim"))) == ({"2", "4"}, 2)


def test_erase_removes_one_owner_but_never_an_unsettled_effect(host):
    paid(at(host, "1"))
    paid(at(host, "2"))
    paid(at(host, "3", machine="market"))
    paid(at(host, "4", owner="bo"))
    key = left_pending(host)
    assert erase_owner(host.store, "ada", machine="shop", id="1") == Removed(1, 1)
    assert erase_owner(host.store, "ada") == Removed(2, 2, [key])
    host.drafts().recover()
    assert erase_owner(host.store, "ada") == Removed(1, 1)
    assert not re.search(r"\bada\b", host.everything())  # A random key may hold those letters.
    assert at(host, "4", owner="bo").load().ok
    with pytest.raises(ValueError, match="owner"):
        erase_owner(host.store, None)


def test_an_operator_gives_an_effect_its_result(host, cart):
    key = left_pending(host)
    token = cart.load().token
    [effect] = list_effects(host.store)
    assert (effect.key, effect.status, effect.effect, effect.id) == (
        key,
        "waiting",
        "charge",
        "cart",
    )
    assert effect.reason == "The handler raised TimeoutError."
    assert resolve_effect(host.store, key, {"receipt": 7}, [shop]).code == "guard-failed"
    assert list_effects(host.store) == [effect]
    assert resolve_effect(host.store, key, Pay(receipt="by hand")) is None
    assert cart.send("Pay", token=token).snapshot.context["receipt"] == "by hand"
    assert resolve_effect(host.store, key, Declined()).code == "conflict"
    assert resolve_effect(host.store, "unknown", Declined()).code == "not-found"


def test_an_operator_declares_an_effect_declined(host, cart):
    key = left_pending(host)
    token = cart.load().token
    assert resolve_effect(host.store, key, Declined("Try another card.")) is None
    declined = cart.send("Pay", token=token)
    assert (declined.message, declined.current.pending) == ("Try another card.", False)


def test_an_operator_cannot_resolve_an_effect_that_is_running(host, cart):
    refused = []
    host.gateway.after.append(
        lambda call: refused.append(resolve_effect(host.store, call.key, Declined()))
    )
    paid(cart)
    assert refused[0].code == "effect-in-progress"


def test_an_operator_resolves_a_run_once_action(host):
    for intent, outcome in [("sent", {"id": 7}), ("unsent", Declined("No address."))]:
        host.run_once(intent, time_out)
        assert resolve_effect(host.store, list_effects(host.store)[0].key, outcome) is None
    assert host.run_once("sent", str).value == {"id": 7}
    assert host.run_once("unsent", str).message == "No address."
