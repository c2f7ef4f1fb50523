"""Translates an expression to formulas, given a symbolic value for each of its variables.

A new operator needs an entry in `_EAGER`, or a case in `translate` if it does not always evaluate
all of its operands.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial

from trax_sm.analysis.logic.aggregates import first
from trax_sm.analysis.logic.terms import BOOL, FALSE, TRUE, SmtTerm, Symbol, any_of, ite
from trax_sm.analysis.symbolic import containers, dates, numbers, texts
from trax_sm.analysis.symbolic.arrays import (
    FilteredArray,
    FixedArray,
    FlattenedArray,
    MappedArray,
    SortedArray,
)
from trax_sm.analysis.symbolic.comparisons import compare, equal
from trax_sm.analysis.symbolic.constants import constant
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.objects import MergedObject, from_entries, object_of
from trax_sm.analysis.symbolic.values import (
    KINDS_OF_TYPE,
    Value,
    boolean,
    built,
    choose,
    integer,
    text,
)
from trax_sm.ir.expressions import Expression

# The operators that evaluate all of their operands. A result that is a bare term is a boolean.
_EAGER: dict[str, Callable[..., Evaluation | Value | SmtTerm]] = {
    "not": lambda a: ~a.truth,
    "eq": equal,
    "ne": lambda a, b: ~equal(a, b),
    "lt": partial(compare, relation=SmtTerm.__lt__),
    "le": partial(compare, relation=SmtTerm.__le__),
    "gt": partial(compare, relation=SmtTerm.__gt__),
    "ge": partial(compare, relation=SmtTerm.__ge__),
    "add": lambda a, b: numbers.exact(a.whole + b.whole),
    "sub": lambda a, b: numbers.exact(a.whole - b.whole),
    "mul": lambda a, b: numbers.exact(a.whole * b.whole),
    "sum": lambda items: numbers.exact(items.total(lambda item: item.whole)),
    "fadd": numbers.fadd,
    "fsub": lambda a, b: numbers.fadd(a, numbers.negated(b)),
    "fmul": numbers.fmul,
    "fsum": numbers.fsum,
    "div": numbers.divide,
    "floorDiv": numbers.floor_divide,
    "mod": numbers.modulo,
    "neg": numbers.negated,
    "abs": numbers.absolute,
    "round": numbers.round_whole,
    "roundTo": numbers.round_to,
    "min": partial(numbers.extreme, sign=1),
    "max": partial(numbers.extreme, sign=-1),
    "sorted": SortedArray,
    "list": lambda *items: FixedArray(items),
    "len": lambda a: integer(a.length),
    "index": containers.index,
    "slice": containers.sliced,
    "step": containers.stepped,
    "concat": containers.concat,
    "contains": containers.contains,
    "flatten": FlattenedArray,
    "enumerate": containers.numbered,
    "entries": containers.entries,
    "fromEntries": from_entries,
    "merge": MergedObject,
    "startsWith": partial(texts.has_part, "startsWith"),
    "endsWith": partial(texts.has_part, "endsWith"),
    "strip": lambda a: text(texts.STRIP(a.identity)),
    "lower": lambda a: text(texts.LOWER(a.identity)),
    "upper": lambda a: text(texts.UPPER(a.identity)),
    "split": texts.split,
    "replace": texts.replace,
    "join": texts.join,
    "decimal": texts.decimal,
    "utf16Length": lambda a: integer(texts.UTF16_LENGTH(a.identity)),
    "uuid": lambda a: text(texts.LOWER(a.identity)),
    "year": lambda a: integer(dates.parts(a)[0]),
    "month": lambda a: integer(dates.parts(a)[1]),
    "day": lambda a: integer(dates.parts(a)[2]),
    "dateOf": lambda a: dates.date_of(a.whole),
    "dateIn": dates.date_in,
    "makeDate": dates.make_date,
    "instant": lambda a: integer(a.instant),
    "sinceMidnight": lambda a: integer(dates.SINCE_MIDNIGHT(a.identity)),
    "addDays": dates.add_days,
    "addSeconds": dates.add_seconds,
    "addMonths": dates.add_months,
    "daysBetween": lambda a, b: integer(b.whole - a.whole),
    "yearsBetween": lambda a, b: integer(dates.years_between(a, b)),
}


def translate(expression: Expression, scope: Mapping[str, Value]) -> Evaluation:
    """Evaluates a well-typed expression symbolically. `scope` must hold its variables."""
    match expression:
        case ["const", value]:
            return Evaluation(constant(value))
        case ["var", name]:
            return Evaluation(scope[name])
        case ["get", owner, name]:
            return _apply(lambda value: value.field(name), [owner], scope)
        case ["isType", operand, name]:
            return _apply(lambda value: value.is_a(*KINDS_OF_TYPE[name]), [operand], scope)
        case ["object", fields]:
            return _apply(
                lambda *values: object_of(dict(zip(fields, values, strict=True))),
                fields.values(),
                scope,
            )
        case ["let", name, bound, body]:
            return _apply(lambda value: translate(body, {**scope, name: value}), [bound], scope)
        case ["if", condition, then, otherwise]:
            branches = translate(then, scope), translate(otherwise, scope)
            return _apply(lambda test: _branch(test.truth, *branches), [condition], scope)
        case ["and" | "or" as operator, *operands]:
            return _connect(operator == "or", [translate(operand, scope) for operand in operands])
        case ["map" | "filter" | "any" | "all" as operator, name, items, body]:
            each = cache(lambda item: translate(body, {**scope, name: item}))
            return _apply(lambda array: _loop(operator, array, each), [items], scope)
        case ["customGuard" | "customReducer" as operator, name, *operands]:
            return _apply(partial(_custom, operator, name), operands, scope)
        case [operator, *operands]:
            return _apply(_EAGER[operator], operands, scope)
    return Evaluation(constant(expression))


def _apply(
    operation: Callable[..., Evaluation | Value | SmtTerm],
    operands: Iterable[Expression],
    scope: Mapping[str, Value],
) -> Evaluation:
    """Applies an operation to its operands. It has a fault if it or any operand has one."""
    evaluations = [translate(operand, scope) for operand in operands]
    result = operation(*(evaluation.value for evaluation in evaluations))
    if not isinstance(result, Evaluation):
        result = Evaluation(boolean(result) if isinstance(result, SmtTerm) else result)
    return _with_faults(result.value, lambda kind: any_of(map(kind, [*evaluations, result])))


def _with_faults(
    value: Value, when: Callable[[Callable[[Evaluation], SmtTerm]], SmtTerm]
) -> Evaluation:
    """An evaluation whose mistakes and accidents both follow from its parts' in one way.

    `when` is called once for each kind of fault, with a function that picks that kind from a part.
    """
    return Evaluation(value, when(lambda part: part.mistake), when(lambda part: part.accident))


def _branch(condition: SmtTerm, then: Evaluation, otherwise: Evaluation) -> Evaluation:
    value = choose(condition, then.value, otherwise.value)
    return _with_faults(value, lambda kind: ite(condition, kind(then), kind(otherwise)))


def _connect(decisive: bool, parts: list[Evaluation]) -> Evaluation:
    """Evaluates `and` or `or` from left to right, until a part's truth is `decisive`.

    A fault in a later part does not count, since the engine never reaches it.
    """
    undecided, reached = TRUE, []
    for part in parts:
        reached.append((undecided, part))
        undecided &= ~part.value.truth if decisive else part.value.truth
    value = boolean(~undecided if decisive else undecided)
    return _with_faults(value, lambda kind: any_of(runs & kind(part) for runs, part in reached))


def _loop(operator: str, items: Value, body: Callable[[Value], Evaluation]) -> Evaluation:
    """Evaluates `map`, `filter`, `any` or `all`. The last two stop at the deciding item."""

    def anywhere(kind: Callable[[Evaluation], SmtTerm]) -> SmtTerm:
        return items.some(lambda item: kind(body(item)))

    if operator == "map":
        return _with_faults(MappedArray(items, lambda item: body(item).value), anywhere)
    if operator == "filter":
        return _with_faults(FilteredArray(items, lambda item: body(item).value.truth), anywhere)
    if isinstance(items, FixedArray):
        return _connect(operator == "any", [body(item) for item in items.items])

    def decides(item: Value) -> SmtTerm:
        return body(item).value.truth if operator == "any" else ~body(item).value.truth

    def before_it_stops(kind: Callable[[Evaluation], SmtTerm]) -> SmtTerm:
        if (somewhere := anywhere(kind)) is FALSE:
            return FALSE
        stop = first(items.length, lambda at: decides(items.at(at)) | body(items.at(at)).fault)
        return somewhere & (stop < items.length) & kind(body(items.at(stop)))

    decided = items.some(decides)
    return _with_faults(boolean(decided if operator == "any" else ~decided), before_it_stops)


@cache
def _handler_fails(operator: str, name: str) -> Symbol:
    return Symbol(f"{operator} {name} fails", BOOL, guess=lambda fails: ~fails)


def _custom(operator: str, name: str, context: Value, input: Value) -> Evaluation:
    """A custom guard or reducer. All that is assumed is that equal arguments give equal results."""
    arguments = context.identity, input.identity
    result = Evaluation(Value(built(f"{operator} {name}", *arguments)))
    if operator == "customGuard":
        result = Evaluation(boolean(result.value.truth))
    return replace(result, accident=_handler_fails(operator, name)(*arguments))
