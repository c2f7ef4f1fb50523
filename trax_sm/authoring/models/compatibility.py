"""Type rules: whether a value may be stored in a field, and whether two values may be equal."""

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.fields import USE_THE_EXACT_CLASS, ModelField, fields_of, given_fields

_JSON_SCALARS = (t.NONE, t.BOOL, t.INT, t.FLOAT, t.STR, t.JSON)


def assignable(source: t.Type, target: t.Type, by_shape: bool = False) -> bool:
    """Whether every value of `source` is a valid `target` once stored. Constraints are ignored.

    JSON does not keep a model's class, so even a subclass is not assignable: its own methods and
    invariants would be lost. A migration wants just that conversion, and passes `by_shape` to
    compare models by their fields.
    """
    targets = dict.fromkeys(t.members(t.on_wire(target)))
    return all(
        member in targets or any(_fits(member, each, by_shape) for each in targets)
        for member in t.members(t.on_wire(source))
    )


def _fits(source: t.Type, target: t.Type, by_shape: bool) -> bool:
    match source, target:
        case t.Exactly(), t.Primitive():
            return assignable(t.widen(source), target)
        case t.INT, t.FLOAT:
            return True
        case t.TupleOf(items), _:
            return _fits(t.ListOf(t.union(*items)), target, by_shape)
        case t.ListOf(item), t.ListOf(wanted) | (t.JSON as wanted):
            return assignable(item, wanted, by_shape)
        case t.Items(item), t.Items(wanted) if t.is_set(source):
            return assignable(item, wanted)
        case t.DictOf(_, value) as mapping, t.DictOf(_, wanted) | (t.JSON as wanted):
            return t.has_text_keys(mapping) and assignable(value, wanted, by_shape)
        case t.Model() as given, t.Model() as model:
            return by_shape and _same_shape(given, model)
    return target == t.JSON and source in _JSON_SCALARS


def _same_shape(source: t.Model, target: t.Model) -> bool:
    """Whether the target has every field of the source, and a default for each other field."""
    given = {field.wire: field for field in fields_of(source.cls).values()}
    wanted = {field.wire for field in fields_of(target.cls).values()}
    return given.keys() <= wanted and all(
        _can_fill(given[field.wire], field) if field.wire in given else not field.info.is_required()
        for field in given_fields(target.cls)
    )


def _can_fill(source: ModelField, target: ModelField) -> bool:
    return not source.formula and assignable(source.type, target.type, by_shape=True)


def misfit_remedy(given: t.Type, wanted: t.Type) -> str:
    """The advice for an error about a value of type `given` where `wanted` is needed."""
    if assignable(t.without_none(given), wanted):
        return "Say what None becomes, as in `x if x is not None else ...`."
    if t.widen(given) == t.FLOAT and assignable(t.INT, wanted):
        return "Keep it whole, with // or round()."
    if any(map(t.is_set, t.members(wanted))):
        return "Give a set of its choices: a field, a constant, or one that is written out."
    if isinstance(given, t.Items):
        return "Make a list of it, with list(...)."
    if assignable(given, wanted, by_shape=True):
        return USE_THE_EXACT_CLASS
    return "Give a value of that type, or change the field's type."


def may_be_equal(left: t.Type, right: t.Type) -> bool:
    """Whether Python could find such values equal, leaving aside None and a Literal's choices."""
    lefts, rights = (t.members(t.widen(t.without_none(side))) for side in (left, right))
    return (
        not lefts
        or not rights
        or any(_overlap(a, b) or _overlap(b, a) for a in lefts for b in rights)
    )


def _overlap(left: t.Type, right: t.Type) -> bool:
    """Whether two types that are not unions may have equal values. Callers try both orders."""
    match left, right:
        case t.Exactly(kind=one), t.Exactly(kind=other):
            return one is other
        case t.ListOf(item), t.ListOf(other_item):
            return may_be_equal(item, other_item)
        case t.DictOf(key, value), t.DictOf(other_key, other_value):
            return may_be_equal(key, other_key) and may_be_equal(value, other_value)
        case (t.TupleOf(items), t.TupleOf(others)) | (t.DataclassOf(items), t.DataclassOf(others)):
            return len(items) == len(others) and all(map(may_be_equal, items, others))
        case t.Items(), t.Items():
            return True
        case ((t.ListOf(inner) | t.DictOf(_, inner)), t.JSON):
            return may_be_equal(inner, t.JSON)
        case (t.INT, t.FLOAT) | (t.BOOL, t.INT | t.FLOAT):
            return True
    return left == right or (right == t.JSON and left in _JSON_SCALARS)
