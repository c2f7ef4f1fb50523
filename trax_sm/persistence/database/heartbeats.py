"""A background thread that renews leases while blocking handlers run.

Starting a thread costs about as much as a statement, so calls that follow one another share one
thread. It ends as soon as it finds no call running.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_TICK = 0.02


class Heartbeats:
    """Calls each registered function at its own interval, from one shared thread."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._process = os.getpid()
        self._lock = threading.Lock()
        # For each function: when it is next due, and its interval.
        self._due: dict[Callable[[], None], tuple[float, float]] = {}
        self._running = False

    @contextmanager
    def every(self, interval: float, beat: Callable[[], None]) -> Iterator[None]:
        """Call `beat` from another thread every `interval` seconds, while the block runs."""
        if self._process != os.getpid():  # A forked child inherits no thread.
            self._reset()
        with self._lock:
            if not self._running:
                threading.Thread(target=self._run, name="trax-sm leases", daemon=True).start()
                self._running = True
            self._due[beat] = time.monotonic() + interval, interval
        try:
            yield
        finally:
            with self._lock:
                del self._due[beat]

    def _run(self) -> None:
        while True:
            time.sleep(_TICK)
            with self._lock:
                if not self._due:
                    self._running = False
                    return
                now = time.monotonic()
                beats = {beat: every for beat, (when, every) in self._due.items() if when <= now}
                self._due |= {beat: (now + every, every) for beat, every in beats.items()}
            for beat in beats:
                beat()
