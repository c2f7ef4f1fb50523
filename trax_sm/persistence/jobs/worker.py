"""The worker's loop. It runs several lanes at once, so a slow job holds up only its own lane."""

import asyncio
import inspect
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

# A function, sync or async, that runs the due jobs of one queue and returns a report.
Drain: TypeAlias = Callable[[], object]

_STOP_CHECK = 0.1


async def work(
    drains: Sequence[Drain],
    *,
    lanes: int,
    interval: float | None,
    stop: Callable[[], bool],
    on_report: Callable[[object], None],
) -> None:
    """Call every drain in each lane: once, or every `interval` seconds until `stop()` is true."""
    loop = asyncio.get_running_loop()

    async def lane(threads: ThreadPoolExecutor) -> None:
        while not stop():
            for drain in drains:
                if inspect.iscoroutinefunction(drain):
                    on_report(await drain())
                else:
                    on_report(await loop.run_in_executor(threads, drain))
            if interval is None:
                return
            await _sleep(interval, stop)

    with ThreadPoolExecutor(lanes, "trax-sm worker") as threads:
        await asyncio.gather(*(lane(threads) for _ in range(lanes)))


async def _sleep(seconds: float, stop: Callable[[], bool]) -> None:
    deadline = time.monotonic() + seconds
    while not stop() and (left := deadline - time.monotonic()) > 0:
        await asyncio.sleep(min(left, _STOP_CHECK))
