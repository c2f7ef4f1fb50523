"""Puts a rule's value in a field, tidied as pydantic would tidy it.

The engines tidy only what is entered. So a value that a rule works out is tidied by its expression,
and one that is carried over from a field of the same kind is left as it is.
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
    """For a term of the field's type. Raises DefinitionError, with no location."""
    if translation.by_shape or term.expression in _EMPTY:  # A migration only carries values over.
        return term.expression
    wanted = _schema(field)
    given = _schema(term.source) if term.source else {}
    _check_currency(given, wanted)
    missing = set(_rules_in(wanted)) - set(_rules_in(given))
    if missing & {"past", "future", "pattern"}:
        raise DefinitionError(
            "it has a test that is made only when a value is entered, and this value may not be.",
            "Take it straight from a field of the same type, or leave the test to the trigger.",
        )
    return _tidied(term.expression, wanted, translation) if missing else term.expression


def _schema(field: ModelField) -> Schema:
    """A nested model is left out, since it was tidied when it was made."""
    return schema_of(field, UTC_ZONE, lambda _: "")


def _parts(schema: Schema) -> Iterator[Schema]:
    return reachable(schema, {"": {}})


def _rules_in(schema: Schema) -> Iterator[str]:
    """Those that nothing else in the schema holds a stored value to."""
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
        "the text in a dict is tidied only when it is entered.",
        "Take the dict straight from a field of the same type, or give it plain str values.",
    )
