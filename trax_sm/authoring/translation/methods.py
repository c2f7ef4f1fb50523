"""Translates method calls on text, dicts, dates and timedeltas."""

import ast

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.arguments import arguments
from trax_sm.authoring.translation.dates import date_with, on_the_calendar
from trax_sm.authoring.translation.dicts import (
    KEYS,
    VALUES,
    check_key,
    dict_column,
    dict_has,
    dict_item,
    dict_items,
)
from trax_sm.authoring.translation.scope import Scope, show
from trax_sm.authoring.translation.terms import Term
from trax_sm.authoring.translation.text import text_method
from trax_sm.authoring.translation.unsupported import method_remedy


def call_method(owner: Term, name: str, node: ast.Call, scope: Scope) -> Term:
    match t.widen(owner.type), name:
        case t.STR, _ if result := text_method(owner, name, node, scope):
            return result
        case t.DATETIME, "date":
            arguments(node, scope)
            return Term(["dateOf", on_the_calendar(owner, node, scope)], t.DATE)
        case t.DATE, "replace":
            return date_with(owner, node, scope)
        case t.DURATION, "total_seconds":
            arguments(node, scope)
            return Term(owner.expression, t.FLOAT)
        case t.DictOf(), "get":
            return _get(owner, node, scope)
        case t.DictOf(), "items":
            arguments(node, scope)
            return dict_items(owner, scope)
        case t.DictOf(), "keys" | "values":
            arguments(node, scope)
            return dict_column(owner, KEYS if name == "keys" else VALUES, scope)
    problem = f"{show(node)} does not translate: .{name}() on a {t.widen(owner.type)}."
    raise scope.error(node, problem, method_remedy(name))


def _get(owner: Term, node: ast.Call, scope: Scope) -> Term:
    key_node, *default = arguments(node, scope, "key", "default", needs=1)
    key = scope.term(key_node)
    check_key(owner, key, key_node, scope)
    fallback = scope.term(default[0]) if default else Term(None, t.NONE)

    def choose(mapping: Term, wanted: Term, otherwise: Term) -> Term:
        has = dict_has(mapping, wanted, node, scope)
        item = dict_item(mapping, wanted, node, scope)
        expression = ["if", has, item.expression, otherwise.expression]
        return Term(expression, t.union(item.type, otherwise.type))

    return scope.let_all({"mapping": owner, "key": key, "default": fallback}, choose)
