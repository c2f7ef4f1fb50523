"""A file that export owns: whether it is current, how it differs, and writing it."""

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
_LEAD_IN = 60


@dataclass(frozen=True, slots=True)
class Output:
    path: Path
    text: str | None  # None for a file of an earlier export that should now go.

    def is_current(self) -> bool:
        """A BOM, other line endings and other spacing make no file stale."""
        if self.text is None or not self.path.exists():
            return self.text is None and not self.path.exists()
        try:
            found = read_text(self.path)
            return found == self.text or self._meaning(found) == self._meaning(self.text)
        except (CommandError, ValueError, RecursionError):
            return False

    def _meaning(self, text: str) -> object:
        if self.path.suffix == ".json":
            return canonical_json(json.loads(text))
        return [line.strip() for line in text.split("\n") if line.strip()]

    def difference(self) -> str:
        """Names a file that is not current, and shows what export would change in it."""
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
        """All or nothing, since migration.json holds what no later export can make again."""
        if self.text is None:
            self.path.unlink()
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_name(f".{self.path.name}.{os.getpid()}")
        try:
            draft.write_text(self.text, "utf-8", newline="\n")
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)


def _diff(found: str, wanted: str) -> list[str]:
    old, new = (text.removesuffix("\n").split("\n") for text in (found, wanted))
    diff = difflib.unified_diff(old, new, "on disk", "exported", n=2, lineterm="")
    lines = list(islice(diff, _MAX_DIFF_LINES))
    shown = [_clip(line, lines) for line in lines]
    return [*shown, "... and more."] if next(diff, None) else shown


def _clip(line: str, diff: list[str]) -> str:
    """A long line, from just before where it parts from the nearest line on the other side."""
    if len(line) <= _MAX_LINE_LENGTH:
        return line
    sign, text = line[0], line[1:]
    rivals = [other[1:] for other in diff if {sign, other[:1]} == {"+", "-"}]
    shared = max((_shared_length(text, rival) for rival in rivals), default=0)
    start = max(shared - _LEAD_IN, 0)
    end = start + _MAX_LINE_LENGTH
    return f"{sign}{'...' * (start > 0)}{text[start:end]}{'...' * (end < len(text))}"


def _shared_length(a: str, b: str) -> int:
    differences = (at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(differences, min(len(a), len(b)))
