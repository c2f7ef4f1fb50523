"""Translates f-strings, `str()`, and the methods of text."""

import ast
import re
from collections.abc import Callable
from enum import Enum

from trax_sm.authoring.models import types as t
from trax_sm.authoring.models.overridden_operators import check_method
from trax_sm.authoring.source.locations import blame
from trax_sm.authoring.translation.arguments import arguments, keywords, typed
from trax_sm.authoring.translation.collections import iterated
from trax_sm.authoring.translation.dicts import dict_item
from trax_sm.authoring.translation.scope import Scope, evaluate, show
from trax_sm.authoring.translation.terms import Static, Term, Value, joined
from trax_sm.ir.expressions import Expression

_AFFIXES = {"startswith": "startsWith", "endswith": "endsWith"}
_ZERO_PADDED = re.compile(r"(?:0([1-9][0-9]?))?d?")
_NO_CONVERSION, _WITH_STR = -1, ord("s")
_ALL = -1  # As the greatest number of splits or replacements.
_FORMAT_IT_ELSEWHERE = (
    "Write {value}, or {number:05d} for leading zeros. Format the rest on the page."
)


def text_method(text: Term, name: str, node: ast.Call, scope: Scope) -> Term | None:
    """Translates a method of `str`, or returns None if that method does not translate."""
    with blame(lambda: scope.locate(node)):
        for member in _enum_members(text.type):
            check_method(member, name)
    match name:
        case "startswith" | "endswith":
            return _affix(text, _AFFIXES[name], arguments(node, scope, "text")[0], scope)
        case "strip" | "lower" | "upper":
            arguments(node, scope)
            return Term([name, text.expression], t.STR)
        case "split":
            return _split(text, node, scope)
        case "replace":
            old, new, *count = arguments(node, scope, "old", "new", "count", needs=2)
            texts = [typed(each, scope, t.STR).expression for each in (old, new)]
            most = typed(count[0], scope, t.INT).expression if count else _ALL
            return Term(["replace", text.expression, *texts, most], t.STR)
        case "join":
            return _join(text, arguments(node, scope, "items")[0], scope)
    return None


def _affix(text: Term, operator: str, argument: ast.expr, scope: Scope) -> Term:
    """Translates `startswith` or `endswith`, with one text or a tuple of them."""
    affixes = scope.operand(argument)
    if not (isinstance(affixes.type, t.TupleOf) and t.widen(t.union(*affixes.type.items)) == t.STR):
        return Term([operator, text.expression, typed(argument, scope, t.STR).expression], t.BOOL)
    name = scope.translation.fresh("affix")

    def any_affix(bound: Term) -> Term:
        test = [operator, bound.expression, ["var", name]]
        return Term(["any", name, affixes.expression, test], t.BOOL)

    return scope.let("text", text, any_affix)


def _split(text: Term, node: ast.Call, scope: Scope) -> Term:
    given = keywords(node, scope, "sep", "maxsplit", positional=2)
    separator = scope.term(given["sep"]) if "sep" in given else Term(None, t.NONE)
    if t.widen(t.without_none(separator.type)) not in (t.STR, t.NEVER):
        problem = f"{show(given['sep'])} is a {t.widen(separator.type)}."
        raise scope.error(
            given["sep"], problem, "Split at a str, or at white space with no argument."
        )
    most = typed(given["maxsplit"], scope, t.INT).expression if "maxsplit" in given else _ALL
    return Term(["split", text.expression, separator.expression, most], t.ListOf(t.STR))


def _join(separator: Term, argument: ast.expr, scope: Scope) -> Term:
    items, item = iterated(argument, scope)
    if t.widen(item) not in (t.STR, t.NEVER):
        problem = f"{show(argument)} gives {t.widen(item)}, and only text is joined."
        raise scope.error(
            argument, problem, 'Make each item text, as in ", ".join(str(n) for n in ns).'
        )
    return Term(["join", separator.expression, items], t.STR)


def call_str(node: ast.Call, scope: Scope) -> Term:
    [argument] = arguments(node, scope, "object")
    return _as_text(scope.operand(argument), str, argument, scope)


@evaluate.register
def _f_string(node: ast.JoinedStr, scope: Scope) -> Value:
    parts = [scope.term(part).expression for part in node.values]
    return Term(joined("concat", parts or [""]), t.STR)


@evaluate.register
def _replacement_field(node: ast.FormattedValue, scope: Scope) -> Value:
    value, spec = scope.value(node.value), _format_spec(node, scope)
    if node.conversion not in (_NO_CONVERSION, _WITH_STR):
        problem = f"The !{chr(node.conversion)} form of {show(node.value)} does not translate."
        raise scope.error(node.value, problem, _FORMAT_IT_ELSEWHERE)
    term = scope.present(value, node.value)
    if not spec:
        return _as_text(term, str if node.conversion == _WITH_STR else format, node.value, scope)
    padding = _ZERO_PADDED.fullmatch(spec)
    is_int = t.widen(term.type) == t.INT and not _enum_members(term.type)
    if not (padding and is_int and node.conversion == _NO_CONVERSION):
        problem = f"The format {spec!r} does not translate for this {t.widen(term.type)}."
        raise scope.error(node.value, problem, _FORMAT_IT_ELSEWHERE)
    return scope.let(
        "number", term, lambda number: _padded(number.expression, int(padding[1] or 0))
    )


def _format_spec(node: ast.FormattedValue, scope: Scope) -> str:
    parts = node.format_spec.values if isinstance(node.format_spec, ast.JoinedStr) else []
    if not all(isinstance(part, ast.Constant) for part in parts):
        problem = f"The format of {show(node.value)} is not written out."
        raise scope.error(node.value, problem, _FORMAT_IT_ELSEWHERE)
    return "".join(ast.literal_eval(part) for part in parts)


def _padded(number: Expression, width: int) -> Term:
    """Pads an int with zeros. A minus sign counts towards the width, and goes before the zeros."""
    sign = ["if", ["lt", number, 0], "-", ""]
    zeros = ["slice", "0" * width, ["len", ["decimal", number]], None]
    return Term(["concat", sign, zeros, ["decimal", ["abs", number]]], t.STR)


def _as_text(term: Term, spell: Callable[[object], str], node: ast.expr, scope: Scope) -> Term:
    """Translates `str(term)` or `format(term)`, as `spell` says. They can differ for an enum."""
    members, type_ = _enum_members(term.type), t.on_wire(term.type)
    if all(spell(member) == spell(member.value) for member in members):
        match t.widen(type_):
            case t.STR | t.DATE | t.TIME | t.URL | t.NEVER:
                return Term(term.expression, t.STR)
            case t.INT:
                return Term(["decimal", term.expression], t.STR)
            case t.BOOL:
                return Term(["if", term.expression, "True", "False"], t.STR)
            case t.UUID:
                return Term(["uuid", term.expression], t.STR)
    elif len(members) == len(t.members(term.type)) == len(t.members(type_)):
        table = scope.as_term(Static({member: spell(member) for member in members}), node)
        return Term(dict_item(table, term, node, scope).expression, t.STR)
    problem = f"{show(node)} is a {t.widen(term.type)}, whose text does not translate."
    remedy = (
        "Use text, an int, a bool, a date, a time, a URL, a UUID or an enum. "
        "Format anything else on the page."
    )
    raise scope.error(node, problem, remedy)


def _enum_members(type_: t.Type) -> list[Enum]:
    choices = (member.value for member in t.members(type_) if isinstance(member, t.Exactly))
    return [choice for choice in choices if isinstance(choice, Enum)]
