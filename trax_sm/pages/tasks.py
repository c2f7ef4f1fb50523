"""The task list, which shows each section of a journey and what is left to do in it."""

from typing import NamedTuple

from trax_sm.engine import Progress
from trax_sm.engine.progress import SectionProgress
from trax_sm.http.messages import Reply
from trax_sm.pages.filling import status_of
from trax_sm.pages.states import show_state
from trax_sm.pages.visit import PageVisit
from trax_sm.persistence import Draft


class ToDo(NamedTuple):
    """A page that still needs work: it is `unanswered`, `unfinished` or `needs-attention`."""

    title: str
    status: str
    url: str


class Task(NamedTuple):
    """One section in the task list. A section that is not needed has no `url`."""

    name: str
    title: str
    status: str
    url: str | None
    left: list[ToDo]


async def show_tasks(visit: PageVisit) -> Reply:
    """The view for a draft's own URL: the task list, or its state once it has left the journey."""
    draft = await visit.load()
    if not visit.is_open(draft):
        return show_state(visit, draft)
    progress = visit.progress(draft)
    return visit.render(
        "tasks.html",
        draft=draft,
        tasks=[_task(visit, draft, progress, section) for section in progress.sections],
        next_url=progress.next and visit.page_url(progress.next),
    )


def _task(visit: PageVisit, draft: Draft, progress: Progress, section: SectionProgress) -> Task:
    left = []
    for name in section.pages:
        if (status := status_of(visit, draft, progress, name)) != "answered":
            title = visit.translate(progress.pages[name].title)
            left.append(ToDo(title, status, visit.page_url(name)))
    is_begun = any(each.status != "unanswered" for each in left)
    urls = [*(each.url for each in left), *map(visit.page_url, section.pages[:1])]
    return Task(
        section.name,
        visit.translate(section.title),
        "in-progress" if is_begun else section.status,
        urls[0] if urls else None,
        left,
    )
