"""Gathers the true facts that bear on a claim, so that the solver sees no quantifier."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice

from trax_sm.analysis.logic.aggregates import Aggregate, bodies_at, unrolled
from trax_sm.analysis.logic.terms import INT, SmtTerm, Symbol, all_of, literal, subterms

# Facts bring in terms that have facts of their own. Stopping early can only lose a proof.
_ROUNDS = 5
_INSTANCES_PER_ROUND = 600
_MAX_TERMS = 60_000
_DEEPEST_UNROLLED = 5  # Each level multiplies the terms.

_PROBE = Symbol("probe", INT)()


def facts_about(claim: SmtTerm, unroll: int | None = None) -> Iterator[SmtTerm]:
    """The claim with its nearest facts, and then further ones, a round at a time.

    With `unroll`, the facts for a search: guesses too, and aggregates written out that far.
    """
    gathering, new, told = _FactGatherer(unroll), [claim], 0
    for _ in range(_ROUNDS):
        gathering.take(new)
        for _ in range(2):  # A text that was computed in the first pass is known in the second.
            gathering.take(list(gathering.computations()))
        yield all_of(islice(gathering.facts, told, None))
        told = len(gathering.facts)
        if not (new := list(islice(gathering.instances(), _INSTANCES_PER_ROUND))):
            return


class _FactGatherer:
    """Dicts serve as sets here, since the order of facts must not depend on addresses."""

    def __init__(self, unroll: int | None) -> None:
        self.unroll = unroll
        self.facts: dict[SmtTerm, None] = {}
        self.seen: set[SmtTerm] = set()
        self.texts: list[SmtTerm] = []
        self.computable: dict[Symbol, int] = {}  # On how many of the texts each was computed.
        self.places: dict[SmtTerm, list[Hashable]] = {}  # Where each aggregate uses its position.
        self.positions: dict[Hashable, dict[SmtTerm, None]] = defaultdict(
            dict
        )  # What stands there.
        self.instantiated: set[tuple[SmtTerm, SmtTerm]] = set()

    def take(self, facts: list[SmtTerm]) -> None:
        while facts:
            self.facts.update(dict.fromkeys(facts))
            terms = list(subterms(facts, self.seen))
            self.seen.update(terms)
            if len(self.seen) > _MAX_TERMS:
                return
            facts = [fact for term in terms for fact in self._meet(term)]

    def _meet(self, term: SmtTerm) -> Iterator[SmtTerm]:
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
            for place, arg in _places([term]):
                self.positions[place][arg] = None
        elif symbol.at_position:
            probed = _places(subterms(bodies_at(term, _PROBE)))
            self.places[term] = [term.args[0], *(place for place, arg in probed if arg is _PROBE)]
            if symbol.name != "total":
                self.positions[term.args[0]][term] = None

    def instances(self) -> Iterator[SmtTerm]:
        for aggregate, places in self.places.items():
            assert isinstance(aggregate.op, Aggregate) and aggregate.op.at_position
            for position in (known for place in places for known in self.positions[place]):
                if (aggregate, position) not in self.instantiated:
                    self.instantiated.add((aggregate, position))
                    yield aggregate.op.at_position(aggregate, position)

    def computations(self) -> Iterator[SmtTerm]:
        for symbol, done in self.computable.items():
            assert symbol.compute
            self.computable[symbol] = len(self.texts)
            for text in self.texts[done:]:
                yield symbol.unfolded(text).eq(literal(symbol.compute(text.value)))


def _places(terms: Iterable[SmtTerm]) -> Iterator[tuple[Hashable, SmtTerm]]:
    """The last argument of each application, and a key that it shares with those of its like.

    Arrays are told apart only by their outermost symbol, since the solver may find two equal.
    """
    for term in terms:
        if isinstance(term.op, Symbol) and not isinstance(term.op, Aggregate) and term.args:
            *owners, last = term.args
            heads = [(owner.op, *(arg.value for arg in owner.args)) for owner in owners]
            yield (term.op, *heads), last
