"""Looks up translations in a locale, and writes numbers, money and dates as that locale does."""

import re
from collections.abc import Mapping
from contextlib import suppress

from trax_sm.engine.dates import is_date, is_date_time
from trax_sm.engine.wire import canonical_json
from trax_sm.engine.zones import instants_at, local_time
from trax_sm.ir.values import Json
from trax_sm.ir.wording import Locale, Template

CONTEXT_MARK = "\x04"  # As in gettext, it joins a context to the text that it qualifies.
PLACEHOLDER = re.compile(r"\{(\w+)\}", re.ASCII)

_MONTHS = "January February March April May June July August September October November December"
_SYMBOLS = {"GBP": "£", "EUR": "€", "USD": "$", "CAD": "$", "AUD": "$", "JPY": "¥", "INR": "₹"}

ENGLISH: Locale = {
    "name": "en",
    "decimal": ".",
    "group": ",",
    "money": "{symbol}{amount}",
    "symbols": _SYMBOLS,
    "date": "{day} {month} {year}",
    "months": [[name] for name in _MONTHS.split()],
    "plurals": "",
    "messages": {},
    "refusals": {},
}


def translated(template: Template, locale: Locale, count: Json = None) -> str:
    """The locale's text for a template, or else the template's own. `count` picks a plural."""
    forms = [template] if isinstance(template, str) else template
    found = locale["messages"].get(forms[0])
    if found is None:
        return forms[0 if count == 1 else -1]
    if isinstance(found, str):
        return found
    if type(count) is not int or count < 0:
        return found[-1]
    return found[int(locale["plurals"][count if count < 100 else 100 + count % 100])]


def translated_label(label: str, question: str, locale: Locale) -> str:
    """A choice's label may depend on its question, as "Yes" does in Welsh."""
    qualified = question + CONTEXT_MARK + label
    return translated(qualified if qualified in locale["messages"] else label, locale)


def filled(text: str, values: Mapping[str, str]) -> str:
    """Fills in each `{name}` that has a value. Other braces stay, even those inside a value."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def as_text(value: Json) -> str:
    """A value as the text of a box: a string as it is, and anything else as JSON."""
    return value if isinstance(value, str) else canonical_json(value)


def write_number(number: float, locale: Locale) -> str:
    """Writes a number with no thousands separators, since it may be a year."""
    return canonical_json(number).replace(".", locale["decimal"])


def write_amount(minor: int, decimals: int, locale: Locale, group: str = "") -> str:
    """Writes minor units as major ones, with `group` between thousands."""
    whole, fraction = divmod(abs(minor), 10**decimals)
    text = f"{whole:,}".replace(",", group)
    if fraction:
        text += f"{locale['decimal']}{fraction:0{decimals}}"
    return f"-{text}" if minor < 0 else text


def symbol_of(currency: str, locale: Locale) -> str:
    return locale["symbols"].get(currency, currency)


def write_money(minor: int, currency: str, decimals: int, locale: Locale) -> str:
    """Writes minor units as an amount with its currency's symbol."""
    amount = write_amount(abs(minor), decimals, locale, locale["group"])
    text = filled(locale["money"], {"symbol": symbol_of(currency, locale), "amount": amount})
    return f"-{text}" if minor < 0 else text


def _write_date(date: str, locale: Locale) -> str:
    year, month, day = (int(part) for part in date.split("-"))
    parts = {"day": str(day), "month": locale["months"][month - 1][0], "year": str(year)}
    return filled(locale["date"], parts)


def write_moment(text: str, locale: Locale) -> str:
    """Writes a date or a date-time with its month in words. Any other text stays as it is."""
    return f"{_write_date(text[:10], locale)} {text[11:]}".rstrip() if is_date(text[:10]) else text


def as_local(date_time: str, zone: str | None) -> str:
    """Writes a date-time as the zone's local time, which a `datetime-local` box can hold.

    A time that the zone's clocks show twice stays as it is, since only its offset tells which is
    meant.
    """
    if zone is None or not is_date_time(date_time):
        return date_time
    with suppress(OverflowError):
        local = local_time(date_time, zone)
        if len(instants_at(local, zone)) == 1:
            after_seconds = date_time[19:]
            fraction = after_seconds.removesuffix(after_seconds.lstrip(".0123456789"))[:7]
            return local[:11] + without_zero_seconds(local[11:] + fraction)
    return date_time


def without_zero_seconds(time: str) -> str:
    return time[:5] if time[5:] == ":00" else time
