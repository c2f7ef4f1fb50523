"""Schedules that have times, and that the worker ticks."""

import os
import signal
from contextlib import nullcontext
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.commits.harness import in_processes, killed, unproved
from trax_sm import DefinitionError
from trax_sm.commits import Act, Shape, SystemBuilder, parts
from trax_sm.commits.runtime import search
from trax_sm.commits.timetables import timetable_of

LONDON = ZoneInfo("Europe/London")


class Batch(Act):
    meters: list["Meter"] = parts("batch")


class Meter(Shape):
    batch: Batch
    first: int = 0
    second: int = 0


def metering(**times):
    """Its rules fire at every tick, so a tick that is repeated or lost shows in the counts."""
    builder = SystemBuilder("metering", [Batch, Meter], zone=LONDON)
    if times:
        builder.schedule("daily", **times)

    @builder.when(Meter, on="daily")
    def count_first(meter):
        meter.first += 1

    @builder.when(Meter, on="daily")
    def count_second(meter):
        meter.second += 1

    return unproved(builder)


def opened(store, clock, meters=1, **times):
    books = metering(**times or {"at": time(2)}).open(store, clock)
    assert books.commit(Batch(meters=[Meter()] * meters)).ok
    return books


def counts(books):
    return {count for meter in books.find(Meter) for count in (meter.first, meter.second)}


@pytest.mark.parametrize(
    ("times", "start", "expected"),
    [
        ({"at": time(1, 30)}, "03-28 12:00", ["03-29 02:30 BST", "03-30 01:30 BST"]),
        ({"at": time(1, 30)}, "10-24 12:00", ["10-25 01:30 BST", "10-26 01:30 GMT"]),
        ({"at": [time(18), time(6)]}, "01-01 06:00", ["01-01 18:00 GMT", "01-02 06:00 GMT"]),
        ({"at": time(0), "weekdays": [7]}, "01-01 00:00", ["01-04 00:00 GMT", "01-11 00:00 GMT"]),
        ({"at": time(9), "days": [31]}, "02-01 00:00", ["02-28 09:00 GMT", "03-31 09:00 BST"]),
        ({"every": timedelta(minutes=5)}, "01-01 00:07", ["01-01 00:10 GMT", "01-01 00:15 GMT"]),
    ],
    ids=["skipped", "repeated", "twice a day", "weekly", "month's end", "interval"],
)
def test_times_are_those_of_the_systems_zone(times, start, expected):
    unset = {"at": None, "every": None, "weekdays": (), "days": ()}
    timetable = timetable_of(**unset | times, zone=LONDON.key)
    moment = datetime.fromisoformat(f"2026-{start}").replace(tzinfo=UTC).timestamp()
    for each in expected:
        moment = timetable.next_after(moment)
        assert f"{datetime.fromtimestamp(moment, LONDON):%m-%d %H:%M %Z}" == each


@pytest.mark.parametrize(
    ("times", "caught_up"), [({"at": time(2)}, 4), ({"every": timedelta(days=1)}, 2)]
)
def test_a_drain_ticks_when_it_is_time_and_catches_up(store, clock, times, caught_up):
    books = opened(store, clock, **times)
    assert books.drain(early=True).fired == {}
    clock.advance(hours=14)
    assert [books.drain().fired.total() for _ in range(2)] == [2, 0]
    clock.advance(days=3)
    assert metering(**times).open(store, clock).drain().ok
    assert (counts(books), books.failures()) == ({caught_up}, [])


def test_several_processes_tick_once(store, clock):
    books = opened(store, clock, meters=10)
    clock.advance(days=2)

    def drain(barrier):
        barrier.wait()
        return books.drain().fired.total()

    assert (sum(in_processes(3, drain)), counts(books)) == (40, {2})


def at_firing(books, number, action):
    firings = iter(range(1, 1000))
    books._runtime.arrange = lambda _: next(firings) == number and action()


def test_a_tick_that_is_killed_carries_on_where_it_was(store, clock, monkeypatch):
    monkeypatch.setattr(search, "CHUNK", 2)
    books = opened(store, clock, meters=5)
    clock.advance(days=1)

    def drain_and_die():
        at_firing(books, 4, lambda: os.kill(os.getpid(), signal.SIGKILL))
        books.drain()

    for _ in range(2):
        killed(drain_and_die)
        assert books.drain().fired == {}  # The dead worker's lease still runs.
        clock.advance(minutes=1)
    assert (books.drain().fired, counts(books)) == ({"count_second": 4}, {1})


def test_a_worker_that_has_lost_its_tick_to_another_fires_no_more(store, clock, monkeypatch):
    slow, other = opened(store, clock, meters=3), metering(at=time(2)).open(store, clock)
    clock.advance(days=1)

    def stall(*_):
        clock.advance(minutes=1)
        assert other.drain().fired.total() == 5
        yield from ()

    monkeypatch.setattr(slow._commands._jobs, "work", stall)
    report = slow.drain()
    assert (report.fired.total(), report.ok, counts(slow)) == (1, True, {1})


def test_a_worker_that_is_stopped_hands_the_rest_on_at_once(store, clock):
    books, stopping = opened(store, clock, meters=3), []
    clock.advance(days=1)
    at_firing(books, 2, lambda: stopping.append(True))
    assert books.drain(stop=lambda: bool(stopping)).fired == {"count_first": 2}
    assert (books.drain().fired.total(), counts(books)) == (4, {1})


def test_a_release_may_change_the_times_or_remove_them(store, clock):
    opened(store, clock, at=time(2), days=[20])
    books = metering(at=time(13)).open(store, clock)
    clock.advance(hours=1)
    assert books.drain().fired.total() == 2
    clock.advance(days=1)
    without = metering().open(store, clock)
    [failure] = without.drain().failures
    assert failure.message == (
        "These books have no times for 'daily'. If no release has, dismiss this job."
    )
    assert without.dismiss(failure) and without.drain(early=True).ok


@pytest.mark.parametrize("earlier_day", [20, 31])
def test_an_earlier_release_that_restarted_in_a_deploy_leaves_no_times_behind(
    store, clock, earlier_day
):
    books = opened(store, clock, at=time(2), days=[25])
    metering(at=time(2), days=[earlier_day]).open(store, clock)
    ticked = []
    for _ in range(31):
        ticked += [clock.now.day] if books.drain().fired else []
        clock.advance(days=1)
    assert ticked == [25]


def test_a_process_whose_clock_is_behind_does_not_bring_back_a_tick(store, clock):
    books = opened(store, clock, at=time(13))
    clock.advance(hours=1)
    assert books.drain().fired.total() == 2
    metering(at=time(13)).open(store, lambda: clock() - timedelta(seconds=1)).drain()
    assert books.drain().fired == {}


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ({"at": "02:00"}, "no time of day"),
        ({"at": time(2, tzinfo=UTC)}, "no time of day"),
        ({"at": time(2), "every": timedelta(days=1)}, "either at= or every="),
        ({"every": timedelta(0)}, "no interval"),
        ({"at": time(2), "weekdays": [0]}, "from 1 to 7"),
        ({"at": time(2), "days": 1}, "from 1 to 31"),
    ],
)
def test_bad_times_are_refused(times, message):
    with pytest.raises(DefinitionError, match=message):
        metering(**times)


@pytest.mark.parametrize(
    ("declared", "named", "message"),
    [
        (["daily"], ["daily", "Daily"], "There is no schedule 'Daily'"),
        (["daily"], ["dayly"], "There is no schedule 'dayly'"),
        ([], ["daily", "dialy"], "'dialy' and 'daily' look like one name"),
        ([], ["Commit"], "'Commit' and 'commit' look like one name"),
        ([], ["weekly", "biweekly"], None),
        (["daily", "Daily"], ["daily", "Daily"], None),
    ],
)
def test_a_misspelt_schedule_is_refused(declared, named, message):
    builder = SystemBuilder("metering", [Batch, Meter])
    for name in declared:
        builder.schedule(name)
    for name in named:
        builder.when(Batch, on=name)(lambda batch: Meter(batch=batch))
    with pytest.raises(DefinitionError, match=message) if message else nullcontext():
        assert unproved(builder).ir["timetables"] == {}


def test_times_need_a_zone_and_a_rule():
    builder = SystemBuilder("metering", [Batch, Meter])
    with pytest.raises(DefinitionError, match="needs a time zone"):
        builder.schedule("daily", at=time(2))
    builder.schedule("hourly", every=timedelta(hours=1))
    with pytest.raises(DefinitionError, match="No rule fires on 'hourly'"):
        unproved(builder)
