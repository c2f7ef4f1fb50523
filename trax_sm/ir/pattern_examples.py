"""Generates texts that match a regular expression, for use as sample answers."""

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
    """Some texts that match, the plainest first. A lookaround is satisfied only by luck."""
    branches, random = parse_pattern(pattern), Random(0)
    texts = ("".join(islice(_written(branches, random, n), _LONGEST)) for n in range(_TRIES))
    return tuple(filter(matcher(pattern), dict.fromkeys(texts)))


def _written(branches: Branches, random: Random, spare: int) -> Iterator[str]:
    """The characters of one random text. A term repeats at most `spare` more times than it must."""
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
