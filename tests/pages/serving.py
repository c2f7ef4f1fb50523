"""`trax-sm serve` in a process of its own."""

import subprocess
from contextlib import contextmanager

import httpx2

from tests.http.shop import LOOPBACK, PATIENCE


@contextmanager
def serving(*command, **options):
    """Runs the command on a free port, and gives a client of the address that it prints."""
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, **options) as server:
        try:
            address = server.stdout.readline().decode().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            with httpx2.Client(base_url=address, follow_redirects=True, **LOOPBACK) as client:
                yield client
        finally:
            server.terminate()
            server.wait(PATIENCE)
