"""Each edge twice over: as formulas, and as a run on the engine."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeAlias

from trax_sm.analysis.examples.questions import CLOCK_SCHEMA, Questions, Unknown, Verdict
from trax_sm.analysis.findings import Subject
from trax_sm.analysis.logic.terms import TRUE, Term, all_of
from trax_sm.analysis.machines.focus import Focus
from trax_sm.analysis.machines.samples import Samples
from trax_sm.analysis.machines.wording import subject
from trax_sm.analysis.symbolic.dates import clock
from trax_sm.analysis.symbolic.expressions import translate
from trax_sm.analysis.symbolic.meaning import Meaning
from trax_sm.analysis.symbolic.schemas import Schemas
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
class Call:
    """A valid context, input and clock, with all that the engine fills in."""

    context: JsonObject
    input: JsonObject
    now: str


_Happens: TypeAlias = Callable[[Call], bool]


class Step:
    """One edge. `earlier` are those that are tried before it, which share its `questions`."""

    def __init__(
        self,
        machine: Machine,
        position: int,
        questions: Questions,
        earlier: Sequence["Step"],
        focus: Focus,
    ) -> None:
        self.machine, self.earlier, self._questions = machine, earlier, questions
        self._focus = focus
        self._program = program = program_of(machine)
        self.ir, self._edge = program.document["edges"][position], program.edges[position]
        name = f"{self.ir['from']} --{self.ir['trigger']}--> {self.ir['to']}"
        self.subject = subject(machine, name, ("edges", position))
        if not self.subject.location:  # Several edges may have one name.
            self.subject = Subject(f"/edges/{position}: {name}")

    @cached_property
    def guards(self) -> Meaning:
        tests = [rule["test"] for rules in guards_of(self.ir) for rule in rules]
        scope = self._scope()
        is_complete = self._focus.is_complete(scope) if self._edge.completes else TRUE
        return translate(
            ["and", ["var", "complete"], *tests], scope | {"complete": boolean(is_complete)}
        )

    @cached_property
    def result(self) -> Meaning:
        return self._focus.pruned(self.ir, translate(self.ir["context"], self._scope()))

    @cached_property
    def tried(self) -> Term:
        return all_of(step.guards.fails for step in self.earlier)

    @property
    def chosen(self) -> Term:
        return self.tried & self.guards.holds

    @property
    def is_timeless(self) -> Term:
        """Whether the timer's `at` has a mistake, or gives neither a date-time nor null."""
        time = translate(self.ir["timer"].get("at"), self._scope())
        return time.mistake | (~time.accident & ~Schemas({}).admits(_TIME_OR_NULL, time.value))

    def timer_fault(self, call: Call) -> Rejected | None:
        assert self._edge.timer
        try:
            self._edge.timer.time(call.context, parse_date_time(call.now))
        except Refusal as refusal:
            return refusal.rejected
        return None

    def admitted(self, accidents: bool) -> Term:
        """Whether the target accepts the result."""
        schemas = Schemas(self._program.document["$defs"], accidents=accidents)
        return schemas.admits(self._focus.target_schema(self.ir), self.result.value)

    def passes(self, call: Call) -> bool | None:
        """Whether the guards hold, or None if one of them has a fault."""
        try:
            return not self._edge.objections(call.context, call.input, call.now)
        except Exception:
            return None

    def is_tried(self, call: Call) -> bool:
        return all(step.passes(call) is False for step in self.earlier)

    def is_chosen(self, call: Call) -> bool:
        return self.is_tried(call) and self.passes(call) is True

    def advance(self, call: Call) -> Transitioned | Rejected:
        machine, edge = self.machine, self._edge
        snapshot = Snapshot(machine.id, machine.version, edge.source, call.context)
        return machine.advance(snapshot, edge.trigger, call.input, parse_date_time(call.now))

    def refusal(self, example: JsonObject) -> Rejected | None:
        """Runs it once more, since a custom handler need not give the same answer twice."""
        result = self.advance(self.call(example))
        return None if result.ok else result

    def is_impossible(self, claim: Term) -> bool:
        return self._questions.is_impossible(claim)

    def witness(self, claim: Term, happens: _Happens) -> Verdict:
        return self._questions.witness(claim, self._if_valid(happens))

    def counterexample(self, claim: Term, happens: _Happens) -> Verdict:
        return self._questions.counterexample(claim, self._if_valid(happens))

    def call(self, example: JsonObject) -> Call:
        """Raises if the example is not valid."""
        edge, now = self._edge, read_clock(parse_date_time(example["now"]))
        input = self._program.routes[edge.source][edge.trigger].input_validator
        context = self._program.stored_validator(edge.source).admit_context(example["context"])
        if (journey := self._program.journeys.get(edge.source)) and journey.prune(context)[1]:
            raise ValueError("An answer is off the path.")
        return Call(context, input.admit_input(example["input"], now), now)

    def shown(self, example: JsonObject) -> JsonObject:
        """The clock and a journey's pages are left out where they play no part."""
        call, document = self.call(example), self._program.document
        timed = any(edge_reads_clock(document, step.ir) for step in [*self.earlier, self])
        context = {n: value for n, value in call.context.items() if n not in self._focus.ignored}
        return {"context": context, "input": call.input} | ({"now": call.now} if timed else {})

    def _scope(self) -> dict[str, Value]:
        return {name: each.value for name, each in self._questions.unknowns.items()}

    def _if_valid(self, happens: _Happens) -> Callable[[JsonObject], bool]:
        def test(example: JsonObject) -> bool:
            try:
                call = self.call(example)
            except Exception:
                return False
            return happens(call)

        return test


def steps_of(machine: Machine, scenarios: Mapping[str, Scenarios]) -> Iterator[Step]:
    """In declared order. `scenarios` has those of each journey."""
    program, samples = program_of(machine), Samples(machine, scenarios)
    document, now = program.document, clock()
    schemas = Schemas(document["$defs"], now)
    entered = Schemas(document["$defs"], now, entered=True)
    inputs = cache(lambda trigger: Unknown(entered, document["triggers"][trigger]))
    usual = {"context": document["initial"]["context"], "now": document["corpus"]["now"]}

    @cache
    def ask_about(state: str, trigger: str) -> tuple[Questions, Focus]:
        edges = [edge.ir for edge in program.routes[state][trigger].edges]
        focus = Focus(program, edges, scenarios)
        unknowns = {
            "context": Unknown(schemas, focus.source_schema),
            "input": inputs(trigger),
            "now": Unknown(schemas, CLOCK_SCHEMA, now.identity),
        }
        return Questions(unknowns, samples.calls(state, trigger), usual, focus.fill), focus

    routes: dict[tuple[str, str], list[Step]] = {}
    for position, edge in enumerate(document["edges"]):
        questions, focus = ask_about(edge["from"], edge["trigger"])
        route = routes.setdefault((edge["from"], edge["trigger"]), [])
        route.append(Step(machine, position, questions, tuple(route), focus))
        yield route[-1]
