"""Compares a file that a command generates with the one on disk, and writes it."""

import difflib
import json
import os
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from trax_sm.cli.errors import CommandError
from trax_sm.cli.files import read_text
from trax_sm.engine import canonical_json

_MAX_DIFF_LINES = 60
_MAX_LINE_LENGTH = 240
_CONTEXT_BEFORE_CHANGE = 60


@dataclass(frozen=True, slots=True)
class GeneratedFile:
    """A path, and the text that it should have."""

    path: Path
    text: str | None  # None for a file that an earlier export left, which should be deleted.

    def is_current(self) -> bool:
        """Whether the file on disk matches, apart from a byte order mark and white space."""
        if self.text is None or not self.path.exists():
            return self.text is None and not self.path.exists()
        try:
            found = read_text(self.path)
            return found == self.text or self._normalized(found) == self._normalized(self.text)
        except (CommandError, ValueError, RecursionError):
            return False

    def _normalized(self, text: str) -> object:
        if self.path.suffix == ".json":
            return canonical_json(json.loads(text))
        return [line.strip() for line in text.split("\n") if line.strip()]

    def difference(self) -> str:
        """Describes a file that is not current, with a diff of what writing it would change."""
        if self.text is None:
            return f"{self.path} is left over from an earlier export."
        if not self.path.exists():
            return f"{self.path} is missing."
        try:
            found = read_text(self.path)
        except CommandError as error:
            return str(error)
        return "\n".join([f"{self.path} is stale:", *_diff(found, self.text)])

    def write(self) -> None:
        """Replaces the file atomically, since no later export could regenerate migration.json."""
        if self.text is None:
            self.path.unlink()
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        temporary = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        try:
            temporary.write_text(self.text, "utf-8", newline="\n")
            temporary.replace(self.path)
        finally:
            temporary.unlink(missing_ok=True)


def _diff(found: str, wanted: str) -> list[str]:
    old, new = (text.removesuffix("\n").split("\n") for text in (found, wanted))
    diff = difflib.unified_diff(old, new, "on disk", "exported", n=2, lineterm="")
    lines = list(islice(diff, _MAX_DIFF_LINES))
    shown = [_clip(line, lines) for line in lines]
    return [*shown, "... and more."] if next(diff, None) else shown


def _clip(line: str, diff: list[str]) -> str:
    """Shortens a long line of a diff to the part around its first change."""
    if len(line) <= _MAX_LINE_LENGTH:
        return line
    sign, text = line[0], line[1:]
    opposites = [other[1:] for other in diff if {sign, other[:1]} == {"+", "-"}]
    shared = max((_shared_length(text, rival) for rival in opposites), default=0)
    start = max(shared - _CONTEXT_BEFORE_CHANGE, 0)
    end = start + _MAX_LINE_LENGTH
    return f"{sign}{'...' * (start > 0)}{text[start:end]}{'...' * (end < len(text))}"


def _shared_length(a: str, b: str) -> int:
    differences = (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))
