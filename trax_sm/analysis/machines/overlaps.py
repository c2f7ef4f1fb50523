"""Finds two edges whose guards can both hold, so that only their declared order decides."""

from collections.abc import Iterator
from functools import partial

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.edges import EdgeCall, SymbolicEdge
from trax_sm.analysis.machines.reporting import undecided


def check_overlaps(edge: SymbolicEdge) -> Iterator[Finding]:
    """Yields a finding for each earlier edge that is not proved to exclude this one."""
    if not edge.ir["guards"]:  # An edge with no guard means "otherwise", and overlaps on purpose.
        return
    if edge.is_impossible(~edge.tried & edge.guards.holds):  # This rules out every earlier edge.
        return

    def loses_to(earlier: SymbolicEdge, call: EdgeCall) -> bool:
        return earlier.is_chosen(call) and edge.passes(call) is True

    for earlier in edge.earlier:
        conclusion = edge.counterexample(
            earlier.chosen & edge.guards.holds, partial(loses_to, earlier)
        )
        if conclusion.example:
            yield Finding(
                "overlap",
                "warning",
                f"The guards of two edges can both hold. The one to {earlier.ir['to']} then wins, "
                "only because it is declared first.",
                (edge.subject, earlier.subject),
                edge.shown(conclusion.example),
                'Make the guards exclusive, or give the last edge none, for "otherwise".',
            )
        elif not conclusion.impossible:
            question = "the guards of these edges can both hold"
            yield undecided("overlap", question, edge.subject, earlier.subject)
