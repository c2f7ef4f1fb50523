"""Rewrites `match` statements as the chains of `if` that they stand for."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from trax_sm.authoring.source.locations import node_location
from trax_sm.authoring.translation.scope import Scope, TranslatedTest, decide
from trax_sm.ir.errors import DefinitionError

_Node = TypeVar("_Node", bound=ast.AST)

# In `case int(n)`, the inner pattern is matched against the whole value.
_SELF_MATCHING = ("bool", "int", "float", "str", "list", "dict", "tuple")


@dataclass
class _PatternTests:
    """The tests that a pattern makes, in order, and what each of its names then stands for."""

    tests: list[ast.expr] = field(default_factory=list)
    captures: dict[str, ast.expr] = field(default_factory=dict)


@dataclass(eq=False)
class _CaseGuard(ast.expr):
    """The `if` of a case, which sees the names that the pattern captures."""

    test: ast.expr
    captures: dict[str, ast.expr]


@decide.register
def _decide_guard(node: _CaseGuard, scope: Scope) -> TranslatedTest:
    for name in node.captures:
        if scope.names.get(name) is not None:
            problem = f"This case overwrites `{name}` even when its `if` is false."
            raise scope.error(node.test, problem, "Capture the value under a new name.")
    values = {name: scope.value(part) for name, part in node.captures.items()}
    return scope.binding(values).condition(node.test)


def without_match(statements: Sequence[ast.stmt], file: str) -> list[ast.stmt]:
    """Returns a copy of the statements with each `match` rewritten, also inside an `if`."""
    rewritten: list[ast.stmt] = []
    for statement in statements:
        match statement:
            case ast.If(test, body, orelse):
                branches = without_match(body, file), without_match(orelse, file)
                rewritten.append(ast.copy_location(ast.If(test, *branches), statement))
            case ast.Match():
                rewritten += _MatchRewriter(file).statement(statement)
            case _:
                rewritten.append(statement)
    return rewritten


class _MatchRewriter:
    """Rewrites one `match` statement, with a method for each kind of pattern."""

    def __init__(self, file: str) -> None:
        self._file = file

    def statement(self, statement: ast.Match) -> list[ast.stmt]:
        subject, before = statement.subject, []
        if not _may_repeat(subject, statement):
            # No Python name has brackets, and errors that quote this one show the subject.
            name = f"({ast.unparse(subject)})"
            before = [_assignment(name, subject)]
            subject = _at(ast.Name(name, ast.Load()), subject)
        chain: list[ast.stmt] = []
        for case in reversed(statement.cases):
            found = _PatternTests()
            self._pattern(case.pattern, subject, found)
            if case.guard:
                found.tests.append(_at(_CaseGuard(case.guard, found.captures), case.guard))
            body = [_assignment(name, part) for name, part in found.captures.items()]
            body += without_match(case.body, self._file)
            test = _all_of(found.tests, case.pattern)
            chain = [_at(ast.If(test, body, chain), case.pattern)] if found.tests else body
        return [*before, *chain]

    def _pattern(self, pattern: ast.pattern, subject: ast.expr, found: _PatternTests) -> None:
        match pattern:
            case ast.MatchValue(value):
                found.tests.append(_at(ast.Compare(subject, [ast.Eq()], [value]), pattern))
            case ast.MatchSingleton(single):
                test = ast.Compare(subject, [ast.Is()], [ast.Constant(single)])
                found.tests.append(_at(test, pattern))
            case ast.MatchAs(inner, name):
                if inner:
                    self._pattern(inner, subject, found)
                if name:
                    found.captures[name] = subject
            case ast.MatchOr(options):
                tests = [self._option(option, subject) for option in options]
                found.tests.append(_at(ast.BoolOp(ast.Or(), tests), pattern))
            case ast.MatchClass():
                self._class(pattern, subject, found)
            case ast.MatchSequence():
                self._sequence(pattern, subject, found)
            case _:
                problem = "A pattern for a dict does not translate."
                raise self._error(pattern, problem, "Match on mapping.get(key), or use `if`.")

    def _option(self, pattern: ast.pattern, subject: ast.expr) -> ast.expr:
        found = _PatternTests()
        self._pattern(pattern, subject, found)
        if found.captures:
            problem = "A name that is captured on each side of `|` does not translate."
            raise self._error(pattern, problem, "Write a case for each side.")
        return _all_of(found.tests, pattern)

    def _class(self, pattern: ast.MatchClass, subject: ast.expr, found: _PatternTests) -> None:
        if pattern.patterns and ast.unparse(pattern.cls) not in _SELF_MATCHING:
            remedy = f"Name each field, as in {ast.unparse(pattern.cls)}(field=value)."
            raise self._error(pattern, "This pattern does not name its fields.", remedy)
        found.tests.append(_call(isinstance, [subject, pattern.cls], pattern))
        for inner in pattern.patterns:
            self._pattern(inner, subject, found)
        for name, inner in zip(pattern.kwd_attrs, pattern.kwd_patterns, strict=True):
            self._pattern(inner, _at(ast.Attribute(subject, name, ast.Load()), inner), found)

    def _sequence(
        self, pattern: ast.MatchSequence, subject: ast.expr, found: _PatternTests
    ) -> None:
        parts = pattern.patterns
        stars = [at for at, part in enumerate(parts) if isinstance(part, ast.MatchStar)]
        if isinstance(subject, ast.Tuple) and not stars and len(subject.elts) == len(parts):
            # Each item is tested where it stands, so that the test narrows its type.
            for part, item in zip(parts, subject.elts, strict=True):
                self._pattern(part, item, found)
            return
        found.tests.append(_call(isinstance, [subject, ast.Constant((list, tuple))], pattern))  # type: ignore[arg-type]
        length, least = _call(len, [subject], pattern), ast.Constant(len(parts) - len(stars))
        has_room = ast.Compare(length, [ast.GtE() if stars else ast.Eq()], [least])
        found.tests.append(_at(has_room, pattern))
        for at, part in enumerate(parts):
            if not isinstance(part, ast.MatchStar):
                position = ast.Constant(at - len(parts) if stars and at > stars[0] else at)
                self._pattern(part, _at(ast.Subscript(subject, position, ast.Load()), part), found)
            elif part.name:
                rest = ast.Slice(ast.Constant(at), ast.Constant(at + 1 - len(parts) or None))
                items = ast.Subscript(subject, rest, ast.Load())
                found.captures[part.name] = _call(list, [items], part)

    def _error(self, pattern: ast.pattern, problem: str, remedy: str) -> DefinitionError:
        return DefinitionError(problem, remedy, node_location(self._file, pattern))


def _may_repeat(subject: ast.expr, statement: ast.Match) -> bool:
    """Whether the subject can be repeated in each test, and so needs no temporary name.

    It can if it is a path of attributes, or a tuple of them, from a name that no case captures.
    """
    match subject:
        case ast.Tuple(items):
            return all(_may_repeat(item, statement) for item in items)
        case ast.Attribute(owner):
            return _may_repeat(owner, statement)
        case ast.Name(name):
            parts = (part for case in statement.cases for part in ast.walk(case.pattern))
            return all(getattr(part, "name", None) != name for part in parts)
    return False


def _all_of(tests: list[ast.expr], pattern: ast.pattern) -> ast.expr:
    return _at(ast.BoolOp(ast.And(), tests), pattern)


def _call(function: object, arguments: list[ast.expr], pattern: ast.pattern) -> ast.expr:
    """Builds a call whose function is a constant, so that no name of the author's can shadow it."""
    return _at(ast.Call(ast.Constant(function), arguments, []), pattern)  # type: ignore[arg-type]


def _assignment(name: str, value: ast.expr) -> ast.stmt:
    return _at(ast.Assign([ast.Name(name, ast.Store())], value), value)


def _at(node: _Node, origin: ast.AST) -> _Node:
    """Gives a new node the source position of `origin`, for errors."""
    return ast.fix_missing_locations(ast.copy_location(node, origin))
