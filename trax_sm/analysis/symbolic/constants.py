"""Turns known JSON into a symbolic value."""

from trax_sm.analysis.logic.terms import literal
from trax_sm.analysis.symbolic.arrays import FixedArray
from trax_sm.analysis.symbolic.objects import object_of
from trax_sm.analysis.symbolic.values import NONE, Value, boolean, number
from trax_sm.ir.values import Json


def constant(value: Json) -> Value:
    """The symbolic value that is exactly this JSON value."""
    match value:
        case None:
            return NONE
        case bool():
            return boolean(literal(value))
        case str():
            return Value(literal(value))
        case list():
            return FixedArray([constant(item) for item in value])
        case dict():
            return object_of({key: constant(item) for key, item in value.items()})
    return number(value)
