"""Builds the `EffectCall` for a handler, and refuses to if a deploy would change its values.

After a deploy, the handler is the new release's code and reads the new release's classes. It is
called only if the claimed values fit those classes unchanged. Otherwise a retry could send another
amount under an idempotency key that was already used.
"""

from copy import deepcopy
from functools import partial

import orjson

from trax_sm.engine import Machine, Snapshot, State
from trax_sm.engine.dates import read_clock
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import authored_of, program_of
from trax_sm.engine.rehydration import rehydrate
from trax_sm.engine.results import Refusal, internal_error
from trax_sm.ir.schemas import fields_of
from trax_sm.ir.values import JsonObject, only_gains_none
from trax_sm.persistence.effects.claimed_steps import ClaimedStep
from trax_sm.persistence.handlers import EffectCall


def call_for(
    step: ClaimedStep, running: Machine, key: str, owner: str, id: str
) -> EffectCall[State]:
    """The call for attempt 1. It holds copies, so a handler cannot change the draft through it.

    Raises Refusal, with the reason, if the running release's handler must not be called.
    """
    snapshot = _unchanged_snapshot(step, running)
    edge, request = _edge_and_request(step, running, snapshot.state)
    reader = authored_of(running).requests.get(edge.position)
    try:
        typed = reader(request) if reader else request if "request" in edge.ir["effect"] else None
    except Exception as error:
        raise internal_error(error) from None
    read_state = partial(running.read, snapshot)
    return EffectCall(key, 1, owner, id, deepcopy(step.snapshot), typed, read_state)


def _unchanged_snapshot(step: ClaimedStep, running: Machine) -> Snapshot:
    try:
        snapshot = rehydrate(program_of(running), orjson.dumps(step.snapshot)).snapshot
    except Refusal as refusal:
        raise _waiting(f"cannot read the claimed snapshot ({refusal.rejected.code})") from None
    if not only_gains_none(step.snapshot.context, snapshot.context):
        raise _waiting("would change the claimed values")
    return snapshot


def _edge_and_request(step: ClaimedStep, running: Machine, state: str) -> tuple[Edge, JsonObject]:
    """Find the running machine's edge for this effect, and the request as that edge reads it."""
    if step.machine is running:
        return step.edge, deepcopy(step.request)
    program, trigger = program_of(running), step.edge.trigger
    route = program.routes[state].get(trigger)
    edges = [edge for edge in route.edges if edge.effect == step.edge.effect] if route else []
    if not edges:
        raise _waiting(f"has no edge from {state} on {trigger} with the effect {step.edge.effect}")
    # A result with other fields would be refused by the claimed edge, but only after the charge.
    claimed_result = program_of(step.machine).triggers[trigger]
    if fields_of(program.triggers[trigger]).keys() != fields_of(claimed_result).keys():
        raise _waiting(f"gives {trigger} other fields")
    for edge in edges:
        assert edge.request_validator
        try:
            request = edge.request_validator.readmit_input(step.request, read_clock(step.now))
        except Exception:
            continue
        if only_gains_none(step.request, request):
            return edge, request
    raise _waiting("would change the claimed request")


def _waiting(why: str) -> Refusal:
    return Refusal("version-mismatch", f"This release {why}.")
