"""Explains why a request failed when no field is at fault, and shows whatever was typed."""

from typing import NamedTuple

from trax_sm.engine import Rejected
from trax_sm.http.messages import Reply
from trax_sm.http.replies import STATUS
from trax_sm.pages.boxes import texts_in
from trax_sm.pages.controls import ErrorLine
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import UNREADABLE, PageVisit, redirect


class Obstacle(NamedTuple):
    """Why a post was not stored, when no field is at fault: an HTTP status and error lines."""

    status: int
    problems: list[ErrorLine]


def obstacle_from(visit: PageVisit, refusal: Rejected) -> Obstacle:
    return Obstacle(STATUS[refusal.code], [ErrorLine(visit.explain(refusal))])


def obstacle_to(visit: PageVisit, post: Post) -> Obstacle | None:
    """What stops any post: an ended sign-in, a failed CSRF check, or a newer release."""
    obstacle = _obstacle_to(visit, post)
    if obstacle and post.files:  # A page cannot refill a file input.
        obstacle.problems.append(ErrorLine(visit.say("upload.again")))
    return obstacle


def _obstacle_to(visit: PageVisit, post: Post) -> Obstacle | None:
    if not visit.request.owner:
        problems = [ErrorLine(visit.say("unsaved.signed_out"))]
        if url := visit.sign_in_url(visit.own_url()):
            problems.append(ErrorLine(visit.say("unsaved.sign_in"), url, opens_tab=True))
        return Obstacle(STATUS["unauthenticated"], problems)
    if not visit.request.is_verified:
        return Obstacle(403, [ErrorLine(visit.say("unsaved.expired"))])
    if post.get("schema") != visit.machine.schema_hash:
        return Obstacle(STATUS["schema-mismatch"], [ErrorLine(visit.say("unsaved.updated"))])
    return None


def dead_end(visit: PageVisit, refusal: Rejected, post: Post | None = None) -> Reply:
    """The error page, for a request that has no form to go back to. It lists any typed text."""
    unsaved = list(texts_in(post.boxes)) if post else []
    sign_in = visit.sign_in_url(visit.own_url()) if refusal.code == "unauthenticated" else None
    if sign_in and not post:
        return redirect(sign_in)
    is_elsewhere = refusal.code in ("draft-committed", "effect-in-progress", "no-transition")
    return visit.render(
        "error.html",
        status=500 if refusal.code == "internal-error" else STATUS[refusal.code],
        message=visit.say("unreadable") if refusal.code in UNREADABLE else visit.explain(refusal),
        unsaved=unsaved,
        onward=sign_in or (visit.tasks_url() if is_elsewhere else visit.url()),
    )
