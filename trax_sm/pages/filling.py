"""What a form's boxes are filled with, and what is wrong with them."""

from collections.abc import Sequence

from trax_sm.engine import Issue, Parsed, Progress, Rejected
from trax_sm.ir.values import Json, JsonObject
from trax_sm.pages.boxes import in_words, tidy
from trax_sm.pages.notation import as_shown
from trax_sm.pages.visit import PageVisit
from trax_sm.persistence import Draft


def boxes_of(visit: PageVisit, trigger: str, answer: Json) -> JsonObject:
    """With no answer, those of a new form."""
    boxes = visit.machine.format_form(trigger, answer, visit.language.name, plain_html=True)
    return tidied(visit, trigger, boxes)


def answer_of(draft: Draft, page: str) -> Json:
    """The page's answer, else its set-aside answer."""
    answer = draft.snapshot.context.get(page)
    return draft.set_aside.get(page) if answer is None else answer


def stored_boxes(visit: PageVisit, draft: Draft, page: str) -> JsonObject:
    """The page's unfinished work, else its answer."""
    if page in draft.forms:
        return kept_boxes(visit, draft, page)
    return boxes_of(visit, page, answer_of(draft, page))


def kept_boxes(visit: PageVisit, draft: Draft, trigger: str) -> JsonObject:
    """Unfinished work, with its numbers as the visit's language writes them."""
    boxes = tidied(visit, trigger, draft.forms[trigger])
    return as_shown(visit.describe(trigger), boxes, visit.locale)


def tidied(visit: PageVisit, trigger: str, boxes: Json) -> JsonObject:
    tidy_boxes: JsonObject = tidy(visit.describe(trigger), boxes)
    return tidy_boxes


def status_of(visit: PageVisit, draft: Draft, progress: Progress, page: str) -> str:
    """As a person is told it. To them, a page whose answer was set aside is not unanswered."""
    if has_unfinished_changes(visit, draft, page):
        return "unfinished"
    status = progress.pages[page].status
    return "needs-attention" if status == "unanswered" and page in draft.set_aside else status


def has_unfinished_changes(visit: PageVisit, draft: Draft, page: str) -> bool:
    """Whether something is typed on a page that its answer does not have."""
    if page not in draft.forms:
        return False
    boxes, answer = stored_boxes(visit, draft, page), draft.snapshot.context.get(page)
    return not is_same(visit, page, boxes, boxes_of(visit, page, answer))


def is_same(visit: PageVisit, page: str, left: JsonObject, right: JsonObject) -> bool:
    """Whether two sets of boxes say the same, as "1,200" and "1200" do."""
    form = visit.describe(page)
    if [*in_words(form, left)] == [*in_words(form, right)]:
        return True
    parsed = parse(visit, page, left)
    return parsed.ok and parsed == parse(visit, page, right)


def parse(visit: PageVisit, trigger: str, boxes: JsonObject) -> Parsed | Rejected:
    return visit.machine.parse_form(trigger, boxes, visit.language.name, visit.now)


def issues_of(visit: PageVisit, draft: Draft, trigger: str, boxes: JsonObject) -> Sequence[Issue]:
    """Why these boxes would be refused. They are worked out again after a redirect, not stored."""
    parsed = parse(visit, trigger, boxes)
    if isinstance(parsed, Rejected):
        return parsed.issues
    result = visit.machine.advance(draft.snapshot, trigger, parsed.input, visit.now)
    return result.issues if isinstance(result, Rejected) else ()
