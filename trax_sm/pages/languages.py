"""Chooses the language to answer a request in, and describes each language for its link."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from trax_sm.engine.wording.locales import ENGLISH
from trax_sm.engine.wording.translation import find_locale
from trax_sm.http.messages import Request
from trax_sm.ir.wording import Locale

_ACCEPTED = re.compile(r"([A-Za-z][\w-]{0,34})\s*(?:;\s*q=([01](?:\.\d{0,3})?))?", re.ASCII)
_LONGEST_HEADER = 500
_A_YEAR = 365 * 24 * 60 * 60


class Language(NamedTuple):
    """A locale's code as `name`, what its speakers call it as `label`, and "ltr" or "rtl"."""

    name: str
    label: str
    direction: str


def language_of(name: str) -> Language:
    if name == ENGLISH["name"]:
        return Language(name, "English", "ltr")
    # A machine with any other locale could not have been built without Babel.
    from trax_sm.authoring.languages.catalogues import cldr_locale

    facts = cldr_locale(name)
    label = facts.display_name or name
    return Language(name, label[:1].upper() + label[1:], facts.text_direction)


def choose_locale(locales: Mapping[str, Locale], request: Request, cookie: str) -> Locale:
    """Choose the person's own language, else the host's, else the browser's, else the default."""
    for name in (request.cookies.get(cookie), request.language, *_accepted(request)):
        with suppress(ValueError):
            if name:
                return find_locale(locales, name)
    return next(iter(locales.values()))


def _accepted(request: Request) -> Iterator[str]:
    """The languages in the Accept-Language header, most preferred first."""
    header = request.headers.get("accept-language", "")[:_LONGEST_HEADER]
    weighted = [(name, float(weight or 1)) for name, weight in _ACCEPTED.findall(header)]
    return (name for name, weight in sorted(weighted, key=lambda each: -each[1]) if weight)


def language_cookie(cookie: str, name: str) -> tuple[str, str]:
    """The header that keeps a person's choice."""
    return "Set-Cookie", f"{cookie}={name}; Path=/; Max-Age={_A_YEAR}; SameSite=Lax"
