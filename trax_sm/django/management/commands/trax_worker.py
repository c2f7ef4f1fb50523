"""`manage.py trax_worker`: runs the jobs of the site's drafts."""

import asyncio
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import close_old_connections

from trax_sm.cli import errors
from trax_sm.cli.commands.worker import run_worker
from trax_sm.django.conf import site_drafts
from trax_sm.persistence.results import Recovery


class Command(BaseCommand):
    help = "Run effects, timers and hooks. SIGTERM or Ctrl-C lets current jobs finish."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--interval", type=float, default=1.0, help="Seconds between passes.")
        parser.add_argument("--once", action="store_true", help="Make one pass, then exit.")
        parser.add_argument("--concurrency", type=int, default=4, help="The most jobs at once.")

    def handle(self, *_: Any, interval: float, once: bool, concurrency: int, **__: Any) -> None:
        if concurrency < 1 or interval < 0:
            raise CommandError("--concurrency must be at least 1, and --interval at least 0.")
        with asyncio.Runner() as loop:
            try:
                run_worker(
                    loop,
                    lambda stop: [partial(_recover, stop, is_last=once)],
                    interval=None if once else interval,
                    lanes=concurrency,
                )
            except errors.CommandError as error:
                raise CommandError(error) from None


def _recover(stop: Callable[[], bool], *, is_last: bool) -> object:
    report = site_drafts().recover(stop=stop, early=False)
    # Close stale connections, as Django does after a request. An idle pass skips this, or every
    # pass would cost a new connection.
    if is_last or report != Recovery():
        close_old_connections()
    return report
