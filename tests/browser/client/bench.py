"""The real router behind a cookie sign-in and a proxy, both of which a test can make misbehave."""

import asyncio
import threading
from contextlib import asynccontextmanager
from datetime import date
from typing import Literal

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse
from pydantic import BaseModel, EmailStr, Field

from machines.order.order import order
from tests.http.shop import PATIENCE
from trax_sm import MachineBuilder, State, Trigger, invariant, today
from trax_sm.http import drafts_router
from trax_sm.persistence import AsyncDrafts, Declined, open_async_store


class ByPost(BaseModel):
    by: Literal["post"]
    post: str


class ByPhone(BaseModel):
    by: Literal["phone"]
    phone: str


class Person(BaseModel):
    name: str
    age: int
    email: EmailStr | None = None
    since: date | None = None
    contact: ByPost | ByPhone = Field(discriminator="by")


class Register(Person, Trigger):
    @invariant("That is in the future.", at="since")
    def has_begun(self) -> bool:
        return self.since is None or self.since <= today()


class Write(Trigger):
    title: str
    body: str


class Next(Trigger): ...


class Writing(State): ...


class Checking(State): ...


class Done(State): ...


flow = MachineBuilder("notes", initial=Writing(), committed=[Done], zone="UTC")
flow.on(Writing, Write).to(Writing)
flow.on(Writing, Register).to(Checking)
flow.on(Writing, Next).to(Checking)
flow.on(Checking, Next).to(Done)
notes = flow.build()


class Bench:
    """The app, with switches for the test and a log of what it was asked.

    The provider waits while `provider_open` is clear, and every write waits in the proxy while
    `proxy_open` is clear. `arrived` and `served` list the bodies that reached and left the proxy.
    """

    def __init__(self, url, script):
        self.provider_open, self.proxy_open = threading.Event(), threading.Event()
        self.reset()
        self.app = self._app(url, script)

    def reset(self):
        self.provider = "approves"
        self.calls, self.charged, self.arrived, self.served = [], [], [], []
        self.redirect_status = 302
        self.provider_open.set()
        self.proxy_open.set()

    async def charge(self, call):
        self.calls.append(call.key)
        await asyncio.to_thread(self.provider_open.wait, PATIENCE)
        if self.provider == "declines":
            raise Declined("No funds.")
        if self.provider == "fails":
            raise ConnectionError
        self.charged.append(call.state.total_cents)
        return {"receipt": "r-1"}

    def _app(self, url, script):
        @asynccontextmanager
        async def lifespan(app):
            async with await open_async_store(url) as store:
                app.state.drafts = AsyncDrafts(store, [order, notes], {"charge": self.charge})
                yield

        def signed_in(request: Request):
            return request.cookies.get("user")

        app = FastAPI(lifespan=lifespan)
        router = drafts_router(lambda: app.state.drafts, owner=signed_in)
        app.include_router(router, prefix="/drafts")
        app.get("/")(lambda: HTMLResponse('<script type="module" src="/page.js"></script>'))
        app.get("/page.js")(lambda: FileResponse(script))
        app.get("/ir/order")(lambda: order.ir)
        app.get("/ir/notes")(lambda: notes.ir)
        app.api_route("/sign-in", methods=["GET"])(lambda: HTMLResponse("<h1>Sign in</h1>"))
        return CORSMiddleware(
            self._behind_proxy(app),
            allow_origin_regex=r"http://127\.0\.0\.1:\d+",
            allow_methods=["PUT", "POST"],
            allow_headers=["Content-Type", "Trax-Schema"],
            allow_credentials=True,
        )

    def _behind_proxy(self, app):
        async def proxy(scope, receive, send):
            if scope["type"] != "http" or not scope["path"].startswith("/drafts"):
                return await app(scope, receive, send)
            request = Request(scope, receive)
            if "user" not in request.cookies:
                redirect = RedirectResponse("/sign-in", self.redirect_status)
                return await redirect(scope, receive, send)
            # It takes the whole body first, so the request lands even if its tab has closed.
            body = await request.body()
            if body:
                self.arrived.append(body)
                await asyncio.to_thread(self.proxy_open.wait, PATIENCE)
            sent = []

            async def receive_again():
                return {"type": "http.request", "body": body}

            async def collect(message):
                sent.append(message)

            await app(scope, receive_again, collect)
            if body:
                self.served.append(body)
            if sent[0]["status"] == 424:
                return await Response("Bad gateway", 502)(scope, receive, send)
            for message in sent:
                await send(message)
            return None

        return proxy
