"""The states that the tests' machines share, and ways to read their findings."""

from pydantic import Field

from trax_sm import (
    MachineBuilder,
    State,
    Trigger,
)
from trax_sm.analysis.machines import check_machine


class Start(State):
    count: int = Field(default=0, ge=0)
    items: list[int] = []


class Middle(State): ...


class Done(State): ...


class Positive(State):
    count: int = Field(gt=0)


class Go(Trigger):
    amount: int = Field(ge=0)


def builder(*committed):
    return MachineBuilder("m", initial=Start(), committed=committed, zone="America/Denver")


def found(flow):
    return [(each.check, each.severity) for each in check_machine(flow.build())]


def only(flow, check, severity="warning"):
    (finding,) = check_machine(flow.build())
    assert (finding.check, finding.severity) == (check, severity)
    return finding


def names(finding):
    return [subject.name for subject in finding.subjects]
