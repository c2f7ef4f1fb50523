"""Runs the goldens against a machine, and reports each case that it does not reproduce."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from trax_sm.corpus.cases import Differential, MigrationGolden, Tour
from trax_sm.corpus.outcomes import TourStop, attempt, outcome_of
from trax_sm.engine import Machine, Snapshot
from trax_sm.ir.values import Json, JsonObject


@dataclass(frozen=True, slots=True)
class Mismatch:
    """A case that the machine does not reproduce. `facts` holds the case's inputs, by name."""

    case: str
    facts: dict[str, Json]
    expected: Json
    actual: Json


def replay_differential(machine: Machine, golden: Differential) -> Iterator[Mismatch]:
    """Runs every case and tour in differential.json."""
    for number, case in enumerate(golden["cases"], 1):
        given, when, expected = case["given"], case["when"], case["expect"]
        actual = outcome_of(machine, attempt(machine, Snapshot(**given), when))
        if "issues" not in expected:  # Goldens in the upstream format record no issues.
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
    """Opens every stored snapshot in migration.json."""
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
