"""Finds a locale by name, and translates the results of a machine's operations."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar, cast

from trax_sm.engine.progress import PageProgress, Progress
from trax_sm.engine.results import Issue, Rejected
from trax_sm.engine.wording.locales import translated
from trax_sm.engine.wording.messages import in_locale
from trax_sm.ir.wording import Locale

Worded = TypeVar("Worded", bound=str | Issue | Rejected | Progress)


def find_locale(locales: Mapping[str, Locale], name: str) -> Locale:
    """The locale of that name, or else that of its language, so that "cy-GB" finds "cy"."""
    wanted = name.lower().replace("_", "-").split("-")
    known = [(each.lower().split("-"), locale) for each, locale in locales.items()]
    for length in range(len(wanted), 0, -1):
        for parts, locale in sorted(known, key=lambda pair: len(pair[0])):
            if parts[:length] == wanted[:length]:
                return locale
    raise ValueError(
        f"There is no locale {name!r}, only {', '.join(locales)}. "
        f"Add it with `trax-sm messages --add {name}`."
    )


def translate(worded: Worded, locale: Locale) -> Worded:
    return cast(Worded, _translate(worded, locale))


def _translate(worded: str | Issue | Rejected | Progress, locale: Locale) -> object:
    match worded:
        case str():
            return translated(worded, locale)
        case Issue():
            return in_locale(worded, locale)
        case Rejected():
            issues = tuple(in_locale(issue, locale) for issue in worded.issues)
            general = locale["refusals"].get(worded.code) or translated(worded.message, locale)
            return replace(worded, message=issues[0].message if issues else general, issues=issues)
    sections = tuple(
        each._replace(title=translated(each.title, locale)) for each in worded._declared_sections
    )
    pages = {name: _page(page, locale) for name, page in worded.pages.items()}
    return replace(worded, pages=pages, _declared_sections=sections)


def _page(page: PageProgress, locale: Locale) -> PageProgress:
    issue = page.issue and in_locale(page.issue, locale)
    return replace(page, title=translated(page.title, locale), issue=issue)
