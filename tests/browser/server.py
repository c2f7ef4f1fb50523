"""The example's server, in a process of its own on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests.http.shop import LOOPBACK

ROOT = Path(__file__).parents[2]


@contextmanager
def running_example(database_url, pages, ledger, port=0):
    """Gives its address, once it serves, and its process."""
    # The listener is closed here, so that a server which fails to start is a reset, not a wait.
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        command = f"uvicorn examples.web.server:app --fd {listener.fileno()} --no-access-log"
        settings = {
            "TRAX_DATABASE_URL": database_url,
            "EXAMPLE_PAGES": str(pages),
            "EXAMPLE_LEDGER": str(ledger),
        }
        server = subprocess.Popen(
            [sys.executable, "-m", *command.split()],
            cwd=ROOT,
            env=os.environ | settings,
            pass_fds=[listener.fileno()],
        )
    try:
        httpx2.get(address, **LOOPBACK).raise_for_status()
        yield address, server
    finally:
        server.terminate()
        server.wait()


def as_user(address, user):
    return httpx2.Client(base_url=f"{address}/api", headers={"X-Stand-In-User": user}, **LOOPBACK)
