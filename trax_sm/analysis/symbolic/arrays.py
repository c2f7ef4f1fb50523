"""Symbolic arrays that an operator builds from other values.

Each class answers questions in terms of the values that it was built from. A search of a joined
array, for example, is a search of each half. The solver follows that far better than it would
follow positions in the result.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

from trax_sm.analysis.logic.aggregates import first, last, nth, sequence
from trax_sm.analysis.logic.terms import INT, ONE, ZERO, SmtTerm, Symbol, any_of, ite, literal
from trax_sm.analysis.symbolic.values import ARRAY, Measure, Value, built, choose, select


class _BuiltArray(Value):
    """An array whose identity and length follow from its items."""

    kind = literal(ARRAY)

    @cached_property
    def identity(self) -> SmtTerm:
        return sequence(self.length, lambda position: self.at(position).identity)

    @cached_property
    def length(self) -> SmtTerm:
        return self.total(lambda _: ONE)


class ComputedArray(_BuiltArray):
    """An array given by its length, which must not be negative, and its item at each position."""

    def __init__(self, length: SmtTerm, item: Callable[[SmtTerm], Value]) -> None:
        self.length, self._item = length, item

    def at(self, position: SmtTerm) -> Value:
        return self._item(position)


class FixedArray(_BuiltArray):
    """An array with a known number of items."""

    def __init__(self, items: Sequence[Value]) -> None:
        self.items, self.length = items, literal(len(items))

    def at(self, position: SmtTerm) -> Value:
        return select([(position.eq(at), item) for at, item in enumerate(self.items)])

    def some(self, test: Measure) -> SmtTerm:
        return any_of(map(test, self.items))

    def total(self, amount: Measure) -> SmtTerm:
        return sum(map(amount, self.items), ZERO)


class JoinedArray(_BuiltArray):
    """The items of one array, followed by those of another."""

    def __init__(self, front: Value, back: Value) -> None:
        self._front, self._back, self.length = front, back, front.length + back.length

    def at(self, position: SmtTerm) -> Value:
        split = self._front.length
        return choose(position < split, self._front.at(position), self._back.at(position - split))

    def some(self, test: Measure) -> SmtTerm:
        return self._front.some(test) | self._back.some(test)

    def total(self, amount: Measure) -> SmtTerm:
        return self._front.total(amount) + self._back.total(amount)


class MappedArray(_BuiltArray):
    """The result of `change` on each item of another array."""

    def __init__(self, source: Value, change: Callable[[Value], Value]) -> None:
        self._source, self._change, self.length = source, change, source.length

    def at(self, position: SmtTerm) -> Value:
        return self._change(self._source.at(position))

    def end(self, which: int) -> Value:
        return self._change(self._source.end(which))

    def some(self, test: Measure) -> SmtTerm:
        return self._source.some(lambda item: test(self._change(item)))

    def total(self, amount: Measure) -> SmtTerm:
        return self._source.total(lambda item: amount(self._change(item)))


class FilteredArray(_BuiltArray):
    """Those items of another array for which `keeps` holds."""

    def __init__(self, source: Value, keeps: Measure) -> None:
        self._source, self._keeps = source, keeps

    def at(self, position: SmtTerm) -> Value:
        source = self._source
        return source.at(nth(source.length, lambda at: self._keeps(source.at(at)), position))

    def end(self, which: int) -> Value:
        """Finds the item by a search, which the solver follows better than the count in `at`."""
        source, keeps = self._source, self._keeps
        if isinstance(source, FilteredArray):
            return FilteredArray(source._source, lambda it: source._keeps(it) & keeps(it)).end(
                which
            )
        search = last if which else first
        return source.at(search(source.length, lambda at: keeps(source.at(at))))

    def some(self, test: Measure) -> SmtTerm:
        return self._source.some(lambda item: self._keeps(item) & test(item))

    def total(self, amount: Measure) -> SmtTerm:
        return self._source.total(lambda item: ite(self._keeps(item), amount(item), 0))


def _origin_law(origin: SmtTerm) -> SmtTerm:
    _, length, position = origin.args
    return position.indexes(length).implies(origin.indexes(length))


# The position in the unsorted array that an item of a sorted one came from.
_ORIGIN = Symbol("origin", INT, _origin_law)


class SortedArray(_BuiltArray):
    """The items of another array, in an order of which nothing is known."""

    def __init__(self, source: Value) -> None:
        self._source, self.length = source, source.length

    def at(self, position: SmtTerm) -> Value:
        return self._source.at(_ORIGIN(self._source.identity, self.length, position))

    def some(self, test: Measure) -> SmtTerm:
        return self._source.some(test)

    def total(self, amount: Measure) -> SmtTerm:
        return self._source.total(amount)


class FlattenedArray(_BuiltArray):
    """The items of each array in an array of arrays."""

    def __init__(self, arrays: Value) -> None:
        self._arrays = arrays

    @cached_property
    def identity(self) -> SmtTerm:
        return built("flatten", self._arrays.identity)

    def at(self, position: SmtTerm) -> Value:
        """Some item of some inner array. What is known of all their items then holds for it."""
        outer, inner = (built(which, self.identity, position) for which in ("outer", "inner"))
        return self._arrays.at(outer).at(inner)

    def some(self, test: Measure) -> SmtTerm:
        return self._arrays.some(lambda items: items.some(test))

    def total(self, amount: Measure) -> SmtTerm:
        return self._arrays.total(lambda items: items.total(amount))
