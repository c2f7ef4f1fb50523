"""The sizes of a run. The tests shrink them all, to see quickly that every measure still works."""

import os
from typing import TypeVar

Size = TypeVar("Size", int, float)

IS_TINY = "TRAX_BENCHMARK_TINY" in os.environ


def scaled(full: Size, tiny: Size | int = 1) -> Size | int:
    return tiny if IS_TINY else full
