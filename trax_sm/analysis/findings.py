"""What a check or a proof reports, and how that is printed as text and as JSON."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from trax_sm.ir.errors import Location
from trax_sm.ir.values import Json, JsonObject

Severity: TypeAlias = Literal["error", "warning", "undecided"]

_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Subject:
    """A part of a definition that a finding involves, such as a rule, an edge or a state.

    Attributes:
        name: Words for it, such as `the rule take`.
        location: Its file and line. This is None for a machine that was loaded from an IR file.
    """

    name: str
    location: Location | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """A problem that a check found, or a question that it could not decide.

    `str(finding)` formats it as a compiler would, with the lines of source that it points at.

    Attributes:
        check: The name of the check, such as `coverage`.
        severity: `error`, `warning` or `undecided`.
        problem: What is wrong, in a sentence or two.
        subjects: The parts of the definition that are involved, starting with the one to change.
        example: JSON values that show the problem, under names such as `auction.status`.
        remedy: What to do about it.
    """

    check: str
    severity: Severity
    problem: str
    subjects: tuple[Subject, ...] = ()
    example: Mapping[str, Json] = field(default_factory=dict)
    remedy: str = ""

    def __str__(self) -> str:
        lines = [f"{self.severity}[{self.check}]: {self.problem}"]
        for subject in self.subjects:
            if place := subject.location:
                lines.append(f"  --> {_relative(place.file)}:{place.line}: {subject.name}")
                lines.extend(f"  {line}" for line in place.excerpt())
            else:
                lines.append(f"  --> {subject.name}")
        if self.example:
            lines.append("  example:")
            lines.extend(f"      {name} = {_pretty(v)}" for name, v in self.example.items())
        if self.remedy:
            lines.append(f"  remedy: {self.remedy}")
        return "\n".join(lines)

    def to_json(self) -> JsonObject:
        """Returns the finding as the JSON object that `trax-sm check --json` prints."""
        return {
            "check": self.check,
            "severity": self.severity,
            "problem": self.problem,
            "subjects": [
                {
                    "name": subject.name,
                    "file": subject.location and _relative(subject.location.file),
                    "line": subject.location and subject.location.line,
                }
                for subject in self.subjects
            ],
            "example": dict(self.example),
            "remedy": self.remedy,
        }


def _relative(file: str) -> str:
    return file.removeprefix(f"{os.getcwd()}{os.sep}")  # noqa: PTH109


def _pretty(value: Json, indent: str = "      ") -> str:
    """JSON on one line if it fits or is a list of scalars, and else with a line for each part."""
    line, inner = json.dumps(value, ensure_ascii=False), f"{indent}  "
    if len(line) <= _WIDTH:
        return line
    if isinstance(value, dict):
        parts = [f"{_pretty(key)}: {_pretty(item, inner)}" for key, item in value.items()]
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        parts = [_pretty(item, inner) for item in value]
    else:
        return line
    return f"{line[0]}\n" + ",\n".join(inner + part for part in parts) + f"\n{indent}{line[-1]}"
