"""Writes the reducer of an edge or a migration: where each field of the target comes from."""

from collections.abc import Container, Mapping, Sequence, Set
from datetime import date, time
from enum import Enum
from typing import TypeAlias
from uuid import UUID

from pydantic import BaseModel, HttpUrl

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.compatibility import assignable, misfit_remedy
from trax_sm.authoring.models.fields import (
    ModelField,
    blame_field,
    fields_of,
    given_fields,
    suggest,
)
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation import Translation, default_of, translate_value
from trax_sm.authoring.translation.constants import constant
from trax_sm.authoring.translation.storing import stored_in
from trax_sm.authoring.translation.terms import Term, literal
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression

Constant: TypeAlias = (
    float
    | date
    | time
    | HttpUrl
    | UUID
    | Enum
    | BaseModel
    | Sequence[object]
    | Set[object]
    | Mapping[str, object]
    | None
)


def reducer_for(
    target: type[BaseModel],
    keywords: Mapping[str, object],
    arguments: Sequence[Term],
    translation: Translation,
    answered: Container[str] = (),
) -> Expression:
    """Returns the expression for the target's whole context.

    A field with no keyword is copied from the last of `arguments` that has a field of its name, so
    the trigger wins over the source state. `answered` names the source state's pages that are known
    not to be None.
    """
    fields = {field.name: field for field in given_fields(target)}
    for name in (name for name in keywords if name not in fields):
        is_derived = name in fields_of(target)
        remedy = "It is derived, so leave it out." if is_derived else suggest(name, fields)
        raise DefinitionError(f"{target.__name__} takes no field {name}.", remedy)
    context = {}
    for name, field in fields.items():
        subject = f"{target.__name__}.{name}"
        if name not in keywords:
            context[field.wire] = _carried_or_default(
                target, field, arguments, translation.again(), answered
            )
        elif callable(keywords[name]):
            context[field.wire] = translate_value(
                keywords[name], arguments, field.type, subject, translation.again(), field
            )
        else:
            with blame(lambda: None, subject):
                term = constant(keywords[name])
            context[field.wire] = _checked_for_field(
                term, field, subject, "the constant", translation.again()
            )
    return ["object", context]


def _carried_or_default(
    target: type[BaseModel],
    field: ModelField,
    arguments: Sequence[Term],
    translation: Translation,
    answered: Container[str],
) -> Expression:
    """Fills a field that has no keyword, from an argument's field or else from its default."""
    subject = f"{target.__name__}.{field.name}"
    for owner in reversed(arguments):
        assert isinstance(owner.type, t.Model)
        if twin := fields_of(owner.type.cls).get(field.name):
            is_answered = owner is arguments[0] and twin.wire in answered
            type_ = t.without_none(twin.type) if is_answered else twin.type
            term = Term(["get", owner.expression, twin.wire], type_, source=twin)
            return _checked_for_field(
                term, field, subject, f"{owner.type}.{field.name}", translation
            )
    with blame_field(target, field.name):
        default = default_of(field)
    if default is None:
        owners = " or ".join(str(owner.type) for owner in arguments)
        raise DefinitionError(
            f"Nothing gives {subject} a value.",
            f"Pass {field.name}=... to .to(), add it to {owners}, or give it a default.",
        )
    return literal(default.value)


def _checked_for_field(
    term: Term, field: ModelField, subject: str, origin: str, translation: Translation
) -> Expression:
    """Checks that the term's type fits the field, and returns the expression to store there."""
    if not assignable(term.type, field.type, translation.by_shape):
        problem = f"{subject} holds {field.type}, but {origin} is {term.type}."
        remedy = f"Pass {field.name}=... to .to(). {misfit_remedy(term.type, field.type)}"
        raise DefinitionError(problem, remedy)
    with blame(lambda: None, subject):
        return stored_in(field, term, translation)
