r"""Rewrites a field's regular expression, so that ECMAScript matches what pydantic would.

The two share most syntax, but differ on what `\w`, `\s`, `\b` and `.` match. pydantic itself has
two dialects: Rust's by default, and Python's for a compiled pattern or `regex_engine="python-re"`.
`\d` is left as 0 to 9, since a field that asks for digits seldom wants those of every script.
"""

import re
from functools import cache
from typing import NamedTuple

from trax_sm.ir.errors import DefinitionError
from trax_sm.ir.patterns import (
    LOOKAROUNDS,
    Branches,
    PatternTerm,
    class_members,
    parse_pattern,
    pattern_fault,
    terms_in,
)

_AS_JAVASCRIPT = "Write it as JavaScript would: ^ and $ for the ends, and [A-Za-z] for either case."
# pydantic lets a backslash stand before these, and browsers do not.
_NEVER_ESCAPED = " !\"#%&',-:;=@_`~"
_SET_OPERATOR = re.compile(r"&&|--|~~")


class _RegexDialect(NamedTuple):
    """How to spell in ECMAScript what Rust's or Python's regular expressions mean."""

    members: dict[str, str]  # What a class escape stands for, as the inside of a class.
    end: str  # What `$` stands for.


_RUST = _RegexDialect(
    {r"\w": r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d", r"\s": r"\p{White_Space}"}, "$"
)
_PYTHON = _RegexDialect({r"\w": r"\p{L}\p{N}_", r"\s": r"\p{White_Space}\x1c-\x1f"}, r"(?=\n?$)")


class Patterns(NamedTuple):
    """The two ECMAScript patterns of a field.

    `entered` is for new input, and matches just what pydantic matches. `stored` is for stored
    values. It also matches what ECMAScript makes of the pattern as written, since IR format 1
    accepted that.
    """

    entered: str
    stored: str


def patterns_for(written: str | re.Pattern[str], regex_engine: str | None) -> Patterns:
    """Raises DefinitionError, with no location, for a pattern that a browser cannot run."""
    if not isinstance(written, re.Pattern):
        return _patterns(written, regex_engine == "python-re")
    if written.flags != re.UNICODE:
        raise DefinitionError(
            "its pattern has flags, which the browser would not apply.", _AS_JAVASCRIPT
        )
    return _patterns(written.pattern, is_python=True)


@cache
def _patterns(written: str, is_python: bool) -> Patterns:
    if pattern_fault(written):
        written = re.sub(r"\\(.)", _plain_escape, written)
    if fault := pattern_fault(written):
        raise DefinitionError(fault, _AS_JAVASCRIPT)
    branches, dialect = parse_pattern(written), _PYTHON if is_python else _RUST
    terms = list(terms_in(branches))
    if not is_python and any(map(_has_set_operator, terms)):
        problem = "the pattern has &&, -- or ~~ in a class, which browsers take as characters."
        raise DefinitionError(problem, "List the class's characters, each once, with - last.")
    if all(_atom(term.atom, dialect) == term.atom for term in terms):
        return Patterns(written, written)
    entered = _write(branches, dialect)
    if entered.endswith(_PYTHON.end):  # At the very end it needs no lookahead, which is slow.
        entered = entered.removesuffix(_PYTHON.end) + r"\n?$"
    return Patterns(entered, f"{written}|{entered}")


def _plain_escape(escape: re.Match[str]) -> str:
    return rf"\x{ord(escape[1]):02x}" if escape[1] in _NEVER_ESCAPED else escape[0]


def _has_set_operator(term: PatternTerm) -> bool:
    return term.atom[0] == "[" and bool(_SET_OPERATOR.search(re.sub(r"\\.", "x", term.atom)))


def _write(branches: Branches, dialect: _RegexDialect) -> str:
    return "|".join("".join(_term(term, dialect) for term in branch) for branch in branches)


def _term(term: PatternTerm, dialect: _RegexDialect) -> str:
    if not term.branches:
        return _atom(term.atom, dialect) + term.quantifier
    opening = term.atom if term.atom in LOOKAROUNDS else "(?:"  # Group names would repeat.
    return f"{opening}{_write(term.branches, dialect)}){term.quantifier}"


def _atom(atom: str, dialect: _RegexDialect) -> str:
    word = "[" + dialect.members[r"\w"] + "]"
    match atom:
        case ".":
            return r"[^\n]"
        case "$":
            return dialect.end
        case r"\b":
            return f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"
        case r"\B":
            return f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))"
        case r"\w" | r"\s":
            return f"[{dialect.members[atom]}]"
        case r"\W" | r"\S":
            return f"[^{dialect.members[atom.lower()]}]"
    return _class(atom, dialect) if atom.startswith("[") else atom


def _class(atom: str, dialect: _RegexDialect) -> str:
    r"""Rewrites a character class. Classes cannot nest, so `\W` and `\S` are written beside it."""
    is_negated, members = class_members(atom)
    spelled = ["-".join(member) for member in members]
    if not any(member.lower() in dialect.members for member in spelled):
        return atom
    opposites = [dialect.members[each.lower()] for each in spelled if each in (r"\W", r"\S")]
    listed = "".join(
        dialect.members.get(member, "\\" + member if member[0] in "^-" else member)
        for member in spelled
        if member not in (r"\W", r"\S")
    )
    if not opposites:
        return f"[^{listed}]" if is_negated else f"[{listed}]"
    if is_negated:
        return "(?:" + "".join(f"(?=[{each}])" for each in opposites) + f"[^{listed}])"
    classes = [f"[^{each}]" for each in opposites] + ([f"[{listed}]"] if listed else [])
    return f"(?:{'|'.join(classes)})"
