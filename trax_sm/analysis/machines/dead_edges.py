"""Finds an edge whose guards never hold, or hold only when an earlier edge has already won."""

from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.analysis.examples.decider import Conclusion
from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.edges import SymbolicEdge
from trax_sm.analysis.machines.reporting import undecided


@dataclass(frozen=True, slots=True)
class Passability:
    """Whether the engine ever picks an edge, and whether the step then ever succeeds."""

    chosen: Conclusion
    taken: Conclusion


def passability_of(edge: SymbolicEdge) -> Passability:
    """Looks for a call that takes the edge, or for a proof that there is none."""
    chosen = edge.witness(edge.chosen, edge.is_chosen)
    if chosen.impossible or (chosen.example and not edge.refusal(chosen.example)):
        return Passability(chosen, chosen)
    taken = edge.witness(
        edge.chosen & ~edge.result.fault & edge.admitted(accidents=True),
        lambda call: edge.is_chosen(call) and edge.advance(call).ok,
    )
    return Passability(taken if taken.example else chosen, taken)


def check_dead_edges(edge: SymbolicEdge, passability: Passability) -> Iterator[Finding]:
    """Yields a finding, unless there is an example in which the engine picks the edge."""
    if passability.chosen.example:
        return
    if not passability.chosen.impossible:
        yield undecided("never-taken", "this edge can be taken", edge.subject)
    elif edge.earlier and not edge.is_impossible(edge.guards.holds):
        yield _shadowed(edge)
    else:
        source, trigger = edge.ir["from"], edge.ir["trigger"]
        yield Finding(
            "never-taken",
            "warning",
            f"No valid {source} and {trigger} pass this edge's guards.",
            (edge.subject,),
            remedy="Compare the guards with each other, and with the fields and invariants.",
        )


def _shadowed(edge: SymbolicEdge) -> Finding:
    """The finding for a shadowed edge, which names each earlier edge that may come first."""

    def may_come_first(earlier: SymbolicEdge) -> bool:
        stops = earlier.tried & ~earlier.guards.fails
        return not edge.is_impossible(stops & edge.guards.holds)

    return Finding(
        "shadowed",
        "warning",
        "This edge is never taken: whenever its guards hold, an earlier edge comes first.",
        (edge.subject, *(each.subject for each in filter(may_come_first, edge.earlier))),
        remedy="Declare the narrower edge first, or remove it.",
    )
