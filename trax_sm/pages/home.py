"""The site's root page, where a person starts a draft or finds their existing ones."""

import hashlib
import secrets
from typing import NamedTuple

from trax_sm.engine.results import Refusal
from trax_sm.http.messages import Reply
from trax_sm.pages.obstacles import obstacle_to
from trax_sm.pages.posts import Post
from trax_sm.pages.visit import PageVisit, accepted, redirect
from trax_sm.persistence import Draft, DraftPage

_LISTED = 50
# These are hard to confuse, and with no vowels they spell no words.
_ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ"


class ListedDraft(NamedTuple):
    """A draft in the owner's list. `status` is a key of `PAGE_TEXTS`."""

    id: str
    status: str


async def show_home(visit: PageVisit) -> Reply:
    """The view for the root page. An owner's only draft is opened at once, unless `several`."""
    page = await _list(visit)
    if len(page) == 1 and not visit.site.several:
        return redirect(visit.url(page.drafts[0].id))
    listed = [ListedDraft(draft.id, _status(visit, draft)) for draft in page]
    listed += [
        ListedDraft(
            id, "status.in-progress" if why.code == "effect-in-progress" else "list.unreadable"
        )
        for id, why in page.unreadable.items()
    ]
    return visit.render(
        "start.html",
        listed=listed,
        more=page.next and visit.url(after=page.next),
        can_start=visit.site.several or not page,
        nonce=secrets.token_urlsafe(),
    )


async def start(visit: PageVisit, post: Post) -> Reply:
    """The view for the Start button."""
    if obstacle_to(visit, post) or (not visit.site.several and await _list(visit)):
        return redirect(visit.url())
    draft = accepted(await visit.handle(_reference(visit, post.get("nonce"))).start())
    return redirect(visit.url(draft.id))


async def _list(visit: PageVisit) -> DraftPage:
    owner, after = visit.request.owner, visit.request.query.get("after")
    page = accepted(await visit.drafts.list(owner, visit.machine.id, limit=_LISTED, after=after))
    for id, refusal in page.unreadable.items():
        # A newer release can open it, so do not offer to start another.
        if refusal.code == "version-mismatch":
            raise Refusal(refusal.code, refusal.message)
        if refusal.code != "effect-in-progress":
            visit.log_unreadable(id, refusal)
    return page


def _status(visit: PageVisit, draft: Draft) -> str:
    state = draft.snapshot.state
    if state in visit.outline.submitted:
        return "list.submitted"
    is_live = state in visit.outline.journeys or visit.outline.steps[state]
    return "status.in-progress" if is_live else "list.closed"


def _reference(visit: PageVisit, nonce: str) -> str:
    """Make a new draft's id, in a shape that can be read out over the phone.

    It is a hash of the owner and the form's nonce. So a second press of the same button gives the
    same id, and nobody can choose the id of another owner's draft.
    """
    digest = hashlib.sha256(repr((visit.request.owner, nonce)).encode()).digest()
    letters = "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in digest[:12])
    return f"{letters[:4]}-{letters[4:8]}-{letters[8:]}"
