"""Presents each edge to the checks in two ways: as formulas, and as real runs on the engine.

The formulas give proofs, and the runs confirm examples.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeAlias

from trax_sm.analysis.examples.decider import Conclusion, Decider, Unknown
from trax_sm.analysis.findings import Subject
from trax_sm.analysis.logic.terms import TRUE, SmtTerm, all_of
from trax_sm.analysis.machines.focus import PageFocus
from trax_sm.analysis.machines.reporting import subject
from trax_sm.analysis.machines.samples import SampleCalls
from trax_sm.analysis.symbolic.dates import CLOCK_SCHEMA, clock
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.values import Value, boolean
from trax_sm.corpus.answers.scenarios import Scenarios
from trax_sm.engine import Machine, Rejected, Snapshot, Transitioned
from trax_sm.engine.dates import parse_date_time, read_clock
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.ir.document import edge_reads_clock, guards_of
from trax_sm.ir.values import JsonObject

_TIME_OR_NULL = {"anyOf": [{"type": "string", "format": "date-time"}, {"type": "null"}]}


@dataclass(frozen=True, slots=True)
class EdgeCall:
    """A valid context, input and clock, with their defaults and derived fields filled in."""

    context: JsonObject
    input: JsonObject
    now: str


_Happens: TypeAlias = Callable[[EdgeCall], bool]


class SymbolicEdge:
    """One edge, for any valid context, input and clock.

    The members that give a term or an `Evaluation` are formulas, and those that take an `EdgeCall`
    run the engine. `earlier` holds the edges of the same state and trigger that are tried before
    this one. They share its unknowns.
    """

    def __init__(
        self,
        machine: Machine,
        position: int,
        decider: Decider,
        earlier: Sequence["SymbolicEdge"],
        focus: PageFocus,
    ) -> None:
        self.machine, self.earlier, self._decider = machine, earlier, decider
        self._focus = focus
        self._program = program = program_of(machine)
        self.ir, self._compiled = program.document["edges"][position], program.edges[position]
        name = f"{self.ir['from']} --{self.ir['trigger']}--> {self.ir['to']}"
        self.subject = subject(machine, name, ("edges", position))
        if not self.subject.location:  # Several edges may have one name.
            self.subject = Subject(f"/edges/{position}: {name}")

    @cached_property
    def guards(self) -> Evaluation:
        """All of the edge's guards, with the completeness of a journey that it submits."""
        tests = [rule["test"] for rules in guards_of(self.ir) for rule in rules]
        scope = self._scope()
        is_complete = self._focus.is_complete(scope) if self._compiled.completes else TRUE
        return translate(
            ["and", ["var", "complete"], *tests], scope | {"complete": boolean(is_complete)}
        )

    @cached_property
    def result(self) -> Evaluation:
        """The context that the edge's reducer gives."""
        return self._focus.pruned(self.ir, translate(self.ir["context"], self._scope()))

    @cached_property
    def tried(self) -> SmtTerm:
        """Whether the engine comes to this edge, as the guards of every earlier one fail."""
        return all_of(edge.guards.fails for edge in self.earlier)

    @property
    def chosen(self) -> SmtTerm:
        """Whether the engine comes to this edge, and its guards hold."""
        return self.tried & self.guards.holds

    @property
    def timer_fails(self) -> SmtTerm:
        """Whether the timer's `at` has a mistake, or gives neither a date-time nor null."""
        time = translate(self.ir["timer"].get("at"), self._scope())
        return time.mistake | (
            ~time.accident & ~SymbolicSchemas({}).admits(_TIME_OR_NULL, time.value)
        )

    def timer_fault(self, call: EdgeCall) -> Rejected | None:
        """The engine's refusal if the timer gives no time for this call, or else None."""
        assert self._compiled.timer
        try:
            self._compiled.timer.time(call.context, parse_date_time(call.now))
        except Refusal as refusal:
            return refusal.rejected
        return None

    def admitted(self, accidents: bool) -> SmtTerm:
        """Whether the target accepts the result. `accidents` is as in `SymbolicSchemas`."""
        schemas = SymbolicSchemas(self._program.document["$defs"], accidents=accidents)
        return schemas.admits(self._focus.target_schema(self.ir), self.result.value)

    def passes(self, call: EdgeCall) -> bool | None:
        """Whether the guards hold, or None if one of them has a fault."""
        try:
            return not self._compiled.objections(call.context, call.input, call.now)
        except Exception:
            return None

    def is_tried(self, call: EdgeCall) -> bool:
        return all(edge.passes(call) is False for edge in self.earlier)

    def is_chosen(self, call: EdgeCall) -> bool:
        return self.is_tried(call) and self.passes(call) is True

    def advance(self, call: EdgeCall) -> Transitioned | Rejected:
        machine, edge = self.machine, self._compiled
        snapshot = Snapshot(machine.id, machine.version, edge.source, call.context)
        return machine.advance(snapshot, edge.trigger, call.input, parse_date_time(call.now))

    def refusal(self, example: JsonObject) -> Rejected | None:
        """Runs an example again, and returns the engine's refusal, if there is one.

        The result may differ from the first run's, since a custom handler need not give the same
        answer twice.
        """
        result = self.advance(self.call(example))
        return None if result.ok else result

    def is_impossible(self, claim: SmtTerm) -> bool:
        return self._decider.is_impossible(claim)

    def witness(self, claim: SmtTerm, happens: _Happens) -> Conclusion:
        return self._decider.witness(claim, self._if_valid(happens))

    def counterexample(self, claim: SmtTerm, happens: _Happens) -> Conclusion:
        return self._decider.counterexample(claim, self._if_valid(happens))

    def call(self, example: JsonObject) -> EdgeCall:
        """Validates an example and fills it in. It raises if the example is not valid."""
        edge, now = self._compiled, read_clock(parse_date_time(example["now"]))
        input = self._program.routes[edge.source][edge.trigger].input_validator
        context = self._program.stored_validator(edge.source).admit_context(example["context"])
        if (journey := self._program.journeys.get(edge.source)) and journey.prune(context)[1]:
            raise ValueError("An answer is off the path.")
        return EdgeCall(context, input.admit_input(example["input"], now), now)

    def shown(self, example: JsonObject) -> JsonObject:
        """An example as a finding shows it, without any clock or pages that play no part."""
        call, document = self.call(example), self._program.document
        timed = any(edge_reads_clock(document, edge.ir) for edge in [*self.earlier, self])
        context = {n: value for n, value in call.context.items() if n not in self._focus.ignored}
        return {"context": context, "input": call.input} | ({"now": call.now} if timed else {})

    def _scope(self) -> dict[str, Value]:
        return {name: each.value for name, each in self._decider.unknowns.items()}

    def _if_valid(self, happens: _Happens) -> Callable[[JsonObject], bool]:
        def test(example: JsonObject) -> bool:
            try:
                call = self.call(example)
            except Exception:
                return False
            return happens(call)

        return test


def symbolic_edges(machine: Machine, scenarios: Mapping[str, Scenarios]) -> Iterator[SymbolicEdge]:
    """Yields each edge in declared order. `scenarios` has an entry for each journey."""
    program, samples = program_of(machine), SampleCalls(machine, scenarios)
    document, now = program.document, clock()
    schemas = SymbolicSchemas(document["$defs"], now)
    entered = SymbolicSchemas(document["$defs"], now, entered=True)
    inputs = cache(lambda trigger: Unknown(entered, document["triggers"][trigger]))
    usual = {"context": document["initial"]["context"], "now": document["corpus"]["now"]}

    @cache
    def ask_about(state: str, trigger: str) -> tuple[Decider, PageFocus]:
        edges = [edge.ir for edge in program.routes[state][trigger].edges]
        focus = PageFocus(program, edges, scenarios)
        unknowns = {
            "context": Unknown(schemas, focus.source_schema),
            "input": inputs(trigger),
            "now": Unknown(schemas, CLOCK_SCHEMA, now.identity),
        }
        return Decider(unknowns, samples.calls(state, trigger), usual, focus.fill), focus

    routes: dict[tuple[str, str], list[SymbolicEdge]] = {}
    for position, edge in enumerate(document["edges"]):
        decider, focus = ask_about(edge["from"], edge["trigger"])
        route = routes.setdefault((edge["from"], edge["trigger"]), [])
        route.append(SymbolicEdge(machine, position, decider, tuple(route), focus))
        yield route[-1]
