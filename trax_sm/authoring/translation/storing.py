"""Prepares a computed value for a field, by stripping it or changing its case as pydantic would.

The engines tidy only input. So when a rule computes a value for a tidied field, the tidying is
written into the rule's expression. A value that is copied from a field of the same kind needs none.
"""

from collections.abc import Iterator

from trax_sm.authoring.field_schemas.writer import schema_of
from trax_sm.authoring.models.fields import ModelField
from trax_sm.authoring.translation.scope import Translation
from trax_sm.authoring.translation.terms import Term
from trax_sm.engine.inputs import in_case, tidied
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression
from trax_sm.ir.schemas import Schema, reachable, tests_on_entry
from trax_sm.ir.zones import UTC_ZONE

_EMPTY: tuple[Expression, ...] = (None, ["list"], ["const", []], ["const", {}])


def stored_in(field: ModelField, term: Term, translation: Translation) -> Expression:
    """Returns the expression to store in the field, for a term that fits the field's type.

    Raises DefinitionError, with no location, if the field has a rule that no expression can apply.
    """
    if translation.by_shape or term.expression in _EMPTY:  # A migration only carries values over.
        return term.expression
    wanted = _schema(field)
    given = _schema(term.source) if term.source else {}
    _check_currency(given, wanted)
    missing = set(_rules_in(wanted)) - set(_rules_in(given))
    if missing & {"past", "future", "pattern"}:
        raise DefinitionError(
            "it has a test that runs only when a value is entered, which this value would skip.",
            "Take it straight from a field of the same type, or leave the test to the trigger.",
        )
    return _tidied(term.expression, wanted, translation) if missing else term.expression


def _schema(field: ModelField) -> Schema:
    """The field's schema without its nested models, which were tidied when they were built."""
    return schema_of(field, UTC_ZONE, lambda _: "")


def _parts(schema: Schema) -> Iterator[Schema]:
    return reachable(schema, {"": {}})


def _rules_in(schema: Schema) -> Iterator[str]:
    """The names of the schema's rules that apply only to input, and never to a stored value."""
    for part in _parts(schema):
        rules = part.get("input", {})
        yield from tests_on_entry(part) | rules.keys() & {"trim"}
        if "case" in rules:
            yield rules["case"]


def _check_currency(given: Schema, wanted: Schema) -> None:
    one, other = (
        next((p["money"] for p in _parts(s) if "money" in p), None) for s in (given, wanted)
    )
    if one and other and one != other:
        names = ["{currency} to {digits} decimals".format(**money) for money in (one, other)]
        problem = f"an amount in {names[0]} would become one in {names[1]}."
        raise DefinitionError(problem, "Give both fields one Money, or convert the amount.")


def _tidied(value: Expression, schema: Schema, translation: Translation) -> Expression:
    """Wraps an expression in the stripping and the change of case that the schema asks for."""
    if not any(_rules_in(schema)):
        return value
    if schema.get("type") == "string":
        rules = schema["input"]
        if isinstance(value, str):
            return in_case(schema, tidied(schema, value) or value.strip())
        value = ["strip", value] if "trim" in rules else value
        return [rules["case"], value] if "case" in rules else value
    name = translation.fresh("each")
    each: Expression = ["var", name]
    if "items" in schema:
        return ["map", name, value, _tidied(each, schema["items"], translation)]
    if "anyOf" in schema:
        result = each
        for branch in (branch for branch in schema["anyOf"] if any(_rules_in(branch))):
            tidy = _tidied(each, branch, translation)
            result = ["if", ["isType", each, branch["type"]], tidy, result]
        return ["let", name, value, result]
    raise DefinitionError(
        "a rule cannot strip or change the case of the text in a dict.",
        "Take the dict straight from a field of the same type, or give it plain str values.",
    )
