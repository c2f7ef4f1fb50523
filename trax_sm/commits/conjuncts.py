"""Splits a condition into simpler tests that must all hold, for the planner and for SQL."""

from collections.abc import Iterator

from trax_sm.ir.expressions import Expression, free_variables


def conjuncts(test: Expression, truth: bool = True) -> Iterator[tuple[Expression, bool]]:
    """Pairs of a simpler test and a truth value. They all hold exactly when `test` is `truth`."""
    match test:
        case ["not", inner]:
            yield from conjuncts(inner, not truth)
        case ["and" | "or" as operator, *operands] if truth == (operator == "and"):
            for operand in operands:
                yield from conjuncts(operand, truth)
        case ["ne", left, right]:
            yield ["eq", left, right], not truth
        case ["let", name, value, body]:
            for part, holds in conjuncts(body, truth):
                yield ["let", name, value, part] if name in free_variables(part) else part, holds
        case ["if", condition, early, rest] if early is (not truth):  # An early return.
            yield from conjuncts(condition, False)
            yield from conjuncts(rest, truth)
        case ["if", condition, rest, late] if late is (not truth):
            yield from conjuncts(condition, True)
            yield from conjuncts(rest, truth)
        case _:
            yield test, truth


def bare(operand: Expression) -> Expression:
    """Removes the wrapper that makes instants and UUIDs comparable. A column does not need it."""
    match operand:
        case ["instant" | "uuid", inner]:
            return inner
        case ["if", ["eq", inner, None], None, ["instant" | "uuid", same]] if inner == same:
            return inner
    return operand
