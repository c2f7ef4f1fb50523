"""What a machine does with one case, in the goldens' terms."""

from datetime import datetime
from typing import TypeAlias

from trax_sm.corpus.cases import Outcome, When
from trax_sm.engine import Machine, Rejected, Snapshot, Transitioned
from trax_sm.engine.dates import is_date_time, parse_date_time
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import progress_of, take_edge
from trax_sm.ir.values import JsonObject

Attempt: TypeAlias = tuple[Edge, Transitioned] | Rejected


def attempt(machine: Machine, given: Snapshot, when: When) -> Attempt:
    program = program_of(machine)
    now = _clock(when.get("now", program.document["corpus"]["now"]))
    try:
        return take_edge(program, given, when["trigger"], when.get("input"), now)
    except Refusal as refusal:
        return refusal.rejected


def outcome_of(machine: Machine, result: Attempt) -> Outcome:
    if isinstance(result, Rejected):
        outcome: Outcome = {"outcome": "rejected", "reason": result.code}
        if result.issues:
            outcome["issues"] = [{"path": list(i.path), "code": i.code} for i in result.issues]
        return outcome
    wire = machine.serialize(result[1].snapshot)
    return _transitioned(result[1], {"outcome": "transitioned", "wire": wire})


class TourStop:
    """One snapshot of a tour. A page's outcome holds only what changed, so it stays short."""

    def __init__(self, machine: Machine, snapshot: Snapshot, now: str) -> None:
        self.machine, self.snapshot, self._now = machine, snapshot, now
        self.progress = self._progress_of(snapshot)

    def attempt(self, when: When) -> Attempt:
        return attempt(self.machine, self.snapshot, {"now": self._now, **when})

    def outcome(self, when: When, result: Attempt) -> Outcome:
        if when["trigger"] in program_of(self.machine).document["triggers"]:
            return outcome_of(self.machine, result)
        status = self.progress.get("pages", {}).get(when["trigger"], "off-path")
        if isinstance(result, Rejected):
            return {**outcome_of(self.machine, result), "page": status}
        after = result[1].snapshot
        later = self._progress_of(after)
        progress = {"next": later["next"]} | {
            part: changes(self.progress.get(part, {}), later[part])
            for part in ("sections", "pages")
        }
        changed = changes(self.snapshot.context, after.context)
        return _transitioned(
            result[1],
            {"outcome": "transitioned", "page": status, "changes": changed, "progress": progress},
        )

    def _progress_of(self, snapshot: Snapshot) -> JsonObject:
        try:
            progress = progress_of(program_of(self.machine), snapshot, _clock(self._now))
        except Exception:
            return {}  # The golden is another version's, which a replay reports as a mismatch.
        return {
            "next": progress.next,
            "sections": {section.name: section.status for section in progress.sections},
            "pages": {name: page.status for name, page in progress.pages.items()},
        }


def changes(before: JsonObject, after: JsonObject) -> JsonObject:
    """The entries of `after` that differ, and None for each that is gone."""
    gone = dict.fromkeys(name for name in before if name not in after)
    return gone | {n: value for n, value in after.items() if n not in before or before[n] != value}


def _transitioned(result: Transitioned, outcome: Outcome) -> Outcome:
    return {**outcome, "setAside": result.set_aside} if result.set_aside else outcome


def _clock(text: str) -> datetime | str:
    return parse_date_time(text) if is_date_time(text) else text  # The engine refuses the latter.
