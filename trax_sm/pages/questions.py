"""Draws a page of questions."""

from collections.abc import Sequence

from trax_sm.engine import Issue
from trax_sm.http.messages import Reply
from trax_sm.ir.values import Json, JsonObject
from trax_sm.pages.boxes import texts_in
from trax_sm.pages.conflicts import PageDigests, digest_of
from trax_sm.pages.controls import form_control, place_issues
from trax_sm.pages.filling import (
    has_unfinished_changes,
    issues_of,
    stored_boxes,
)
from trax_sm.pages.navigation import back_url, returning_to
from trax_sm.pages.obstacles import Obstacle
from trax_sm.pages.script import script_settings
from trax_sm.pages.visit import PageVisit, redirect
from trax_sm.persistence import Draft


async def show_question(visit: PageVisit) -> Reply:
    """The view for a page of questions, filled in from the draft."""
    page, draft = visit.request.params["page"], await visit.load()
    if not visit.is_open(draft):
        return redirect(visit.tasks_url())
    progress = visit.progress(draft)
    if page not in progress.pages:
        return redirect(visit.tasks_url(notice="off_path"))
    boxes, is_answered = stored_boxes(visit, draft, page), bool(draft.snapshot.context.get(page))
    issues: Sequence[Issue] = ()
    if progress.pages[page].issue or ("errors" in visit.request.query and page in draft.forms):
        issues = issues_of(visit, draft, page, boxes)
    can_restore = is_answered and has_unfinished_changes(visit, draft, page)
    notice = None
    if can_restore and not issues:
        notice = visit.say("notice.unfinished")
    elif page in draft.set_aside and page not in draft.forms:
        notice = visit.say("notice.set_aside")
    return draw_question(
        visit,
        page,
        boxes,
        PageDigests.in_draft(draft, page),
        issues=issues,
        draft=draft,
        back=back_url(visit, progress, page),
        notice=notice,
        can_restore=can_restore,
        unsaved=list(texts_in(_without_a_box(visit, draft.forms.get(page), page))),
    )


def _without_a_box(visit: PageVisit, typing: Json, page: str) -> JsonObject:
    """The stored typing for questions that no longer exist, as from a tab older than a deploy."""
    asked = {field.name for field in visit.describe(page).fields}
    stored = typing.items() if isinstance(typing, dict) else ()
    return {name: box for name, box in stored if name not in asked}


def draw_question(
    visit: PageVisit,
    page: str,
    boxes: JsonObject,
    seen: PageDigests,
    obstacle: Obstacle | None = None,
    *,
    issues: Sequence[Issue] = (),
    draft: Draft | None = None,
    **values: object,
) -> Reply:
    """Render a page of questions with these boxes. `values` go to the template.

    Pass `draft` only if these are the boxes that it stores. The page's script then takes them as
    already saved, and saves any further typing to that draft.
    """
    form = form_control(visit.describe(page), boxes, visit.locale)
    status, problems = obstacle or (200, [])
    usual = {
        "page": page,
        "section": visit.translate(visit.outline.sections[page]),
        "form": form,
        "action": visit.page_url(page, then=returning_to(visit)),
        "links_post": "question" if form.parts else None,
        "stored_boxes": draft and digest_of(boxes),
        "seen": seen,
        "problems": problems + place_issues(form, issues, visit.locale),
        "back": visit.tasks_url(),
        "draft": draft,
        "script": script_settings(visit, form, draft),
        "differences": [],
        "can_restore": False,
    }
    return visit.render(f"pages/{page}.html", "question.html", status=status, **(usual | values))
