"""Connections to Postgres that go silent, break, grow old, or have unusual settings."""

from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.persistence.harness import Host
from tests.support.postgres import ThrowawayPostgres, find_binaries
from tests.support.proxies import Network, pgbouncer, url_with
from tests.support.waiting import wait_for
from trax_sm.persistence import StoreError
from trax_sm.persistence.database import connections
from trax_sm.persistence.database.joined import AsyncJoinedRunner, JoinedRunner
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.database.steps import DatabaseError, ReadOnly, patiently
from trax_sm.persistence.database.transactions import transaction
from trax_sm.persistence.store import runner_of

BRIEFLY = timedelta(milliseconds=500)
INSERT = "insert into tally values (1)"
COUNT = "select count(*) from tally"
BACKEND = "select pg_backend_pid()"
OTHERS = "from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"


def alone(text):
    return (yield Statement(text)())


def in_transaction(text):
    return transaction(lambda: alone(text))


writes = pytest.mark.parametrize("write", [alone, in_transaction])
routes = pytest.mark.parametrize("pooled", [False, True], ids=["direct", "pgbouncer"])


@pytest.fixture(params=["sync", "async"])
def host(request, postgres_url):
    with Host(postgres_url, request.param == "async") as host:
        host.sql("create table tally (n integer)")
        yield host


def run(host, store, operation):
    return host.wait(runner_of(store).run(operation))


def route(host, url, pooled):
    return host.enter_context(pgbouncer(url)) if pooled else url


def configure(host, setting):
    host.sql(f"alter database {conninfo_to_dict(host.url)['dbname']} {setting}")


@routes
def test_a_call_on_a_silent_database_is_unavailable(host, pooled):
    network = host.enter_context(Network(host.url))
    cart = host.cart(store=host.open(route(host, network.url, pooled), statement_timeout=BRIEFLY))
    assert cart.start().ok
    network.is_silent = True
    assert cart.load().code == "unavailable"
    network.is_silent = False
    assert cart.load().ok


def test_connecting_to_a_silent_database_fails_and_the_store_recovers(host):
    network = host.enter_context(Network(host.url))
    store = host.open(network.url, timeout=BRIEFLY, statement_timeout=BRIEFLY)
    network.is_silent = True
    with pytest.raises(DatabaseError, match=r"did not answer in 0\.5 seconds"):
        run(host, store, in_transaction(INSERT))
    with pytest.raises(DatabaseError, match="ConnectionTimeout"):
        run(host, store, alone(COUNT))
    network.is_silent = False
    assert run(host, store, alone(COUNT)) == [(0,)]


@routes
def test_a_statement_that_is_given_up_on_does_not_stay_on_the_server(host, pooled):
    store = host.open(route(host, host.url, pooled), statement_timeout=BRIEFLY)
    with psycopg.connect(host.url) as blocker:
        blocker.execute("lock table tally")
        with pytest.raises(DatabaseError, match="did not answer"):
            run(host, store, alone(INSERT))
        wait_for(lambda: not host.sql(f"select 1 {OTHERS} and wait_event_type = 'Lock'"))
    assert run(host, store, alone(COUNT)) == [(0,)]


@writes
def test_only_patient_work_outlasts_the_statement_timeout(host, write):
    store, slow = host.open(host.url, statement_timeout=BRIEFLY), "select 1 from pg_sleep(1)"
    assert run(host, store, patiently(write(slow))) == [(1,)]
    with pytest.raises(DatabaseError, match="DivisionByZero"):
        run(host, store, patiently(write("select 1 / 0")))
    with pytest.raises(DatabaseError, match="did not answer"):
        run(host, store, write(slow))


@writes
def test_a_connection_closed_while_idle_is_replaced(host, write):
    host.sql(f"select pg_terminate_backend(pid, 5000) {OTHERS}")
    run(host, host.store, write(INSERT))
    assert host.sql(COUNT) == [(1,)]


@writes
def test_a_connection_that_a_firewall_forgot_is_replaced(host, write, monkeypatch):
    network = host.enter_context(Network(host.url))
    store = host.open(network.url)
    network.forget_connections()
    assert run(host, store, alone(COUNT)) == [(0,)]
    monkeypatch.setattr(connections, "TRUSTED_FOR", 0)
    network.forget_connections()
    run(host, store, write(INSERT))
    assert host.sql(COUNT) == [(1,)]


def test_a_write_whose_connection_breaks_is_not_sent_again(host):
    network = host.enter_context(Network(host.url))
    store = host.open(url_with(network.url, sslmode="disable"))
    network.cuts_after = INSERT.encode()
    with pytest.raises(DatabaseError):
        run(host, store, alone(INSERT))
    wait_for(lambda: host.sql(COUNT) != [(0,)])
    assert host.sql(COUNT) == [(1,)]


@writes
def test_a_connection_that_is_read_only_is_replaced(host, write):
    configure(host, "set default_transaction_read_only = on")
    store = host.open(host.url)
    with pytest.raises(ReadOnly):
        run(host, store, write(INSERT))
    assert run(host, store, alone(COUNT)) == [(0,)]
    configure(host, "reset default_transaction_read_only")
    run(host, store, write(INSERT))
    assert host.sql(COUNT) == [(1,)]


def test_of_several_hosts_the_one_that_can_write_is_chosen():
    if not find_binaries():
        pytest.skip("two servers need Postgres's local binaries")
    with ExitStack() as stack:
        standby, primary = (stack.enter_context(ThrowawayPostgres()) for _ in range(2))
        with psycopg.connect(standby.url) as connection:
            connection.execute("alter database postgres set default_transaction_read_only = on")
        with pytest.raises(StoreError, match="read-only"):
            Host(standby.url)
        both = f"postgresql://postgres@127.0.0.1:{standby.port},127.0.0.1:{primary.port}/postgres"
        assert stack.enter_context(Host(both)).cart().start().ok


def test_a_connection_is_kept_until_it_is_old(host, monkeypatch):
    first = run(host, host.store, alone(BACKEND))
    monkeypatch.setattr(connections, "TRUSTED_FOR", 0)
    assert run(host, host.store, in_transaction(BACKEND)) == first
    monkeypatch.setattr(connections, "MAX_AGE", 0)
    assert run(host, host.store, alone(BACKEND)) != first


@pytest.mark.parametrize("way", ["direct", "pgbouncer", "using"])
def test_reads_do_not_depend_on_how_the_server_prints_values(host, way):
    configure(host, "set DateStyle = 'SQL, DMY'")
    configure(host, "set extra_float_digits = 0")
    if way == "using":
        kind = psycopg.AsyncConnection if host.is_async else psycopg.Connection
        connection = host.wait(kind.connect(host.url))
        host.callback(lambda: host.wait(connection.close()))
        runner = (AsyncJoinedRunner if host.is_async else JoinedRunner)(connection)
    else:
        runner = runner_of(host.open(route(host, host.url, way == "pgbouncer")))
    read = "select 0.1::float8 + 0.2, date '2030-01-02', timestamptz '2030-01-02 03:04Z'"
    assert host.wait(runner.run(alone(read))) == [
        (0.1 + 0.2, date(2030, 1, 2), datetime(2030, 1, 2, 3, 4, tzinfo=UTC))
    ]
