"""Arrays and objects that were built from other values, and equality."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property

from trax_sm.analysis.logic.aggregates import first, last, nth, sequence
from trax_sm.analysis.logic.terms import (
    BOOL,
    FALSE,
    INT,
    ONE,
    TRUE,
    ZERO,
    SmtTerm,
    Symbol,
    all_of,
    any_of,
    ite,
    literal,
)
from trax_sm.analysis.symbolic.values import (
    ARRAY,
    BOOLEAN,
    FRACTION,
    INTEGER,
    NONE,
    NULL,
    OBJECT,
    RECORD,
    TEXT,
    ConditionalValue,
    Measure,
    Value,
    boolean,
    choose,
    number,
    of_kind,
    select,
)
from trax_sm.ir.values import Json, wire_order


@cache
def _constructor(name: str, arity: int) -> Symbol:
    return Symbol(name, INT)


def built(name: str, *parts: SmtTerm) -> SmtTerm:
    """The identity of whatever the operation of this name makes of these identities."""
    return _constructor(name, len(parts))(*parts)


class _BuiltArray(Value):
    kind = literal(ARRAY)

    @cached_property
    def identity(self) -> SmtTerm:
        return sequence(self.length, lambda position: self.at(position).identity)

    @cached_property
    def length(self) -> SmtTerm:
        return self.total(lambda _: ONE)


class ComputedArray(_BuiltArray):
    """An array of any length, which must not be negative."""

    def __init__(self, length: SmtTerm, item: Callable[[SmtTerm], Value]) -> None:
        self.length, self._item = length, item

    def at(self, position: SmtTerm) -> Value:
        return self._item(position)


class FixedArray(_BuiltArray):
    def __init__(self, items: Sequence[Value]) -> None:
        self.items, self.length = items, literal(len(items))

    def at(self, position: SmtTerm) -> Value:
        return select([(position.eq(at), item) for at, item in enumerate(self.items)])

    def some(self, test: Measure) -> SmtTerm:
        return any_of(map(test, self.items))

    def total(self, amount: Measure) -> SmtTerm:
        return sum(map(amount, self.items), ZERO)


class JoinedArray(_BuiltArray):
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
    def __init__(self, source: Value, keeps: Measure) -> None:
        self._source, self._keeps = source, keeps

    def at(self, position: SmtTerm) -> Value:
        source = self._source
        return source.at(nth(source.length, lambda at: self._keeps(source.at(at)), position))

    def end(self, which: int) -> Value:
        """By a search, which the solver follows far better than the counting of `at`."""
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
    def __init__(self, arrays: Value) -> None:
        self._arrays = arrays

    @cached_property
    def identity(self) -> SmtTerm:
        return built("flatten", self._arrays.identity)

    def at(self, position: SmtTerm) -> Value:
        """An item of one of the arrays, so that a record is still known as one."""
        outer, inner = (built(which, self.identity, position) for which in ("outer", "inner"))
        return self._arrays.at(outer).at(inner)

    def some(self, test: Measure) -> SmtTerm:
        return self._arrays.some(lambda items: items.some(test))

    def total(self, amount: Measure) -> SmtTerm:
        return self._arrays.total(lambda items: items.total(amount))


class FixedObject(Value):
    """Its keys are the identities of texts that all differ."""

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

    lists = has

    def key(self, position: SmtTerm) -> SmtTerm:
        return FixedArray([Value(key) for key in self.entries]).at(position).identity

    def some_entry(self, test: Callable[[SmtTerm, Value], SmtTerm]) -> SmtTerm:
        return any_of(test(key, value) for key, value in self.entries.items())


def object_of(fields: Mapping[str, Value]) -> FixedObject:
    return FixedObject({literal(name): fields[name] for name in wire_order(fields)})


class MergedObject(Value):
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

    def lists(self, key: SmtTerm) -> SmtTerm:
        return self._over.lists(key) | self._under.lists(key)

    def some_entry(self, test: Callable[[SmtTerm, Value], SmtTerm]) -> SmtTerm:
        return self._over.some_entry(test) | self._under.some_entry(
            lambda key, value: ~self._over.has(key) & test(key, value)
        )


class MappedObject(Value):
    """An object with the same keys as another."""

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

    def lists(self, key: SmtTerm) -> SmtTerm:
        return self._source.lists(key)

    def key(self, position: SmtTerm) -> SmtTerm:
        return self._source.key(position)


def constant(value: Json) -> Value:
    match value:
        case None:
            return NONE
        case bool():
            return boolean(literal(value))
        case str():
            return Value(literal(value))
        case list():
            return FixedArray([constant(item) for item in value])
        case dict():
            return object_of({key: constant(item) for key, item in value.items()})
    return number(value)


def text(identity: SmtTerm) -> Value:
    return of_kind(TEXT, identity)


def _alike_law(alike: SmtTerm) -> SmtTerm:
    a, b = alike.args
    same_length = Value(a).length.eq(Value(b).length)
    return a.eq(b).implies(alike) & alike.implies(same_length) & alike.eq(_ALIKE(b, a))


# Not just the same identity, since [true] equals [1].
_ALIKE = Symbol("alike", BOOL, _alike_law, lambda alike: alike.eq(alike.args[0].eq(alike.args[1])))


def equal(a: Value, b: Value) -> SmtTerm:
    """The operator `eq`."""
    if a is b:
        return TRUE
    for one, other in ((a, b), (b, a)):
        if isinstance(one, ConditionalValue):
            return ite(one.condition, equal(one.then, other), equal(one.otherwise, other))
        if isinstance(one, FixedArray | FixedObject):
            return _has_parts_of(one, other)
    cases = [a.is_a(NULL) & b.is_a(NULL)]
    numeric = (BOOLEAN, INTEGER, FRACTION)
    if (both := a.is_a(*numeric) & b.is_a(*numeric)) is not FALSE:
        cases.append(both & compare(a, b, SmtTerm.eq))
    if (both := any_of(a.is_a(kind) & b.is_a(kind) for kind in (TEXT, RECORD))) is not FALSE:
        cases.append(both & a.identity.eq(b.identity))
    if (both := any_of(a.is_a(kind) & b.is_a(kind) for kind in (ARRAY, OBJECT))) is not FALSE:
        cases.append(both & a.length.eq(b.length) & _ALIKE(a.identity, b.identity))
    return any_of(cases)


def _has_parts_of(known: FixedArray | FixedObject, other: Value) -> SmtTerm:
    shape = other.kind.eq(known.kind) & other.length.eq(known.length)
    if shape is FALSE:
        return FALSE
    if isinstance(known, FixedArray):
        parts = [equal(item, other.at(literal(at))) for at, item in enumerate(known.items)]
    else:
        parts = [other.has(k) & equal(item, other.lookup(k)) for k, item in known.entries.items()]
    return shape & all_of(parts)


def compare(a: Value, b: Value, relation: Callable[[SmtTerm, SmtTerm], SmtTerm]) -> SmtTerm:
    """Relates two numbers or two dates, as integers where it can, which the solver prefers."""
    fractional = a.is_a(FRACTION) | b.is_a(FRACTION)
    return ite(fractional, relation(a.real, b.real), relation(a.whole, b.whole))
