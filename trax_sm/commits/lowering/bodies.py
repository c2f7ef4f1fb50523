"""From the function under a rule to a list of guarded steps."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from types import FunctionType, MappingProxyType
from typing import TypeAlias

from trax_sm.authoring import types as t
from trax_sm.authoring.fields import blame_field, fields_of, has_identity, suggest
from trax_sm.authoring.source import blame, function_location
from trax_sm.authoring.translation import default_of
from trax_sm.authoring.translation.arguments import arguments
from trax_sm.authoring.translation.comprehensions import unpacked
from trax_sm.authoring.translation.functions import bind_call
from trax_sm.authoring.translation.models import check_fits
from trax_sm.authoring.translation.scope import Scope, show
from trax_sm.authoring.translation.storing import stored_in
from trax_sm.authoring.translation.terms import (
    Static,
    Term,
    Value,
    joined,
    literal,
    negated,
    variable,
)
from trax_sm.authoring.translation.unsupported import refusal_of
from trax_sm.commits.model import SUBJECT, Assign, Create, Delete, ShapeModel, Step
from trax_sm.commits.shapes import Shape
from trax_sm.commits.vocabulary import SystemTranslation, delete, shape_of
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression

_STATEMENTS = "A body creates records, assigns their fields and deletes them, under `if`."
_MOST_FORKS = 100


@dataclass(frozen=True)
class _Path:
    """One way through a body: the names in scope, and the tests that led here."""

    scope: Scope
    tests: tuple[Expression, ...] = ()

    @property
    def guard(self) -> Expression:
        return joined("and", list(self.tests)) if self.tests else True


_Rest: TypeAlias = Callable[[_Path], None]


def lower_body(
    function: object, subject: ShapeModel, translation: SystemTranslation
) -> tuple[Step, ...]:
    if not isinstance(function, FunctionType):
        raise DefinitionError(f"{function!r} is not a plain function.", "Decorate a def.")
    body = _Body(translation.shapes)
    start = _Path(Scope(translation, (), {}, {}))
    with blame(lambda: function_location(function)):
        body.call(function, [variable(SUBJECT, t.Model(subject.cls))], {}, start)
    return tuple(body.steps)


class _Body:
    def __init__(self, shapes: Mapping[str, ShapeModel]) -> None:
        self.shapes = shapes
        self.steps: list[Step] = []
        self._forks = 0

    def call(
        self, function: FunctionType, values: list[Value], named: Mapping[str, Value], path: _Path
    ) -> None:
        """A name stands for its expression, which is sound since nothing changes until the end."""
        caller = path.scope
        node, given = bind_call(function, values, named, caller)
        names = dict.fromkeys(function.__code__.co_varnames) | given
        scope = replace(caller, calls=(*caller.calls, function), names=names)
        if isinstance(node, ast.Lambda):
            body: Sequence[ast.stmt] = [ast.copy_location(ast.Expr(node.body), node)]
        else:
            body = node.body
        self._block(body, replace(path, scope=scope), lambda _: None)

    def _block(self, statements: Sequence[ast.stmt], path: _Path, after: _Rest) -> None:
        for position, statement in enumerate(statements):
            match statement:
                case ast.Return(None | ast.Constant(None)):
                    return
                case ast.If() if _shapes_the_rest(statement):
                    self._count_fork(statement, path)
                    rest = partial(self._block, statements[position + 1 :], after=after)
                    self._if(statement, path, rest)
                    return
                case ast.If():
                    self._if(statement, path, lambda _: None)
                case _:
                    path = self._statement(statement, path)
        after(path)

    def _count_fork(self, statement: ast.If, path: _Path) -> None:
        self._forks += 1
        if self._forks > _MOST_FORKS:
            problem = f"There are over {_MOST_FORKS} ways through this body."
            remedy = "Each `if` that sets a name doubles them. Let a helper return the value."
            raise path.scope.error(statement, problem, remedy)

    def _if(self, statement: ast.If, path: _Path, after: _Rest) -> None:
        test = path.scope.condition(statement.test)
        for holds, facts, block in (
            (test.expression, test.if_true, statement.body),
            (negated(test.expression), test.if_false, statement.orelse),
        ):
            if holds is not False:
                tests = path.tests if holds is True else (*path.tests, holds)
                self._block(block, _Path(path.scope.knowing(facts), tests), after)

    def _statement(self, statement: ast.stmt, path: _Path) -> _Path:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                return path
            case ast.Expr(ast.Call() as call):
                self._perform(call, path)
                return path
            case ast.Assign([target], ast.expr() as value) | ast.AnnAssign(
                target, _, ast.expr() as value
            ):
                return self._assign(target, value, path)
            case ast.AugAssign(target, op, value):
                result = ast.copy_location(ast.BinOp(target, op, value), statement)
                return self._assign(target, result, path)
            case ast.For() | ast.While():
                problem, remedy = "A body has no loops.", "Write a rule that fires for each record."
            case ast.Return() | ast.Expr():
                problem, remedy = f"Nothing uses the value of {show(statement)}.", _STATEMENTS
            case _:
                problem, remedy = refusal_of(statement)[0], _STATEMENTS
        raise path.scope.error(statement, problem, remedy)

    def _perform(self, call: ast.Call, path: _Path) -> None:
        scope = path.scope
        callee = _callee(call, scope)
        if callee is delete:
            shape, target = self._record(arguments(call, scope, "record")[0], scope)
            self.steps.append(Delete(path.guard, shape.name, target, scope.locate(call)))
        elif _is_shape(callee):
            self._create(callee, call, path)
        elif isinstance(callee, FunctionType) and all(keyword.arg for keyword in call.keywords):
            values = [self._value(argument, path) for argument in call.args]
            named = {
                keyword.arg or "": self._value(keyword.value, path) for keyword in call.keywords
            }
            with blame(lambda: scope.locate(call)):
                self.call(callee, values, named, path)
        else:
            remedy = f"{_STATEMENTS} To reach the outside world, create a record with an effect."
            raise scope.error(call, f"{show(call)} changes no record.", remedy)

    def _value(self, node: ast.expr, path: _Path) -> Value:
        if isinstance(node, ast.Call) and _is_shape(callee := _callee(node, path.scope)):
            return self._create(callee, node, path)
        return path.scope.value(node)

    def _assign(self, target: ast.expr, node: ast.expr, path: _Path) -> _Path:
        scope = path.scope
        if isinstance(target, ast.Attribute):
            shape, record = self._record(target.value, scope)
            value = self._field_value(shape, target.attr, node, path)
            location = scope.locate(target)
            self.steps.append(Assign(path.guard, shape.name, record, target.attr, value, location))
            return path
        given = self._value(node, path)
        if isinstance(target, ast.Name):
            return replace(path, scope=scope.binding({target.id: given}))
        return replace(
            path, scope=scope.binding(unpacked(target, scope.as_term(given, node), scope))
        )

    def _create(self, cls: object, call: ast.Call, path: _Path) -> Term:
        scope = path.scope
        with blame(lambda: scope.locate(call)):
            shape = shape_of(cls, self.shapes)
        if call.args or not all(keyword.arg for keyword in call.keywords):
            remedy = f"Name each one, as in {shape.name}(field=value)."
            raise scope.error(call, f"{show(call)} does not name its fields.", remedy)
        given = {k.arg: self._field_value(shape, k.arg or "", k.value, path) for k in call.keywords}
        values = {}
        for name in shape.fields:
            with blame_field(shape.cls, name):
                default = default_of(fields_of(shape.cls)[name])
            if name not in given and default is None:
                raise scope.error(call, f"{show(call)} lacks {name}.", f"Add {name}=...")
            values[name] = given.get(name, default and literal(default.value))
        new = f"$new{len(self.steps)}"
        frozen = MappingProxyType(values)
        self.steps.append(Create(path.guard, shape.name, frozen, new, scope.locate(call)))
        return variable(new, t.Model(shape.cls))

    def _field_value(self, shape: ShapeModel, name: str, node: ast.expr, path: _Path) -> Expression:
        scope = path.scope
        if name not in shape.fields:
            remedy = suggest(name, shape.fields)
            if other := shape.inverses.get(name):
                remedy = (
                    f"It lists other records. Set the {other.field} of a {other.shape} instead."
                )
            raise scope.error(node, f"{shape.name} stores no field {name}.", remedy)
        term = scope.as_term(self._value(node, path), node)
        check_fits(term, shape.fields[name].type, f"{shape.name}.{name}", node, scope)
        with blame(lambda: scope.locate(node), f"{shape.name}.{name}"):
            return stored_in(fields_of(shape.cls)[name], term, scope.translation)

    def _record(self, node: ast.expr, scope: Scope) -> tuple[ShapeModel, Expression]:
        term = scope.operand(node)
        if not has_identity(term.type):
            remedy = (
                "Name a record. A value inside a field is replaced whole, by assigning the field."
            )
            raise scope.error(node, f"{show(node)} is a {term.type}, not a record.", remedy)
        return self.shapes[str(term.type)], term.expression


def _shapes_the_rest(statement: ast.If) -> bool:
    """Whether what follows the `if` depends on the branch taken, so that each needs a copy."""
    return any(
        isinstance(node, ast.Return) or (isinstance(node, ast.Name) and type(node.ctx) is ast.Store)
        for node in ast.walk(statement)
    )


def _callee(call: ast.Call, scope: Scope) -> object:
    """What is called, unless it is a method of a value."""
    if isinstance(call.func, ast.Attribute) and isinstance(scope.value(call.func.value), Term):
        return None
    value = scope.value(call.func)
    return value.value if isinstance(value, Static) else None


def _is_shape(callee: object) -> bool:
    return isinstance(callee, type) and issubclass(callee, Shape)
