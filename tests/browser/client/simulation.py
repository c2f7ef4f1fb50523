"""Runs the client's simulation, which is in ts-runtime/test/simulation.

For a long run: python -m tests.browser.client.simulation [schedules] [seed]
"""

import json
import subprocess
import sys

from tests.browser.client.booking import RELEASES
from tests.browser.server import ROOT


def simulate(*all_settings):
    """Gives one result for each dict of settings. The simulation's main.ts describes both."""
    releases = [machine.ir for machine in RELEASES]
    given = json.dumps([{"releases": releases, "seed": 1, **each} for each in all_settings])
    command = ["node", ROOT / "ts-runtime/test/simulation/run.mjs"]
    ran = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(ran.stdout)


if __name__ == "__main__":
    settings = dict(zip(("schedules", "seed"), map(int, sys.argv[1:]), strict=False))
    [result] = simulate({"schedules": 100_000, **settings})
    print(json.dumps(result, indent=2))
    sys.exit(result["violation"])
