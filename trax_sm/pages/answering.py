"""Handles the POST of a page of questions, whichever of its buttons was pressed.

A post that is stored gets a redirect, even if it has errors, so that the browser's Back and reload
never post again. A post that cannot be stored gets its own form back, still filled in.
"""

from copy import deepcopy

from trax_sm.engine import Issue, Rejected
from trax_sm.engine.results import Refusal
from trax_sm.http.messages import Reply
from trax_sm.ir.values import JsonObject
from trax_sm.pages.boxes import texts_in
from trax_sm.pages.conflicts import PageDigests, differences, digest_of, unseen_versions
from trax_sm.pages.controls import ErrorLine, form_control
from trax_sm.pages.files import store_files
from trax_sm.pages.filling import (
    is_same,
    issues_of,
    parse,
    stored_boxes,
    tidied,
)
from trax_sm.pages.navigation import leaving_url, onward_url, returning_to
from trax_sm.pages.notation import as_kept
from trax_sm.pages.obstacles import Obstacle, dead_end, obstacle_from, obstacle_to
from trax_sm.pages.posts import Post, under_todays_names
from trax_sm.pages.questions import draw_question
from trax_sm.pages.row_buttons import change_rows
from trax_sm.pages.visit import PageVisit, accepted, redirect
from trax_sm.persistence import Draft

_TRIES = 3


async def answer_question(visit: PageVisit, post: Post) -> Reply:
    """The view for a posted page of questions."""
    page, boxes = under_todays_names(visit, post, visit.request.params["page"])
    if page not in visit.outline.sections:
        return dead_end(visit, Rejected("no-transition", ""), post)
    answering = _Answering(visit, post, page, boxes)
    if answering.leaving_for and answering.is_untouched:
        return redirect(answering.leaving_for)
    if obstacle := obstacle_to(visit, post):
        return answering.show_again(obstacle)
    try:
        return await answering.run()
    except Refusal as refusal:
        if refusal.rejected.code == "not-found":
            raise
        return answering.show_again(obstacle_from(visit, refusal.rejected))


class _Answering:
    """Handles one post of one page. Its methods raise Refusal if the post cannot be stored."""

    def __init__(self, visit: PageVisit, post: Post, page: str, boxes: JsonObject) -> None:
        self.visit = visit
        self.post = post
        self.page = page
        self.posted = tidied(visit, page, boxes)
        # A copy, which gains the uploaded files and any change of rows.
        self.boxes = deepcopy(self.posted)
        self.file_issues: list[Issue] = []
        self.leaving_for = leaving_url(visit, post)

    @property
    def is_untouched(self) -> bool:
        """Whether the boxes hold just the stored text that they were drawn with."""
        return not self.post.files and digest_of(self.posted) == self.post.get("boxes")

    async def run(self) -> Reply:
        """Store the post. If another write lands first, check for a conflict with it and retry."""
        visit, page = self.visit, self.page
        self.file_issues = await store_files(visit, page, self.boxes, self.post)
        focus = None if self.file_issues else change_rows(visit, page, self.boxes, self.post)
        for _ in range(_TRIES):
            draft = await visit.load()
            if not visit.is_open(draft):
                code = "effect-in-progress" if draft.pending else "draft-committed"
                return dead_end(visit, Rejected(code, ""), self.post)
            try:
                return self._conflict_page(draft) or await self._store(draft, focus)
            except Refusal as refusal:
                if refusal.rejected.code != "conflict":
                    raise
        raise Refusal("conflict", "This draft keeps changing.")

    async def _store(self, draft: Draft, focus: str | None) -> Reply:
        """Do what the pressed button asks: answer the page, or keep or discard its typing."""
        visit, page, action = self.visit, self.page, self.post.get("action")
        if action == "restore":
            await self._keep(draft, None)
            return redirect(self._url())
        is_on_path = page in visit.progress(draft).pages
        if is_on_path and not (self.file_issues or focus or action == "later" or self.leaving_for):
            return await self._answer(draft)
        kept = await self._keep(draft, self.boxes)
        if self.leaving_for and not self.file_issues:
            return redirect(self.leaving_for)
        if not is_on_path:
            return redirect(visit.tasks_url(notice="off_path"))
        # A refused file is not stored, so its error would not survive a redirect.
        if self.file_issues:
            issues, seen = self._with_other_issues(kept), PageDigests.in_draft(kept, page)
            return draw_question(visit, page, self.boxes, seen, issues=issues, draft=kept)
        return redirect(f"{self._url()}#{focus}" if focus else visit.tasks_url(notice="saved"))

    def _with_other_issues(self, draft: Draft) -> list[Issue]:
        """The files' issues, and all the page's other issues if the person meant to answer it."""
        if any(map(self.post.get, ("action", "add", "remove", "leave"))):
            return self.file_issues
        at_files = {issue.path for issue in self.file_issues}
        others = issues_of(self.visit, draft, self.page, self.boxes)
        return [*(issue for issue in others if issue.path not in at_files), *self.file_issues]

    async def _answer(self, draft: Draft) -> Reply:
        visit, page = self.visit, self.page
        parsed = parse(visit, page, self.boxes)
        if isinstance(parsed, Rejected):
            return await self._refuse(draft, parsed)
        result = await visit.handle().advance(
            page, parsed.input, token=draft.token, revision=draft.revision
        )
        if isinstance(result, Rejected):
            return await self._refuse(draft, result)
        return redirect(onward_url(visit, result, page))

    async def _refuse(self, draft: Draft, refusal: Rejected) -> Reply:
        """Keep the typing of an answer that has errors, and show those errors."""
        visit, page = self.visit, self.page
        if not refusal.issues:
            raise Refusal(refusal.code, refusal.message)
        kept = await self._keep(draft, self.boxes)
        if issues_of(visit, kept, page, self.boxes):
            return redirect(self._url(errors="1"))
        # Only the store can find these issues, such as a deleted file, so they cannot be worked out
        # again after a redirect.
        seen = PageDigests.in_draft(kept, page)
        return draw_question(visit, page, self.boxes, seen, issues=refusal.issues, draft=kept)

    async def _keep(self, draft: Draft, boxes: JsonObject | None) -> Draft:
        """Store the boxes as the page's unfinished typing, or drop that typing with None."""
        if boxes:
            form, locale = self.visit.describe(self.page), self.visit.locale
            form_control(form, boxes, locale)  # Raises for boxes that could not be drawn again.
            boxes = as_kept(form, boxes, locale)
        return accepted(
            await self.visit.handle().keep_form(self.page, boxes, revision=draft.revision)
        )

    def _conflict_page(self, draft: Draft) -> Reply | None:
        """A page with both versions, if the post would overwrite what its sender never saw."""
        visit, page = self.visit, self.page
        # The sender's own writes are no conflict. The script has stored the boxes as they were
        # posted, and the first press of a double click has stored them with their files and rows.
        own = (self.posted, self.boxes)
        seen = self._seen()
        found = [
            difference
            for theirs in unseen_versions(visit, draft, page, seen)
            if not any(is_same(visit, page, theirs, mine) for mine in own)
            for difference in differences(visit.describe(page), theirs, self.boxes)
        ]
        if not found:
            return None
        typing = stored_boxes(visit, draft, page)
        return draw_question(
            visit,
            page,
            self.boxes,
            PageDigests.in_draft(draft, page),
            Obstacle(409, [ErrorLine(visit.say("conflict.problem"))]),
            issues=self.file_issues,
            differences=found,
            before_conflict=seen,
            is_typing_mine=page in draft.forms and is_same(visit, page, typing, self.posted),
        )

    def _seen(self) -> PageDigests:
        """What this post may replace. Leaving a page that shows two versions chooses neither."""
        if self.leaving_for and (before := self.post.get("before_conflict")):
            answer, _, typing = before.partition(" ")
            return PageDigests(answer, typing)
        return PageDigests.in_post(self.post)

    def show_again(self, obstacle: Obstacle) -> Reply:
        """Show the form again, filled in, with the reason why it was not stored.

        Text that no longer has a box, as after a deploy, is listed below the form.
        """
        unsaved = []
        if self.post.get("schema") != self.visit.machine.schema_hash:
            in_boxes = {typed.text for typed in texts_in(self.boxes)}
            unsaved = [each for each in texts_in(self.post.boxes) if each.text not in in_boxes]
        seen = self._seen()
        issues = self.file_issues
        return draw_question(
            self.visit, self.page, self.boxes, seen, obstacle, issues=issues, unsaved=unsaved
        )

    def _url(self, errors: str | None = None) -> str:
        return self.visit.page_url(self.page, then=returning_to(self.visit), errors=errors)
