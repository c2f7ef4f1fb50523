"""Finds answers to a journey that bring something about, such as a page being on the path."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from trax_sm.corpus.answers.dependencies import Dependencies, conjunction
from trax_sm.corpus.answers.search import INPUT, AnswerSearch, SearchProblem
from trax_sm.engine.program import Program
from trax_sm.engine.results import Refusal
from trax_sm.ir.expressions import Expression, fields_read, rebuild
from trax_sm.ir.schemas import Schema
from trax_sm.ir.values import Json, JsonObject

_PASSES_TO_COMPLETE = 3


@dataclass(frozen=True)
class Scenario:
    """Values for the fields that bear on a goal, as in a complete journey, and an input."""

    fields: JsonObject
    input: Json


class Scenarios:
    """Finds scenarios for the journey in one state.

    `start` is a context to begin from. `answering` has, for each page, a scenario in which the page
    accepts an answer, or None if none was found.
    """

    def __init__(self, program: Program, state: str) -> None:
        self.dependencies = Dependencies(program.document, state)
        self.search = AnswerSearch(program)
        self._program, self._state = program, state
        self._samples: dict[str, list[Json]] = defaultdict(list)
        for sample in program.document["corpus"]["samples"]:
            self._samples[sample["trigger"]].append(sample["input"])
        self._inputs: dict[str, Json] = {}
        self.start = self._first_context()
        self._settled = {
            page: self.dependencies.is_settled(page) for page in self.dependencies.pages
        }

        # In declared order, so that each search can start from those of the pages that it reads.
        self.answering: dict[str, Scenario | None] = {}
        for page in self.dependencies.pages:
            self.answering[page] = self.find(self._is_accepted(page), page)

    def usual_input(self, trigger: str) -> Json:
        """A valid input for a trigger: its first valid sample, or one that is made up."""
        if trigger not in self._inputs:
            schema = self._program.triggers[trigger]
            self._inputs[trigger] = self.search.valid_value(schema, self._samples[trigger])
        return self._inputs[trigger]

    def find(
        self, goal: Expression, trigger: str | None = None, near: JsonObject | None = None
    ) -> Scenario | None:
        """A scenario in which `goal` holds, or None if the search finds none.

        It includes an input if `trigger` is given. The search starts from the context `near`, if
        given.
        """
        goal = self._with_formulas(goal)
        names = self.dependencies.fields_behind([goal])
        unknowns: dict[str, Schema] = {name: self.dependencies.fields[name] for name in names}
        pages = [name for name in names if name in self._settled]
        start = {name: (near or self.start)[name] for name in names}
        shortcuts = [{page: sample} for page in pages for sample in self._samples[page]]
        if trigger is not None:
            unknowns[INPUT] = self._program.triggers[trigger]
            start[INPUT] = self.usual_input(trigger)
            shortcuts += [{INPUT: sample} for sample in self._samples[trigger]]
        reaching = {page: self._reaching(page) for page in pages}
        problem = SearchProblem(
            unknowns, goal, [self._settled[p] for p in pages], [*reaching.values(), *shortcuts]
        )
        found = self.search.solve(problem, _starts(start, reaching, goal))
        if found is None:
            return None
        return Scenario({name: found[name] for name in names}, found.get(INPUT))

    def context(self, fields: JsonObject) -> JsonObject | None:
        """The context `start` with these fields set, or None if the state refuses that."""
        try:
            pruned, _ = self._program.journeys[self._state].prune(self.start | fields)
            return self._program.states[self._state].admit_context(pruned)
        except (Refusal, ArithmeticError, LookupError, TypeError, ValueError):
            return None

    def completed(self, fields: JsonObject) -> JsonObject | None:
        """A context in which every page on the path is answered, or None if none is found.

        It keeps the values in `fields` where it can.
        """
        context = self.start | fields
        for _ in range(_PASSES_TO_COMPLETE):
            if self._settle_each_page(context):
                return self.context(context)
        return None

    def _settle_each_page(self, context: JsonObject) -> bool:
        """Answers or clears each page in turn, changing the context in place.

        It returns False if that failed or changed an earlier page, so that another pass is needed.
        """
        is_undisturbed = True
        for page, is_settled in self._settled.items():
            usual = self.answering[page]
            for answer in (context[page], None, usual and usual.input):
                context[page] = answer
                if self.search.holds(is_settled, context):
                    break
            else:
                scenario = self.find(self._is_accepted(page), page, near=context)
                if scenario is None:
                    return False
                is_undisturbed &= all(context[n] == value for n, value in scenario.fields.items())
                context.update(scenario.fields | {page: scenario.input})
        return is_undisturbed

    def _is_accepted(self, page: str) -> Expression:
        return conjunction([self.dependencies.on_path[page], *self.dependencies.checks(page)])

    def _reaching(self, page: str) -> JsonObject:
        """The answers that lead to a page, with an answer to the page itself."""
        scenario = self.answering.get(page)
        return scenario.fields | {page: scenario.input} if scenario else {}

    def _with_formulas(self, goal: Expression) -> Expression:
        """The goal with each derived field replaced by its formula, as scenarios lack them."""
        match goal:
            case ["get", ["var", "context"], name] if "derived" in self.dependencies.fields[name]:
                return _reading_context(self.dependencies.fields[name]["derived"])
        return rebuild(goal, lambda part, _: self._with_formulas(part))

    def _first_context(self) -> JsonObject:
        """The initial context or a seed, if one is in this state; otherwise one that is made up."""
        document = self._program.document
        for position in (document["initial"], *document["corpus"]["seeds"]):
            if position["state"] == self._state:
                return position["context"]
        schema = document["states"][self._state]
        defaults = {n: f["default"] for n, f in self.dependencies.fields.items() if "default" in f}
        plain = self.search.values.plain(schema) | defaults | dict.fromkeys(self.dependencies.pages)
        context: JsonObject = self.search.valid_value(schema, [plain]) or plain
        return context


def _starts(
    start: JsonObject, reaching: dict[str, JsonObject], goal: Expression
) -> Iterator[JsonObject]:
    """Yields the values to start a search from.

    These are `start` itself, then with the answers that reach all the pages that the goal reads,
    and then with those that reach each one.
    """
    yield start
    read = fields_read(goal, "context")
    ways = [way for p, way in reaching.items() if read is None or p in read]
    yield start | {name: value for way in ways for name, value in way.items()}
    yield from (start | way for way in ways)


def _reading_context(formula: Expression) -> Expression:
    """A derived field's formula, rewritten to read `context` in place of `self`."""
    if formula == ["var", "self"]:
        return ["var", "context"]
    return rebuild(formula, lambda part, bound: part if bound == "self" else _reading_context(part))
