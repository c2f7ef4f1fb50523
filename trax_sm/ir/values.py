"""The JSON values that every engine and database can hold, and how other values become those.

A value is *normalized* when it is plain JSON data, each whole number within +-(2^53-1) is an `int`,
and every other number is a `float`. `adopt` normalizes a value as it enters the engine, and every
operator keeps it so.
"""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]
Path: TypeAlias = tuple[str | int, ...]

MAX_INTEGER = 2**53 - 1
MAX_DEPTH = 64


class NotJsonError(ValueError):
    """A value that JSON or jsonb cannot hold. The message never quotes the value."""

    path: Path = ()


def adopt(value: object, room: int) -> Json:
    """Returns a normalized deep copy of a value from outside, or raises NotJsonError.

    `room` is how many levels of arrays and objects the value may have.
    """
    if isinstance(value, str):
        is_plain = type(value) is str and value.isascii() and "\0" not in value
        return value if is_plain else adopt_text(value)
    if value is None or value is True or value is False:
        return value
    if isinstance(value, int | float):
        return adopt_number(value)
    if not isinstance(value, dict | list | tuple):
        raise NotJsonError(f"a value of type {type(value).__name__} is not JSON")
    if room == 0:
        raise NotJsonError("it is nested too deeply")
    copy: Json = {} if isinstance(value, dict) else [None] * len(value)
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        step = adopt_text(key) if isinstance(value, dict) else key
        try:
            copy[step] = adopt(item, room - 1)
        except NotJsonError as error:
            error.path = (step, *error.path)
            raise
    return copy


def adopt_text(text: object) -> str:
    """Returns a plain `str`, unless the text has a character that Postgres cannot store."""
    if not isinstance(text, str):
        raise NotJsonError("a key is not a string")
    text = str.__str__(text)  # Unlike str(), gives the text of a str-based enum member.
    try:
        if 0 not in text.encode():
            return text
    except UnicodeEncodeError:
        pass
    raise NotJsonError("a string holds a NUL or a lone surrogate")


def adopt_number(number: float) -> float:
    """Returns the number as JavaScript would read it, and as an `int` if that is a safe integer."""
    try:
        double = float(number)
    except OverflowError:
        double = math.inf
    if not math.isfinite(double):
        raise NotJsonError("a number is not a finite double")
    return int(double) if double.is_integer() and abs(double) <= MAX_INTEGER else double


def is_type(value: Json, name: str) -> bool:
    """Whether a normalized value has the JSON Schema type `name`."""
    return type(value) in PYTHON_TYPES[name]


PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "null": (type(None),),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "array": (list,),
    "object": (dict,),
}
TYPE_NAMES = tuple(PYTHON_TYPES)


def utf16(text: str) -> bytes:
    """A sort key that orders strings as JavaScript and RFC 8785 do."""
    return text.encode("utf-16-be", "surrogatepass")


def wire_order(keys: Iterable[str]) -> list[str]:
    """Sorts keys as canonical JSON does."""
    return sorted(keys, key=utf16)


def only_gains_none(old: Json, new: Json) -> bool:
    """Whether two values are the same, at any depth, but for fields that are None or absent."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(only_gains_none(old.get(name), new.get(name)) for name in {*old, *new})
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(only_gains_none, old, new))
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)
