"""Translates the tests that narrow a union: `is None`, a comparison with a choice, `isinstance`."""

import ast
import datetime
import uuid
from collections.abc import Callable

from pydantic import HttpUrl

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.compatibility import may_be_equal
from trax_sm.authoring.models.fields import fields_of, has_identity, tag_of, tag_values
from trax_sm.authoring.translation.scope import Facts, Scope, TranslatedTest, key_of, show
from trax_sm.authoring.translation.terms import Term, is_simple, joined
from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.expressions import Expression

_JSON_MEMBERS = (t.NONE, t.BOOL, t.FLOAT, t.STR, t.ListOf(t.JSON), t.DictOf(t.STR, t.JSON))
_RUNTIME_TYPES: dict[t.Type, tuple[type, str]] = {
    t.NONE: (type(None), "null"),
    t.BOOL: (bool, "boolean"),
    t.INT: (int, "number"),
    t.FLOAT: (float, "number"),
    t.STR: (str, "string"),
    t.DATE: (datetime.date, "string"),
    t.DATETIME: (datetime.datetime, "string"),
    t.DURATION: (datetime.timedelta, "number"),
    t.TIME: (datetime.time, "string"),
    t.URL: (HttpUrl, "string"),
    t.UUID: (uuid.UUID, "string"),
}


def narrowed(test: Expression, term: Term, if_true: t.Type, if_false: t.Type) -> TranslatedTest:
    """Pairs a test with the term's type on each side. If the types decide it, it is a constant."""
    if t.NEVER in (if_true, if_false) and _cannot_fail(term):
        return TranslatedTest(if_false == t.NEVER)
    yes, no = ({key_of(term): side} if side != t.NEVER else {} for side in (if_true, if_false))
    return TranslatedTest(test, yes, no)


def _cannot_fail(term: Term) -> bool:
    """Whether skipping the term hides no fault: it is simple, or an earlier test evaluated it."""
    return is_simple(term.expression) or term.untested is not None


def is_none(term: Term) -> TranslatedTest:
    may_be_none = {t.NONE, t.JSON} & set(t.members(term.type))
    test = ["eq", term.expression, None]
    return narrowed(test, term, t.NONE if may_be_none else t.NEVER, t.without_none(term.type))


def among_choices(
    test: Expression, node: ast.expr, term: Term, choices: t.Type, scope: Scope
) -> TranslatedTest:
    """Narrows a term by `test`, which says whether it is one of the constant `choices`.

    If the term is the tag of a union of models, that union is narrowed too.
    """
    values = t.choices_of(choices) or []
    owner = owner_of(node, scope)
    type_ = _with_each_bool(term.type) if t.BOOL in t.members(t.widen(choices)) else term.type

    def may_match(member: t.Type) -> bool:
        if isinstance(member, t.Exactly):
            return member.value in values
        return member != t.NONE or None in values

    def may_differ(member: t.Type) -> bool:
        return not (isinstance(member, t.Exactly) or member == t.NONE) or not may_match(member)

    def facts(possible: Callable[[t.Type], bool]) -> Facts:
        found = {key_of(term): t.only(type_, possible)}
        if isinstance(node, ast.Attribute) and owner:
            found[key_of(owner)] = t.only(owner.type, lambda m: _tag_allows(m, node.attr, possible))
        return {key: type_ for key, type_ in found.items() if type_ != t.NEVER}

    matches, differs = (any(map(side, t.members(type_))) for side in (may_match, may_differ))
    if matches != differs and (_cannot_fail(term) or (owner and _cannot_fail(owner))):
        return TranslatedTest(matches)
    return TranslatedTest(test, facts(may_match), facts(may_differ))


def _with_each_bool(type_: t.Type) -> t.Type:
    """A bool as its two choices, so that `case True` and `case False` cover it."""
    if t.BOOL not in t.members(type_):
        return type_
    return t.union(t.only(type_, lambda m: m != t.BOOL), t.Exactly(True), t.Exactly(False))


def owner_of(node: ast.expr, scope: Scope) -> Term | None:
    """The model whose field the node reads, if it reads one."""
    if isinstance(node, ast.Attribute) and isinstance(owner := scope.value(node.value), Term):
        models = t.members(owner.type)
        if all(isinstance(m, t.Model) and node.attr in fields_of(m.cls) for m in models):
            return owner
    return None


def _tag_allows(owner: t.Type, name: str, possible: Callable[[t.Type], bool]) -> bool:
    field = fields_of(owner.cls).get(name) if isinstance(owner, t.Model) else None
    return field is None or any(map(possible, t.members(field.type)))


def instance_test(
    term: Term, classes: tuple[type, ...], node: ast.expr, scope: Scope
) -> TranslatedTest:
    """Translates `isinstance(term, classes)`, and narrows the term."""
    options = [o for m in t.members(term.type) for o in (_JSON_MEMBERS if m == t.JSON else [m])]
    if t.FLOAT in options and (int in classes) != (float in classes):
        problem = f"{show(node)} would tell 2 from 2.0, which JSON does not."
        raise scope.error(node, problem, "Test for (int, float).")
    if any(isinstance(option, t.Items) for option in options):
        raise scope.error(node, f"{show(node)} tests a {term.type}.", "Make a list of it first.")
    matching = [option for option in options if issubclass(_runtime_type(option)[0], classes)]
    others = [option for option in options if option not in matching]
    if not matching or not others:
        test: Expression = ["let", "_", term.expression, not others]
    else:
        try:
            test = scope.let("value", term, lambda v: member_test(v, matching, others)).expression
        except DefinitionError as error:
            raise scope.error(node, error.problem, error.remedy) from None
    return narrowed(test, term, t.union(*matching), t.union(*others))


def member_test(term: Term, matching: list[t.Type], others: list[t.Type]) -> Term:
    """Tests at run time whether a simple term is of a `matching` type, and not one of `others`."""
    value = term.expression
    if others == [t.NONE] and all(map(has_identity, matching)):  # A record is no JSON object.
        return Term(["ne", value, None], t.BOOL)
    tests = []
    for kind in dict.fromkeys(_runtime_type(member)[1] for member in matching):
        mine, rivals = ([m for m in ms if _runtime_type(m)[1] == kind] for ms in (matching, others))
        if not rivals:
            tests.append(["isType", value, kind])
            continue
        models = [member for member in mine + rivals if isinstance(member, t.Model)]
        tag = tag_of(models) if len(models) == len(mine + rivals) else None
        if tag is None:
            remedy = 'Give each model a field such as kind: Literal["card"].'
            raise DefinitionError(f"The parts of {term.type} look alike in JSON.", remedy)
        values = [each for model in models[: len(mine)] for each in tag_values(model, tag)]
        read = ["get", value, tag.wire]
        test = (
            ["eq", read, values[0]] if len(values) == 1 else ["contains", ["const", values], read]
        )
        only_objects = len(models) == len(matching + others)
        tests.append(test if only_objects else ["and", ["isType", value, "object"], test])
    return Term(joined("or", tests), t.BOOL)


def look_alike(left: t.Type, right: t.Type) -> bool:
    """Whether two values that Python tells apart, as a date and its text, may be one in JSON."""
    lefts, rights = (
        [m for m in t.members(t.widen(side)) if m != t.JSON and not isinstance(m, t.Model)]
        for side in (left, right)
    )
    return any(
        _runtime_type(a)[1] == _runtime_type(b)[1] and not may_be_equal(a, b)
        for a in lefts
        for b in rights
    )


def _runtime_type(member: t.Type) -> tuple[type, str]:
    """The Python class and the JSON type of a member's values."""
    match member:
        case t.Model(cls):
            return cls, "object"
        case t.DictOf():
            return dict, "object"
        case t.ListOf() | t.Items():
            return list, "array"
        case t.TupleOf(_, cls) | t.DataclassOf(_, cls):
            return cls, "array"
        case t.Exactly(kind=kind):
            return kind, _RUNTIME_TYPES[t.widen(t.on_wire(member))][1]
    return _RUNTIME_TYPES[member]
