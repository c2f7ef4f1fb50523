"""Worker processes that share a simulated clock, and that can be killed at any moment."""

import multiprocessing
import time
from datetime import UTC, datetime, timedelta
from multiprocessing.process import BaseProcess
from pathlib import Path

from examples.subscriptions.billing import Charge
from examples.subscriptions.provider import Provider
from trax_sm.commits import System
from trax_sm.persistence import open_store

LEASE = timedelta(seconds=1)  # Short, so that a dead worker's jobs soon come back.
INTERVAL = timedelta(milliseconds=50)

_processes = multiprocessing.get_context("fork")


class Clock:
    """A clock that all the processes share. It runs at real speed from where it was last set."""

    def __init__(self) -> None:
        self._ahead = _processes.RawValue("d")

    def __call__(self) -> datetime:
        return datetime.fromtimestamp(time.time() + self._ahead.value, UTC)

    def set(self, now: datetime) -> None:
        self._ahead.value = now.timestamp() - time.time()


class Workers:
    """Two worker processes. None runs until `start`."""

    def __init__(self, system: System, url: str, ledger: Path, clock: Clock) -> None:
        self._arguments = system, url, ledger, clock
        self._running: list[BaseProcess] = []

    def start(self) -> None:
        """Starts the workers, unless they are running."""
        while len(self._running) < 2:
            process = _processes.Process(target=_work, args=self._arguments, daemon=True)
            process.start()
            self._running.append(process)

    def require_alive(self) -> None:
        if not all(each.is_alive() for each in self._running):
            raise RuntimeError("A worker has died by itself.")

    def kill(self) -> None:
        """Sends them SIGKILL, whatever they are in the middle of."""
        for process in self._running:
            process.kill()
        while self._running:
            self._running.pop().join()


def _work(system: System, url: str, ledger: Path, clock: Clock) -> None:
    """Does what `trax-sm worker --concurrency 1` does, but with the simulated clock."""
    effects = {Charge: Provider(ledger).charge}
    books = system.open(open_store(url), clock, effects=effects, lease=LEASE)
    while True:
        books.drain(again_in=INTERVAL)
        time.sleep(INTERVAL.total_seconds())
