"""Real processes that share nothing but the database."""

import os
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing
from datetime import date, timedelta

import pytest

from tests.commits.harness import count, in_processes, killed, recorded, unproved
from trax_sm.commits import Act, Shape, SystemBuilder, delete, every, inverse
from trax_sm.commits.runtime.jobs import JobRunner
from trax_sm.persistence import open_store


class Bid(Act, transient=True):
    key: str


class Outcome(Shape):
    key: str


class Duplicate(Shape):
    key: str


class Booking(Act):
    room: str
    day: date


class Signup(Act):
    welcomes: list["Welcome"] = inverse("signup")


class Welcome(Shape):
    signup: Signup


class Sent(Act):
    key: str


builder = SystemBuilder("desk", [Bid, Outcome, Duplicate, Booking, Signup, Welcome, Sent])
builder.never(
    Booking,
    lambda b: any(o != b and o.room == b.room and o.day == b.day for o in every(Booking)),
    "That slot is taken.",
)


def is_known(bid):
    return any(outcome.key == bid.key for outcome in every(Outcome))


@builder.when(Bid, lambda bid: not is_known(bid))
def accept(bid):
    Outcome(key=bid.key)


@builder.when(Bid, is_known)
def notice(bid):
    Duplicate(key=bid.key)


@builder.when(Signup, lambda signup: not signup.welcomes, after_commit=True)
def welcome(signup):
    Welcome(signup=signup)


desk = builder.build()


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def keys(books, shape):
    return sorted(record.key for record in books.find(shape))


def test_keys_k1_k1_k2_give_two_outcomes_and_one_notice(store):
    books = desk.open(store)
    assert all(books.commit(Bid(key=key)).ok for key in ("k1", "k1", "k2"))
    assert (keys(books, Outcome), keys(books, Duplicate)) == (["k1", "k2"], ["k1"])


def test_one_key_racing_from_two_processes_gives_one_outcome_and_one_notice(store):
    books, racing = desk.open(store), [f"k1-{round}" for round in range(10)]

    def race(barrier):
        return [(barrier.wait(), books.commit(Bid(key=key)).ok)[1] for key in racing]

    assert in_processes(2, race) == [[True] * 10] * 2
    books.commit(Bid(key="k2"))
    assert (keys(books, Outcome), keys(books, Duplicate)) == ([*racing, "k2"], racing)


def test_eight_processes_booking_one_slot_get_one_acceptance(url):
    def book(barrier):
        barrier.wait()
        with open_store(url) as store:
            books, outcomes = desk.open(store), []  # They also race to make the tables.
            for day in (1, 2, 3):
                barrier.wait()
                result = books.commit(Booking(room="A", day=date(2026, 1, day)))
                outcomes.append("ok" if result.ok else result.code)
            return outcomes

    rounds = zip(*in_processes(8, book), strict=True)
    assert [Counter(each) for each in rounds] == [{"ok": 1, "never": 7}] * 3
    with open_store(url) as store:
        assert count(desk.open(store), Booking) == 3


def test_processes_that_all_change_one_record_lose_no_update(store):
    class Tally(Act):
        total: int = 0

    class Add(Act, transient=True):
        tally: Tally

    builder = SystemBuilder("tally", [Tally, Add])

    @builder.when(Add)
    def add(act):
        act.tally.total += 1

    books = builder.build().open(store)
    [tally] = books.commit(Tally()).created

    def work(barrier):
        barrier.wait()
        return sum(books.commit(Add(tally=tally)).ok for _ in range(10))

    assert (in_processes(4, work), books.get(Tally, tally.id).total) == ([10] * 4, 40)


@pytest.mark.parametrize("interrupted", ["deletion", "reference"])
def test_a_deletion_that_crosses_a_new_reference_is_run_again(postgres_url, interrupted):
    class Room(Act): ...

    class Guest(Act):
        room: Room | None

    class Demolish(Act, transient=True):
        room: Room

    builder = SystemBuilder("inn", [Room, Guest, Demolish])
    builder.when(Demolish)(lambda act: delete(act.room))
    with open_store(postgres_url) as store:
        books, other = (unproved(builder).open(store) for _ in range(2))
        [room] = books.commit(Room()).created
        acts = {"deletion": Demolish(room=room), "reference": Guest(room=room)}
        first = acts.pop(interrupted)

        def interrupt(firings):
            if acts and not firings:  # All is read, and nothing is written.
                assert other.commit(acts.popitem()[1]).ok

        books._runtime.arrange = interrupt
        result = books.commit(first)
        expected = ("ok", [None]) if interrupted == "deletion" else ("malformed", [])
        assert ("ok" if result.ok else result.code, [g.room for g in books.find(Guest)]) == expected


def test_a_locked_sqlite_file_is_waited_for_once(tmp_path, monkeypatch):
    with open_store(f"sqlite:///{tmp_path / 'db'}", timeout=timedelta(seconds=0.01)) as store:
        books, queries = desk.open(store), recorded(monkeypatch)
        with closing(sqlite3.connect(tmp_path / "db")) as holder:
            holder.execute("begin immediate")
            assert (books.commit(Bid(key="k")).code, queries) == ("unavailable", ["begin"])


def test_a_process_killed_before_its_after_commit_rule_loses_nothing(store):
    books = desk.open(store)

    def commit_and_die():
        JobRunner.work = die
        books.commit(Signup())

    for _ in range(3):
        killed(commit_and_die)
    assert (count(books, Signup), count(books, Welcome)) == (3, 0)

    def drain(barrier):
        barrier.wait()
        return books.drain().fired["welcome"]

    assert sum(in_processes(2, drain)) == 3
    assert books.drain().fired == {}
    assert [len(signup.welcomes) for signup in books.find(Signup)] == [1, 1, 1]


@pytest.mark.parametrize("moment", ["during the effect", "before its act"])
def test_an_effect_cut_short_keeps_its_key_and_commits_its_act_once(store, tmp_path, moment):
    calls = tmp_path / "calls"

    def opened(then):
        def send(call):
            with calls.open("a") as file:
                print(call.key, file=file)
            then()
            return Sent(key=call.key)

        return desk.open(store, effects={Welcome: send}, lease=timedelta(seconds=0.2))

    def doom():
        if moment == "during the effect":
            die()
        doomed._runtime.transact = die

    doomed = opened(doom)
    killed(lambda: doomed.commit(Signup()))
    time.sleep(0.25)
    books = opened(lambda: None)
    assert books.drain().fired == {"Welcome": 1}
    assert books.drain().fired == {}
    given = calls.read_text().split()
    assert given == keys(books, Sent) * (2 if moment == "during the effect" else 1)
    assert count(books, Sent) == 1
