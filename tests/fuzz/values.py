"""Random scalars that favour the edges, and small damage to values and to their text."""

import json
import math
import struct
from datetime import date
from uuid import UUID

from trax_sm.ir.values import MAX_INTEGER

KEYS = ["a", "b", "c", "2", "10", "", "__proto__", "constructor", "length", "é", "😀", "\uffff"]
KEYS += ["a\"'\n*/", "toJSON", "class"]

_INTEGERS = [MAX_INTEGER, -MAX_INTEGER, MAX_INTEGER - 1, 2**52 + 1, 2**31, -(2**32), 94906266, 365]
_DOUBLES = [0.1, 0.5, -0.5, 1.5, 2.5, 2.675, 1e-7, 1e-6, 5e-324, 1e16, 1e21, 2.0**53, 1e308, -1e308]
_CHARACTERS = 'aaabbA01 \t\n\\"/.é\u0301😀𝒳\uffff\ue000\u2028\x1f\x7f\x85\xa0\ufeff১'  # noqa: RUF001
_CHARACTERS += "ΣßİǅɤꟋ,"  # Their other case is longer, depends on its place, or is new.
_DAYS = ["0001-01-01", "9999-12-31", "2024-02-29", "2023-02-28", "1900-03-01", "0099-12-31"]
_EMAILS = ["jo@example.com", '"a b"@x-y.example', "a.b+c@[10.0.0.1]", "x@[IPv6:::1]"]
_EMAILS += ["zoë@exämple.org", "Info@Example.ORG", "jo@b.co.uk"]
TYPED = {  # For each format, texts in its normal form, and texts as they may be entered.
    "time": (["09:30:00", "23:59:59.000001"], ["09:30", "10:00:00.5", "08:59:59,9999999"]),
    "phone": (["+442079460000", "5551234"], ["+44 (0)20 7946-0000", "(555) 123.4567"]),
    "url": (["https://example.org/", "http://b.co/a?b#c"], ["HTTP://Example.org:80/a/../é b"]),
}
_UNSTORABLE = ["\0", "\ud800", "a\udc00", 10**400, {"\0": 1}]


def integer(random):
    if random.random() < 0.9:
        return random.randint(-4, 9)
    return random.choice([*_INTEGERS, random.randint(-MAX_INTEGER, MAX_INTEGER)])


def number(random):
    bits = struct.unpack("d", random.randbytes(8))[0]
    return random.choice(
        [
            integer(random),
            random.choice(_DOUBLES),
            random.randint(-999, 999) / random.choice([2, 8, 10, 100, 1000]),
            random.uniform(-1, 1) * 10 ** random.randint(-9, 22),
            bits if math.isfinite(bits) else 0,
        ]
    )


def text(random):
    if random.random() < 0.3:
        return random.choice(KEYS)
    return "".join(random.choices(_CHARACTERS, k=random.randint(0, 5)))


def day(random):
    if random.random() < 0.2:
        return random.choice(_DAYS)
    low, high = (738_000, 740_000) if random.random() < 0.7 else (1, date.max.toordinal())
    return date.fromordinal(random.randint(low, high)).isoformat()


def moment(random):
    fraction = random.choice(["", "", ".5", ".000001", ".9999999", ".123"])
    if random.random() < 0.05:
        minute, offset = random.choice([("23:59", "Z"), ("15:59", "-08:00"), ("05:29", "+05:30")])
        return f"{day(random)}T{minute}:60{fraction}{offset}"
    time = f"{random.choice([0, 12, 23]):02}:{random.choice([0, 30, 59]):02}:{random.choice('05')}9"
    offset = random.choice(["Z", "z", "+00:00", "-00:30", "+05:30", "-23:59", "+12:00"])
    return f"{day(random)}{random.choice('TTt')}{time}{fraction}{offset}"


def uuid(random):
    return random.choice([str.lower, str.upper])(str(UUID(int=random.getrandbits(128))))


def anything(random, depth=2):
    kind = random.randrange(7 if depth else 5)
    if kind < 5:
        return [None, random.random() < 0.5, integer(random), number(random), text(random)][kind]
    items = [anything(random, depth - 1) for _ in range(random.randint(0, 3))]
    return items if kind == 5 else {random.choice(KEYS): item for item in items}


SCALARS = {
    "boolean": lambda random: random.random() < 0.5,
    "integer": integer,
    "number": number,
    "string": text,
    "date": day,
    "date-time": moment,
    "uuid": uuid,
    "email": lambda random: random.choice(_EMAILS),
    "any": anything,
}


def damaged(random, value):
    """A copy of `value` with one small change."""
    if isinstance(value, dict | list) and value and random.random() < 0.75:
        copy = value.copy()
        step = random.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        if random.random() < 0.15:
            del copy[step]
        else:
            copy[step] = damaged(random, copy[step])
        return copy
    return _neighbour(random, value) if random.random() < 0.65 else _stranger(random)


def _neighbour(random, value):
    match value:
        case bool():
            return int(value)
        case int() | float() if abs(value) < 1e308:
            return random.choice([value + 1, value - 1, math.nextafter(value, 0), str(value)])
        case str():
            return damaged_text(random, value, _CHARACTERS + "0123456789-:")
        case list():
            return value + value[-1:] * random.choice([1, 1, 3])
        case dict():
            return {**value, random.choice(KEYS): anything(random, 1)}
    return False


def _stranger(random):
    chance = random.random()
    if chance < 0.12:
        return random.choice(_UNSTORABLE)
    if chance < 0.16:
        depth = random.randint(59, 64)
        return json.loads("[" * depth + "]" * depth)
    return [None] * 120 if chance < 0.18 else anything(random)


def damaged_text(random, text, alphabet):
    at = random.randint(0, len(text))
    return text[:at] + random.choice(["", *alphabet]) + text[at + random.randint(0, 1) :]


def written(random, value):
    """JSON text for `value`, in one of the ways that another program might write it."""
    if random.random() < 0.15:
        value = json.loads(json.dumps(value), parse_int=_as_double)
    return json.dumps(value, ensure_ascii=random.random() < 0.5, sort_keys=random.random() < 0.5)


def _as_double(digits):
    return float(digits) if len(digits) < 300 else int(digits)
