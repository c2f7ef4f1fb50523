"""What the commands that work on a database share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import orjson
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
        help="sqlite:///path or postgresql://user@host/database.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


@contextmanager
def reporting() -> Iterator[None]:
    """A database that fails is a finding. One that cannot be used as asked is a wrong call."""
    try:
        yield
    except DatabaseError as error:
        raise CommandError(f"The database failed. {error}") from None
    except (StoreError, ValueError) as error:
        raise UsageError(str(error)) from None


@contextmanager
def opened(url: str) -> Iterator[Store]:
    """The store, which must exist: a mistyped URL should not leave a new database behind."""
    path = url.removeprefix("sqlite:///")
    if path != url and not Path(path).is_file():
        raise UsageError(f"There is no database at {path}. `trax-sm db migrate` creates one.")
    with reporting(), open_store(url, migrate=False) as store:
        yield store


def parse_duration(text: str) -> timedelta:
    if not (parts := re.fullmatch(r"(\d{1,8}(?:\.\d+)?) ?([smhd])", text)):
        raise typer.BadParameter(f"{text!r} is not a duration such as 30d, 12h, 15m or 5s.")
    return timedelta(**{_UNITS[parts[2]]: float(parts[1])})


def printable(value: object) -> str:
    """A stored value, with whatever would act on a terminal escaped."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    text = "-" if value is None else str(value)
    return text if text.isprintable() else repr(text)


def print_json(value: object) -> None:
    typer.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain columns that never wrap or cut a value, so that a key can be copied."""
    lines = [headings, *([printable(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())
