"""Writes out the parts that a document stores once and uses often: functions and shared models.

The rest of the package reads the expanded document, and so never meets the operator `call`.
"""

from collections.abc import Container, Mapping
from copy import deepcopy
from itertools import count

from trax_sm.ir.document import Document, FunctionIr
from trax_sm.ir.errors import IrError
from trax_sm.ir.expression_checks import check_operands
from trax_sm.ir.expressions import (
    ASSOCIATIVE,
    BODY,
    MAX_EXPRESSION_DEPTH,
    Expression,
    rebuild,
    signature,
)
from trax_sm.ir.schemas import REF_PREFIX
from trax_sm.ir.sites import expression_sites, root_schema_sites
from trax_sm.ir.values import Path

# A few functions that each call the next twice would otherwise fill the memory.
MAX_EXPANDED_NODES = 200_000

_GIVEN_VARIABLES = {"context", "input", "now", "self"}


def expanded(written: Document) -> Document:
    """A copy with each call inlined, and each state's or trigger's own `$ref` resolved."""
    document = deepcopy(written)
    if functions := document.pop("functions", None):
        expander = _Expander(functions)
        for site in expression_sites(document):
            site.replace(expander.expand(site.value, {}, _GIVEN_VARIABLES, site.path, 1))
    for site in root_schema_sites(document):
        name = site.value.get("$ref", "").removeprefix(REF_PREFIX)
        if len(site.value) == 1 and name in document["$defs"]:
            site.replace(document["$defs"][name])
    return document


class _Expander:
    """Inlines calls, renaming local variables so that none captures an argument."""

    def __init__(self, functions: Mapping[str, FunctionIr]) -> None:
        self._functions = functions
        self._calling: list[str] = []
        self._nodes = 0

    def expand(
        self,
        node: Expression,
        names: Mapping[str, Expression],
        taken: set[str],
        path: Path,
        depth: int,
    ) -> Expression:
        """`names` maps each variable to its replacement. `taken` has the names that are in use."""
        if not isinstance(node, list):
            return node
        if self._calling:
            self._nodes += 1
        if (
            self._nodes > MAX_EXPANDED_NODES
            or depth + len(self._calling) > 2 * MAX_EXPRESSION_DEPTH
        ):
            raise IrError(path, "with its functions written out, the document is too large.")
        if _is_call(node):
            return self._call(node, names, taken, path, depth)
        check_operands(node, path)
        if node[0] == "var":
            if self._calling and node[1] not in names:
                raise IrError(path, f"the variable {node[1]!r} is not bound here.")
            return names.get(node[1], node)

        local = unused_name(node[1], taken) if BODY in signature(node) else None

        def inside(child: Expression, bound: str | None) -> Expression:
            if bound is None or local is None:
                return self.expand(child, names, taken, path, depth + 1)
            inner = {**names, bound: ["var", local]}
            return self.expand(child, inner, taken | {local}, path, depth + 1)

        copy = rebuild(node, inside)
        if local is not None:
            copy[1] = local
        return _spread(node, copy) if node[0] in ASSOCIATIVE else copy

    def _call(
        self,
        node: list[Expression],
        names: Mapping[str, Expression],
        taken: set[str],
        path: Path,
        depth: int,
    ) -> Expression:
        name, *arguments = node[1:] or [None]
        function = self._functions.get(name) if isinstance(name, str) else None
        if function is None or len(arguments) != len(function["parameters"]):
            raise IrError(path, f"there is no function {name!r} of {len(arguments)} parameters.")
        if name in self._calling:
            raise IrError(("functions", name), "a function may not call itself.")
        if not all(map(is_argument, arguments)):
            raise IrError(path, "an argument must be a constant, a variable, or a field of one.")
        values = [self.expand(each, names, taken, path, depth + 1) for each in arguments]
        parameters = dict(zip(function["parameters"], values, strict=True))
        self._calling.append(name)
        body = self.expand(function["body"], parameters, taken, ("functions", name, "body"), depth)
        self._calling.pop()
        return body


def unused_name(name: str, taken: Container[str]) -> str:
    """A variable's name that hides no other. The quote cannot clash with a Python name."""
    candidates = (name if number == 1 else f"{name}'{number}" for number in count(1))
    return next(each for each in candidates if each not in taken)


def is_argument(node: Expression) -> bool:
    """Whether an expression cannot fail, so that it is safe to put in place of a parameter."""
    match node:
        case ["get", owner, _]:
            return isinstance(owner, list) and is_argument(owner)
        case ["var" | "const", _]:
            return True
    return not isinstance(node, list | dict)


def _is_call(node: Expression) -> bool:
    return isinstance(node, list) and node[:1] == ["call"]


def _spread(written: list[Expression], expanded: list[Expression]) -> list[Expression]:
    """`a and f()`, where f gives `b and c`, becomes `a and b and c`.

    The translator does the same to a helper that is used once. So the schema hash is the same,
    whether or not the helper is shared.
    """
    operator = written[0]
    operands: list[Expression] = []
    for before, after in zip(written[1:], expanded[1:], strict=True):
        is_nested = _is_call(before) and isinstance(after, list) and after[0] == operator
        operands += after[1:] if is_nested else [after]
    return [operator, *operands]
