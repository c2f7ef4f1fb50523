"""Builds the locale data that both engines read, from gettext catalogues and the CLDR."""

import gettext
from collections.abc import Iterable
from pathlib import Path

import babel
from babel.dates import tokenize_pattern
from babel.messages.catalog import Catalog, Message
from babel.numbers import get_currency_symbol, get_decimal_symbol, get_group_symbol

from trax_sm.authoring.languages.catalogues import (
    built_in_catalogue,
    cldr_locale,
    plural_forms_of,
    read_catalogue,
    translations_in,
)
from trax_sm.authoring.passes.wording import placeholders
from trax_sm.engine.forms.texts import REFUSALS
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.wording import Locale

_COUNTS = range(200)  # From 100 on, a language's plural follows from the last two digits.
_MARKS_OF_DIRECTION = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))


def make_locale(name: str, path: Path | None, currencies: Iterable[str]) -> Locale:
    """Builds one locale, with the symbols of these currencies.

    `path` is the machine's own catalogue, whose translations replace the built-in ones.
    """
    cldr = cldr_locale(name)
    theirs = read_catalogue(path, name)
    for message in translations_in(theirs).values():
        _check_placeholders(message, path)
    plurals, messages = _merged([built_in_catalogue(name), theirs])
    general = {code: messages.get(text) for code, text in REFUSALS.items()}
    return {
        "name": name,
        "decimal": get_decimal_symbol(cldr),
        "group": get_group_symbol(cldr),
        "money": _money_pattern(cldr),
        "symbols": {
            code: get_currency_symbol(code, cldr).translate(_MARKS_OF_DIRECTION)
            for code in sorted(currencies)
        },
        "date": _date_pattern(cldr),
        "months": [_month_names(cldr, month) for month in range(1, 13)],
        "plurals": plurals,
        "messages": {key: text for key, text in messages.items() if key not in REFUSALS.values()},
        "refusals": {code: text for code, text in general.items() if isinstance(text, str)},
    }


def _check_placeholders(message: Message, path: Path | None) -> None:
    source = message.id if isinstance(message.id, str) else list(message.id)
    if unknown := placeholders(plural_forms_of(message)) - placeholders(source):
        raise DefinitionError(
            f"The translation has {{{min(unknown)}}}, which its source text does not.",
            "Leave the names in braces as they are.",
            Location(str(path), message.lineno or 1),
        )


def _merged(catalogues: list[Catalog]) -> tuple[str, dict[str, str | list[str]]]:
    """Merges catalogues, of which a later one wins. Returns a locale's `plurals` and `messages`.

    Each catalogue numbers its plural forms in its own way. So the merged locale has one form for
    each group of counts that all the catalogues treat alike.
    """
    rules = [gettext.c2py(catalogue.plural_expr) for catalogue in catalogues]
    by_count = [tuple(int(rule(count)) for rule in rules) for count in _COUNTS]
    groups = sorted(set(by_count))
    messages: dict[str, str | list[str]] = {}
    for at, catalogue in enumerate(catalogues):
        for key, message in translations_in(catalogue).items():
            forms = plural_forms_of(message)
            by_group = [forms[min(group[at], len(forms) - 1)] for group in groups]
            messages[key] = by_group if len(set(by_group)) > 1 else by_group[0]
    return "".join(str(groups.index(each)) for each in by_count), messages


def _money_pattern(cldr: babel.Locale) -> str:
    pattern = cldr.currency_formats["standard"]
    text = f"{pattern.prefix[0]}{{amount}}{pattern.suffix[0]}"
    return text.replace("¤", "{symbol}").translate(_MARKS_OF_DIRECTION)


def _date_pattern(cldr: babel.Locale) -> str:
    """The locale's long date format, with `{day}`, `{month}` and `{year}`.

    In a language such as Japanese, a month's name is a number and a suffix, and the CLDR's pattern
    has that suffix too. It is removed from the pattern so that it is not written twice.
    """
    parts = {"d": "{day}", "M": "{month}", "L": "{month}", "y": "{year}"}
    pattern = "".join(
        token if isinstance(token, str) else parts.get(token[0], "")
        for _, token in tokenize_pattern(cldr.date_formats["long"].pattern)
    )
    ending = _month_names(cldr, 1)[0].removeprefix("1")
    return pattern.replace("{month}" + ending, "{month}").strip()


def _month_names(cldr: babel.Locale, month: int) -> list[str]:
    names = (
        cldr.months[context][width][month]
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    )
    return list(dict.fromkeys(names))
