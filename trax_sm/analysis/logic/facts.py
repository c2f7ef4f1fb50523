"""Gathers the true facts that bear on a claim, so that the solver needs no quantifier.

The facts are the laws of the symbols in the claim, the results of functions on the texts that it
names, and what each aggregate says of the positions that it mentions. A fact brings in new terms
with facts of their own, so they are gathered in rounds.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

from trax_sm.analysis.logic.aggregates import Aggregate, bodies_at, unrolled
from trax_sm.analysis.logic.terms import INT, SmtTerm, Symbol, all_of, literal, subterms

# Stopping at any of these limits can lose a proof, but cannot make a false one.
_ROUNDS = 5
_INSTANCES_PER_ROUND = 600
_MAX_TERMS = 60_000
_DEEPEST_UNROLLED = 5  # Each level of nested aggregates multiplies the number of terms.

_PROBE = Symbol("probe", INT)()


def facts_about(claim: SmtTerm, unroll: int | None = None) -> Iterator[SmtTerm]:
    """Yields one formula for each round. The first holds the claim and its nearest facts.

    With `unroll`, the facts are for a search for examples. They then include guesses, and each
    aggregate is written out for that many positions.
    """
    gatherer, new, yielded = _FactGatherer(unroll), [claim], 0
    for _ in range(_ROUNDS):
        gatherer.take(new)
        for _ in range(2):  # A text that was computed in the first pass is known in the second.
            gatherer.take(list(gatherer.computations()))
        yield all_of(islice(gatherer.facts, yielded, None))
        yielded = len(gatherer.facts)
        if not (new := list(islice(gatherer.instances(), _INSTANCES_PER_ROUND))):
            return


class _FactGatherer:
    """The facts so far, and what is needed to find more.

    Dicts serve as sets here, since the order of the facts must be the same on every run.
    """

    def __init__(self, unroll: int | None) -> None:
        self.unroll = unroll
        self.facts: dict[SmtTerm, None] = {}
        self.seen: set[SmtTerm] = set()
        self.texts: list[SmtTerm] = []
        # For each symbol with a `compute`, how many of the texts it has been computed on.
        self.computable: dict[Symbol, int] = {}
        # For each aggregate, the slots that its body fills with its position. See `_slots`.
        self.slots: dict[SmtTerm, list[Hashable]] = {}
        # For each slot, the terms that fill it anywhere in the facts so far.
        self.positions: dict[Hashable, dict[SmtTerm, None]] = defaultdict(dict)
        self.instantiated: set[tuple[SmtTerm, SmtTerm]] = set()

    def take(self, facts: list[SmtTerm]) -> None:
        """Adds facts, then the laws of the terms in them, and so on until none is new."""
        while facts:
            self.facts.update(dict.fromkeys(facts))
            terms = list(subterms(facts, self.seen))
            self.seen.update(terms)
            if len(self.seen) > _MAX_TERMS:
                return
            facts = [fact for term in terms for fact in self._facts_of(term)]

    def _facts_of(self, term: SmtTerm) -> Iterator[SmtTerm]:
        """Notes a term that is seen for the first time, and yields its own facts."""
        if isinstance(term.value, str):
            self.texts.append(term)
        if not isinstance(symbol := term.op, Symbol):
            return
        if symbol.compute:
            self.computable.setdefault(symbol, 0)
        if symbol.law:
            yield symbol.law(term)
        if self.unroll is not None:
            if symbol.guess:
                yield symbol.guess(term)
            if isinstance(symbol, Aggregate) and symbol.depth <= _DEEPEST_UNROLLED:
                yield unrolled(term, self.unroll)
        elif not isinstance(symbol, Aggregate):
            for slot, arg in _slots([term]):
                self.positions[slot][arg] = None
        elif symbol.at_position:
            probed = _slots(subterms(bodies_at(term, _PROBE)))
            self.slots[term] = [term.args[0], *(slot for slot, arg in probed if arg is _PROBE)]
            if symbol.name != "total":
                self.positions[term.args[0]][term] = None

    def instances(self) -> Iterator[SmtTerm]:
        """Yields what each aggregate says of the known positions, each only once.

        A position is tried if it fills a slot that the aggregate's body fills with its own
        position. So a search of `items` is applied to each `i` for which the question mentions
        `items[i]`.
        """
        for aggregate, slots in self.slots.items():
            assert isinstance(aggregate.op, Aggregate) and aggregate.op.at_position
            for position in (known for slot in slots for known in self.positions[slot]):
                if (aggregate, position) not in self.instantiated:
                    self.instantiated.add((aggregate, position))
                    yield aggregate.op.at_position(aggregate, position)

    def computations(self) -> Iterator[SmtTerm]:
        """Yields the result of each computable symbol on each text not yet tried."""
        for symbol, done in self.computable.items():
            assert symbol.compute
            self.computable[symbol] = len(self.texts)
            for text in self.texts[done:]:
                yield symbol.unfolded(text).eq(literal(symbol.compute(text.value)))


def _slots(terms: Iterable[SmtTerm]) -> Iterator[tuple[Hashable, SmtTerm]]:
    """For each application of a symbol, a key for its last argument's slot, and that argument.

    The key holds only the outermost symbol and the constants of each other argument. Two arrays
    that are written differently may still be equal, so their positions must share a slot.
    """
    for term in terms:
        if isinstance(term.op, Symbol) and not isinstance(term.op, Aggregate) and term.args:
            *owners, last = term.args
            heads = [(owner.op, *(arg.value for arg in owner.args)) for owner in owners]
            yield (term.op, *heads), last
