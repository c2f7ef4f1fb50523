"""An edge whose guards never hold, or hold only when an earlier edge has already won."""

from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.analysis.examples.decider import Conclusion
from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.edges import SymbolicEdge
from trax_sm.analysis.machines.reporting import undecided


@dataclass(frozen=True, slots=True)
class Passage:
    """Whether the engine ever picks an edge, and whether it then ever reaches the target."""

    chosen: Conclusion
    taken: Conclusion


def passage_of(edge: SymbolicEdge) -> Passage:
    chosen = edge.witness(edge.chosen, edge.is_chosen)
    if chosen.impossible or (chosen.example and not edge.refusal(chosen.example)):
        return Passage(chosen, chosen)
    taken = edge.witness(
        edge.chosen & ~edge.result.fault & edge.admitted(accidents=True),
        lambda call: edge.is_chosen(call) and edge.advance(call).ok,
    )
    return Passage(taken if taken.example else chosen, taken)


def check_dead_edges(edge: SymbolicEdge, passage: Passage) -> Iterator[Finding]:
    if passage.chosen.example:
        return
    if not passage.chosen.impossible:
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
