"""Translates attribute access: fields, properties, enum attributes and the parts of dates."""

import ast
import inspect
from collections.abc import Callable
from functools import cached_property
from types import FunctionType

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import fields_of, has_identity, suggest
from trax_sm.authoring.source.import_time_clock import check_attribute
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation.constants import field_names_of
from trax_sm.authoring.translation.dates import on_the_calendar
from trax_sm.authoring.translation.dicts import dict_item
from trax_sm.authoring.translation.durations import SECONDS_A_DAY, days_of
from trax_sm.authoring.translation.inlining import inline
from trax_sm.authoring.translation.narrowing import member_test
from trax_sm.authoring.translation.scope import Scope, evaluate, show
from trax_sm.authoring.translation.terms import Static, Term, Value, root_of

_MICROSECONDS_IN = {"hour": 3_600_000_000, "minute": 60_000_000, "second": 1_000_000}


@evaluate.register
def _attribute(node: ast.Attribute, scope: Scope) -> Value:
    return read_attribute(scope.value(node.value), node, scope)


def read_attribute(value: Value, node: ast.Attribute, scope: Scope) -> Value:
    """Translates `node`, whose owner has already been translated to `value`."""
    if isinstance(value, Static) and value.value is not None:
        check_attribute(value.value, node.attr)
        return Static(_of_constant(value.value, node, scope))
    owner = scope.present(value, node.value)
    match owner.type, node.attr:
        case t.DATE | t.DATETIME, "year" | "month" | "day":
            return Term([node.attr, on_the_calendar(owner, node, scope)], t.INT)
        case t.TIME, "hour" | "minute" | "second":
            microseconds = ["sinceMidnight", owner.expression]
            return Term(["mod", ["floorDiv", microseconds, _MICROSECONDS_IN[node.attr]], 60], t.INT)
        case t.DURATION, "days":
            return Term(days_of(owner), t.INT)
        case t.DURATION, "seconds":
            return Term(["mod", owner.expression, SECONDS_A_DAY], t.INT)
        case t.TupleOf(items, cls) | t.DataclassOf(items, cls), name if columns := field_names_of(
            cls
        ):
            if name not in columns:
                problem = f"{cls.__name__} has no field {name}, and only its fields translate."
                raise scope.error(node, problem, suggest(name, columns))
            return Term(
                ["index", owner.expression, columns.index(name)], items[columns.index(name)]
            )
    if all(map(t.is_enum_member, t.members(owner.type))):
        return _of_enum(owner, node, scope)
    if is_model(owner.type):
        return on_each_model(owner, node, scope, lambda one: _member(one, node, scope))
    problem = f"{show(node.value)} is a {t.widen(owner.type)}, so {show(node)} does not translate."
    remedy = (
        "Read fields of models, year, month and day of dates, and name and value of enums. "
        'Read a dict with ["key"], and the items of a list with a comprehension.'
    )
    raise scope.error(node, problem, remedy)


def _of_enum(owner: Term, node: ast.Attribute, scope: Scope) -> Term:
    """Reads an enum member's attribute. Any but `.value` becomes a lookup in a constant table."""
    if node.attr == "value":
        return Term(owner.expression, t.on_wire(owner.type))
    if len(t.members(t.on_wire(owner.type))) < len(t.members(owner.type)):
        problem = f"The members of {owner.type} look alike in JSON."
        raise scope.error(node, problem, "Use one enum.")
    table = {each: _of_constant(each, node, scope) for each in t.choices_of(owner.type) or ()}
    return dict_item(scope.as_term(Static(table), node), owner, node, scope)


def _of_constant(owner: object, node: ast.Attribute, scope: Scope) -> object:
    if not hasattr(owner, node.attr):
        public = (name for name in dir(owner) if not name.startswith("_"))
        raise scope.error(node, f"{show(node)} is not defined.", suggest(node.attr, public))
    return getattr(owner, node.attr)


def is_model(type_: t.Type) -> bool:
    return type_ != t.NEVER and all(isinstance(member, t.Model) for member in t.members(type_))


def on_each_model(owner: Term, node: ast.expr, scope: Scope, read: Callable[[Term], Term]) -> Term:
    """Applies `read` to each model of a union, and picks the right result at run time by tag."""
    models = list(t.members(owner.type))
    if len(models) == 1:
        return read(owner)

    def dispatch(bound: Term) -> Term:
        results = [read(Term(bound.expression, model)) for model in models]
        expression = results[-1].expression
        for at in reversed(range(len(models) - 1)):
            if repr(results[at].expression) != repr(expression):  # repr tells True from 1.
                test = member_test(bound, [models[at]], models[at + 1 :]).expression
                expression = ["if", test, results[at].expression, expression]
        return Term(expression, t.union(*(result.type for result in results)))

    with blame(lambda: scope.locate(node)):
        return scope.let("model", owner, dispatch)


def _member(owner: Term, node: ast.Attribute, scope: Scope) -> Term:
    """Reads a model's field. A property, or a derived field not yet filled in, is inlined."""
    assert isinstance(owner.type, t.Model)
    cls, name = owner.type.cls, node.attr
    if name == "id" and has_identity(owner.type):
        return Term(["get", owner.expression, name], t.STR)
    field = fields_of(cls).get(name)
    if field and (not field.formula or root_of(owner.expression) in scope.translation.complete):
        return Term(["get", owner.expression, field.wire], field.type, source=field)
    member = inspect.getattr_static(cls, name, ...)
    match field.formula if field else member:
        case (
            property(fget=FunctionType() as getter) | cached_property(func=FunctionType() as getter)
        ):
            pass
        case FunctionType() as getter if field:
            pass
        case FunctionType() | classmethod() | staticmethod():
            raise scope.error(node, f"{show(node)} is a method.", f"Call it: {name}().")
        case _ if name in cls.__class_vars__:
            check_attribute(cls, name)
            return scope.as_term(Static(member), node)
        case _:
            problem = f"{cls.__name__} has no field {name}."
            remedy = suggest(name, fields_of(cls))
            if len(t.members(scope.term(node.value).type)) > 1:
                remedy = f"Test which model {show(node.value)} is first, with isinstance()."
            raise scope.error(node, problem, remedy)
    with blame(lambda: scope.locate(node)):
        return inline(getter, [owner], {}, scope)
