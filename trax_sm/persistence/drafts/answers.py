"""What a draft keeps beside its snapshot: forms, set-aside answers, and when each changed."""

from collections.abc import Collection
from typing import NamedTuple

from trax_sm.engine.program import Program
from trax_sm.engine.rehydration import migrate_answers
from trax_sm.ir.values import Json, JsonObject


class AnswerTracking(NamedTuple):
    """Four dicts, each by the name of a page or trigger. They follow renames together.

    `pages` has two revisions for each page: those of its first and its last change. The first
    identifies the page in the history, whatever it is later called.

    `form_revisions` has two for each form: that of its last change, and that of the last step to
    clear it, or 0. They outlast the form, so that a save which arrives late cannot bring it back.
    """

    forms: JsonObject
    set_aside: JsonObject
    pages: dict[str, list[int]]
    form_revisions: dict[str, list[int]]

    def migrated(self, program: Program, version: int, set_aside: JsonObject) -> "AnswerTracking":
        """These answers, stored at `version`, under today's names and with more set aside."""
        answers = self
        if version != program.version:
            answers = AnswerTracking(*(migrate_answers(program, version, each) for each in self))
        return answers.setting_aside(set_aside)

    def setting_aside(self, answers: JsonObject) -> "AnswerTracking":
        return self._replace(set_aside=self.set_aside | answers) if answers else self

    def answering(self, pages: Collection[str], revision: int) -> "AnswerTracking":
        """An answer replaces its page's form and set-aside answer, so any form is newer than it."""
        if not pages:
            return self
        set_aside = {name: answer for name, answer in self.set_aside.items() if name not in pages}
        return self.clearing_forms(pages, revision)._replace(set_aside=set_aside)

    def clearing_forms(self, triggers: Collection[str], revision: int) -> "AnswerTracking":
        forms = {name: form for name, form in self.forms.items() if name not in triggers}
        cleared = {name: [revision, revision] for name in triggers}
        return self._replace(forms=forms, form_revisions=self.form_revisions | cleared)

    def keeping_form(self, trigger: str, form: Json, revision: int) -> "AnswerTracking":
        """None drops the form."""
        forms = self.forms | {trigger: form}
        if form is None:
            del forms[trigger]
        changed = {trigger: [revision, self.forms_cleared().get(trigger, 0)]}
        return self._replace(forms=forms, form_revisions=self.form_revisions | changed)

    def forms_cleared(self) -> dict[str, int]:
        return {name: cleared for name, (_, cleared) in self.form_revisions.items() if cleared}

    def has_form_changed_since(self, trigger: str, revision: int) -> bool:
        return trigger in self.form_revisions and self.form_revisions[trigger][0] > revision

    def changing(self, pages: Collection[str], revision: int) -> "AnswerTracking":
        if not pages:
            return self
        changed = {name: [self.identity(name) or revision, revision] for name in pages}
        return self._replace(pages=self.pages | changed)

    def identity(self, page: str) -> int | None:
        return self.pages[page][0] if page in self.pages else None

    def has_changed_since(self, page: str, revision: int) -> bool:
        return page in self.pages and self.pages[page][1] > revision

    def kept_pages(self) -> list[int]:
        """The identities of the pages that were not abandoned."""
        return [first for name, (first, _) in self.pages.items() if name not in self.set_aside]


def changed_pages(program: Program, before: JsonObject, after: JsonObject) -> list[str]:
    pages = (name for journey in program.journeys.values() for name in journey.pages)
    return [name for name in pages if before.get(name) != after.get(name)]
