"""The layer under drafts: statements, runners and transactions."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.persistence.flows import Add, in_review, paid
from tests.persistence.harness import execute
from trax_sm.persistence import open_store
from trax_sm.persistence.database.statements import Statement, Statements, chain
from trax_sm.persistence.database.steps import Contention, DatabaseError
from trax_sm.persistence.database.transactions import transaction, transaction_from
from trax_sm.persistence.store import runner_of

COUNT = Statement("select count(*) from tally")
INSERT = Statement("insert into tally values (:n)")


def test_quoted_text_is_never_taken_for_syntax(sync_host):
    text = """select ':a;{now}--''', :b || :b as "c:d;" -- :e ;"""
    assert sync_host.sql(text, b="x") == [(":a;{now}--'", "xx")]
    with pytest.raises(AttributeError, match="No statement is named typo"):
        Statements("drafts.sql").typo  # noqa: B018


@pytest.fixture
def store(database_url):
    with open_store(database_url) as store:
        execute(store, "create table tally (n integer check (n >= 0))")
        yield store


def test_a_chain_lands_whole_or_not_at_all(store):
    text = "insert into tally select 1 where :first returning 1;"
    text += "insert into tally select :n where {chained} returning n"
    assert execute(store, text, first=False, n=2) == []
    with pytest.raises(DatabaseError):
        execute(store, text, first=True, n=-1)
    assert execute(store, text, first=True, n=2) == [(2,)]
    assert execute(store, "select n from tally order by n") == [(1,), (2,)]


def test_a_chain_goes_on_only_past_gates_that_give_a_row(store):
    gate = Statement("select 1 where :is_open and {chained}")
    insert = Statement("insert into tally select :n where {chained}")
    for is_open in (False, True):
        links = [insert(n=1), gate(is_open=is_open), insert(), insert(), gate()]
        assert runner_of(store).database.execute(chain(*links)) == [(1,)] * is_open
    assert execute(store, "select count(*) from tally") == [(4,)]


@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_a_transaction_that_raises_keeps_nothing(store, failure):
    def body():
        yield INSERT(n=1)
        raise failure

    with pytest.raises(failure):
        runner_of(store).run(transaction(body))
    assert execute(store, "select * from tally") == []


def test_serializable_transactions_that_collide_are_run_again(store):
    begin = Statement("begin isolation level serializable", "begin immediate")
    both_have_read = threading.Barrier(2 if store.dialect == "postgres" else 1, timeout=30)

    def append_count(_):
        waits = [both_have_read]

        def body():
            [(count,)] = yield COUNT()
            if waits:
                waits.pop().wait()
            yield INSERT(n=count)

        runner_of(store).run(transaction_from(begin, lambda _: body(), attempts=10))

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(append_count, range(2)))
    assert execute(store, "select n from tally order by n") == [(0,), (1,)]


def test_the_retries_of_a_transaction_are_bounded(host):
    runs = []

    def body():
        runs.append((yield Statement("select 1")()))
        raise Contention

    with pytest.raises(Contention):
        host.wait(runner_of(host.store).run(transaction(body, attempts=3)))
    assert len(runs) == 3


def test_advance_is_two_statements_and_an_effect_is_two_writes(sync_host, monkeypatch):
    cart, database, seen = sync_host.cart(), runner_of(sync_host.store).database, []
    paid(sync_host.drafts().at("ada", "shop", "first"))  # The first send also stores the IR.
    in_review(cart)
    run = database.execute
    monkeypatch.setattr(database, "execute", lambda query: seen.append(query) or run(query))
    token = cart.advance(Add(sku="pen", cents=1), request_id="r").token
    cart.send("Pay", token=token)
    sync_host.run_once("letter", str)
    is_write = [not query.statement.reads_only for query in seen]
    assert is_write == [*(False, True), *(False, True, True), *(True, True)]


def test_yielding_an_operation_in_place_of_a_step_is_an_error(host):
    def forgetful():
        yield transaction(forgetful)

    with pytest.raises(TypeError, match="with `yield from`"):
        host.wait(runner_of(host.store).run(forgetful()))
