"""Rewrites the operands of `==`, so that they are equal as JSON just when they are in Python."""

import ast

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import fields_of, given_fields, has_identity
from trax_sm.authoring.translation.scope import Scope, show
from trax_sm.authoring.translation.terms import Term, variable
from trax_sm.ir.expressions import Expression


def comparable(term: Term, node: ast.expr, scope: Scope) -> Expression:
    """Returns the term in a canonical form for comparing.

    Each instant and each UUID gets one spelling, and a set gets one order. A model loses its
    derived fields, which may not be filled in yet.
    """
    if _is_canonical(term.type):
        return term.expression
    value = term.expression
    match term.type:
        case t.DATETIME:
            return ["instant", value]
        case t.UUID:
            return ["uuid", value]
        case t.ListOf(item):
            name = scope.translation.fresh("item")
            return ["map", name, value, comparable(variable(name, item), node, scope)]
        case t.Items(item) if t.is_set(term.type) and t.choices_of(item) is not None:
            return scope.let(
                "chosen", term, lambda chosen: _in_order(chosen, item, scope)
            ).expression
        case t.Items():
            problem = f"{show(node)} compares a {term.type}, which is not a list."
            raise scope.error(node, problem, "Use all(x in other for x in ...), or list(...).")
        case t.Model(cls):

            def fields(model: Term) -> Term:
                parts = (Term(["get", model.expression, f.wire], f.type) for f in given_fields(cls))
                return Term(["list", *(comparable(part, node, scope) for part in parts)], t.JSON)

            return scope.let("model", term, fields).expression
        case t.Union((_, _) as pair) if t.NONE in pair:

            def unless_none(optional: Term) -> Term:
                inner = comparable(
                    Term(optional.expression, t.without_none(term.type)), node, scope
                )
                return Term(["if", ["eq", optional.expression, None], None, inner], t.JSON)

            return scope.let("value", term, unless_none).expression
    problem = (
        f"{show(node)} compares whole values of {term.type}, which JSON can spell in many ways."
    )
    raise scope.error(node, problem, "Compare the fields that matter, one by one.")


def _in_order(chosen: Term, item: t.Type, scope: Scope) -> Term:
    """A set of choices as a list, in an order that does not depend on which choices there are."""
    choices = sorted(t.choices_of(t.on_wire(item)) or (), key=repr)
    name = scope.translation.fresh("choice")
    is_chosen = ["contains", chosen.expression, ["var", name]]
    return Term(["filter", name, ["const", choices], is_chosen], t.JSON)


def _is_canonical(type_: t.Type) -> bool:
    """Whether equal values of this type always have the same JSON."""
    match type_:
        case t.Union(parts) | t.TupleOf(parts):
            return all(map(_is_canonical, parts))
        case t.ListOf(item):
            return _is_canonical(item)
        case t.DictOf(_, value) as mapping:
            return t.has_text_keys(mapping) and _is_canonical(value)
        case t.Items() | t.DataclassOf():
            return False
        case t.Model(cls) if not has_identity(type_):
            return all(not f.formula and _is_canonical(f.type) for f in fields_of(cls).values())
    return type_ not in (t.DATETIME, t.UUID)
