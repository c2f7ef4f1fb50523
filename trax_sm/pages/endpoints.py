"""`Pages`, which holds a site's settings and maps its URLs to views."""

import logging
from collections.abc import Awaitable, Callable, Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any

from trax_sm.engine import Machine, Rejected
from trax_sm.engine.results import Refusal
from trax_sm.http.files import upload_room
from trax_sm.http.messages import Endpoint, Reply, Request
from trax_sm.pages.answering import answer_question
from trax_sm.pages.files import show_file
from trax_sm.pages.home import show_home, start
from trax_sm.pages.languages import language_cookie, language_of
from trax_sm.pages.obstacles import dead_end
from trax_sm.pages.outline import Outline
from trax_sm.pages.posts import Post, read_post
from trax_sm.pages.questions import show_question
from trax_sm.pages.rendering import Asset, template_finder
from trax_sm.pages.script import machine_files, script_endpoints
from trax_sm.pages.site import JourneySite
from trax_sm.pages.states import show_check, take_step
from trax_sm.pages.tasks import show_tasks
from trax_sm.pages.visit import ASSETS, PageVisit, redirect
from trax_sm.persistence import AsyncDrafts

if TYPE_CHECKING:
    from fastapi import APIRouter

log = logging.getLogger("trax_sm.pages")

STRICT_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

_Show = Callable[[PageVisit], Awaitable[Reply]]
_Act = Callable[[PageVisit, Post], Awaitable[Reply]]

_ADDRESSES: list[tuple[str, str, _Show, _Act]] = [
    ("/", "home", show_home, start),
    ("/{id}", "tasks", show_tasks, take_step),
    ("/{id}/check", "check", show_check, take_step),
    ("/{id}/pages/{page}", "question", show_question, answer_question),
]


class Pages:
    """A machine's journey as a website, with a task list, pages of questions and a check page.

    On FastAPI, include its `router`. On Django, use `page_urls`, which takes the same options.

    Args:
        machine: A machine that has a journey.
        templates: Folders of Jinja templates, which replace ours of the same names.
        several: Whether one owner may start more than one draft.
        sign_in_url: Where to send someone who is not signed in. It gets a `next` parameter.
        language_cookie: The name of the cookie that keeps a person's choice of language.
        content_security_policy: The value of that header on every page.

    Raises:
        DefinitionError: The machine has no journey, or has a field that no control can ask for.
    """

    def __init__(
        self,
        machine: Machine,
        *,
        templates: Iterable[str | PathLike[str]] = (),
        several: bool = False,
        sign_in_url: str | None = None,
        language_cookie: str = "trax_language",
        content_security_policy: str = STRICT_POLICY,
    ) -> None:
        if isinstance(templates, str | PathLike):
            raise TypeError(f"templates is a list of folders. Write templates=[{templates!r}].")
        shipped = map(Asset.shipped, ("pages.css", "pages.js", "icon.svg"))
        self._site = JourneySite(
            machine=machine,
            outline=Outline(machine),
            find_template=template_finder(templates),
            assets={asset.name: asset for asset in (*shipped, *machine_files(machine))},
            locales={name: machine.locale(name) for name in machine.locales},
            languages={name: language_of(name) for name in machine.locales},
            upload_room=upload_room(machine),
            several=several,
            sign_in_url=sign_in_url,
            language_cookie=language_cookie,
            content_security_policy=content_security_policy,
        )
        self.endpoints = [Endpoint("GET", ASSETS + "/{name}", "asset", self._asset)]
        self.endpoints += script_endpoints(machine)
        self.endpoints.append(self._get("/{id}/files/{file}", "file", show_file))
        for path, name, show, act in _ADDRESSES:
            self.endpoints += [self._get(path, name, show), self._post(path, name, act)]

    def router(
        self,
        drafts: AsyncDrafts | Callable[..., Any],
        *,
        owner: Callable[..., Any],
        actor: Callable[..., Any] | None = None,
    ) -> "APIRouter":
        """Return the site as a FastAPI router. The arguments are those of `drafts_router`."""
        from trax_sm.http.fastapi import router_for

        return router_for(self.endpoints, drafts, owner=owner, actor=actor)

    def _get(self, path: str, name: str, show: _Show) -> Endpoint:
        async def view(drafts: AsyncDrafts, request: Request) -> Reply:
            visit = PageVisit(self._site, drafts, request, path)
            if (language := request.query.get("language", "")) in self._site.locales:
                reply = redirect(visit.own_url(language=None))
                reply.headers.append(language_cookie(self._site.language_cookie, language))
                return reply
            try:
                return await show(visit)
            except Exception as error:
                return dead_end(visit, _rejection(error))

        return Endpoint("GET", path, name, view)

    def _post(self, path: str, name: str, act: _Act) -> Endpoint:
        async def view(drafts: AsyncDrafts, request: Request) -> Reply:
            visit, post = PageVisit(self._site, drafts, request, path), None
            try:
                post = await read_post(visit)
                return await act(visit, post)
            except Exception as error:
                return dead_end(visit, _rejection(error), post)

        return Endpoint("POST", path, f"post_{name}", view)

    async def _asset(self, drafts: AsyncDrafts, request: Request) -> Reply:
        asset = self._site.assets.get(request.params["name"])
        return asset.reply(request.query.get("v")) if asset else Reply(404, [])


def _rejection(error: Exception) -> Rejected:
    if isinstance(error, Refusal):
        return error.rejected
    log.error("A page failed.", exc_info=error)
    return Rejected("internal-error", "The request could not be completed.")
