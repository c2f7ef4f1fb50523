"""Inlines a call of the author's function: binds its parameters, and translates its body."""

import ast
import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import FunctionType
from typing import TypeAlias

from trax_sm.authoring.source.files import LOCALS
from trax_sm.authoring.source.import_time_clock import check_default
from trax_sm.authoring.source.syntax import function_node
from trax_sm.authoring.translation.conditions import branch
from trax_sm.authoring.translation.match_statements import without_match
from trax_sm.authoring.translation.scope import FunctionUse, Scope, TranslatedTest
from trax_sm.authoring.translation.statements import Rest, Walker, may_return, names_assigned
from trax_sm.authoring.translation.terms import Static, Term, Value
from trax_sm.engine.signatures import signature_of
from trax_sm.ir.errors import DefinitionError

Returns: TypeAlias = Callable[[Scope, ast.expr], Term]  # How a returned expression is translated.


class _Unassigned(Exception):
    """One branch of an `if` leaves a local name without a value."""


def bind_call(
    function: FunctionType, arguments: Sequence[Value], keywords: Mapping[str, Value], caller: Scope
) -> tuple[ast.Lambda | ast.FunctionDef, dict[str, Value]]:
    """Returns a function's syntax tree, and the value that this call gives each parameter.

    Raises DefinitionError, with no location, for a call that cannot be inlined.
    """
    name = function.__name__
    if function in caller.calls:
        raise DefinitionError(f"{name} calls itself.", "Use a comprehension. Every run must end.")
    node = function_node(function)
    if isinstance(node, ast.AsyncFunctionDef):
        remedy = "Make it a plain def. What must wait on the outside world is an effect."
        raise DefinitionError(f"{name} is async.", remedy)
    extras = {each.arg for each in (node.args.vararg, node.args.kwarg) if each}
    if any(isinstance(each, ast.Name) and each.id in extras for each in ast.walk(node)):
        remedy = "Name each parameter, and take off any decorator that wraps it."
        raise DefinitionError(f"{name} reads *args or **kwargs.", remedy)
    try:
        bound = signature_of(function, unwrap=False).bind(*arguments, **keywords)
    except TypeError as error:
        raise DefinitionError(f"{name}: {error}.", "Pass what its parameters ask for.") from None
    if not (caller.translation.runs_once and LOCALS in function.__qualname__):
        for parameter, default in _defaults(node.args):
            if parameter not in bound.arguments:
                check_default(function, default)
    if isinstance(node, ast.FunctionDef):
        node = copy.copy(node)
        node.body = without_match(node.body, function.__code__.co_filename)
    bound.apply_defaults()
    values = [(k, v) for k, v in bound.arguments.items() if k not in extras]
    return node, {k: v if isinstance(v, Term | Static) else Static(v) for k, v in values}


def _defaults(parameters: ast.arguments) -> list[tuple[str, ast.expr]]:
    positional = reversed([*parameters.posonlyargs, *parameters.args])
    pairs = [
        *zip(positional, reversed(parameters.defaults), strict=False),
        *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
    ]
    return [(parameter.arg, default) for parameter, default in pairs if default]


def inline(
    function: FunctionType,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    caller: Scope,
    returns: Returns = Scope.term,
) -> Term:
    """Translates a call as the function's body. `returns` translates each returned expression.

    A mistake in the call itself raises DefinitionError with no location.
    """
    node, values = bind_call(function, arguments, keywords, caller)

    def fall_off(scope: Scope) -> Term:
        problem = f"{function.__name__} can end without a return."
        raise scope.error(node, problem, "Return a value on every path.")

    def run(scope: Scope) -> Term:
        if isinstance(node, ast.Lambda):
            result = returns(scope, node.body)
        else:
            result = walker.run(node.body, scope, fall_off)
        bound = {name: value for name in values if (value := scope.names[name])}
        scope.translation.uses.append(FunctionUse(function, bound, result.expression))
        return result

    walker = _FunctionWalker(returns)
    return walker.bind(list(values.items()), scope_inside(function, node, caller), run)


def scope_inside(
    function: FunctionType, node: ast.Lambda | ast.FunctionDef, caller: Scope
) -> Scope:
    """The scope at the start of the function, before its parameters are bound."""
    locals_ = dict.fromkeys([] if isinstance(node, ast.Lambda) else names_assigned(node.body))
    return Scope(caller.translation, (*caller.calls, function), locals_, caller.facts)


class _FunctionWalker(Walker[Term]):
    """Turns a function's statements into one expression."""

    def __init__(self, returns: Returns) -> None:
        self._returns = returns

    def returned(self, statement: ast.Return, scope: Scope) -> Term:
        value = statement.value or ast.copy_location(ast.Constant(None), statement)
        return self._returns(scope, value)

    def let(self, name: str, term: Term, scope: Scope, use: Callable[[Term], Term]) -> Term:
        return scope.let(name, term, use)

    def fork(self, statement: ast.If, test: TranslatedTest, scope: Scope, rest: Rest[Term]) -> Term:
        def either(after: Rest[Term]) -> Term:
            return branch(
                test,
                scope,
                lambda inner: self.run(statement.body, inner, after),
                lambda inner: self.run(statement.orelse, inner, after),
            )

        names = names_assigned([statement])
        if not names:
            return either(rest)
        if may_return(statement):
            return either(lambda inner: rest(replace(inner, forked=True)))

        # Each assigned name becomes one conditional value. Translating the rest of the function
        # under both branches instead would double its size at every `if`.
        def merged(name: str) -> Term | None:
            def final_value(inner: Scope) -> Term:
                if inner.names[name] is None:
                    raise _Unassigned
                return inner.term(ast.copy_location(ast.Name(name), statement))

            try:
                return either(final_value)
            except _Unassigned:
                return None

        values = [(name, merged(name)) for name in names]
        if all(value is None for _, value in values):
            return either(rest)
        return self.bind(values, scope, rest)
