"""Generated functions that take a plainly valid call from end to end.

As with `fastpath`, each gives what `Program` would give, or it raises and `Program` decides.
"""

from collections.abc import Callable
from typing import TypeAlias

from trax_sm.engine.dates import read_clock
from trax_sm.engine.edges import Edge, Route
from trax_sm.engine.fastpath import GIVE_UP, as_parsed, is_record
from trax_sm.engine.program import Program
from trax_sm.engine.results import Rehydrated, Snapshot, Transitioned
from trax_sm.engine.source import indent
from trax_sm.ir.document import EdgeIr, edge_variables, guards_of
from trax_sm.ir.expressions import EDGE_VARIABLES
from trax_sm.ir.schemas import NO_FIELDS, fields_of
from trax_sm.ir.values import Json

Advance: TypeAlias = Callable[[Snapshot, object, object], Transitioned]
Rehydrate: TypeAlias = Callable[[Json], Rehydrated]

_SCOPE = {name: name for name in EDGE_VARIABLES}


def advance_shortcuts(program: Program) -> dict[str, dict[str, Advance]]:
    """By state and trigger. There are none beside custom handlers, which must not run twice."""
    if program.compiler.custom_guards or program.compiler.custom_reducers:
        return {}
    return {
        state: {
            trigger: _advance(program, trigger, route)
            for trigger, route in routes.items()
            if not any(_needs_program(program, edge) for edge in route.edges)
        }
        for state, routes in program.routes.items()
    }


def _needs_program(program: Program, edge: Edge) -> bool:
    """Only `Program` follows a journey's path, or checks the fields that an edge keeps."""
    return edge.source in program.journeys or edge.target in program.journeys or "keeps" in edge.ir


def rehydrate_shortcuts(program: Program) -> dict[str, Rehydrate]:
    """By state. Each takes a snapshot just parsed from text with no NUL in it."""
    return {state: _rehydrate(program, state) for state in program.states}


def _advance(program: Program, trigger: str, route: Route) -> Advance:
    source = program.compiler.source
    clock = f"now = {source.constant(read_clock)}(now)"
    admit = (
        f"input = {source.constant(route.input_gate.accept)}({{}} if input is None else input, now)"
    )
    takes_nothing = program.document["triggers"][trigger] == NO_FIELDS
    body = [
        *_check_envelope(program, "snapshot.machine", "snapshot.version"),
        "context = snapshot.context",
        f"if type(context) is not dict: {GIVE_UP}",
        clock if route.reads_clock else f"if now is not None: {clock}",
    ]
    edges = [edge.ir for edge in route.edges]
    is_unread = not any("input" in edge_variables(edge) for edge in edges)
    body.append(f"if input is not None: {admit}" if takes_nothing and is_unread else admit)
    for edge in edges:
        body += _attempt(program, edge)
    return source.function(("snapshot", "input", "now"), [*body, GIVE_UP])


def _attempt(program: Program, edge: EdgeIr) -> list[str]:
    write = program.compiler.write
    is_new = isinstance(edge["context"], list) and edge["context"][0] == "object"
    reduced = "context.copy()" if _keeps_context(program, edge) else write(edge["context"], _SCOPE)
    take = [
        f"value = {reduced}",
        *program.fresh.write(program.document["states"][edge["to"]], "value", is_new=is_new),
        *_succeed(program, Transitioned, edge["to"]),
    ]
    tests = [write(guard["test"], _SCOPE) for guards in guards_of(edge) for guard in guards]
    return [f"if {' and '.join(tests) or True}:", *indent(take)]


def _keeps_context(program: Program, edge: EdgeIr) -> bool:
    """Whether the edge carries over each field of a closed state, as most Nexts and Backs do."""
    source = program.stored_schemas[edge["from"]]
    carried = {key: ["get", ["var", "context"], key] for key in fields_of(source)}
    return is_record(source) and edge["context"] == ["object", carried]


def _rehydrate(program: Program, state: str) -> Rehydrate:
    source = program.compiler.source
    machine, version, context = (
        f"stored[{source.constant(as_parsed(key))}]" for key in ("machine", "version", "context")
    )
    body = [
        f"if len(stored) != 4: {GIVE_UP}",
        *_check_envelope(program, machine, version),
        f"value, now = {context}, None",
        *program.stored.write(program.stored_schemas[state], "value"),
    ]
    if journey := program.journeys.get(state):
        body.append(f"if {source.constant(journey.prune)}(value)[1]: {GIVE_UP}")
    return source.function(("stored",), [*body, *_succeed(program, Rehydrated, state)])


def _check_envelope(program: Program, machine: str, version: str) -> list[str]:
    constant = program.compiler.source.constant
    return [
        f"if {machine} != {constant(program.id)}: {GIVE_UP}",
        f"version = {version}",
        f"if type(version) is not int or version != {constant(program.version)}: {GIVE_UP}",
    ]


def _succeed(program: Program, result: type[Transitioned | Rehydrated], state: str) -> list[str]:
    """Returns the local `value` as the context of `state`."""
    constant = program.compiler.source.constant
    new = constant(object.__new__)  # Setting the slots here is twice as fast as __init__.
    return [
        f"result = {new}({constant(result)})",
        f"result.snapshot = after = {new}({constant(Snapshot)})",
        f"after.machine = {constant(program.id)}",
        "after.version = version",
        f"after.state = {constant(state)}",
        "after.context = value",
        "result.set_aside = {}",
        "return result",
    ]
