"""Writes a helper function once in the IR, however many rules it was inlined into.

The translator inlines every call, since each caller may know more about the arguments' types. This
pass finds the copies that came out alike, and replaces each with a `call`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from trax_sm.authoring.translation.constants import constant
from trax_sm.authoring.translation.scope import FunctionUse
from trax_sm.authoring.translation.terms import Term
from trax_sm.ir.document import Document, FunctionIr
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expansion import is_argument, unused_name
from trax_sm.ir.expressions import (
    ASSOCIATIVE,
    Expression,
    children,
    free_variables,
    nameless,
    rebuild,
    walk,
)
from trax_sm.ir.sites import expression_sites


def share_functions(document: Document, uses: Iterable[FunctionUse]) -> None:
    """Changes the document in place.

    Inlined bodies are found by object identity, so the expressions must not have been copied since
    they were translated.
    """
    index = _UseIndex(uses)
    sites = list(expression_sites(document))

    # A trial that shares everything shows which functions would be called from several places.
    trial = _CallRewriter(index, lambda _: True)
    roots = [trial.rewrite(site.value) for site in sites]
    roots += [function["body"] for function in trial.functions.values()]
    calls = Counter(node[1] for root in roots for node in walk(root) if node[0] == "call")

    sharing = _CallRewriter(index, lambda use: calls[trial.names.get(id(use))] > 1)
    for site in sites:
        site.replace(sharing.rewrite(site.value))
    if sharing.functions:
        document["functions"] = sharing.functions


class _UseIndex:
    """Finds the inlined function that a part of an expression came from, by object identity."""

    def __init__(self, uses: Iterable[FunctionUse]) -> None:
        self._by_body: dict[int, FunctionUse] = {}
        self._by_first_operand: dict[int, list[FunctionUse]] = defaultdict(list)
        for use in uses:
            if isinstance(use.body, list) and use.body[0] in ASSOCIATIVE:
                self._by_first_operand[id(use.body[1])].append(use)
            elif isinstance(use.body, list):
                self._by_body.setdefault(id(use.body), use)

    def of_body(self, node: Expression) -> FunctionUse | None:
        """The function whose whole body is this node, if any."""
        return self._by_body.get(id(node))

    def of_run(self, node: Expression, start: int, longest: int) -> FunctionUse | None:
        """The function whose body is the longest run of the node's operands from `start`, if any.

        The translator flattens a helper's `and`, `or` or `concat` into its caller's, so such a body
        is no longer a node of its own.
        """
        fitting = [
            use
            for use in self._by_first_operand.get(id(node[start]), ())
            if use.body[0] == node[0]
            and len(use.body) - 1 <= min(longest, len(node) - start)
            and all(
                ours is theirs for ours, theirs in zip(use.body[1:], node[start:], strict=False)
            )
        ]
        return max(fitting, key=lambda use: len(use.body), default=None)


@dataclass(frozen=True)
class _SharedParameter:
    name: str
    argument: Expression


class _CallRewriter:
    """Rewrites expressions from the inside out, and collects the functions that they now call."""

    def __init__(self, index: _UseIndex, is_shared: Callable[[FunctionUse], bool]) -> None:
        self.functions: dict[str, FunctionIr] = {}
        self.names: dict[int, str] = {}  # The function that each use became, by the use's id.
        self._index, self._is_shared = index, is_shared
        self._known: dict[tuple[object, int, str], str] = {}

    def rewrite(self, node: Expression) -> Expression:
        if isinstance(node, list) and node[0] in ASSOCIATIVE:
            return self._rewrite_operands(node, longest=len(node))
        body = rebuild(node, lambda child, _: self.rewrite(child))
        use = self._index.of_body(node)
        return (use and self._call(use, body)) or body

    def _rewrite_operands(self, node: Expression, longest: int) -> Expression:
        operands: list[Expression] = []
        at = 1
        while at < len(node):
            if use := self._index.of_run(node, at, longest):
                length = len(use.body) - 1
                body = self._rewrite_operands(use.body, longest=length - 1)
                call = self._call(use, body)
                operands += [call] if call else body[1:]
                at += length
            else:
                operands.append(self.rewrite(node[at]))
                at += 1
        return [node[0], *operands] if len(operands) > 1 else operands[0]

    def _call(self, use: FunctionUse, inlined: Expression) -> Expression | None:
        """Returns a call that means the same as `inlined`, or None if it should stay inlined."""
        if not self._is_shared(use):
            return None
        parameters, body = _abstract(inlined, _arguments(use))
        names, arguments = [p.name for p in parameters], [p.argument for p in parameters]
        if _size(inlined) <= 1 + sum(map(_size, arguments)):
            return None
        key = use.function.__code__, len(names), repr(nameless(body, names))
        if key not in self._known:
            stem = use.function.__name__.replace("<lambda>", "rule")
            self._known[key] = unused_name(stem, self.functions)
            self.functions[self._known[key]] = {"parameters": names, "body": body}
        self.names[id(use)] = self._known[key]
        return ["call", self._known[key], *arguments]


def _arguments(use: FunctionUse) -> Iterator[tuple[str, Expression]]:
    """The arguments that are simple enough to be passed in an IR `call`, with their names."""
    for name, value in use.arguments.items():
        with suppress(DefinitionError):  # A class or another function is no value of the IR.
            term = value if isinstance(value, Term) else constant(value.value)
            if is_argument(term.expression):
                yield name, term.expression


def _abstract(
    inlined: Expression, arguments: Iterable[tuple[str, Expression]]
) -> tuple[list[_SharedParameter], Expression]:
    """Makes a function body, with a parameter for each argument and each other free variable."""
    taken = {bound for node in walk(inlined) for _, _, bound in children(node) if bound}
    candidates: dict[str, _SharedParameter] = {}  # By repr, which tells True from 1.
    others = ((name, ["var", name]) for name in sorted(free_variables(inlined)))
    for name, argument in (*arguments, *others):
        if repr(argument) not in candidates:
            candidates[repr(argument)] = parameter = _SharedParameter(
                unused_name(name, taken), argument
            )
            taken.add(parameter.name)
    used: set[str] = set()

    def replace(node: Expression, _: str | None = None) -> Expression:
        if is_argument(node) and (parameter := candidates.get(repr(node))):
            used.add(parameter.name)
            return ["var", parameter.name]
        return rebuild(node, replace)

    body = replace(inlined)
    return [parameter for parameter in candidates.values() if parameter.name in used], body


def _size(node: Expression) -> int:
    if isinstance(node, list) and node[0] == "const":
        return 1 + len(node[1]) if isinstance(node[1], list | dict) else 1
    return 1 + sum(_size(child) for _, child, _ in children(node))
