"""Translates Python's truthiness, which depends on the static type of the value."""

from trax_sm.authoring.models import types as t
from trax_sm.authoring.translation.terms import Term, joined
from trax_sm.ir.expressions import Expression
from trax_sm.ir.values import Json


def is_always_true(type_: t.Type) -> bool:
    """Whether every value of the type is true, as every model and every date is."""
    return type_ != t.NEVER and all(map(_is_true, t.members(t.widen(type_))))


def _is_true(member: t.Type) -> bool:
    match member:
        case (
            t.Model() | t.DataclassOf() | t.Exactly()
        ):  # Widened, only a plain enum's member is Exactly.
            return True
        case t.TupleOf(items):
            return bool(items)
    return member in (t.DATE, t.DATETIME, t.TIME, t.URL, t.UUID)


def truth_of(term: Term) -> Term:
    """Translates `bool(term)`. The result may repeat the term, so pass a simple one."""
    present = t.widen(t.without_none(term.type))
    if present == t.NEVER:
        return Term(False, t.BOOL)
    tests: list[Expression] = []
    if t.NONE in t.members(term.type):
        tests.append(["ne", term.expression, None])
    if not is_always_true(present):
        tests.append(_is_filled(term.expression, present))
    return Term(joined("and", tests) if tests else True, t.BOOL)


def _is_filled(value: Expression, type_: t.Type) -> Expression:
    match type_:
        case t.BOOL:
            return value
        case t.INT | t.FLOAT | t.DURATION:
            return ["ne", value, 0]
        case t.STR:
            return ["ne", value, ""]
        case t.ListOf() | t.DictOf() | t.TupleOf() | t.Items():
            return ["gt", ["len", value], 0]
    members = [member for member in t.members(type_) if not _is_true(member)]
    falsy = [empty for member in members for empty in _empty_values(member)]
    return ["not", ["contains", ["const", falsy], value]]


def _empty_values(member: t.Type) -> list[Json]:
    """The JSON values of this type that are false in Python."""
    match member:
        case t.JSON:
            return [None, 0, "", [], {}]
        case t.STR:
            return [""]
        case t.Primitive():
            return [0]  # False equals 0.
    return [{} if isinstance(member, t.DictOf) else []]
