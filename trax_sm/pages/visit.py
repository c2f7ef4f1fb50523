"""`PageVisit`, which holds one request's context and builds its links, texts and replies."""

import logging
from datetime import datetime
from typing import TypeVar
from urllib.parse import quote, urlencode

from trax_sm.authoring.languages.page_texts import PAGE_TEXTS
from trax_sm.engine import FieldDescription, Progress, Rejected
from trax_sm.engine.forms.texts import REFUSALS
from trax_sm.engine.results import Refusal
from trax_sm.engine.wording.locales import filled, translated, write_number
from trax_sm.http.messages import Reply, Request
from trax_sm.pages.languages import Language, choose_locale
from trax_sm.pages.site import JourneySite
from trax_sm.persistence import AsyncDraftHandle, AsyncDrafts, Draft
from trax_sm.persistence.files.examining import too_large
from trax_sm.persistence.handles import settings_of

T = TypeVar("T")

log = logging.getLogger("trax_sm.pages")

ASSETS = "/-/assets"
# The codes for a stored draft that no longer fits its machine.
UNREADABLE = ("invalid-context", "unknown-state")

_NOTICES = ("saved", "off_path", "overtaken")  # The notices that a URL's query may ask for.


class PageVisit:
    """One request to a site. Every view takes it, and templates get it as `visit`."""

    def __init__(self, site: JourneySite, drafts: AsyncDrafts, request: Request, path: str) -> None:
        self.site = site
        self.drafts = drafts
        self.request = request
        self.machine = site.machine
        self.outline = site.outline
        self.locale = choose_locale(site.locales, request, site.language_cookie)
        self.id = request.params.get("id", "")
        self._path = path.format_map(
            {name: _escaped(each) for name, each in request.params.items()}
        )

    @property
    def language(self) -> Language:
        return self.site.languages[self.locale["name"]]

    @property
    def now(self) -> datetime | None:
        """The time by the drafts' own clock, or None if they use the system's."""
        clock = settings_of(self.drafts).clock
        return clock() if clock else None

    def handle(self, id: str | None = None) -> AsyncDraftHandle:
        """A handle on the draft in the URL, or on the owner's draft with another id."""
        request = self.request
        return self.drafts.at(request.owner, self.machine.id, id or self.id, actor=request.actor)

    async def load(self) -> Draft:
        """Load the draft in the URL. Raises Refusal if it is missing or cannot be read."""
        loaded = await self.handle().load()
        if isinstance(loaded, Rejected) and loaded.code in UNREADABLE:
            self.log_unreadable(self.id, loaded)
        return accepted(loaded)

    def log_unreadable(self, id: str, why: Rejected) -> None:
        """Log a draft that no longer fits its machine, since only the site's owner can fix that."""
        faults = [f"{'.'.join(map(str, issue.path))}: {issue.message}" for issue in why.issues]
        reason = " ".join(faults) or why.message
        log.error("Draft %r of %s cannot be opened. %s", id, self.machine.id, reason)

    def is_open(self, draft: Draft) -> bool:
        """Whether the draft is in a journey and not pending, so that its pages can be answered."""
        return draft.snapshot.state in self.outline.journeys and not draft.pending

    def progress(self, draft: Draft) -> Progress:
        """The draft's progress through its journey. The titles and messages are not translated."""
        return self.machine.progress(draft.snapshot, self.now)

    def describe(self, trigger: str) -> FieldDescription:
        """The description of a page's or trigger's form, in the visit's language."""
        return self.outline.describe(trigger, self.language.name)

    def say(self, key: str, /, **values: object) -> str:
        """Translate and fill in a text of `PAGE_TEXTS`. The value `limit` picks its plural."""
        text = translated(PAGE_TEXTS[key], self.locale, values.get("limit"))
        return filled(text, {name: str(value) for name, value in values.items()})

    def translate(self, text: str) -> str:
        """Translate one of the machine's own texts into the visit's language."""
        return translated(text, self.locale)

    def megabytes(self, size: int) -> str:
        """A size limit in megabytes, rounded as in the message for a file that is too large."""
        return write_number(too_large(size).params["limit"], self.locale)

    def explain(self, refusal: Rejected) -> str:
        """Word a refusal for the person, since most refusals' messages are for programmers."""
        general = self.locale["refusals"].get(refusal.code) or REFUSALS.get(refusal.code)
        if refusal.code == "invalid-context" and not refusal.issues:
            return self.explain(Rejected("internal-error", ""))
        return general or self.translate(refusal.message)

    def url(self, *segments: str, **query: str | None) -> str:
        """A URL below the site's root. A query parameter that is None is left out."""
        return _with_query("/".join([self.request.root, *map(_escaped, segments or [""])]), query)

    def own_url(self, **changes: str | None) -> str:
        """The URL of this request, with these changes to its query."""
        return _with_query(self.request.root + self._path, {**self.request.query, **changes})

    def tasks_url(self, **query: str | None) -> str:
        return self.url(self.id, **query)

    def page_url(self, page: str, **query: str | None) -> str:
        return self.url(self.id, "pages", page, **query)

    def check_url(self, **query: str | None) -> str:
        return self.url(self.id, "check", **query)

    def asset_url(self, name: str) -> str:
        return f"{self.request.root}{ASSETS}/{name}?v={self.site.assets[name].version}"

    def sign_in_url(self, then: str) -> str | None:
        """The sign-in URL that returns to `then`, or None if the site has none."""
        if not (url := self.site.sign_in_url):
            return None
        return f"{url}{'&' if '?' in url else '?'}{urlencode({'next': then})}"

    def render(self, *templates: str, status: int = 200, **values: object) -> Reply:
        """Render the first of these templates that exists, with the security headers of a page."""
        notice = self.request.query.get("notice")
        shared = {
            "visit": self,
            "say": self.say,
            "translate": self.translate,
            "title": self.translate(self.outline.title),
            "notice": self.say(f"notice.{notice}") if notice in _NOTICES else None,
            "problems": [],
            "unsaved": [],
            "script": None,
            "links_post": None,
        }
        page = self.site.find_template(templates).render(shared | values)
        headers = [
            ("Content-Type", "text/html; charset=utf-8"),
            ("Content-Language", self.language.name),
            ("Content-Security-Policy", self.site.content_security_policy),
            ("Cache-Control", "no-store"),
            ("Referrer-Policy", "same-origin"),
            ("X-Content-Type-Options", "nosniff"),
        ]
        return Reply(status, headers, page.encode(errors="replace"))


def accepted(result: T | Rejected) -> T:
    """Return a successful result as it is, and raise a refused one as a Refusal."""
    if isinstance(result, Rejected):
        raise Refusal(result.code, result.message)
    return result


def redirect(url: str) -> Reply:
    return Reply(303, [("Location", url), ("Cache-Control", "no-store")])


def _escaped(segment: str) -> str:
    return quote(segment, safe="", errors="replace")


def _with_query(path: str, query: dict[str, str | None]) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path
