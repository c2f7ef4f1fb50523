"""Matches a regular expression in linear time, so that no input can stall the server.

pydantic-core's matcher is the fastest that does so, and gets every pattern that can be rewritten in
its syntax. `automaton` gets the rest. tests/fuzz/test_patterns.py compares both with Node.
"""

import re
from collections.abc import Callable
from functools import cache

from pydantic_core import SchemaError, SchemaValidator, core_schema

from trax_sm.ir.automaton import Automaton
from trax_sm.ir.patterns import LOOKAROUNDS, Branches, PatternTerm, class_members, parse_pattern

_SPACES = r"\t-\r\x20\xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF"
_CLASS_ESCAPES = {
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    r"\w": "[0-9A-Za-z_]",
    r"\W": "[^0-9A-Za-z_]",
    r"\s": f"[{_SPACES}]",
    r"\S": f"[^{_SPACES}]",
}
_ATOMS = {"^": "^", "$": "$", ".": r"[^\n\r\u2028\u2029]"}
_SPELLED_ALIKE = re.compile(r"\\(?:[pPux].+|[fnrtv])")


class _NotPortable(Exception):
    """pydantic-core has no way to say this."""


@cache
def matcher(pattern: str) -> Callable[[str], bool]:
    """A function that tells whether a text has a match. The pattern has passed `pattern_fault`."""
    branches = parse_pattern(pattern)
    try:
        return SchemaValidator(core_schema.str_schema(pattern=_write(branches))).isinstance_python
    except (_NotPortable, SchemaError):
        return Automaton(branches).matches


def _write(branches: Branches) -> str:
    """Rewrites a parsed ECMAScript pattern in pydantic-core's syntax, with the same meaning."""
    return "|".join("".join(_atom(term) + term.quantifier for term in each) for each in branches)


def _atom(term: PatternTerm) -> str:
    if term.atom in (*LOOKAROUNDS, r"\b", r"\B", "[]", "[^]"):
        raise _NotPortable
    if term.branches:
        return f"(?:{_write(term.branches)})"
    if term.atom.startswith("["):
        is_negated, members = class_members(term.atom)
        listed = "".join("-".join(map(_character, member)) for member in members)
        return f"[^{listed}]" if is_negated else f"[{listed}]"
    return _ATOMS.get(term.atom) or _character(term.atom)


def _character(written: str) -> str:
    if written in _CLASS_ESCAPES:
        return _CLASS_ESCAPES[written]
    if _SPELLED_ALIKE.fullmatch(written):
        return written
    if len(written) > 1 and written[1].isalnum():
        raise _NotPortable
    return rf"\x{{{ord(written[-1]):X}}}"
