"""Presents the solver's solution as records, so that the engine can run a condition on them.

The records note each field that is read. An example is then exactly what the condition looked at.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from trax_sm.analysis.examples.sketches import Sketch
from trax_sm.analysis.logic.solver import Solution
from trax_sm.analysis.logic.terms import SmtTerm, literal
from trax_sm.analysis.symbolic.values import NULL
from trax_sm.commits.model import EVERY, NOW, SUBJECT
from trax_sm.commits.proofs.places import Place
from trax_sm.commits.proofs.states import SymbolicState
from trax_sm.engine.expressions import Compiler
from trax_sm.ir.expressions import Expression, free_variables
from trax_sm.ir.values import Json


class ShownTest(NamedTuple):
    """A test that an example must make true of `record`.

    `prefix` goes before the names of the record's fields in the example, as in `Auction.`.
    """

    test: Expression
    shape: str
    record: SmtTerm
    prefix: str


class RecordDescription(str):
    """Words that stand for a record in an example, and so are printed without quotes."""

    __slots__ = ()


class ExampleRecords:
    """All the records in one solution. It also serves as the value of the variable EVERY.

    `values` collects the plain fields that were read, and `links` the references that were
    followed, each under its path from the subject.
    """

    def __init__(
        self,
        state: SymbolicState,
        solution: Solution,
        sketches: Mapping[tuple[Place, int], Sketch],
        size: int,
        now: Json,
    ) -> None:
        self.state, self.solution, self.sketches = state, solution, sketches
        self._size, self._now = size, now
        self._records: dict[tuple[str, int], _ExampleRecord] = {}
        self.values: dict[str, Json] = {}
        self.links: dict[str, _ExampleRecord] = {}

    def confirms(self, shown: ShownTest) -> bool:
        """Whether the engine finds the test true of these records."""
        test = Compiler().compile(shown.test, (SUBJECT, NOW, EVERY))
        subject = self.record(shown.shape, self.solution.integer(shown.record), shown.prefix)
        try:
            holds = bool(test(subject, self._now, self))
        except (ArithmeticError, LookupError, ValueError):
            return False
        if NOW in free_variables(shown.test):
            self.values["now()"] = self._now
        return holds

    def example(self) -> dict[str, Json]:
        """What the tests have read so far, by path.

        A reference is listed only if that tells the reader something: that it leads to a record
        which is also shown under another path, or that it is present though none of its fields was
        read.
        """
        values = dict(self.values)
        for name, record in self.links.items():
            if record.prefix != f"{name}.":
                values[name] = RecordDescription(f"the same as {record.prefix[:-1] or 'the act'}")
            elif not any(record.prefix in each for each in (*values, *self.links)):
                values[name] = RecordDescription(f"some {record.shape}")
        return values

    def record(self, shape: str, number: int, prefix: str) -> "_ExampleRecord":
        """The record with this number. It keeps the prefix by which it was first read."""
        return self._records.setdefault(
            (shape, number), _ExampleRecord(self, shape, number, prefix)
        )

    def numbers(self, shape: str) -> Iterator[int]:
        """The numbers of the shape's live records, oldest first."""
        return (
            n for n in range(self._size) if self.solution.holds(self.state.alive(shape, literal(n)))
        )

    def listed(self, name: str, shape: str, numbers: list[int]) -> list["_ExampleRecord"]:
        """The records of a list that was read. Its length is noted under `name`."""
        self.values[f"len({name})" if numbers else name] = len(numbers) or []
        return [self.record(shape, n, f"{name}[{at}].") for at, n in enumerate(numbers)]

    def __getitem__(self, shape: str) -> list["_ExampleRecord"]:
        return self.listed(f"every({shape})", shape, list(self.numbers(shape)))


@dataclass(frozen=True, eq=False)
class _ExampleRecord:
    """One record of an example, which the engine reads as it would a dict."""

    records: ExampleRecords
    shape: str
    number: int
    prefix: str

    def __getitem__(self, name: str) -> Any:
        records, path = self.records, f"{self.prefix}{name}"
        shape = records.state.model.shapes[self.shape]
        if name == "id":
            return f"{self.shape}-{self.number}"
        if inverse := shape.inverses.get(name):
            others = records.numbers(inverse.shape)
            numbers = [
                n for n in others if self._target(inverse.shape, n, inverse.field) == self.number
            ]
            return records.listed(path, inverse.shape, numbers)
        place = Place(self.shape, name)
        if not (target := shape.fields[name].target):
            records.values[path] = records.sketches[place, self.number].read(records.solution)
            return records.values[path]
        if (number := self._target(self.shape, self.number, name)) is None:
            records.values[path] = None
            return None
        records.links[path] = records.record(target, number, f"{path}.")
        return records.links[path]

    def _target(self, shape: str, number: int, field: str) -> int | None:
        """The number of the record that a reference leads to, or None if it is absent."""
        solution = self.records.solution
        value = self.records.state.record(shape, literal(number)).field(field)
        return None if solution.holds(value.is_a(NULL)) else solution.integer(value.identity)
