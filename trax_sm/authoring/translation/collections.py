"""Translates list, tuple and set literals, iteration, indexing and slicing."""

import ast
from collections.abc import Hashable
from enum import EnumType
from itertools import groupby

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.dicts import KEYS, dict_column, look_up
from trax_sm.authoring.translation.scope import Scope, evaluate, show
from trax_sm.authoring.translation.terms import Static, Term, Value, joined
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression


def items_of(node: ast.expr, scope: Scope) -> tuple[Expression, t.Type, bool]:
    """Translates an iterable.

    Returns its expression as a list, the type of its items, and whether that list is in the order
    that Python would use.
    """
    value = scope.value_or_iterator(node)
    if isinstance(value, Static) and isinstance(value.value, EnumType):
        value = Static(list(value.value))
    term = scope.present(value, node)
    if isinstance(term.type, t.DictOf):
        term = dict_column(term, KEYS, scope)
    item = t.item_of(term.type)
    if item is None:
        remedy = "Go through a list or a dict. To test text's characters, use Field(pattern=...)."
        raise scope.error(node, f"{show(node)} is a {t.widen(term.type)}, not a list.", remedy)
    ordered = all(each.ordered for each in t.members(term.type) if isinstance(each, t.Items))
    return term.expression, item, ordered


def iterated(node: ast.expr, scope: Scope) -> tuple[Expression, t.Type]:
    """Like `items_of`, but refuses an iterable whose order may not be Python's."""
    items, item, ordered = items_of(node, scope)
    if not ordered:
        raise order_error(node, scope)
    return items, item


def order_error(node: ast.expr, scope: Scope) -> DefinitionError:
    return scope.error(
        node,
        f"{show(node)} depends on the order of a set or a dict, which JSON would not keep.",
        "Go through a list of the keys instead, or use len, any, all, min, max or a sum of ints.",
    )


@evaluate.register
def _list(node: ast.List, scope: Scope) -> Value:
    parts: list[Expression] = []
    items: list[t.Type] = []
    for starred, group in groupby(node.elts, lambda element: isinstance(element, ast.Starred)):
        if starred:
            spread = [iterated(e.value, scope) for e in group if isinstance(e, ast.Starred)]
            parts += [expression for expression, _ in spread]
            items += [item for _, item in spread]
        else:
            terms = [scope.term(element) for element in group]
            parts.append(["list", *(term.expression for term in terms)])
            items += [term.type for term in terms]
    return Term(joined("concat", parts or [["list"]]), t.ListOf(t.union(*items)))


@evaluate.register
def _tuple(node: ast.Tuple, scope: Scope) -> Value:
    terms = [scope.term(element) for element in node.elts]
    expression = ["list", *(term.expression for term in terms)]
    return Term(expression, t.TupleOf(tuple(term.type for term in terms)))


@evaluate.register
def _set(node: ast.Set, scope: Scope) -> Value:
    values = [scope.value(element) for element in node.elts]
    known = [value.value for value in values if isinstance(value, Static)]
    if len(known) < len(values) or not all(isinstance(each, Hashable) for each in known):
        problem = f"{show(node)} is a set of non-constants, which translates only after `in`."
        raise scope.error(node, problem, "Use a list.")
    return Static(set(known))


@evaluate.register
def _subscript(node: ast.Subscript, scope: Scope) -> Value:
    owner = scope.operand(node.value)
    type_ = t.widen(owner.type)
    if isinstance(type_, t.DictOf) and not isinstance(node.slice, ast.Slice):
        return look_up(owner, node, scope)
    is_sequence = all(isinstance(each, t.ListOf | t.TupleOf) for each in t.members(type_))
    item = t.STR if type_ == t.STR else t.item_of(type_) if is_sequence else None
    if item is None:
        remedy = "Read a model's field with a dot. Index only a list, a dict or text."
        raise scope.error(node, f"{show(node.value)} is a {type_}, which has no items.", remedy)
    if isinstance(node.slice, ast.Slice):
        sliced = _slice(owner.expression, node.slice, scope)
        if any(isinstance(each, t.TupleOf) for each in t.members(type_)):
            return Term(sliced, t.Items(item, "tuple"))
        return Term(sliced, t.STR if type_ == t.STR else t.ListOf(item))
    position = _position(node.slice, scope)
    if isinstance(type_, t.TupleOf) and position in range(-len(type_.items), len(type_.items)):
        item = type_.items[position]
    return Term(["index", owner.expression, position], item)


def _position(node: ast.expr, scope: Scope, optional: bool = False) -> Expression:
    position = scope.term(node) if optional else scope.operand(node)
    if t.widen(t.without_none(position.type)) not in (t.INT, t.NEVER):
        problem = f"{show(node)} is a {t.widen(position.type)}, but a position is an int."
        raise scope.error(node, problem, "Divide with // to keep it whole.")
    return position.expression


def _slice(sequence: Expression, node: ast.Slice, scope: Scope) -> Expression:
    start, end = (
        bound and _position(bound, scope, optional=True) for bound in (node.lower, node.upper)
    )
    step = _position(node.step, scope) if node.step else 1
    if not node.lower and not node.upper:
        return sequence if step == 1 else ["step", sequence, step]
    if not isinstance(step, int) or step < 0:
        problem = "A slice with bounds needs a constant, positive step."
        raise scope.error(node, problem, "Slice twice, as in items[a:b][::-1].")
    sliced = ["slice", sequence, start, end]
    return sliced if step == 1 else ["step", sliced, step]
