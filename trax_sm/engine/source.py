"""Turns generated lines of Python into functions.

No text from an IR is ever written into the source. Every name, key and constant is bound to a
numbered global, so the source holds only this package's templates and numbers, and an IR cannot
inject code.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any


class GeneratedSource:
    """The namespace that all of one machine's generated functions share."""

    def __init__(self, helpers: Mapping[str, object]) -> None:
        self._globals: dict[str, Any] = dict(helpers)
        self._numbers = count()

    def local(self) -> str:
        """A new identifier, for a local variable."""
        return f"v{next(self._numbers)}"

    def constant(self, value: object) -> str:
        """A new identifier that stands for `value` in the generated source."""
        name = f"k{next(self._numbers)}"
        self._globals[name] = value
        return name

    def function(self, parameters: Iterable[str], body: Iterable[str]) -> Callable[..., Any]:
        """Compiles a function with these parameters and these lines as its body."""
        text = "\n".join([f"def compiled({', '.join(parameters)}):", *indent(body)])
        # The function is defined in a dict of its own, since two threads may compile at once.
        defined: dict[str, Callable[..., Any]] = {}
        exec(compile(text, "<trax-sm>", "exec"), self._globals, defined)
        return defined["compiled"]


def number_literal(number: float) -> str:
    return repr(+number)  # The plus raises for a string, which must never reach the source.


def indent(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
