"""Questions about 100,000 members among 200,000 records, against SQL on the bare driver."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from benchmarks.commits import Lender
from benchmarks.results import Overhead, Result
from benchmarks.timing import Contender, undisturbed
from examples.lending.system import waiting
from tests.support.postgres import ThrowawayPostgres, fresh_database
from trax_sm.commits import Books
from trax_sm.persistence import open_store

MEMBERS = 100_000
TARGET = 3

_MEMBERS = "from lending_application where status = 'waiting'"


def questions() -> Iterator[Result]:
    for database in ("SQLite", "Postgres"):
        with _filled(database) as (books, connection):
            for measure, ours, sql in _questions(books):

                def by_hand(sql: str = sql) -> object:
                    return [first for first, *_ in connection.execute(sql).fetchall()]

                answer = by_hand()
                contenders = Contender(ours, answer), Contender(by_hand, answer)
                mine, theirs = undisturbed(*contenders, rounds=3)
                yield Overhead(f"{measure}, {database}", mine, "SQL by hand", theirs, TARGET)


def _questions(books: Books) -> Iterator[tuple[str, Callable[[], object], str]]:
    yield "Counting 100,000 members", lambda: [books.count(waiting)], f"select count(*) {_MEMBERS}"
    yield (
        "Their sum",
        lambda: [books.sum(waiting, lambda each: each.amount_cents)],
        f"select sum(amount_cents) {_MEMBERS}",
    )
    yield (
        "Their 20 largest",
        lambda: [each.id for each in books.find(waiting, order_by="-amount_cents", limit=20)],
        f"select * {_MEMBERS} order by amount_cents desc, _order limit 20",
    )


@contextmanager
def _filled(database: str) -> Iterator[tuple[Books, Any]]:
    with ExitStack() as stack:
        connection: Any
        if database == "Postgres":
            url = stack.enter_context(fresh_database(stack.enter_context(ThrowawayPostgres()).url))
            connection = psycopg.connect(url, autocommit=True)
        else:
            path = f"{stack.enter_context(TemporaryDirectory())}/books.db"
            url, connection = f"sqlite:///{path}", sqlite3.connect(path)
        stack.enter_context(closing(connection))
        store = stack.enter_context(open_store(url, statement_timeout=timedelta(minutes=5)))
        lender = Lender(store, records=5)
        lender.add_applications(1, MEMBERS - 1, "approved")
        lender.add_applications(MEMBERS, MEMBERS, "waiting")
        lender.run("update lending_application set amount_cents = 1000 + _order * 7919 % 100003")
        if database == "Postgres":
            lender.run("vacuum analyze")  # As its autovacuum would.
        yield lender.books, connection
