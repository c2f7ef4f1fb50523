"""Follows a how-to guide as its reader would, one fenced block at a time.

| block     | the reader                                                                         |
| listing   | saves it as the file that its first line names, or adds it there "at the end"      |
| `diff`    | makes the edits in the file that its first line names. `@@` separates the edits    |
| `console` | runs each `$` command, and sees the lines below it. `...` stands for any text      |
| `sh`      | starts a server or the like, which the guide's test does for itself                |
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.install.tutorial import BLOCK, DOCS, listings


class Reader:
    """A person with a folder to work in, and trax-sm installed."""

    def __init__(self, folder, **variables):
        self.folder = folder
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        inherited = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
        self.shell = {"cwd": folder, "env": inherited | {"PATH": path} | variables}

    def save_the_tutorials_journey(self):
        self._save(listings(DOCS / "tutorial.md")["fund.py"])

    def follow(self, guide):
        """Does each step in order, and pauses to yield the commands of each `sh` block."""
        page = (DOCS / "how-to" / guide).read_text(encoding="utf-8")
        for language, text in BLOCK.findall(page):
            if language == "sh":
                yield [line.split() for line in text.splitlines()]
            else:
                {"console": self._run, "diff": self._edit}.get(language, self._save)(text)

    def _save(self, listing):
        heading = listing.splitlines()[0]
        file = self.folder / heading.split()[1].removesuffix(",")
        before = file.read_text(encoding="utf-8") if heading.endswith("at the end") else ""
        file.parent.mkdir(exist_ok=True)
        file.write_text(before + listing, encoding="utf-8")

    def _edit(self, diff):
        heading, _, edits = diff.partition("\n")
        file = self.folder / heading.split()[1]
        text = file.read_text(encoding="utf-8")
        for edit in edits.split("@@\n"):
            lines = edit.splitlines(keepends=True)
            old = "".join(line[1:] for line in lines if not line.startswith("+"))
            new = "".join(line[1:] for line in lines if not line.startswith("-"))
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        file.write_text(text, encoding="utf-8")

    def _run(self, session):
        for exchange in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            command, *expected = exchange.splitlines()
            done = subprocess.run(command, shell=True, capture_output=True, text=True, **self.shell)
            printed = done.stdout + done.stderr
            assert done.returncode == (1 if command.endswith("# This fails.") else 0), printed
            for line in expected:
                pattern = ".*".join(map(re.escape, line.split("...")))
                assert re.search(rf"^ *{pattern}$", printed, re.MULTILINE), f"{line}\n{printed}"
