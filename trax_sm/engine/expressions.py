"""Compiles the IR's expressions to Python functions.

What the specification calls a fault, such as a division by zero, is any exception that they raise.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from trax_sm.engine.handlers import CustomGuard, CustomReducer, bind_handler
from trax_sm.engine.operators import HELPERS, TEMPLATES
from trax_sm.engine.source import GeneratedSource
from trax_sm.ir.expressions import Expression

# The operators that bind a variable. {0} is its name, {1} the value and {2} the body.
_BINDERS = {
    "let": "(lambda {0}: {2})({1})",
    "map": "[{2} for {0} in {1}]",
    "filter": "[{0} for {0} in {1} if {2}]",
    "any": "any({2} for {0} in {1})",
    "all": "all({2} for {0} in {1})",
}


class Compiler:
    """Compiles the expressions of one document, and binds the custom handlers that they name."""

    def __init__(
        self,
        custom_guards: Mapping[str, CustomGuard] | None = None,
        custom_reducers: Mapping[str, CustomReducer] | None = None,
    ) -> None:
        self.source = GeneratedSource(HELPERS)
        self.custom_guards = dict(custom_guards or {})
        self.custom_reducers = dict(custom_reducers or {})

    def compile(self, expression: Expression, variables: Sequence[str]) -> Callable[..., Any]:
        """A function that takes the values of `variables`, in that order."""
        scope = {name: self.source.local() for name in variables}
        return self.source.function(scope.values(), [f"return {self.write(expression, scope)}"])

    def write(self, expression: Expression, scope: Mapping[str, str]) -> str:
        """Python source for the expression. `scope` gives the identifier of each variable."""
        match expression:
            case ["const", value]:
                return self.source.constant(value)
            case ["var", name]:
                return scope[name]
            case ["object", fields]:
                constant = self.source.constant
                pairs = (f"{constant(key)}: {self.write(fields[key], scope)}" for key in fields)
                return f"{{{', '.join(pairs)}}}"
            case ["let", name, ["var", _] | str() | int() | float() as simple, body]:
                # Such a value is already an identifier, so the body needs no function around it.
                return self.write(body, {**scope, name: self.write(simple, scope)})
            case [operator, name, value, body] if operator in _BINDERS:
                local = self.source.local()
                inner = self.write(body, {**scope, name: local})
                return _BINDERS[operator].format(local, self.write(value, scope), inner)
            case ["eq" | "ne" as operator, operand, None]:
                return f"({self.write(operand, scope)} is {'not ' * (operator == 'ne')}None)"
            case ["customGuard", name, *operands]:
                return self._call(bind_handler("guard", name, self.custom_guards), operands, scope)
            case ["customReducer", name, *operands]:
                reducer = bind_handler("reducer", name, self.custom_reducers)
                return self._call(reducer, operands, scope)
            case [operator, *operands]:
                written = [self.write(operand, scope) for operand in operands]
                if operator == "list":
                    return f"[{', '.join(written)}]"
                if operator in ("and", "or"):
                    return f"({f' {operator} '.join(written)})"
                if operator == "concat" and len(written) > 2:
                    return f"concat({', '.join(written)})"  # A long chain of + would not compile.
                return TEMPLATES[operator].format(*written)
        return self.source.constant(expression)

    def _call(self, handler: object, operands: list[Expression], scope: Mapping[str, str]) -> str:
        written = ", ".join(self.write(operand, scope) for operand in operands)
        return f"{self.source.constant(handler)}({written})"
