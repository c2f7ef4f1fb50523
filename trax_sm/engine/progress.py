"""How far a person has come through a journey."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from trax_sm.engine.results import Issue

PageStatus: TypeAlias = Literal["unanswered", "needs-attention", "answered"]
SectionStatus: TypeAlias = Literal["not-started", "in-progress", "complete", "not-needed"]


@dataclass(frozen=True, slots=True)
class PageProgress:
    """A page on the path. If it needs attention, `issue` is that of the check that it now fails."""

    title: str
    status: PageStatus
    issue: Issue | None = None


@dataclass(slots=True)
class SectionProgress:
    """A section, with the names of its pages that are on the path."""

    name: str
    title: str
    status: SectionStatus
    pages: list[str]


@dataclass(slots=True)
class Progress:
    """Where a journey stands. `pages` holds each page on the path, by name and in order.

    `next` is the first of them that is unanswered or needs attention.
    """

    next: str | None
    complete: bool
    sections: list[SectionProgress] = field(default_factory=list)
    pages: dict[str, PageProgress] = field(default_factory=dict)
    _declared: Sequence[str] = field(default=(), repr=False)  # Every page, on the path or not.

    @property
    def path(self) -> list[str]:
        """The names of the pages on the path, in order."""
        return list(self.pages)

    def before(self, page: str) -> str | None:
        """The nearest earlier page on the path. The given one need not be on it."""
        return self._first_on_path(reversed(self._declared[: self._position(page)]))

    def after(self, page: str) -> str | None:
        """The nearest later page on the path. The given one need not be on it."""
        return self._first_on_path(self._declared[self._position(page) + 1 :])

    def _position(self, page: str) -> int:
        if page not in self._declared:
            raise ValueError(f"{page!r} is not a page of this journey.")
        return self._declared.index(page)

    def _first_on_path(self, pages: Iterable[str]) -> str | None:
        return next((page for page in pages if page in self.pages), None)


def section_status(path: list[str], unanswered: set[str], to_do: set[str]) -> SectionStatus:
    """`to_do` names the pages that are unanswered, and those that need attention."""
    if not path:
        return "not-needed"
    if to_do.isdisjoint(path):
        return "complete"
    return "not-started" if unanswered.issuperset(path) else "in-progress"
