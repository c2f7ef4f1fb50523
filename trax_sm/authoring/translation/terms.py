"""What a piece of Python translates to, and small helpers that build and inspect expressions."""

from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeGuard

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import ModelField
from trax_sm.ir.expressions import Expression, walk
from trax_sm.ir.values import Json

_MAY_FAIL = {"index", "step", "div", "floorDiv", "mod", "min", "max", "split"}
_MAY_FAIL |= {"makeDate", "addDays", "addSeconds", "addMonths"}


@dataclass(frozen=True)
class Term:
    """An expression of the IR, with its static type."""

    expression: Expression
    type: t.Type
    untested: t.Type | None = None  # Its type before tests narrowed it, if any did.
    source: ModelField | None = None  # Set if the expression only reads this field.


@dataclass(frozen=True)
class Static:
    """A Python object from outside the function: a constant, a class, a module, a helper."""

    value: Any


Value: TypeAlias = Term | Static


class CommitRecord(Protocol):
    """A stored record of a commit system. It is compared by its id, and is not JSON data."""

    __identity__: str

    def __term__(self) -> Term:
        """The term for this record, where a function names it as a constant."""


def is_record(value: object) -> TypeGuard[CommitRecord]:
    return hasattr(type(value), "__term__")


def variable(name: str, type_: t.Type) -> Term:
    return Term(["var", name], type_)


def literal(value: Json) -> Expression:
    """The expression for a JSON constant. A list or a dict needs `const` around it."""
    return ["const", value] if isinstance(value, list | dict) else value


def root_of(expression: Expression) -> str | None:
    """The variable that a plain path of fields starts from, if the expression is one."""
    match expression:
        case ["get", owner, _]:
            return root_of(owner)
        case ["var", str(name)]:
            return name
    return None


def is_simple(expression: Expression) -> bool:
    """Whether an expression is cheap to repeat and cannot fail."""
    return not isinstance(expression, list) or root_of(expression) is not None


def may_fail(expression: Expression, pair: str | None = None) -> bool:
    """Whether evaluating the expression could raise. `pair` names a variable that holds a pair."""

    def is_partial(node: list[Expression]) -> bool:
        match node:
            case ["index", ["var", name], 0 | 1]:
                return bool(name != pair)
            case ["div" | "floorDiv" | "mod", _, int(divisor) | float(divisor)]:
                return divisor == 0
            case ["split", _, None | str() as separator, _]:
                return separator == ""
        return node[0] in _MAY_FAIL

    return any(map(is_partial, walk(expression)))


def joined(operator: str, operands: list[Expression]) -> Expression:
    """Joins operands with `and`, `or` or `concat`, and flattens nested uses of that operator."""
    flat = [
        part
        for operand in operands
        for part in (operand[1:] if _is(operator, operand) else [operand])
    ]
    return flat[0] if len(flat) == 1 else [operator, *flat]


def negated(expression: Expression) -> Expression:
    match expression:
        case bool():
            return not expression
        case ["not", inner]:
            return inner
        case ["eq" | "ne" as operator, left, right]:
            return ["ne" if operator == "eq" else "eq", left, right]
    return ["not", expression]


def _is(operator: str, expression: Expression) -> bool:
    return isinstance(expression, list) and expression[0] == operator
