"""Checks that an expression is well formed: known operators, right operands, bound variables."""

from trax_sm.ir.errors import IrError
from trax_sm.ir.expressions import (
    FIELDS,
    MAX_EXPRESSION_DEPTH,
    NAME,
    OPERATORS,
    SIGNATURES,
    VARIADIC,
    Expression,
    children,
    signature,
)
from trax_sm.ir.values import TYPE_NAMES, Path
from trax_sm.ir.zones import is_zone


def check_expression(node: Expression, scope: frozenset[str], path: Path, depth: int = 1) -> None:
    """Raises IrError at the first fault. `scope` names the variables that may be read."""
    if isinstance(node, dict):
        raise IrError(path, 'an object is not an expression; wrap it in ["const", ...].')
    if not isinstance(node, list):
        return
    if depth > MAX_EXPRESSION_DEPTH:
        problem = f"the expression is nested more than {MAX_EXPRESSION_DEPTH} deep."
        raise IrError(path, problem, "Replace a long chain of cases with a constant dict.")
    check_operands(node, path)
    if node[0] == "var" and node[1] not in scope:
        raise IrError((*path, 1), f"the variable {node[1]!r} is not bound here.")
    if node[0] == "isType" and node[2] not in TYPE_NAMES:
        raise IrError((*path, 2), f"{node[2]!r} is not a JSON type.")
    if node[0] == "dateIn" and not is_zone(node[2]):
        raise IrError((*path, 2), f"{node[2]!r} is not an IANA time zone.")
    for steps, child, bound in children(node):
        inner = scope if bound is None else scope | {bound}
        check_expression(child, inner, (*path, *steps), depth + 1)


def check_operands(node: list[Expression], path: Path) -> None:
    """Checks the operator of one node, and the number and kinds of its operands."""
    if not node or not isinstance(node[0], str) or node[0] not in OPERATORS:
        raise IrError((*path, 0), "an expression must start with a known operator.")
    operator, given = node[0], len(node) - 1
    if given < VARIADIC.get(operator, 0):
        raise IrError(path, f"{operator!r} takes at least {VARIADIC[operator]} operands.")
    if operator in SIGNATURES and given != len(SIGNATURES[operator]):
        raise IrError(
            path, f"{operator!r} takes {len(SIGNATURES[operator])}, not {given} operands."
        )
    for position, kind in enumerate(signature(node), 1):
        if not isinstance(node[position], {NAME: str, FIELDS: dict}.get(kind, object)):
            raise IrError((*path, position), f"this operand of {operator!r} is {kind.value}.")
