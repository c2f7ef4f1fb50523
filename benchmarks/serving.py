"""Advances a second over HTTP: uvicorn, the router and a Postgres that waits for its disk."""

import asyncio
import os
import re
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from statistics import median
from time import perf_counter
from typing import Any
from uuid import uuid4

import orjson
from fastapi import FastAPI

from benchmarks.results import Figure, Result
from benchmarks.sizes import scaled
from benchmarks.workloads import CHECKOUT
from machines.checkout.checkout import checkout
from tests.support.postgres import ThrowawayPostgres
from trax_sm.http import drafts_router
from trax_sm.persistence import AsyncDrafts, open_async_store

CLIENTS = 16
ROUNDS = scaled(7)
TURN_SECONDS = scaled(1.5, 0.05)
PATIENCE_SECONDS = 60

_DATABASE = "TRAX_BENCHMARK_DATABASE"
_CONTENT_LENGTH = re.compile(rb"content-length: (\d+)")


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async def owner() -> str:
        return "benchmark"

    async with await open_async_store(os.environ[_DATABASE]) as store:
        effects = {"checkout:charge": lambda call: {"receipt": call.key}}
        app.include_router(drafts_router(AsyncDrafts(store, [checkout], effects), owner=owner))
        yield


app = FastAPI(lifespan=_lifespan)


def throughput() -> Iterator[Result]:
    with (
        ThrowawayPostgres(durable=True) as database,
        _server(database.url) as first,
        _server(database.url) as second,
    ):
        fleets = {"1 server process": [first], "2 server processes": [first, second]}
        rounds = [[asyncio.run(_rate(ports)) for ports in fleets.values()] for _ in range(ROUNDS)]
    for name, rates in zip(fleets, zip(*rounds, strict=True), strict=True):
        yield Figure(f"HTTP advances a second, {name}", f"{median(rates):,.0f}")


@contextmanager
def _server(url: str) -> Iterator[int]:
    """A port that listens at once. Its first connections wait while uvicorn starts."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # Connections inherit this. uvicorn would not set it on a socket that it is handed.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        command = [sys.executable, "-m", "uvicorn", f"{__name__}:app", "--log-level=warning"]
        with subprocess.Popen(
            [*command, f"--fd={listener.fileno()}"],
            env={**os.environ, _DATABASE: url},
            pass_fds=[listener.fileno()],
        ) as process:
            try:
                yield listener.getsockname()[1]
            finally:
                process.terminate()


class _Client:
    """One user on one connection. It speaks HTTP by hand, to leave the cores to the servers."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._path = f"/checkout/{uuid4().hex}"
        self._token: str | None = None

    async def create(self) -> None:
        await self._call("PUT", "snapshot", {"snapshot": orjson.loads(CHECKOUT.wire("Cart"))})

    async def advance_until(self, deadline: float) -> int:
        count = 0
        while perf_counter() < deadline:
            trigger, target = ("Back", "Cart") if count % 2 else ("Next", "Review")
            draft = await self._call("POST", "advance", {"trigger": trigger, "token": self._token})
            assert draft["snapshot"]["state"] == target
            count += 1
        self._writer.close()
        return count

    async def _call(self, method: str, route: str, content: object) -> Any:
        body = orjson.dumps(content)
        headers = (
            f"host: localhost\r\ncontent-type: application/json\r\ncontent-length: {len(body)}"
        )
        self._writer.write(
            f"{method} {self._path}/{route} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body
        )
        head = await self._reader.readuntil(b"\r\n\r\n")
        [length] = _CONTENT_LENGTH.findall(head)
        reply = orjson.loads(await self._reader.readexactly(int(length)))
        assert head.startswith(b"HTTP/1.1 200"), reply
        self._token = reply["token"]
        return reply


async def _rate(ports: list[int]) -> float:
    async with asyncio.timeout(PATIENCE_SECONDS):
        clients = [
            _Client(*await asyncio.open_connection("127.0.0.1", ports[at % len(ports)]))
            for at in range(CLIENTS)
        ]
        await asyncio.gather(*(client.create() for client in clients))
        started = perf_counter()
        loads = (client.advance_until(started + TURN_SECONDS) for client in clients)
        return sum(await asyncio.gather(*loads)) / (perf_counter() - started)
