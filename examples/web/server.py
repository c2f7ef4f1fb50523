"""The example's server: `uvicorn examples.web.server:app`, once `npm run build` has made dist/."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from examples.lending.effects import letters, open_books, recorder
from examples.lending.routes import lending_router
from examples.lending.system import lending
from examples.web import stand_ins
from machines.application.application import Submitted, application
from machines.order.order import Pay, Review, order
from trax_sm.commits import AsyncBooks
from trax_sm.http import drafts_router
from trax_sm.persistence import AsyncDrafts, EffectCall, StoreError, open_async_store, open_store

DATABASE_URL = os.environ.get("TRAX_DATABASE_URL", "sqlite:///example.db")
PAGES = os.environ.get("EXAMPLE_PAGES", Path(__file__).parent / "dist")
LEASE = timedelta(seconds=5)  # Short, so that the worker soon finishes an interrupted payment.
WORKER_PAUSE_SECONDS = 1
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


async def charge(call: EffectCall[Review]) -> Pay:
    receipt = await stand_ins.charge(call.owner, call.state.total_cents, idempotency_key=call.key)
    return Pay(receipt=receipt)


async def work(drafts: AsyncDrafts, books: AsyncBooks, stopping: asyncio.Event) -> None:
    """Finishes what a crash left half done, and sends letters. `trax-sm worker` does the same."""
    while not stopping.is_set():
        await drafts.recover()
        with suppress(StoreError):  # The next round tries again.
            await books.drain()
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), WORKER_PAUSE_SECONDS)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    # The reviewer's routes follow references between records, so they run in threads.
    with open_store(DATABASE_URL) as blocking_store:
        async with await open_async_store(DATABASE_URL) as store:
            app.state.books = open_books(blocking_store)
            books = await lending.open_async(store, effects=letters())
            app.state.drafts = drafts = AsyncDrafts(
                store,
                [application, order],
                {"charge": charge},
                on_enter={Submitted: recorder(books)},
                lease=LEASE,
            )
            stopping = asyncio.Event()
            worker = asyncio.create_task(work(drafts, books, stopping))
            yield
            stopping.set()
            await worker


# FastAPI's own documentation pages load scripts from a CDN, which the policy forbids.
app = FastAPI(title="trax-sm example", lifespan=lifespan, docs_url=None, redoc_url=None)
app.include_router(
    drafts_router(lambda: app.state.drafts, owner=stand_ins.signed_in), prefix="/api/drafts"
)
app.include_router(
    lending_router(lambda: app.state.books, user=stand_ins.signed_in), prefix="/api/lending"
)
app.include_router(stand_ins.router, prefix="/api/stand-in")
app.mount("/", StaticFiles(directory=PAGES, html=True))


@app.middleware("http")
async def set_policy(
    request: Request, respond: Callable[[Request], Awaitable[Response]]
) -> Response:
    response = await respond(request)
    response.headers["Content-Security-Policy"] = POLICY
    return response
