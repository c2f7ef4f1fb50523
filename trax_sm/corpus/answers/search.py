"""A best-first search for answers under which a goal holds. It changes one question at a time."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from trax_sm.corpus.answers.distance import Distances
from trax_sm.corpus.answers.values import Hints, ValueMaker
from trax_sm.engine.program import Program
from trax_sm.engine.validation import CONTEXT_ROOM, Mode, SchemaCompiler, validate
from trax_sm.ir.expressions import Expression
from trax_sm.ir.schemas import Schema, expressions_in, reachable, resolve
from trax_sm.ir.values import Json, JsonObject, adopt

MAX_TRIES = 3000

INPUT = ""  # The key of the input among the unknowns. No page has an empty name.


@dataclass(frozen=True)
class SearchProblem:
    """Asks for values of the `unknowns`, which are fields of the context and perhaps the input.

    The `goal` counts for more than the `constraints`, so the search meets it first and then repairs
    what that broke. Each of the `shortcuts` holds known values for some unknowns, to be tried
    together.
    """

    unknowns: dict[str, Schema]
    goal: Expression
    constraints: list[Expression]
    shortcuts: list[JsonObject]


class AnswerSearch:
    """Solves search problems for one machine."""

    def __init__(self, program: Program) -> None:
        document = program.document
        self.values = ValueMaker(document["$defs"], document["corpus"]["now"])
        self._checks = SchemaCompiler(document["$defs"], program.compiler)
        self._distances = Distances(program.compiler)
        self._validated: dict[tuple[int, str], tuple[Json, float]] = {}

    def solve(self, problem: SearchProblem, starts: Iterable[JsonObject]) -> JsonObject | None:
        """Valid values that solve the problem, with their derived fields filled in.

        It always goes on from the nearest values so far, and returns None after `MAX_TRIES` tries.
        """
        hints = self._hints(problem)
        seen: set[str] = set()
        nearest: list[tuple[float, int, JsonObject, list[Json]]] = []
        order = count()
        candidates = iter(starts)
        while True:
            for candidate in candidates:
                if (key := repr(candidate)) in seen:
                    continue
                seen.add(key)
                gaps: list[Json] = []
                filled, distance = self._measure(problem, candidate, gaps)
                if distance == 0 or len(seen) == MAX_TRIES:
                    return None if distance else filled
                heapq.heappush(nearest, (distance, next(order), candidate, gaps))
            if not nearest:
                return None
            *_, best, gaps = heapq.heappop(nearest)
            candidates = self._neighbours(problem, best, hints.with_values([*gaps, *_leaves(best)]))

    def valid_value(self, schema: Schema, samples: Iterable[Json] = ()) -> Json:
        """The first valid sample, or else a value that was made up, or None if none was found."""
        starts = ({INPUT: value} for value in (*samples, self.values.plain(schema)))
        found = self.solve(SearchProblem({INPUT: schema}, True, [], []), starts)
        return found and found[INPUT]

    def holds(self, rule: Expression, context: JsonObject) -> bool:
        """Whether a condition is true of a context, with no fault."""
        scope = {"context": context, "input": None, "now": self.values.now}
        return self._distances.measure(rule, True, scope, []) == 0

    def _neighbours(
        self, problem: SearchProblem, values: JsonObject, hints: Hints
    ) -> Iterator[JsonObject]:
        yield from (values | shortcut for shortcut in problem.shortcuts)
        for name, schema in reversed(problem.unknowns.items()):
            for other in self.values.variations(schema, values[name], hints):
                yield values | {name: other}

    def _hints(self, problem: SearchProblem) -> Hints:
        hints = Hints()
        hints.add_rules([problem.goal, *problem.constraints])
        for schema in reachable({"anyOf": [*problem.unknowns.values()]}, self.values.definitions):
            hints.add_rules(expression for _, expression in expressions_in(schema))
        return hints

    def _measure(
        self, problem: SearchProblem, values: JsonObject, gaps: list[Json]
    ) -> tuple[JsonObject, float]:
        """The values as the engine would fill them in, and their distance from a solution."""
        filled, distance = {}, 0.0
        for name, schema in problem.unknowns.items():
            filled[name], invalidity = self._validate(schema, values[name], gaps)
            distance += invalidity
        scope = {"context": filled, "input": filled.get(INPUT), "now": self.values.now}
        distance += 2 * self._distances.measure(problem.goal, True, scope, gaps)
        distance += sum(self._distances.measure(c, True, scope, gaps) for c in problem.constraints)
        return filled, distance

    def _validate(self, schema: Schema, value: Json, gaps: list[Json]) -> tuple[Json, float]:
        """The value as the engine would fill it in, and how far it is from being valid."""
        key = id(schema), repr(value)
        if key in self._validated:
            return self._validated[key]
        filled = adopt(value, CONTEXT_ROOM)
        try:
            issues = validate(self._checks.compile(schema), filled, Mode.INPUT, self.values.now)
        except Exception:
            return filled, 1
        distance = float(len(issues))
        if issues:
            model = self.values.branch(schema, value) if "anyOf" in schema else schema
            scope = {"self": filled, "now": self.values.now}
            for rule in resolve(model or {}, self.values.definitions).get("invariants", ()):
                distance += self._distances.measure(rule["test"], True, scope, gaps) / 2
        else:
            self._validated[key] = filled, distance
        return filled, distance


def _leaves(values: JsonObject) -> Iterator[Json]:
    """The numbers and texts in the values so far, since a rule may compare two answers."""
    waiting = list(values.values())
    for value in waiting:
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value[-2:]
        else:
            yield value
