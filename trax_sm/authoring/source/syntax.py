"""Finds the syntax tree of a running function, which is what the translator reads."""

import ast
from types import CodeType, FunctionType

from trax_sm.authoring.source.files import FunctionNode, source_file, versions_of
from trax_sm.authoring.source.locations import function_location
from trax_sm.ir.errors import DefinitionError


def function_node(function: FunctionType) -> FunctionNode:
    """Returns the syntax tree of the running code, even if its file has changed since it was read.

    Raises DefinitionError if no known version of the file matches the code.
    """
    code = function.__code__
    current = source_file(code.co_filename, function.__globals__)
    for file in versions_of(code.co_filename):
        if file.compiles_to(code):
            on_line = file.functions[code.co_firstlineno]
            named = [node for node in on_line if getattr(node, "name", "<lambda>") == code.co_name]
            if node := named[0] if len(named) == 1 else _pick_lambda(named, code):
                return node
    if current.lines:
        raise DefinitionError(
            f"The source of {function.__qualname__} is not the code that is running.",
            "If its file has changed since it was imported, restart the process. Otherwise look "
            "for an import hook that rewrites it, as pytest does to a function with `assert`.",
            function_location(function),
        )
    raise DefinitionError(
        f"The source of {function.__qualname__} is not available, so it cannot be translated.",
        "Define it in a .py file. Where only bytecode is shipped, export the machine first "
        "and load it with Machine.from_ir.",
        function_location(function),
    )


def _pick_lambda(candidates: list[FunctionNode], code: CodeType) -> FunctionNode | None:
    """Of several lambdas on one line, picks the innermost that spans the code's instructions."""
    spans = [
        ((line, column), (end_line, end_column))
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    ]

    def held(node: ast.Lambda) -> int:
        body = node.body
        first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(first <= start and end <= last for start, end in spans)

    lambdas = [node for node in candidates if isinstance(node, ast.Lambda)]
    best = max(lambdas, key=lambda node: (held(node), node.col_offset), default=None)
    if best and held(best):
        return best
    # On CPython 3.12 a lambda that returns a constant has no positions. Compare bytecode instead.
    return next((node for node in lambdas if _bytecode_of_lambda(node) == _bytecode_of(code)), None)


def _bytecode_of_lambda(node: ast.Lambda) -> object:
    constants = compile(ast.Expression(node), "<lambda>", "eval").co_consts
    return _bytecode_of([each for each in constants if isinstance(each, CodeType)][-1])


def _bytecode_of(code: CodeType) -> object:
    return code.co_code, repr(code.co_consts), code.co_names, code.co_varnames
