"""Equality and order between symbolic values."""

from collections.abc import Callable

from trax_sm.analysis.logic.terms import (
    BOOL,
    FALSE,
    TRUE,
    SmtTerm,
    Symbol,
    all_of,
    any_of,
    ite,
    literal,
)
from trax_sm.analysis.symbolic.arrays import FixedArray
from trax_sm.analysis.symbolic.objects import FixedObject
from trax_sm.analysis.symbolic.values import (
    ARRAY,
    BOOLEAN,
    FRACTION,
    INTEGER,
    NULL,
    OBJECT,
    RECORD,
    TEXT,
    ConditionalValue,
    Value,
)


def _alike_law(alike: SmtTerm) -> SmtTerm:
    a, b = alike.args
    same_length = Value(a).length.eq(Value(b).length)
    return a.eq(b).implies(alike) & alike.implies(same_length) & alike.eq(_ALIKE(b, a))


# Whether two containers are equal. Their identities may still differ, since [true] equals [1].
_ALIKE = Symbol("alike", BOOL, _alike_law, lambda alike: alike.eq(alike.args[0].eq(alike.args[1])))


def equal(a: Value, b: Value) -> SmtTerm:
    """Whether two values are equal, as the operator `eq` has it."""
    if a is b:
        return TRUE
    for one, other in ((a, b), (b, a)):
        if isinstance(one, ConditionalValue):
            return ite(one.condition, equal(one.then, other), equal(one.otherwise, other))
        if isinstance(one, FixedArray | FixedObject):
            return _has_parts_of(one, other)
    cases = [a.is_a(NULL) & b.is_a(NULL)]
    numeric = (BOOLEAN, INTEGER, FRACTION)
    if (both := a.is_a(*numeric) & b.is_a(*numeric)) is not FALSE:
        cases.append(both & compare(a, b, SmtTerm.eq))
    if (both := any_of(a.is_a(kind) & b.is_a(kind) for kind in (TEXT, RECORD))) is not FALSE:
        cases.append(both & a.identity.eq(b.identity))
    if (both := any_of(a.is_a(kind) & b.is_a(kind) for kind in (ARRAY, OBJECT))) is not FALSE:
        cases.append(both & a.length.eq(b.length) & _ALIKE(a.identity, b.identity))
    return any_of(cases)


def _has_parts_of(known: FixedArray | FixedObject, other: Value) -> SmtTerm:
    """Whether `other` equals a container whose parts are known, compared part by part."""
    shape = other.kind.eq(known.kind) & other.length.eq(known.length)
    if shape is FALSE:
        return FALSE
    if isinstance(known, FixedArray):
        parts = [equal(item, other.at(literal(at))) for at, item in enumerate(known.items)]
    else:
        parts = [other.has(k) & equal(item, other.lookup(k)) for k, item in known.entries.items()]
    return shape & all_of(parts)


def compare(a: Value, b: Value, relation: Callable[[SmtTerm, SmtTerm], SmtTerm]) -> SmtTerm:
    """Applies a relation, such as `<`, to two numbers or two dates.

    They are compared as integers unless one is a FRACTION, since the solver is faster with
    integers.
    """
    fractional = a.is_a(FRACTION) | b.is_a(FRACTION)
    return ite(fractional, relation(a.real, b.real), relation(a.whole, b.whole))
