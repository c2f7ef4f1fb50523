"""Scores how far a condition is from the wanted result, so that a search can tell it is closer."""

from collections.abc import Callable
from typing import Any

from trax_sm.engine.expressions import Compiler
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import Json, JsonObject, is_type

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


class Distances:
    """Measures distances. One is roughly the number of simple tests that are still wrong.

    A failed comparison of numbers counts for less the nearer they are.
    """

    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        # The keys use `id(node)`, so each node is kept alive here to stop its id being reused.
        self._compiled: dict[tuple[object, ...], tuple[Expression, Callable[..., Any]]] = {}

    def measure(self, node: Expression, wanted: bool, scope: JsonObject, gaps: list[Json]) -> float:
        """The distance of a condition from being `wanted`, which is 0 if it is so already.

        For each failed comparison of numbers, the difference between them is appended to `gaps`.
        """
        try:
            return self._measure(node, wanted, scope, gaps)
        except Exception:
            return 1  # It reads through an unanswered page, or has some other fault.

    def _measure(
        self, node: Expression, wanted: bool, scope: JsonObject, gaps: list[Json]
    ) -> float:
        def of(part: Expression, truth: bool = wanted, inner: JsonObject = scope) -> float:
            return self.measure(part, truth, inner, gaps)

        match node:
            case ["not", inner]:
                return of(inner, not wanted)
            case ["and" | "or" as operator, *parts]:
                return _combine([of(part) for part in parts], (operator == "and") == wanted)
            case ["any" | "all" as operator, name, items, body]:
                each = [
                    of(body, wanted, scope | {name: item}) for item in self._value(items, scope)
                ]
                return _combine(each, (operator == "all") == wanted)
            case ["if", test, then, otherwise]:
                return min(of(test, True) + of(then), of(test, False) + of(otherwise))
            case ["let", name, value, body]:
                return of(body, wanted, scope | {name: self._value(value, scope)})
        if bool(self._value(node, scope)) == wanted:
            return 0
        if isinstance(node, list) and node[0] in _COMPARISONS:
            left, right = (self._value(side, scope) for side in node[1:])
            if is_type(left, "number") and is_type(right, "number"):
                gaps.append(gap := abs(left - right))
                return float(1 - 1 / (gap + 2))
        return 1

    def _value(self, node: Expression, scope: JsonObject) -> Json:
        if not isinstance(node, list):
            return node
        key = (id(node), *scope)
        if key not in self._compiled:
            self._compiled[key] = node, self._compiler.compile(node, list(scope))
        return self._compiled[key][1](*scope.values())


def _combine(distances: list[float], needs_all: bool) -> float:
    return sum(distances) if needs_all else min(distances, default=1)
