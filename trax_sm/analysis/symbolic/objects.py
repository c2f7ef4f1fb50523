"""Symbolic objects whose keys are known, or that an operator builds from other values."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property, reduce

from trax_sm.analysis.logic.aggregates import first
from trax_sm.analysis.logic.terms import ONE, TRUE, ZERO, SmtTerm, any_of, ite, literal
from trax_sm.analysis.symbolic.arrays import ComputedArray, FixedArray
from trax_sm.analysis.symbolic.values import OBJECT, ConditionalValue, Value, built, choose, select
from trax_sm.ir.values import wire_order


class FixedObject(Value):
    """An object with a known number of entries. Its keys are the identities of distinct texts."""

    kind = literal(OBJECT)

    def __init__(self, entries: Mapping[SmtTerm, Value]) -> None:
        self.entries, self.length = entries, literal(len(entries))

    @cached_property
    def identity(self) -> SmtTerm:
        pairs = ((key, value.identity) for key, value in self.entries.items())
        return built("object", *(part for pair in pairs for part in pair))

    def lookup(self, key: SmtTerm) -> Value:
        if key in self.entries:
            return self.entries[key]
        return select([(key.eq(own), value) for own, value in self.entries.items()])

    def has(self, key: SmtTerm) -> SmtTerm:
        return TRUE if key in self.entries else any_of(key.eq(own) for own in self.entries)

    has_listed = has

    def key(self, position: SmtTerm) -> SmtTerm:
        return FixedArray([Value(key) for key in self.entries]).at(position).identity

    def some_entry(self, test: Callable[[SmtTerm, Value], SmtTerm]) -> SmtTerm:
        return any_of(test(key, value) for key, value in self.entries.items())


def object_of(fields: Mapping[str, Value]) -> FixedObject:
    """An object with exactly these fields."""
    return FixedObject({literal(name): fields[name] for name in wire_order(fields)})


class MergedObject(Value):
    """The entries of `over`, and those of `under` whose keys `over` lacks."""

    kind = literal(OBJECT)

    def __init__(self, under: Value, over: Value) -> None:
        self._under, self._over = under, over

    @cached_property
    def identity(self) -> SmtTerm:
        return built("merge", self._under.identity, self._over.identity)

    @cached_property
    def length(self) -> SmtTerm:
        under, over = self._under, self._over
        if isinstance(
            over, ConditionalValue
        ):  # Each side may have known keys, which are exact to count.
            then, otherwise = MergedObject(under, over.then), MergedObject(under, over.otherwise)
            return ite(over.condition, then.length, otherwise.length)
        keys = ComputedArray(over.length, lambda at: Value(over.key(at)))
        known = (
            FixedArray([Value(key) for key in over.entries])
            if isinstance(over, FixedObject)
            else keys
        )
        return under.length + known.total(lambda key: ite(under.has(key.identity), 0, 1))

    def lookup(self, key: SmtTerm) -> Value:
        return choose(self._over.has(key), self._over.lookup(key), self._under.lookup(key))

    def has(self, key: SmtTerm) -> SmtTerm:
        return self._over.has(key) | self._under.has(key)

    def has_listed(self, key: SmtTerm) -> SmtTerm:
        return self._over.has_listed(key) | self._under.has_listed(key)

    def some_entry(self, test: Callable[[SmtTerm, Value], SmtTerm]) -> SmtTerm:
        return self._over.some_entry(test) | self._under.some_entry(
            lambda key, value: ~self._over.has(key) & test(key, value)
        )


class MappedObject(Value):
    """An object with the keys of another, and the result of `change` on each of its values."""

    kind = literal(OBJECT)

    def __init__(self, source: Value, change: Callable[[SmtTerm, Value], Value]) -> None:
        self._source, self._change, self.length = source, change, source.length

    @cached_property
    def identity(self) -> SmtTerm:
        values = ComputedArray(self.length, lambda at: self.lookup(self.key(at)))
        return built("revalue", self._source.identity, values.identity)

    def lookup(self, key: SmtTerm) -> Value:
        return self._change(key, self._source.lookup(key))

    def has(self, key: SmtTerm) -> SmtTerm:
        return self._source.has(key)

    def has_listed(self, key: SmtTerm) -> SmtTerm:
        return self._source.has_listed(key)

    def key(self, position: SmtTerm) -> SmtTerm:
        return self._source.key(position)


class ClosedObject(Value):
    """An unknown object that has no keys but these, though it may lack some of them."""

    def __init__(self, identity: SmtTerm, keys: Collection[str]) -> None:
        self.identity, self._keys = identity, keys

    def has(self, key: SmtTerm) -> SmtTerm:
        return any_of(map(key.eq, self._keys)) & super().has(key)

    has_listed = has


class _ObjectOfPairs(Value):
    """The object that an array of key and value pairs makes. The last pair for a key wins."""

    kind = literal(OBJECT)

    def __init__(self, pairs: Value) -> None:
        self._pairs, self.identity = pairs, built("fromEntries", pairs.identity)
        unknown = Value(self.identity).length
        self.length = ite(unknown < pairs.length, unknown, pairs.length)

    def lookup(self, key: SmtTerm) -> Value:
        def back(by: SmtTerm) -> Value:
            return self._pairs.at(self._pairs.length - 1 - by)

        last = first(self._pairs.length, lambda by: back(by).at(ZERO).identity.eq(key))
        return back(last).at(ONE)

    def has(self, key: SmtTerm) -> SmtTerm:
        return self._pairs.some(lambda pair: pair.at(ZERO).identity.eq(key))

    has_listed = has

    def some_entry(self, test: Callable[[SmtTerm, Value], SmtTerm]) -> SmtTerm:
        def counts_and_passes(pair: Value) -> SmtTerm:
            key, value = pair.at(ZERO).identity, pair.at(ONE)
            return Value(self.identity).lookup(key).identity.eq(value.identity) & test(key, value)

        return self._pairs.some(counts_and_passes)


def from_entries(pairs: Value) -> Value:
    """The operator `fromEntries`."""
    if not isinstance(pairs, FixedArray):
        return _ObjectOfPairs(pairs)
    singles = [FixedObject({pair.at(ZERO).identity: pair.at(ONE)}) for pair in pairs.items]
    empty: Value = FixedObject({})
    return reduce(MergedObject, singles, empty)
