"""The state of a translation, and the two dispatchers that the other modules register with.

`evaluate` translates a syntax node for its value, and `decide` translates one for its truth.
"""

from __future__ import annotations

import ast
import builtins
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial, singledispatch
from types import FunctionType
from typing import Self, TypeAlias

from trax_sm.authoring.models import types as t
from trax_sm.authoring.source.bindings import Bindings, cells_of
from trax_sm.authoring.source.import_time_clock import check_outer_name
from trax_sm.authoring.source.locations import blame, node_location
from trax_sm.authoring.translation.constants import constant, holds_zoned_time
from trax_sm.authoring.translation.terms import Static, Term, Value, is_simple, variable
from trax_sm.authoring.translation.truth import is_always_true, truth_of
from trax_sm.authoring.translation.unsupported import refusal_of
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.expressions import Expression

MAX_NODES = 50_000

# What tests have shown about the types of terms. Variables are unique within a translation, so a
# fact holds inside inlined helpers too. A key has the term's type as well as its expression, since
# one expression may stand for two Python values, such as an enum's member and its `.value`.
Key: TypeAlias = tuple[str, t.Type]
Facts: TypeAlias = Mapping[Key, t.Type]


@dataclass(frozen=True)
class TranslatedTest:
    """A boolean expression, and what is known when it is true and when it is false."""

    expression: Expression
    if_true: Facts = field(default_factory=dict)
    if_false: Facts = field(default_factory=dict)


@dataclass(frozen=True)
class FunctionUse:
    """One place where a function was inlined. `body` is the same object that is in the IR there."""

    function: FunctionType
    arguments: Mapping[str, Value]
    body: Expression


@dataclass
class Translation:
    """The options and running state for one function and everything that is inlined into it.

    Attributes:
        no_clock: If the function may not read the clock, the reason to give in the error.
        complete: The variables whose derived fields are filled in at run time. For any other, a
            derived field's formula is inlined.
        bindings: The values that the function's outer names had when it was declared.
        by_shape: Whether a model may be stored as another class with the same fields, as in a
            migration.
        uses: Collects each function that is inlined.
        zone: The time zone whose date `today()` gives.
        stores_utc: Whether a stored datetime is read back in UTC, whatever offset it was written
            with.
        runs_once: Whether the expression is used once and at once, as a query is. The caller's
            local variables may then hold a reading of the clock.
        bound: The expression behind each `let` or loop variable.
        zoned: The `repr` of each constant that lost its time zone when it became JSON.
        clock_read: Where the function reads the clock, if it does.
        nodes: How many syntax nodes have been translated so far.
    """

    no_clock: str | None = None
    complete: set[str] = field(default_factory=set)
    bindings: Bindings = field(default_factory=dict)
    by_shape: bool = False
    uses: list[FunctionUse] = field(default_factory=list)
    zone: str | None = None
    stores_utc: bool = False
    runs_once: bool = False
    bound: dict[str, Expression] = field(default_factory=dict, init=False)
    zoned: set[str] = field(default_factory=set, init=False)
    clock_read: Location | None = field(default=None, init=False)
    nodes: int = field(default=0, init=False)
    _names: Counter[str] = field(
        default_factory=lambda: Counter(("context", "input", "self", "now")), init=False
    )

    def again(self) -> Self:
        """Starts a new translation with the same options."""
        return replace(self)

    def fresh(self, name: str) -> str:
        """Returns a new variable name. A repeated name gets a `'`, which no Python name has."""
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name}'{self._names[name]}"


@dataclass(frozen=True)
class Scope:
    """What is known at one point of a function: its local names, and the narrowed types."""

    translation: Translation
    calls: tuple[FunctionType, ...]  # The functions being inlined, the current one last.
    names: Mapping[str, Value | None]  # None is a local that not every path has assigned.
    facts: Facts
    forked: bool = False  # Whether other branches reach this point with other values of the names.

    def binding(self, names: Mapping[str, Value | None]) -> Scope:
        """This scope with more local names."""
        return replace(self, names={**self.names, **names})

    def knowing(self, facts: Facts) -> Scope:
        """This scope with more narrowed types."""
        return replace(self, facts={**self.facts, **facts})

    def locate(self, node: ast.expr | ast.stmt) -> Location:
        return node_location(self.calls[-1].__code__.co_filename, node)

    def error(self, node: ast.expr | ast.stmt, problem: str, remedy: str) -> DefinitionError:
        return DefinitionError(problem, remedy, self.locate(node))

    def value(self, node: ast.expr) -> Value:
        """Translates an expression, and refuses a generator, which could be read only once."""
        value = self.value_or_iterator(node)
        match value:
            case Term(type=t.Items(kind="iterator")):
                raise self.error(
                    node,
                    f"{show(node)} is an iterator, which is always true and is used up once read.",
                    "Pass it straight to any(), all(), sum() or list(), or use [...] for a list.",
                )
        return value

    def value_or_iterator(self, node: ast.expr) -> Value:
        """Like `value`, but allows a generator. Use it where the result is iterated at once."""
        self.translation.nodes += 1
        if self.translation.nodes > MAX_NODES:
            problem = f"With its helpers inlined, this function has over {MAX_NODES} parts."
            raise self.error(node, problem, "Call each helper once, and keep its result in a name.")
        value = evaluate(node, self)
        if self.facts and isinstance(value, Term) and (known := self.facts.get(key_of(value))):
            return replace(value, type=known, untested=value.untested or value.type)
        return value

    def term(self, node: ast.expr) -> Term:
        """Translates an expression into a term, even if it is a constant."""
        return self.as_term(self.value(node), node)

    def as_term(self, value: Value, node: ast.expr) -> Term:
        """Turns a value that is known at build time into a constant term."""
        if isinstance(value, Term):
            return value
        with blame(lambda: self.locate(node), show(node)):
            term = constant(value.value)
        if holds_zoned_time(value.value):
            self.translation.zoned.add(repr(term.expression))
        return term

    def present(self, value: Value, node: ast.expr) -> Term:
        """Returns the value as a term, and refuses it if it may be None."""
        term = self.as_term(value, node)
        if t.NONE in t.members(term.type):
            remedy = f"Test it first, as in `{ast.unparse(node)} is not None and ...`."
            raise self.error(node, f"{show(node)} may be None here.", remedy)
        return term

    def operand(self, node: ast.expr) -> Term:
        """Translates an expression that may not be None."""
        return self.present(self.value(node), node)

    def condition(self, node: ast.expr) -> TranslatedTest:
        """Translates an expression for its truth."""
        return decide(node, self)

    def let(self, name: str, term: Term, body: Callable[[Term], Term]) -> Term:
        """Calls `body` with a variable for `term`, so that `term` is evaluated only once."""
        if is_simple(term.expression):
            return body(term)
        bound = self.translation.fresh(name)
        self.translation.bound[bound] = term.expression
        result = body(variable(bound, term.type))
        if result.expression == ["var", bound]:
            return Term(term.expression, result.type)
        return Term(["let", bound, term.expression, result.expression], result.type)

    def let_all(self, terms: Mapping[str, Term], body: Callable[..., Term]) -> Term:
        """`let` for several terms, which `body` takes in order."""
        if not terms:
            return body()
        (name, term), *later = terms.items()
        return self.let(name, term, lambda bound: self.let_all(dict(later), partial(body, bound)))


def key_of(term: Term) -> Key:
    """The key under which `Facts` records what is known about this term."""
    return repr(term.expression), term.untested or term.type


def show(node: ast.AST) -> str:
    """Quotes the source of a node for an error message, cut to one short line."""
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text if len(text) <= 60 else text[:57] + '...'}`"


@singledispatch
def evaluate(node: ast.expr, scope: Scope) -> Value:
    """Translates an expression. Each module registers the kinds of node that it knows."""
    raise scope.error(node, *refusal_of(node))


@singledispatch
def decide(node: ast.expr, scope: Scope) -> TranslatedTest:
    """Translates an expression for its truth. Modules register the kinds that narrow types."""
    value = scope.value(node)
    if remedy := _remedy_for_constant_test(node, value):
        raise scope.error(node, f"{show(node)} is always true.", remedy)
    if isinstance(value, Static) and not callable(value.value):
        return TranslatedTest(bool(value.value))
    term = scope.as_term(value, node)
    if is_always_true(term.type):
        remedy = "Compare it with something, or make the field optional."
        raise scope.error(node, f"{show(node)} is a {term.type}, so it is always true.", remedy)
    truth = scope.let("value", term, truth_of).expression
    return TranslatedTest(
        truth, {key_of(term): t.without_none(term.type)} if truth is not False else {}
    )


def _remedy_for_constant_test(node: ast.expr, value: Value) -> str | None:
    """If a test is a literal that is always true, returns advice on what was probably meant."""
    match node, value:
        case ast.Tuple([_, *_]) | ast.List([_, *_]), _ if not _has_star(node):
            return "Join tests with `and`, and look for a stray comma."
        case ast.Constant(str(text)), _ if text:
            return 'Give a bool. For a choice of values, write x in ("a", "b").'
        case ast.Attribute(attr=name), Static(Enum() as member) if member and member.name == name:
            return "Compare with it. For a choice of values, write x in (a, b)."
    return None


def _has_star(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Starred) for part in ast.iter_child_nodes(node))


@evaluate.register
def _constant(node: ast.Constant, scope: Scope) -> Value:
    return Static(node.value)


@evaluate.register
def _name(node: ast.Name, scope: Scope) -> Value:
    """Looks a name up as Python would: in the locals, the closure, the module and the built-ins."""
    function = scope.calls[-1]
    if (local := scope.names.get(node.id)) is not None:
        return local
    if node.id in scope.names:
        problem = f"{show(node)} is not assigned on every path to here."
        raise scope.error(node, problem, "Give it a value before the `if`.")
    is_closed_over = node.id in function.__code__.co_freevars
    if is_closed_over:
        outer: Mapping[str, object] = cells_of(function)
    else:
        outer = function.__globals__ if node.id in function.__globals__ else vars(builtins)
    if node.id not in outer:
        remedy = "Define or import it before build() is called."
        raise scope.error(node, f"{show(node)} is not defined.", remedy)
    value = outer[node.id]
    declared = scope.translation.bindings.get((function, node.id), value)
    if declared is not value and declared != value:
        raise scope.error(
            node,
            f"{show(node)} was assigned again after the function that uses it was declared.",
            f"Bind a loop's variable as a default argument, {node.id}={node.id}, or rename one.",
        )
    if not (is_closed_over and scope.translation.runs_once):
        check_outer_name(function, node.id, value)
    return Static(value)
