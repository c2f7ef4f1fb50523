"""Works out where Back, "Save and continue" and the other ways out of a page lead."""

import re

from trax_sm.engine import Progress
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import PageVisit
from trax_sm.persistence import Draft

# A path on this host. A browser would read `//` or `/\` as the start of another host's name.
_LOCAL_URL = re.compile(r"/(?![/\\])[!-~]*")


def returning_to(visit: PageVisit) -> str | None:
    """Returns "check" if the person came by a Change link on the check page.

    That link has `then=check`, which is passed from page to page until the person is back there.
    """
    return "check" if visit.request.query.get("then") == "check" else None


def back_url(visit: PageVisit, progress: Progress, page: str) -> str:
    """Where Back leads: to the check page, the section's previous page, or the task list."""
    if returning_to(visit):
        return visit.check_url()
    before = progress.before(page)
    return visit.page_url(before) if before in _section_of(progress, page) else visit.tasks_url()


def onward_url(visit: PageVisit, draft: Draft, page: str) -> str:
    """Where to go after a page is answered.

    That is the section's next page. After its last, it is the task list, or the check page if
    nothing is left to do.
    """
    if not visit.is_open(draft):
        return visit.tasks_url()
    progress = visit.progress(draft)
    if returning_to(visit):
        return visit.page_url(progress.next, then="check") if progress.next else visit.check_url()
    if (after := progress.after(page)) in _section_of(progress, page):
        return visit.page_url(after)
    return visit.check_url() if progress.complete else visit.tasks_url()


def _section_of(progress: Progress, page: str) -> list[str]:
    return next((section.pages for section in progress.sections if page in section.pages), [])


def leaving_url(visit: PageVisit, post: Post) -> str | None:
    """Where the person is going, if a link posted the page. It is never on another host."""
    if not (url := post.get("leave")):
        return None
    return url if _LOCAL_URL.fullmatch(url) else visit.tasks_url()
