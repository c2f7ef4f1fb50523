"""Translates `==`, `<`, `in` and `is`, and chains such as `a < b < c`."""

import ast
from enum import Enum, EnumType

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.compatibility import may_be_equal
from trax_sm.authoring.models.fields import fields_of
from trax_sm.authoring.translation.conditions import negation
from trax_sm.authoring.translation.dicts import dict_has
from trax_sm.authoring.translation.durations import in_days
from trax_sm.authoring.translation.equality import comparable
from trax_sm.authoring.translation.narrowing import among_choices, is_none, look_alike, owner_of
from trax_sm.authoring.translation.scope import (
    Scope,
    TranslatedTest,
    decide,
    evaluate,
    key_of,
    show,
)
from trax_sm.authoring.translation.terms import Static, Term, Value, joined
from trax_sm.ir.expressions import Expression

_ORDERINGS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_ORDERED = ({t.INT, t.FLOAT}, {t.DATE}, {t.DATETIME}, {t.TIME}, {t.DURATION})


class _Operand:
    """One side of a comparison: its syntax node, for errors, and its translation."""

    def __init__(self, node: ast.expr, value: Value, scope: Scope) -> None:
        self.node = node
        self.value = value
        self.term = scope.as_term(value, node)

    def choices(self) -> t.Type | None:
        """The choices that the operand names, if it is a constant or a literal list of them."""
        if isinstance(self.node, ast.List | ast.Tuple | ast.Set):
            fixed = not any(isinstance(part, list) for part in self.term.expression[1:])
        else:
            fixed = isinstance(self.value, Static)
        type_ = self.term.type
        type_ = type_.key if isinstance(type_, t.DictOf) else t.item_of(type_) or type_
        return type_ if fixed and t.choices_of(type_) is not None else None


@evaluate.register
def _comparison(node: ast.Compare, scope: Scope) -> Value:
    return Term(scope.condition(node).expression, t.BOOL)


@decide.register
def _decide_comparison(node: ast.Compare, scope: Scope) -> TranslatedTest:
    def side(position: int) -> _Operand:
        operand = node.comparators[position]
        if isinstance(operand, ast.Set) and isinstance(node.ops[position], ast.In | ast.NotIn):
            operand = ast.copy_location(ast.List(operand.elts, ast.Load()), operand)
        value = scope.value(operand)
        if isinstance(value, Static) and isinstance(value.value, EnumType):
            problem = f"{show(node)} names a whole enum, where `in` differs between Pythons."
            remedy = f"Give the field the type {show(operand)}, or list the members to look among."
            raise scope.error(node, problem, remedy)
        return _Operand(operand, value, scope)

    def chain(left: _Operand, position: int) -> Term:
        right = side(position)
        if position == len(node.ops) - 1:
            return Term(_compare(left, node.ops[position], right, node, scope).expression, t.BOOL)

        def link(middle: Term) -> Term:
            shared = _Operand(right.node, middle, scope)
            first = _compare(left, node.ops[position], shared, node, scope).expression
            return Term(joined("and", [first, chain(shared, position + 1).expression]), t.BOOL)

        return scope.let("middle", right.term, link)

    left = _Operand(node.left, scope.value(node.left), scope)
    if len(node.ops) == 1:
        return _compare(left, node.ops[0], side(0), node, scope)
    return TranslatedTest(chain(left, 0).expression)


def _compare(
    left: _Operand, op: ast.cmpop, right: _Operand, node: ast.expr, scope: Scope
) -> TranslatedTest:
    match op:
        case ast.Eq() | ast.NotEq():
            test = _equal(left, right, node, scope)
        case ast.Is() | ast.IsNot():
            test = _identical(left, right, node, scope)
        case ast.In() | ast.NotIn():
            test = _contained(left, right, node, scope)
        case _:
            return TranslatedTest(_ordered(left, _ORDERINGS[type(op)], right, node, scope))
    return negation(test) if isinstance(op, ast.NotEq | ast.IsNot | ast.NotIn) else test


def _equal(left: _Operand, right: _Operand, node: ast.expr, scope: Scope) -> TranslatedTest:
    if isinstance(left.value, Static) and not isinstance(right.value, Static):
        left, right = right, left
    if right.term.expression is None:
        return is_none(left.term)
    _check_may_be_equal(left, right.term.type, node, scope)
    test = ["eq", *_operands([left.term, right.term], node, scope)]
    if isinstance(right.term.type, t.Exactly) and (choices := right.choices()):
        return _choice_test(test, left, choices, node, scope)
    return TranslatedTest(test)


def _operands(terms: list[Term], node: ast.expr, scope: Scope) -> list[Expression]:
    return in_days(*terms) or [comparable(term, node, scope) for term in terms]


def _identical(left: _Operand, right: _Operand, node: ast.expr, scope: Scope) -> TranslatedTest:
    """Translates `is` as `==`, which is right only if no other value of the type equals it."""
    single = right.value.value if isinstance(right.value, Static) else ...
    kinds = {m.kind if isinstance(m, t.Exactly) else m for m in t.members(left.term.type)}
    if single is None or (
        isinstance(single, bool | Enum)
        and kinds <= {type(single), t.NONE, t.BOOL if isinstance(single, bool) else t.NONE}
    ):
        return _equal(left, right, node, scope)
    problem = f"{show(node)} tests identity, which values in JSON do not have."
    raise scope.error(node, problem, "Use ==. `is` is for None, bools and an enum's members.")


def _contained(item: _Operand, container: _Operand, node: ast.expr, scope: Scope) -> TranslatedTest:
    holder = scope.present(container.value, container.node)
    match t.widen(holder.type):
        case t.STR if t.widen(scope.present(item.value, item.node).type) == t.STR:
            return TranslatedTest(["contains", holder.expression, item.term.expression])
        case t.DictOf(key):
            _check_may_be_equal(item, key, node, scope)
            test = dict_has(holder, item.term, node, scope)
            if keys := container.choices():  # A table may have more keys than this field needs.
                return among_choices(test, item.node, item.term, keys, scope)
            return _found_among(test, item, key)
        case _ if items := t.item_of(holder.type):
            _check_may_be_equal(item, items, node, scope)
            listed = comparable(Term(holder.expression, t.ListOf(items)), node, scope)
            test = ["contains", listed, comparable(item.term, node, scope)]
            if choices := container.choices():
                return _choice_test(test, item, choices, node, scope)
            return _found_among(test, item, items)
    problem = f"{show(node)} looks for a {item.term.type} in a {holder.type}."
    raise scope.error(node, problem, "Use `in` with a list, a dict's keys, or text in text.")


def _found_among(test: Expression, item: _Operand, items: t.Type) -> TranslatedTest:
    """An `in` test, which shows that the item is not None if the container cannot hold None."""
    present = t.without_none(item.term.type)
    excludes_none = not {t.NONE, t.JSON} & set(t.members(items)) and present != t.NEVER
    return TranslatedTest(test, {key_of(item.term): present} if excludes_none else {})


def _choice_test(
    test: Expression, side: _Operand, choices: t.Type, node: ast.expr, scope: Scope
) -> TranslatedTest:
    """A test against constant choices. It refuses a choice that the field does not have."""
    declared = _declared_type(side, scope)
    if declared and (values := t.choices_of(declared)):
        for choice in t.members(choices):
            if isinstance(choice, t.Exactly) and choice.value not in values:
                problem = f"{show(side.node)} is never {choice}."
                raise scope.error(node, problem, f"Compare it with one of: {declared}.")
    return among_choices(test, side.node, side.term, choices, scope)


def _declared_type(side: _Operand, scope: Scope) -> t.Type | None:
    """The declared type of the field that an operand reads, before any narrowing.

    It is None inside a helper, since other callers may pass that helper wider types.
    """
    if len(scope.calls) > 1 or scope.forked or not isinstance(side.node, ast.Attribute):
        return None
    owner = owner_of(side.node, scope)
    if owner is None:  # A property, or an enum's `.value` or `.name`.
        return None if scope.facts else side.term.type
    models = [m for m in t.members(owner.untested or owner.type) if isinstance(m, t.Model)]
    fields = (fields_of(model.cls).get(side.node.attr) for model in models)
    return t.union(*(field.type for field in fields if field))


def _check_may_be_equal(side: _Operand, other: t.Type, node: ast.expr, scope: Scope) -> None:
    if not may_be_equal(side.term.type, other):
        verdict = "which are never equal"
    elif look_alike(side.term.type, other):
        verdict = "parts of which look alike in JSON"
    else:
        return
    problem = f"{show(node)} compares {t.widen(side.term.type)} with {t.widen(other)}, {verdict}."
    remedy = "Compare values of one type: an enum with its members, a date with date(...)."
    raise scope.error(node, problem, remedy)


def _ordered(
    left: _Operand, operator: str, right: _Operand, node: ast.expr, scope: Scope
) -> object:
    terms = [scope.present(side.value, side.node) for side in (left, right)]
    types = [t.widen(term.type) for term in terms]
    if set(types) == {t.TIME}:
        return [operator, *(["sinceMidnight", term.expression] for term in terms)]
    if any(set(types) - {t.NEVER} <= kind for kind in _ORDERED):
        return [operator, *_operands(terms, node, scope)]
    problem = f"{show(node)} cannot order {types[0]} and {types[1]}."
    if set(types) == {t.DATE, t.DATETIME}:
        raise scope.error(node, problem, "Call .date() on the datetime.")
    if any(map(t.is_set, types)):
        raise scope.error(node, problem, "Write all(x in other for x in ...).")
    remedy = "Only numbers, dates and times have an order. For a size, use len()."
    raise scope.error(node, problem, remedy)
