"""Fills a form's boxes from a draft, and reads the boxes back to find what is wrong with them."""

from collections.abc import Sequence

from trax_sm.engine import Issue, Parsed, Progress, Rejected
from trax_sm.ir.values import Json, JsonObject
from trax_sm.pages.boxes import in_words, tidy
from trax_sm.pages.notation import as_shown
from trax_sm.pages.visit import PageVisit
from trax_sm.persistence import Draft


def boxes_of(visit: PageVisit, trigger: str, answer: Json) -> JsonObject:
    """The boxes that show an answer. With None, they are those of a new form."""
    boxes = visit.machine.format_form(trigger, answer, visit.language.name, plain_html=True)
    return tidied(visit, trigger, boxes)


def answer_of(draft: Draft, page: str) -> Json:
    """The page's answer, or else its set-aside answer, or else None."""
    answer = draft.snapshot.context.get(page)
    return draft.set_aside.get(page) if answer is None else answer


def stored_boxes(visit: PageVisit, draft: Draft, page: str) -> JsonObject:
    """The boxes to draw for a page: its unfinished typing, or else its answer."""
    if page in draft.forms:
        return kept_boxes(visit, draft, page)
    return boxes_of(visit, page, answer_of(draft, page))


def kept_boxes(visit: PageVisit, draft: Draft, trigger: str) -> JsonObject:
    """A form's unfinished typing, with its numbers written in the visit's language."""
    boxes = tidied(visit, trigger, draft.forms[trigger])
    return as_shown(visit.describe(trigger), boxes, visit.locale)


def tidied(visit: PageVisit, trigger: str, boxes: Json) -> JsonObject:
    tidy_boxes: JsonObject = tidy(visit.describe(trigger), boxes)
    return tidy_boxes


def status_of(visit: PageVisit, draft: Draft, progress: Progress, page: str) -> str:
    """The status to show for a page. One whose answer was set aside "needs attention"."""
    if has_unfinished_changes(visit, draft, page):
        return "unfinished"
    status = progress.pages[page].status
    return "needs-attention" if status == "unanswered" and page in draft.set_aside else status


def has_unfinished_changes(visit: PageVisit, draft: Draft, page: str) -> bool:
    """Whether the page has stored typing that differs from its answer."""
    if page not in draft.forms:
        return False
    boxes, answer = stored_boxes(visit, draft, page), draft.snapshot.context.get(page)
    return not is_same(visit, page, boxes, boxes_of(visit, page, answer))


def is_same(visit: PageVisit, page: str, left: JsonObject, right: JsonObject) -> bool:
    """Whether two sets of boxes mean the same, as "1,200" and "1200" do."""
    form = visit.describe(page)
    if [*in_words(form, left)] == [*in_words(form, right)]:
        return True
    parsed = parse(visit, page, left)
    return parsed.ok and parsed == parse(visit, page, right)


def parse(visit: PageVisit, trigger: str, boxes: JsonObject) -> Parsed | Rejected:
    return visit.machine.parse_form(trigger, boxes, visit.language.name, visit.now)


def issues_of(visit: PageVisit, draft: Draft, trigger: str, boxes: JsonObject) -> Sequence[Issue]:
    """Why these boxes would be refused.

    Issues are never stored. They are worked out again from the stored typing after a redirect.
    """
    parsed = parse(visit, trigger, boxes)
    if isinstance(parsed, Rejected):
        return parsed.issues
    result = visit.machine.advance(draft.snapshot, trigger, parsed.input, visit.now)
    return result.issues if isinstance(result, Rejected) else ()
