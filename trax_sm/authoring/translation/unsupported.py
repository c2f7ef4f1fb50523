"""The advice that errors give for Python that does not translate."""

import ast
import datetime
import math
import random
import re
import time
import uuid
from dataclasses import is_dataclass
from types import FunctionType, MethodType

ESCAPE_HATCH = "If it cannot be said that way, use custom_guard or custom_reducer."

_COMPREHEND = "Use a comprehension, or any(), all() or sum() over one."
BUILD_ANEW = (
    "Build a new value: [*items, item], {**mapping, key: value}, or model_copy(update=...)."
)
_PATTERN = "Put Field(pattern=...) on the field."
_CLOCK = "Use today() or now() from trax_sm, which read the clock that advance is given."
_CHANCE = "Every engine must reach the same result. Pass the value in as a trigger's input."
SORT_ELSEWHERE = "sorted() takes numbers or dates. Use min() or max(), or sort where it is shown."
NO_SETS = "Use a list. To find repeats, compare positions with enumerate()."
_TEXT = "Use an f-string, and format numbers where they are shown."

_NODES: dict[type[ast.AST], tuple[str, str]] = {
    ast.For: ("A `for` loop", _COMPREHEND),
    ast.While: ("A `while` loop", _COMPREHEND),
    ast.Try: ("`try`", "Test for the bad case with `if` beforehand."),
    ast.Raise: (
        "A `raise` that can be reached",
        "Refuse with a guard or an invariant that returns False.",
    ),
    ast.Assert: ("`assert`", "Use `if`, and return a value on each path."),
    ast.Delete: ("`del`", BUILD_ANEW),
    ast.Import: ("An import", "Import at the top of the module."),
    ast.ImportFrom: ("An import", "Import at the top of the module."),
    ast.FunctionDef: ("A nested function", "Define the helper at the top level of the module."),
    ast.Lambda: ("A nested lambda", "Define a helper with `def`, or use a comprehension."),
    ast.Expr: ("A statement whose value is not used", f"Nothing can be changed. {BUILD_ANEW}"),
    ast.NamedExpr: ("`:=`", "Use a `def`, and assign the name on a line of its own."),
    ast.SetComp: ("A set comprehension", NO_SETS),
    ast.Starred: ("`*` outside a list", "Pass each argument by itself."),
    ast.Pow: ("`**`", "Multiply it out, as in x * x."),
    ast.BitAnd: ("`&`", "Use `and`."),
    ast.BitOr: ("`|`", "Use `or`, or {**a, **b} for dicts."),
    ast.Invert: ("`~`", "Use `not`."),
}

_FUNCTIONS: list[tuple[tuple[object, ...], str]] = [
    ((datetime.date.today, datetime.datetime.now, datetime.datetime.today, time.time), _CLOCK),
    ((datetime.datetime.utcnow,), _CLOCK),
    ((uuid.uuid4, uuid.uuid1, random.random, random.randint, random.choice), _CHANCE),
    ((re.match, re.fullmatch, re.search), _PATTERN),
    ((reversed,), "Use items[::-1]."),
    ((format, repr), _TEXT),
    ((divmod,), "Use // and %."),
    ((math.trunc,), "Use int()."),
    ((map, filter, zip), _COMPREHEND),
    ((range,), "Use enumerate(items) for positions, or a <= x < b for a range."),
    ((set, frozenset), NO_SETS),
    ((getattr, hasattr), "Name the field, and use isinstance() to tell models apart."),
    ((super,), "Move what both classes share into a helper function."),
    ((print,), "Remove it. The function is never called; its translation is run."),
]

_METHODS = {
    **dict.fromkeys(("append", "extend", "insert", "remove", "pop", "clear", "update"), BUILD_ANEW),
    **dict.fromkeys(("isdigit", "isalpha", "isalnum", "isnumeric", "match", "fullmatch"), _PATTERN),
    **dict.fromkeys(("casefold", "title", "capitalize"), "Use lower() or upper()."),
    "format": _TEXT,
    "isoformat": "Use str() for a date or a time. Format a datetime where it is shown.",
    "strftime": "Use an f-string of its parts, such as .year, or format it where it is shown.",
    "weekday": "Count from a Monday, as in (day - date(2024, 1, 1)).days % 7.",
    "isoweekday": "Count from a Monday, as in (day - date(2024, 1, 1)).days % 7 + 1.",
    "sort": SORT_ELSEWHERE,
    "astimezone": "Take the date straight away, as in moment.astimezone(zone).date().",
    "count": "Use sum(1 for each in items if each == item).",
}


def refusal_of(node: ast.AST) -> tuple[str, str]:
    """The problem and the remedy for a kind of node that has no translation."""
    fallback = f"This construct ({type(node).__name__})", f"Use plain expressions. {ESCAPE_HATCH}"
    construct, remedy = _NODES.get(type(node), fallback)
    return f"{construct} does not translate.", remedy


def function_remedy(function: object) -> str | None:
    """Advice for a function that is known not to translate, or None for any other."""
    if hasattr(function, "__wrapped__") and not isinstance(function, FunctionType | MethodType):
        return "Take off its decorator. It is translated once and never called, so needs no cache."
    if isinstance(function, type) and (is_dataclass(function) or issubclass(function, tuple)):
        return "Make it a constant of the module, or use a pydantic model or a list."
    return next((remedy for known, remedy in _FUNCTIONS if function in known), None)


def method_remedy(name: str) -> str:
    """Advice for a method that does not translate."""
    known = (
        "startswith, endswith, strip, lower, upper, split, replace and join; "
        "get, keys, values and items; date; and model_copy"
    )
    return _METHODS.get(name, f"The methods that translate are {known}. {ESCAPE_HATCH}")
