"""`.after` and `.at`: what they put in the IR, when they are due, and what is refused."""

import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
from pydantic import BaseModel

from trax_sm import DefinitionError, Machine, MachineBuilder, Snapshot, State, Trigger, now
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import take_timed_edge

ENTERED = datetime(2030, 1, 1, tzinfo=UTC)
QUARTER = timedelta(minutes=15)


class Held(State):
    seats: int = 1
    closes: datetime | None = None


class Expired(State):
    reason: str
    since: datetime


class Waitlisted(State): ...


class Expire(Trigger):
    reason: str = "too slow"


class Close(Trigger): ...


class Explain(Trigger):
    reason: str


def builder():
    return MachineBuilder("seats", initial=Held(), zone="UTC")


def booking(delay=QUARTER):
    flow = builder()
    flow.on(Held, Expire).when(lambda h, _: 10 // h.seats < 2, "Few.").after(delay).to(Waitlisted)
    flow.on(Held, Expire).after(delay).to(Expired, since=lambda *_: now())
    flow.on(Held, Close).at(lambda held: held.closes).to(Waitlisted)
    return flow.build()


def dues(machine, entered=ENTERED, **fields):
    context = {**machine.initial().context, **fields}
    timers = program_of(machine).timers[machine.initial().state]
    return [edge.timer.due(context, entered) for edge in timers]


def test_a_timer_is_a_server_only_edge_and_survives_export():
    machine = booking()
    assert [(edge["serverOnly"], edge["timer"]) for edge in machine.ir["edges"][1:]] == [
        (True, {"after": 900_000}),
        (True, {"at": ["get", ["var", "context"], "closes"]}),
    ]
    assert dues(Machine.from_ir(json.dumps(machine.ir))) == dues(machine)
    assert program_of(machine).timers["Expired"] == ()


def test_the_hash_covers_timers():
    ir = booking().ir
    ir["edges"][2]["timer"]["at"] = None
    machines = [booking(), booking(2 * QUARTER), Machine.from_ir(ir)]
    assert len({machine.schema_hash for machine in machines}) == 3


def test_of_a_timers_edges_only_the_first_whose_guards_hold_is_due():
    assert dues(booking(), seats=1) == [None, ENTERED + QUARTER, None]
    assert dues(booking(), seats=9) == [ENTERED + QUARTER, None, None]


def test_a_fault_in_a_timers_rule_is_a_refusal():
    with pytest.raises(Refusal, match="internal-error"):
        dues(booking(), seats=0)


@pytest.mark.parametrize(
    ("closes", "due"),
    [
        ("2030-06-01T12:00:00+02:00", datetime(2030, 6, 1, 10, tzinfo=UTC)),
        ("0001-01-01T00:00:00+23:00", ENTERED),
        ("9999-12-31T23:59:59-23:00", None),
    ],
)
def test_a_stored_time_is_never_before_the_state_was_entered(closes, due):
    assert dues(booking(), closes=closes)[2] == due


def test_a_delay_is_given_in_utc():
    due = dues(booking(), ENTERED.astimezone(timezone(timedelta(hours=5))))[1]
    assert (due, due.tzinfo) == (ENTERED + QUARTER, UTC)


def test_a_guard_reads_the_due_time_as_the_clock():
    flow = builder()
    edge = flow.on(Held, Close).when(lambda *_: now().year == 2031, "Not this year.")
    edge.after(timedelta(days=365)).to(Waitlisted)
    assert dues(flow.build()) == [datetime(2031, 1, 1, tzinfo=UTC)]
    assert dues(flow.build(), ENTERED - QUARTER) == [None]


def test_firing_gives_the_triggers_defaults_and_the_clock():
    machine = booking()
    program = program_of(machine)
    fired = take_timed_edge(program, program.timers["Held"][1], machine.initial(), ENTERED)
    context = {"reason": "too slow", "since": "2030-01-01T00:00:00.000Z"}
    assert fired.snapshot == Snapshot("seats", 1, "Expired", context)


class Name(BaseModel):
    text: str


class Applying(State):
    name: Name | None = None


def test_a_timer_may_wait_for_a_journey_to_be_complete():
    flow = MachineBuilder("form", initial=Applying())
    flow.journey(Applying).section("you", "You").page("name", "Your name")
    flow.on(Applying, Close).when_complete().after(QUARTER).to(Waitlisted)
    assert dues(flow.build()) == [None]
    assert dues(flow.build(), name={"text": "A"}) == [ENTERED + QUARTER]


def closing(flow):
    return flow.on(Held, Close)


MISTAKES = {
    "not a timedelta": lambda f: closing(f).after(15).to(Waitlisted),
    "cannot wait for datetime.timedelta.0": lambda f: closing(f).after(0 * QUARTER).to(Waitlisted),
    "36,500 days": lambda f: closing(f).after(timedelta.max).to(Waitlisted),
    "already has a timer": lambda f: closing(f).after(QUARTER).at(lambda held: held.closes),
    "not a plain function": lambda f: closing(f).at(ENTERED).to(Waitlisted),
    "holds datetime . None, but": lambda f: closing(f).at(lambda held: held.seats).to(Waitlisted),
    "read from the state": lambda f: closing(f).at(lambda _: now()).to(Waitlisted),
    "cannot have an effect": lambda f: closing(f).after(QUARTER).effect("mail").to(Waitlisted),
    "must leave its state": lambda f: closing(f).after(QUARTER).to(Held),
    "Explain needs 'reason'": lambda f: f.on(Held, Explain).after(QUARTER).to(Waitlisted),
    "trigger of its own": lambda f: (closing(f).after(QUARTER).to(Waitlisted), closing(f).to(Held)),
}


@pytest.mark.parametrize("problem", MISTAKES)
def test_a_mistake_is_refused_at_its_place(problem):
    flow = builder()
    with pytest.raises(DefinitionError, match=problem) as raised:
        MISTAKES[problem](flow)
        flow.build()
    assert "test_timers.py" in str(raised.value)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"serverOnly": False}, "must be server-only"),
        ({"timer": {}}, "/edges/2/timer"),
        ({"timer": {"after": 1, "at": None}}, "/edges/2/timer"),
        ({"timer": {"after": 0}}, "/edges/2/timer/after"),
        ({"timer": {"at": ["var", "now"]}}, "'now' is not bound"),
    ],
)
def test_a_broken_timer_in_an_ir_is_refused(change, problem):
    ir = booking().ir
    ir["edges"][2] |= change
    with pytest.raises(DefinitionError, match=problem):
        Machine.from_ir(ir)
