"""Reads a tutorial as what its reader does: save these files, and run these commands."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
IN_REACT = DOCS / "tutorial-react.md"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page):
    """Each block's file, which its first line names, or None for commands; and its text."""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        yield None if language == "sh" else text.split()[1], text


def listings(page=IN_REACT):
    return {file: text for file, text in blocks(page) if file}


def script(page=IN_REACT):
    return "".join(
        f"cat > {file} <<'END'\n{text}END\n" if file else text for file, text in blocks(page)
    )
