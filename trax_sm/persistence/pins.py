"""What a claim pins, and how that is carried into whichever release makes the next attempt."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import orjson

from trax_sm.engine import Machine, Snapshot, Trigger
from trax_sm.engine.dates import read_clock
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import authored_of
from trax_sm.engine.models import trigger_call
from trax_sm.engine.program import Program, program_of
from trax_sm.engine.results import Refusal
from trax_sm.ir.values import Json, JsonObject
from trax_sm.persistence.amounts import migrate_claimed


def pin(machine: Machine, snapshot: Snapshot, edge: Edge, request: Json, now: datetime) -> str:
    marks = _marks(program_of(machine), edge)
    return orjson.dumps(
        {"snapshot": snapshot, "edge": marks, "request": request, "now": now.isoformat()}
    ).decode()


@dataclass(frozen=True, slots=True)
class Plan:
    """A pinned send, in the terms of the running release."""

    machine: Machine
    claimed: Snapshot  # Exactly as pinned.
    snapshot: Snapshot  # The same, in this release's shape.
    edge: Edge
    effect: str  # As pinned. If the edge now has another, no handler can honour the key.
    request: JsonObject
    now: datetime

    @classmethod
    def of(cls, machine: Machine, pinned: str) -> "Plan":
        """Raises Refusal if this release cannot read the snapshot or find its edge."""
        program, fields = program_of(machine), orjson.loads(pinned)
        claimed = Snapshot(**fields["snapshot"])
        # At the same version it is not validated again: what was claimed stays claimed.
        snapshot = claimed
        if claimed.version != machine.version:
            snapshot = migrate_claimed(program, claimed, fields["edge"]["target"])
        edge = _find_edge(program, snapshot.state, fields["edge"])
        now = datetime.fromisoformat(fields["now"])
        return cls(
            machine, claimed, snapshot, edge, fields["edge"]["effect"], fields["request"], now
        )

    def typed_request(self) -> object:
        """The request as the edge's model; as JSON on a machine with no classes; or None."""
        effect = program_of(self.machine).document["edges"][self.edge.position]["effect"]
        if "request" not in effect:
            return None
        request = self.request
        assert self.edge.request_gate
        with suppress(Refusal):  # Fills in what the model has gained since the claim.
            request = self.edge.request_gate.admit_input(request, read_clock(self.now)) | request
        reader = authored_of(self.machine).requests.get(self.edge.position)
        return reader(request) if reader else request

    def finish(self, result: object) -> Snapshot:
        """Take the edge with a handler's result."""
        if isinstance(result, Trigger):
            name, result = trigger_call(result)
            if name != self.edge.trigger:
                raise Refusal("no-transition", f"It is a {name}, not a {self.edge.trigger}.")
        return (
            program_of(self.machine)
            .finish_effect(self.edge, self.snapshot, result, self.now)
            .snapshot
        )


def _marks(program: Program, edge: Edge) -> dict[str, Json]:
    """What an edge is known by, most telling first. Its position is not: a deploy may move it."""
    written = program.document["edges"][edge.position]
    return {
        "effect": edge.effect,
        "trigger": edge.trigger,
        "target": edge.target,
        "reducer": _digest(written["context"]),
        "guards": _digest([guard["test"] for guard in written["guards"]]),
    }


def _digest(expression: Json) -> str:
    return hashlib.sha256(orjson.dumps(expression, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def _find_edge(program: Program, state: str, pinned: dict[str, Json]) -> Edge:
    """Narrow the state's effect edges by each mark that some of them still bear."""
    routes = program.routes.get(state, {}).values()
    edges = [(e, _marks(program, e)) for route in routes for e in route.edges if e.effect]
    for name, mark in pinned.items():
        edges = [(edge, marks) for edge, marks in edges if marks[name] == mark] or edges
    # Edges that differ only in their guards lead to the same snapshot, so any of them will do.
    if len({(marks["trigger"], marks["target"], marks["reducer"]) for _, marks in edges}) != 1:
        raise Refusal("no-transition", "This release has no one edge that matches the claim's.")
    return edges[0][0]
