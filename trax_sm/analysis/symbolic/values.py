"""Symbolic JSON values, which answer each question that an operator may ask with a term.

Every value has an *identity*, which is an integer: values with one identity are the same value. A
plain `Value` knows only its identity, so its kind, its length and its items are unknown functions
of that. Subclasses know more, and give exact answers where they can.

A question that does not suit the value's kind, such as the length of a number, has an answer that
means nothing. A well-typed expression never relies on one.
"""

from collections.abc import Callable, Sequence
from datetime import date
from fractions import Fraction
from functools import cache, cached_property
from operator import methodcaller
from typing import Any, TypeAlias, cast

from trax_sm.analysis.logic.aggregates import exists, total
from trax_sm.analysis.logic.terms import (
    BOOL,
    INT,
    REAL,
    TRUE,
    ZERO,
    Operand,
    SmtTerm,
    Symbol,
    any_of,
    as_real,
    ite,
    literal,
)
from trax_sm.engine.dates import instant, is_date, is_date_time
from trax_sm.ir.values import MAX_INTEGER

# The kinds of value. A FRACTION is any number but a safe integer, so also a whole one past 2^53.
NULL, BOOLEAN, INTEGER, FRACTION, TEXT, ARRAY, OBJECT, RECORD = range(8)

KINDS_OF_TYPE = {
    "null": (NULL,),
    "boolean": (BOOLEAN,),
    "integer": (INTEGER,),
    "number": (INTEGER, FRACTION),
    "string": (TEXT,),
    "array": (ARRAY,),
    "object": (OBJECT,),
}

Measure: TypeAlias = Callable[["Value"], SmtTerm]


def _day_number(text: str) -> int:
    return date.fromisoformat(text[:10]).toordinal() if is_date(text[:10]) else 0


def _whole_law(whole: SmtTerm) -> SmtTerm:
    kind = _KIND(*whole.args)
    return whole.between(-MAX_INTEGER, MAX_INTEGER) & kind.eq(BOOLEAN).implies(whole.between(0, 1))


def _key_law(key: SmtTerm) -> SmtTerm:
    owner, position = key.args
    return position.indexes(_LENGTH(owner)).implies(_HAS(owner, key) & _KIND(key).eq(TEXT))


def _has_listed_law(listed: SmtTerm) -> SmtTerm:
    owner, key = listed.args
    position = _POSITION_OF(owner, key)
    among_keys = position.indexes(_LENGTH(owner)) & _KEY(owner, position).eq(key)
    return listed.eq(_HAS(owner, key)) & listed.implies(among_keys)


def _length_law(length: SmtTerm) -> SmtTerm:
    (owner,) = length.args
    return (length >= 0) & (length.eq(0) & _KIND(owner).eq(TEXT)).implies(owner.eq(""))


_KIND = Symbol("kind", INT, lambda kind: kind.between(NULL, RECORD), compute=lambda _: TEXT)
_WHOLE = Symbol("whole", INT, _whole_law, compute=_day_number)
_FRACTION = Symbol("fraction", REAL)
_INSTANT = Symbol("instant", INT, compute=lambda text: instant(text) if is_date_time(text) else 0)
_LENGTH = Symbol("length", INT, _length_law, compute=len)
_ITEM = Symbol("item", INT)
_FIELD = Symbol("field", INT)
_HAS = Symbol("has", BOOL)
_HAS_LISTED = Symbol("listed", BOOL, _has_listed_law)
_KEY = Symbol("key", INT, _key_law)
_POSITION_OF = Symbol("position of", INT)
_SCALAR = Symbol("scalar", INT)


class Value:
    """Any JSON value with this identity. Nothing else is known of it."""

    def __init__(self, identity: SmtTerm) -> None:
        self.identity = identity

    @cached_property
    def identity(self) -> SmtTerm:
        """A subclass overrides this to work the identity out only if it is asked for."""
        raise NotImplementedError

    @cached_property
    def kind(self) -> SmtTerm:
        """One of NULL, BOOLEAN, INTEGER and the other kinds."""
        return _KIND(self.identity)

    @cached_property
    def whole(self) -> SmtTerm:
        """An integer's value, 0 or 1 for a boolean, or the day number of a date or date-time."""
        return _WHOLE(self.identity)

    @cached_property
    def fraction(self) -> SmtTerm:
        """The value of a FRACTION."""
        return _FRACTION(self.identity)

    @cached_property
    def instant(self) -> SmtTerm:
        """A date-time's microseconds since 1970."""
        return _INSTANT(self.identity)

    @cached_property
    def length(self) -> SmtTerm:
        """The length of a text or an array, or the number of an object's keys."""
        return _LENGTH(self.identity)

    @cached_property
    def truth(self) -> SmtTerm:
        """Whether a boolean is true."""
        return self.whole.eq(1)

    @property
    def real(self) -> SmtTerm:
        """A number of either kind, as a real."""
        return ite(self.is_a(FRACTION), self.fraction, as_real(self.whole))

    def is_a(self, *kinds: int) -> SmtTerm:
        return any_of(self.kind.eq(kind) for kind in kinds)

    def at(self, position: SmtTerm) -> "Value":
        """An array's item, at a position from 0 to below its length."""
        return Value(_ITEM(self.identity, position))

    def end(self, which: int) -> "Value":
        """An array's first item if `which` is 0, and its last if `which` is -1."""
        return self.at(self.length - 1 if which else ZERO)

    def some(self, test: Measure) -> SmtTerm:
        """Whether any of an array's items passes the test."""
        return exists(self.length, lambda position: test(self.at(position)))

    def every(self, test: Measure) -> SmtTerm:
        """Whether all of an array's items pass the test."""
        return ~self.some(lambda item: ~test(item))

    def total(self, amount: Measure) -> SmtTerm:
        """The sum of an integer amount over an array's items."""
        return total(self.length, lambda position: amount(self.at(position)))

    def field(self, name: str) -> "Value":
        """An object's or a record's value for a known name."""
        return self.lookup(literal(name))

    def lookup(self, key: SmtTerm) -> "Value":
        """An object's value for the key that has this identity."""
        return Value(_FIELD(self.identity, key))

    def has(self, key: SmtTerm) -> SmtTerm:
        """Whether an object has the key with this identity."""
        return _HAS(self.identity, key)

    def has_listed(self, key: SmtTerm) -> SmtTerm:
        """The same as `has`, but it also gives the key a position among the object's keys.

        That lets the solver apply what `some_entry` says to this key, at the cost of more terms.
        """
        return _HAS_LISTED(self.identity, key)

    def key(self, position: SmtTerm) -> SmtTerm:
        """The identity of an object's key at this position, in wire order."""
        return _KEY(self.identity, position)

    def some_entry(self, test: Callable[[SmtTerm, "Value"], SmtTerm]) -> SmtTerm:
        """Whether any of an object's keys, with its value, passes the test."""
        return exists(self.length, lambda at: test(self.key(at), self.lookup(self.key(at))))


class Scalar(Value):
    """Null, a boolean or a number, whose kind and value are given as terms."""

    def __init__(self, kind: Operand, whole: Operand = 0, fraction: Operand = 0) -> None:
        self.kind, self.whole = literal(kind), literal(whole)
        self.fraction = as_real(literal(fraction))
        self.length = ZERO

    @cached_property
    def identity(self) -> SmtTerm:
        return _SCALAR(self.kind, self.real)


NONE = Scalar(NULL)


def boolean(truth: SmtTerm) -> Value:
    value = Scalar(BOOLEAN, ite(truth, 1, 0))
    value.truth = truth
    return value


def integer(whole: Operand) -> Value:
    return Scalar(INTEGER, whole)


def number(constant: float) -> Value:
    """A known number, as an INTEGER if it is a safe integer and otherwise as a FRACTION."""
    if constant == int(constant) and abs(constant) <= MAX_INTEGER:
        return integer(int(constant))
    return Scalar(FRACTION, 0, Fraction(constant))


def of_kind(kind: int, identity: SmtTerm) -> Value:
    """A value of which only the identity and the kind are known."""
    value = Value(identity)
    value.kind = literal(kind)
    return value


class RecordValue(Value):
    """A record of a commit system. It equals only itself, and `read` gives its fields by name."""

    def __init__(self, identity: SmtTerm, read: Callable[[str], Value]) -> None:
        self.identity, self.kind, self._read = identity, literal(RECORD), read

    def field(self, name: str) -> Value:
        return self._read(name)


class ConditionalValue(Value):
    """One of two values, according to a condition. Make it with `choose`.

    It puts each question to both values, and joins their answers with an if-then-else.
    """

    def __init__(self, condition: SmtTerm, then: Value, otherwise: Value) -> None:
        self.condition, self.then, self.otherwise = condition, then, otherwise
        # Answers are remembered. Both sides may be built on one earlier conditional value, so the
        # work would otherwise double at each `if`.
        self._answers: dict[object, Any] = {}

    def _measure(self, of: Measure) -> SmtTerm:
        return ite(self.condition, of(self.then), of(self.otherwise))

    def _ask(self, question: str, *arguments: object) -> SmtTerm:
        if (key := (question, arguments)) not in self._answers:
            self._answers[key] = self._measure(methodcaller(question, *arguments))
        return cast(SmtTerm, self._answers[key])

    def _part(self, question: str, argument: object) -> Value:
        if (key := (question, argument)) not in self._answers:
            # No well-typed expression reads a part of null, so a side that is null is left out.
            sides = [side for side in (self.then, self.otherwise) if side is not NONE]
            parts = [getattr(side, question)(argument) for side in sides]
            self._answers[key] = choose(self.condition, parts[0], parts[-1])
        return cast(Value, self._answers[key])

    identity = cached_property(lambda self: self._measure(lambda value: value.identity))
    kind = cached_property(lambda self: self._measure(lambda value: value.kind))
    whole = cached_property(lambda self: self._measure(lambda value: value.whole))
    fraction = cached_property(lambda self: self._measure(lambda value: value.fraction))
    instant = cached_property(lambda self: self._measure(lambda value: value.instant))
    length = cached_property(lambda self: self._measure(lambda value: value.length))
    truth = cached_property(lambda self: self._measure(lambda value: value.truth))

    def is_a(self, *kinds: int) -> SmtTerm:
        return self._ask("is_a", *kinds)

    def at(self, position: SmtTerm) -> Value:
        return self._part("at", position)

    def end(self, which: int) -> Value:
        return self._part("end", which)

    def some(self, test: Measure) -> SmtTerm:
        return self._ask("some", test)

    def total(self, amount: Measure) -> SmtTerm:
        return self._ask("total", amount)

    def field(self, name: str) -> Value:
        return self._part("field", name)

    def lookup(self, key: SmtTerm) -> Value:
        return self._part("lookup", key)

    def has(self, key: SmtTerm) -> SmtTerm:
        return self._ask("has", key)

    def has_listed(self, key: SmtTerm) -> SmtTerm:
        return self._ask("has_listed", key)

    def key(self, position: SmtTerm) -> SmtTerm:
        return self._ask("key", position)

    def some_entry(self, test: Callable[[SmtTerm, Value], SmtTerm]) -> SmtTerm:
        return self._ask("some_entry", test)


def choose(condition: SmtTerm, then: Value, otherwise: Value) -> Value:
    """`then` where the condition holds, and `otherwise` where it does not."""
    if condition.op == "literal" or then is otherwise:
        return then if condition is TRUE else otherwise
    return ConditionalValue(condition, then, otherwise)


def select(options: Sequence[tuple[SmtTerm, Value]]) -> Value:
    """The first value whose condition holds, assuming that one does.

    The options are split in halves, so that a long list does not nest deeply.
    """
    if len(options) < 2:
        return options[0][1] if options else NONE
    front, back = options[: len(options) // 2], options[len(options) // 2 :]
    return choose(any_of(condition for condition, _ in front), select(front), select(back))


@cache
def _constructor(name: str, arity: int) -> Symbol:
    return Symbol(name, INT)


def built(name: str, *parts: SmtTerm) -> SmtTerm:
    """The identity of the result of the operation `name` on values with these identities.

    All that is known of it is that equal operands give equal results.
    """
    return _constructor(name, len(parts))(*parts)


def text(identity: SmtTerm) -> Value:
    """The text with this identity."""
    return of_kind(TEXT, identity)


def length_of(identity: SmtTerm) -> SmtTerm:
    """The length of the value with this identity."""
    return Value(identity).length
