"""Runs one case on a machine, and gives the outcome in the form that a golden records."""

from datetime import datetime
from typing import NamedTuple, TypeAlias

from trax_sm.corpus.cases import Outcome, When
from trax_sm.engine import Machine, Rejected, Snapshot, Transitioned
from trax_sm.engine.dates import is_date_time, parse_date_time
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import progress_of, take_edge
from trax_sm.ir.values import JsonObject


class TakenEdge(NamedTuple):
    """A step that succeeded, with the edge that it took."""

    edge: Edge
    transitioned: Transitioned


CaseResult: TypeAlias = TakenEdge | Rejected


def attempt(machine: Machine, given: Snapshot, when: When) -> CaseResult:
    """Sends a case's trigger to its snapshot."""
    program = program_of(machine)
    now = _clock(when.get("now", program.document["corpus"]["now"]))
    try:
        return TakenEdge(*take_edge(program, given, when["trigger"], when.get("input"), now))
    except Refusal as refusal:
        return refusal.rejected


def outcome_of(machine: Machine, result: CaseResult) -> Outcome:
    """A result as a golden records it."""
    if isinstance(result, Rejected):
        outcome: Outcome = {"outcome": "rejected", "reason": result.code}
        if result.issues:
            outcome["issues"] = [{"path": list(i.path), "code": i.code} for i in result.issues]
        return outcome
    wire = machine.serialize(result.transitioned.snapshot)
    return _transitioned(result.transitioned, {"outcome": "transitioned", "wire": wire})


class TourStop:
    """One snapshot of a tour, from which cases can be tried."""

    def __init__(self, machine: Machine, snapshot: Snapshot, now: str) -> None:
        self.machine, self.snapshot, self._now = machine, snapshot, now
        self.progress = self._progress_of(snapshot)

    def attempt(self, when: When) -> CaseResult:
        return attempt(self.machine, self.snapshot, {"now": self._now, **when})

    def outcome(self, when: When, result: CaseResult) -> Outcome:
        """A result as a tour records it. For a page, that is only what changed, to stay short."""
        if when["trigger"] in program_of(self.machine).document["triggers"]:
            return outcome_of(self.machine, result)
        status = self.progress.get("pages", {}).get(when["trigger"], "off-path")
        if isinstance(result, Rejected):
            return {**outcome_of(self.machine, result), "page": status}
        after = result.transitioned.snapshot
        later = self._progress_of(after)
        progress = {"next": later["next"]} | {
            part: changes(self.progress.get(part, {}), later[part])
            for part in ("sections", "pages")
        }
        changed = changes(self.snapshot.context, after.context)
        return _transitioned(
            result.transitioned,
            {"outcome": "transitioned", "page": status, "changes": changed, "progress": progress},
        )

    def _progress_of(self, snapshot: Snapshot) -> JsonObject:
        try:
            progress = progress_of(program_of(self.machine), snapshot, _clock(self._now))
        except Exception:
            return {}  # The snapshot is from another version. A replay reports that as a mismatch.
        return {
            "next": progress.next,
            "sections": {section.name: section.status for section in progress.sections},
            "pages": {name: page.status for name, page in progress.pages.items()},
        }


def changes(before: JsonObject, after: JsonObject) -> JsonObject:
    """The entries of `after` that differ from `before`, and None for each that is gone."""
    gone = dict.fromkeys(name for name in before if name not in after)
    return gone | {n: value for n, value in after.items() if n not in before or before[n] != value}


def _transitioned(result: Transitioned, outcome: Outcome) -> Outcome:
    return {**outcome, "setAside": result.set_aside} if result.set_aside else outcome


def _clock(text: str) -> datetime | str:
    return parse_date_time(text) if is_date_time(text) else text  # The engine refuses a text.
