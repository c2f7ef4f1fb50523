"""Makes an example plainer, so that whatever still stands out in it is what matters."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TypeAlias

from trax_sm.engine.dates import is_date, is_date_time
from trax_sm.ir.values import Json

_Test: TypeAlias = Callable[[Json], bool]

_MOST_TRIES = 2000


def shrunk(example: Json, shows: _Test, usual: Json) -> Json:
    """A plainer value that still passes `shows`.

    Each part becomes as it is in `usual` if it can, and otherwise is dropped or made small.
    """
    tries = iter(range(_MOST_TRIES))

    def within_budget(candidate: Json) -> bool:
        return next(tries, None) is not None and shows(candidate)

    for _ in range(2):  # A part may be able to shrink only after another has.
        for text, count in Counter(texts_in(example)).items():
            if count > 1 and len(text) > 1:  # Equal texts may have to stay equal.
                renamed = (_renamed(example, text, plain) for plain in _plain_like(text))
                example = next(filter(within_budget, renamed), example)
        example = _shrunk(example, within_budget, usual)
    return example


def texts_in(value: Json) -> Iterator[str]:
    """Yields each text in a JSON value, at any depth. Keys are left out."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def _renamed(value: Json, old: str, new: str) -> Json:
    if isinstance(value, dict):
        return {key: _renamed(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, old, new) for item in value]
    return new if value == old else value


def _shrunk(value: Json, shows: _Test, usual: Json) -> Json:
    for plain in [*([] if usual is None else [usual]), None, *_plain_like(value)]:
        if (type(plain) is type(value) and plain == value) or shows(plain):
            return plain
    if isinstance(value, dict):
        return _shrunk_object(value, shows, usual if isinstance(usual, dict) else {})
    if isinstance(value, list):
        return _shrunk_array(value, shows)
    if isinstance(value, str):
        return value[: _least(len(value), lambda length: shows(value[:length]))]
    if type(value) is int:
        sign = 1 if value > 0 else -1
        return sign * _least(abs(value), lambda size: shows(sign * size))
    return value


def _plain_like(value: Json) -> list[Json]:
    """The plain values to try in place of this one, in order of preference."""
    match value:
        case bool():
            return [False]
        case int():
            return [0, 1]
        case float():
            return [0, 1, int(value), 0.5, round(value, 1)]
        case str() if is_date(value):  # Its field may take any text.
            return [*"abc", "2000-01-01"]
        case str() if is_date_time(value):
            return [*"abc", "2000-01-01T00:00:00Z"]
        case str():
            return [*"abc"]
    return []


def _least(known: int, passes: Callable[[int], bool]) -> int:
    """Bisects for a small number that passes, given that `known` does.

    The result always passes. It is the least such number if every number above that one passes too.
    """
    low = 0
    while low < known:
        middle = (low + known) // 2
        low, known = (low, middle) if passes(middle) else (middle + 1, known)
    return known


def _shrunk_object(value: dict[str, Json], shows: _Test, usual: dict[str, Json]) -> Json:
    def shrunk_at(key: str) -> Json:
        without = {other: item for other, item in value.items() if other != key}
        if shows(without):
            return without
        item = _shrunk(value[key], lambda item: shows({**value, key: item}), usual.get(key))
        return {**value, key: item}

    for key in list(value):
        value = shrunk_at(key)
    return value


def _shrunk_array(value: list[Json], shows: _Test) -> Json:
    def shrunk_at(at: int) -> Json:
        front, back = value[:at], value[at + 1 :]
        if shows(front + back):
            return front + back
        return [*front, _shrunk(value[at], lambda item: shows([*front, item, *back]), None), *back]

    value = value[: _least(len(value), lambda length: shows(value[:length]))]
    for at in reversed(range(len(value))):
        value = shrunk_at(at)
    return value
