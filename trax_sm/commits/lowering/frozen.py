"""Lowers a `frozen` declaration: each name that it lists becomes the expression for that value."""

import inspect
from collections.abc import Sequence
from types import FunctionType, MappingProxyType

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import suggest
from trax_sm.authoring.translation.inlining import inline
from trax_sm.authoring.translation.scope import Scope
from trax_sm.authoring.translation.terms import variable
from trax_sm.commits.model import SUBJECT, Condition, Frozen, ShapeModel
from trax_sm.commits.vocabulary import SystemTranslation
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression


def lower_frozen(
    condition: Condition, names: Sequence[object], message: object, translation: SystemTranslation
) -> Frozen:
    """Freezes the named fields, lists and properties of the records that meet `condition`.

    With no names, it freezes every stored field and every list of parts. A fault in the declaration
    itself raises DefinitionError with no location, which the caller adds.
    """
    shape = translation.shapes[condition.shape]
    if shape.transient:
        problem = f"{shape.name} is transient, so there is nothing to freeze."
        raise DefinitionError(problem, "Freeze the record that its rule creates.")
    if not (message is None or isinstance(message, str)):
        raise DefinitionError(f"{message!r} is not a message.", "Give a string, or leave it out.")
    parts = [name for name, inverse in shape.inverses.items() if inverse.parts]
    values = {
        str(name): _value(shape, name, translation) for name in names or [*shape.fields, *parts]
    }
    return Frozen(condition, MappingProxyType(values), message)


def _value(shape: ShapeModel, name: object, translation: SystemTranslation) -> Expression:
    if not isinstance(name, str):
        remedy = f'Name each field by itself, as in frozen({shape.name}, "cents", "due").'
        raise DefinitionError(f"{name!r} is not the name of a field.", remedy)
    subject = variable(SUBJECT, t.Model(shape.cls))
    if name in shape.fields or name in shape.inverses:
        return ["get", subject.expression, name]
    match inspect.getattr_static(shape.cls, name, None):
        case property(fget=FunctionType() as getter) if name != "id":
            formula = getattr(getter, "__formula__", getter)
            return inline(formula, [subject], {}, Scope(translation.again(), (), {}, {})).expression
    known = [*shape.fields, *shape.inverses]
    raise DefinitionError(f"{shape.name} has no field {name}.", suggest(name, known))
