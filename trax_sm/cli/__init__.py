"""The `trax-sm` program. To add a command, write a module in `commands` and register it here."""

import io
import sys
from collections.abc import Sequence

import typer

from trax_sm.cli.commands import (
    check,
    db,
    diagram,
    drafts,
    effects,
    export,
    jobs,
    messages,
    replay,
    serve,
    worker,
)
from trax_sm.cli.errors import EXIT_FINDING, EXIT_USAGE, CommandError, UsageError
from trax_sm.ir.errors import DefinitionError

__all__ = ["main"]

app = typer.Typer(
    help="Multi-step flows, written once in typed Python.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(export.export)
app.command()(replay.replay)
app.command()(check.check)
app.command()(messages.messages)
app.command()(diagram.diagram)
app.command()(worker.worker)
app.add_typer(db.app, name="db")
app.add_typer(drafts.app, name="drafts")
app.add_typer(effects.app, name="effects")
app.add_typer(jobs.app, name="jobs")


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs the command line, and prints an expected error with no traceback.

    The exit code is 0 for success, 1 if the command found a problem, and 2 if it was called
    wrongly.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows, a pipe is not UTF-8 by default.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(arguments, prog_name="trax-sm")
    except (CommandError, DefinitionError) as error:
        typer.echo(error, err=True)
        sys.exit(EXIT_FINDING)
    except (UsageError, OSError) as error:
        typer.echo(error, err=True)
        sys.exit(EXIT_USAGE)
