"""Two `trax-sm worker` processes fire 100,000 timers that are all due, in Postgres.

Run it as `python -m benchmarks.timers [TIMERS]`. It starts a throwaway server, with fsync on.
"""

import json
import os
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import psycopg

from tests.support.postgres import ThrowawayPostgres
from trax_sm import MachineBuilder, State, Trigger
from trax_sm.persistence import Drafts, open_store, upgrade_drafts

WORKERS = 2
ROOT = Path(__file__).parent.parent


class Held(State):
    seat: str = "A1"
    until: datetime = datetime(2000, 1, 1, tzinfo=UTC)


class Expired(Held): ...


class Expire(Trigger): ...


flow = MachineBuilder("hold", initial=Held())
flow.on(Held, Expire).at(lambda held: held.until).to(Expired)
hold = flow.build()


def drafts() -> Drafts:
    """What each worker runs."""
    return Drafts(open_store(os.environ["TRAX_DATABASE_URL"]), [hold])


def fill(url: str, count: int) -> None:
    with open_store(url) as store, psycopg.connect(url, autocommit=True) as database:
        database.execute(
            "insert into snapshot_draft"
            " (owner, machine, id, version, state, context, token, updated_at)"
            " select md5(n::text), 'hold', n, 1, 'Held', %s, md5(n::text), now()"
            " from generate_series(1, %s::int) as n",
            [json.dumps(hold.initial().context), count],
        )
        database.execute("analyze")
        assert upgrade_drafts(store, [hold]).upgraded == count  # This starts their timers.
        database.execute("vacuum analyze")


def drain(url: str) -> tuple[float, float]:
    """The seconds until the last worker ends, and the CPU seconds of all the workers."""
    command = [sys.executable, "-m", "trax_sm", "worker", "benchmarks.timers:drafts", "--once"]
    environment = {**os.environ, "TRAX_DATABASE_URL": url}
    started, before = time.perf_counter(), os.times()
    workers = [subprocess.Popen(command, cwd=ROOT, env=environment) for _ in range(WORKERS)]
    assert [worker.wait() for worker in workers] == [0] * WORKERS
    after = os.times()
    cpu = after.children_user + after.children_system
    return time.perf_counter() - started, cpu - before.children_user - before.children_system


def audit(url: str, count: int) -> None:
    """A second firing would add a second step to its draft's history."""
    with psycopg.connect(url) as database:
        for query, expected in [
            ("select state, count(*) from snapshot_draft group by state", ("Expired", count)),
            ("select count(*), count(distinct id) from trax_history", (count, count)),
            ("select count(*) from trax_job", (0,)),
        ]:
            assert database.execute(query).fetchall() == [expected], query


def main(count: int = 100_000) -> None:
    with ThrowawayPostgres(durable=True) as server:
        fill(server.url, count)
        seconds, cpu = drain(server.url)
        audit(server.url, count)
    print(f"{count:,} timers, each fired once, in {seconds:.0f} s: {count / seconds:,.0f} a second")
    print(f"{cpu / count * 1000:.2f} ms of a worker's CPU for each")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
