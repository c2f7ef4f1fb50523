"""Records the values of a function's outer names at the moment when it is declared.

A function is translated later, in `build()`. If a name has changed by then, as a loop's variable
does, the translator refuses it rather than use the wrong value.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import CodeType, FunctionType
from typing import TypeAlias

Bindings: TypeAlias = Mapping[tuple[FunctionType, str], object]


def cells_of(function: FunctionType) -> dict[str, object]:
    """The function's closure variables that have been assigned so far, with their values."""
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            values[name] = cell.cell_contents
    return values


def bindings_of(declared: Iterable[object]) -> Bindings:
    """The present values of the outer names of these functions, and of helpers in their modules."""
    bindings: dict[tuple[FunctionType, str], object] = {}
    functions = [each for each in declared if isinstance(each, FunctionType)]
    for function in functions:
        module = function.__globals__
        outer = {name: module[name] for name in _names_in(function.__code__) if name in module}
        outer |= cells_of(function)
        bindings |= {(function, name): value for name, value in outer.items()}
        helpers = (value for value in outer.values() if isinstance(value, FunctionType))
        functions += [f for f in helpers if f.__globals__ is module and f not in functions]
    return bindings


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
