"""`every`, `delete` and refinements: what a system's functions may call, beyond a machine's."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import FunctionType
from typing import Generic, NoReturn, TypeVar

from trax_sm.authoring.models import types as t
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation import Translation
from trax_sm.authoring.translation.arguments import arguments, typed
from trax_sm.authoring.translation.inlining import inline
from trax_sm.authoring.translation.scope import Scope, show
from trax_sm.authoring.translation.terms import Static, Term
from trax_sm.commits.identity import compute
from trax_sm.commits.model import EVERY, ShapeModel
from trax_sm.commits.shapes import Shape
from trax_sm.commits.translation_hooks import translated_by
from trax_sm.ir.errors import DefinitionError, Location

S = TypeVar("S", bound=Shape)


@dataclass
class SystemTranslation(Translation):
    """A translation that may name the shapes of one system."""

    shapes: Mapping[str, ShapeModel] = field(default_factory=dict)
    stores_utc: bool = True


def shape_of(cls: object, shapes: Mapping[str, ShapeModel]) -> ShapeModel:
    """The shape of a class. Raises DefinitionError, with no location, if it is not one of these."""
    name = getattr(cls, "__name__", repr(cls))
    if name in shapes and shapes[name].cls is cls:
        return shapes[name]
    remedy = "Derive it from Shape or Act, and list it in SystemBuilder(name, [...])."
    raise DefinitionError(f"{name} is not a shape of this system.", remedy)


def effect_shape(cls: object, shapes: Mapping[str, ShapeModel]) -> str:
    """The name of a shape whose records can have an effect. Raises as `shape_of` does."""
    shape = shape_of(cls, shapes)
    if shape.transient:
        problem = f"{shape.name} is transient, so no effect can wait on it."
        raise DefinitionError(problem, "Let its rule create a record that has the effect.")
    return shape.name


class Refinement(Generic[S]):
    """The records of a shape that meet a condition, as `SystemBuilder.refinement` returns them.

    Use it as the subject of a rule, a never or a query, or call it to test one record.
    """

    def __init__(self, shape: type[S], test: Callable[[S], object], location: Location) -> None:
        self._shape, self._test, self._location = shape, test, location

    def __call__(self, record: S) -> bool:
        """Returns whether the record is a member."""
        return bool(compute(record, self._test))

    def __translate__(self, node: ast.Call, scope: Scope) -> Term:
        record = typed(arguments(node, scope, "record")[0], scope, t.Model(self._shape))
        if not isinstance(self._test, FunctionType):
            problem = f"The condition of {show(node.func)} is not a plain function."
            raise scope.error(node, problem, "Give refinement() a def or a lambda.")
        with blame(lambda: scope.locate(node)):
            return inline(self._test, [record], {}, scope, _truth)


def _truth(scope: Scope, node: ast.expr) -> Term:
    return Term(scope.condition(node).expression, t.BOOL)


def _every(node: ast.Call, scope: Scope) -> Term:
    named = scope.value(arguments(node, scope, "shape")[0])
    if not isinstance(scope.translation, SystemTranslation):
        raise scope.error(node, "A machine has no records.", "Use every() in a system's rules.")
    if isinstance(named, Static) and isinstance(named.value, Refinement):
        remedy = "Write `x for x in every(Shape) if refinement(x)`."
        raise scope.error(node, f"{show(node)} names a refinement.", remedy)
    with blame(lambda: scope.locate(node)):
        cls = named.value if isinstance(named, Static) else show(node.args[0])
        shape = shape_of(cls, scope.translation.shapes)
    return Term(["get", ["var", EVERY], shape.name], t.ListOf(t.Model(shape.cls)))


def _delete(node: ast.Call, scope: Scope) -> NoReturn:
    problem = f"{show(node)} deletes a record in the middle of an expression."
    remedy = "Put it on a line of its own. To delete many records, fire a rule for each."
    raise scope.error(node, problem, remedy)


@translated_by(_every)
def every(shape: type[S]) -> list[S]:
    """All the records of a shape, oldest first, in a condition, a rule's body or a property.

    Raises:
        RuntimeError: If it is called as plain Python. Use `Books.find` there.
    """
    raise RuntimeError("every() has a meaning only in translated code. Here, use books.find().")


@translated_by(_delete)
def delete(record: Shape) -> None:
    """Deletes a record, in a rule's body. Optional references to it become None.

    Raises:
        RuntimeError: If it is called as plain Python.
    """
    raise RuntimeError("Only a rule deletes a record. Commit an act that makes one fire.")
