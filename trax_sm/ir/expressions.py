"""The expression grammar: which operators exist, and how to walk an expression.

An expression is a JSON scalar, which stands for itself, or `[operator, *operands]`.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import Any, TypeAlias

from trax_sm.ir.values import Path

Expression: TypeAlias = Any

MAX_EXPRESSION_DEPTH = 100
EDGE_VARIABLES = ("context", "input", "now")


class Operand(Enum):
    """What may stand in one position of an operator. The values are used in error messages."""

    VALUE = "an expression"
    BODY = "an expression that sees the name"
    NAME = "a string"
    DATA = "any JSON value"
    FIELDS = "an object of expressions"


VALUE, BODY, NAME, DATA, FIELDS = Operand

_UNARY = (VALUE,)
_BINARY = (VALUE, VALUE)
_BINDER = (NAME, VALUE, BODY)

# Variadic operators take any number of expressions, from this many up.
VARIADIC = {"and": 2, "or": 2, "concat": 2, "list": 0}

# Nested uses of one of these mean the same as one use with all of the operands.
ASSOCIATIVE = ("and", "or", "concat")

SIGNATURES: dict[str, tuple[Operand, ...]] = {
    "const": (DATA,),
    "var": (NAME,),
    "get": (VALUE, NAME),
    "object": (FIELDS,),
    "if": (VALUE, VALUE, VALUE),
    "replace": (VALUE, VALUE, VALUE, VALUE),
    **dict.fromkeys(("slice", "split", "makeDate"), (VALUE, VALUE, VALUE)),
    **dict.fromkeys(("isType", "dateIn"), (VALUE, NAME)),
    **dict.fromkeys(("customGuard", "customReducer"), (NAME, VALUE, VALUE)),
    **dict.fromkeys(("let", "map", "filter", "any", "all"), _BINDER),
    **dict.fromkeys(("eq", "ne", "lt", "le", "gt", "ge"), _BINARY),
    **dict.fromkeys(("add", "sub", "mul", "fadd", "fsub", "fmul"), _BINARY),
    **dict.fromkeys(("div", "floorDiv", "mod", "roundTo"), _BINARY),
    **dict.fromkeys(("not", "neg", "abs", "round", "sum", "fsum", "min", "max"), _UNARY),
    **dict.fromkeys(("index", "contains", "step", "merge", "startsWith", "endsWith"), _BINARY),
    **dict.fromkeys(("len", "flatten", "enumerate", "entries", "fromEntries", "sorted"), _UNARY),
    **dict.fromkeys(("strip", "lower", "upper", "decimal", "utf16Length", "uuid"), _UNARY),
    "join": _BINARY,
    **dict.fromkeys(("year", "month", "day", "dateOf", "instant", "sinceMidnight"), _UNARY),
    **dict.fromkeys(("addDays", "addSeconds", "addMonths", "daysBetween", "yearsBetween"), _BINARY),
}

OPERATORS = frozenset(SIGNATURES) | frozenset(VARIADIC)


def signature(node: list[Any]) -> tuple[Operand, ...]:
    """The kind of each operand of this node."""
    if node[0] == "call":  # It stands only in a document that is not yet expanded.
        return (NAME, *(VALUE,) * (len(node) - 2))
    return SIGNATURES.get(node[0]) or (VALUE,) * (len(node) - 1)


def children(node: Expression) -> Iterator[tuple[Path, Expression, str | None]]:
    """Each expression directly inside `node`: its path, itself, and the name bound for it."""
    if not isinstance(node, list):
        return
    for position, kind in enumerate(signature(node), 1):
        if kind is FIELDS:
            for key, field in node[position].items():
                yield (position, key), field, None
        elif kind in (VALUE, BODY):
            yield (position,), node[position], node[1] if kind is BODY else None


def rebuild(node: Expression, change: Callable[[Expression, str | None], Expression]) -> Expression:
    """A copy of `node` with `change(child, bound name)` in place of each child."""
    if not isinstance(node, list):
        return node
    copy = list(node)
    for position, kind in enumerate(signature(node), 1):
        if kind is FIELDS:
            copy[position] = {key: change(field, None) for key, field in node[position].items()}
        elif kind in (VALUE, BODY):
            copy[position] = change(node[position], node[1] if kind is BODY else None)
    return copy


def walk(node: Expression) -> Iterator[list[Any]]:
    """Every operator node in `node`, outermost first."""
    if isinstance(node, list):
        yield node
        for _, child, _ in children(node):
            yield from walk(child)


def free_variables(node: Expression) -> set[str]:
    """The variables that an expression reads and does not itself bind."""
    if isinstance(node, list) and node[0] == "var":
        return {node[1]}
    return {name for _, child, bound in children(node) for name in free_variables(child) - {bound}}


def fields_read(node: Expression, variable: str) -> set[str] | None:
    """The fields that an expression reads from a variable, or None if it uses the whole value."""
    match node:
        case ["get", ["var", name], field] if name == variable:
            return {field}
        case ["var", name] if name == variable:
            return None
    fields: set[str] = set()
    for _, child, bound in children(node):
        inner = set() if bound == variable else fields_read(child, variable)
        if inner is None:
            return None
        fields |= inner
    return fields


def nameless(node: Expression, outer: Sequence[str] = ()) -> Expression:
    """The expression with numbers in place of its local names, so that a rename changes nothing.

    `outer` lists the local names that are already bound, from the outermost.
    """
    if not isinstance(node, list):
        return node
    if node[0] == "var":
        levels = [level for level, name in enumerate(outer) if name == node[1]]
        return ["var", levels[-1] if levels else node[1]]
    copy = rebuild(
        node, lambda child, bound: nameless(child, outer if bound is None else [*outer, bound])
    )
    if BODY in signature(node):
        copy[1] = len(outer)
    return copy
