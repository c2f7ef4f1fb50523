"""Formats what the commands print: counts, paths, tables and JSON."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated

import orjson
import typer

from trax_sm.ir.values import Path

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


def counted(number: int, noun: str) -> str:
    """Writes a count with its noun, as in "1 case" or "2 cases"."""
    return f"{number} {noun}{'s' * (number != 1)}"


def pointer(path: Path) -> str:
    """Writes an issue's path with slashes, as in `/lines/0/sku`."""
    return f"/{'/'.join(map(str, path))}"


def printable(value: object) -> str:
    """Writes a stored value as text. Control characters are escaped, since users typed them."""
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    text = "-" if value is None else str(value)
    return text if text.isprintable() else repr(text)


def print_json(value: object) -> None:
    typer.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints aligned columns. No value is wrapped or cut, so that a key can be copied."""
    lines = [headings, *([printable(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(map(str.ljust, line, widths)).rstrip())
