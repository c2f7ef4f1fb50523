"""Translates calls of built-in and library functions. `BUILTINS` at the end lists them."""

import ast
import math
from collections.abc import Callable
from types import UnionType
from typing import NoReturn, assert_never, get_args

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation import durations
from trax_sm.authoring.translation.arguments import Builtin, arguments, typed
from trax_sm.authoring.translation.arithmetic import as_number
from trax_sm.authoring.translation.collections import items_of, iterated, order_error
from trax_sm.authoring.translation.comprehensions import first_of, quantified
from trax_sm.authoring.translation.dates import DATE_FUNCTIONS
from trax_sm.authoring.translation.narrowing import instance_test
from trax_sm.authoring.translation.scope import Scope, TranslatedTest, show
from trax_sm.authoring.translation.terms import Static, Term, variable
from trax_sm.authoring.translation.text import call_str
from trax_sm.authoring.translation.truth import truth_of
from trax_sm.authoring.translation.unsupported import NO_SETS, SORT_ELSEWHERE
from trax_sm.engine.numbers import MAX_DIGITS
from trax_sm.ir.expressions import Expression

_SORTABLE = (t.INT, t.FLOAT, t.DATE, t.DURATION, t.NEVER)


def _number(term: Term, node: ast.expr, scope: Scope) -> Term:
    term = scope.present(term, node)
    if number := as_number(term):
        return number
    problem = f"{show(node)} gives {t.widen(term.type)}, where numbers are needed."
    raise scope.error(node, problem, "Pick the number out, as in sum(x.cents for x in items).")


def _len(node: ast.Call, scope: Scope) -> Term:
    [argument] = arguments(node, scope, "items")
    term = scope.operand(argument)
    if not (t.widen(term.type) == t.STR or isinstance(term.type, t.DictOf) or t.item_of(term.type)):
        problem = f"{show(argument)} is a {t.widen(term.type)}, which has no length."
        raise scope.error(node, problem, "Pass text, a list or a dict.")
    return Term(["len", term.expression], t.INT)


def _quantifier(operator: str) -> Builtin:
    """Makes the translator of `any` or `all`."""

    def translate(node: ast.Call, scope: Scope) -> Term:
        [argument] = arguments(node, scope, "items")
        if isinstance(argument, ast.GeneratorExp):
            return Term(quantified(operator, argument.elt, argument.generators, scope), t.BOOL)
        items, item, _ = items_of(argument, scope)
        name = scope.translation.fresh("item")
        return Term([operator, name, items, truth_of(variable(name, item)).expression], t.BOOL)

    return translate


def _sum(node: ast.Call, scope: Scope) -> Term:
    argument, *start = arguments(node, scope, "items", "start", needs=1)
    items, item, ordered = items_of(argument, scope)
    name = scope.translation.fresh("item")
    each = _number(variable(name, item), argument, scope)
    if each.expression != ["var", name]:
        items = ["map", name, items, each.expression]
    types = {each.type}
    for first in (_number(scope.term(given), given, scope) for given in start):
        items = ["concat", ["list", first.expression], items]
        types.add(first.type)
    if types == {t.INT}:
        return Term(["sum", items], t.INT)
    if not ordered:  # Each addition of floats rounds, so the order changes the sum.
        raise order_error(node, scope)
    return Term(["fsum", items], t.FLOAT)


def _extreme(operator: str) -> Builtin:
    """Makes the translator of `min` or `max`."""

    def translate(node: ast.Call, scope: Scope) -> Term:
        if any(keyword.arg == "key" for keyword in node.keywords):
            remedy = (
                f"Find the value first, as in best = {operator}(x.cents for x in items), "
                "then the item, with next(x for x in items if x.cents == best)."
            )
            raise scope.error(node, f"{operator}() with key= does not translate.", remedy)
        default = []
        if len(node.args) > 1 and not node.keywords:
            argument: ast.expr = ast.copy_location(ast.List(node.args), node)
        else:
            argument, *default = arguments(node, scope, "items", "default", needs=1)
        items, item, _ = items_of(argument, scope)
        scope.present(Term(None, item), argument)
        if t.widen(item) not in _SORTABLE:
            problem = f"{show(node)} cannot order values of {t.widen(item)}."
            remedy = "Pass numbers or dates. For datetimes, write `a if a < b else b`."
            raise scope.error(node, problem, remedy)
        return _item_or_default(
            Term(items, t.ListOf(item)), lambda found: [operator, found], default, scope
        )

    return translate


def _sorted(node: ast.Call, scope: Scope) -> Term:
    if any(keyword.arg == "key" for keyword in node.keywords):
        raise scope.error(node, "sorted() with key= does not translate.", SORT_ELSEWHERE)
    argument, *reverse = arguments(node, scope, "items", "reverse", needs=1)
    items, item, _ = items_of(argument, scope)
    if t.widen(item) not in _SORTABLE:
        problem = f"{show(node)} cannot order values of {t.widen(item)}."
        raise scope.error(node, problem, SORT_ELSEWHERE)
    rising = ["sorted", items]
    falls = typed(reverse[0], scope, t.BOOL).expression if reverse else False
    return Term(
        rising if falls is False else ["step", rising, ["if", falls, -1, 1]], t.ListOf(item)
    )


def _next(node: ast.Call, scope: Scope) -> Term:
    argument, *default = arguments(node, scope, "generator", "default", needs=1)
    if not isinstance(argument, ast.GeneratorExp):
        remedy = "Write next((x for x in items if ...), default), or items[0]."
        raise scope.error(node, f"{show(argument)} is not a generator expression.", remedy)
    return _item_or_default(
        first_of(argument, scope), lambda found: ["index", found, 0], default, scope
    )


def _item_or_default(
    items: Term, pick: Callable[[Expression], Expression], default: list[ast.expr], scope: Scope
) -> Term:
    """Picks one item of a list, or gives the default if there is one and the list is empty."""
    assert isinstance(items.type, t.ListOf)
    item = items.type.item
    if not default:
        return Term(pick(items.expression), item)

    def choose(found: Term, fallback: Term) -> Term:
        test = ["gt", ["len", found.expression], 0]
        expression = ["if", test, pick(found.expression), fallback.expression]
        return Term(expression, t.union(item, fallback.type))

    return scope.let_all({"items": items, "default": scope.term(default[0])}, choose)


def _abs(node: ast.Call, scope: Scope) -> Term:
    [argument] = arguments(node, scope, "number")
    term = scope.term(argument)
    if term.type == t.DURATION:
        return durations.combined("abs", term)
    number = _number(term, argument, scope)
    return Term(["abs", number.expression], number.type)


def _round(node: ast.Call, scope: Scope) -> Term:
    argument, *ndigits = arguments(node, scope, "number", "ndigits", needs=1)
    number = _number(scope.term(argument), argument, scope)
    if not ndigits:
        return number if number.type == t.INT else Term(["round", number.expression], t.INT)
    digits = typed(ndigits[0], scope, t.INT).expression
    if digits not in range(MAX_DIGITS + 1):
        problem = f"{show(node)} needs a constant number of digits, from 0 to {MAX_DIGITS}."
        raise scope.error(node, problem, "For hundreds, write round(x / 100) * 100.")
    return number if number.type == t.INT else Term(["roundTo", number.expression, digits], t.FLOAT)


def _converted(node: ast.Call, scope: Scope) -> Term:
    """The argument of a numeric conversion such as `int()`, which must already be a number."""
    [argument] = arguments(node, scope, "number")
    term = scope.operand(argument)
    if number := as_number(term):
        return number
    problem = f"{show(node)} converts a {t.widen(term.type)}, and only numbers are converted."
    raise scope.error(node, problem, "Declare the field as a number, not as text.")


def _whole(direction: Callable[[Expression], Expression]) -> Builtin:
    """Makes the translator of a function that rounds to an int in this direction."""

    def translate(node: ast.Call, scope: Scope) -> Term:
        number = _converted(node, scope)
        if number.type == t.INT:
            return number
        return scope.let(
            "number", number, lambda x: Term(["round", direction(x.expression)], t.INT)
        )

    return translate


def _down(number: Expression) -> Expression:
    return ["floorDiv", number, 1]


def _up(number: Expression) -> Expression:
    return ["neg", _down(["neg", number])]


def _assert_never(node: ast.Call, scope: Scope) -> NoReturn:
    """Always refuses. The translator skips unreachable branches, so this call is reachable."""
    [argument] = arguments(node, scope, "value")
    problem = f"{show(node)} is reached when {show(argument)} is {scope.term(argument).type}."
    raise scope.error(node, problem, "Add a branch for that.")


def isinstance_condition(node: ast.Call, scope: Scope) -> TranslatedTest:
    """Translates `isinstance(...)` as a test that narrows the type of its subject."""
    subject, classes = arguments(node, scope, "value", "classes")
    return instance_test(scope.term(subject), _classes(classes, scope), node, scope)


def _classes(node: ast.expr, scope: Scope) -> tuple[type, ...]:
    match node:
        case ast.Tuple(parts):
            return tuple(cls for part in parts for cls in _classes(part, scope))
        case ast.BinOp(left, ast.BitOr(), right):
            return _classes(left, scope) + _classes(right, scope)
    match scope.value(node):
        case Static(type() as cls):
            return (cls,)
        case Static(UnionType() as either):
            return get_args(either)
        case Static(tuple() as classes) if all(isinstance(cls, type) for cls in classes):
            return classes
    raise scope.error(node, f"{show(node)} is not a class.", "Name a model, or a tuple of them.")


def _enumerate(node: ast.Call, scope: Scope) -> Term:
    items, item = iterated(arguments(node, scope, "items")[0], scope)
    pair = t.NEVER if item == t.NEVER else t.TupleOf((t.INT, item))
    return Term(["enumerate", items], t.Items(pair, "iterator"))


def _list(node: ast.Call, scope: Scope) -> Term:
    given = arguments(node, scope, "items", needs=0)
    items, item = iterated(given[0], scope) if given else (["list"], t.NEVER)
    return Term(items, t.ListOf(item))


def _set(node: ast.Call, scope: Scope) -> Static:
    if node.args or node.keywords:
        raise scope.error(node, f"{show(node)} does not translate.", NO_SETS)
    return Static(set())


def _bool(node: ast.Call, scope: Scope) -> Term:
    return Term(scope.condition(arguments(node, scope, "value")[0]).expression, t.BOOL)


BUILTINS: dict[object, Builtin] = {
    len: _len,
    any: _quantifier("any"),
    all: _quantifier("all"),
    sum: _sum,
    min: _extreme("min"),
    max: _extreme("max"),
    abs: _abs,
    round: _round,
    int: _whole(lambda number: ["if", ["lt", number, 0], _up(number), _down(number)]),
    math.floor: _whole(_down),
    math.ceil: _whole(_up),
    float: lambda node, scope: Term(_converted(node, scope).expression, t.FLOAT),
    next: _next,
    assert_never: _assert_never,
    isinstance: lambda node, scope: Term(isinstance_condition(node, scope).expression, t.BOOL),
    enumerate: _enumerate,
    list: _list,
    set: _set,
    bool: _bool,
    sorted: _sorted,
    str: call_str,
    **DATE_FUNCTIONS,
}
