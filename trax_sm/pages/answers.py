"""Puts a draft's answers into words, for the check page and the confirmation page."""

from typing import NamedTuple

from trax_sm.engine import Progress, Summary
from trax_sm.engine.wording.locales import write_money
from trax_sm.pages.filling import status_of
from trax_sm.pages.visit import PageVisit
from trax_sm.persistence import Draft
from trax_sm.persistence.files.references import references_in


class ShownAnswer(NamedTuple):
    """One answer in words, like a `Summary`, with a download link if it is an upload."""

    name: str
    label: str
    text: str
    parts: list["ShownAnswer"]
    file_url: str | None


class PageAnswers(NamedTuple):
    """One page's answers in words.

    `status` is None if the page needs nothing more. `change_url` is None after submitting.
    """

    name: str
    title: str
    answers: list[ShownAnswer]
    status: str | None = None
    change_url: str | None = None


def answers_on_path(
    visit: PageVisit, draft: Draft, progress: Progress
) -> dict[str, list[PageAnswers]]:
    """The answers of each page on the journey's path, grouped by the title of their section."""
    then = "check" if progress.complete else None
    pages = []
    for name in progress.pages:
        status = status_of(visit, draft, progress, name)
        pages.append(
            _answers(visit, draft, name)._replace(
                status=None if status == "answered" else status,
                change_url=visit.page_url(name, then=then),
            )
        )
    return _by_section(visit, pages)


def answers_given(visit: PageVisit, draft: Draft) -> dict[str, list[PageAnswers]]:
    """The answers that a state outside the journey holds, grouped by the title of their section."""
    context = draft.snapshot.context
    names = (name for name in visit.outline.sections if isinstance(context.get(name), dict))
    return _by_section(visit, [_answers(visit, draft, name) for name in names])


def amounts_in(visit: PageVisit, draft: Draft) -> list[Summary]:
    """The state's own money fields, such as a fee, which nobody should pay without seeing."""
    context = draft.snapshot.context
    return [
        Summary(
            field.name,
            visit.translate(field.label),
            write_money(int(context[field.name]), *field.money, visit.locale),
        )
        for field in visit.outline.amounts[draft.snapshot.state]
        if context.get(field.name) is not None
    ]


def _answers(visit: PageVisit, draft: Draft, page: str) -> PageAnswers:
    given = draft.snapshot.context.get(page)
    summaries = visit.machine.summarize(page, given, visit.language.name)
    urls = {
        tuple(map(str, path)): visit.url(visit.id, "files", reference["id"])
        for path, reference in references_in(given)
    }
    answers = [_linked(each, (each.name,), urls) for each in summaries]
    return PageAnswers(page, visit.describe(page).label, answers)


def _linked(
    summary: Summary, path: tuple[str, ...], urls: dict[tuple[str, ...], str]
) -> ShownAnswer:
    parts = [_linked(part, (*path, part.name), urls) for part in summary.parts]
    return ShownAnswer(summary.name, summary.label, summary.text, parts, urls.get(path))


def _by_section(visit: PageVisit, pages: list[PageAnswers]) -> dict[str, list[PageAnswers]]:
    """Group pages by section, leaving out any page that has no questions and needs nothing."""
    sections: dict[str, list[PageAnswers]] = {}
    for page in pages:
        if page.answers or page.status:
            sections.setdefault(visit.translate(visit.outline.sections[page.name]), []).append(page)
    return sections
