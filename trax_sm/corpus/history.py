"""Checks that a machine still opens the snapshots in its earlier exports, and pins how it does."""

import json
from collections import Counter
from dataclasses import dataclass, replace

from trax_sm.corpus.cases import Differential, MigrationCase, MigrationGolden
from trax_sm.engine import Machine, Rehydrated, Rejected, Snapshot
from trax_sm.ir.values import wire_order


@dataclass(frozen=True, slots=True)
class Stranded:
    """A snapshot from an earlier export that the machine no longer opens."""

    stored: str
    rejected: Rejected


def snapshots_of(machine: Machine, corpus: Differential, *, with_results: bool) -> list[str]:
    """The wires of the snapshots that a golden's cases start from.

    `with_results` adds those that the cases end in. A thinned golden does not start a case from
    each of those.
    """
    tours = corpus.get("tours", [])
    starts = [*(case["given"] for case in corpus["cases"]), *(tour["start"] for tour in tours)]
    wires = {machine.serialize(Snapshot(**start)) for start in starts}
    if with_results:
        outcomes = [case["expect"] for case in corpus["cases"]]
        outcomes += [case["expect"] for tour in tours for case in tour["cases"]]
        wires.update(outcome["wire"] for outcome in outcomes if "wire" in outcome)
    return wire_order(wires)


def answered_pages(machine: Machine, corpus: Differential) -> list[str]:
    """The wire after each case that answers a page.

    There are too many of these to pin in migration.json, but all of them must still open.
    """
    return [
        machine.serialize(replace(start, context=start.context | case["given"] | changes))
        for tour in corpus.get("tours", ())
        for start in [Snapshot(**tour["start"])]
        for case in tour["cases"]
        if (changes := case["expect"].get("changes"))
    ]


def find_stranded(machine: Machine, wires: list[str]) -> list[Stranded]:
    """The wires that the machine refuses, or drops an answer from with no new version."""
    stranded = []
    for wire in wires:
        result = machine.rehydrate(wire)
        if not result.ok:
            stranded.append(Stranded(wire, result))
        elif result.set_aside and json.loads(wire)["version"] == machine.version:
            message = f"Its answer to {min(result.set_aside)} is no longer on the path."
            stranded.append(Stranded(wire, Rejected("invalid-context", message)))
    return stranded


def pin_migrations(
    machine: Machine, golden: MigrationGolden, retired: list[str]
) -> MigrationGolden:
    """Returns `golden` with a new case for each wire of a `retired` version.

    Every case then expects what its snapshot opens as today. A case that no longer opens is left as
    it was, so that a replay goes on reporting it.
    """
    cases: list[MigrationCase] = []
    for case in golden["cases"]:
        result = machine.rehydrate(case["stored"])
        cases.append(_expecting(machine, case, result) if result.ok else case)

    pinned = {case["stored"] for case in cases}
    numbers: Counter[str] = Counter()
    for wire in retired:
        result = machine.rehydrate(wire)
        if result.ok and wire not in pinned:
            old = json.loads(wire)
            kind = f"v{old['version']} {old['state']}"
            numbers[kind] += 1
            name = f"{kind} {numbers[kind]}"
            case = {"name": name, "stored": wire, "expected": ""}
            cases.append(_expecting(machine, case, result))
    return {**golden, "cases": cases}


def _expecting(machine: Machine, case: MigrationCase, result: Rehydrated) -> MigrationCase:
    pinned: MigrationCase = {**case, "expected": machine.serialize(result.snapshot)}
    pinned.pop("setAside", None)
    return {**pinned, "setAside": result.set_aside} if result.set_aside else pinned
