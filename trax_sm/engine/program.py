"""Compiles an IR document, once, into the validators, edges and journeys that run it.

`transitions` and `rehydration` hold the operations on a compiled program.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import chain

from trax_sm.engine.carrying import keeps_path, schema_left_to_check
from trax_sm.engine.edges import Edge, TriggerRoute
from trax_sm.engine.expressions import Compiler
from trax_sm.engine.fastpath import FastPath
from trax_sm.engine.forms.form import form_of_state, forms_of
from trax_sm.engine.guards import compile_guard
from trax_sm.engine.journeys import Journey
from trax_sm.engine.migrations import Migrations
from trax_sm.engine.rehearsal import Rehearsal
from trax_sm.engine.results import Snapshot
from trax_sm.engine.timers import Timer, compile_timer
from trax_sm.engine.validation import Mode, SchemaCompiler
from trax_sm.engine.validators import Validator
from trax_sm.ir.committed import stored_schema, target_schema
from trax_sm.ir.document import Document, EdgeIr, edge_reads_clock, guards_of, reserved_states
from trax_sm.ir.expressions import EDGE_VARIABLES
from trax_sm.ir.journeys import journeys_of, page_edge, pages_of, trigger_schemas
from trax_sm.ir.schemas import NO_FIELDS, Schema
from trax_sm.ir.values import JsonObject


class Program:
    """The compiled form of one machine.

    Attributes:
        states: By state, the validator of a new context.
        triggers: By trigger or page, the schema of its input.
        edges: The document's edges, in declared order.
        routes: By state and then by trigger, the edges to choose among. Pages have theirs too.
        timers: By state, the edges out of it that have a timer.
        reserved: The states that a save may not enter, edit or leave.
        stored_schemas: By state, what a stored context must satisfy. For a committed state this
            is looser than the state's own schema.
        rehearsals: By the position of an effect edge, the dry run that precedes its effect.
    """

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

        self._schemas = SchemaCompiler(document["$defs"], compiler)
        self._fresh = FastPath(self._schemas, Mode.FRESH)
        self._entered = FastPath(self._schemas, Mode.INPUT)
        stored = FastPath(self._schemas, Mode.STORED)
        self.triggers = trigger_schemas(document)
        self.forms = forms_of(document)
        self._state_forms = {name: form_of_state(document, name) for name in document["states"]}
        self.states = {
            name: self._validator_of(name, schema) for name, schema in document["states"].items()
        }
        self.stored_schemas = {name: stored_schema(document, name) for name in self.states}
        self.stored_fast_checks = {
            name: stored.compile(schema) for name, schema in self.stored_schemas.items()
        }
        self.journeys = {
            state: Journey(document, state, self._schemas) for state in journeys_of(document)
        }
        self.migrations = Migrations(document, self._schemas, self.journeys)

        self.edges = [self._compile_edge(at, edge) for at, edge in enumerate(document["edges"])]
        self.effects = frozenset(edge.effect for edge in self.edges if edge.effect)
        self.rehearsals = {
            edge.position: Rehearsal(document, edge.ir, self._schemas)
            for edge in self.edges
            if edge.effect
        }
        page_edges = self._compile_pages()
        self.routes = self._compile_routes([*page_edges, *self.edges])
        self._all_edges = [*self.edges, *page_edges]
        # By the edge's position. Each is compiled on first use, since a journey has many edges.
        self.trusting_edge = cache(self._compile_trusting_edge)
        self.timers = {
            state: tuple(edge for edge in self.edges if edge.timer and edge.source == state)
            for state in self.states
        }

    def snapshot(self, state: str, context: JsonObject) -> Snapshot:
        """A snapshot of this machine, at its current version. The context is not checked."""
        return Snapshot(self.id, self.version, state, context)

    def stored_validator(self, state: str) -> Validator:
        """Accepts whatever a stored snapshot of this state may hold."""
        return self._validator_of(state, self.stored_schemas[state])

    def form_validator(self, trigger: str) -> Validator | None:
        """Validates what a person gives with a trigger: an effect's request, or else the input.

        There is no validator for a trigger that is on no edge.
        """
        requests = (edge.request_validator for edge in self.edges if edge.trigger == trigger)
        inputs = (each[trigger].input_validator for each in self.routes.values() if trigger in each)
        return next(filter(None, chain(requests, inputs)), None)

    def _validator_of(self, state: str, schema: Schema) -> Validator:
        reword = self._state_forms[state].worded
        return Validator(self._schemas.compile(schema), self._fresh.compile(schema), reword)

    def _input_validator_of(self, trigger: str, schema: Schema) -> Validator:
        """If the schema is that of the trigger's form, its issues name their fields."""
        validator = Validator(self._schemas.compile(schema), self._entered.compile(schema))
        form = self.forms[trigger]
        if form.root.written != schema:
            return validator
        return replace(validator, reword=form.worded_as_entered)

    def _compile_edge(self, position: int, edge: EdgeIr, page: str | None = None) -> Edge:
        effect = edge.get("effect")
        request = None
        if effect:
            request = self._input_validator_of(edge["trigger"], effect.get("request", NO_FIELDS))
        # Format 1 reported only the first false guard, and its goldens must still replay.
        is_format_1 = self.document["irFormat"] == 1
        early, late = (
            [compile_guard(rule, self.compiler, is_format_1) for rule in rules]
            for rules in guards_of(edge)
        )
        # A reset discards the answers and a submission settles them, so neither sets any aside.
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
            target_validator=self._validator_of(edge["to"], target_schema(self.document, edge)),
            resets=edge.get("reset", False),
            server_only=edge.get("serverOnly", False),
            effect=effect["name"] if effect else None,
            request_validator=request,
            timer=self._compile_timer(position, edge) if "timer" in edge else None,
        )

    def _compile_trusting_edge(self, position: int) -> Edge:
        """A copy of the edge that trusts the old context, and checks only what it changes."""
        edge = self._all_edges[position]
        schema = schema_left_to_check(self.document, edge, self.stored_schemas[edge.source])
        return replace(
            edge,
            enters=None if keeps_path(self.document, edge) else edge.enters,
            target_validator=replace(edge.target_validator, fast_check=self._fresh.compile(schema)),
        )

    def _compile_timer(self, position: int, edge: EdgeIr) -> Timer:
        def is_chosen(context: JsonObject, now: str) -> bool:
            return self.routes[edge["from"]][edge["trigger"]].chooses(position, context, now)

        return compile_timer(edge["timer"], self.compiler, is_chosen)

    def _compile_pages(self) -> list[Edge]:
        """Answering a page is an edge from its journey to itself."""
        edges = [
            page_edge(state, section, page)
            for state in self.journeys
            for section, page in pages_of(self.document, state)
        ]
        numbered = enumerate(edges, len(self.edges))
        return [self._compile_edge(at, edge, page=edge["trigger"]) for at, edge in numbered]

    def _compile_routes(self, all_edges: list[Edge]) -> dict[str, dict[str, TriggerRoute]]:
        grouped = defaultdict(list)
        for edge in all_edges:
            grouped[edge.source, edge.trigger].append(edge)
        routes: dict[str, dict[str, TriggerRoute]] = {state: {} for state in self.states}
        for (state, trigger), edges in grouped.items():
            routes[state][trigger] = TriggerRoute(
                tuple(edges),
                self._input_validator_of(trigger, self.triggers[trigger]),
                any(edge_reads_clock(self.document, edge.ir) for edge in edges),
            )
        return routes
