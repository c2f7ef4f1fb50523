"""What a draft keeps beside its snapshot: forms, set-aside answers, and when each page changed."""

from collections.abc import Collection
from typing import NamedTuple

from trax_sm.engine.program import Program
from trax_sm.ir.values import JsonObject


class Answers(NamedTuple):
    """Three dicts, each by the name of a page or trigger. They follow renames together.

    `pages` has two revisions for each page: those of its first and its last change. The first
    identifies the page in the history, whatever it is later called.
    """

    forms: JsonObject
    set_aside: JsonObject
    pages: dict[str, list[int]]

    def migrated(self, program: Program, version: int, set_aside: JsonObject) -> "Answers":
        """These answers, stored at `version`, under today's names and with more set aside."""
        answers = self
        if version != program.version:
            answers = Answers(*(program.migrate_answers(version, by_page) for by_page in self))
        return answers.setting_aside(set_aside)

    def setting_aside(self, answers: JsonObject) -> "Answers":
        return self._replace(set_aside=self.set_aside | answers) if answers else self

    def answering(self, pages: Collection[str]) -> "Answers":
        """An answer replaces its page's form and set-aside answer, so any form is newer than it."""
        if not pages:
            return self
        forms = {name: form for name, form in self.forms.items() if name not in pages}
        set_aside = {name: answer for name, answer in self.set_aside.items() if name not in pages}
        return Answers(forms, set_aside, self.pages)

    def changing(self, pages: Collection[str], revision: int) -> "Answers":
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
