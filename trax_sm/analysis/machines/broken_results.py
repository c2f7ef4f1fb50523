"""Finds an edge whose guards pass, but whose new context is invalid or cannot be worked out."""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding
from trax_sm.analysis.machines.edges import SymbolicEdge
from trax_sm.analysis.machines.reporting import reason, undecided


def check_broken_result(edge: SymbolicEdge) -> Iterator[Finding]:
    """Yields a finding, unless the edge is proved to give a valid target when chosen."""
    source, trigger, target = edge.ir["from"], edge.ir["trigger"], edge.ir["to"]
    refused = ~edge.result.accident & ~edge.admitted(accidents=False)
    conclusion = edge.counterexample(
        edge.chosen & (edge.result.mistake | refused),
        lambda call: edge.is_chosen(call) and not edge.advance(call).ok,
    )
    if conclusion.impossible:
        return
    if not conclusion.example or not (refusal := edge.refusal(conclusion.example)):
        yield undecided("broken-result", f"this edge always gives a valid {target}", edge.subject)
        return

    outcome = f"and then give no valid {target} ({reason(refusal)})"
    if effect := edge.ir.get("effect"):
        problem = f"{trigger} can run the effect {effect['name']!r}, {outcome}"
        remedy = (
            f"Rule this out before the effect, with a guard or an invariant of {source}. "
            f"If the effect's result is the cause, let {target} accept all that {trigger} does."
        )
    else:
        cause = "come due" if "timer" in edge.ir else "pass its guards"
        problem = f"{trigger} can {cause}, {outcome}"
        remedy = f"Add a guard for this case or, if it cannot arise, an invariant of {source}."
    yield Finding(
        "broken-result",
        # On other edges the caller is just refused. After an effect or a timer, the draft is stuck.
        "error" if effect or "timer" in edge.ir else "warning",
        problem,
        (edge.subject,),
        edge.shown(conclusion.example),
        remedy,
    )
