"""Lowers the function under a rule to a flat list of steps that create, assign and delete.

Helpers are inlined, and local names are replaced by their expressions. No `if` remains: each step
carries the tests that lead to it.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from types import FunctionType, MappingProxyType

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import blame_field, fields_of, has_identity, suggest
from trax_sm.authoring.source.locations import blame, function_location
from trax_sm.authoring.translation import default_of
from trax_sm.authoring.translation.arguments import arguments
from trax_sm.authoring.translation.constructors import check_fits
from trax_sm.authoring.translation.inlining import bind_call, scope_inside
from trax_sm.authoring.translation.scope import Scope, TranslatedTest, show
from trax_sm.authoring.translation.statements import Rest, Walker, may_return, names_assigned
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


def lower_body(
    function: object, subject: ShapeModel, translation: SystemTranslation
) -> tuple[Step, ...]:
    """The steps of a rule's function, whose one argument is a record of the shape `subject`."""
    if not isinstance(function, FunctionType):
        raise DefinitionError(f"{function!r} is not a plain function.", "Decorate a def.")
    body = _BodyWalker(translation.shapes)
    record = variable(SUBJECT, t.Model(subject.cls))
    with blame(lambda: function_location(function)):
        try:
            body.call(function, [record], {}, Scope(translation, (), {}, {}))
        except RecursionError:
            remedy = "Move some of its statements to helper functions."
            raise DefinitionError("This body is too long or too deeply nested.", remedy) from None
    return tuple(body.steps)


class _BodyWalker(Walker[None]):
    """Walks a body's statements, and appends to `steps` as it meets each write."""

    def __init__(self, shapes: Mapping[str, ShapeModel]) -> None:
        self.shapes = shapes
        self.steps: list[Step] = []
        self._tests: list[Expression] = []
        self._forks = 0

    @property
    def _guard(self) -> Expression:
        """The conjunction of the `if` tests on the way to the present statement."""
        return joined("and", [test for test in self._tests if test is not True] or [True])

    def call(
        self, function: FunctionType, values: list[Value], named: Mapping[str, Value], caller: Scope
    ) -> None:
        """Inlines a call of the rule's own function, or of a helper that writes records."""
        node, given = bind_call(function, values, named, caller)
        if isinstance(node, ast.Lambda):
            body: Sequence[ast.stmt] = [ast.copy_location(ast.Expr(node.body), node)]
        else:
            body = node.body
        self.run(body, scope_inside(function, node, caller).binding(given), _nothing)

    def returned(self, statement: ast.Return, scope: Scope) -> None:
        if statement.value and ast.unparse(statement.value) != "None":
            raise self.refusal(statement, scope)

    def let(self, name: str, term: Term, scope: Scope, use: Callable[[Term], None]) -> None:
        """Replaces a local name by its expression.

        That keeps the meaning, because a body reads everything before any of its writes happens.
        """
        use(term)

    def fork(self, statement: ast.If, test: TranslatedTest, scope: Scope, rest: Rest[None]) -> None:
        """Walks both branches of an `if`.

        If a branch may return or set a name, the statements after the `if` depend on which branch
        was taken, so they are walked once for each.
        """
        affects_the_rest = may_return(statement) or bool(names_assigned([statement]))
        self._forks += affects_the_rest
        if self._forks > _MOST_FORKS:
            problem = f"There are over {_MOST_FORKS} ways through this body."
            remedy = "Each `if` that sets a name doubles them. Let a helper return the value."
            raise scope.error(statement, problem, remedy)
        for holds, facts, block in (
            (test.expression, test.if_true, statement.body),
            (negated(test.expression), test.if_false, statement.orelse),
        ):
            if holds is not False:
                self._tests.append(holds)
                self.run(block, scope.knowing(facts), rest if affects_the_rest else _nothing)
                self._tests.pop()
        if not affects_the_rest:
            rest(scope)

    def value(self, node: ast.expr, scope: Scope) -> Value:
        if isinstance(node, ast.Call) and _is_shape(callee := _callee(node, scope)):
            return self._create(callee, node, scope)
        return scope.value(node)

    def assign_field(self, target: ast.Attribute, value: ast.expr, scope: Scope) -> None:
        shape, record = self._record(target.value, scope)
        stored, location = self._field_value(shape, target.attr, value, scope), scope.locate(target)
        self.steps.append(Assign(self._guard, shape.name, record, target.attr, stored, location))

    def perform(self, statement: ast.stmt, call: ast.Call, scope: Scope) -> None:
        """Lowers a call that stands alone: `delete(...)`, a new record, or a helper."""
        callee = _callee(call, scope)
        if callee is delete:
            shape, target = self._record(arguments(call, scope, "record")[0], scope)
            self.steps.append(Delete(self._guard, shape.name, target, scope.locate(call)))
        elif _is_shape(callee):
            self._create(callee, call, scope)
        elif isinstance(callee, FunctionType) and all(keyword.arg for keyword in call.keywords):
            values = [self.value(argument, scope) for argument in call.args]
            named = {each.arg or "": self.value(each.value, scope) for each in call.keywords}
            with blame(lambda: scope.locate(call)):
                self.call(callee, values, named, scope)
        else:
            remedy = f"{_STATEMENTS} To reach the outside world, create a record with an effect."
            raise scope.error(call, f"{show(call)} changes no record.", remedy)

    def refusal(self, statement: ast.stmt, scope: Scope) -> DefinitionError:
        match statement:
            case ast.For() | ast.While():
                problem, remedy = "A body has no loops.", "Write a rule that fires for each record."
            case ast.Return() | ast.Expr():
                problem, remedy = f"Nothing uses the value of {show(statement)}.", _STATEMENTS
            case _:
                problem, remedy = refusal_of(statement)[0], _STATEMENTS
        return scope.error(statement, problem, remedy)

    def _create(self, cls: object, call: ast.Call, scope: Scope) -> Term:
        """Adds the step for `Shape(field=...)`, and returns a variable for the new record."""
        with blame(lambda: scope.locate(call)):
            shape = shape_of(cls, self.shapes)
        if call.args or not all(keyword.arg for keyword in call.keywords):
            remedy = f"Name each one, as in {shape.name}(field=value)."
            raise scope.error(call, f"{show(call)} does not name its fields.", remedy)
        given = {
            k.arg: self._field_value(shape, k.arg or "", k.value, scope) for k in call.keywords
        }
        values = {}
        for name in shape.fields:
            with blame_field(shape.cls, name):
                default = default_of(fields_of(shape.cls)[name])
            if name not in given and default is None:
                raise scope.error(call, f"{show(call)} lacks {name}.", f"Add {name}=...")
            values[name] = given.get(name, default and literal(default.value))
        new = f"$new{len(self.steps)}"
        frozen = MappingProxyType(values)
        self.steps.append(Create(self._guard, shape.name, frozen, new, scope.locate(call)))
        return variable(new, t.Model(shape.cls))

    def _field_value(
        self, shape: ShapeModel, name: str, node: ast.expr, scope: Scope
    ) -> Expression:
        """The expression to store in a field, once its type is known to fit."""
        if name not in shape.fields:
            remedy = suggest(name, shape.fields)
            if other := shape.inverses.get(name):
                remedy = (
                    f"It lists other records. Set the {other.field} of a {other.shape} instead."
                )
            raise scope.error(node, f"{shape.name} stores no field {name}.", remedy)
        term = scope.as_term(self.value(node, scope), node)
        check_fits(term, shape.fields[name].type, f"{shape.name}.{name}", node, scope)
        with blame(lambda: scope.locate(node), f"{shape.name}.{name}"):
            return stored_in(fields_of(shape.cls)[name], term, scope.translation)

    def _record(self, node: ast.expr, scope: Scope) -> tuple[ShapeModel, Expression]:
        """The shape and the expression of something that must be a record."""
        term = scope.operand(node)
        if not has_identity(term.type):
            remedy = (
                "Name a record. A value inside a field is replaced whole, by assigning the field."
            )
            raise scope.error(node, f"{show(node)} is a {term.type}, not a record.", remedy)
        return self.shapes[str(term.type)], term.expression


def _nothing(_: Scope) -> None:
    """The continuation of a block after which no statement is left to walk."""


def _callee(call: ast.Call, scope: Scope) -> object:
    """The Python object that is called, or None if the call is of a method of a value."""
    if isinstance(call.func, ast.Attribute) and isinstance(scope.value(call.func.value), Term):
        return None
    value = scope.value(call.func)
    return value.value if isinstance(value, Static) else None


def _is_shape(callee: object) -> bool:
    return isinstance(callee, type) and issubclass(callee, Shape)
