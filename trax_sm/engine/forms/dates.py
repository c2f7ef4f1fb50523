"""Reads dates and times as people type them, and refuses any that could mean two things."""

import re
import unicodedata

from trax_sm.engine.dates import is_date, is_date_time
from trax_sm.engine.forms.numbers import plain_text
from trax_sm.engine.forms.typed import UnreadableError, is_blank, one_value
from trax_sm.engine.text import lower
from trax_sm.engine.wording.locales import ENGLISH, as_text
from trax_sm.engine.zones import instants_at
from trax_sm.ir.values import Json, JsonObject
from trax_sm.ir.wording import Locale

DATE_PARTS = ("day", "month", "year")

# A day may have an ordinal ending of English, French, Welsh or German. The endings are listed,
# since allowing any letters would read the typo "1o" as 1.
_DAY = re.compile(r"([0-9]{1,2})(?:st|nd|rd|th|er|af|il|ydd|f?ed|eg|ain|\.)?")
_SMALL = re.compile(r"[0-9]{1,2}")
_YEAR = re.compile(r"(?!0000)[0-9]{4}")
_WORD = re.compile(r"[^ ,./-]+")
_ACCENTS_AND_DOTS = re.compile("[\u0300-\u036f.]")
_TIME = re.compile(
    r"([0-9]{1,2})(?:[:.h]([0-5][0-9])(?::([0-5][0-9])(\.[0-9]{1,6})?)?)?(?: ?([ap])\.?m\.?)?"
)
_LOCAL = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[Tt ](.+)", re.DOTALL)


def read_date(typed: Json, locale: Locale) -> str:
    """Reads three boxes, or one, into a date of the form YYYY-MM-DD."""
    parts = _three_boxes(typed) if isinstance(typed, dict) else _one_box(one_value(typed), locale)
    day, month, year = (lower(plain_text(part)) for part in parts)
    if not (day_digits := _DAY.fullmatch(day)):
        raise UnreadableError("format.day", part="day")
    if not 1 <= (month_number := _month(month, locale)) <= 12:
        raise UnreadableError("format.month", part="month")
    if not _YEAR.fullmatch(year):
        raise UnreadableError("format.year", part="year")
    if not is_date(date := f"{year}-{month_number:02}-{int(day_digits[1]):02}"):
        raise UnreadableError("format.day", part="day")
    return date


def _three_boxes(typed: JsonObject) -> list[str]:
    for part in DATE_PARTS:
        if is_blank(typed.get(part)):
            raise UnreadableError(f"required.{part}", part=part)
    return [as_text(one_value(typed[part])) for part in DATE_PARTS]


def _one_box(typed: Json, locale: Locale) -> list[str]:
    """Splits text into day, month and year. Raises if their order is in doubt."""
    text = plain_text(as_text(typed))
    words = _WORD.findall(text)
    if len(words) != len(DATE_PARTS):
        raise UnreadableError("format.date")
    first, second, third = words
    if _YEAR.fullmatch(first):
        return [third, second, first]
    if not _DAY.fullmatch(lower(first)):
        return [second, first, third]
    if _SMALL.fullmatch(first) and _SMALL.fullmatch(second) and int(first) <= 12:
        if int(second) > 12:
            return [second, first, third]
        if int(first) != int(second) and not _is_day_first(text, locale):
            raise UnreadableError("ambiguous.date")
    return [first, second, third]


def _is_day_first(text: str, locale: Locale) -> bool:
    """Where a date is written "4. März 2027", nobody reads "4.3.2027" as April."""
    return text.count(".") == 2 and locale["date"].startswith("{day}.")


def _month(typed: str, locale: Locale) -> int:
    """A month's number, from digits, its name, or three or more letters of that. Otherwise 0."""
    if _SMALL.fullmatch(typed):
        return int(typed)
    start = _folded(typed)
    for months in (locale["months"], ENGLISH["months"]):
        names = [[_folded(name) for name in month] for month in months]
        exact = [at for at, month in enumerate(names, 1) if start in month]
        begun = [at for at, month in enumerate(names, 1) if any(n.startswith(start) for n in month)]
        if fitting := exact or (begun if len(start) >= 3 else []):
            return fitting[0] if len(fitting) == 1 else 0
    return 0


def _folded(name: str) -> str:
    """A name without its case, accents and dots, for comparing."""
    return _ACCENTS_AND_DOTS.sub("", unicodedata.normalize("NFD", lower(name)))


def read_time(typed: str) -> str:
    """Reads a time, on the 24-hour clock unless it says am or pm. A bare hour is refused."""
    found = _TIME.fullmatch(re.sub("h$", "h00", lower(plain_text(typed))))
    if not found or not (found[2] or found[5]):
        raise UnreadableError("format.time")
    hour, half = int(found[1]), found[5]
    if not (1 <= hour <= 12 if half else hour <= 23):
        raise UnreadableError("format.time")
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return f"{hour:02}:{found[2] or '00'}:{found[3] or '00'}{found[4] or ''}"


def read_date_time(typed: str, zone: str | None) -> str:
    """Reads a date-time. One with no offset is taken as local time in the machine's zone."""
    text = plain_text(typed)
    if is_date_time(text):
        return text
    found = _LOCAL.fullmatch(text)
    if zone is None or not found or not is_date(found[1]):
        raise UnreadableError("format.local" if zone else "format.date-time")
    time = read_time(found[2])
    try:
        instants = instants_at(f"{found[1]}T{time[:8]}", zone)
    except OverflowError:
        raise UnreadableError("format.local") from None
    if len(instants) != 1:
        raise UnreadableError("ambiguous.time" if instants else "format.skipped")
    return instants[0][:19] + time[8:] + instants[0][19:]
