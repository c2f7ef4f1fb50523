"""Searches and sums over the positions 0 to span - 1, where the span may be unknown.

Such a loop cannot be written out, so it becomes an unknown function called an aggregate. Its
arguments are the span, and those parts of the loop's body that do not depend on the position. Two
loops with the same body share one function, so the solver sees that they are equal when their
arguments are.

Each aggregate comes with two kinds of true fact. Its `_law` holds of the result. Its `_at` holds of
any one position, and `facts` states it for the positions that a question mentions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeAlias
from weakref import WeakValueDictionary

from trax_sm.analysis.logic.terms import (
    FALSE,
    INT,
    TRUE,
    ZERO,
    SmtTerm,
    Sort,
    Symbol,
    all_of,
    ite,
    literal,
    rebuilt,
    substitute,
    subterms,
)

Body: TypeAlias = Callable[[SmtTerm], SmtTerm]

_POSITION = Symbol("position", INT)()


@dataclass(frozen=True, eq=False)
class Aggregate(Symbol):
    """The unknown function for one loop. Its arguments are the span and then the parameters.

    `templates` are the loop's bodies, with placeholders for the position and the parameters.
    `at_position` takes an application and a position, and gives a formula that is always true of
    them.
    """

    templates: tuple[SmtTerm, ...] = ()
    at_position: Callable[[SmtTerm, SmtTerm], SmtTerm] | None = None

    @cached_property
    def depth(self) -> int:
        """How deeply aggregates nest in this one, counting itself."""
        inner = (term.op for term in subterms(self.templates))
        return 1 + max((op.depth for op in inner if isinstance(op, Aggregate)), default=0)


_aggregates: WeakValueDictionary[object, Aggregate] = WeakValueDictionary()


@cache
def _parameter(number: int, sort: Sort) -> SmtTerm:
    return Symbol(f"parameter {number}", sort)()


def _aggregate(
    name: str,
    span: SmtTerm,
    bodies: list[Body],
    law: Body | None = None,
    at_position: Callable[[SmtTerm, SmtTerm], SmtTerm] | None = None,
) -> SmtTerm:
    """Applies the aggregate for these bodies, which is made if no equal one exists yet."""
    position = Symbol("position", INT)()  # Not `_POSITION`, which an enclosing loop may be using.
    written = [body(position) for body in bodies]
    if name == "first" and written[0] is FALSE:
        return span
    if name == "total" and written[0].op == "literal":
        return span * written[0]

    parameters: dict[SmtTerm, SmtTerm] = {}
    varying = {position: _POSITION}

    def template(term: SmtTerm) -> SmtTerm:
        if term in varying:
            return varying[term]
        return parameters.setdefault(term, _parameter(len(parameters), term.sort))

    for term in subterms(written):
        if any(arg in varying for arg in term.args):
            varying[term] = rebuilt(term, [template(arg) for arg in term.args])
    templates = tuple(map(template, written))
    new = Aggregate(name, INT, law, templates=templates, at_position=at_position)
    return _aggregates.setdefault((name, templates), new)(span, *parameters)


def bodies_at(aggregate: SmtTerm, position: SmtTerm) -> list[SmtTerm]:
    """The bodies of an aggregate's application, at one position."""
    assert isinstance(aggregate.op, Aggregate)
    given = {_parameter(n, arg.sort): arg for n, arg in enumerate(aggregate.args[1:])}
    given[_POSITION] = position
    return [substitute(template, given) for template in aggregate.op.templates]


def _body(aggregate: SmtTerm) -> Body:
    return lambda position: bodies_at(aggregate, position)[0]


def first(span: SmtTerm, test: Body) -> SmtTerm:
    """The first position that passes the test, or the span if none does."""
    return _aggregate("first", span, [test], _first_law, _first_at)


def exists(span: SmtTerm, test: Body) -> SmtTerm:
    """Whether any position passes the test."""
    return first(span, test) < span


def _first_law(found: SmtTerm) -> SmtTerm:
    span = found.args[0]
    return (found >= 0) & (found < span).implies(_body(found)(found)) & _within(found, span)


def _within(found: SmtTerm, span: SmtTerm) -> SmtTerm:
    return (found <= span) | found.eq(0)


def _first_at(found: SmtTerm, position: SmtTerm) -> SmtTerm:
    return position.indexes(found).implies(~_body(found)(position))


def last(span: SmtTerm, test: Body) -> SmtTerm:
    """The last position that passes the test, or -1 if none does."""
    return _aggregate("last", span, [test], _last_law, _last_at)


def _last_law(found: SmtTerm) -> SmtTerm:
    passes = (found < found.args[0]) & _body(found)(found)
    return (found >= -1) & (found >= 0).implies(passes)


def _last_at(found: SmtTerm, position: SmtTerm) -> SmtTerm:
    is_later = (position > found) & (position < found.args[0])
    return is_later.implies(~_body(found)(position))


def total(span: SmtTerm, amount: Body) -> SmtTerm:
    """The exact sum of an integer amount over all the positions."""
    return _aggregate("total", span, [amount], _total_law, _total_at)


def _signs(result: SmtTerm) -> tuple[SmtTerm, SmtTerm]:
    """Whether no amount is negative, and whether none is positive."""
    span, amount = result.args[0], _body(result)
    return ~exists(span, lambda at: amount(at) < 0), ~exists(span, lambda at: amount(at) > 0)


def _total_law(result: SmtTerm) -> SmtTerm:
    """Bounds a sum by the signs of its amounts, and more tightly if it counts or filters."""
    span, amount = result.args[0], _body(result)
    none_negative, none_positive = _signs(result)
    sample = amount(_POSITION)
    counts = sample.op == "ite" and [arg.value for arg in sample.args[1:]] == [1, 0]
    bounded = TRUE
    if counts:
        misses = exists(span, lambda at: amount(at).eq(0))
        bounded = (span >= 0).implies(ite(misses, result < span, result.eq(span)))
    elif sample.op == "ite" and sample.args[2] is ZERO:  # It leaves some amounts out.
        whole = total(span, lambda at: substitute(sample.args[1], {_POSITION: at}))
        if isinstance(whole.op, Aggregate):
            bounded = _signs(whole)[0].implies(result <= whole)
    return none_negative.implies(result >= 0) & none_positive.implies(result <= 0) & bounded


def _total_at(result: SmtTerm, position: SmtTerm) -> SmtTerm:
    none_negative, none_positive = _signs(result)
    amount = _body(result)(position)
    bounds = none_negative.implies(result >= amount) & none_positive.implies(result <= amount)
    return position.indexes(result.args[0]).implies(bounds)


def least(span: SmtTerm, rank: Body) -> SmtTerm:
    """A position at which the rank is lowest."""
    return _aggregate("least", span, [rank], _least_law, _least_at)


def _least_law(found: SmtTerm) -> SmtTerm:
    return (found.args[0] > 0).implies(found.indexes(found.args[0]))


def _least_at(found: SmtTerm, position: SmtTerm) -> SmtTerm:
    rank = _body(found)
    return position.indexes(found.args[0]).implies(rank(found) <= rank(position))


def nth(span: SmtTerm, test: Body, number: SmtTerm) -> SmtTerm:
    """The position that passes the test and has exactly `number` passing positions before it."""
    return _aggregate("nth", span, [test, lambda _: number], _nth_law)


def _nth_law(found: SmtTerm) -> SmtTerm:
    span, (passes, number) = found.args[0], bodies_at(found, found)

    def count(end: SmtTerm) -> SmtTerm:
        return total(end, lambda at: ite(_body(found)(at), 1, 0))

    return number.indexes(count(span)).implies(
        found.indexes(span) & passes & count(found).eq(number)
    )


def sequence(span: SmtTerm, identity: Body) -> SmtTerm:
    """The identity of the array whose item at each position has the given identity."""
    return _aggregate("sequence", span, [identity])


def unrolled(aggregate: SmtTerm, count: int) -> SmtTerm:
    """Writes an aggregate out for its first `count` positions, for a search for examples.

    That is exact if the span is at most `count`. Beyond that, a sum is guessed to repeat its last
    amount.
    """
    assert isinstance(aggregate.op, Aggregate)
    span, positions = aggregate.args[0], [literal(at) for at in range(count)]
    if aggregate.op.name == "total":
        amounts = (ite(at < span, _body(aggregate)(at), 0) for at in positions)
        repeats = ite(span > count, (span - count) * _body(aggregate)(positions[-1]), 0)
        return aggregate.eq(sum(amounts, repeats))
    at_position = aggregate.op.at_position
    return all_of(at_position(aggregate, at) for at in positions) if at_position else TRUE
