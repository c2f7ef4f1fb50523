"""A page of questions: showing it, and each of its buttons.

A post that is stored is answered with a redirect, even if it has errors, so that Back and a reload
never post again. A post that cannot be stored is answered with its own form, still filled in.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from trax_sm.engine import Issue, Parsed, Progress, Rejected
from trax_sm.engine.results import Refusal
from trax_sm.http.messages import Reply
from trax_sm.ir.values import JsonObject
from trax_sm.pages.boxes import texts_in
from trax_sm.pages.conflicts import Seen, differences
from trax_sm.pages.controls import Problem, form_control, place_issues
from trax_sm.pages.filling import has_unfinished_changes, issues_of, parse, stored_boxes, tidied
from trax_sm.pages.obstacles import Obstacle, dead_end, obstacle_to, refused
from trax_sm.pages.posts import Post, under_todays_names
from trax_sm.pages.rows import change_rows
from trax_sm.pages.visit import Visit, redirect
from trax_sm.persistence import Draft

_TRIES = 3


async def show_question(visit: Visit) -> Reply:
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
    return _draw(
        visit,
        page,
        boxes,
        Seen.in_draft(draft, page),
        issues=issues,
        draft=draft,
        back=_back_url(visit, progress, page),
        notice=notice,
        can_restore=can_restore,
    )


async def answer_question(visit: Visit, post: Post) -> Reply:
    page, boxes = under_todays_names(visit, post, visit.request.params["page"])
    if page not in visit.outline.sections:
        return dead_end(visit, Rejected("no-transition", ""), post)
    boxes = tidied(visit, page, boxes)
    answering = _Answering(visit, post, page, boxes, change_rows(visit, page, boxes, post))
    if obstacle := obstacle_to(visit, post):
        return answering.again(obstacle)
    try:
        return await answering.apply_to(await visit.load())
    except Refusal as refusal:
        if refusal.rejected.code == "not-found":
            raise
        return answering.again(refused(visit, refusal.rejected))


@dataclass(frozen=True, slots=True)
class _Answering:
    """One post of a page."""

    visit: Visit
    post: Post
    page: str
    boxes: JsonObject
    focus: str | None  # The id of the input to go on at, after a row was added or removed.

    async def apply_to(self, draft: Draft, tries: int = _TRIES) -> Reply:
        """If another write lands first, the post is judged again against that."""
        visit = self.visit
        if not visit.is_open(draft):
            code = "effect-in-progress" if draft.pending else "draft-committed"
            return dead_end(visit, Rejected(code, ""), self.post)
        parsed = parse(visit, self.page, self.boxes)
        if clash := self._clash(draft, parsed):
            return clash
        result = await self._store(draft, parsed)
        if isinstance(result, str):
            return redirect(result)
        if result.code == "conflict" and tries > 1:
            return await self.apply_to(await visit.load(), tries - 1)
        return self.again(refused(visit, result))

    async def _store(self, draft: Draft, parsed: Parsed | Rejected) -> str | Rejected:
        """Does what the pressed button asks, and gives the address to go on to."""
        visit, page, action = self.visit, self.page, self.post.get("action")
        if action == "restore":
            return await self._keep(draft, None) or self._url()
        if page not in visit.progress(draft).pages:
            then = visit.tasks_url(notice="off_path")
        elif self.focus:
            then = f"{self._url()}#{self.focus}"
        elif action == "later":
            then = visit.tasks_url(notice="saved")
        else:
            return await self._answer(draft, parsed)
        return await self._keep(draft, self.boxes) or then

    async def _answer(self, draft: Draft, parsed: Parsed | Rejected) -> str | Rejected:
        result: Draft | Parsed | Rejected = parsed
        if isinstance(parsed, Parsed):
            result = await self.visit.handle().advance(self.page, parsed.input, token=draft.token)
        if isinstance(result, Draft):
            return _onward_url(self.visit, result, self.page)
        if isinstance(result, Rejected) and not result.issues:
            return result
        return await self._keep(draft, self.boxes) or self._url(errors="1")

    async def _keep(self, draft: Draft, boxes: JsonObject | None) -> Rejected | None:
        result = await self.visit.handle().keep_form(self.page, boxes, revision=draft.revision)
        return result if isinstance(result, Rejected) else None

    def _clash(self, draft: Draft, parsed: Parsed | Rejected) -> Reply | None:
        """Both versions, if this post would replace something that its page did not show."""
        visit, page, stored = self.visit, self.page, Seen.in_draft(draft, self.page)
        is_repeat = isinstance(parsed, Parsed) and parsed.input == draft.prefill(page)
        if stored == Seen.in_post(self.post) or is_repeat:
            return None
        if self.post.get("action") == "restore" and page not in draft.forms:
            return None
        found = differences(visit.describe(page), stored_boxes(visit, draft, page), self.boxes)
        if not found:
            return None
        obstacle = Obstacle(409, [Problem(visit.say("conflict.problem"))])
        return _draw(visit, page, self.boxes, stored, obstacle, draft=draft, differences=found)

    def again(self, obstacle: Obstacle) -> Reply:
        """Any text that no longer has a box, as after a deploy, is listed below the form."""
        unsaved = []
        if self.post.get("schema") != self.visit.machine.schema_hash:
            in_boxes = {typed.text for typed in texts_in(self.boxes)}
            unsaved = [each for each in texts_in(self.post.boxes) if each.text not in in_boxes]
        seen = Seen.in_post(self.post)
        return _draw(self.visit, self.page, self.boxes, seen, obstacle, unsaved=unsaved)

    def _url(self, errors: str | None = None) -> str:
        return self.visit.page_url(self.page, then=_then(self.visit), errors=errors)


def _draw(
    visit: Visit,
    page: str,
    boxes: JsonObject,
    seen: Seen,
    obstacle: Obstacle | None = None,
    *,
    issues: Sequence[Issue] = (),
    **values: object,
) -> Reply:
    form = form_control(visit.describe(page), boxes, visit.locale)
    status, problems = obstacle or (200, place_issues(form, issues, visit.locale))
    usual = {
        "page": page,
        "section": visit.translate(visit.outline.sections[page]),
        "form": form,
        "action": visit.page_url(page, then=_then(visit)),
        "seen": seen,
        "problems": problems,
        "back": visit.tasks_url(),
        "draft": None,
        "differences": [],
        "can_restore": False,
    }
    return visit.render(f"pages/{page}.html", "question.html", status=status, **(usual | values))


def _then(visit: Visit) -> str | None:
    """A Change link has `then=check`, which is passed along until the person is back there."""
    return "check" if visit.request.query.get("then") == "check" else None


def _back_url(visit: Visit, progress: Progress, page: str) -> str:
    if _then(visit):
        return visit.check_url()
    before = progress.before(page)
    return visit.page_url(before) if before in _section_of(progress, page) else visit.tasks_url()


def _onward_url(visit: Visit, draft: Draft, page: str) -> str:
    """The end of a section leads to the task list, unless nothing is left to do there."""
    if not visit.is_open(draft):
        return visit.tasks_url()
    progress = visit.progress(draft)
    if _then(visit):
        return visit.page_url(progress.next, then="check") if progress.next else visit.check_url()
    if (after := progress.after(page)) in _section_of(progress, page):
        return visit.page_url(after)
    return visit.check_url() if progress.complete else visit.tasks_url()


def _section_of(progress: Progress, page: str) -> list[str]:
    return next((section.pages for section in progress.sections if page in section.pages), [])
