"""What a machine does with one case, in the goldens' terms."""

from trax_sm.corpus.cases import Outcome, When
from trax_sm.engine import Machine, Rejected, Snapshot
from trax_sm.engine.dates import is_date_time, parse_date_time
from trax_sm.engine.program import program_of
from trax_sm.engine.results import Refusal


def attempt(machine: Machine, given: Snapshot, when: When) -> tuple[int, Snapshot] | Rejected:
    """The position of the edge taken and the snapshot it gave, or the rejection."""
    program = program_of(machine)
    clock = when.get("now", program.document["corpus"]["now"])
    now = parse_date_time(clock) if is_date_time(clock) else clock  # The engine refuses the latter.
    try:
        edge, after = program.step(given, when["trigger"], when.get("input"), now)
    except Refusal as refusal:
        return refusal.rejected
    return edge.position, after.snapshot


def outcome_of(machine: Machine, result: tuple[int, Snapshot] | Rejected) -> Outcome:
    if not isinstance(result, Rejected):
        return {"outcome": "transitioned", "wire": machine.serialize(result[1])}
    outcome: Outcome = {"outcome": "rejected", "reason": result.code}
    if result.issues:
        outcome["issues"] = [{"path": list(i.path), "code": i.code} for i in result.issues]
    return outcome
