"""Translates calls of the author's functions, of constructors and of built-ins."""

import ast
import datetime
import inspect
import sys
import uuid
from collections.abc import Hashable, Mapping
from enum import Enum
from types import FunctionType, MethodType
from typing import Protocol, TypeGuard
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import has_identity, suggest
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation.attributes import is_model, on_each_model, read_attribute
from trax_sm.authoring.translation.builtins import BUILTINS, isinstance_condition
from trax_sm.authoring.translation.constructors import construct, copy_with
from trax_sm.authoring.translation.dates import date_in_zone
from trax_sm.authoring.translation.inlining import inline
from trax_sm.authoring.translation.methods import call_method
from trax_sm.authoring.translation.scope import Scope, TranslatedTest, decide, evaluate, show
from trax_sm.authoring.translation.terms import Static, Term, Value
from trax_sm.authoring.translation.unsupported import ESCAPE_HATCH, function_remedy

# Called with constants, these give a constant. Each has the remedy for other arguments.
_CONSTANT_MAKERS: dict[type, str] = {
    datetime.date: "Give it constants. To move a datetime, add a timedelta.",
    datetime.timedelta: "Write timedelta(days=...).",
    ZoneInfo: "Write a branch for each zone.",
    uuid.UUID: "Give the field the type UUID.",
    Enum: "Give the field that enum as its type, or look the member up in a constant dict.",
}
_DATA_CLASSES = (str, Mapping, list, datetime.date, datetime.timedelta, BaseModel, type(None))


class SelfTranslating(Protocol):
    """A callable that translates calls to itself. The commits package defines some."""

    def __translate__(self, node: ast.Call, scope: Scope) -> Value:
        """Translates one call. It may raise `scope.error(...)`."""


def _is_self_translating(function: object) -> TypeGuard[SelfTranslating]:
    return hasattr(function, "__translate__")


@decide.register
def _decide_call(node: ast.Call, scope: Scope) -> TranslatedTest:
    if isinstance(node.func, ast.Name | ast.Constant) and scope.value(node.func) == Static(
        isinstance
    ):
        return isinstance_condition(node, scope)
    return decide.dispatch(ast.expr)(node, scope)


@evaluate.register
def _call(node: ast.Call, scope: Scope) -> Value:
    match node:
        case ast.Call(
            ast.Attribute(ast.Call(ast.Attribute(moment, "astimezone")) as inner, "date"), [], []
        ):
            return date_in_zone(moment, inner, scope)
    if isinstance(node.func, ast.Attribute):
        owner = scope.value(node.func.value)
        if isinstance(owner, Term) or isinstance(owner.value, _DATA_CLASSES):
            return _method(owner, node.func, node, scope)
        callee = read_attribute(owner, node.func, scope)
    else:
        callee = scope.value(node.func)
    if isinstance(callee, Term) or not callable(callee.value):
        raise scope.error(node, f"{show(node.func)} is not a function.", "Remove the parentheses.")
    return _function(callee.value, node, scope)


def _function(function: object, node: ast.Call, scope: Scope) -> Value:
    if _is_self_translating(function):
        return function.__translate__(node, scope)
    if isinstance(function, type) and issubclass(function, BaseModel):
        return construct(function, node, scope)
    if isinstance(function, type) and issubclass(function, tuple(_CONSTANT_MAKERS)):
        if made := _make_constant(function, node, scope):
            return made
        if function not in BUILTINS:
            kind = next(cls for cls in _CONSTANT_MAKERS if issubclass(function, cls))
            problem = f"{show(node)} translates only if its arguments are constants."
            raise scope.error(node, problem, _CONSTANT_MAKERS[kind])
    if isinstance(function, Hashable) and function in BUILTINS:
        return BUILTINS[function](node, scope)
    remedy = function_remedy(function)
    match function:
        case FunctionType() if not remedy and _is_authors_function(function):
            return _inline_call(function, [], node, scope)
        case MethodType(__func__=FunctionType() as method) if not remedy and _is_authors_function(
            method
        ):
            return _inline_call(method, [Static(function.__self__)], node, scope)
    known = "Your own functions translate, and built-ins such as len, any, sum, min, round and str."
    raise scope.error(
        node, f"{show(node)} does not translate.", remedy or f"{known} {ESCAPE_HATCH}"
    )


def _is_authors_function(function: FunctionType) -> bool:
    """False for a function of pydantic or of the standard library, which is never inlined."""
    package = (function.__module__ or "").partition(".")[0]
    return package != "pydantic" and package not in sys.stdlib_module_names


def _make_constant(cls: type, node: ast.Call, scope: Scope) -> Static | None:
    """Calls the class now, if all of the arguments are constants. Otherwise returns None."""
    positional, named = _arguments(node, scope)
    values = [value.value for value in positional if isinstance(value, Static)]
    keywords = {name: value.value for name, value in named.items() if isinstance(value, Static)}
    if len(values) + len(keywords) < len(positional) + len(named):
        return None
    try:
        return Static(cls(*values, **keywords))
    except (TypeError, ValueError, OverflowError, ZoneInfoNotFoundError) as error:
        raise scope.error(node, f"{show(node)} fails: {error}.", "Correct its arguments.") from None


def _method(value: Value, func: ast.Attribute, node: ast.Call, scope: Scope) -> Value:
    owner = scope.present(value, func.value)
    if not is_model(owner.type):
        return call_method(owner, func.attr, node, scope)
    return on_each_model(owner, node, scope, lambda one: _model_method(one, func, node, scope))


def _model_method(owner: Term, func: ast.Attribute, node: ast.Call, scope: Scope) -> Term:
    assert isinstance(owner.type, t.Model)
    cls = owner.type.cls
    if func.attr == "model_copy" and not has_identity(owner.type):
        return copy_with(owner, node, scope)
    match inspect.getattr_static(cls, func.attr, None):
        case FunctionType() as method if _is_authors_function(method):
            return _inline_call(method, [owner], node, scope)
        case classmethod() | staticmethod():
            return scope.as_term(_function(getattr(cls, func.attr), node, scope), node)
    methods = [n for n in dir(cls) if not hasattr(BaseModel, n) and callable(getattr(cls, n, None))]
    is_value = func.attr in cls.model_fields or isinstance(getattr(cls, func.attr, None), property)
    remedy = "Remove the parentheses." if is_value else suggest(func.attr, [*methods, "model_copy"])
    raise scope.error(node, f"{cls.__name__} has no method {func.attr} that translates.", remedy)


def _inline_call(function: FunctionType, bound: list[Value], node: ast.Call, scope: Scope) -> Term:
    positional, named = _arguments(node, scope)
    with blame(lambda: scope.locate(node)):
        return inline(function, [*bound, *positional], named, scope)


def _arguments(node: ast.Call, scope: Scope) -> tuple[list[Value], dict[str, Value]]:
    if any(keyword.arg is None for keyword in node.keywords):
        raise scope.error(node, "`**` in a call does not translate.", "Name each argument.")
    named = {keyword.arg or "": scope.value(keyword.value) for keyword in node.keywords}
    return [scope.value(argument) for argument in node.args], named
