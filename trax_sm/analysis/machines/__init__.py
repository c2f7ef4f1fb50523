"""The checks that `trax-sm check` runs on a machine. docs/checks.md describes their findings.

Start at `check_machine`. Each check asks a `Decider` about a claim, and so ends with a proof, with
an example that the real engine has run, or with an `undecided` finding.

- Checks of each edge: `dead_edges`, `guard_faults`, `timer_faults`, `overlaps` and
  `broken_results`. They work on an edge from `edges`, which uses `samples` and `focus`.
- Checks of the whole machine: `states` for its graph, and `pages` for its journeys.
- Checks against the last export: `losses`, and `stranded`, which uses `rehydration`.

`reporting` and `schema_fields` hold helpers that several of them share.
"""

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.logic.terms import TooLargeError, bounded
from trax_sm.analysis.machines.broken_results import check_broken_result
from trax_sm.analysis.machines.dead_edges import check_dead_edges, passability_of
from trax_sm.analysis.machines.edges import symbolic_edges
from trax_sm.analysis.machines.guard_faults import check_guard_faults
from trax_sm.analysis.machines.losses import check_lost_answers, check_repricing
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


def check_machine(machine: Machine, exported: Document | None = None) -> list[Finding]:
    """Runs every check on a machine, and returns the findings with the errors first.

    `exported` is the IR of the last export, under which snapshots may already be stored.
    """
    findings: list[Finding] = []
    passable = []  # The edges that are not proved impossible to take.
    program = program_of(machine)
    scenarios = {state: Scenarios(program, state) for state in program.journeys}
    for state, each in scenarios.items():
        findings += check_pages(machine, state, each)
    for edge in symbolic_edges(machine, scenarios):
        passability = None
        try:
            with bounded():
                passability = passability_of(edge)
                findings += check_dead_edges(edge, passability)
                findings += check_guard_faults(edge)
                findings += check_timer_faults(edge)
                if not passability.chosen.impossible:
                    findings += check_overlaps(edge)
                    findings += check_broken_result(edge)
        except TooLargeError:
            findings.append(too_large(edge.subject))
        if not (passability and passability.taken.impossible):
            passable.append(edge.ir)
    findings += check_reachability(machine, passable)
    findings += check_dead_ends(machine, passable)
    findings += _check_changes(machine, exported and expanded(exported))
    return sorted(findings, key=lambda finding: _ORDER.index(finding.severity))


def _check_changes(machine: Machine, exported: Document | None) -> list[Finding]:
    """The findings about snapshots that earlier versions of the machine may have stored."""
    lost = list(check_lost_answers(machine, exported)) if exported else []
    repriced = list(check_repricing(machine, exported)) if exported else []
    # A lost answer or a new price also strands snapshots, which would report the same fault again.
    stranded = check_stranded(machine, exported, skip_pages=bool(lost), skip_paid=bool(repriced))
    return [*lost, *repriced, *stranded]
