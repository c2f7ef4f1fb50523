"""Reads regular expressions, and refuses those that would not mean the same in every engine."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import regress

MAX_WRITTEN_SIZE = 1_000_000

_CHARACTER = r"""
    \\u[dD][89abAB]..\\u[dD][c-fC-F]..
  | \\(?:[pPu]\{[^}]*\} | u.... | x.. | c. | .)
  | .
"""
_TOKEN = re.compile(
    rf"""
    (?P<atom> \(\?<[=!] | \(\?<[^>]*> | \(\?. | \[(?:\\.|[^\]\\])*\] | {_CHARACTER} )
    (?: (?P<quantifier> [*+?] | \{{[0-9,]+\}} ) \?? )?  # Laziness cannot change whether it matches.
    """,
    re.DOTALL | re.VERBOSE,
)
_MEMBER = re.compile(rf"({_CHARACTER}) (?: - ({_CHARACTER}) )?", re.DOTALL | re.VERBOSE)
_COUNTS = {"": "1", "?": "0,1", "*": "0,", "+": "1,"}
LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_BOUNDARIES = (r"\b", r"\B")
ASSERTIONS = ("^", "$", *_BOUNDARIES, *LOOKAROUNDS)  # These take no character.
_REFUSED_ATOMS = {
    r"\(\?[ims-]": "has inline flags, which many browsers refuse",
    r"\\[k1-9]": "has a back reference, which is not supported",
    r"\\u(\{0*)?[dD][89a-fA-F]\w\w\}?": "has a lone surrogate, which no text holds",
}

Branches: TypeAlias = list[list["PatternTerm"]]


class PatternTerm(NamedTuple):
    """One atom of a pattern, such as `a`, `[0-9]` or a group, with its quantifier."""

    atom: str  # For a group, its opening.
    quantifier: str
    branches: Branches  # Only a group has any.

    @property
    def counts(self) -> tuple[int, int | None]:
        """The least and the most times that the atom repeats. None means no limit."""
        bounds = _COUNTS.get(self.quantifier, self.quantifier[1:-1]).split(",")
        return int(bounds[0]), int(bounds[-1]) if bounds[-1] else None


def pattern_fault(pattern: str) -> str | None:
    """Why a pattern would not mean the same in every engine, if it would not."""
    try:
        regress.Regex(pattern, "u")
    except regress.RegressError as error:
        return f"the pattern is not an ECMAScript regular expression with the u flag ({error})."
    try:
        branches = parse_pattern(pattern)
        if fault := next(_faults(list(terms_in(branches))), None):
            return f"the pattern {fault}."
        if _written_size(branches) <= MAX_WRITTEN_SIZE:
            return None
    except RecursionError:
        pass
    return "the pattern nests too many groups, or repeats one too often."


def _faults(terms: list[PatternTerm]) -> Iterator[str]:
    names = [term.atom for term in terms if term.branches and term.atom.endswith(">")]
    if len(names) != len(set(names)):
        yield "has a repeated group name, which many browsers refuse"
    for term in terms:
        yield from (why for atom, why in _REFUSED_ATOMS.items() if re.fullmatch(atom, term.atom))
        if term.atom in _BOUNDARIES and term.quantifier:
            yield "repeats a word boundary, which browsers refuse"


def parse_pattern(pattern: str) -> Branches:
    """Parses a pattern into a tree. It assumes valid syntax, which `pattern_fault` checks first."""
    groups = [PatternTerm("", "", [[]])]
    for atom, quantifier in _TOKEN.findall(pattern):
        if atom.startswith("("):
            groups.append(PatternTerm(atom, "", [[]]))
        elif atom == "|":
            groups[-1].branches.append([])
        else:
            term = groups.pop() if atom == ")" else PatternTerm(atom, "", [])
            groups[-1].branches[-1].append(term._replace(quantifier=quantifier))
    return groups[0].branches


def alternatives(pattern: str) -> list[str]:
    """The pattern's text, cut at each `|` that is outside all groups."""
    found, depth = [""], 0
    for token in _TOKEN.finditer(pattern):
        depth += token["atom"].startswith("(") - (token["atom"] == ")")
        if token[0] == "|" and not depth:
            found.append("")
        else:
            found[-1] += token[0]
    return found


def class_members(atom: str) -> tuple[bool, list[tuple[str, ...]]]:
    """Whether a class is negated, and what it lists: single members, and the ends of ranges."""
    is_negated = atom.startswith("[^")
    pairs = _MEMBER.findall(atom[2 if is_negated else 1 : -1])
    return is_negated, [(first, last) if last else (first,) for first, last in pairs]


def terms_in(branches: Branches) -> Iterator[PatternTerm]:
    for branch in branches:
        for term in branch:
            yield term
            yield from terms_in(term.branches)


def _written_size(branches: Branches) -> int:
    """How many atoms it would have with each counted group written out."""
    return sum(
        _written_size(term.branches) * (term.counts[1] or term.counts[0] or 1) or 1
        for branch in branches
        for term in branch
    )
