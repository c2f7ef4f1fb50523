"""Reads numbers and money as people type them, and refuses any that could mean two things."""

import math
import re

from trax_sm.engine.forms.typed import UnreadableError
from trax_sm.engine.wording.locales import ENGLISH, as_text, symbol_of
from trax_sm.ir.values import MAX_INTEGER
from trax_sm.ir.wording import Locale

_LONGEST = 400  # More characters than any double needs.
_ZEROS = (0x660, 0x6F0, 0x966, 0x9E6)  # Of Arabic, Persian, Devanagari and Bengali digits.
_PLAIN = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # Full-width forms.
    **{zero + digit: str(digit) for zero in _ZEROS for digit in range(10)},
    **dict.fromkeys(map(ord, "\u00a0\u2009\u202f\u3000"), " "),
    **dict.fromkeys(map(ord, "\u2013\u2212"), "-"),
    **dict.fromkeys(map(ord, "\u2019\u066c"), "'"),
    0xFFE5: "¥",
}
# Marks of direction and the like, which come along when a number is copied.
_INVISIBLE = re.compile("[\u061c\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_SIGNS = ("$", "£", "€")
_ARABIC_DECIMAL = "\u066b"
_NUMBER = re.compile(r"([+-]?) *([0-9.,' ]*[0-9][.,]?)(?:[eE]([+-]?[0-9]{1,3}))?")
# Digits grouped as in 1,200,000, or as in India's 12,00,000, with one kind of separator.
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([^0-9])(?:(?:[0-9]{3}\1)*|(?:[0-9]{2}\1)*)[0-9]{3}")


def plain_text(text: str) -> str:
    """Replaces other forms of digits, signs and spaces with ASCII, and drops invisible marks."""
    return _INVISIBLE.sub("", text).translate(_PLAIN).strip()


def read_number(typed: str | float, locale: Locale) -> float:
    sign, whole, fraction, exponent = _parts(typed, locale, UnreadableError("type.number"))
    number = float(f"{sign}{whole}.{fraction}e{exponent or 0}")
    if not math.isfinite(number):
        raise UnreadableError("type.size")
    return number


def read_integer(typed: str | float, locale: Locale) -> int:
    return _scaled(typed, 0, locale, UnreadableError("type.integer"))


def read_money(typed: str | float, currency: str, decimals: int, locale: Locale) -> int:
    """Reads an amount in major units, such as "£12.50", into minor units. Other currencies fail."""
    if isinstance(typed, str):
        symbols = [plain_text(symbol_of(currency, by)) for by in (locale, ENGLISH)]
        with_country = [currency[:2] + "$"] if "$" in symbols else []
        marks = [currency, currency.lower(), *with_country, *symbols]
        typed = _without_mark(plain_text(typed), marks, locale)
    return _scaled(typed, decimals, locale, UnreadableError("type.money", currency=currency))


def _without_mark(text: str, marks: list[str], locale: Locale) -> str:
    """Removes the currency's code or symbol from one end of the text."""
    sign = text[:1] if text[:1] in "+-" else ""
    rest = text[len(sign) :]
    for mark in marks:
        if rest.startswith(mark):
            amount = rest[len(mark) :]
            # In "Rs.500" the dot ends a short word, and the amount is not half a rupee.
            if amount.startswith(".") and mark not in _SIGNS:
                raise _ambiguous(locale)
            return sign + amount
        if rest.endswith(mark):
            return sign + rest[: -len(mark)]
    return text


def _scaled(typed: str | float, decimals: int, locale: Locale, unreadable: Exception) -> int:
    """The number times 10 ** decimals, which must be whole. It uses no float, so it is exact."""
    sign, whole, fraction, exponent = _parts(typed, locale, unreadable)
    if exponent:
        raise unreadable
    # "1.200" has too many decimals for pounds, and is how much of the world writes 1200.
    if isinstance(typed, str) and decimals < 3 and _GROUPED.fullmatch(f"{whole}.{fraction}"):
        raise _ambiguous(locale)
    fraction = fraction.rstrip("0")
    if len(fraction) > decimals:
        raise UnreadableError("decimals", limit=decimals) if decimals else _not_whole()
    number = int(sign + whole + fraction.ljust(decimals, "0"))
    if abs(number) > MAX_INTEGER:
        raise UnreadableError("type.size")
    return number


def _parts(typed: str | float, locale: Locale, unreadable: Exception) -> tuple[str, str, str, str]:
    """The sign, the digits before and after the decimal separator, and any exponent."""
    if isinstance(typed, float) and math.isinf(typed):
        raise UnreadableError("type.size")
    if not isinstance(typed, str):
        typed, locale = as_text(typed), ENGLISH
    text = plain_text(typed).replace(_ARABIC_DECIMAL, locale["decimal"])
    found = _NUMBER.fullmatch(text) if len(text) <= _LONGEST else None
    if not found:
        raise unreadable
    sign, digits, exponent = found.groups("")
    whole, _, fraction = digits.partition(locale["decimal"])
    grouped = _GROUPED.fullmatch(whole)
    if grouped and grouped[1] in (" ", "'", locale["group"]):
        whole = whole.replace(grouped[1], "")
    if not (whole + fraction).isdigit():
        has_separator = any(mark in whole + fraction for mark in ".,")
        raise _ambiguous(locale) if has_separator else unreadable
    return sign, whole or "0", fraction, exponent


def _ambiguous(locale: Locale) -> UnreadableError:
    return UnreadableError("ambiguous.number", decimal=locale["decimal"])


def _not_whole() -> UnreadableError:
    return UnreadableError("type.integer")
