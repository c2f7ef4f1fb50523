"""Books inside an application: in its transactions, under asyncio, and behind its routes."""

import asyncio
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from types import SimpleNamespace

import psycopg
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from pydantic import Field

from tests.commits.harness import created, execute, in_processes, unproved
from tests.support.waiting import wait_for
from trax_sm import MachineBuilder, State, Trigger
from trax_sm.cli.commands.worker import worker
from trax_sm.commits import Act, SystemBuilder, inverse, parts
from trax_sm.persistence import AsyncDrafts, Declined, Drafts, open_async_store, open_store


class Show(Act):
    seats: int
    bookings: list["Booking"] = inverse("show")


class Booking(Act):
    show: Show
    guests: list["Guest"] = parts("booking")


class Guest(Act):
    booking: Booking = Field(init=False)
    friend_of: Booking | None = None


builder = SystemBuilder("theatre", [Show, Booking, Guest])
builder.never(Show, lambda show: len(show.bookings) > show.seats, "It is sold out.")
builder.effect(Booking)
theatre = unproved(builder)


class Choosing(State): ...


class Booked(State):
    show: str


class Book(Trigger):
    show: str


flow = MachineBuilder("booking", initial=Choosing(), committed=[Booked])
flow.on(Choosing, Book).to(Booked)
booking = flow.build()


def connect(url, isolation=None):
    if url.startswith("sqlite"):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///")))
    connection = psycopg.connect(url)
    connection.isolation_level = isolation
    return closing(connection)


def test_a_commit_lands_with_the_hosts_transaction_or_not_at_all(url, store):
    calls = []
    books = theatre.open(store, effects={Booking: calls.append})
    show = created(books.commit(Show(seats=1)), Show)
    with connect(url) as connection:
        joined = books.using(connection)
        for end in (connection.rollback, connection.commit):
            assert created(joined.commit(Booking(show=show)), Booking).show.seats == 1
            assert joined.commit(Booking(show=show)).message == "It is sold out."
            assert (joined.count(Booking), books.count(Booking)) == (1, 0)
            end()
        with pytest.raises(ValueError, match="drain makes its own transactions"):
            joined.drain()
    assert (books.count(Booking), calls) == (1, [])
    assert books.drain().fired == {"Booking": 1}


def test_submissions_and_plain_commits_never_both_take_the_last_seat(store):
    books = theatre.open(store)
    shows = [created(books.commit(Show(seats=1)), Show) for _ in range(6)]

    def record(entry):
        result = books.using(entry.connection).commit(Booking(show=entry.state.show))
        if not result.ok:
            raise Declined(result.message)

    drafts = Drafts(store, [booking], on_enter={Booked: record})

    def race(barrier):
        me, outcomes = barrier.wait(), []
        for show in shows:
            draft = drafts.at(f"user-{me}", "booking", show.id)
            draft.start()
            barrier.wait()
            result = draft.advance(Book(show=show.id)) if me else books.commit(Booking(show=show))
            outcomes.append("ok" if result.ok else result.message)
            assert me == 0 or draft.load().snapshot.state == ("Booked" if result.ok else "Choosing")
        return outcomes

    for outcomes in zip(*in_processes(4, race), strict=True):
        assert sorted(outcomes) == ["It is sold out."] * 3 + ["ok"]
    assert books.count(Booking) == len(shows)


def is_someone_waiting(store):
    return bool(execute(store, "select 1 from pg_locks where not granted"))


def test_a_plain_commit_waits_for_a_host_and_then_sees_its_records(postgres_url):
    with (
        open_store(postgres_url) as store,
        connect(postgres_url) as host,
        ThreadPoolExecutor() as pool,
    ):
        books = theatre.open(store)
        show = created(books.commit(Show(seats=1)), Show)
        assert books.using(host).commit(Booking(show=show)).ok
        plain = pool.submit(books.commit, Booking(show=show))
        wait_for(lambda: is_someone_waiting(store))
        host.commit()
        assert plain.result().message == "It is sold out."


def test_a_host_waits_for_a_plain_commit_and_then_sees_its_records(postgres_url):
    with (
        open_store(postgres_url) as store,
        connect(postgres_url) as host,
        ThreadPoolExecutor() as pool,
    ):
        books, other = theatre.open(store), theatre.open(store)
        show, hosted = created(books.commit(Show(seats=1)), Show), []

        def interrupt(_):
            hosted.append(pool.submit(other.using(host).commit, Booking(show=show)))
            wait_for(lambda: is_someone_waiting(store))

        books._runtime.arrange = interrupt
        assert books.commit(Booking(show=show)).ok
        assert hosted[0].result().message == "It is sold out."


@pytest.mark.parametrize("rival", ["plain", "hosted"])
@pytest.mark.parametrize("level", ["REPEATABLE_READ", "SERIALIZABLE"])
def test_a_host_with_an_older_snapshot_does_not_take_the_last_seat_again(
    postgres_url, level, rival
):
    with (
        open_store(postgres_url) as store,
        connect(postgres_url, psycopg.IsolationLevel[level]) as host,
        connect(postgres_url) as other,
    ):
        books = theatre.open(store)
        show = created(books.commit(Show(seats=1)), Show)
        host.execute("select 1")
        assert (books.using(other) if rival == "hosted" else books).commit(Booking(show=show)).ok
        other.commit()
        result = books.using(host).commit(Booking(show=show))
        host.rollback()
        if level == "REPEATABLE_READ":
            assert "This one is REPEATABLE READ" in result.message
        else:
            assert result.code == "unavailable"
            assert books.using(host).commit(Booking(show=show)).message == "It is sold out."


def test_async_books_do_what_sync_books_do(url):
    seen = []

    async def awaited(call):
        if call.attempt == 1:
            raise TimeoutError
        seen.append(await asyncio.to_thread(lambda: call.record.show.seats))
        return Guest(booking=call.record)

    def threaded(call):
        seen.append((threading.current_thread().name[:7], call.record.booking.show.seats))

    async def main():
        async with await open_async_store(url) as store:
            books = await theatre.open_async(store, effects={Booking: awaited, Guest: threaded})
            show = created(await books.commit(Show(seats=2)), Show)
            results = await asyncio.gather(*(books.commit(Booking(show=show)) for _ in range(3)))
            assert sorted(result.ok for result in results) == [False, True, True]
            first, second = await books.failures()
            assert first.message == "The handler raised TimeoutError."
            assert await books.dismiss(second)
            assert (await books.drain(early=True)).fired == {"Booking": 1, "Guest": 1}

            page = books.find(Booking, lambda each: each.show == show, limit=1)
            [found] = [each async for each in page]
            assert await books.get(Booking, found.id) == found and page.next
            assert await books.count(Booking) == await books.sum(Show, lambda s: s.seats) == 2
            assert await books.exists(Guest)
            sums = [books.sum(Show, lambda show: show.seats * n) for n in (1, 5)]  # noqa: B023
            assert await asyncio.gather(*sums) == [2, 10]
            with pytest.raises(RuntimeError, match=r"asyncio\.to_thread"):
                _ = found.show.seats

    asyncio.run(main())
    assert seen == [2, ("trax-sm", 2)]


def test_the_worker_runs_async_books(url, monkeypatch):
    calls, stores = [], []

    async def make():
        stores.append(await open_async_store(url))
        return await theatre.open_async(stores[0], effects={Booking: calls.append})

    with open_store(url) as store:
        books = theatre.open(store)
        books.commit(Booking(show=created(books.commit(Show(seats=1)), Show)))
    monkeypatch.setitem(sys.modules, "theatre_app", SimpleNamespace(make=make))
    monkeypatch.setattr(sys, "path", list(sys.path))
    worker("theatre_app:make", once=True)
    asyncio.run(stores[0].close())
    assert len(calls) == 1


def test_an_async_hook_commits_in_its_steps_transaction(url):
    async def main():
        async with await open_async_store(url) as store:
            books = await theatre.open_async(store)

            async def record(entry):
                result = await books.using(entry.connection).commit(Booking(show=entry.state.show))
                if not result.ok:
                    raise Declined(result.message)

            async def submit(owner):
                await (draft := drafts.at(owner, "booking", "1")).start()
                return await draft.advance(Book(show=show.id))

            drafts = AsyncDrafts(store, [booking], on_enter={Booked: record})
            show = created(await books.commit(Show(seats=1)), Show)
            results = await asyncio.gather(submit("user-1"), submit("user-2"))
            return sorted(each.ok for each in results), await books.count(Booking)

    assert asyncio.run(main()) == ([False, True], 1)


def test_an_act_is_a_requests_body():
    app = FastAPI()

    @app.post("/bookings")
    def book(act: Booking):
        result = books.commit(act)
        return [each.model_dump() for each in result.created] if result.ok else result.message

    with open_store("sqlite:///:memory:") as store, TestClient(app) as client:
        books = theatre.open(store)
        show = created(books.commit(Show(seats=9)), Show)

        def post(**body):
            return client.post("/bookings", json=body)

        [first] = post(show=show.id).json()
        second, guest = post(show=show.id, guests=[{"friend_of": first["id"]}]).json()
        assert guest == {"id": guest["id"], "booking": second["id"], "friend_of": first["id"]}
        assert post(show=first["id"]).json() == "show: There is no such Show."
        assert post(show={"seats": 5}).json() == "show: Give a stored Show."
        assert "Leave this out" in post(show=show.id, guests=[{"booking": first["id"]}]).json()
        for body in (
            {"show": 7},
            {},
            {"show": show.id, "id": "mine"},
            {"show": show.id, "self": 1},
        ):
            assert client.post("/bookings", json=body).status_code == 422
        assert Booking.model_validate_json(f'{{"show": "{show.id}"}}').show == show

    schemas = app.openapi()["components"]["schemas"]
    assert schemas["Booking"]["properties"]["show"]["type"] == "string"
    assert list(schemas["Guest"]["properties"]) == ["friend_of"]


@pytest.mark.parametrize("setting", ["extra_float_digits = 0", "DateStyle = 'SQL, DMY'"])
def test_values_read_back_whole_under_any_setting(postgres_url, setting, clock):
    class Reading(Act):
        value: float
        at: datetime

    with psycopg.connect(postgres_url) as owner:
        owner.execute(f"alter database {owner.info.dbname} set {setting}")
    with open_store(postgres_url) as store:
        books = unproved(SystemBuilder("meter", [Reading])).open(store)
        books.commit(Reading(value=0.1 + 0.2, at=clock()))
        assert [(each.value, each.at) for each in books.find(Reading)] == [(0.1 + 0.2, clock())]


def test_a_commit_replaces_a_connection_that_was_closed_while_idle(postgres_url):
    with open_store(postgres_url) as store, psycopg.connect(postgres_url) as admin:
        books = theatre.open(store)
        admin.execute(
            "select pg_terminate_backend(pid, 5000) from pg_stat_activity "
            "where datname = current_database() and pid <> pg_backend_pid()"
        )
        assert (books.commit(Show(seats=1)).ok, books.count(Show)) == (True, 1)
