"""The operators that index, slice, join and search texts, arrays and objects."""

from collections.abc import Callable

from trax_sm.analysis.logic.terms import FALSE, ONE, TRUE, ZERO, SmtTerm, ite, literal
from trax_sm.analysis.symbolic.arrays import ComputedArray, FixedArray, JoinedArray
from trax_sm.analysis.symbolic.comparisons import equal
from trax_sm.analysis.symbolic.evaluation import Evaluation
from trax_sm.analysis.symbolic.texts import has_part
from trax_sm.analysis.symbolic.values import (
    ARRAY,
    NULL,
    OBJECT,
    TEXT,
    Value,
    built,
    choose,
    integer,
    text,
)


def _text_or_array(like: Value, identity: Callable[[], SmtTerm], array: Value) -> Value:
    """The result of an operator that takes either a text or an array, as `like` is.

    For an array it is `array`. For a text it is an unknown text of the same length.
    """
    if like.is_a(TEXT) is FALSE:
        return array
    unknown = text(identity())
    unknown.length = array.length
    return choose(like.is_a(TEXT), unknown, array)


def concat(*parts: Value) -> Value:
    if len(parts) == 1:
        return parts[0]
    a, b = concat(*parts[: len(parts) // 2]), concat(*parts[len(parts) // 2 :])
    if a.is_a(TEXT) & b.is_a(TEXT) is TRUE and a.identity.op == b.identity.op == "literal":
        return text(literal(a.identity.value + b.identity.value))
    known = b if b.kind.op == "literal" else a
    return _text_or_array(known, lambda: built("concat", a.identity, b.identity), JoinedArray(a, b))


def sliced(items: Value, start: Value, end: Value) -> Value:
    """The operator `slice`, whose bounds work as Python's do."""
    length = items.length

    def bound(given: Value, absent: SmtTerm) -> SmtTerm:
        at = given.whole
        clamped = ite(at < 0, ite(at + length < 0, 0, at + length), ite(at > length, length, at))
        return ite(given.is_a(NULL), absent, clamped)

    low, high = bound(start, literal(0)), bound(end, length)
    array = ComputedArray(ite(high > low, high - low, 0), lambda at: items.at(low + at))
    if low is ZERO and end.whole is ONE:  # `next(...)` becomes this slice. A search proves more.
        array = ComputedArray(ite(items.some(lambda _: TRUE), 1, 0), lambda _: items.end(0))
    return _text_or_array(items, lambda: built("slice", items.identity, low, high), array)


def stepped(items: Value, step: Value) -> Evaluation:
    """The operator `step`: every nth item, from the end if the step is negative."""
    by = step.whole
    stride, start = ite(by > 0, by, ite(by < 0, -by, 1)), ite(by > 0, 0, items.length - 1)
    array = ComputedArray(
        (items.length + stride - 1) // stride, lambda at: items.at(start + at * by)
    )
    value = _text_or_array(items, lambda: built("step", items.identity, by), array)
    return Evaluation(value, by.eq(0))


def index(container: Value, at: Value) -> Evaluation:
    """The operator `index`: an object's value for a key, or the item or character at a position."""
    by_key = container.is_a(OBJECT) if container.kind.op == "literal" else at.is_a(TEXT)
    keyed = positioned = Evaluation(container)
    if by_key is not FALSE:
        keyed = Evaluation(container.lookup(at.identity), ~container.has_listed(at.identity))
    if by_key is not TRUE:
        position = ite(at.whole < 0, at.whole + container.length, at.whole)
        is_an_end = at.whole.op == "literal" and at.whole.value in (0, -1)
        item = container.end(at.whole.value) if is_an_end else container.at(position)
        if container.is_a(TEXT) is not FALSE:
            character = text(built("character", container.identity, position))
            character.length = literal(1)
            item = choose(container.is_a(TEXT), character, item)
        positioned = Evaluation(item, ~position.indexes(container.length))
    value = choose(by_key, keyed.value, positioned.value)
    return Evaluation(value, ite(by_key, keyed.mistake, positioned.mistake))


def contains(container: Value, item: Value) -> SmtTerm:
    tests: dict[int, Callable[[], SmtTerm]] = {
        ARRAY: lambda: container.some(lambda member: equal(member, item)),
        OBJECT: lambda: container.has_listed(item.identity),
        TEXT: lambda: has_part("contains", container, item),
    }
    found = FALSE
    for kind, test in tests.items():
        if container.is_a(kind) is not FALSE:
            found |= container.is_a(kind) & test()
    return found


def numbered(items: Value) -> Value:
    """The operator `enumerate`."""
    return ComputedArray(items.length, lambda at: FixedArray([integer(at), items.at(at)]))


def entries(mapping: Value) -> Value:
    def entry(at: SmtTerm) -> Value:
        return FixedArray([text(mapping.key(at)), mapping.lookup(mapping.key(at))])

    return ComputedArray(mapping.length, entry)
