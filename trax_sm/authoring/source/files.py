"""Parses and indexes source files, and tells whether running code was compiled from one."""

import __future__

import ast
import linecache
from collections import defaultdict
from types import CodeType
from typing import TypeAlias

FunctionNode: TypeAlias = ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef

LOCALS = ".<locals>."  # In a qualified name, it follows the name of a function.


class SourceFile:
    """One version of a Python file, with indexes into its syntax tree.

    Attributes:
        functions: The functions and lambdas, by their first line.
        classes: The classes, by qualified name.
        values: The expressions of keyword arguments and of annotated fields, by line and name. Each
            comes with the qualified prefix of its scope, such as `Shop.`.
        definitions: Everything that a qualified name is assigned or imported from. A function's
            returned expressions are under its local name `return`.
    """

    def __init__(self, lines: list[str], path: str) -> None:
        self.lines, self._path = lines, path
        self.functions: dict[int, list[FunctionNode]] = defaultdict(list)
        self.classes: dict[str, ast.ClassDef] = {}
        self.values: dict[tuple[int | None, str | None], list[tuple[str, ast.expr]]] = defaultdict(
            list
        )
        self.definitions: dict[str, list[ast.expr | ast.ImportFrom]] = defaultdict(list)
        self._compiled: dict[tuple[ast.stmt | None, int], set[CodeType]] = {}
        try:
            self._tree = ast.parse("".join(lines), path)
        except (SyntaxError, ValueError):  # The file was replaced, or is being written.
            self._tree = ast.Module([], [])
        nodes: list[tuple[ast.AST, str]] = [(self._tree, "")]
        for node, prefix in nodes:
            inner = self._index(node, prefix)
            nodes += [(child, inner) for child in ast.iter_child_nodes(node)]

    def _index(self, node: ast.AST, prefix: str) -> str:
        """Adds a node to the indexes, and returns the qualified prefix for the names inside it."""
        match node:
            case ast.Lambda() | ast.FunctionDef() | ast.AsyncFunctionDef():
                first = min([node, *getattr(node, "decorator_list", ())], key=lambda n: n.lineno)
                self.functions[first.lineno].append(node)
                return prefix + getattr(node, "name", "<lambda>") + LOCALS
            case ast.ClassDef(name):
                self.classes.setdefault(prefix + name, node)
                return f"{prefix}{name}."
            case ast.Call(func, _, keywords):  # In a chain, a call's line is its method's.
                for keyword in keywords:
                    self.values[func.end_lineno, keyword.arg].append((prefix, keyword.value))
            case ast.AnnAssign(target, annotation, value):
                self.values[node.lineno, ast.unparse(target)].append((prefix, annotation))
                if value:
                    self.values[node.lineno, ast.unparse(target)].append((prefix, value))
                    self._define(prefix, target, value)
            case ast.Assign(targets, value):
                for each in targets:
                    self._define(prefix, each, value)
            case ast.AugAssign(target, _, value):
                self._define(prefix, target, value)
            case ast.Return(ast.expr() as value):
                self.definitions[f"{prefix}return"].append(value)
            case ast.ImportFrom(_, aliases):
                for alias in aliases:
                    self.definitions[prefix + (alias.asname or alias.name)].append(node)
            case ast.arg(name):
                self.definitions.setdefault(prefix + name, [])
        return prefix

    def _define(self, prefix: str, target: ast.expr, value: ast.expr) -> None:
        match target, value:
            case ast.Name(name), _:
                self.definitions[prefix + name].append(value)
            case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
                for pair in zip(targets, values, strict=True):
                    self._define(prefix, *pair)
            case ast.Tuple(targets), _:
                for each in targets:
                    self._define(prefix, each, value)

    def compiles_to(self, code: CodeType) -> bool:
        """Whether compiling this file gives exactly that code, with the same lines and columns.

        A notebook compiles each statement by itself, which can give other instructions, so that is
        tried too.
        """
        flags = code.co_flags & __future__.annotations.compiler_flag
        begun = (node for node in self._tree.body if (node.end_lineno or 0) >= code.co_firstlineno)
        return any(code in self._code(part, flags) for part in (None, next(begun, None)))

    def _code(self, statement: ast.stmt | None, flags: int) -> set[CodeType]:
        """Every code object of one statement, or of the whole file."""
        if (statement, flags) not in self._compiled:
            tree = ast.Module([statement], []) if statement else self._tree
            try:
                found = [
                    compile(
                        tree,
                        self._path,
                        "exec",
                        flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT,
                        dont_inherit=True,
                    )
                ]
            except SyntaxError:
                found = []
            for code in found:
                found += [each for each in code.co_consts if isinstance(each, CodeType)]
            self._compiled[statement, flags] = set(found)
        return self._compiled[statement, flags]


# Older versions stay, since their functions may still be running after a deploy replaces the file.
_versions: dict[str, list[SourceFile]] = defaultdict(list)


def source_file(path: str, module: dict[str, object]) -> SourceFile:
    """Returns the file's present version, which is empty if the file does not exist."""
    linecache.checkcache(path)
    lines, known = linecache.getlines(path, module), _versions[path]
    if not known or (known[-1].lines is not lines and known[-1].lines != lines):
        known.append(SourceFile(lines, path))
    return known[-1]


def versions_of(path: str) -> list[SourceFile]:
    """Each version of the file that has been read, newest first."""
    return _versions[path][::-1]
