"""Notices that a page has changed since it was drawn, and sets the two versions side by side."""

import hashlib
from typing import NamedTuple, Self

from trax_sm.engine import FieldDescription, canonical_json
from trax_sm.ir.values import JsonObject
from trax_sm.pages.boxes import in_words
from trax_sm.pages.posts import Post
from trax_sm.persistence import Draft


class Seen(NamedTuple):
    """What was stored for a page when it was drawn. Unlike a token, it covers unfinished work."""

    digest: str

    @classmethod
    def in_draft(cls, draft: Draft, page: str) -> Self:
        return cls(hashlib.sha256(canonical_json(draft.prefill(page)).encode()).hexdigest()[:32])

    @classmethod
    def in_post(cls, post: Post) -> Self:
        return cls(post.get("seen"))


class Difference(NamedTuple):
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
    """Two questions may have the same label, so those are numbered."""
    texts, counts = {}, dict[str, int]()
    for label, text in in_words(form, boxes):
        counts[label] = counts.get(label, 0) + 1
        texts[label, counts[label]] = text
    return texts
