"""Resolves the `at=` of a guard, a check or an invariant to the path of its issue."""

from collections.abc import Sequence

from pydantic import BaseModel

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import ModelField, fields_of, suggest
from trax_sm.authoring.vocabulary.markers import FieldPath
from trax_sm.ir.errors import DefinitionError


def wire_path(at: FieldPath, cls: type[BaseModel]) -> list[str | int]:
    """The path that `at` names inside a model, with aliases in place of Python names."""
    steps = [at] if isinstance(at, str) and find_field(cls, at) else steps_of(at)
    path: list[str | int] = []
    here: t.Type = t.Model(cls)
    for step in steps:
        inside = t.members(t.without_none(here))
        found = (find_field(m.cls, str(step)) for m in inside if isinstance(m, t.Model))
        match next(filter(None, found), None), inside:
            case ModelField() as field, _:
                step, here = field.wire, field.type
            case None, [t.ListOf(here)] if str(step).isdecimal():
                step = int(step)
            case None, [t.DictOf(_, here)] | [t.JSON as here]:
                pass
            case _:
                known = [
                    name for m in inside if isinstance(m, t.Model) for name in fields_of(m.cls)
                ]
                problem = f"at={at!r} names no field of {cls.__name__}."
                raise DefinitionError(problem, suggest(str(step), known))
        path.append(step)
    return path


def steps_of(at: FieldPath) -> Sequence[str | int]:
    """Splits a dotted path, or checks a path that is already a list."""
    if isinstance(at, str):
        return at.split(".")
    if not (isinstance(at, list | tuple) and at and all(type(s) in (str, int) for s in at)):
        remedy = 'Name a field, as in at="address.postcode" or at=["lines", 0].'
        raise DefinitionError(f"at={at!r} is not a path.", remedy)
    return at


def find_field(cls: type[BaseModel], name: str) -> ModelField | None:
    """Finds a field by its Python name, or else by its alias."""
    fields = fields_of(cls)
    return fields.get(name) or next((f for f in fields.values() if f.wire == name), None)
