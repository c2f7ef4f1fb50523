"""`trax-sm serve`: serves a journey on this computer, and reloads when its files change."""

import logging
import socket
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from trax_sm.cli.database import database_errors
from trax_sm.cli.errors import UsageError
from trax_sm.persistence import open_store

_NEEDED = ("fastapi", "jinja2", "python_multipart", "uvicorn", "watchfiles")
_WATCHED = (".py", ".po", ".html", ".ir.json")


def serve(
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="A .py file, module:name or an .ir.json.")
    ],
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port. 0 picks a free one.")
    ] = 8000,
    database: Annotated[
        str | None,
        typer.Option(
            "--database", "-d", metavar="URL", help="The database. By default, sqlite:///<id>.db."
        ),
    ] = None,
    templates: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="A folder of templates that replace the built-in ones.",
        ),
    ] = None,
) -> None:
    """Serve a journey on 127.0.0.1. Each browser has its own draft. Ctrl-C stops it."""
    if not all(map(find_spec, _NEEDED)):
        raise UsageError("This command needs more packages: pip install 'trax-sm[serve]'")
    import watchfiles

    from trax_sm.cli.local_site import LocalSite, ServeOptions, run

    options = ServeOptions(target, database, templates)
    # Loading the site here first makes a mistake at start-up end the command with an error.
    site = LocalSite(options)
    with database_errors():
        open_store(site.database).close()
    logging.getLogger("watchfiles").setLevel(logging.ERROR)  # It would announce each Ctrl-C.
    # The socket outlives each reload, so a request that arrives during one just waits.
    with _listen(port) as listener:
        typer.echo(f"Serving {site.machine.id} at http://127.0.0.1:{listener.getsockname()[1]}/")
        watchfiles.run_process(
            *site.folders,
            target=run,
            args=(options, listener),
            watch_filter=watchfiles.PythonFilter(extra_extensions=_WATCHED),
            callback=lambda changes: typer.echo("Reloading."),
            ignore_permission_denied=True,
        )


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used. Give another --port. {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
