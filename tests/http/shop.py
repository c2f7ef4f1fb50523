"""An app around the router, for these tests. The owner is whoever the X-Owner header names."""

import socket
import threading
import time
from contextlib import asynccontextmanager, contextmanager
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Request
from pydantic import BaseModel

from machines.checkout.checkout import checkout
from machines.order.order import order
from trax_sm import Accept, MachineBuilder, State, Trigger, Upload
from trax_sm.http import drafts_router
from trax_sm.persistence import AsyncDrafts, Declined, Uploads, open_async_store

PATIENCE = 60  # Seconds. Only a test that fails waits so long.
LOOPBACK = {"timeout": PATIENCE, "trust_env": False}
MAX_BYTES = 4096
MAX_FILE = 2_000_000
SECRET = "the provider's password is hunter2"


class Open(State):
    share: int = 0
    note: str = ""


class Approved(State): ...


class Settled(State): ...


class Split(Trigger):
    ways: int


class Approve(Trigger): ...


class Settle(Trigger): ...


class Refund(Trigger): ...


class Attach(Trigger):
    receipt: Annotated[Upload, Accept(max_bytes=MAX_FILE)]


class Card(BaseModel):
    number: str


flow = MachineBuilder("claim", version=1, initial=Open(), autosave=["note"])
flow.on(Open, Split).to(Open, share=lambda _, split: 100 // split.ways)
flow.on(Open, Approve).server_only().to(Approved)
flow.on(Open, Settle).effect("settle", request=Card).to(Settled)
flow.on(Open, Refund).server_only().effect("settle").to(Settled)
flow.on(Open, Attach).to(Open, note=lambda _, attach: attach.receipt.name)
claim = flow.build()


class Provider:
    """Records its calls. While `gate` is clear, a call waits."""

    def __init__(self):
        self.calls = []
        self.called = threading.Event()
        self.gate = threading.Event()
        self.gate.set()
        self.effects = {
            "charge": self.charge,
            "checkout:charge": self.charge,
            "settle": self.settle,
        }

    def charge(self, call):
        self.calls.append(call)
        self.called.set()
        self.gate.wait(PATIENCE)
        return {"receipt": f"r-{len(self.calls)}"}

    def settle(self, call):
        self.calls.append(call)
        if call.request.number == "declined":
            raise Declined("No funds.")
        if call.request.number == "broken":
            raise RuntimeError(SECRET)
        return {}


async def header_owner(request: Request):
    return request.headers.get("X-Owner")


def shop_drafts(kind, store, provider):
    machines, uploads = [order, checkout, claim], Uploads("memory://shop")
    return kind(store, machines, provider.effects, max_bytes=MAX_BYTES, uploads=uploads)


def shop(url, owner=header_owner):
    provider = Provider()

    @asynccontextmanager
    async def lifespan(app):
        async with await open_async_store(url) as app.state.store:
            app.state.drafts = shop_drafts(AsyncDrafts, app.state.store, provider)
            yield

    async def drafts():
        return app.state.drafts

    app = FastAPI(lifespan=lifespan)
    app.state.provider = provider
    app.include_router(drafts_router(drafts, owner=owner), prefix="/drafts")
    return app


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.01)
    return result


@contextmanager
def serving(app):
    """The port on loopback at which uvicorn serves the app."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_for(lambda: server.started)
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()
