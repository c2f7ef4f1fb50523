"""Inlines a function: its parameters, local names, `if`, `match` and `return`."""

import ast
import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import FunctionType
from typing import TypeAlias

from trax_sm.authoring import types as t
from trax_sm.authoring.source import function_node
from trax_sm.authoring.source_files import LOCALS
from trax_sm.authoring.stopped_clock import check_default
from trax_sm.authoring.translation.comprehensions import unpacked
from trax_sm.authoring.translation.conditions import branch
from trax_sm.authoring.translation.matching import without_match
from trax_sm.authoring.translation.scope import Condition, FunctionUse, Scope, show
from trax_sm.authoring.translation.terms import Static, Term, Value
from trax_sm.authoring.translation.unsupported import BUILD_ANEW, refusal_of
from trax_sm.engine.signatures import signature_of
from trax_sm.ir.errors import DefinitionError

Returns: TypeAlias = Callable[[Scope, ast.expr], Term]  # How a returned expression is translated.
_Rest: TypeAlias = Callable[[Scope], Term]  # What comes after a block.


class _Unassigned(Exception):
    pass


def bind_call(
    function: FunctionType, arguments: Sequence[Value], keywords: Mapping[str, Value], caller: Scope
) -> tuple[ast.Lambda | ast.FunctionDef, dict[str, Value]]:
    """Its syntax and its parameters' values. Raises DefinitionError, with no location."""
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
    """Raises DefinitionError with no location for a fault in the call itself."""
    node, values = bind_call(function, arguments, keywords, caller)

    def fall_off(scope: Scope) -> Term:
        problem = f"{function.__name__} can end without a return."
        raise scope.error(node, problem, "Return a value on every path.")

    def run(scope: Scope) -> Term:
        if isinstance(node, ast.Lambda):
            result = returns(scope, node.body)
        else:
            result = _Block(returns).run(node.body, scope, fall_off)
        bound = {name: value for name in values if (value := scope.names[name])}
        scope.translation.uses.append(FunctionUse(function, bound, result.expression))
        return result

    locals_ = dict.fromkeys([] if isinstance(node, ast.Lambda) else _assigned(node.body))
    scope = Scope(caller.translation, (*caller.calls, function), locals_, caller.facts)
    return _bind(list(values.items()), scope, run)


def _bind(values: Sequence[tuple[str, Value | None]], scope: Scope, rest: _Rest) -> Term:
    if not values:
        return rest(scope)
    (name, value), later = values[0], values[1:]
    if not isinstance(value, Term):
        return _bind(later, scope.binding({name: value}), rest)
    return scope.let(name, value, lambda bound: _bind(later, scope.binding({name: bound}), rest))


def _assigned(statements: Sequence[ast.stmt]) -> list[str]:
    names: list[str] = []
    for statement in statements:
        match statement:
            case ast.If(_, body, orelse):
                names += _assigned([*body, *orelse])
            case (
                ast.Assign(targets) | ast.AnnAssign(target=targets) | ast.AugAssign(target=targets)
            ):
                for target in targets if isinstance(targets, list) else [targets]:
                    names += [n.id for n in ast.walk(target) if isinstance(n, ast.Name)]
    return list(dict.fromkeys(names))


class _Block:
    def __init__(self, returns: Returns) -> None:
        self._returns = returns

    def run(self, statements: Sequence[ast.stmt], scope: Scope, after: _Rest) -> Term:
        if not statements:
            return after(scope)
        statement = statements[0]

        def rest(inner: Scope) -> Term:
            return self.run(statements[1:], inner, after)

        match statement:
            case ast.Return(value):
                return self._returns(
                    scope, value or ast.copy_location(ast.Constant(None), statement)
                )
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return rest(scope)
            case ast.Assign([target], ast.expr() as value) | ast.AnnAssign(
                target, _, ast.expr() as value
            ):
                return _assign(target, scope.value(value), value, scope, rest)
            case ast.AugAssign(target, op, value):
                result = scope.term(ast.copy_location(ast.BinOp(target, op, value), statement))
                if isinstance(result.type, t.ListOf):
                    problem = f"{show(statement)} changes a list in place."
                    raise scope.error(statement, problem, BUILD_ANEW)
                return _assign(target, result, value, scope, rest)
            case ast.Expr(ast.Call(func) as call) if ast.unparse(func).endswith("assert_never"):
                scope.value(call)  # Refuses it, and says which case is left.
            case ast.If():
                return self._if(statement, scope, rest)
        raise scope.error(statement, *refusal_of(statement))

    def _if(self, statement: ast.If, scope: Scope, rest: _Rest) -> Term:
        def either(test: Condition, after: _Rest) -> Term:
            return branch(
                test,
                scope,
                lambda inner: self.run(statement.body, inner, after),
                lambda inner: self.run(statement.orelse, inner, after),
            )

        test = scope.condition(statement.test)
        names = _assigned([statement])
        if not names:
            return either(test, rest)
        if any(isinstance(node, ast.Return) for node in ast.walk(statement)):
            return either(test, lambda inner: rest(replace(inner, forked=True)))

        # Each name takes one of two values, or a run of ifs would double the rest each time.
        def merged(name: str) -> Term | None:
            def final_value(inner: Scope) -> Term:
                if inner.names[name] is None:
                    raise _Unassigned
                return inner.term(ast.copy_location(ast.Name(name), statement))

            try:
                return either(test, final_value)
            except _Unassigned:
                return None

        values = [(name, merged(name)) for name in names]
        if all(value is None for _, value in values):
            return either(test, rest)
        return _bind(values, scope, rest)


def _assign(target: ast.expr, value: Value, node: ast.expr, scope: Scope, rest: _Rest) -> Term:
    if isinstance(target, ast.Name):
        return _bind([(target.id, value)], scope, rest)
    whole = scope.as_term(value, node)
    return scope.let(
        "pair", whole, lambda bound: rest(scope.binding(unpacked(target, bound, scope)))
    )
