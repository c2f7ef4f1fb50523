"""Translates `+ - * / // %` on numbers, dates, text and lists."""

import ast
import datetime
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation import durations
from trax_sm.authoring.translation.dates import moved
from trax_sm.authoring.translation.scope import Scope, evaluate, show
from trax_sm.authoring.translation.terms import Static, Term, Value, joined
from trax_sm.authoring.translation.unsupported import refusal_of

# For each Python operator, the IR's operator for two ints, and the one for any other numbers.
_OPERATORS: dict[type[ast.operator], tuple[str, str]] = {
    ast.Add: ("add", "fadd"),
    ast.Sub: ("sub", "fsub"),
    ast.Mult: ("mul", "fmul"),
    ast.Div: ("div", "div"),
    ast.FloorDiv: ("floorDiv", "floorDiv"),
    ast.Mod: ("mod", "mod"),
}
_IN_PYTHON: dict[type[ast.operator], Callable[[Any, Any], object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}


def as_number(term: Term) -> Term | None:
    """Returns the term as an int or a float, with a bool as 0 or 1. None if it is no number."""
    match t.widen(term.type):
        case t.BOOL:
            return Term(["if", term.expression, 1, 0], t.INT)
        case t.NEVER:
            return Term(term.expression, t.INT)
        case t.INT | t.FLOAT as type_:
            return Term(term.expression, type_)
    return None


@evaluate.register
def _unary(node: ast.UnaryOp, scope: Scope) -> Value:
    if isinstance(node.op, ast.Not):
        return Term(scope.condition(node).expression, t.BOOL)
    if isinstance(node.op, ast.Invert):
        raise scope.error(node, *refusal_of(node.op))
    value = scope.value(node.operand)
    negates = isinstance(node.op, ast.USub)
    if isinstance(value, Static) and isinstance(value.value, int | float | datetime.timedelta):
        return Static(-value.value if negates else +value.value)
    term = scope.present(value, node.operand)
    if term.type == t.DURATION:
        return durations.combined("neg", term) if negates else term
    number = as_number(term)
    if number is None:
        raise scope.error(node, f"{show(node)} puts a sign on a {term.type}.", "Use a number.")
    return Term(["neg", number.expression], number.type) if negates else number


@evaluate.register
def _binary(node: ast.BinOp, scope: Scope) -> Value:
    if type(node.op) not in _OPERATORS:
        raise scope.error(node, *refusal_of(node.op))
    values = scope.value(node.left), scope.value(node.right)
    if folded := _on_constant_times(values[0], node.op, values[1]):
        return folded
    left, right = scope.present(values[0], node.left), scope.present(values[1], node.right)
    result = (
        _on_numbers(left, node.op, right)
        or _on_sequences(left, node.op, right)
        or _on_times(left, right, node, scope)
    )
    if result is None:
        types = t.widen(left.type), t.widen(right.type)
        problem = f"{show(node)} does not work on {types[0]} and {types[1]}."
        raise scope.error(node, problem, _remedy(*types))
    return result


def _on_numbers(left: Term, op: ast.operator, right: Term) -> Term | None:
    a, b = as_number(left), as_number(right)
    if a is None or b is None:
        return None
    whole = a.type == b.type == t.INT and not isinstance(op, ast.Div)
    name = _OPERATORS[type(op)][not whole]
    return Term([name, a.expression, b.expression], t.INT if whole else t.FLOAT)


def _on_sequences(left: Term, op: ast.operator, right: Term) -> Term | None:
    both = joined("concat", [left.expression, right.expression])
    match t.widen(left.type), op, t.widen(right.type):
        case t.STR, ast.Add(), t.STR:
            return Term(both, t.STR)
        case t.ListOf(), ast.Add(), t.ListOf():
            return Term(both, t.union(left.type, right.type))
    return None


def _on_constant_times(left: Value, op: ast.operator, right: Value) -> Static | None:
    """Folds arithmetic on constant dates and timedeltas, since the IR would lose a time zone."""
    if isinstance(left, Static) and isinstance(right, Static) and type(op) in _IN_PYTHON:
        values = left.value, right.value
        if any(isinstance(value, datetime.timedelta) for value in values):
            with suppress(TypeError, ValueError, OverflowError):  # Left to the usual errors.
                return Static(_IN_PYTHON[type(op)](*values))
    return None


def _on_times(left: Term, right: Term, node: ast.BinOp, scope: Scope) -> Term | None:
    match t.widen(left.type), node.op, t.widen(right.type):
        case t.DATE | t.DATETIME, ast.Add() | ast.Sub(), t.DURATION:
            return moved(left, right, node, scope, back=isinstance(node.op, ast.Sub))
        case t.DURATION, ast.Add(), t.DATE | t.DATETIME:
            return moved(right, left, node, scope)
        case t.DATE, ast.Sub(), t.DATE:
            return durations.of_days(["daysBetween", right.expression, left.expression])
        case t.DURATION, ast.Add() | ast.Sub(), t.DURATION:
            return durations.combined(_OPERATORS[type(node.op)][0], left, right)
        case t.DURATION, ast.Mult(), t.INT:
            return durations.multiplied(left, right.expression)
        case t.INT, ast.Mult(), t.DURATION:
            return durations.multiplied(right, left.expression)
    return None


def _remedy(left: t.Type, right: t.Type) -> str:
    if left == right == t.DATETIME:
        return "Move one of them instead, as in later > earlier + timedelta(days=7)."
    if {left, right} & {t.DATE, t.DATETIME}:
        return "Add or subtract timedelta(days=...)."
    if t.DURATION in (left, right):
        return "Add or subtract timedeltas, multiply one by an int, or use its .total_seconds()."
    if isinstance(left, t.ListOf):
        return "Join two lists, as in items + [item]."
    if t.JSON in (left, right):
        return "Test a JsonValue's type first, with isinstance()."
    return "Do arithmetic on numbers, and join text only with text. An f-string takes both."
