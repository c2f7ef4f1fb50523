"""Tells the translator what a record, or a call that names one, means in an author's function."""

import ast
from collections.abc import Callable
from typing import NoReturn, TypeVar

from trax_sm.authoring.models import types as t
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation.arguments import arguments
from trax_sm.authoring.translation.constants import constant
from trax_sm.authoring.translation.scope import Scope, show
from trax_sm.authoring.translation.terms import Static, Term
from trax_sm.commits.model import RECORD

F = TypeVar("F", bound=Callable[..., object])


def translated_by(translate: Callable[[ast.Call, Scope], Term]) -> Callable[[F], F]:
    """Has the translator use `translate` where a condition or a body calls the function."""

    def mark(function: F) -> F:
        vars(function)["__translate__"] = translate
        return function

    return mark


def translate_ref(node: ast.Call, scope: Scope) -> Term:
    """Translates `Shape.ref(id)`, whose id must be a constant."""
    ref, id = scope.value(node.func), scope.term(arguments(node, scope, "id")[0]).expression
    if not (isinstance(ref, Static) and isinstance(id, str)):
        remedy = "Use a field that is a reference, or compare the record's id."
        raise scope.error(node, f"{show(node)} may name no record.", remedy)
    with blame(lambda: scope.locate(node)):
        return constant(ref.value(id))


def refuse_creation(node: ast.Call, scope: Scope) -> NoReturn:
    """Refuses a call of a shape's class anywhere but on a line of its own in a rule's body."""
    problem = f"{show(node)} creates a record in the middle of an expression."
    raise scope.error(node, problem, "Create it in a rule's body, on a line of its own.")


def record_term(cls: type, id: str) -> Term:
    """The term for one particular stored record. Only a query's condition may contain one."""
    named = ["list", cls.__name__, constant(id).expression]
    return Term(["index", ["var", RECORD], named], t.Model(cls))
