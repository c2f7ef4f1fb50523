"""Finds a few records that show a claim, and runs the conditions on them with the real engine."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from trax_sm.analysis.examples.sketches import Sketch, Sketcher, texts_for
from trax_sm.analysis.findings import Finding
from trax_sm.analysis.logic.solver import Solution, SolverResult, search
from trax_sm.analysis.logic.terms import ZERO, SmtTerm, all_of, literal
from trax_sm.analysis.symbolic.values import NULL
from trax_sm.commits.model import EVERY, NOW, SUBJECT
from trax_sm.commits.proofs.fields import schema_of
from trax_sm.commits.proofs.firings import SymbolicFiring, is_due
from trax_sm.commits.proofs.places import Place, read
from trax_sm.commits.proofs.states import SymbolicState
from trax_sm.engine.expressions import Compiler
from trax_sm.ir.expressions import Expression, free_variables
from trax_sm.ir.values import Json

_SIZES = (1, 2, 4)  # The most records of one shape, in each search.
_CLOCK = {"type": "string", "format": "date-time"}


class ShownTest(NamedTuple):
    """A test holds of a record, whose fields are named with `prefix` before them."""

    test: Expression
    shape: str
    record: SmtTerm
    prefix: str


def example(
    state: SymbolicState, claim: SmtTerm, shown: Sequence[ShownTest]
) -> dict[str, Json] | None:
    """What the conditions read, by the author's names. None unless the engine finds them true."""
    claim &= state.given
    model, now = state.model, state.now
    places = {p for each in shown for p in read(each.test, each.shape, model)}
    schemas = {
        place: schema_of(shape.fields[place.field], shape)
        for place in sorted(places)
        if place.is_field and not (shape := model.shapes[place.shape]).fields[place.field].target
    }
    valid = (state.origin.schemas.admits(s, state.stored(p, ZERO)) for p, s in schemas.items())
    texts = texts_for(claim & all_of(valid))  # Also some that suit each format.
    for size in _SIZES:
        sketcher = Sketcher(state.origin.schemas, texts, size, loose=size > 2)
        sketches = {
            (place, number): sketcher.sketch(schema, state.stored(place, literal(number)))
            for place, schema in schemas.items()
            for number in range(size)
        }
        clock = sketcher.sketch(_CLOCK, now)
        bounds = [span.between(0, size) for span in state.origin.spans.values()]
        fits = all_of(each.fits for each in (clock, *sketches.values()))
        if found := search(claim, fits, *bounds, unroll=size):
            scene = _ExampleRecords(state, found, sketches, size, clock.read(found))
            if all(map(scene.confirms, shown)):
                return scene.example()
    return None


def example_of(state: SymbolicState, claim: SmtTerm, *firings: SymbolicFiring) -> dict[str, Json]:
    """Records for which these firings are due in the state, or nothing if none are confirmed."""
    shown: list[ShownTest] = []
    for firing in firings:
        test, shape = firing.rule.condition.test, firing.rule.condition.shape
        if firing.rule.event != "deleted":
            prefix = f"{'another ' * any(each.shape == shape for each in shown)}{shape}."
            due = test if firing.rule.event == "entering" else ["not", test]
            shown.append(ShownTest(due, shape, firing.subject, prefix))
            claim &= is_due(firing.rule, firing.subject, state)
    reads = any(free_variables(each.test) for each in shown)
    return (reads and example(state, claim, shown)) or {}


def illustrated(
    finding: Finding,
    result: SolverResult,
    state: SymbolicState,
    claim: SmtTerm,
    *firings: SymbolicFiring,
) -> Finding:
    """With an example or, if the solver met its limit on the claim, with that admission."""
    if result.solution:
        return replace(finding, example=example_of(state, claim, *firings))
    return replace(
        finding,
        problem=f"{finding.problem} The solver cannot tell, so this may be a false alarm.",
        remedy=f"{finding.remedy} Simpler conditions help the solver, and after_commit=True "
        "takes a rule on a kept shape out of its siblings' way.",
    )


def in_words(values: Mapping[str, Json]) -> str:
    def phrase(name: str, value: Json) -> str:
        if value is None or value == []:
            return f"{name} is {'absent' if value is None else 'empty'}"
        words = (
            value if isinstance(value, RecordDescription) else json.dumps(value, ensure_ascii=False)
        )
        return f"{name} is {words}"

    return " and ".join(phrase(*each) for each in values.items())


class RecordDescription(str):
    """Describes a record, which has no value to quote."""

    __slots__ = ()


class _ExampleRecords:
    """A model's records, which note what is read of them. It is also the variable EVERY."""

    def __init__(
        self,
        state: SymbolicState,
        model: Solution,
        sketches: Mapping[tuple[Place, int], Sketch],
        size: int,
        now: Json,
    ) -> None:
        self.state, self.model, self.sketches = state, model, sketches
        self._size, self._now = size, now
        self._records: dict[tuple[str, int], _ExampleRecord] = {}
        self.values: dict[str, Json] = {}
        self.links: dict[str, _ExampleRecord] = {}

    def confirms(self, shown: ShownTest) -> bool:
        test = Compiler().compile(shown.test, (SUBJECT, NOW, EVERY))
        subject = self.record(shown.shape, self.model.integer(shown.record), shown.prefix)
        try:
            holds = bool(test(subject, self._now, self))
        except (ArithmeticError, LookupError, ValueError):
            return False
        if NOW in free_variables(shown.test):
            self.values["now()"] = self._now
        return holds

    def example(self) -> dict[str, Json]:
        """A reference is shown if its record has another name, or if none of it is read."""
        values = dict(self.values)
        for name, record in self.links.items():
            if record.prefix != f"{name}.":
                values[name] = RecordDescription(f"the same as {record.prefix[:-1] or 'the act'}")
            elif not any(record.prefix in each for each in (*values, *self.links)):
                values[name] = RecordDescription(f"some {record.shape}")
        return values

    def record(self, shape: str, number: int, prefix: str) -> "_ExampleRecord":
        return self._records.setdefault(
            (shape, number), _ExampleRecord(self, shape, number, prefix)
        )

    def numbers(self, shape: str) -> Iterator[int]:
        return (
            n for n in range(self._size) if self.model.holds(self.state.alive(shape, literal(n)))
        )

    def listed(self, name: str, shape: str, numbers: list[int]) -> list["_ExampleRecord"]:
        self.values[f"len({name})" if numbers else name] = len(numbers) or []
        return [self.record(shape, n, f"{name}[{at}].") for at, n in enumerate(numbers)]

    def __getitem__(self, shape: str) -> list["_ExampleRecord"]:
        return self.listed(f"every({shape})", shape, list(self.numbers(shape)))


@dataclass(frozen=True, eq=False)
class _ExampleRecord:
    scene: _ExampleRecords
    shape: str
    number: int
    prefix: str

    def __getitem__(self, name: str) -> Any:
        scene, path = self.scene, f"{self.prefix}{name}"
        shape = scene.state.model.shapes[self.shape]
        if name == "id":
            return f"{self.shape}-{self.number}"
        if inverse := shape.inverses.get(name):
            others = scene.numbers(inverse.shape)
            numbers = [
                n for n in others if self._target(inverse.shape, n, inverse.field) == self.number
            ]
            return scene.listed(path, inverse.shape, numbers)
        place = Place(self.shape, name)
        if not (target := shape.fields[name].target):
            scene.values[path] = scene.sketches[place, self.number].read(scene.model)
            return scene.values[path]
        if (number := self._target(self.shape, self.number, name)) is None:
            scene.values[path] = None
            return None
        scene.links[path] = scene.record(target, number, f"{path}.")
        return scene.links[path]

    def _target(self, shape: str, number: int, field: str) -> int | None:
        model, value = (
            self.scene.model,
            self.scene.state.record(shape, literal(number)).field(field),
        )
        return None if model.holds(value.is_a(NULL)) else model.integer(value.identity)
