"""Runs the client's model test. For a long run: python -m tests.browser.model [schedules] [seed]"""

import json
import subprocess
import sys

from tests.browser.booking import booking
from tests.browser.server import ROOT


def run_model(*all_settings):
    """The result of each run. ts-runtime/test/model/main.ts has the settings."""
    given = json.dumps([{"ir": booking.ir, "seed": 1, **settings} for settings in all_settings])
    command = ["node", ROOT / "ts-runtime/test/model/run.mjs"]
    ran = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(ran.stdout)


if __name__ == "__main__":
    settings = dict(zip(("schedules", "seed"), map(int, sys.argv[1:]), strict=False))
    [result] = run_model({"schedules": 100_000, **settings})
    print(json.dumps(result, indent=2))
    sys.exit(result["violation"])
