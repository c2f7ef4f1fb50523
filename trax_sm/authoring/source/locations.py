"""Finds the place in the author's source that a DefinitionError should point at."""

import ast
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from trax_sm.authoring.source.files import source_file
from trax_sm.engine.signatures import annotated_names
from trax_sm.ir.errors import DefinitionError, Location


def node_location(file: str, node: ast.expr | ast.stmt | ast.pattern) -> Location:
    """The line and the columns of a syntax node."""
    line = linecache.getline(file, node.lineno).encode()
    end = node.end_col_offset if node.end_lineno == node.lineno else None
    # The parser counts bytes, and a terminal characters.
    start, stop = (len(line[:at].decode(errors="ignore")) for at in (node.col_offset, end))
    return Location(file, node.lineno, (start, stop))


def function_location(function: Callable[..., object]) -> Location | None:
    """The first line of a function, or None if it has no Python code."""
    code = getattr(function, "__code__", None)
    return code and Location(code.co_filename, code.co_firstlineno)


def caller_location() -> Location:
    """The line on which the author called a public function.

    It looks a fixed distance up the stack, so the public function must call it directly.
    """
    frame = sys._getframe(2)
    return Location(frame.f_code.co_filename, frame.f_lineno)


def author_location() -> Location | None:
    """Finds the nearest caller that is the author's own code, for a hook that pydantic calls."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("trax_sm", "pydantic") and package not in sys.stdlib_module_names:
            return Location(frame.f_code.co_filename, line)
    return None


def member_location(cls: type, name: str | None = None) -> Location | None:
    """The line that declares the field `name` in a class or a base, or else the class's line."""
    owners = [base for base in cls.__mro__ if name in annotated_names(base)]
    owner = owners[0] if owners else cls
    module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    path = module.get("__file__") or ""
    node = (
        source_file(path, module).classes.get(owner.__qualname__) if path.endswith(".py") else None
    )
    if node is None:
        return None
    fields = (
        n for n in node.body if isinstance(n, ast.AnnAssign) and ast.unparse(n.target) == name
    )
    return Location(path, next(fields, node).lineno)


@contextmanager
def blame(locate: Callable[[], Location | None], subject: str = "") -> Iterator[None]:
    """Gives a location to a DefinitionError that is raised inside the block without one.

    Low-level checks do not know which line they are checking, so they raise with no location and
    their callers wrap them in this. `subject`, such as `Cart.total`, goes before the message.
    """
    try:
        yield
    except DefinitionError as error:
        if error.location:
            raise
        problem = f"{subject}: {error.problem}" if subject else error.problem
        raise DefinitionError(problem, error.remedy, locate()) from None
