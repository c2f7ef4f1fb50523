"""The time of `import trax_sm` in a new interpreter, with bytecode cached as after an install."""

import os
import subprocess
import sys
from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.results import Figure, Result, duration
from benchmarks.sizes import scaled

ROUNDS = scaled(11)

_OURS = "from trax_sm import *"  # A bare import leaves the builders until they are used.
# pydantic loads most of itself only when the first model is declared.
_PYDANTIC = "import pydantic\nclass Model(pydantic.BaseModel): ..."


def import_time() -> Iterator[Result]:
    with TemporaryDirectory() as cache:
        cpu_seconds(f"{_OURS}\n{_PYDANTIC}", cache)
        rounds = [(cpu_seconds(_OURS, cache), cpu_seconds(_PYDANTIC, cache)) for _ in range(ROUNDS)]
    ours, pydantic = map(median, zip(*rounds, strict=True))
    yield Figure("importing all of `trax_sm`", duration(ours))
    yield Figure("pydantic and one model, which that includes", duration(pydantic))


def cpu_seconds(code: str, cache: str) -> float:
    clock = "from time import process_time"
    program = f"{clock}\nstarted = process_time()\n{code}\nprint(process_time() - started)"
    caching = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
    return float(subprocess.check_output([sys.executable, "-c", program], env=caching))
