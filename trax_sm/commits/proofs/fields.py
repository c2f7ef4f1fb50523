"""The stored value of one field, as a symbolic value. A reference holds its record's number."""

from collections.abc import Callable

from trax_sm.analysis.logic.terms import BOOL, FALSE, SmtTerm, Symbol, ite, literal
from trax_sm.analysis.symbolic.comparisons import equal
from trax_sm.analysis.symbolic.dates import EPOCH_DAY, MICROSECONDS_A_DAY
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.texts import LOWER
from trax_sm.analysis.symbolic.values import (
    BOOLEAN,
    INTEGER,
    NONE,
    NULL,
    TEXT,
    Scalar,
    Value,
    built,
    choose,
    of_kind,
    text,
)
from trax_sm.commits.model import Field, ShapeModel
from trax_sm.ir.schemas import Schema

_KINDS = {"integer": INTEGER, "boolean": BOOLEAN} | dict.fromkeys(
    ("text", "date", "datetime", "uuid"), TEXT
)


def schema_of(field: Field, shape: ShapeModel) -> Schema:
    """The schema of a field that is not a reference."""
    schema: Schema = shape.schema["properties"][field.name]
    return schema


def unknown(
    field: Field, shape: ShapeModel, schemas: SymbolicSchemas
) -> Callable[[SmtTerm], Value]:
    """A new unknown function, from a record to any value that the field can hold."""
    value_of = schemas.unknown(f"{shape.name}.{field.name}", schema_of(field, shape))
    if field.kind not in _KINDS:
        return value_of

    def known_by_kind(record: SmtTerm) -> Value:
        """States the value's kind outright, so that tests of it fold without the solver."""
        value = value_of(record)
        present = of_kind(_KINDS[field.kind], value.identity)
        return choose(value.is_a(NULL), NONE, present) if field.optional else present

    return known_by_kind


def absence(field: Field) -> Callable[..., SmtTerm]:
    """A new unknown function, which says whether a record's reference is absent."""
    return Symbol(f"{field.name} is absent", BOOL) if field.optional else lambda _: FALSE


def reference(is_absent: SmtTerm, record: SmtTerm) -> Value:
    """The stored form of a reference: null, or the number of the record."""
    return Scalar(ite(is_absent, NULL, INTEGER), record)


def as_stored(value: Value, field: Field, shape: ShapeModel, schemas: SymbolicSchemas) -> Value:
    """The value that is read back from the field after `value` has been written to it.

    Storage moves a datetime to UTC, puts a UUID in lower case, and works out derived fields.
    """
    is_absent = value.is_a(NULL) if field.optional else FALSE
    match field.kind:
        case "reference":
            return reference(is_absent, value.identity)
        case "datetime":
            normal = text(built("in UTC", value.instant))
            normal.instant = value.instant
            normal.whole = value.instant // MICROSECONDS_A_DAY + literal(EPOCH_DAY)
        case "uuid":
            normal = text(LOWER(value.identity))
        case _:
            return schemas.filled(schema_of(field, shape), value)
    return choose(is_absent, NONE, normal)


def same(field: Field, a: Value, b: Value) -> SmtTerm:
    """Whether two values of the field are equal.

    Equal dates have equal day numbers and instants. That follows from their texts, but the solver
    is slow to find it, so it is stated too.
    """
    if field.kind not in ("date", "datetime"):
        return equal(a, b)
    alike = a.whole.eq(b.whole)
    if field.kind == "datetime":
        alike &= a.instant.eq(b.instant)
    return equal(a, b) & (a.is_a(NULL) | alike)
