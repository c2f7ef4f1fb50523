"""Reads the arguments of a call to a built-in function or method."""

import ast
from collections.abc import Callable
from typing import TypeAlias

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.scope import Scope, show
from trax_sm.authoring.translation.terms import Term, Value

Builtin: TypeAlias = Callable[[ast.Call, Scope], Value]


def arguments(
    node: ast.Call, scope: Scope, *names: str, needs: int | None = None
) -> list[ast.expr]:
    """Returns a call's arguments in the order of `names`, whether given by position or by name.

    The first `needs` of them are required. By default all are.
    """
    by_name = {keyword.arg: keyword.value for keyword in node.keywords}
    given = list(node.args)
    while len(given) < len(names) and names[len(given)] in by_name:
        given.append(by_name.pop(names[len(given)]))
    if by_name or not (len(names) if needs is None else needs) <= len(given) <= len(names):
        remedy = f"Write {ast.unparse(node.func)}({', '.join(names)})."
        raise scope.error(node, f"{show(node)} has arguments that do not translate.", remedy)
    return given


def keywords(node: ast.Call, scope: Scope, *names: str, positional: int) -> dict[str, ast.expr]:
    """Returns a call's arguments by name. All are optional; the first `positional` need no name."""
    given = dict(zip(names[:positional], node.args, strict=False))
    given |= {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg in names}
    if len(given) < len(node.args) + len(node.keywords):
        remedy = f"Name each one, from: {', '.join(names)}."
        raise scope.error(node, f"{show(node)} has arguments that do not translate.", remedy)
    return given


def typed(node: ast.expr, scope: Scope, *allowed: t.Type) -> Term:
    """Translates an argument that must have one of the `allowed` types."""
    term = scope.operand(node)
    if t.widen(term.type) not in (*allowed, t.NEVER):
        problem = f"{show(node)} is a {t.widen(term.type)}."
        raise scope.error(node, problem, f"Pass a {' or '.join(map(str, allowed))}.")
    return term
