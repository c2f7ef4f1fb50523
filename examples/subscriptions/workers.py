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
    """It runs at the real speed, from wherever it was last set, in every process."""

    def __init__(self) -> None:
        self._ahead = _processes.RawValue("d")

    def __call__(self) -> datetime:
        return datetime.fromtimestamp(time.time() + self._ahead.value, UTC)

    def set(self, now: datetime) -> None:
        self._ahead.value = now.timestamp() - time.time()


class Workers:
    def __init__(self, system: System, url: str, ledger: Path, clock: Clock) -> None:
        self._arguments = system, url, ledger, clock
        self._running = [self._start(), self._start()]

    def kill_and_replace(self) -> None:
        self.stop()
        self._running = [self._start() for _ in self._running]

    def require_alive(self) -> None:
        if not all(each.is_alive() for each in self._running):
            raise RuntimeError("A worker has died by itself.")

    def stop(self) -> None:
        for process in self._running:
            process.kill()
        for process in self._running:
            process.join()

    def _start(self) -> BaseProcess:
        process = _processes.Process(target=_work, args=self._arguments, daemon=True)
        process.start()
        return process


def _work(system: System, url: str, ledger: Path, clock: Clock) -> None:
    """What `trax-sm worker` does, in one lane."""
    effects = {Charge: Provider(ledger).charge}
    books = system.open(open_store(url), clock, effects=effects, lease=LEASE)
    while True:
        books.drain(again_in=INTERVAL)
        time.sleep(INTERVAL.total_seconds())
