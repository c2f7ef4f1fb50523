"""The terms that formulas are made of, over booleans, integers and reals.

Terms are interned: two that are built alike are one object, so `is` compares them. Constants are
folded as a term is built, which answers many questions with no solver.
"""

import operator
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from itertools import repeat
from typing import Any, TypeAlias
from weakref import WeakValueDictionary


class Sort(Enum):
    """The type of a term."""

    BOOL = "boolean"
    INT = "integer"
    REAL = "real"


BOOL, INT, REAL = Sort

Operand: TypeAlias = "SmtTerm | bool | int | Fraction | str"


class SmtTerm:
    """A formula or a number, as an operator applied to arguments. It never changes.

    Combine terms with `& | ~ + - * < <= > >=`, `.eq` and `.implies`. Python's own `==` compares the
    objects, and using a term in an `if` raises TypeError.
    """

    __slots__ = ("__weakref__", "args", "op", "sort", "value")
    op: "str | Symbol"
    args: tuple["SmtTerm", ...]
    sort: Sort
    value: Any  # None unless this is a literal.

    def __bool__(self) -> bool:
        raise TypeError("A term is not yet true or false. Use & | ~, or ask the solver.")

    def __repr__(self) -> str:
        if self.op == "literal":
            return repr(self.value)
        name = self.op if isinstance(self.op, str) else self.op.name
        return f"{name}({', '.join(map(repr, self.args))})"

    def __and__(self, other: "SmtTerm") -> "SmtTerm":
        return all_of([self, other])

    def __or__(self, other: "SmtTerm") -> "SmtTerm":
        return any_of([self, other])

    def __invert__(self) -> "SmtTerm":
        if self.op == "literal":
            return literal(not self.value)
        return self.args[0] if self.op == "not" else _intern("not", (self,), BOOL)

    def implies(self, other: "SmtTerm") -> "SmtTerm":
        return ~self | other

    def eq(self, other: Operand) -> "SmtTerm":
        return _binary("eq", self, other)

    def __le__(self, other: Operand) -> "SmtTerm":
        return _binary("le", self, other)

    def __ge__(self, other: Operand) -> "SmtTerm":
        return _binary("le", other, self)

    def __lt__(self, other: Operand) -> "SmtTerm":
        return ~(self >= other)

    def __gt__(self, other: Operand) -> "SmtTerm":
        return ~(self <= other)

    def between(self, low: Operand, high: Operand) -> "SmtTerm":
        """Whether this is from `low` to `high`, both included."""
        return (self >= low) & (self <= high)

    def indexes(self, length: "SmtTerm") -> "SmtTerm":
        """Whether this is a position in a list of that length, counting from 0."""
        return (self >= 0) & (self < length)

    def __add__(self, other: Operand) -> "SmtTerm":
        return _binary("add", self, other)

    def __sub__(self, other: Operand) -> "SmtTerm":
        return self + -literal(other)

    def __neg__(self) -> "SmtTerm":
        return self * -1

    def __mul__(self, other: Operand) -> "SmtTerm":
        return _binary("mul", self, other)

    def __floordiv__(self, positive: Operand) -> "SmtTerm":
        return _binary("div", self, positive)

    def __mod__(self, positive: Operand) -> "SmtTerm":
        return self - self // positive * positive


@dataclass(frozen=True, eq=False)
class Symbol:
    """An unknown function, or with no arguments an unknown constant. Call it to get a term.

    Each instance is a different function, whatever its name. The solver knows only that equal
    arguments give equal results, and what these optional fields say:

    - `law` takes an application, and gives a formula that is always true of it.
    - `guess` gives a formula that is roughly true. Only a search for examples assumes it.
    - `compute` gives the exact result when the argument is a known text.
    - `texts` gives some texts that are worth trying as the argument in an example.
    """

    name: str
    sort: Sort
    law: Callable[[SmtTerm], SmtTerm] | None = None
    guess: Callable[[SmtTerm], SmtTerm] | None = None
    compute: Callable[[str], Operand] | None = None
    texts: Callable[[], Iterable[str]] = tuple

    def __call__(self, *args: Operand) -> SmtTerm:
        terms = tuple(map(literal, args))
        if self.compute and isinstance(terms[0].value, str):
            return literal(self.compute(terms[0].value))
        return self.unfolded(*terms)

    def unfolded(self, *args: SmtTerm) -> SmtTerm:
        """The application as a term, even if `compute` could work out its result."""
        return _intern(self, args, self.sort)


_terms: WeakValueDictionary[object, SmtTerm] = WeakValueDictionary()
_SORTS: dict[type, Sort] = {bool: BOOL, int: INT, str: INT, Fraction: REAL}
_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq,
    "le": operator.le,
    "add": operator.add,
    "mul": operator.mul,
    "div": lambda a, b: a // (b or 1),
}


class TooLargeError(Exception):
    """More terms were built than `bounded` allows."""


MOST_TERMS = 1_000_000  # Checking the whole loan machine builds about a seventh of this.

_allowance: ContextVar[Iterator[bool]] = ContextVar("allowance")
_UNLIMITED = repeat(True)


@contextmanager
def bounded() -> Iterator[None]:
    """Raises TooLargeError from the block once it has built `MOST_TERMS` terms.

    The solver's limit bounds only its own work. This bounds the work of writing formulas for it.
    """
    token = _allowance.set(repeat(True, MOST_TERMS))
    try:
        yield
    finally:
        _allowance.reset(token)


def _intern(
    op: str | Symbol, args: tuple[SmtTerm, ...], sort: Sort, value: object = None
) -> SmtTerm:
    if not next(_allowance.get(_UNLIMITED), False):
        raise TooLargeError
    key = (op, args, sort, value)
    term = _terms.get(key)
    if term is None:
        term = SmtTerm()
        term.op, term.args, term.sort, term.value = key
        _terms[key] = term
    return term


def literal(value: Operand) -> SmtTerm:
    """A constant as a term. A text becomes its identity: an integer that no other text has."""
    return (
        value if isinstance(value, SmtTerm) else _intern("literal", (), _SORTS[type(value)], value)
    )


TRUE, FALSE, ZERO, ONE = map(literal, (True, False, 0, 1))


def as_real(term: SmtTerm) -> SmtTerm:
    """A number as a term of the sort REAL."""
    if term.sort is REAL:
        return term
    return literal(Fraction(term.value)) if term.op == "literal" else _intern("real", (term,), REAL)


def _alike(left: Operand, right: Operand) -> tuple[SmtTerm, SmtTerm]:
    """Both operands as terms of one sort. An integer beside a real becomes a real."""
    a, b = literal(left), literal(right)
    return (a, b) if a.sort is b.sort else (as_real(a), as_real(b))


def _is_choice_of_literals(term: SmtTerm) -> bool:
    return term.op == "ite" and term.args[1].op == term.args[2].op == "literal"


def _binary(op: str, left: Operand, right: Operand) -> SmtTerm:
    a, b = _alike(left, right)
    if a.op == b.op == "literal":
        return literal(_FOLDS[op](a.value, b.value))
    if op in ("eq", "le"):
        if _is_choice_of_literals(a) and b.op == "literal":
            return ite(a.args[0], *(_binary(op, each, b) for each in a.args[1:]))
        if _is_choice_of_literals(b) and a.op == "literal":
            return ite(b.args[0], *(_binary(op, a, each) for each in b.args[1:]))
        return TRUE if a is b else _intern(op, (a, b), BOOL)
    if op in ("add", "mul"):
        neutral = 0 if op == "add" else 1
        if neutral in (a.value, b.value):
            return b if a.value == neutral else a
    return _intern(op, (a, b), a.sort)


def _connect(op: str, terms: Iterable[SmtTerm], neutral: SmtTerm, decisive: SmtTerm) -> SmtTerm:
    """Builds `and` or `or`. It drops `neutral` parts, and is `decisive` if any part is."""
    parts = dict.fromkeys(term for term in terms if term is not neutral)
    if decisive in parts or any(part.op == "not" and part.args[0] in parts for part in parts):
        return decisive
    return _intern(op, tuple(parts), BOOL) if len(parts) > 1 else next(iter(parts), neutral)


def all_of(terms: Iterable[SmtTerm]) -> SmtTerm:
    return _connect("and", terms, TRUE, FALSE)


def any_of(terms: Iterable[SmtTerm]) -> SmtTerm:
    return _connect("or", terms, FALSE, TRUE)


def ite(condition: SmtTerm, then: Operand, otherwise: Operand) -> SmtTerm:
    """If-then-else: `then` where the condition holds, and `otherwise` where it does not."""
    a, b = _alike(then, otherwise)
    if condition.op == "literal" or a is b:
        return a if condition.value else b
    if a.sort is BOOL and "literal" in (a.op, b.op):
        return (condition & a) | (~condition & b)
    if a.op == "ite" and a.args[2] is b:
        return ite(condition & a.args[0], a.args[1], b)
    return _intern("ite", (condition, a, b), a.sort)


def subterms(roots: Iterable[SmtTerm], done: Container[SmtTerm] = ()) -> Iterator[SmtTerm]:
    """Yields each term under the roots once, after its arguments. It skips those in `done`."""
    seen: set[SmtTerm] = set()
    stack = [(root, False) for root in roots][::-1]
    while stack:
        term, opened = stack.pop()
        if opened:
            yield term
        elif term not in seen and term not in done:
            seen.add(term)
            stack.append((term, True))
            stack.extend((arg, False) for arg in term.args[::-1])


def substitute(term: SmtTerm, replacements: Mapping[SmtTerm, SmtTerm]) -> SmtTerm:
    """The term with each key of `replacements` replaced by its value, at any depth."""
    result = dict(replacements)
    for inner in subterms([term], result):
        result[inner] = rebuilt(inner, [result[arg] for arg in inner.args])
    return result[term]


def rebuilt(term: SmtTerm, args: list[SmtTerm]) -> SmtTerm:
    """The term's operator applied to other arguments."""
    match term.op:
        case "literal":
            return term
        case Symbol() as symbol:
            return symbol(*args)
        case "and":
            return all_of(args)
        case "or":
            return any_of(args)
        case "not":
            return ~args[0]
        case "ite":
            return ite(*args)
        case "real":
            return as_real(*args)
        case op:
            return _binary(op, *args)
