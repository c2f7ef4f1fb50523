"""Runs the goldens against a machine."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from trax_sm.corpus.cases import Differential, MigrationGolden, Tour
from trax_sm.corpus.outcomes import TourStop, attempt, outcome_of
from trax_sm.engine import Machine, Snapshot
from trax_sm.ir.values import Json, JsonObject


@dataclass(frozen=True, slots=True)
class Mismatch:
    """One case that the machine does not reproduce. `facts` are what was asked of it."""

    case: str
    facts: dict[str, Json]
    expected: Json
    actual: Json


def replay_differential(machine: Machine, golden: Differential) -> Iterator[Mismatch]:
    for number, case in enumerate(golden["cases"], 1):
        given, when, expected = case["given"], case["when"], case["expect"]
        actual = outcome_of(machine, attempt(machine, Snapshot(**given), when))
        if "issues" not in expected:  # The C# project's corpora have none.
            actual.pop("issues", None)
        if actual != expected:
            yield Mismatch(f"case {number}", {"given": given, "when": when}, expected, actual)
    for number, tour in enumerate(golden.get("tours", ()), 1):
        yield from _replay_tour(machine, tour, f"tour {number}")


def _replay_tour(machine: Machine, tour: Tour, name: str) -> Iterator[Mismatch]:
    start = Snapshot(**tour["start"])
    stop, visited = TourStop(machine, start, tour["now"]), JsonObject()
    if stop.progress != tour["progress"]:
        yield Mismatch(name, {"start": tour["start"]}, tour["progress"], stop.progress)
    for number, case in enumerate(tour["cases"], 1):
        given, when, expected = case["given"], case["when"], case["expect"]
        if given != visited:
            snapshot = replace(start, context=start.context | given)
            stop, visited = TourStop(machine, snapshot, tour["now"]), given
        if (actual := stop.outcome(when, stop.attempt(when))) != expected:
            facts = {"given": given, "when": when}
            yield Mismatch(f"{name}, case {number}", facts, expected, actual)


def replay_migrations(machine: Machine, golden: MigrationGolden) -> Iterator[Mismatch]:
    for case in golden["cases"]:
        result = machine.rehydrate(case["stored"])
        actual = (
            machine.serialize(result.snapshot) if result.ok else f"{result.code}: {result.message}"
        )
        name, facts = f"case {case['name']!r}", {"stored": case["stored"]}
        if actual != case["expected"]:
            yield Mismatch(name, facts, case["expected"], actual)
        elif result.ok and result.set_aside != case.get("setAside", {}):
            yield Mismatch(f"{name}, set aside", facts, case.get("setAside", {}), result.set_aside)
