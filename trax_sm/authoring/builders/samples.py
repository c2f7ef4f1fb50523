"""Records the sample inputs and seed states from which the goldens are generated."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from trax_sm.authoring.builders.registry import Registry, check_class
from trax_sm.authoring.models.fields import suggest
from trax_sm.authoring.source.locations import blame
from trax_sm.engine.dates import read_clock
from trax_sm.engine.models import State, Trigger, to_json
from trax_sm.engine.results import Refusal
from trax_sm.engine.validation import CONTEXT_ROOM
from trax_sm.ir.document import DEFAULT_CORPUS_CLOCK, Corpus, Position, Sample
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.values import NotJsonError, adopt


@dataclass
class CorpusDeclaration:
    """The calls of `samples` and `seeds`. They are checked when the machine is built."""

    _now: str = DEFAULT_CORPUS_CLOCK
    _samples: list[tuple[object, str | None, Location]] = field(default_factory=list)
    _seeds: list[tuple[object, Location]] = field(default_factory=list)

    def add_samples(
        self, samples: tuple[object, ...], now: datetime | None, location: Location
    ) -> None:
        try:
            clock = None if now is None else read_clock(now)
        except Refusal as refusal:
            raise DefinitionError(refusal.rejected.message, "Add tzinfo=UTC.", location) from None
        if clock and not samples:
            self._now = clock
        self._samples += [(sample, clock, location) for sample in samples]

    def add_seeds(self, seeds: Iterable[object], location: Location) -> None:
        self._seeds += [(seed, location) for seed in seeds]

    def lower(self, registry: Registry) -> Corpus:
        return {
            "now": self._now,
            "samples": [_lower_sample(*each, registry) for each in self._samples],
            "seeds": [_lower_seed(*each, registry) for each in self._seeds],
        }


def _lower_sample(
    sample: object, now: str | None, location: Location, registry: Registry
) -> Sample:
    with blame(lambda: location):
        match sample:
            case Trigger():
                name, input = registry.declared(type(sample)), sample
            case (str(name), input) if registry.pages:
                if name not in registry.pages:
                    problem = f"There is no page {name!r}."
                    raise DefinitionError(problem, suggest(name, sorted(registry.pages)))
            case (given, input):
                name = registry.declared(check_class(given, Trigger))
            case _:
                remedy = "Pass a trigger instance, or (Trigger, raw_json) for invalid input."
                raise DefinitionError(f"{sample!r} is not a sample.", remedy)
        try:
            data = adopt(to_json(input), CONTEXT_ROOM)
        except NotJsonError as error:
            problem = f"This sample cannot be written to a golden: {error}."
            raise DefinitionError(problem, "Test such input by calling advance.") from None
        lowered: Sample = {"trigger": name, "input": data}
        if now:
            lowered["now"] = now
        return lowered


def _lower_seed(seed: object, location: Location, registry: Registry) -> Position:
    with blame(lambda: location):
        if not isinstance(seed, State):
            raise DefinitionError(f"{seed!r} is not a seed.", "Pass an instance of a state.")
        registry.declared(type(seed))
        return registry.position(seed)
