"""Walks Python statements. A function's body and a commit rule's body both use this walker."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, TypeVar

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.comprehensions import unpacked
from trax_sm.authoring.translation.scope import Scope, TranslatedTest, show
from trax_sm.authoring.translation.terms import Term, Value
from trax_sm.authoring.translation.unsupported import BUILD_ANEW, refusal_of
from trax_sm.ir.errors import DefinitionError

R = TypeVar("R")

Rest = Callable[[Scope], R]  # Walks what comes next, with the names and facts that hold there.


class Walker(ABC, Generic[R]):
    """Walks statements in order, and leaves it to a subclass to build a result of type `R`.

    It is written in continuation style: each step is given a `Rest` that walks whatever follows.
    """

    def run(self, statements: Sequence[ast.stmt], scope: Scope, after: Rest[R]) -> R:
        """Walks the statements, and calls `after` on any path that reaches their end."""
        for position, statement in enumerate(statements):
            rest = partial(self.run, statements[position + 1 :], after=after)
            match _as_plain_assignment(statement):
                case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                    pass
                case ast.Return() as returning:
                    return self.returned(returning, scope)
                case ast.If() as fork:
                    return self.fork(fork, scope.condition(fork.test), scope, rest)
                case ast.Assign([ast.Attribute() as target], value):
                    self.assign_field(target, value, scope)
                case ast.Assign([target], value):
                    return self._assign(statement, target, value, scope, rest)
                case ast.Expr(ast.Call(func) as call) if ast.unparse(func).endswith("assert_never"):
                    scope.value(call)  # Refuses it, and says which case is left.
                case ast.Expr(ast.Call() as call):
                    self.perform(statement, call, scope)
                case _:
                    raise self.refusal(statement, scope)
        return after(scope)

    @abstractmethod
    def returned(self, statement: ast.Return, scope: Scope) -> R:
        """Handles a `return`."""

    @abstractmethod
    def fork(self, statement: ast.If, test: TranslatedTest, scope: Scope, rest: Rest[R]) -> R:
        """Handles an `if`, whose test is already translated."""

    @abstractmethod
    def let(self, name: str, term: Term, scope: Scope, use: Callable[[Term], R]) -> R:
        """Calls `use` with a stand-in for the term, which is assigned to `name`."""

    def value(self, node: ast.expr, scope: Scope) -> Value:
        """Translates the right side of an assignment."""
        return scope.value(node)

    def assign_field(self, target: ast.Attribute, value: ast.expr, scope: Scope) -> None:
        """Handles `owner.field = value`, which is refused unless a subclass allows it."""
        raise scope.error(target, f"{show(target)} cannot be changed in place.", BUILD_ANEW)

    def perform(self, statement: ast.stmt, call: ast.Call, scope: Scope) -> None:
        """Handles a call whose result is not used, which is refused unless a subclass allows it."""
        raise self.refusal(statement, scope)

    def refusal(self, statement: ast.stmt, scope: Scope) -> DefinitionError:
        return scope.error(statement, *refusal_of(statement))

    def bind(self, values: Sequence[tuple[str, Value | None]], scope: Scope, rest: Rest[R]) -> R:
        """Binds each name to its value in order, and then walks the rest."""
        if not values:
            return rest(scope)
        (name, value), later = values[0], values[1:]

        def go_on(bound: Value | None) -> R:
            return self.bind(later, scope.binding({name: bound}), rest)

        return self.let(name, value, scope, go_on) if isinstance(value, Term) else go_on(value)

    def _assign(
        self, statement: ast.stmt, target: ast.expr, node: ast.expr, scope: Scope, rest: Rest[R]
    ) -> R:
        value = self.value(node, scope)
        is_a_list = isinstance(value, Term) and isinstance(value.type, t.ListOf)
        if is_a_list and isinstance(statement, ast.AugAssign):
            raise scope.error(statement, f"{show(statement)} changes a list in place.", BUILD_ANEW)
        if isinstance(target, ast.Name):
            return self.bind([(target.id, value)], scope, rest)

        def go_on(whole: Term) -> R:
            return rest(scope.binding(unpacked(target, whole, scope)))

        return self.let("pair", scope.as_term(value, node), scope, go_on)


def names_assigned(statements: Sequence[ast.stmt]) -> list[str]:
    """The local names that these statements assign, in any branch."""
    names: list[str] = []
    for statement in statements:
        match _as_plain_assignment(statement):
            case ast.If(_, body, orelse):
                names += names_assigned([*body, *orelse])
            case ast.Assign(targets):
                parts = (node for target in targets for node in ast.walk(target))
                names += [
                    n.id for n in parts if isinstance(n, ast.Name) and type(n.ctx) is ast.Store
                ]
            case ast.AnnAssign(ast.Name(name)):
                names.append(name)
    return list(dict.fromkeys(names))


def may_return(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Return) for node in ast.walk(statement))


def _as_plain_assignment(statement: ast.stmt) -> ast.stmt:
    """Rewrites `x += 1` and `x: int = 1` as `x = ...`, and returns any other statement as it is."""
    match statement:
        case ast.AnnAssign(target, _, ast.expr() as value):
            return ast.Assign([target], value)
        case ast.AugAssign(target, op, value):
            return ast.Assign([target], ast.copy_location(ast.BinOp(target, op, value), statement))
    return statement
