"""Texts that match a regular expression, found by writing it out at random."""

import re
import string
from collections.abc import Iterator
from functools import cache
from itertools import islice
from random import Random

from trax_sm.ir.matching import matcher
from trax_sm.ir.patterns import ASSERTIONS, Branches, parse_pattern

_TRIES = 60
_LONGEST = 2000
_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " \t\néÉяЯ中😀"


@cache
def matching(pattern: str) -> tuple[str, ...]:
    """Plain and short ones first. Lookarounds are met only by luck."""
    branches, random = parse_pattern(pattern), Random(0)
    texts = ("".join(islice(_written(branches, random, n), _LONGEST)) for n in range(_TRIES))
    return tuple(filter(matcher(pattern), dict.fromkeys(texts)))


def _written(branches: Branches, random: Random, spare: int) -> Iterator[str]:
    """Repeats a term at most `spare` times more than it must. With none, takes first choices."""
    for term in random.choice(branches):
        if term.atom in ASSERTIONS:
            continue
        least, most = term.counts
        count = least + random.randint(0, spare if most is None else min(spare, most - least))
        for _ in range(min(count, _LONGEST)):
            if term.branches:
                yield from _written(term.branches, random, spare // 4)
            elif characters := _characters(term.atom):
                yield random.choice(characters) if spare else characters[0]


@cache
def _characters(atom: str) -> str:
    """Some of the characters that a class, an escape or a literal stands for."""
    coded = (chr(int(digits, 16)) for digits in re.findall(r"\\[ux]\{?([\da-fA-F]{2,5})", atom))
    storable = (each for each in coded if each.isprintable())
    return "".join(filter(matcher(f"^{atom}$"), dict.fromkeys([*_ALPHABET, *atom, *storable])))
