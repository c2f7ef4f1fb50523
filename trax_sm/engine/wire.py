"""Writes canonical JSON (RFC 8785), which is byte for byte what the TypeScript engine writes."""

import json
import re
from decimal import Decimal

import orjson

from trax_sm.ir.values import Json, NotJsonError, adopt_number, wire_order

_OPTIONS = (
    orjson.OPT_SORT_KEYS
    | orjson.OPT_STRICT_INTEGER
    | orjson.OPT_PASSTHROUGH_DATACLASS
    | orjson.OPT_PASSTHROUGH_DATETIME
)
# orjson differs from RFC 8785 in three ways. It writes 1.0 where the standard has 1. It uses an
# exponent for 1e16 to 1e20 and for 1e-6, where the standard writes the digits out. And it sorts
# keys by code point, which puts U+E000 to U+FFFF before the astral planes and not after them.
_WHOLE_FLOAT = re.compile(rb"\.0[,\]}]").search
_LARGE_FLOAT = re.compile(rb"\+(?:1.|20)[,\]}]").search
_SMALL_FLOAT = re.compile(rb"-6[,\]}](?<=e-6.)").search
_ASTRAL = re.compile(rb"[\xf0-\xf4]").search
_PLUS, _MINUS = b"+-"  # Searching for one byte is far faster, so that is tried first.
_SURROGATES = re.compile("[\ud800-\udbff][\udc00-\udfff]|[\ud800-\udfff]")


def canonical_json(value: Json) -> str:
    """Writes JSON data in the canonical form of RFC 8785: sorted keys, and no white space.

    Equal values give equal text in every engine. A lone surrogate is escaped.

    Raises:
        ValueError: The value holds something that is not JSON, such as NaN or a set.
    """
    if isinstance(value, str):
        return _write_string(value)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, int | float):
        return _write_number(adopt_number(value))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(canonical_json, value))}]"
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        pairs = (f"{_write_string(key)}:{canonical_json(value[key])}" for key in wire_order(value))
        return f"{{{','.join(pairs)}}}"
    raise NotJsonError(f"a value of type {type(value).__name__} is not JSON, or its keys are not")


def write_context(context: Json) -> str:
    """A faster `canonical_json` for a context.

    orjson's text is canonical for nearly every context. So it is used unless a search finds one of
    the few things that orjson writes differently.
    """
    try:
        text = orjson.dumps(context, None, _OPTIONS)
    except TypeError:
        return canonical_json(context)
    if (
        _WHOLE_FLOAT(text)
        or (_PLUS in text and _LARGE_FLOAT(text))
        or (_MINUS in text and _SMALL_FLOAT(text))
        or ((0xEE in text or 0xEF in text) and _ASTRAL(text))
    ):
        return canonical_json(context)
    return text.decode()


def _write_string(text: str) -> str:
    return _SURROGATES.sub(_write_surrogates, json.dumps(text, ensure_ascii=False))


def _write_surrogates(match: re.Match[str]) -> str:
    units = match[0]
    if len(units) == 1:
        return f"\\u{ord(units):04x}"
    return units.encode("utf-16", "surrogatepass").decode("utf-16")


def _write_number(number: float) -> str:
    """ECMAScript's Number::toString, which has Python's digits but other bounds for exponents."""
    if isinstance(number, int):
        return str(number)
    shortest = Decimal(repr(number))
    return f"{shortest:f}".removesuffix(".0") if 1e-6 <= abs(number) < 1e21 else f"{shortest:e}"
