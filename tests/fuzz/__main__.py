"""A long run of the fuzzers. It stops at the first difference, and says how to repeat it."""

import argparse
import os
import random
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.fuzz.difference import Difference
from tests.fuzz.engines import KINDS, compare_engines, other_engines
from tests.fuzz.meanings import compare_meanings
from tests.fuzz.translation import compare_translations

BATCH = 100


def engines(kind, seed, cases, numbers):
    with other_engines() as others:
        return compare_engines(others, seed, numbers, cases, kind)


def run(pool, noun, compare, numbers):
    batches = [numbers[at : at + BATCH] for at in range(0, len(numbers), BATCH)]
    counts, done = Counter(), 0
    for batch, found in zip(batches, pool.map(compare, batches), strict=True):
        counts += found
        done += len(batch)
        print(f"{done:,} {noun}, no difference", flush=True)
    for labels, count in sorted(counts.items()):
        print(f"{count:>11,}  {' '.join(labels)}")
    print(f"{counts.total():>11,}  in all")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    for name, default, meaning in [
        ("seed", random.randrange(10**6), "what all else follows from; random unless given"),
        ("machines", 2000, "how many machines to run in both engines (%(default)s)"),
        ("journeys", 1000, "how many journeys to run in both engines (%(default)s)"),
        ("cases", 500, "how many calls to make on each machine (%(default)s)"),
        ("sources", 5000, "how many Python functions to translate (%(default)s)"),
        ("models", 2000, "how many models to hold against pydantic (%(default)s)"),
        ("first", 0, "the number of the first machine, function and model (%(default)s)"),
        ("jobs", os.cpu_count(), "how many processes to use (%(default)s)"),
    ]:
        parser.add_argument(f"--{name}", type=int, default=default, metavar="N", help=meaning)
    options = parser.parse_args()
    seed, first = options.seed, options.first
    print(f"seed {seed}", flush=True)
    pool = ProcessPoolExecutor(options.jobs)  # Unlike a Pool, it notices a worker that dies.
    try:
        for kind in KINDS:
            numbers = range(first, first + vars(options)[kind])
            run(pool, kind, partial(engines, kind, seed, options.cases), numbers)
        sources = range(first, first + options.sources)
        run(pool, "functions", partial(compare_translations, seed), sources)
        run(pool, "models", partial(compare_meanings, seed), range(first, first + options.models))
    except Difference as difference:
        sys.exit(str(difference))
    finally:
        pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    main()
