"""Detects that someone else changed a page after it was drawn, and compares the two versions."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple, Self

from trax_sm.engine import FieldDescription, canonical_json
from trax_sm.ir.values import Json, JsonObject
from trax_sm.pages.boxes import in_words
from trax_sm.pages.filling import answer_of, boxes_of, kept_boxes
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import PageVisit
from trax_sm.persistence import Draft


class PageDigests(NamedTuple):
    """Digests of a page's stored answer and unfinished typing, which its form posts back.

    They are separate because the script's own saves change the typing, and must not hide a new
    answer.
    """

    answer: str
    typing: str

    @classmethod
    def in_draft(cls, draft: Draft, page: str) -> Self:
        return cls(digest_of(answer_of(draft, page)), digest_of(draft.forms.get(page)))

    @classmethod
    def in_post(cls, post: Post) -> Self:
        return cls(post.get("answer"), post.get("typing"))


def digest_of_answers(visit: PageVisit, draft: Draft) -> str:
    """A digest of the journey's answers, which is the same in whichever state holds them."""
    return digest_of({page: draft.snapshot.context.get(page) for page in visit.outline.sections})


def digest_of(value: Json) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()[:24]


def unseen_versions(
    visit: PageVisit, draft: Draft, page: str, seen: PageDigests
) -> Iterator[JsonObject]:
    """The boxes of any answer or typing that has been stored since the page was drawn."""
    now = PageDigests.in_draft(draft, page)
    if now.answer != seen.answer and (answer := answer_of(draft, page)) is not None:
        yield boxes_of(visit, page, answer)
    if now.typing != seen.typing and page in draft.forms:
        yield kept_boxes(visit, draft, page)


class Difference(NamedTuple):
    """One question, with the stored version of its answer and the posted one."""

    label: str
    theirs: str
    yours: str


def differences(form: FieldDescription, theirs: JsonObject, yours: JsonObject) -> list[Difference]:
    """Each question that two sets of tidy boxes answer differently."""
    left, right = _by_question(form, theirs), _by_question(form, yours)
    return [
        Difference(label, left.get((label, nth), ""), right.get((label, nth), ""))
        for label, nth in left | right
        if left.get((label, nth), "") != right.get((label, nth), "")
    ]


def _by_question(form: FieldDescription, boxes: JsonObject) -> dict[tuple[str, int], str]:
    """The text of each question, keyed by its label and a number, since labels may repeat."""
    texts, counts = {}, dict[str, int]()
    for label, text in in_words(form, boxes):
        counts[label] = counts.get(label, 0) + 1
        texts[label, counts[label]] = text
    return texts
