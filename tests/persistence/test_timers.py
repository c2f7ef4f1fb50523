"""The timers of stored drafts, fired by the worker or by a call."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.persistence.flows import Pay, decline, time_out
from tests.persistence.harness import Host, in_processes
from trax_sm import MachineBuilder, State, Trigger, now
from trax_sm.persistence import list_jobs, upgrade_drafts
from trax_sm.persistence.drafts import writing

MINUTE = timedelta(minutes=1)
START = datetime(2100, 1, 1, tzinfo=UTC)


class Held(State):
    deadline: datetime | None = None
    seats: int = 1


class Expired(State):
    at: datetime
    share: int


class Archived(State): ...


class Sold(State):
    receipt: str


class Change(Trigger):
    deadline: datetime | None = None
    seats: int = 1


class Expire(Trigger): ...


class Close(Trigger): ...


class Archive(Trigger): ...


class Restart(Trigger): ...


def booking(hold=15 * MINUTE, version=1):
    flow = MachineBuilder("seat", version=version, initial=Held())
    flow.on(Held, Change).to(Held)
    flow.on(Held, Pay).effect("charge").to(Sold)
    flow.on(Held, Close).at(lambda held: held.deadline).to(Archived)
    if hold:
        expiry = flow.on(Held, Expire).after(hold).when(lambda held, _: held.seats < 9, "A group.")
        expiry.to(Expired, at=lambda *_: now(), share=lambda held, _: 100 // held.seats)
    flow.on(Expired, Archive).after(60 * MINUTE).to(Archived)
    flow.on(Expired, Restart).reset()
    if version > 1:
        flow.migration(from_version=1)
    return flow.build()


BOOKING = booking()


class Office:
    """Drafts on a clock that moves only when it is told to."""

    def __init__(self, host):
        self.host, self.now, self.answers = host, START, []

    def charge(self, call):
        return self.answers.pop(0)(call) if self.answers else Pay(receipt="r-1")

    def drafts(self, machine=BOOKING, **options):
        options = {"effects": {"charge": self.charge}, "clock": lambda: self.now, **options}
        return self.host.drafts(machine, **options)

    def seat(self, machine=BOOKING, **options):
        return self.drafts(machine, **options).at("ada", "seat", "a1")

    def at_minute(self, minute):
        self.now = START + minute * MINUTE

    def stored(self):
        [(state,)] = self.host.sql("select state from snapshot_draft")
        return state

    def steps(self):
        return [(step.trigger, (step.at - START) / MINUTE) for step in self.seat().history()]


@pytest.fixture
def office(host):
    return Office(host)


def test_the_worker_fires_a_timer_once_when_it_is_due(office):
    office.seat().start()
    fired = []
    for minute in (0, 14.99, 15, 15, 74, 75, 999):
        office.at_minute(minute)
        fired.append(office.drafts().recover().timers)
    assert (fired, office.stored(), office.host.jobs()) == ([0, 0, 1, 0, 0, 1, 0], "Archived", [])
    assert office.steps() == [("Expire", 15), ("Archive", 75)]
    assert {step.actor for step in office.seat().history()} == {None}


@pytest.mark.parametrize("call", ["load", "start", "advance", "send", "list", "search"])
def test_any_call_meets_the_draft_as_an_overdue_timer_left_it(office, call):
    seat = office.seat()
    token = seat.start().token
    office.at_minute(40)
    seen = {
        "load": seat.load,
        "start": seat.start,
        "advance": lambda: seat.advance("Change", token=token).current,
        "send": lambda: seat.send("Pay", token=token).current,
        "list": lambda: office.drafts().list("ada", "seat").drafts[0],
        "search": lambda: office.drafts().search("seat").drafts[0],
    }[call]()
    assert seen.snapshot.context == {"at": "2100-01-01T00:15:00.000Z", "share": 100}
    assert (office.stored(), office.drafts().recover().timers) == ("Expired", 0)
    assert seat.advance("Restart", token=seen.token).ok


def test_a_late_chain_of_timers_is_as_if_each_had_been_on_time(office):
    office.seat().start()
    office.at_minute(1000)
    assert list(office.drafts().search("seat", state=Held)) == []
    assert office.steps() == [("Expire", 15), ("Archive", 75)]


def test_a_client_cannot_take_a_timers_edge(office):
    office.seat().start()
    assert office.seat().advance("Expire").code == "server-only"


def test_staying_does_not_restart_a_timer_and_entering_again_does(office):
    seat = office.seat()
    seat.start()
    office.at_minute(10)
    seat.advance("Change")
    seat.keep_form("Change", {})
    office.at_minute(20)
    seat.advance("Restart")
    office.at_minute(36)
    assert office.steps() == [("Change", 10), ("Expire", 15), ("Restart", 20), ("Expire", 35)]


def test_leaving_the_state_or_discarding_the_draft_cancels_it(office):
    seat = office.seat()
    for leave in (lambda token: seat.discard(), lambda token: seat.send("Pay", token=token)):
        token = seat.start().token
        assert office.host.jobs() == ["timer"]
        assert (leave(token).ok, office.host.jobs()) == (True, [])


def test_a_stored_time_is_worked_out_again_after_every_write(office):
    seat, due = office.seat(), []
    seat.start()
    for deadline in (START + 5 * MINUTE, START + 9 * MINUTE, None, START + 99 * MINUTE):
        seat.advance(Change(deadline=deadline))
        due += [(job.due_at - START) / MINUTE for job in list_jobs(office.host.admin)]
    assert due == [5, 9, 15, 15]
    office.at_minute(7)
    seat.advance(Change(deadline=START))
    assert office.steps()[-2:] == [("Change", 7), ("Close", 7)]


def test_a_timers_rules_never_find_its_deadline_still_to_come(office):
    flow = MachineBuilder("seat", initial=Held(deadline=START + timedelta(microseconds=1500)))
    closing = flow.on(Held, Close).at(lambda held: held.deadline)
    closing.when(lambda held, _: held.deadline and now() >= held.deadline, "Not yet.").to(Archived)
    seat = office.seat(flow.build())
    seat.start()
    office.at_minute(1)
    assert seat.load().snapshot.state == "Archived"


def test_a_timer_waits_while_its_guard_fails(office):
    seat = office.seat()
    seat.start()
    seat.advance(Change(seats=20))
    office.at_minute(30)
    assert (seat.load().snapshot.state, office.host.jobs()) == ("Held", [])
    seat.advance(Change(seats=2))
    assert (office.drafts().recover().timers, office.steps()[-1]) == (1, ("Expire", 30))


@pytest.mark.parametrize(("last", "state"), [([], "Sold"), ([decline], "Expired")])
def test_a_pending_effect_is_never_overtaken(office, last, state):
    seat, office.answers = office.seat(), [time_out, time_out, *last]
    seat.send("Pay", token=seat.start().token)
    office.at_minute(30)
    assert (office.drafts().recover().timers, seat.load().snapshot.state) == (0, "Held")
    office.drafts().recover()
    assert office.stored() == state
    assert office.steps()[-1][1] == 30


@pytest.mark.parametrize("version", [1, 2])
def test_a_draft_that_is_older_than_a_timer_counts_from_its_upgrade(host, version):
    options = {"effects": {"charge": print}}
    host.drafts(booking(hold=None), **options).at("ada", "seat", "a1").start()
    host.sql("update snapshot_draft set updated_at = updated_at - 9999 {seconds}")
    newer = booking(version=version)
    drafts = host.drafts(newer, **options)
    assert drafts.at("ada", "seat", "a1").load().snapshot.state == "Held"
    reports = [upgrade_drafts(host.admin, [newer]) for _ in range(2)]
    assert [(report.total, report.upgraded) for report in reports] == [(1, 1), (0, 0)]
    fired = []
    for _ in range(2):
        host.pass_time(8 * MINUTE)
        fired.append(drafts.recover().timers)
    assert fired == [0, 1]


@pytest.mark.parametrize(("hold", "due"), [(25 * MINUTE, [25]), (None, [])])
def test_a_job_follows_a_deploy_that_moves_or_removes_its_timer(office, hold, due):
    office.seat().start()
    office.at_minute(16)
    assert office.drafts(booking(hold)).recover().timers == 0
    assert [(job.due_at - START) / MINUTE for job in list_jobs(office.host.admin)] == due


def test_a_job_that_wakes_early_is_put_back_and_one_with_no_draft_goes(office):
    office.seat().start()
    office.host.sql("update trax_job set due_at = 0")
    office.drafts().recover()
    assert [job.due_at for job in list_jobs(office.host.admin)] == [START + 15 * MINUTE]
    office.host.sql("delete from snapshot_draft")
    office.at_minute(15)
    assert (office.drafts().recover().failed, office.host.jobs()) == (0, [])


def test_a_timer_whose_reducer_fails_is_listed_and_nothing_passes_it(office):
    seat = office.seat()
    seat.start()
    token = seat.advance(Change(seats=0)).token
    office.at_minute(15)
    assert office.drafts().recover().failed == 1
    assert [(job.kind, job.status) for job in list_jobs(office.host.admin)] == [
        ("timer", "failing")
    ]
    assert seat.send("Pay", token=token).code == "internal-error"


def test_an_overdue_timer_fires_before_its_draft_expires(office):
    entered = []
    seat = office.seat(ttl=30 * MINUTE, after_enter={Expired: entered.append})
    seat.start()
    office.at_minute(31)
    office.host.pass_time(31 * MINUTE)
    assert (seat.load().code, office.host.jobs()) == ("not-found", ["after_enter"])


def test_a_long_chain_is_caught_up_in_parts(office, monkeypatch):
    monkeypatch.setattr(writing, "_MAX_TIMERS_AT_ONCE", 2)
    office.seat().start()
    office.at_minute(99)
    assert office.drafts().list("ada", "seat").code == "unavailable"
    assert office.seat().load().snapshot.state == "Archived"


def test_racing_workers_and_readers_fire_each_timer_once(sync_host):
    ids = [str(number) for number in range(60)]
    for id in ids:
        Office(sync_host).drafts().at("ada", "seat", id).start()

    def race(barrier):
        with Host(sync_host.url) as host:
            office = Office(host)
            office.at_minute(20)
            if barrier.wait():
                return office.drafts().recover().ok
            return all(office.drafts().at("ada", "seat", id).load().ok for id in ids)

    assert in_processes(3, race) == [True] * 3
    assert sorted(id for (id,) in sync_host.sql("select id from trax_history")) == sorted(ids)
