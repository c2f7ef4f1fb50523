"""Translates dict literals, lookups, and iteration in the order that Python would use."""

import ast
from dataclasses import replace

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.compatibility import may_be_equal
from trax_sm.authoring.translation.equality import comparable
from trax_sm.authoring.translation.scope import Scope, evaluate, show
from trax_sm.authoring.translation.terms import Term, Value, joined, literal
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import wire_order

KEYS, VALUES = 0, 1


def dict_items(mapping: Term, scope: Scope) -> Term:
    """Translates `mapping.items()`."""
    type_ = _dict_type(mapping)
    pair = t.NEVER if type_.key == t.NEVER else t.TupleOf((type_.key, type_.value))
    return Term(_pairs(mapping, scope), t.Items(pair, "view", type_.order is not None))


def _pairs(mapping: Term, scope: Scope) -> Expression:
    """The list of a dict's key and value pairs, in Python's order if that is known."""
    type_ = _dict_type(mapping)
    if not t.has_text_keys(type_):
        return mapping.expression
    order = list(type_.order or ())
    if order == wire_order(order):
        return ["entries", mapping.expression]

    def in_order(bound: Term) -> Term:
        name = scope.translation.fresh("key")
        key = ["var", name]
        present = ["filter", name, literal(order), ["contains", bound.expression, key]]
        return Term(["map", name, present, ["list", key, ["index", bound.expression, key]]], t.JSON)

    return scope.let("mapping", mapping, in_order).expression


def dict_column(mapping: Term, column: int, scope: Scope) -> Term:
    """Translates `mapping.keys()` or `mapping.values()`, as `column` is KEYS or VALUES."""
    type_, pair = _dict_type(mapping), scope.translation.fresh("pair")
    expression = ["map", pair, _pairs(mapping, scope), ["index", ["var", pair], column]]
    item = (type_.key, type_.value)[column]
    return Term(expression, t.Items(item, "view", type_.order is not None))


def dict_has(mapping: Term, key: Term, node: ast.expr, scope: Scope) -> Expression:
    """Translates `key in mapping`."""
    type_ = _dict_type(mapping)
    # An object's keys are looked up by text alone, so None must be sought in a list of them.
    if t.has_text_keys(type_) and t.widen(t.on_wire(key.type)) == t.STR:
        return ["contains", mapping.expression, key.expression]
    keys = Term(dict_column(mapping, KEYS, scope).expression, t.ListOf(type_.key))
    return ["contains", comparable(keys, node, scope), comparable(key, node, scope)]


def dict_item(mapping: Term, key: Term, node: ast.expr, scope: Scope) -> Term:
    """Looks a key up, and fails at run time if it is missing."""
    type_ = _dict_type(mapping)
    if t.has_text_keys(type_):
        return Term(["index", mapping.expression, key.expression], type_.value)
    pair = scope.translation.fresh("pair")
    own_key = Term(["index", ["var", pair], KEYS], type_.key)
    test = ["eq", comparable(own_key, node, scope), comparable(key, node, scope)]
    found = ["filter", pair, mapping.expression, test]
    return Term(["index", ["index", found, 0], VALUES], type_.value)


def check_key(mapping: Term, key: Term, node: ast.expr, scope: Scope) -> None:
    """Refuses a key whose type can equal none of the dict's keys."""
    keys = _dict_type(mapping).key
    if not may_be_equal(key.type, keys):
        problem = f"{show(node)} is a {t.widen(key.type)}, but the keys are {keys}."
        raise scope.error(node, problem, "Look it up with a key of the same type.")


def look_up(mapping: Term, node: ast.Subscript, scope: Scope) -> Term:
    """Translates `mapping[key]`. A constant dict must have every choice of the key's type."""
    key = scope.operand(node.slice)
    check_key(mapping, key, node.slice, scope)
    known = t.choices_of(_dict_type(mapping).key)
    # A helper's caller may have ruled a key out in a way that no type shows.
    if known is not None and mapping.expression[0] == "const" and len(scope.calls) == 1:
        for choice in t.members(key.type):
            if isinstance(choice, t.Exactly) and choice.value not in known:
                problem = f"{show(node.value)} has no entry for {choice}."
                raise scope.error(node, problem, "Add one, or use .get(key, default).")
    return dict_item(mapping, key, node, scope)


def text_key(node: ast.expr, scope: Scope) -> Term:
    """Translates a key of a dict that is built at run time, which must be text."""
    key = scope.operand(node)
    if t.widen(t.on_wire(key.type)) not in (t.STR, t.NEVER):
        problem = f"{show(node)} is a {t.widen(key.type)}, but the keys of a JSON object are text."
        raise scope.error(node, problem, "Use str keys, or make the dict a constant of the module.")
    return key


@evaluate.register
def _dict(node: ast.Dict, scope: Scope) -> Value:
    parts: list[Expression] = []
    types: list[t.Type] = [t.EMPTY_DICT]
    keys: list[Expression] = []  # In order, with None for those that are not known yet.
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        if key_node is None:
            spread = scope.operand(value_node)
            if not (isinstance(spread.type, t.DictOf) and t.has_text_keys(spread.type)):
                problem = f"{show(value_node)} is a {spread.type}, not a dict with str keys."
                raise scope.error(value_node, problem, "For a model, use model_copy(update=...).")
            parts.append(["entries", spread.expression])
            types.append(spread.type)
            keys += spread.expression[1] if spread.expression[0] == "const" else [None]
        else:
            key, value = text_key(key_node, scope), scope.term(value_node)
            parts.append(["list", ["list", key.expression, value.expression]])
            types.append(t.DictOf(key.type, value.type))
            keys.append(key.expression)
    order = tuple(dict.fromkeys(keys)) if all(isinstance(key, str) for key in keys) else None
    whole = Term(["fromEntries", joined("concat", parts or [["list"]])], t.union(*types))
    return replace(whole, type=replace(_dict_type(whole), order=order))


def _dict_type(mapping: Term) -> t.DictOf:
    assert isinstance(mapping.type, t.DictOf)
    return mapping.type
