"""`python -m tests.chaos`: exits with 1 if any promise was broken."""

import argparse
import sys
import time

from tests.chaos.run import run
from tests.chaos.shop import SABOTAGES

parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
parser.add_argument("--orders", type=int, default=5000)
parser.add_argument("--kills", type=int, default=200)
parser.add_argument("--restarts", type=int, default=5)
parser.add_argument("--seed", type=int, default=0, help="picks the victims")
parser.add_argument("--sabotage", choices=SABOTAGES, help="plant a fault, so that the run fails")

started = time.monotonic()
done, violations = run(**vars(parser.parse_args()))
for name, count in {**done, "seconds": round(time.monotonic() - started), **violations}.items():
    print(f"{name:<38}{count:>7,}")
sys.exit(any(violations.values()))
