"""Tracks what a draft stores beside its snapshot: unfinished typing and set-aside answers.

It also records the revision at which each page and form last changed. That lets two people edit
different pages at once without a conflict.
"""

from collections.abc import Collection
from typing import NamedTuple

from trax_sm.engine.program import Program
from trax_sm.engine.rehydration import migrate_answers
from trax_sm.ir.values import Json, JsonObject


class AnswerTracking(NamedTuple):
    """Four dicts, keyed by the name of a page or trigger, which machine migrations rename together.

    Attributes:
        forms: The unfinished typing of each form.
        set_aside: The answers of pages that have left the journey's path.
        pages: The revisions of each page's first and last change. The first one identifies the page
            in the history, even after the page is renamed.
        form_revisions: The revision of each form's last change, and that of the last step to clear
            it, or 0. These outlast the typing, so that a late save cannot bring it back.
    """

    forms: JsonObject
    set_aside: JsonObject
    pages: dict[str, list[int]]
    form_revisions: dict[str, list[int]]

    def migrated(self, program: Program, version: int, set_aside: JsonObject) -> "AnswerTracking":
        """This tracking, stored at `version`, under today's names and with `set_aside` added."""
        answers = self
        if version != program.version:
            answers = AnswerTracking(*(migrate_answers(program, version, each) for each in self))
        return answers.setting_aside(set_aside)

    def setting_aside(self, answers: JsonObject) -> "AnswerTracking":
        return self._replace(set_aside=self.set_aside | answers) if answers else self

    def answering(self, pages: Collection[str], revision: int) -> "AnswerTracking":
        """Drop the typing and set-aside answers of pages that have just been answered.

        So whenever a page has unfinished typing, that is newer than its answer.
        """
        if not pages:
            return self
        set_aside = {name: answer for name, answer in self.set_aside.items() if name not in pages}
        return self.clearing_forms(pages, revision)._replace(set_aside=set_aside)

    def clearing_forms(self, triggers: Collection[str], revision: int) -> "AnswerTracking":
        forms = {name: form for name, form in self.forms.items() if name not in triggers}
        cleared = {name: [revision, revision] for name in triggers}
        return self._replace(forms=forms, form_revisions=self.form_revisions | cleared)

    def keeping_form(self, trigger: str, form: Json, revision: int) -> "AnswerTracking":
        """Store a form's unfinished typing, or drop it if `form` is None."""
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
        """Record that these pages' answers changed at `revision`."""
        if not pages:
            return self
        changed = {name: [self.identity(name) or revision, revision] for name in pages}
        return self._replace(pages=self.pages | changed)

    def identity(self, page: str) -> int | None:
        """The revision at which the page first changed, which identifies it in the history."""
        return self.pages[page][0] if page in self.pages else None

    def has_changed_since(self, page: str, revision: int) -> bool:
        return page in self.pages and self.pages[page][1] > revision

    def kept_pages(self) -> list[int]:
        """The identities of the pages whose answers have not been set aside."""
        return [first for name, (first, _) in self.pages.items() if name not in self.set_aside]


def changed_pages(program: Program, before: JsonObject, after: JsonObject) -> list[str]:
    pages = (name for journey in program.journeys.values() for name in journey.pages)
    return [name for name in pages if before.get(name) != after.get(name)]
