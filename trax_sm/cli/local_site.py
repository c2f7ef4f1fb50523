"""The web application that `trax-sm serve` runs. Each reload starts it in a new process."""

import asyncio
import hashlib
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import typer
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import PlainTextResponse

from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.targets import load_with_globals
from trax_sm.engine.machine import authored_of, program_of
from trax_sm.ir.errors import DefinitionError
from trax_sm.pages import Pages
from trax_sm.persistence import AsyncDrafts, Uploads, open_async_store
from trax_sm.persistence.jobs.worker import work

_COOKIE = "trax_visitor"
_COOKIE_SECONDS = 400 * 24 * 60 * 60  # The longest that browsers allow.


class ServeOptions(NamedTuple):
    """The command's arguments, which are passed to each new process."""

    target: str
    database: str | None
    templates: Path | None


class LocalSite:
    """The target's machine, with its pages and its effect handlers.

    Attributes:
        database: The URL of the store.
        folders: The folders to watch for changes.
    """

    def __init__(self, options: ServeOptions) -> None:
        machines, module_globals = load_with_globals(options.target)
        with_pages = {machine for machine in machines if program_of(machine).journeys}
        if len(with_pages) > 1:
            raise UsageError(f"{options.target} has several journeys. Name one: file.py:name.")
        self.machine = machine = with_pages.pop() if with_pages else machines[0]
        self.database = options.database or f"sqlite:///{machine.id}.db"
        own_templates = [options.templates] if options.templates else []
        self._pages = Pages(machine, templates=own_templates)
        self._effects = given if isinstance(given := module_globals.get("effects"), dict) else {}
        needed = {edge.effect for edge in program_of(machine).edges if edge.effect}
        if missing := sorted(needed.difference(self._effects)):
            raise UsageError(
                f"The effect {missing[0]!r} has no handler. "
                f"Beside the machine, write effects = {{{missing[0]!r}: your_function}}."
            )
        source = Path(module_globals.get("__file__", options.target)).parent
        folders = (source, authored_of(machine).translations, *own_templates)
        self.folders = [folder for folder in folders if folder and folder.is_dir()]

    def app(self) -> FastAPI:
        app = FastAPI(lifespan=self._lifespan, openapi_url=None)
        app.include_router(self._pages.router(lambda: app.state.drafts, owner=_visitor))
        return app

    @asynccontextmanager
    async def _lifespan(self, app: FastAPI) -> AsyncIterator[None]:
        """Opens the store, and runs a worker for timers, interrupted effects and unused uploads."""
        async with await open_async_store(self.database) as store:
            uploads = Uploads(f"{self.machine.id}-uploads") if store.dialect == "postgres" else None
            drafts = AsyncDrafts(store, [self.machine], self._effects, uploads=uploads)
            app.state.drafts = drafts
            stopping = asyncio.Event()
            drain = partial(drafts.recover, stop=stopping.is_set, early=False)
            worker = asyncio.create_task(
                work([drain], lanes=1, interval=1, stop=stopping.is_set, on_report=lambda _: None)
            )
            yield
            stopping.set()
            await worker


async def _visitor(request: Request, response: Response) -> str:
    """Identifies a browser by a cookie. Only its hash is stored, so the database has no secret."""
    if not (secret := request.cookies.get(_COOKIE)):
        secret = secrets.token_urlsafe()
        response.set_cookie(_COOKIE, secret, max_age=_COOKIE_SECONDS, httponly=True)
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


def run(options: ServeOptions, listener: socket.socket) -> None:
    """Serves the site. If the user's files have a mistake, every URL shows it until the reload."""
    try:
        app = LocalSite(options).app()
    except (CommandError, DefinitionError, UsageError) as error:
        typer.echo(error, err=True)
        app = FastAPI(openapi_url=None)
        app.mount("/", PlainTextResponse(str(error), 500))
    # Without this, a web page could reach the site by pointing its own host name at 127.0.0.1.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    with suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
