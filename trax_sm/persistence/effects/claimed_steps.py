"""Stores an effect's inputs when it is claimed, so that a retry after a deploy sees the same ones.

A claim also names the IR that it was made under. Its outcome is recorded with that IR's edge, never
with the running release's, and the result is then migrated like any stored snapshot.
"""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import orjson

from trax_sm.engine import Machine, Snapshot, Transitioned, Trigger
from trax_sm.engine.edges import Edge
from trax_sm.engine.handlers import MissingHandlerError
from trax_sm.engine.machine import program_of
from trax_sm.engine.models import trigger_call
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import finish_effect
from trax_sm.ir.values import Json, JsonObject
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.releases import HookKind
from trax_sm.persistence.effects.claims import Claim, sql


@dataclass(frozen=True, slots=True)
class ClaimedStep:
    """The step that a `send` claimed, in terms of the machine that claimed it.

    `hooks` lists the kinds of hook that the target state had at the time.
    """

    machine: Machine
    edge: Edge
    snapshot: Snapshot
    request: JsonObject
    now: datetime
    hooks: list[HookKind]
    actor: str | None

    def pinned(self) -> str:
        """The step as JSON, for the claim's `pinned` column."""
        fields = {"snapshot": self.snapshot, "edge": self.edge.position, "request": self.request}
        return orjson.dumps({**fields, "now": self.now.isoformat(), "hooks": self.hooks}).decode()

    def finish(self, result: object) -> tuple[object, Transitioned]:
        """Take the edge with a handler's result. Return the trigger's input and the transition."""
        if isinstance(result, Trigger):
            name, result = trigger_call(result)
            if name != self.edge.trigger:
                raise Refusal("no-transition", f"It is a {name}, not a {self.edge.trigger}.")
        program = program_of(self.machine)
        return result, finish_effect(program, self.edge, self.snapshot, result, self.now)


def store_ir(machine: Machine) -> Operation[None]:
    """Store the machine's IR if it is missing, so that a later release can finish its claims."""
    if not (yield sql.has_ir(schema_hash=machine.schema_hash)):
        yield sql.store_ir(schema_hash=machine.schema_hash, ir=orjson.dumps(machine.ir).decode())


def claimed_step(claim: Claim, running: Machine | None) -> Operation[ClaimedStep]:
    """Rebuild the step of an unsettled claim. Raises Refusal if its machine cannot be had."""
    pinned = orjson.loads(claim.pinned)
    snapshot = Snapshot(**pinned["snapshot"])
    if claim.schema_hash is None:
        machine, edge = _match_format_1(running, snapshot, pinned["edge"])
    else:
        machine = yield from _machine_of(claim, running)
        edge = program_of(machine).edges[pinned["edge"]]
    now, hooks = datetime.fromisoformat(pinned["now"]), pinned.get("hooks", [])
    return ClaimedStep(machine, edge, snapshot, pinned["request"], now, hooks, claim.actor)


def _machine_of(claim: Claim, running: Machine | None) -> Operation[Machine]:
    if running and running.schema_hash == claim.schema_hash:
        return running
    if not (rows := (yield sql.read_ir(schema_hash=claim.schema_hash))):
        raise _needs_machine(running, "The IR that it was claimed under is no longer stored.")
    try:
        return _load(rows[0][0], running)
    except MissingHandlerError:
        raise _needs_machine(running, "Its IR names custom handlers that are not here.") from None


@lru_cache(maxsize=8)
def _load(ir: str, running: Machine | None) -> Machine:
    """Build a machine from a stored IR. An IR holds no code, so custom handlers are `running`'s."""
    if running is None:
        return Machine.from_ir(ir)
    compiler = program_of(running).compiler
    return Machine.from_ir(ir, compiler.custom_guards, compiler.custom_reducers)


def _match_format_1(
    running: Machine | None, snapshot: Snapshot, marks: JsonObject
) -> tuple[Machine, Edge]:
    """Find the edge of a claim that 0.1.0 made, which stored a fingerprint of it and no IR."""
    if running and running.version == snapshot.version:
        for edge in program_of(running).edges:
            if edge.source == snapshot.state and _marks(edge) == marks:
                return running, edge
    why = f"It has no stored IR, so it needs its own edge, in version {snapshot.version}."
    raise _needs_machine(running, why)


def _marks(edge: Edge) -> JsonObject:
    return {
        "effect": edge.effect,
        "trigger": edge.trigger,
        "target": edge.target,
        "reducer": _digest(edge.ir["context"]),
        "guards": _digest([guard["test"] for guard in edge.ir["guards"]]),
    }


def _digest(expression: Json) -> str:
    return hashlib.sha256(orjson.dumps(expression, option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def _needs_machine(running: Machine | None, why: str) -> Refusal:
    return Refusal("version-mismatch" if running else "unknown-machine", why)
