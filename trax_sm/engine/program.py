"""An IR, compiled once: the order of every check in advance and rehydrate.

Its operations raise Refusal. `Machine` is the total, public face of it.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import orjson

from trax_sm.engine.dates import read_clock
from trax_sm.engine.edges import Edge, Route
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.fastpath import FastPath
from trax_sm.engine.forms.form import form_of_state, forms_of
from trax_sm.engine.gates import Gate, admit_in_full, adopt_or_refuse
from trax_sm.engine.guards import compile_guard, failures, guard_failed
from trax_sm.engine.journeys import Journey
from trax_sm.engine.migrations import Migrations, unknown_state
from trax_sm.engine.progress import Progress
from trax_sm.engine.rehearsal import Rehearsal
from trax_sm.engine.results import Refusal, Rehydrated, Snapshot, Transitioned, internal_error
from trax_sm.engine.timers import Timer, compile_timer
from trax_sm.engine.validation import Checks, Mode
from trax_sm.ir.committed import stored_schema, target_schema
from trax_sm.ir.document import Document, EdgeIr, edge_reads_clock, guards_of, reserved_states
from trax_sm.ir.expressions import EDGE_VARIABLES
from trax_sm.ir.journeys import journeys_of, page_edge, pages_of, trigger_schemas
from trax_sm.ir.schemas import NO_FIELDS, Schema
from trax_sm.ir.values import MAX_DEPTH, MAX_INTEGER, Json, JsonObject, adopt

if TYPE_CHECKING:
    from trax_sm.engine.machine import Machine

_BACKSLASH = ord("\\")
_ENVELOPE = {"machine", "version", "state", "context"}


def program_of(machine: "Machine") -> "Program":
    """The rest of the package reaches a machine's workings through this alone."""
    return machine._program


class Program:
    def __init__(self, document: Document, compiler: Compiler) -> None:
        self.document = document
        self.compiler = compiler
        self.id = document["id"]
        self.version = document["version"]
        autosave = document["autosave"]
        self.autosave = bool(autosave)
        # The fields that a save may write, or None for all of them.
        self.saved_fields = None if autosave is True else frozenset(autosave or ())
        self.committed = frozenset(document["committed"])
        self.reserved = reserved_states(document)

        self._checks = Checks(document["$defs"], compiler)
        self._fresh = FastPath(self._checks, Mode.FRESH)
        self._entered = FastPath(self._checks, Mode.INPUT)
        stored = FastPath(self._checks, Mode.STORED)
        self.triggers = trigger_schemas(document)
        self.forms = forms_of(document)
        self._state_forms = {name: form_of_state(document, name) for name in document["states"]}
        self.states = {
            name: self._gate_of(name, schema) for name, schema in document["states"].items()
        }
        self.stored_schemas = {name: stored_schema(document, name) for name in self.states}
        self._accept_stored = {
            name: stored.compile(schema) for name, schema in self.stored_schemas.items()
        }
        self.journeys = {
            state: Journey(document, state, self._checks) for state in journeys_of(document)
        }
        self._migrations = Migrations(document, self._checks, self.journeys)

        self.edges = [self._compile_edge(at, edge) for at, edge in enumerate(document["edges"])]
        self.effects = frozenset(edge.effect for edge in self.edges if edge.effect)
        self._rehearsals = {
            edge.position: Rehearsal(document, edge.ir, self._checks)
            for edge in self.edges
            if edge.effect
        }
        self.routes = self._compile_routes([*self._compile_pages(), *self.edges])
        self.timers = {
            state: tuple(edge for edge in self.edges if edge.timer and edge.source == state)
            for state in self.states
        }

    def stored_gate(self, state: str) -> Gate:
        """Admits all that a stored snapshot may hold, which is more in a committed state."""
        return self._gate_of(state, self.stored_schemas[state])

    def form_gate(self, trigger: str) -> Gate | None:
        """Admits what a person gives with the trigger. There is none if it is on no edge."""
        requests = (edge.request_gate for edge in self.edges if edge.trigger == trigger)
        inputs = (each[trigger].input_gate for each in self.routes.values() if trigger in each)
        return next(filter(None, chain(requests, inputs)), None)

    def _gate_of(self, state: str, schema: Schema) -> Gate:
        reword = self._state_forms[state].worded
        return Gate(self._checks.compile(schema), self._fresh.compile(schema), reword)

    def _input_gate_of(self, trigger: str, schema: Schema) -> Gate:
        """If the schema is that of the trigger's form, its issues name their fields."""
        gate = Gate(self._checks.compile(schema), self._entered.compile(schema))
        form = self.forms[trigger]
        return replace(gate, reword=form.worded_as_entered) if form.root.written == schema else gate

    def _compile_edge(self, position: int, edge: EdgeIr, page: str | None = None) -> Edge:
        effect = edge.get("effect")
        request = effect.get("request", NO_FIELDS) if effect else NO_FIELDS
        # The goldens of a format 1 file name only the first guard that is false.
        is_format_1 = self.document["irFormat"] == 1
        early, late = (
            [compile_guard(rule, self.compiler, is_format_1) for rule in rules]
            for rules in guards_of(edge)
        )
        ends_answers = edge.get("reset") or edge["to"] in self.committed
        return Edge(
            ir=edge,
            position=position,
            page=page,
            source=edge["from"],
            trigger=edge["trigger"],
            target=edge["to"],
            completes=self.journeys[edge["from"]] if edge.get("whenComplete") else None,
            enters=self.journeys.get(edge["to"]),
            leaves=None if ends_answers or page else self.journeys.get(edge["from"]),
            guards=(*early, *late),
            late_guards=tuple(late),
            reduce=self.compiler.compile(edge["context"], EDGE_VARIABLES),
            target_gate=self._gate_of(edge["to"], target_schema(self.document, edge)),
            resets=edge.get("reset", False),
            server_only=edge.get("serverOnly", False),
            effect=effect["name"] if effect else None,
            request_gate=self._input_gate_of(edge["trigger"], request) if effect else None,
            timer=self._compile_timer(position, edge) if "timer" in edge else None,
        )

    def _compile_timer(self, position: int, edge: EdgeIr) -> Timer:
        def is_chosen(context: JsonObject, now: str) -> bool:
            return self.routes[edge["from"]][edge["trigger"]].chooses(position, context, now)

        return compile_timer(edge["timer"], self.compiler, is_chosen)

    def _compile_pages(self) -> list[Edge]:
        edges = [
            page_edge(state, section, page)
            for state in self.journeys
            for section, page in pages_of(self.document, state)
        ]
        numbered = enumerate(edges, len(self.edges))
        return [self._compile_edge(at, edge, page=edge["trigger"]) for at, edge in numbered]

    def _compile_routes(self, all_edges: list[Edge]) -> dict[str, dict[str, Route]]:
        grouped = defaultdict(list)
        for edge in all_edges:
            grouped[edge.source, edge.trigger].append(edge)
        routes: dict[str, dict[str, Route]] = {state: {} for state in self.states}
        for (state, trigger), edges in grouped.items():
            routes[state][trigger] = Route(
                tuple(edges),
                self._input_gate_of(trigger, self.triggers[trigger]),
                any(edge_reads_clock(self.document, edge.ir) for edge in edges),
            )
        return routes

    def routes_from(self, snapshot: object) -> dict[str, Route]:
        if not (
            isinstance(snapshot, Snapshot)
            and _is_envelope(snapshot.machine, snapshot.version, snapshot.state, snapshot.context)
        ):
            raise Refusal("malformed", "This is not a snapshot.")
        if snapshot.machine != self.id:
            raise self._unknown_machine()
        if snapshot.version != self.version:
            message = f"The snapshot is not at version {self.version}. Rehydrate it first."
            raise Refusal("version-mismatch", message)
        return self.routes.get(snapshot.state, {})

    def route(self, snapshot: Snapshot, trigger: str) -> Route:
        try:
            # Nearly every snapshot is one that this engine made, and passes this shorter test.
            if (
                type(snapshot) is Snapshot
                and snapshot.machine is self.id
                and snapshot.version is self.version
                and type(snapshot.context) is dict
                and type(snapshot.state) is str
            ):
                return self.routes[snapshot.state][trigger]
            return self.routes_from(snapshot)[trigger]
        except (KeyError, TypeError):
            raise Refusal("no-transition", "That is not possible at this step.") from None

    def step(
        self, snapshot: Snapshot, trigger: str, input: object, now: object
    ) -> tuple[Edge, Transitioned]:
        """Advances, and names the edge that was taken."""
        route = self.route(snapshot, trigger)
        clock = read_clock(now) if route.reads_clock or now is not None else None
        try:
            accepted = route.input_gate.admit_input(input, clock)
            edge = route.choose(snapshot.context, accepted, clock)
            return edge, self._take(edge, snapshot.context, accepted, clock)
        except Refusal:
            raise
        except Exception as error:
            raise internal_error(error) from None

    def plan_effect(
        self, snapshot: Snapshot, trigger: str, request: object, now: object
    ) -> tuple[Edge, JsonObject]:
        """Makes every check that can be made before an effect. Gives the edge and its request."""
        route = self.route(snapshot, trigger)
        clock = read_clock(now)
        try:
            edge = route.choose_before_effect(snapshot.context, clock)
            assert edge.request_gate
            accepted = edge.request_gate.admit_input(request, clock)
            self._rehearsals[edge.position].run(snapshot.context, clock)
            return edge, accepted
        except Exception as error:
            raise internal_error(error) from None

    def finish_effect(
        self, edge: Edge, snapshot: Snapshot, result: object, now: object
    ) -> Transitioned:
        """Takes a planned edge with its effect's result. No earlier guard runs again."""
        clock = read_clock(now)
        try:
            accepted = self.routes[edge.source][edge.trigger].input_gate.admit_input(result, clock)
            if issues := failures(edge.late_guards, snapshot.context, accepted, clock):
                raise guard_failed(issues)
            return self._take(edge, snapshot.context, accepted, clock)
        except Exception as error:
            raise internal_error(error) from None

    def fire(self, edge: Edge, snapshot: Snapshot, now: object) -> Transitioned:
        """Takes an edge whose timer is due. No guard runs again."""
        return self.finish_effect(edge, snapshot, None, now)

    def apply_save(self, stored: Snapshot | None, saved: Snapshot) -> Transitioned:
        """What a valid snapshot from a client makes of the stored one, or of the initial one."""
        if self.saved_fields is None:
            return Transitioned(saved)
        before = stored or self._snapshot(**self.document["initial"])
        if saved.state != before.state:  # An edge may set a price, and a state may itself be one.
            raise Refusal("state-reserved", "That step cannot be reached by saving.")
        context = {n: v for n, v in before.context.items() if n not in self.saved_fields}
        context |= {n: v for n, v in saved.context.items() if n in self.saved_fields}
        set_aside: JsonObject = {}
        try:
            if journey := self.journeys.get(saved.state):
                context, set_aside = journey.prune(context)
                set_aside = journey.answers_lost(before.context, context) | set_aside
            context = self.states[saved.state].admit_context(context)
        except Exception as error:
            raise internal_error(error) from None
        return Transitioned(self._snapshot(saved.state, context), set_aside)

    def _take(self, edge: Edge, context: Json, input: Json, clock: str | None) -> Transitioned:
        reduced = edge.reduce(context, input, clock)
        set_aside: JsonObject = {}
        if edge.enters:
            # A submission may hold answers to questions that have changed since.
            revalidate = edge.source in self.committed
            reduced, set_aside = edge.enters.prune(reduced, revalidate=revalidate)
        reduced = edge.target_gate.admit_context(reduced)
        if edge.leaves:
            set_aside = edge.leaves.answers_lost(context, reduced) | set_aside
        return Transitioned(Snapshot(self.id, self.version, edge.target, reduced), set_aside)

    def progress(self, snapshot: Snapshot, now: object) -> Progress:
        self.routes_from(snapshot)
        journey = self.journeys.get(snapshot.state)
        clock = read_clock(now) if (journey and journey.reads_clock) or now is not None else None
        if journey:
            return journey.progress(snapshot.context, clock)
        return Progress(next=None, complete=snapshot.state in self.committed)

    def rehydrate(self, text: str | bytes) -> Rehydrated:
        try:
            stored = orjson.loads(text)
        except orjson.JSONDecodeError:
            raise Refusal("malformed", "The snapshot is not JSON that can be stored.") from None
        try:
            if (
                len(stored) == 4
                and stored["machine"] == self.id
                and stored["version"] == self.version
                and stored["version"] is not True
                and not _may_hold_nul(text)
            ):
                state = stored["state"]
                context = self._accept_stored[state](stored["context"], None)
                if state in self.journeys:
                    return self._on_path(state, context)
                return Rehydrated(Snapshot(self.id, self.version, state, context), {})
        except Exception:
            pass  # Whatever was unusual, the full checks will name it.
        return self.restore(stored)

    def restore(self, stored: object, *, keeps_formulas: bool = False) -> Rehydrated:
        """Rehydrates a snapshot that is already parsed.

        With `keeps_formulas`, a migration treats its derived fields as it does a committed one's.
        """
        fields = adopt_or_refuse("snapshot", stored, MAX_DEPTH)
        if not (isinstance(fields, dict) and fields.keys() == _ENVELOPE and _is_envelope(**fields)):
            raise Refusal("malformed", "A snapshot has just machine, version, state and context.")
        if fields["machine"] != self.id:
            raise self._unknown_machine()
        version, state, context = fields["version"], fields["state"], fields["context"]
        try:
            if version != self.version:
                migrated = self._migrations.migrate(version, state, context, keeps_formulas)
                snapshot = self._snapshot(migrated.state, migrated.context)
                return Rehydrated(snapshot, migrated.set_aside)
            if state not in self.states:
                raise unknown_state(self.document)
            check = self.stored_gate(state).check
            return self._on_path(state, admit_in_full(check, context, Mode.STORED))
        except Exception as error:
            raise internal_error(error) from None

    def migrate_answers(self, version: int, by_page: JsonObject) -> JsonObject:
        """Forms or set-aside answers that were stored at `version`, under today's names."""
        if version >= self.version:
            return by_page
        return self._migrations.migrate_answers(version, adopt(by_page, MAX_DEPTH))

    def _on_path(self, state: str, context: JsonObject) -> Rehydrated:
        """A valid stored context, less any answer that is off the path."""
        set_aside: JsonObject = {}
        if journey := self.journeys.get(state):
            context, set_aside = journey.prune(context)
        if set_aside:
            context = self.states[state].admit_context(context)
        return Rehydrated(self._snapshot(state, context), set_aside)

    def _snapshot(self, state: str, context: JsonObject) -> Snapshot:
        return Snapshot(self.id, self.version, state, context)

    def _unknown_machine(self) -> Refusal:
        return Refusal("unknown-machine", f"The snapshot is not one of the machine {self.id}.")


def _may_hold_nul(text: str | bytes) -> bool:
    """JSON escapes a NUL. Most text has no backslash, which is far faster to search for."""
    if type(text) is bytes:
        return _BACKSLASH in text and b"\\u0000" in text
    return not isinstance(text, str) or ("\\" in text and "\\u0000" in text)


def _is_envelope(machine: object, version: object, state: object, context: object) -> bool:
    return (
        isinstance(machine, str)
        and isinstance(state, str)
        and isinstance(context, dict)
        and (type(version) is int or (type(version) is float and version.is_integer()))
        and abs(version) <= MAX_INTEGER
    )
