"""Reads exported files and settings, which an editor or a checkout may have reformatted."""

from pathlib import Path
from typing import TypeVar

from trax_sm.cli.errors import CommandError
from trax_sm.corpus.cases import GoldenError, parse_golden

Golden = TypeVar("Golden")


def read_text(path: Path) -> str:
    """Reads a UTF-8 file, drops any byte order mark, and normalizes its line endings."""
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise CommandError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_golden(path: Path, shape: type[Golden]) -> Golden:
    """Reads a golden file and checks that it has this shape."""
    try:
        return parse_golden(read_text(path), shape)
    except GoldenError as error:
        raise CommandError(
            f"{path} is damaged: {error}.\nRestore it from version control."
        ) from None
