"""Translates the ways to build a model: its constructor, `model_copy`, and its fields' defaults."""

import ast
from types import FunctionType
from typing import Any

from pydantic import BaseModel, ValidationError, create_model

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.checks import check_model
from trax_sm.authoring.models.compatibility import assignable, misfit_remedy
from trax_sm.authoring.models.fields import (
    ModelField,
    blame_field,
    fields_of,
    given_fields,
    keywords_of,
    suggest,
)
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation.constants import constant
from trax_sm.authoring.translation.inlining import inline
from trax_sm.authoring.translation.scope import Scope, Translation, show
from trax_sm.authoring.translation.storing import stored_in
from trax_sm.authoring.translation.terms import Static, Term, literal
from trax_sm.authoring.translation.unsupported import function_remedy
from trax_sm.authoring.vocabulary import clock
from trax_sm.authoring.vocabulary.field_marker import FieldMarker
from trax_sm.ir.errors import DefinitionError

_DEFAULT_IS_FIXED = "A default is worked out once, when the machine is built."


def default_of(field: ModelField) -> Static | None:
    """The field's default as JSON, or None if it has no default.

    Raises DefinitionError, with no location, for a default that is not a constant of the field's
    type.
    """
    if field.formula or field.info.is_required():
        return None
    if field.info.default_factory_takes_validated_data:
        problem = f"its default_factory reads other fields. {_DEFAULT_IS_FIXED}"
        raise DefinitionError(problem, "Make it @derived, or set it on an edge.")
    if factory := field.info.default_factory:
        _check_repeatable(factory)
    if isinstance(marker := field.info.default, FieldMarker):
        problem = f"{type(marker).__name__} is given as its default, but goes inside Annotated."
        raise DefinitionError(problem, f"Write {marker.example}.")
    default = constant(_default_value(field))
    if not assignable(default.type, field.type):
        problem = f"its default is {default.type}, which is not a {field.type}."
        raise DefinitionError(problem, "Change the default, or the type, as with `| None`.")
    expression = default.expression
    return Static(expression[1] if isinstance(expression, list) else expression)


def _default_value(field: ModelField) -> object:
    own = field.info.validate_default
    if not (field.config.get("validate_default") if own is None else own):
        return field.info.get_default(call_default_factory=True)
    # With validate_default, pydantic may change the default, so let it validate one.
    declared: Any = (field.info.annotation, field.info)
    try:
        return vars(create_model("Default", __config__=field.config, value=declared)())["value"]
    except ValidationError as error:
        problem = f"its default is not valid: {error.errors()[0]['msg']}."
        raise DefinitionError(problem, "Change the default.") from None


def _check_repeatable(factory: object) -> None:
    """Refuses a `default_factory` that might not return the same value each time."""
    if factory in (list, dict, set, frozenset, str, int, float, bool):
        return
    if isinstance(factory, type) and issubclass(factory, BaseModel):
        for field in given_fields(factory):
            with blame_field(factory, field.name):
                if default_of(field) is None:
                    raise DefinitionError("it has no default.", f"Give it one. {_DEFAULT_IS_FIXED}")
        return
    is_clock = factory in (clock.today, clock.now)
    if is_clock or function_remedy(factory) or not isinstance(factory, FunctionType):
        name = getattr(factory, "__qualname__", repr(factory))
        remedy = "Set the field on an edge, from the trigger's input or from today() or now()."
        raise DefinitionError(
            f"default_factory={name} may differ each time. {_DEFAULT_IS_FIXED}", remedy
        )
    # The result is not needed. Translating it refuses any use of the clock or of chance.
    inline(factory, [], {}, Scope(Translation(no_clock=_DEFAULT_IS_FIXED), (), {}, {}))


def construct(cls: type[BaseModel], node: ast.Call, scope: Scope) -> Term:
    """Translates a call of a model's class, such as `Line(sku="pen")`."""
    if node.args or any(keyword.arg is None for keyword in node.keywords):
        remedy = f"Name each one, as in {cls.__name__}(field=value)."
        raise scope.error(node, f"{show(node)} does not name its fields.", remedy)
    with blame(lambda: scope.locate(node)):
        check_model(cls)
    by_keyword = {name: field for field in given_fields(cls) for name in keywords_of(field)}
    given = _assigned(cls, by_keyword, [(k.arg or "", k.value) for k in node.keywords], scope)
    fields = {}
    for field in given_fields(cls):
        if field.wire in given:
            with blame(lambda: scope.locate(node), f"{cls.__name__}.{field.name}"):
                fields[field.wire] = stored_in(field, given[field.wire], scope.translation)
            continue
        with blame_field(cls, field.name):
            default = default_of(field)
        if default is None:
            raise scope.error(node, f"{show(node)} lacks {field.name}.", f"Add {field.name}=...")
        fields[field.wire] = literal(default.value)
    return Term(["object", fields], t.Model(cls))


def copy_with(model: Term, node: ast.Call, scope: Scope) -> Term:
    """Translates `model.model_copy(update={...})`."""
    assert isinstance(model.type, t.Model)
    options = {keyword.arg: keyword.value for keyword in node.keywords}
    update = options.get("update", ast.Dict([], []))
    changes = []
    if isinstance(update, ast.Dict):
        pairs = zip(update.keys, update.values, strict=True)
        changes = [(str(k.value), value) for k, value in pairs if isinstance(k, ast.Constant)]
    written_out = isinstance(update, ast.Dict) and len(changes) == len(update.keys)
    if node.args or options.keys() - {"update", "deep"} or not written_out:
        remedy = 'Write the fields out, as in model_copy(update={"quantity": 2}).'
        raise scope.error(node, f"{show(node)} does not show which fields change.", remedy)
    by_name = {field.name: field for field in given_fields(model.type.cls)}
    terms = _assigned(model.type.cls, by_name, changes, scope)
    # pydantic does not validate a copy, so these values are not tidied.
    fields = {wire: term.expression for wire, term in terms.items()}
    return Term(["merge", model.expression, ["object", fields]], model.type) if fields else model


def _assigned(
    cls: type[BaseModel],
    known: dict[str, ModelField],
    values: list[tuple[str, ast.expr]],
    scope: Scope,
) -> dict[str, Term]:
    """Translates and type-checks the values that are given for fields. They come by wire name."""
    fields = {}
    for name, node in values:
        if name not in known:
            is_derived = name in fields_of(cls) and fields_of(cls)[name].formula
            remedy = "It is derived, so leave it out." if is_derived else suggest(name, known)
            raise scope.error(node, f"{cls.__name__} takes no field {name}.", remedy)
        term = scope.term(node)
        check_fits(term, known[name].type, f"{cls.__name__}.{name}", node, scope)
        fields[known[name].wire] = term
    return fields


def check_fits(term: Term, wanted: t.Type, subject: str, node: ast.expr, scope: Scope) -> None:
    """Refuses a term that cannot be stored in `subject`, whose type is `wanted`."""
    if not assignable(term.type, wanted, scope.translation.by_shape):
        problem = f"{subject} holds {wanted}, but {show(node)} is {term.type}."
        raise scope.error(node, problem, misfit_remedy(term.type, wanted))
