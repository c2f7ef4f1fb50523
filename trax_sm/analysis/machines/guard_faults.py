"""Finds a guard that gives no answer, as by dividing by zero or reading past the end of a list."""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.edges import SymbolicEdge
from trax_sm.analysis.machines.reporting import reason, undecided


def check_guard_faults(edge: SymbolicEdge) -> Iterator[Finding]:
    """Yields a finding, unless the edge's guards are proved to have no mistake."""
    conclusion = edge.counterexample(
        edge.tried & edge.guards.mistake,
        lambda call: edge.is_tried(call) and edge.passes(call) is None,
    )
    if conclusion.example and (refusal := edge.refusal(conclusion.example)):
        yield Finding(
            "guard-fault",
            "warning",
            f"A guard can fail to give an answer ({reason(refusal)})",
            (edge.subject,),
            edge.shown(conclusion.example),
            "Rule this case out in a guard before it.",
        )
    elif not conclusion.impossible:
        yield undecided("guard-fault", "a guard can fail to give an answer", edge.subject)
