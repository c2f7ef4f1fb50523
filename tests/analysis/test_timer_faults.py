"""What `check` says of timers."""

from datetime import UTC, datetime, timedelta

import pytest
from pydantic import BaseModel

from tests.analysis.flows import Done, Middle, Positive, Start, builder, found, names, only
from tests.conformance.runner import FREE, edge, machine_with
from trax_sm import MachineBuilder, State, Trigger
from trax_sm.analysis.machines import check_machine

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)


class Lapse(Trigger): ...


def timed(at):
    flow = builder(Done, Middle)
    flow.on(Start, Lapse).at(at).when(lambda start, _: start.count > 0, "No.").to(Middle)
    flow.on(Start, Lapse).at(at).to(Done)
    return flow


def test_a_time_that_cannot_be_worked_out_is_reported_once():
    finding = only(timed(lambda start: NOON + timedelta(days=start.items[0])), "timer-fault")
    assert names(finding) == ["Start --Lapse--> Middle"]
    assert finding.example == {"context": {"count": 0, "items": []}}
    assert found(timed(lambda s: NOON + timedelta(days=s.items[0]) if s.items else None)) == []


class Show(BaseModel):
    times: list[datetime]


class Booking(State):
    show: Show | None = None


def test_a_page_that_only_the_timer_reads_is_looked_at():
    flow = MachineBuilder("m", initial=Booking(), committed=[Done])
    flow.journey(Booking).section("about", "About").page("show", "The show")
    flow.on(Booking, Lapse).at(lambda b: b.show.times[0] if b.show else None).to(Done)
    assert only(flow, "timer-fault").example == {"context": {"show": {"times": []}}}


@pytest.mark.parametrize("at", [0, "", "2030-01-01", ["var", "context"]])
def test_an_ir_file_may_give_a_value_that_is_not_a_time(at):
    lapse = edge("Lapse", ["object", {}], "Done", serverOnly=True, timer={"at": at})
    states = {"Free": FREE, "Done": FREE}
    machine = machine_with(states=states, triggers={"Lapse": FREE}, edges=[lapse])
    assert ("timer-fault", "warning") in [(f.check, f.severity) for f in check_machine(machine)]


def test_a_timer_that_can_give_no_valid_result_is_an_error():
    flow = builder(Positive)
    flow.on(Start, Lapse).after(timedelta(minutes=1)).to(Positive)
    assert only(flow, "broken-result", "error").problem.startswith("Lapse can come due, and then")
