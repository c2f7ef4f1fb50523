"""Moves a snapshot along an edge. This file fixes the order of the checks in every kind of step.

Each function raises Refusal, which `Machine` turns into a `Rejected` result.
"""

from trax_sm.engine.dates import read_clock
from trax_sm.engine.edges import Edge, TriggerRoute
from trax_sm.engine.guards import failures, guard_failed
from trax_sm.engine.program import Program
from trax_sm.engine.progress import Progress
from trax_sm.engine.results import (
    Refusal,
    Snapshot,
    Transitioned,
    internal_error,
    is_envelope,
    unknown_machine,
)
from trax_sm.ir.values import Json, JsonObject


def routes_from(program: Program, snapshot: object) -> dict[str, TriggerRoute]:
    """The routes out of the snapshot's state, by trigger, if it is this machine's and current."""
    if not (
        isinstance(snapshot, Snapshot)
        and is_envelope(snapshot.machine, snapshot.version, snapshot.state, snapshot.context)
    ):
        raise Refusal("malformed", "This is not a snapshot.")
    if snapshot.machine != program.id:
        raise unknown_machine(program.id)
    if snapshot.version != program.version:
        message = f"The snapshot is not at version {program.version}. Rehydrate it first."
        raise Refusal("version-mismatch", message)
    return program.routes.get(snapshot.state, {})


def find_route(program: Program, snapshot: Snapshot, trigger: str) -> TriggerRoute:
    """The edges that leave the snapshot's state on this trigger."""
    try:
        # Nearly every snapshot is one that this engine made, and passes this shorter test.
        if (
            type(snapshot) is Snapshot
            and snapshot.machine is program.id
            and snapshot.version is program.version
            and type(snapshot.context) is dict
            and type(snapshot.state) is str
        ):
            return program.routes[snapshot.state][trigger]
        return routes_from(program, snapshot)[trigger]
    except (KeyError, TypeError):
        raise Refusal("no-transition", "That is not possible at this step.") from None


def take_edge(
    program: Program,
    snapshot: Snapshot,
    trigger: str,
    input: object,
    now: object,
    *,
    is_trusted: bool = False,
) -> tuple[Edge, Transitioned]:
    """Takes the first edge whose guards hold. Returns that edge, and where it led.

    Pass `is_trusted` only for a snapshot that the engine made, and that no application code has
    seen or will see. The fields that the edge carries over are then neither checked nor copied.
    """
    route = find_route(program, snapshot, trigger)
    clock = read_clock(now) if route.reads_clock or now is not None else None
    try:
        accepted = route.input_validator.admit_input(input, clock)
        edge = route.choose(snapshot.context, accepted, clock)
        taken = program.trusting_edge(edge.position) if is_trusted else edge
        return edge, _take(program, taken, snapshot.context, accepted, clock)
    except Exception as error:
        raise internal_error(error) from None


def plan_effect(
    program: Program, snapshot: Snapshot, trigger: str, request: object, now: object
) -> tuple[Edge, JsonObject]:
    """Makes every check that can be made before an effect. Returns the edge and its request."""
    route = find_route(program, snapshot, trigger)
    clock = read_clock(now)
    try:
        edge = route.choose_before_effect(snapshot.context, clock)
        assert edge.request_validator
        accepted = edge.request_validator.admit_input(request, clock)
        program.rehearsals[edge.position].run(snapshot.context, clock)
        return edge, accepted
    except Exception as error:
        raise internal_error(error) from None


def finish_effect(
    program: Program, edge: Edge, snapshot: Snapshot, result: object, now: object
) -> Transitioned:
    """Takes a planned edge with its effect's result. Only guards that read the result are run."""
    clock = read_clock(now)
    route = program.routes[edge.source][edge.trigger]
    try:
        accepted = route.input_validator.admit_input(result, clock)
        if issues := failures(edge.late_guards, snapshot.context, accepted, clock):
            raise guard_failed(issues)
        return _take(program, edge, snapshot.context, accepted, clock)
    except Exception as error:
        raise internal_error(error) from None


def take_timed_edge(program: Program, edge: Edge, snapshot: Snapshot, now: object) -> Transitioned:
    """Takes an edge whose timer is due. Its guards held when the timer was set, and are not run."""
    return finish_effect(program, edge, snapshot, None, now)


def apply_save(program: Program, stored: Snapshot | None, saved: Snapshot) -> Transitioned:
    """Copies the fields that a client may save from its valid snapshot into the stored one.

    If nothing is stored yet, the fields are copied into the initial snapshot.
    """
    fields = program.saved_fields
    if fields is None:
        return Transitioned(saved)
    before = stored or program.snapshot(**program.document["initial"])
    # Only an edge may change the state: its reducer may set a price, or the state may mean "paid".
    if saved.state != before.state:
        raise Refusal("state-reserved", "That step cannot be reached by saving.")
    context = {name: value for name, value in before.context.items() if name not in fields}
    context |= {name: value for name, value in saved.context.items() if name in fields}
    set_aside: JsonObject = {}
    try:
        if journey := program.journeys.get(saved.state):
            context, set_aside = journey.prune(context)
            set_aside = journey.answers_lost(before.context, context) | set_aside
        context = program.states[saved.state].admit_context(context)
    except Exception as error:
        raise internal_error(error) from None
    return Transitioned(program.snapshot(saved.state, context), set_aside)


def progress_of(program: Program, snapshot: Snapshot, now: object) -> Progress:
    """How far the snapshot has come. Outside a journey, it is complete if it is committed."""
    routes_from(program, snapshot)  # Refuses a snapshot that no step would take.
    journey = program.journeys.get(snapshot.state)
    clock = read_clock(now) if (journey and journey.reads_clock) or now is not None else None
    if journey:
        return journey.progress(snapshot.context, clock)
    return Progress(next=None, complete=snapshot.state in program.committed)


def _take(
    program: Program, edge: Edge, context: Json, input: Json, clock: str | None
) -> Transitioned:
    reduced = edge.reduce(context, input, clock)
    set_aside: JsonObject = {}
    if edge.enters and edge.source in program.committed:
        # A submission may hold answers to questions that have changed since.
        reduced, set_aside = edge.enters.prune_stored(reduced, revalidate=True)
    elif edge.enters:
        reduced, set_aside = edge.enters.prune(reduced)
    reduced = edge.target_validator.admit_context(reduced)
    if edge.leaves:
        set_aside = edge.leaves.answers_lost(context, reduced) | set_aside
    return Transitioned(Snapshot(program.id, program.version, edge.target, reduced), set_aside)
