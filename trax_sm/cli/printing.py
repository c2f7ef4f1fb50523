"""Small pieces of what the commands print."""

from trax_sm.ir.values import Path


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def pointer(path: Path) -> str:
    return f"/{'/'.join(map(str, path))}"
