"""The checks of a machine, a file for each. Every example that they show was run on the engine."""

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.logic.terms import TooLargeError, bounded
from trax_sm.analysis.machines.broken_results import check_result
from trax_sm.analysis.machines.dead_edges import check_dead_edges, passage_of
from trax_sm.analysis.machines.edges import symbolic_edges
from trax_sm.analysis.machines.guard_faults import check_guard_faults
from trax_sm.analysis.machines.overlaps import check_overlaps
from trax_sm.analysis.machines.pages import check_pages
from trax_sm.analysis.machines.reporting import too_large
from trax_sm.analysis.machines.states import check_dead_ends, check_reachability
from trax_sm.analysis.machines.stranded import check_stranded
from trax_sm.analysis.machines.timer_faults import check_timer_faults
from trax_sm.corpus.answers.scenarios import Scenarios
from trax_sm.engine import Machine
from trax_sm.engine.machine import program_of
from trax_sm.ir.document import Document
from trax_sm.ir.expansion import expanded

_ORDER = ("error", "warning", "undecided")


def check_machine(machine: Machine, committed: Document | None = None) -> list[Finding]:
    """The findings, errors first. `committed` is the IR under which snapshots may be stored."""
    findings: list[Finding] = []
    passable = []
    program = program_of(machine)
    scenarios = {state: Scenarios(program, state) for state in program.journeys}
    for state, each in scenarios.items():
        findings += check_pages(machine, state, each)
    for edge in symbolic_edges(machine, scenarios):
        passage = None
        try:
            with bounded():
                passage = passage_of(edge)
                findings += check_dead_edges(edge, passage)
                findings += check_guard_faults(edge)
                findings += check_timer_faults(edge)
                if not passage.chosen.impossible:
                    findings += check_overlaps(edge)
                    findings += check_result(edge)
        except TooLargeError:
            findings.append(too_large(edge.subject))
        if not (passage and passage.taken.impossible):
            passable.append(edge.ir)
    findings += check_reachability(machine, passable)
    findings += check_dead_ends(machine, passable)
    findings += check_stranded(machine, committed and expanded(committed))
    return sorted(findings, key=lambda finding: _ORDER.index(finding.severity))
