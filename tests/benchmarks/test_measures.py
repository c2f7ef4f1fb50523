"""Each measure asserts its own outputs, so running it once shows that it still works."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.measures import MEASURES

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_runs_at_a_tiny_size(name):
    command = [sys.executable, "-m", "benchmarks", "--only", name]
    tiny = {**os.environ, "TRAX_BENCHMARK_TINY": "1"}
    printed = subprocess.check_output(command, cwd=ROOT, env=tiny, text=True)
    headings, rule, first_row, *_ = printed.splitlines()
    assert headings.count("|") == rule.count("|") == first_row.count("|") > 3


# With fewer than some thousands of rows, Postgres would not use the indexes that `upgrade` checks.
@pytest.mark.parametrize(("name", "drafts"), [("timers", 20), ("upgrade", 5000)])
def test_a_long_run_works_on_a_few_drafts(name, drafts):
    command = [sys.executable, "-m", f"benchmarks.{name}", str(drafts)]
    assert f"{drafts:,}" in subprocess.check_output(command, cwd=ROOT, text=True)
