"""The errors for a definition that cannot be built, and the source locations that they name."""

import linecache
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Location:
    """A place in the source code that defines a machine or a commit system.

    Attributes:
        file: The file's path.
        line: The line's number, from 1.
        span: The start and end of a range of characters on that line, if known.
    """

    file: str
    line: int
    span: tuple[int, int] | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def excerpt(self) -> list[str]:
        """The source line, and a line that underlines the span. Empty if the file is unreadable."""
        text = linecache.getline(self.file, self.line).rstrip()
        if not text:
            return []
        indent = len(text) - len(text.lstrip())
        shown = [f"    {text[indent:]}"]
        if self.span:
            start, end = self.span
            shown.append(f"    {' ' * (start - indent)}{'^' * (min(end, len(text)) - start)}")
        return shown


class DefinitionError(Exception):
    """A machine or a commit system cannot be built as it is written.

    Its text says where the fault is, what is wrong, and what to write instead.

    Attributes:
        problem: What is wrong.
        remedy: What to write instead. It may be empty.
        location: Where the fault is, if that is known.
        findings: Every error, if a proof refused the definition. The other attributes then
            describe the first of them.
    """

    def __init__(
        self,
        problem: str,
        remedy: str = "",
        location: Location | None = None,
        findings: Iterable[Any] = (),
    ) -> None:
        super().__init__(problem)
        self.problem = problem
        self.remedy = remedy
        self.location = location
        self.findings = tuple(findings)

    def __str__(self) -> str:
        if self.findings:
            return "\n\n".join(map(str, self.findings))
        lines = [self.problem]
        if self.location:
            lines = [f"{self.location}: {self.problem}", *self.location.excerpt()]
        return "\n".join([*lines, self.remedy] if self.remedy else lines)


class IrError(DefinitionError):
    """A fault in an IR document, at `path` from its root."""

    def __init__(self, path: Iterable[str | int], problem: str, remedy: str = "") -> None:
        self.path = tuple(path)
        self.fault = problem
        steps = (str(step).replace("~", "~0").replace("/", "~1") for step in self.path)
        super().__init__(f"The IR is broken at /{'/'.join(steps)}: {problem}", remedy)

    def __reduce__(self) -> tuple[type["IrError"], tuple[object, ...]]:
        return IrError, (self.path, self.fault, self.remedy)
