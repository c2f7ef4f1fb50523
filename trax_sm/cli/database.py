"""The options and helpers of the commands that work on a database."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from trax_sm.cli.errors import CommandError, UsageError
from trax_sm.persistence import Store, StoreError, open_store
from trax_sm.persistence.database.steps import DatabaseError

DatabaseUrl = Annotated[
    str,
    typer.Option(
        "--database",
        "-d",
        envvar="TRAX_DATABASE_URL",
        metavar="URL",
        help="The database: sqlite:///path or postgresql://user@host/database.",
    ),
]

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


@contextmanager
def database_errors() -> Iterator[None]:
    """Reports a failing database as a CommandError, and a wrong URL or value as a UsageError."""
    try:
        yield
    except DatabaseError as error:
        raise CommandError(f"The database failed. {error}") from None
    except (StoreError, ValueError) as error:
        raise UsageError(str(error)) from None


@contextmanager
def existing_store(url: str) -> Iterator[Store]:
    """Opens a store without creating it, so that a mistyped URL leaves no new database behind."""
    path = url.removeprefix("sqlite:///")
    if path != url and not Path(path).is_file():
        raise UsageError(f"There is no database at {path}. `trax-sm db migrate` creates one.")
    with database_errors(), open_store(url, migrate=False) as store:
        yield store


def parse_duration(text: str) -> timedelta:
    """Parses an option such as `30d`, `12h`, `15m` or `5s`."""
    if not (parts := re.fullmatch(r"(\d{1,8}(?:\.\d+)?) ?([smhd])", text)):
        raise typer.BadParameter(f"{text!r} is not a duration such as 30d, 12h, 15m or 5s.")
    return timedelta(**{_UNITS[parts[2]]: float(parts[1])})
