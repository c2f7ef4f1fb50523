"""Reads a posted page into the person's boxes, their files, and our own hidden inputs."""

import re
from dataclasses import dataclass

from trax_sm.engine.forms.typed import nest_form
from trax_sm.engine.machine import program_of
from trax_sm.engine.rehydration import migrate_answers
from trax_sm.engine.results import Refusal
from trax_sm.http.messages import Request
from trax_sm.http.posted_files import IncomingFile
from trax_sm.ir.values import JsonObject
from trax_sm.pages.boxes import with_lists
from trax_sm.pages.controls import MOST_INPUTS, too_many_inputs
from trax_sm.pages.visit import PageVisit
from trax_sm.persistence.handles import settings_of

_OURS = "_trax_"  # The names of our hidden inputs and buttons start with it.
_BYTES_PER_ENCODED_BYTE = 3  # Percent-encoding makes three characters of one byte.


@dataclass(frozen=True, slots=True)
class Post:
    """A posted page. `hidden` holds our own inputs and the pressed button, without their prefix."""

    boxes: JsonObject
    hidden: dict[str, str]
    files: list[tuple[str, IncomingFile]]

    def get(self, name: str) -> str:
        """The value of one of our own inputs, or a blank if it was not posted."""
        return self.hidden.get(name, "")

    def number(self, name: str) -> int:
        """One of our own inputs as a whole number, or 0 if it does not hold one."""
        text = self.get(name)
        return int(text) if re.fullmatch("[0-9]{1,18}", text) else 0


def post_limit(max_draft_bytes: int, upload_room: int) -> int:
    """The most bytes of text, and of files, that are kept from one posted page."""
    return max_draft_bytes * _BYTES_PER_ENCODED_BYTE + upload_room


async def read_post(visit: PageVisit) -> Post:
    """Read the request's form, refusing one that is cross-site or too large.

    This also switches the visit to the language that the page was drawn in, since its numbers were
    typed in that language.
    """
    if _is_cross_site(visit.request):
        raise Refusal("server-only", "Another site's page may not post here.")
    max_bytes = post_limit(settings_of(visit.drafts).max_bytes, visit.site.upload_room)
    form = await visit.request.body.form(max_bytes)
    if len(form.fields) > MOST_INPUTS:
        raise too_many_inputs()
    typed, hidden = [], {}
    for name, text in form.fields:
        if name.startswith(_OURS):
            hidden[name.removeprefix(_OURS)] = text
        elif name not in visit.request.csrf_fields:
            typed.append((name, text))
    visit.locale = visit.site.locales.get(hidden.get("language", ""), visit.locale)
    return Post(nest_form(typed), hidden, form.files)


def under_todays_names(visit: PageVisit, post: Post, page: str) -> tuple[str, JsonObject]:
    """The page's name and boxes, with any renames by a deploy since it was drawn applied."""
    version = post.number("version")
    if not 0 < version < visit.machine.version:
        return page, post.boxes
    moved = migrate_answers(program_of(visit.machine), version, {page: with_lists(post.boxes)})
    return next(iter(moved.items()), (page, post.boxes))


def _is_cross_site(request: Request) -> bool:
    """Whether a browser says that another site's page made this request."""
    if (fetch_site := request.headers.get("sec-fetch-site")) is not None:
        return fetch_site not in ("same-origin", "none")
    # A browser sends that header only over HTTPS and to localhost, but an Origin with every POST.
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")
