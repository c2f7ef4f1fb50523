"""The result of `Machine.progress`: the path through a journey, and the status of each part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from trax_sm.engine.results import Issue

PageStatus: TypeAlias = Literal["unanswered", "needs-attention", "answered"]
SectionStatus: TypeAlias = Literal["not-started", "in-progress", "complete", "not-needed"]


@dataclass(frozen=True, slots=True)
class PageProgress:
    """The status of one page that is on the path.

    Attributes:
        title: What people call the page.
        status: `unanswered` or `answered`, or `needs-attention` if its answer now fails a check,
            as it may after an earlier answer has changed.
        issue: The issue of that check, if the page needs attention.
    """

    title: str
    status: PageStatus
    issue: Issue | None = None


@dataclass(slots=True)
class SectionProgress:
    """How far a person has come through one section of a journey.

    Attributes:
        name: The name that the section was declared with.
        title: What people call it.
        status: `not-started`, `in-progress` or `complete`, or `not-needed` if none of its pages
            is on the path.
        pages: The names of its pages that are on the path, in order.
    """

    name: str
    title: str
    status: SectionStatus
    pages: list[str]


class DeclaredSection(NamedTuple):
    """A section with all of its pages, whether or not they are on the path."""

    name: str
    title: str
    pages: tuple[str, ...]


@dataclass(slots=True)
class Progress:
    """How far a person has come through a journey. `Machine.progress` gives it.

    The path is the pages whose conditions hold, given the answers so far.

    Attributes:
        next: The first page on the path that is unanswered or needs attention, if there is one.
        complete: Whether every page on the path is answered.
        pages: Each page on the path, by name and in order.
    """

    next: str | None
    complete: bool
    pages: dict[str, PageProgress] = field(default_factory=dict)
    _declared_sections: Sequence[DeclaredSection] = field(default=(), repr=False)
    _declared_pages: Sequence[str] = field(default=(), repr=False)

    @property
    def path(self) -> list[str]:
        """The names of the pages on the path, in order."""
        return list(self.pages)

    @property
    def sections(self) -> list[SectionProgress]:
        """Every section of the journey, in order, with its status."""
        return [self._section(*declared) for declared in self._declared_sections]

    def before(self, page: str) -> str | None:
        """The nearest earlier page on the path, or None. The given page need not be on the path.

        Raises:
            ValueError: The journey has no such page.
        """
        return self._first_on_path(reversed(self._declared_pages[: self._position(page)]))

    def after(self, page: str) -> str | None:
        """The nearest later page on the path, or None. The given page need not be on the path.

        Raises:
            ValueError: The journey has no such page.
        """
        return self._first_on_path(self._declared_pages[self._position(page) + 1 :])

    def _position(self, page: str) -> int:
        try:
            return self._declared_pages.index(page)
        except ValueError:
            raise ValueError(f"{page!r} is not a page of this journey.") from None

    def _first_on_path(self, pages: Iterable[str]) -> str | None:
        return next(filter(self.pages.__contains__, pages), None)

    def _section(self, name: str, title: str, pages: tuple[str, ...]) -> SectionProgress:
        path = [page for page in pages if page in self.pages]
        statuses = {self.pages[page].status for page in path}
        return SectionProgress(name, title, _section_status(statuses), path)


def _section_status(of_pages: set[PageStatus]) -> SectionStatus:
    if not of_pages:
        return "not-needed"
    if of_pages == {"answered"}:
        return "complete"
    return "not-started" if of_pages == {"unanswered"} else "in-progress"
