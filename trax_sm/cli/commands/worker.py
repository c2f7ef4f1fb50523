"""`trax-sm worker`: runs the queued jobs of drafts and of commit systems."""

import asyncio
import inspect
import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Annotated, Any, TypeAlias

import typer

from trax_sm.cli.database import database_errors
from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.cli.targets import load_object
from trax_sm.commits import AsyncBooks, Books, Report
from trax_sm.persistence import AsyncDrafts, Drafts
from trax_sm.persistence.jobs.worker import Drain, work
from trax_sm.persistence.results import Recovery

log = logging.getLogger("trax_sm.worker")

_JobSource: TypeAlias = Drafts | AsyncDrafts | Books | AsyncBooks


def worker(
    app: Annotated[
        str,
        typer.Argument(
            help="module:name of a Drafts or Books, sync or async, a list of them, or a function "
            "that makes those."
        ),
    ],
    interval: Annotated[float, typer.Option(min=0, help="Seconds between passes.")] = 1.0,
    once: Annotated[bool, typer.Option("--once", help="Make one pass, then exit.")] = False,
    concurrency: Annotated[int, typer.Option(min=1, help="The most jobs to run at once.")] = 4,
) -> None:
    """Run effects, timers, hooks, ticks and queued rules.

    After SIGTERM or Ctrl-C, the running jobs finish first. A second signal stops it at once.
    """
    with asyncio.Runner() as loop:
        sources = _load(app, lambda made: loop.run(made) if inspect.iscoroutine(made) else made)
        pause = None if once else interval
        run_worker(
            loop,
            lambda stop: [_drain_of(source, stop, pause) for source in sources],
            interval=pause,
            lanes=concurrency,
        )


def run_worker(
    loop: asyncio.Runner,
    drains: Callable[[Callable[[], bool]], list[Drain]],
    *,
    interval: float | None,
    lanes: int,
) -> None:
    """Runs jobs until a signal comes.

    With no `interval`, it makes one pass, and raises CommandError if a job failed.
    """
    reports: list[object] = []

    def note(report: object) -> None:
        if isinstance(report, Recovery | Report) and (summary := _summary_of(report)):
            log.info("%s", summary)
        if interval is None:
            reports.append(report)

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    with _stop_signal() as stop:
        log.info("Started.")
        loop.run(work(drains(stop), lanes=lanes, interval=interval, stop=stop, on_report=note))
        log.info("Stopped.")
    _require_success(reports)


def _summary_of(report: Recovery | Report) -> str:
    """What a pass did, as in "Effects completed: 2. Hooks run: 1." It is empty for an idle pass."""
    if isinstance(report, Recovery):
        counts = {
            "Effects completed": report.completed,
            "Effects declined": report.declined,
            "Timers fired": report.timers,
            "Hooks run": report.hooks,
            "Uploads deleted": report.files,
        }
    else:
        counts = {f"Ran {name}": count for name, count in report.fired.items()}
    counts["Failed"] = report.failed
    return " ".join(f"{what}: {count:,}." for what, count in counts.items() if count)


def _drain_of(source: _JobSource, stop: Callable[[], bool], pause: float | None) -> Drain:
    """The function that runs one pass over the due jobs of a Drafts or a Books."""
    if isinstance(source, Drafts | AsyncDrafts):
        return partial(source.recover, stop=stop, early=False)
    again_in = None if pause is None else timedelta(seconds=pause)
    return partial(source.drain, stop=stop, again_in=again_in)


def _load(app: str, wait: Callable[[object], object]) -> list[_JobSource]:
    """Loads the Drafts and Books that `app` names. `wait` runs the result of an async factory."""
    found = load_object(app)
    if callable(found) and not _needs_arguments(found):
        with database_errors():
            found = wait(found())
    sources: list[Any] = list(found) if isinstance(found, list | tuple) else [found]
    if not sources or not all(isinstance(each, _JobSource) for each in sources):
        raise UsageError(
            f"{app} gives a {type(found).__name__}. Name a Drafts or a Books, sync or async, "
            "a list of them, or a function of no arguments that returns those."
        )
    return sources


def _needs_arguments(function: Callable[..., object]) -> bool:
    try:
        inspect.signature(function).bind()
    except (TypeError, ValueError):
        return True
    return False


def _require_success(results: list[object]) -> None:
    """Raises CommandError if the reports of a single pass show any failure."""
    for result in results:
        if not isinstance(result, Recovery | Report):
            raise CommandError("The database failed.")
        if isinstance(result, Report) and result.failures:
            first = result.failures[0]
            raise CommandError(
                f"Failed: {result.failed:,}. The first was {first.name}: {first.message}"
            )
        if result.failed:
            raise CommandError(f"Still pending: {result.failed:,}. See `trax-sm jobs list`.")


@contextmanager
def _stop_signal() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether a signal has come. A second one ends the process."""
    received: list[int] = []

    def receive(number: int, frame: object) -> None:
        received.append(number)
        for each in previous:
            signal.signal(each, signal.SIG_DFL)

    previous = {n: signal.signal(n, receive) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
