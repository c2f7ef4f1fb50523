"""Evaluates an expression as far as possible when parts of its variables are not yet known.

It raises only if the expression would raise whatever those parts turn out to be. `rehearsal` uses
it to try an edge before its effect has given a result.
"""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, TypeAlias

from trax_sm.engine.expressions import Compiler
from trax_sm.ir.expressions import Expression, children, rebuild
from trax_sm.ir.values import Json, adopt

Partial: TypeAlias = Any  # A JSON value in which UNKNOWN may stand at any depth.
_Scope: TypeAlias = Mapping[str, Partial]


class UnknownValue(Enum):
    """Stands for a value that is not known. It is truthy, so an undecided test has not failed."""

    UNKNOWN = "unknown"


UNKNOWN = UnknownValue.UNKNOWN

# These only move, count or pick out the items of their operands, so an item may be unknown.
_STRUCTURAL = frozenset(
    ("object", "list", "get", "index", "slice", "step", "len", "concat", "merge", "enumerate")
)
_DIVISIONS = frozenset(("div", "floorDiv", "mod"))


def is_known(value: Partial) -> bool:
    """Whether the value has no unknown part, at any depth."""
    if isinstance(value, dict | list):
        return all(map(is_known, value.values() if isinstance(value, dict) else value))
    return value is not UNKNOWN


def adopt_partial(value: Partial, room: int) -> Partial:
    """Normalizes a value as `adopt` does, and leaves its unknown parts as they are."""
    if is_known(value):
        return adopt(value, room)
    if isinstance(value, dict):
        return {key: adopt_partial(item, room - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [adopt_partial(item, room - 1) for item in value]
    return UNKNOWN


class PartialCompiler(Compiler):
    """A compiler whose functions take and return partial values.

    An operator whose operands are known is run by the ordinary compiler, so the two cannot
    disagree.
    """

    def __init__(self, exact: Compiler) -> None:
        super().__init__(exact.custom_guards, exact.custom_reducers)
        self._operators: dict[int, Callable[..., Json]] = {}  # By the id of a node of the document.

    def compile(self, expression: Expression, variables: Sequence[str]) -> Callable[..., Partial]:
        return lambda *values: self._evaluate(expression, dict(zip(variables, values, strict=True)))

    def _evaluate(self, node: Expression, scope: _Scope) -> Partial:
        match node:
            case ["const", value]:
                return value
            case ["var", name]:
                return scope[name]
            case ["let", name, value, body]:
                return self._evaluate(body, {**scope, name: self._evaluate(value, scope)})
            case ["if", condition, *branches]:
                return self._choose(self._evaluate(condition, scope), branches, scope)
            case ["and" | "or" as operator, *tests]:
                return self._connect(operator == "or", [(test, scope) for test in tests])
            case ["map" | "filter" | "any" | "all" as operator, name, array, body]:
                return self._iterate(operator, name, self._evaluate(array, scope), body, scope)
            case list():
                return self._apply(node, [self._evaluate(c, scope) for _, c, _ in children(node)])
        return node

    def _choose(self, condition: Partial, branches: list[Expression], scope: _Scope) -> Partial:
        if condition is not UNKNOWN:
            return self._evaluate(branches[0 if condition else 1], scope)
        # If one branch has a fault, the expression can succeed only by way of the other.
        try:
            first = self._evaluate(branches[0], scope)
        except Exception:
            return self._evaluate(branches[1], scope)
        try:
            self._evaluate(branches[1], scope)
        except Exception:
            return first
        return UNKNOWN

    def _connect(self, decisive: bool, tests: Sequence[tuple[Expression, _Scope]]) -> Partial:
        """Evaluates `or` if `decisive` is True, and `and` if it is False: that value decides it."""
        result: Partial = not decisive
        for test, scope in tests:
            try:
                value = self._evaluate(test, scope)
            except Exception:
                if result is UNKNOWN:  # An earlier test may decide, so that this one is never run.
                    return UNKNOWN
                raise
            if value is UNKNOWN:
                result = UNKNOWN
            elif bool(value) == decisive:
                return decisive
        return result

    def _iterate(
        self, operator: str, name: str, items: Partial, body: Expression, scope: _Scope
    ) -> Partial:
        if items is UNKNOWN:
            return UNKNOWN
        bodies = [(body, {**scope, name: item}) for item in items]
        if operator in ("any", "all"):
            return self._connect(operator == "any", bodies)
        values = [self._evaluate(*each) for each in bodies]
        if operator == "map":
            return values
        kept = [item for item, keeps in zip(items, values, strict=True) if keeps]
        return kept if is_known(values) else UNKNOWN

    def _apply(self, node: list[Expression], operands: list[Partial]) -> Partial:
        operator = node[0]
        if operator in _DIVISIONS and operands[1] == 0:
            raise ZeroDivisionError
        if operator in _STRUCTURAL:
            is_ready = operator in ("object", "list") or UNKNOWN not in operands
        else:
            is_ready = is_known(operands)
        return self._operator(node)(*operands) if is_ready else UNKNOWN

    def _operator(self, node: list[Expression]) -> Callable[..., Json]:
        """The node as a function of the values of its operands."""
        if id(node) not in self._operators:
            names: list[str] = []

            def parameter(*_: object) -> Expression:
                names.append(str(len(names)))
                return ["var", names[-1]]

            # This runs during a request, so it uses a compiler that no other thread has.
            exact = Compiler(self.custom_guards, self.custom_reducers)
            self._operators[id(node)] = exact.compile(rebuild(node, parameter), names)
        return self._operators[id(node)]
