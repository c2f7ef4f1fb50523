"""Searching across owners, and the bounds on a page and on an owner's drafts."""

from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from tests.persistence.flows import Review, build_shop, in_review, shop, shop_v2
from tests.persistence.harness import Host, outcome
from trax_sm.persistence.drafts import listing, rows

DAY = timedelta(days=1)


def found(page):
    return [(draft.owner, draft.id) for draft in page]


def test_search_reads_across_owners_by_state_and_idle_time(host):
    drafts = host.drafts(shop, build_shop("market"))
    drafts.at("cy", "shop", "1").start()
    old = in_review(drafts.at("bo", "shop", "1"))
    in_review(drafts.at("bo", "market", "1"))
    host.pass_time(2 * DAY)
    in_review(drafts.at("ada", "shop", "1"))
    assert found(drafts.search("shop")) == [("cy", "1"), ("ada", "1"), ("bo", "1")]
    assert found(drafts.search("shop", state=Review)) == [("ada", "1"), ("bo", "1")]
    assert found(drafts.search("shop", idle_for=DAY)) == [("cy", "1"), ("bo", "1")]
    [idle] = drafts.search("shop", state="Review", idle_for=DAY)
    assert (idle.snapshot, idle.token) == (old.snapshot, old.token)
    assert DAY < datetime.now(UTC) - idle.updated_at < 3 * DAY
    assert found(host.drafts(ttl=DAY).search("shop")) == [("ada", "1")]


@pytest.mark.parametrize("state", [None, "Cart"])
def test_search_comes_in_pages_and_names_what_it_cannot_read(host, state):
    keys = [(owner, id) for owner in ("Z", "a", "é") for id in "12"]
    for owner, id in keys:
        host.drafts().at(owner, "shop", id).start()
    host.drafts(shop_v2).at("ü", "shop", "1").start()
    pages = [host.drafts().search("shop", state=state, limit=3)]
    while pages[-1].next:
        pages.append(host.drafts().search("shop", state=state, limit=3, after=pages[-1].next))
    assert [found(page) for page in pages] == [keys[:3], keys[3:], []]
    assert pages[-1].unreadable["ü", "1"].code == "version-mismatch"


def test_a_search_that_makes_no_sense_is_refused(host):
    search = host.drafts().search
    assert (search("other").code, search("shop", state="Gone").code) == (
        "unknown-machine",
        "unknown-state",
    )
    wrong = [{"limit": 0}, {"idle_for": 5}, {"after": "é"}, {"after": "WzEsMiwzXQ=="}, {"after": 7}]
    assert {search("shop", **options).code for options in wrong} == {"malformed"}


@pytest.mark.parametrize("name", ["search_state", "search_machine"])
def test_search_reads_its_index_in_order(postgres_url, name):
    with Host(postgres_url) as host, psycopg.connect(postgres_url, autocommit=True) as connection:
        host.sql(
            "insert into snapshot_draft"
            " (owner, machine, id, version, state, context, token, updated_at)"
            " select n, 'shop', '1', 1, 'S' || n % 9, '{}', 't', now() - interval '1 day'"
            " from generate_series(1, 20000) as n"
        )
        connection.execute("analyze snapshot_draft")
        statement = getattr(rows.sql, name)
        values = {"machine": "shop", "state": "S3", "owner": "5", "id": "1", "idle": 60.0}
        values |= {"version": 1, "ttl": None, "limit": 100}
        arguments = [values[each] for each in statement.order]
        plan = str(
            list(psycopg.RawCursor(connection).execute(f"explain {statement.postgres}", arguments))
        )
    assert "Index Scan using snapshot_draft_state" in plan
    assert "Sort" not in plan


def test_a_page_ends_once_it_has_passed_its_size(host, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_CHARACTERS", 1500)
    drafts = host.drafts()
    for id in "12345":
        drafts.at("ada", "shop", id).start()
        drafts.at("ada", "shop", id).keep_form("Add", "x" * 1000)
    page = drafts.list("ada", "shop", limit=100, after="1")
    assert ([draft.id for draft in page], page.next) == (["2", "3"], "3")
    assert len(drafts.search("shop")) == 2
    assert [draft.id for draft in drafts.list("ada", "shop")] == list("12345")


def test_an_owner_has_at_most_max_drafts_of_a_machine(host):
    drafts, wire = host.drafts(max_drafts=2), shop.serialize(shop.initial())
    started = [outcome(drafts.at("ada", "shop", id).start()) for id in "1231"]
    assert started == ["ok", "ok", "too-large", "ok"]
    assert drafts.at("ada", "shop", "3").save(wire).code == "too-large"
    assert drafts.at("bo", "shop", "3").start().ok
    drafts.at("ada", "shop", "1").discard()
    assert drafts.at("ada", "shop", "3").start().ok


def test_drafts_that_have_expired_do_not_count_towards_max_drafts(host):
    drafts = host.drafts(max_drafts=1, ttl=DAY)
    assert [outcome(drafts.at("ada", "shop", id).start()) for id in "12"] == ["ok", "too-large"]
    host.pass_time(2 * DAY)
    assert drafts.at("ada", "shop", "2").start().ok
