"""Compiled edges, and how one is chosen when several leave a state on the same trigger."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from trax_sm.engine.guards import Guard, failures, guard_failed
from trax_sm.engine.journeys import Journey
from trax_sm.engine.results import Issue, Refusal
from trax_sm.engine.timers import Timer
from trax_sm.engine.validators import Validator
from trax_sm.ir.document import EdgeIr
from trax_sm.ir.values import Json


@dataclass(frozen=True, slots=True)
class Edge:
    """One edge of the IR, with its guards, reducer and validators compiled."""

    ir: EdgeIr
    position: int  # In the IR's list of edges. The edges of pages are numbered after those.
    page: str | None  # The page that this edge answers, if it is a page's.
    source: str
    trigger: str
    target: str
    completes: Journey | None  # The journey that must be complete before any guard runs.
    enters: Journey | None  # The journey that prunes the new context.
    leaves: Journey | None  # The journey whose answers are set aside if the new context lacks them.
    guards: tuple[Guard, ...]
    late_guards: tuple[Guard, ...]  # Those of an effect edge that read the effect's result.
    reduce: Callable[[Json, Json, str | None], Json]
    target_validator: Validator
    resets: bool
    server_only: bool
    effect: str | None
    request_validator: Validator | None
    timer: Timer | None

    def objections(self, context: Json, input: Json, now: str | None) -> tuple[Issue, ...]:
        """The issues that keep this edge from being taken, or none if it can be."""
        if self.completes and (unfinished := self.completes.unfinished(context, now)):
            return unfinished
        return failures(self.guards, context, input, now) if self.guards else ()


@dataclass(frozen=True, slots=True)
class TriggerRoute:
    """The edges that leave one state on one trigger, in declared order."""

    edges: tuple[Edge, ...]
    input_validator: Validator
    reads_clock: bool

    def choose(self, context: Json, input: Json, now: str | None) -> Edge:
        """The first edge that can be taken. If none can, it raises the first edge's issues."""
        reported: tuple[Issue, ...] = ()
        for edge in self.edges:
            if not (issues := edge.objections(context, input, now)):
                return edge
            reported = reported or issues
        raise guard_failed(reported)

    def chooses(self, position: int, context: Json, now: str) -> bool:
        """Whether `choose`, given no input, would take the edge at this position."""
        input = self.input_validator.admit_input(None, now)
        passing = (edge for edge in self.edges if not edge.objections(context, input, now))
        return next((edge.position for edge in passing), None) == position

    def choose_before_effect(self, context: Json, now: str) -> Edge:
        """The edge that `choose` would take, judged by the guards that do not read the result."""
        no_effect = Refusal("no-transition", "This step has no effect to send. Advance instead.")
        if not any(edge.effect for edge in self.edges):
            raise no_effect
        early = [
            replace(edge, guards=edge.guards[: -len(edge.late_guards)])
            if edge.late_guards
            else edge
            for edge in self.edges
        ]
        edge = replace(self, edges=tuple(early)).choose(context, {}, now)
        if not edge.effect:
            raise no_effect
        return edge
