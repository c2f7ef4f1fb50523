"""Building, exporting and checking a long form, and the same at ten times the pages.

Each runs as the command that a user would type, in a process of its own.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from shutil import rmtree
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import large_form
from benchmarks.large_form import write_large_form
from benchmarks.results import Figure, Growth, Result, duration
from benchmarks.sizes import scaled

ROUNDS = scaled(3)
PAGES = scaled(large_form.PAGES, 2)
_MOST_SECONDS = {"build": 2, "export": 5, "check": 20}
_MOST_BYTES = {"export's memory": 300e6, "golden": 2e6, ".g.ts": 150e3}


@dataclass(frozen=True)
class _Cost:
    seconds: float
    bytes: float


def long_forms() -> Iterator[Result]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        small, small_sizes = _costs(write_large_form(folder, PAGES))
        large, large_sizes = _costs(write_large_form(folder, 10 * PAGES))
    for operation, most in _MOST_SECONDS.items():
        before, after = small[operation], large[operation]
        measure = f"{operation}, {PAGES}-page form"
        yield Figure(measure, duration(before.seconds), f"under {most} s", before.seconds < most)
        growth = after.seconds / before.seconds, after.bytes / before.bytes
        yield Growth(f"pages, {PAGES} to {10 * PAGES}", operation, after.seconds, *growth)
    for what, limit in _MOST_BYTES.items():
        size, times = small_sizes[what], large_sizes[what] / small_sizes[what]
        value = f"{size / 1e3:,.0f} kB; {times:.1f}x that at ten times the pages"
        target = f"under {limit / 1e3:,.0f} kB; 12x"
        yield Figure(f"{what}, {PAGES}-page form", value, target, size < limit and times <= 12)


def _costs(module: Path) -> tuple[dict[str, _Cost], dict[str, float]]:
    out = module.parent / "machines"
    commands = {
        "build": ([module.name], ""),
        "export": (["-m", "trax_sm", "export", module.name], "Wrote"),
        "check": (["-m", "trax_sm", "check", module.name], "no findings"),
    }
    rounds = []
    for _ in range(ROUNDS):
        rmtree(out, ignore_errors=True)
        rounds.append({name: _run(module.parent, *command) for name, command in commands.items()})
    costs = {
        name: _Cost(median(r[name].seconds for r in rounds), median(r[name].bytes for r in rounds))
        for name in commands
    }
    return costs, {
        "export's memory": costs["export"].bytes,
        "golden": (out / "form/differential.json").stat().st_size,
        ".g.ts": (out / "form/form.g.ts").stat().st_size,
    }


def _run(folder: Path, arguments: list[str], expected: str) -> _Cost:
    """Its CPU time and its peak resident memory."""
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and expected in printed and "No case" not in printed, printed
    return _Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
