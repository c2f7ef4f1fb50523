"""The Python examples in the manual of 0.1.0 still run, after the changelog's upgrade steps.

Each file in examples-0.1.0 holds one page's examples exactly as they were released, and is never
edited. A break goes into UPGRADE_STEPS, and into CHANGELOG.md.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(Path(__file__).with_name("examples-0.1.0").iterdir())


class UpgradeStep(NamedTuple):
    changelog_says: str
    page: str
    before: str
    after: str


NEEDS_A_ZONE = "`today()` needs a time zone."
UPGRADE_STEPS = [
    UpgradeStep(
        NEEDS_A_ZONE, "commits", "Discharge, Reminder])", 'Discharge, Reminder], zone="UTC")'
    ),
    UpgradeStep(NEEDS_A_ZONE, "proofs", "PlaceBid, *shapes])", 'PlaceBid, *shapes], zone="UTC")'),
    UpgradeStep(
        "The handler of a record's effect takes one argument",
        "commits",
        "(discharge: Discharge, key: str) -> None:\n    sent[key] = discharge.",
        "(call) -> None:\n    sent[call.key] = call.record.",
    ),
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_released_example_runs(page, tmp_path):
    program = page.read_text(encoding="utf-8")
    for step in UPGRADE_STEPS:
        if step.page == page.stem:
            assert step.before in program
            program = program.replace(step.before, step.after)
    script = tmp_path / "example.py"
    script.write_text(program, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


def test_the_changelog_lists_each_step():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert [step for step in UPGRADE_STEPS if step.changelog_says not in changelog] == []
