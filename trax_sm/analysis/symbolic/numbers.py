"""The arithmetic operators: exact on integers, and known only by some bounds on doubles."""

from collections.abc import Callable
from fractions import Fraction

from trax_sm.analysis.logic.aggregates import least
from trax_sm.analysis.logic.terms import BOOL, INT, TRUE, SmtTerm, Symbol, all_of, ite, literal
from trax_sm.analysis.symbolic.arrays import FixedArray
from trax_sm.analysis.symbolic.comparisons import compare
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.values import FRACTION, INTEGER, NONE, Scalar, Value, choose, integer
from trax_sm.engine.numbers import MAX_DIGITS
from trax_sm.ir.values import MAX_INTEGER

_HALF = Fraction(1, 2)


def _double(
    name: str, law: Callable[..., SmtTerm], guess: Callable[..., SmtTerm]
) -> Callable[..., Evaluation]:
    """Makes an operation on doubles, whose result is unknown but for its `law`.

    `law` and `guess` each take the result and then the operands, all as reals.
    """

    def on_reals(rule: Callable[..., SmtTerm]) -> Callable[[SmtTerm], SmtTerm]:
        return lambda result: (
            Value(result).is_a(INTEGER, FRACTION) & rule(Value(result).real, *result.args)
        )

    result = Symbol(name, INT, on_reals(law), on_reals(guess))
    overflows = Symbol(f"{name} overflows", BOOL, guess=lambda overflow: ~overflow)

    def apply(*operands: Value) -> Evaluation:
        reals = [operand.real for operand in operands]
        return Evaluation(Value(result(*reals)), accident=overflows(*reals))

    return apply


def _magnitude(a: SmtTerm) -> SmtTerm:
    return ite(a < 0, -a, a)


def _is_near(result: SmtTerm, exact: SmtTerm, slack: Fraction = Fraction(0)) -> SmtTerm:
    """Whether a result is within rounding error of the exact one, however small the numbers."""
    return _magnitude(result - exact) <= (_magnitude(exact) + 1) * Fraction(1, 2**52) + slack


def _sum_law(result: SmtTerm, a: SmtTerm, b: SmtTerm) -> SmtTerm:
    """Rounding preserves order, so adding a positive number never gives less than the other."""
    return (
        (b >= 0).implies(result >= a)
        & (b <= 0).implies(result <= a)
        & (a >= 0).implies(result >= b)
        & (a <= 0).implies(result <= b)
        & (a + b > 0).eq(result > 0)
        & (a + b < 0).eq(result < 0)
        & _is_near(result, a + b)
    )


def _sign_law(result: SmtTerm, a: SmtTerm, b: SmtTerm) -> SmtTerm:
    """The sign of a product or a quotient. It may underflow, so 0 is always allowed."""
    same, opposite = (a >= 0).eq(b >= 0), (a >= 0).eq(b < 0)
    return same.implies(result >= 0) & opposite.implies(result <= 0)


def _product_law(result: SmtTerm, a: SmtTerm, b: SmtTerm) -> SmtTerm:
    """Only a known factor gives close bounds, since the solver is slow with two unknown ones."""
    shrinks = (
        b.between(-1, 1).implies(_magnitude(result) <= _magnitude(a)) for a, b in ((a, b), (b, a))
    )
    near = _is_near(result, a * b) if "literal" in (a.op, b.op) else TRUE
    return _sign_law(result, a, b) & all_of(shrinks) & near


def _quotient_law(result: SmtTerm, a: SmtTerm, b: SmtTerm) -> SmtTerm:
    near = _is_near(result, a * (1 / b.value)) if b.value else TRUE
    return _sign_law(result, a, b) & near


def _rounded_law(result: SmtTerm, a: SmtTerm, digits: SmtTerm) -> SmtTerm:
    step = Fraction(1, 10 ** int(digits.value)) if digits.value in range(MAX_DIGITS + 1) else 1
    near = _is_near(result, a, step * _HALF + Fraction(1, 2**52))
    return (a >= 0).implies(result >= 0) & (a <= 0).implies(result <= 0) & near


fadd = _double("fadd", _sum_law, lambda result, a, b: result.eq(a + b))
fmul = _double("fmul", _product_law, lambda result, a, b: result.eq(a * b))
_div = _double("div", _quotient_law, lambda result, a, b: b.eq(0) | a.eq(result * b))
_floor_div = _double("floorDiv", lambda *_: TRUE, lambda *_: TRUE)
_mod = _double("mod", lambda *_: TRUE, lambda *_: TRUE)
_round_to = _double("roundTo", _rounded_law, lambda result, a, _: result.eq(a))


def _fsum_guess(result: SmtTerm) -> SmtTerm:
    _, length, *front = result.args
    return (length <= len(front)).implies(Value(result).real.eq(sum(front[1:], front[0])))


_FSUM = Symbol("fsum", INT, lambda result: Value(result).is_a(INTEGER, FRACTION), _fsum_guess)
_FSUM_OVERFLOWS = Symbol("fsum overflows", BOOL, guess=lambda overflow: ~overflow)


def _round_law(result: SmtTerm) -> SmtTerm:
    error = result - result.args[0]
    tie = error.eq(_HALF) | error.eq(-_HALF)
    return error.between(-_HALF, _HALF) & tie.implies((result % 2).eq(0))


_ROUND = Symbol("round", INT, _round_law)


def exact(whole: SmtTerm) -> Evaluation:
    """An integer result, which is an accident if it is outside the safe range."""
    return Evaluation(integer(whole), accident=~whole.between(-MAX_INTEGER, MAX_INTEGER))


def negated(a: Value) -> Value:
    return Scalar(ite(a.is_a(FRACTION), FRACTION, INTEGER), -a.whole, -a.fraction)


def absolute(a: Value) -> Value:
    return choose(compare(a, integer(0), SmtTerm.__lt__), negated(a), negated(negated(a)))


def _is_zero(a: Value) -> SmtTerm:
    return compare(a, integer(0), SmtTerm.eq)


def divide(a: Value, b: Value) -> Evaluation:
    quotient = _div(a, b)
    return Evaluation(quotient.value, _is_zero(b), quotient.accident)


def _floor_quotient(a: Value, b: Value) -> SmtTerm:
    return ite(b.whole > 0, a.whole // b.whole, -a.whole // -b.whole)


def _floored(a: Value, b: Value, whole: SmtTerm, inexact: Evaluation) -> Evaluation:
    """A result of `//` or `%`: `whole` for two integers, and otherwise `inexact`."""
    fractional = a.is_a(FRACTION) | b.is_a(FRACTION)
    value = choose(fractional, inexact.value, integer(whole))
    return Evaluation(value, _is_zero(b), fractional & inexact.accident)


def floor_divide(a: Value, b: Value) -> Evaluation:
    return _floored(a, b, _floor_quotient(a, b), _floor_div(a, b))


def modulo(a: Value, b: Value) -> Evaluation:
    return _floored(a, b, a.whole - _floor_quotient(a, b) * b.whole, _mod(a, b))


def round_whole(a: Value) -> Evaluation:
    return exact(ite(a.is_a(FRACTION), _ROUND(a.fraction), a.whole))


def round_to(a: Value, digits: Value) -> Evaluation:
    rounded = _round_to(a, digits)
    return Evaluation(rounded.value, ~digits.whole.between(0, MAX_DIGITS), rounded.accident)


def fsum(items: Value) -> Evaluation:
    """An unknown sum of doubles. If all the items have one sign, the sum has that sign too."""
    front = (ite(items.length > at, items.at(literal(at)).real, 0) for at in range(3))
    unknown = Value(_FSUM(items.identity, items.length, *front))
    size = absolute(unknown)
    none_negative = items.every(lambda item: item.real >= 0)
    none_positive = items.every(lambda item: item.real <= 0)
    value = choose(
        none_negative,
        choose(none_positive, integer(0), size),
        choose(none_positive, negated(size), unknown),
    )
    return Evaluation(value, accident=_FSUM_OVERFLOWS(items.identity))


def extreme(items: Value, sign: int) -> Evaluation:
    """The least item if `sign` is 1, and the greatest if it is -1. An empty list is a mistake."""
    if isinstance(items, FixedArray) and len(items.items) <= 2:
        a, b = (items.items[0], items.items[-1]) if items.items else (NONE, NONE)
        found = choose(compare(a, b, SmtTerm.__le__ if sign > 0 else SmtTerm.__ge__), a, b)
    else:
        found = items.at(least(items.length, lambda at: items.at(at).real * sign))
    return Evaluation(found, items.length.eq(0))
