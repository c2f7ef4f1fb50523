"""The time that a new process takes to import a commit system, with and without its export."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.imports import cpu_seconds
from benchmarks.results import Figure, Result, duration

ROUNDS = 5
MOST_SECONDS = 0.3

_SYSTEM = Path(__file__).with_name("venue.py")


def start_up() -> Iterator[Result]:
    with TemporaryDirectory() as folder:
        source = shutil.copy(_SYSTEM, folder)
        program = f"import sys\nsys.path.insert(0, {folder!r})\nimport {_SYSTEM.stem}"

        def seconds(program: str) -> float:
            cpu_seconds(program, folder)  # Fills the cache of bytecode.
            return median(cpu_seconds(program, folder) for _ in range(ROUNDS))

        yield Figure("importing a waiting list, and proving it", duration(seconds(program)))
        export = [sys.executable, "-m", "trax_sm", "export", source]
        subprocess.run(export, check=True, capture_output=True)
        taken, target = seconds(program), f"under {MOST_SECONDS} s"
        yield Figure("importing it once exported", duration(taken), target, taken < MOST_SECONDS)
        library = seconds("import trax_sm.commits")
        yield Figure("`import trax_sm.commits`, which that includes", duration(library))
