"""Finds a state with no way in, or with no way out.

Both checks take `passable`, the edges that are not proved impossible. So an undecided edge counts
as a way in and as a way out.
"""

from collections.abc import Iterator, Sequence

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.reporting import state_subject
from trax_sm.engine import Machine
from trax_sm.engine.machine import program_of
from trax_sm.ir.document import Document, EdgeIr


def check_reachability(machine: Machine, passable: Sequence[EdgeIr]) -> Iterator[Finding]:
    """Yields a warning for each state that no passable edges lead to."""
    document = program_of(machine).document
    reached = _reached(document, passable)
    for state in document["states"]:
        if state not in reached:
            yield Finding(
                "unreachable",
                "warning",
                f"No steps lead from {document['initial']['state']} to {state}.",
                (state_subject(machine, state),),
                remedy="Give it an edge that can be taken, or remove it.",
            )


def check_dead_ends(machine: Machine, passable: Sequence[EdgeIr]) -> Iterator[Finding]:
    """Yields a warning for each reachable state that is not committed and has no way out."""
    document = program_of(machine).document
    stuck = _reached(document, passable) - {edge["from"] for edge in passable}
    for state in document["states"]:
        if state in stuck and state not in document["committed"]:
            yield Finding(
                "dead-end",
                "warning",
                f"No step can be taken from {state}, and it is not committed.",
                (state_subject(machine, state),),
                remedy="Give it an edge that can be taken or, if it is final, mark it committed.",
            )


def _reached(document: Document, passable: Sequence[EdgeIr]) -> set[str]:
    """The states that can be reached from the initial one, or from a migration's target."""
    reached: set[str] = set()
    for step in sorted(document["migrations"], key=lambda step: step["from"]):
        reached = (reached - step["states"].keys()) | {m["to"] for m in step["states"].values()}
    reached.add(document["initial"]["state"])
    while new := {edge["to"] for edge in passable if edge["from"] in reached} - reached:
        reached |= new
    return reached
