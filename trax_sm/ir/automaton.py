"""Matches a regular expression without backtracking, by following every way through it at once.

This is Thompson's construction, with two additions. When several ways reach one state inside a
repeat such as {0,500}, only the way that has used the fewest rounds is kept. And each lookaround is
worked out for all positions in a pass of its own, which for a lookahead runs backwards.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import regress

from trax_sm.ir.patterns import ASSERTIONS, LOOKAROUNDS, Branches, PatternTerm

_WORD_CHARACTER = re.compile(r"\w", re.ASCII)


@dataclass(eq=False)
class _State:
    """A state of the automaton. It leads on to others if the text passes its term, or has none."""

    make_next: Callable[[], list["_State"]]
    term: PatternTerm | None = None
    # Updates the count of rounds on the way through, or gives None if no round is left.
    recount: Callable[[int], int | None] | None = None

    @cached_property
    def next(self) -> list["_State"]:
        """Made on first use, so that a count costs only as many rounds as a text reaches."""
        return self.make_next()


_MATCHED = _State(list)


class Automaton:
    """One compiled pattern. Each state is built from the state that follows it, `then`."""

    def __init__(self, branches: Branches, backwards: bool = False) -> None:
        self._backwards = backwards
        self._start = self._either(branches, _MATCHED, is_counted=False)
        self._lookarounds: dict[int, Automaton] = {}

    def matches(self, text: str) -> bool:
        return next(self._ends(text), None) is not None

    def _either(self, branches: Branches, then: _State, is_counted: bool) -> _State:
        """The state that starts any one of the branches.

        Only one count of rounds is tracked. So inside a counted repeat, which `is_counted` marks,
        other repeats are unrolled.
        """

        def sequence(terms: list[PatternTerm]) -> _State:
            state = then
            for term in terms if self._backwards else reversed(terms):
                state = self._repeated(term, 0, state, is_counted)
            return state

        return _State(lambda: [*map(sequence, branches)])

    def _once(self, term: PatternTerm, then: _State, is_counted: bool) -> _State:
        if term.branches and term.atom not in LOOKAROUNDS:
            return self._either(term.branches, then, is_counted)
        return _State(lambda: [then], term)

    def _repeated(self, term: PatternTerm, done: int, then: _State, is_counted: bool) -> _State:
        """The state for a term that has been matched `done` times so far."""
        least, most = term.counts
        if done == most:
            return then
        if done == least and most is not None and most - least > 1 and not is_counted:
            return self._counted(term, most - least, then)

        def make_next() -> list[_State]:
            loops = most is None and done >= least
            after = state if loops else self._repeated(term, done + 1, then, is_counted)
            once = self._once(term, after, is_counted)
            return [once, then] if done >= least else [once]

        state = _State(make_next)
        return state

    def _counted(self, term: PatternTerm, most: int, then: _State) -> _State:
        """A loop that may be gone round up to `most` times."""
        loop: _State = _State(lambda: [again, leave])
        again = _State(
            lambda: [self._once(term, loop, is_counted=True)],
            recount=lambda rounds: rounds + 1 if rounds < most else None,
        )
        leave = _State(lambda: [then], recount=lambda _: 0)
        return loop

    def _ends(self, text: str) -> Iterator[int]:
        """Each position at which a match ends, wherever it began."""
        holds = self._assertions(text)
        positions = range(len(text) + 1)
        waiting: list[tuple[_State, int]] = []
        for at in reversed(positions) if self._backwards else positions:
            character = text[at - 1 : at] if self._backwards else text[at : at + 1]
            reached, waiting = [(self._start, 0), *waiting], []
            fewest: dict[_State, int] = {}
            for state, before in reached:  # The list grows as the loop runs.
                if state in fewest and fewest[state] <= before:
                    continue
                fewest[state] = before
                if (rounds := state.recount(before) if state.recount else before) is None:
                    continue
                if state.term and state.term.atom not in ASSERTIONS:
                    if character and _takes(state.term.atom)(character):
                        waiting += [(each, rounds) for each in state.next]
                elif not state.term or holds(state.term, at):
                    reached += [(each, rounds) for each in state.next]
            if _MATCHED in fewest:
                yield at

    def _assertions(self, text: str) -> Callable[[PatternTerm, int], bool]:
        """A function that tells whether an assertion holds at a position of this text."""
        found: dict[int, set[int]] = {}

        def is_word(at: int) -> bool:
            return at >= 0 and bool(_WORD_CHARACTER.match(text, at))

        def holds(term: PatternTerm, at: int) -> bool:
            match term.atom:
                case "^" | "$":
                    return at == (0 if term.atom == "^" else len(text))
                case r"\b" | r"\B":
                    return (is_word(at - 1) != is_word(at)) == (term.atom == r"\b")
            if id(term) not in found:
                found[id(term)] = set(self._lookaround(term)._ends(text))
            return (at in found[id(term)]) == term.atom.endswith("=")

        return holds

    def _lookaround(self, term: PatternTerm) -> "Automaton":
        if id(term) not in self._lookarounds:
            self._lookarounds[id(term)] = Automaton(term.branches, backwards="<" not in term.atom)
        return self._lookarounds[id(term)]


@cache
def _takes(atom: str) -> Callable[[str], object]:
    """The test of whether one character matches a class, an escape or a literal."""
    return regress.Regex(atom, "u").find
