"""Decides whether something can happen: by a proof that it cannot, or by making it happen."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from trax_sm.analysis.examples.shrinking import shrunk, texts_in
from trax_sm.analysis.examples.sketches import Sketcher, texts_for
from trax_sm.analysis.logic.solver import search, solve
from trax_sm.analysis.logic.terms import FALSE, INT, SmtTerm, Symbol, all_of
from trax_sm.analysis.symbolic.objects import ClosedObject
from trax_sm.analysis.symbolic.schemas import SymbolicSchemas
from trax_sm.analysis.symbolic.values import Value
from trax_sm.engine.dates import is_date_time
from trax_sm.ir.schemas import Schema, fields_of
from trax_sm.ir.values import Json, JsonObject

_Happens: TypeAlias = Callable[[JsonObject], bool]


# The size and the looseness of each search, from the cheapest.
_SEARCHES = ((1, False), (3, False), (2, True))
_CHEAP_ROUNDS = 3  # Nearly every proof takes no more, and the later ones cost more than a search.


class Unknown:
    """Any value of a schema. `value` has its derived fields, and means nothing unless `valid`."""

    def __init__(
        self, schemas: SymbolicSchemas, schema: Schema, identity: SmtTerm | None = None
    ) -> None:
        self.schemas, self.schema = schemas, schema
        identity = Symbol("unknown", INT)() if identity is None else identity
        closed = schema.get("additionalProperties") is False
        self.given = ClosedObject(identity, fields_of(schema)) if closed else Value(identity)

    @cached_property
    def valid(self) -> SmtTerm:
        return self.schemas.admits(self.schema, self.given)

    @cached_property
    def value(self) -> Value:
        return self.schemas.filled(self.schema, self.given)


@dataclass(frozen=True, slots=True)
class Conclusion:
    """With neither a proof nor an example, the question is undecided."""

    impossible: bool
    example: JsonObject | None = None


@dataclass(frozen=True, slots=True)
class Decider:
    """Questions about these unknowns. An example maps each of their names to a value.

    `samples` are examples that the author gave, which are tried first. They alone may satisfy a
    custom guard or an intricate pattern. `usual` holds the values that are least surprising.
    `fill` gives the ways to finish an example, where the unknowns leave some fields out.
    """

    unknowns: Mapping[str, Unknown]
    samples: Sequence[JsonObject]
    usual: JsonObject
    fill: Callable[[JsonObject], Iterable[JsonObject]] = lambda example: [example]

    def is_impossible(self, claim: SmtTerm) -> bool:
        return solve(self._with_validity(claim)).impossible

    def witness(self, claim: SmtTerm, happens: _Happens) -> Conclusion:
        """For what is expected to happen, so it looks for an example first.

        `happens` is a real run. `claim` must be true of all valid values for which that is.
        """
        found = next(filter(happens, chain(self.samples, self._candidates(claim))), None)
        return Conclusion(found is None and self.is_impossible(claim), found)

    def counterexample(self, claim: SmtTerm, happens: _Happens) -> Conclusion:
        """For what should not happen, so it looks for a proof first. The example is fit to show."""
        found = next(filter(happens, self.samples), None)
        if found is None and solve(self._with_validity(claim), rounds=_CHEAP_ROUNDS).impossible:
            return Conclusion(True)

        def shows(example: Json) -> bool:
            whole = isinstance(example, dict) and example.keys() == self.unknowns.keys()
            return whole and happens(example)

        if found := found or next(filter(happens, self._candidates(claim)), None):
            return Conclusion(False, shrunk(found, shows, self.usual))
        return Conclusion(self.is_impossible(claim))

    def _with_validity(self, claim: SmtTerm) -> SmtTerm:
        return all_of([claim, *(unknown.valid for unknown in self.unknowns.values())])

    def _candidates(self, claim: SmtTerm) -> Iterator[JsonObject]:
        if (claim := self._with_validity(claim)) is FALSE:
            return
        sampled = (text for text in texts_in(list(self.samples)) if not is_date_time(text))
        texts = list(dict.fromkeys([*texts_for(claim), *sampled]))
        for size, loose in _SEARCHES:
            sketches = {
                name: Sketcher(each.schemas, texts, size, loose).sketch(each.schema, each.given)
                for name, each in self.unknowns.items()
            }
            fits = (sketch.fits for sketch in sketches.values())
            unroll = size if loose else 2 * size  # Two arrays may have been joined.
            if solution := search(claim, *fits, unroll=unroll):
                yield from self.fill({name: each.read(solution) for name, each in sketches.items()})
