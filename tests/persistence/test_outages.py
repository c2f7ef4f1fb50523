"""The database fails, or sits behind a pooler."""

import logging
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest

from tests.persistence.flows import Add, in_review, paid
from tests.persistence.harness import Host, execute, outcome
from tests.support import postgres
from tests.support.proxies import pgbouncer
from tests.support.waiting import wait_for
from trax_sm.persistence.database.statements import Query
from trax_sm.persistence.database.steps import DatabaseError
from trax_sm.persistence.store import runner_of

BOOK = Add(sku="book", cents=1000)
BRIEFLY = timedelta(milliseconds=50)
BLOCKED = (
    "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"
)
modes = pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])


def lose_replies(monkeypatch, host, name, count=1):
    """Let the next runs of a statement commit, and then fail as a cut connection does."""
    runner, lost = runner_of(host.store), []
    perform = runner.perform

    def answer(step, rows):
        if isinstance(step, Query) and name in step.statement.name.split() and len(lost) < count:
            lost.append(step)
            raise DatabaseError("the reply was lost")
        return rows

    async def perform_async(step):
        return answer(step, await perform(step))

    lossy = perform_async if host.is_async else lambda step: answer(step, perform(step))
    monkeypatch.setattr(runner, "perform", lossy)
    return lost


@pytest.mark.parametrize(("guard", "answer"), [("token", "conflict"), ("request_id", "ok")])
def test_a_write_whose_reply_is_lost_is_not_applied_twice(host, cart, monkeypatch, guard, answer):
    options = {guard: cart.start().token}
    lose_replies(monkeypatch, host, "update_draft")
    assert cart.advance(BOOK, **options).code == "unavailable"
    assert outcome(cart.advance(BOOK, **options)) == answer
    assert cart.load().snapshot.context["total_cents"] == 1000


def test_a_send_finds_out_by_itself_that_its_outcome_was_recorded(host, cart, monkeypatch):
    lost = lose_replies(monkeypatch, host, "settle")
    assert paid(cart) == cart.load()
    assert (len(lost), len(host.gateway.calls)) == (1, 1)


def test_a_renewal_that_fails_is_logged_and_the_handler_runs_on(host, monkeypatch, caplog):
    lost = lose_replies(monkeypatch, host, "renew", count=2)
    host.gateway.after.append(lambda call: wait_for(lambda: len(lost) == 2))
    paid(host.cart(lease=timedelta(milliseconds=30)))
    assert "was not renewed" in caplog.text


@pytest.fixture(scope="module")
def own_server():
    if not postgres.find_binaries():
        pytest.skip("a restart needs Postgres's local binaries")
    with postgres.ThrowawayPostgres() as server:
        yield server


@modes
def test_while_postgres_is_down_calls_are_unavailable_and_then_they_work(own_server, is_async):
    with postgres.fresh_database(own_server.url) as url, Host(url, is_async) as host:
        cart = host.cart()
        token = in_review(cart).token
        host.gateway.after.append(lambda call: own_server.crash())
        try:
            results = [cart.send("Pay", token=token), cart.load(), cart.advance(BOOK)]
            results += [host.drafts().recover(), host.run_once("letter", str)]
        finally:
            own_server.start()
        assert [result.code for result in results] == ["unavailable"] * 5
        assert cart.load().pending
        host.rows()
        host.pass_time(timedelta(minutes=6))
        assert cart.send("Pay", token=token).snapshot.state == "Paid"
        assert host.gateway.amounts == [1000]


@modes
def test_a_call_that_finds_no_free_connection_is_unavailable(postgres_url, is_async):
    with Host(postgres_url, is_async) as host, ThreadPoolExecutor(1) as threads:
        cart = host.cart(store=host.open(postgres_url, pool_size=1, timeout=BRIEFLY))
        with psycopg.connect(postgres_url) as blocker:
            blocker.execute("lock table snapshot_draft")
            blocked = threads.submit(cart.start)
            wait_for(lambda: host.sql(BLOCKED))
            assert cart.load().code == "unavailable"
        assert blocked.result() == cart.load()


@modes
def test_a_locked_sqlite_file_is_unavailable_until_it_is_free(tmp_path, is_async):
    with Host(f"sqlite:///{tmp_path}/trax.db", is_async) as host:
        cart = host.cart(store=host.open(host.url, timeout=BRIEFLY))
        with closing(sqlite3.connect(tmp_path / "trax.db")) as blocker:
            blocker.execute("begin immediate")
            assert cart.start().code == "unavailable"
        assert cart.start().ok


def test_the_log_never_holds_a_contexts_values(postgres_url, caplog):
    caplog.set_level(logging.DEBUG, "trax_sm")
    with Host(postgres_url) as host:
        cart = host.cart()
        cart.start()
        host.sql("alter table snapshot_draft add check (state = 'Cart')")
        cart.advance(Add(sku="private", cents=1))
        assert cart.advance("Next").code == "unavailable"
    assert "CheckViolation" in caplog.text
    assert "private" not in caplog.text


@pytest.fixture
def pooled_url(postgres_url):
    with pgbouncer(postgres_url) as url:
        yield url


@modes
def test_pgbouncer_in_transaction_mode_gives_no_errors(pooled_url, is_async, caplog):
    with Host(pooled_url, is_async) as host, ThreadPoolExecutor(6) as threads:
        drafts = host.drafts()
        orders = list(threads.map(lambda id: paid(drafts.at("ada", "shop", str(id))), range(24)))
        assert (len(orders), len(host.gateway.charges), caplog.text) == (24, 24, "")


def test_with_no_pooler_statements_are_prepared(postgres_url):
    with Host(postgres_url) as host:
        in_review(host.cart())
        prepared = execute(host.store, "select statement from pg_prepared_statements")
    assert any("update snapshot_draft" in text for (text,) in prepared)


@modes
def test_a_lost_race_is_a_conflict_where_the_default_isolation_is_raised(postgres_url, is_async):
    strict = f"{postgres_url}&options=-c%20default_transaction_isolation%3Dserializable"
    with Host(strict, is_async) as host, ThreadPoolExecutor(1) as threads:
        cart = host.cart()
        token = cart.start().token
        with psycopg.connect(postgres_url) as winner:
            winner.execute("update snapshot_draft set token = 'newer'")
            loser = threads.submit(cart.advance, BOOK, token=token)
            wait_for(lambda: host.sql(BLOCKED))
        assert loser.result().code == "conflict"
