"""A compiled journey: which pages are on the path, and which of them still need an answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from trax_sm.engine.expressions import Compiler
from trax_sm.engine.guards import Guard, compile_guard
from trax_sm.engine.progress import PageProgress, Progress, SectionProgress, section_status
from trax_sm.engine.results import Issue
from trax_sm.engine.validation import CONTEXT_ROOM, Check, Checks, Mode, validate
from trax_sm.engine.wording.messages import new_issue
from trax_sm.ir.document import Document, PageIr, SectionIr
from trax_sm.ir.journeys import page_schema
from trax_sm.ir.values import Json, JsonObject, adopt

_Condition: TypeAlias = Callable[[JsonObject], Any]

_ANSWER_ROOM = CONTEXT_ROOM - 1


@dataclass(frozen=True, slots=True)
class Page:
    name: str
    when: _Condition | None
    checks: tuple[Guard, ...]
    model: Check
    # These two never change, so every call of `progress` shares them.
    unanswered: PageProgress
    answered: PageProgress

    def progress(self, context: JsonObject, now: str | None) -> PageProgress:
        answer = context[self.name]
        if answer is None:
            return self.unanswered
        for check in self.checks:
            if not _passes(check, context, answer, now):
                return PageProgress(self.answered.title, "needs-attention", check.issue)
        return self.answered


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    title: str
    when: _Condition | None
    pages: tuple[Page, ...]

    def path(self, context: JsonObject) -> list[Page]:
        if self.when and not self.when(context):
            return []
        return [page for page in self.pages if not page.when or page.when(context)]


class Journey:
    def __init__(self, document: Document, state: str, checks: Checks) -> None:
        compiler = checks.compiler

        def compile_page(page: PageIr) -> Page:
            return Page(
                name=page["name"],
                when=_condition(page, compiler),
                checks=tuple(compile_guard(rule, compiler) for rule in page.get("checks", ())),
                model=checks.compile(page_schema(document, state, page["name"])),
                unanswered=PageProgress(page["title"], "unanswered"),
                answered=PageProgress(page["title"], "answered"),
            )

        self.sections = [
            Section(
                section["name"],
                section["title"],
                _condition(section, compiler),
                tuple(map(compile_page, section["pages"])),
            )
            for section in document["journeys"][state]
        ]
        self.pages = {page.name: page for section in self.sections for page in section.pages}
        self._names = tuple(self.pages)

    def prune(
        self, context: JsonObject, *, revalidate: bool = False
    ) -> tuple[JsonObject, JsonObject]:
        """The context with only the answers that are on the path, and those that were set aside.

        It goes from first to last, so no condition sees an answer that has left the path. With
        `revalidate` the answers come from an older version: each gains its model's defaults, or is
        set aside if that model refuses it.
        """
        context, set_aside = {**context}, {}
        for section in self.sections:
            is_needed = not section.when or section.when(context)
            for page in section.pages:
                is_on_path = is_needed and (not page.when or page.when(context))
                answer = context.get(page.name)
                if answer is None or (is_on_path and not revalidate):
                    continue
                context[page.name] = revalidated(page.model, answer) if is_on_path else None
                if context[page.name] is None:
                    set_aside[page.name] = adopt(answer, _ANSWER_ROOM)
        return context, set_aside

    def answers_lost(self, before: JsonObject, after: JsonObject) -> JsonObject:
        """Copies of the answers that one context holds and a later one does not."""
        return {
            name: adopt(before[name], _ANSWER_ROOM)
            for name in self._names
            if before.get(name) is not None and after.get(name) is None
        }

    def progress(self, context: JsonObject, now: str | None) -> Progress:
        sections, pages = [], {}
        for section in self.sections:
            own = {page.name: page.progress(context, now) for page in section.path(context)}
            status = section_status(list(own.values()))
            sections.append(SectionProgress(section.name, section.title, status, list(own)))
            pages.update(own)
        first = next((name for name, page in pages.items() if page.status != "answered"), None)
        return Progress(first, first is None, sections, pages, self._names)

    def unfinished(self, context: JsonObject, now: str | None) -> tuple[Issue, ...]:
        """One issue for each page on the path that is unanswered or needs attention."""
        return tuple(
            Issue((name,), "guard", page.issue.message)
            if page.issue
            else new_issue((name,), "required.page", field=page.title)
            for name, page in self.progress(context, now).pages.items()
            if page.status != "answered"
        )


def revalidated(model: Check, answer: Json) -> Json:
    """A copy of an older answer with the model's defaults filled in, or None if it is refused."""
    copy = adopt(answer, _ANSWER_ROOM)
    try:
        return None if validate(model, copy, Mode.MIGRATED, None, ("",)) else copy
    except Exception:
        return None  # A new formula has no value for this answer. The rest of the draft must open.


def _condition(owner: SectionIr | PageIr, compiler: Compiler) -> _Condition | None:
    return compiler.compile(owner["when"], ("context",)) if "when" in owner else None


def _passes(check: Guard, context: JsonObject, answer: Json, now: str | None) -> bool:
    try:
        return bool(check.holds(context, answer, now))
    except Exception:
        return False  # An earlier answer has changed, and the check can no longer vouch for it.
