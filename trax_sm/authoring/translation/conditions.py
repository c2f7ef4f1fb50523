"""Translates `and`, `or`, `not` and `a if c else b`, and narrows types by their tests."""

import ast
from collections.abc import Callable

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.scope import (
    Facts,
    Scope,
    TranslatedTest,
    decide,
    evaluate,
    key_of,
)
from trax_sm.authoring.translation.terms import Term, Value, joined, may_fail, negated
from trax_sm.authoring.translation.truth import is_always_true, truth_of


def negation(condition: TranslatedTest) -> TranslatedTest:
    return TranslatedTest(negated(condition.expression), condition.if_false, condition.if_true)


def branch(
    test: TranslatedTest,
    scope: Scope,
    then: Callable[[Scope], Term],
    otherwise: Callable[[Scope], Term],
) -> Term:
    """Translates both arms of a test. As in a type checker, one that types rule out is skipped."""
    if test.expression is True:
        return then(scope.knowing(test.if_true))
    if test.expression is False:
        return otherwise(scope.knowing(test.if_false))
    yes, no = then(scope.knowing(test.if_true)), otherwise(scope.knowing(test.if_false))
    return Term(["if", test.expression, yes.expression, no.expression], t.union(yes.type, no.type))


@decide.register
def _decide_unary(node: ast.UnaryOp, scope: Scope) -> TranslatedTest:
    if isinstance(node.op, ast.Not):
        return negation(scope.condition(node.operand))
    return decide.dispatch(ast.expr)(node, scope)


@decide.register
def _decide_chain(node: ast.BoolOp, scope: Scope) -> TranslatedTest:
    """Translates `and` or `or` as a test.

    `goes_on` holds what is known when every operand so far has let evaluation continue. `stops`
    holds, for each operand, what is known if evaluation ends there.
    """
    is_and = isinstance(node.op, ast.And)
    goes_on: Facts = {}
    stops: list[Facts] = []
    operands = []
    for operand in node.values:
        test = scope.knowing(goes_on).condition(operand)
        if test.expression is not is_and:
            operands.append(test.expression)
            stops.append({**goes_on, **(test.if_false if is_and else test.if_true)})
        goes_on = {**goes_on, **(test.if_true if is_and else test.if_false)}
        if test.expression is (not is_and):
            if not any(map(may_fail, operands)):
                operands = [test.expression]
            break
    expression = joined("and" if is_and else "or", operands) if operands else is_and
    if is_and:
        return TranslatedTest(expression, goes_on, _facts_in_every_case(stops))
    return TranslatedTest(expression, _facts_in_every_case(stops), goes_on)


def _facts_in_every_case(cases: list[Facts]) -> Facts:
    """What is known whichever of these cases applies."""
    shared = [key for key in (cases[0] if cases else ()) if all(key in case for case in cases)]
    return {key: t.union(*(case[key] for case in cases)) for key in shared}


@evaluate.register
def _chain(node: ast.BoolOp, scope: Scope) -> Value:
    """Translates `and` or `or` as a value, which as in Python is one of the operands."""
    is_and = isinstance(node.op, ast.And)
    head, *rest = node.values
    tail = rest[0] if len(rest) == 1 else ast.copy_location(ast.BoolOp(node.op, rest), rest[0])
    first = scope.term(head)
    if t.widen(first.type) == t.BOOL:
        test = scope.condition(head)
        if test.expression is (not is_and):
            return Term(test.expression, t.BOOL)
        second = scope.knowing(test.if_true if is_and else test.if_false).term(tail)
        if t.widen(second.type) == t.BOOL:
            both = [test.expression, second.expression]
            return Term(joined("and" if is_and else "or", both), t.BOOL)
        arms = [second.expression, False] if is_and else [True, second.expression]
        return Term(["if", test.expression, *arms], t.union(t.Exactly(not is_and), second.type))

    def choose(bound: Term) -> Term:
        present = t.without_none(bound.type)
        test = TranslatedTest(truth_of(bound).expression, {key_of(first): present})
        if is_and:
            falsy = Term(bound.expression, t.only(bound.type, lambda m: not is_always_true(m)))
            return branch(test, scope, lambda inner: inner.term(tail), lambda _: falsy)
        truthy = Term(bound.expression, present)
        return branch(test, scope, lambda _: truthy, lambda inner: inner.term(tail))

    return scope.let("value", first, choose)


@evaluate.register
def _conditional(node: ast.IfExp, scope: Scope) -> Value:
    test = scope.condition(node.test)
    return branch(test, scope, lambda s: s.term(node.body), lambda s: s.term(node.orelse))
