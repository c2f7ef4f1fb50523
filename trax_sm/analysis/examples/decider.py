"""Decides whether something can happen: by proving that it cannot, or by making it happen.

Each question is given in two ways. The `claim` is a formula for the solver, and `happens` is a
function that runs the real engine on an example. The claim must be true of every valid example for
which `happens` is, so that refuting the claim is a proof.
"""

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


# The `size` and `loose` of the Sketcher for each search in turn, from the cheapest.
_SEARCHES = ((1, False), (3, False), (2, True))
# Nearly every proof needs no more rounds of facts, and the later rounds cost more than a search.
_CHEAP_ROUNDS = 3


class Unknown:
    """Any value of a schema.

    `given` is the value before its derived fields are worked out, and `value` is the value after.
    Neither means anything unless `valid` holds.
    """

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
    """A proof that something is `impossible`, or an `example`. With neither, it is undecided."""

    impossible: bool
    example: JsonObject | None = None


@dataclass(frozen=True, slots=True)
class Decider:
    """Decides claims about some unknowns. An example maps each unknown's name to a JSON value.

    `samples` are examples that the author gave. They are tried first, and may be the only way to
    satisfy a custom guard or an intricate pattern. `usual` holds the least surprising values, which
    shrinking prefers. `fill` gives the ways to complete an example, if the unknowns leave some
    fields out.
    """

    unknowns: Mapping[str, Unknown]
    samples: Sequence[JsonObject]
    usual: JsonObject
    fill: Callable[[JsonObject], Iterable[JsonObject]] = lambda example: [example]

    def is_impossible(self, claim: SmtTerm) -> bool:
        """Whether the solver proves the claim false of all valid values."""
        return solve(self._with_validity(claim)).impossible

    def witness(self, claim: SmtTerm, happens: _Happens) -> Conclusion:
        """Decides something that is expected to happen, so it looks for an example first."""
        found = next(filter(happens, chain(self.samples, self._candidates(claim))), None)
        return Conclusion(found is None and self.is_impossible(claim), found)

    def counterexample(self, claim: SmtTerm, happens: _Happens) -> Conclusion:
        """Decides something that should not happen, so it looks for a proof first.

        Any example is shrunk, ready to be shown.
        """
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
        """Yields the examples that the solver suggests, which the engine must confirm."""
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
