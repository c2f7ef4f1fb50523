"""Python source generated for one machine.

No text from an IR is ever written into this source. Every name, key and constant is bound to a
numbered global, so the source holds only this package's templates and numbers.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any


class GeneratedSource:
    def __init__(self, helpers: Mapping[str, object]) -> None:
        self._globals: dict[str, Any] = dict(helpers)
        self._numbers = count()

    def local(self) -> str:
        """An identifier that nothing else uses."""
        return f"v{next(self._numbers)}"

    def constant(self, value: object) -> str:
        """An identifier that stands for `value`."""
        name = f"k{next(self._numbers)}"
        self._globals[name] = value
        return name

    def function(self, parameters: Iterable[str], body: Iterable[str]) -> Callable[..., Any]:
        text = "\n".join([f"def compiled({', '.join(parameters)}):", *indent(body)])
        defined: dict[str, Callable[..., Any]] = {}  # Not the globals, which threads share.
        exec(compile(text, "<trax-sm>", "exec"), self._globals, defined)
        return defined["compiled"]


def number_literal(number: float) -> str:
    return repr(+number)  # The plus refuses text.


def indent(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
