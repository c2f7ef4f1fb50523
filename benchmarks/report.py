"""A run's results as Markdown, and their place in docs/performance.md."""

import json
import os
import platform
import re
import subprocess
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.chart import chart
from benchmarks.results import Figure, Growth, Lead, Overhead, Result
from tests.support.postgres import find_binaries

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/images/performance.svg"

_OPENING = "<!-- Written by `python -m benchmarks --write`, down to the next comment. -->"
_CLOSING = "<!-- End of the results. -->"
_PACKAGES = "django", "django-formtools", "transitions", "pydantic", "orjson", "dbos", "psycopg"


def write(results: Sequence[Result]) -> None:
    before, rest = PAGE.read_text("utf-8").split(_OPENING)
    _, after = rest.split(_CLOSING)
    written = "\n\n".join([_OPENING, *tables(results), _machine(), _CLOSING])
    PAGE.write_text(before + written + after, "utf-8")
    CHART.write_text(chart(results), "utf-8")


def tables(results: Sequence[Result]) -> Iterable[str]:
    for kind in (Lead, Overhead, Growth, Figure):
        if rows := [result.cells() for result in results if isinstance(result, kind)]:
            yield "\n".join(map(_row, [kind.HEADINGS, ["---"] * len(kind.HEADINGS), *rows]))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _machine() -> str:
    software = [
        f"{platform.python_implementation()} {platform.python_version()}",
        f"Node {_version_of('node')}",
        f"Postgres {_version_of(find_binaries() / 'postgres')}",
        *(f"{package} {_npm_version(package)}" for package in ("survey-core", "xstate")),
        *(f"{package} {version(package)}" for package in _PACKAGES),
    ]
    hardware = f"{os.cpu_count()} cores of {_processor()}, under {platform.system()}"
    return f"Measured on {hardware}, with {', '.join(software)}."


def _npm_version(package: str) -> str:
    manifest = ROOT / "node_modules" / package / "package.json"
    return str(json.loads(manifest.read_text("utf-8"))["version"])


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.+)", described.read_text()) if described.exists() else []
    return names[0] if names else platform.machine()


def _version_of(program: str | Path) -> str:
    printed = subprocess.check_output([program, "--version"], text=True)
    return str(re.findall(r"\d+(?:\.\d+)+", printed)[0])
