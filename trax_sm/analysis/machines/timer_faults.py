"""Finds a timer whose `at` gives no time, as by reading past the end of a list."""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.edges import SymbolicEdge
from trax_sm.analysis.machines.reporting import reason, undecided


def check_timer_faults(edge: SymbolicEdge) -> Iterator[Finding]:
    """Yields a finding, unless `at` is proved always to give a date-time or None."""
    if "at" not in edge.ir.get("timer", {}) or edge.earlier:  # Edges on one trigger share a timer.
        return
    conclusion = edge.counterexample(edge.timer_fails, lambda call: bool(edge.timer_fault(call)))
    if conclusion.example and (fault := edge.timer_fault(edge.call(conclusion.example))):
        source = edge.ir["from"]
        yield Finding(
            "timer-fault",
            "warning",
            f"A timer can fail to give a time, so such a {source} is refused ({reason(fault)})",
            (edge.subject,),
            {"context": edge.shown(conclusion.example)["context"]},
            f"Give None in this case or, if it cannot arise, say so in an invariant of {source}.",
        )
    elif not conclusion.impossible:
        yield undecided("timer-fault", "a timer can fail to give a time", edge.subject)
