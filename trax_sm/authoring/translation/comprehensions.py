"""Translates comprehensions and generator expressions."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.collections import items_of, order_error
from trax_sm.authoring.translation.dicts import text_key
from trax_sm.authoring.translation.scope import Scope, evaluate, show
from trax_sm.authoring.translation.terms import Term, Value, joined, may_fail, negated, variable
from trax_sm.authoring.translation.unsupported import BUILD_ANEW
from trax_sm.ir.expressions import Expression


def unpacked(target: ast.expr, term: Term, scope: Scope) -> dict[str, Value]:
    """Binds the names in an assignment's target, such as `key, value`, to the parts of a term."""
    match target, term.type:
        case ast.Name(name), _:
            return {name: term}
        case ast.Tuple(parts), t.TupleOf(items) if len(parts) == len(items):
            return {
                name: value
                for at, (part, item) in enumerate(zip(parts, items, strict=True))
                for name, value in unpacked(
                    part, Term(["index", term.expression, at], item), scope
                ).items()
            }
        case ast.Tuple(), _:
            problem = f"A {term.type} cannot be unpacked into {show(target)}."
            raise scope.error(target, problem, "Use one name, and index it.")
    raise scope.error(target, f"{show(target)} cannot be changed in place.", BUILD_ANEW)


class _ForClause(NamedTuple):
    """One `for` clause of a comprehension, translated."""

    name: str
    items: Expression
    ordered: bool
    keep: Expression | None  # The clause's `if` tests, joined by `and`.
    inner: Scope | None  # The scope of the loop's body, or None if no item can reach it.


def _enter(clause: ast.comprehension, scope: Scope) -> _ForClause:
    items, item, ordered = items_of(clause.iter, scope)
    name = scope.translation.fresh(
        clause.target.id if isinstance(clause.target, ast.Name) else "pair"
    )
    scope.translation.bound[name] = items
    if item == t.NEVER:
        return _ForClause(name, items, ordered, None, None)
    inner = scope.binding(unpacked(clause.target, variable(name, item), scope))
    if not clause.ifs:
        return _ForClause(name, items, ordered, None, inner)
    test = inner.condition(ast.BoolOp(ast.And(), clause.ifs))
    reached = None if test.expression is False else inner.knowing(test.if_true)
    return _ForClause(name, items, ordered, test.expression, reached)


def _collect(
    clauses: list[ast.comprehension], scope: Scope, element: Callable[[Scope], Term]
) -> tuple[Expression, t.Items]:
    """Translates the clauses and the element into `filter`, `map` and `flatten`."""
    name, items, ordered, keep, inner = _enter(clauses[0], scope)
    if keep is not None:
        items = ["filter", name, items, keep]
    if inner is None:
        return items, t.Items(t.NEVER, "iterator")
    if len(clauses) > 1:
        nested, type_ = _collect(clauses[1:], inner, element)
        flat = ["flatten", ["map", name, items, nested]]
        return flat, replace(type_, ordered=ordered and type_.ordered)
    term = element(inner)
    if term.expression != ["var", name]:
        items = ["map", name, items, term.expression]
    return items, t.Items(term.type, "iterator", ordered)


def quantified(
    operator: str, element: ast.expr, clauses: list[ast.comprehension], scope: Scope
) -> Expression:
    """Translates `any` or `all` over a generator, so that it stops at the same item as Python."""
    if not clauses:
        return scope.condition(element).expression
    name, items, _, keep, inner = _enter(clauses[0], scope)
    _refuse_lazy_source(clauses[0], items, scope)
    test = quantified(operator, element, clauses[1:], inner) if inner else operator == "all"
    if keep is not None:
        test = (
            joined("and", [keep, test])
            if operator == "any"
            else joined("or", [negated(keep), test])
        )
    return [operator, name, items, test]


def first_of(node: ast.GeneratorExp, scope: Scope) -> Term:
    """Translates the argument of `next()` as a list that holds its first item, or is empty."""
    name, items, ordered, keep, inner = _enter(node.generators[0], scope)
    if not ordered:
        raise order_error(node, scope)
    _refuse_lazy_source(node.generators[0], items, scope)
    # Python stops at the first match and `filter` does not, which shows if a later test fails.
    pair = name if isinstance(node.generators[0].target, ast.Tuple) else None
    if len(node.generators) > 1 or may_fail(keep, pair):
        problem = f"next() over {show(node)} needs one `for`, and an `if` that cannot fail."
        raise scope.error(node, problem, "Make a list, and write `found[0] if found else ...`.")
    first = ["slice", items if keep is None else ["filter", name, items, keep], None, 1]
    if inner is None:
        return Term(first, t.ListOf(t.NEVER))
    term = inner.term(node.elt)
    return Term(["map", name, first, term.expression], t.ListOf(term.type))


def _refuse_lazy_source(clause: ast.comprehension, items: Expression, scope: Scope) -> None:
    """Refuses a nested generator that can fail, since the engines do not evaluate it lazily."""
    if isinstance(clause.iter, ast.GeneratorExp) and may_fail(items):
        problem = f"{show(clause.iter)} can fail on an item that Python would never reach."
        raise scope.error(clause.iter, problem, "Write one generator, or make this one a list.")


@evaluate.register
def _generator(node: ast.GeneratorExp, scope: Scope) -> Value:
    return Term(*_collect(node.generators, scope, lambda inner: inner.term(node.elt)))


@evaluate.register
def _list_comprehension(node: ast.ListComp, scope: Scope) -> Value:
    items, type_ = _collect(node.generators, scope, lambda inner: inner.term(node.elt))
    if not type_.ordered:
        raise order_error(node, scope)
    return Term(items, t.ListOf(type_.item))


@evaluate.register
def _dict_comprehension(node: ast.DictComp, scope: Scope) -> Value:
    def pair(inner: Scope) -> Term:
        key, value = text_key(node.key, inner), inner.term(node.value)
        return Term(
            ["list", key.expression, value.expression], t.DictOf(key.type, value.type, None)
        )

    pairs, collected = _collect(node.generators, scope, pair)
    type_ = t.union(collected.item, t.EMPTY_DICT)
    assert isinstance(type_, t.DictOf)
    if source := _source_of_keys(node, scope):
        type_ = replace(type_, order=source.order)
    elif not collected.ordered:  # Of two items with one key, the last counts.
        raise order_error(node, scope)
    return Term(["fromEntries", pairs], type_)


def _source_of_keys(node: ast.DictComp, scope: Scope) -> t.DictOf | None:
    """The dict whose keys a comprehension keeps, as `{k: ... for k, v in stock.items()}` does."""
    match node.generators:
        case [
            ast.comprehension(ast.Tuple([key, _]), ast.Call(ast.Attribute(source, "items")))
            | ast.comprehension(key, ast.Call(ast.Attribute(source, "keys")) | source)
        ] if ast.unparse(key) == ast.unparse(node.key):
            value = scope.value_or_iterator(source)
            if isinstance(value, Term) or isinstance(value.value, Mapping):
                type_ = scope.as_term(value, source).type
                return type_ if isinstance(type_, t.DictOf) and t.has_text_keys(type_) else None
    return None
