"""`drafts upgrade` over a million drafts in Postgres, and the plans of load and advance there.

Run it as `python -m benchmarks.upgrade [DRAFTS]`. It starts a throwaway server, with fsync on.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import psycopg

from machines.order.order import order
from tests.support.postgres import ThrowawayPostgres
from trax_sm.persistence import migrate_database
from trax_sm.persistence.drafts import rows

MEMORY_LIMIT_MB = 200
ROOT = Path(__file__).parent.parent


def oldest_draft() -> dict[str, Any]:
    """The largest snapshot of the oldest version in the order machine's migration golden."""
    golden = json.loads((ROOT / "machines/order/migration.json").read_text())
    stored: list[dict[str, Any]] = [json.loads(case["stored"]) for case in golden["cases"]]
    return min(stored, key=lambda snapshot: (snapshot["version"], -len(str(snapshot))))


def fill(database: psycopg.Connection, count: int) -> None:
    old = oldest_draft()
    context = json.dumps(old["context"], separators=(",", ":"))
    database.execute(
        "insert into snapshot_draft"
        " (owner, machine, id, version, state, context, token, updated_at)"
        " select md5((n / 2)::text), 'order', n, %s, %s, %s, md5(n::text), now()"
        " from generate_series(1, %s::int) as n",
        [old["version"], old["state"], context, count],
    )
    database.execute("vacuum analyze snapshot_draft")
    print(f"{count:,} drafts at version {old['version']}, each of {len(context)} bytes")


def check_plans(database: psycopg.Connection) -> None:
    """Load is the first statement, and advance is both."""
    values = rows.DraftRow("ada", "order", "cart")._asdict()
    values |= {"ttl": None, "old_revision": 0, "is_activity": True}
    for statement in (rows.sql.read_draft, rows.sql.update_draft):
        explained = psycopg.RawCursor(database).execute(
            f"explain {statement.postgres}", [values.get(name, "x") for name in statement.order]
        )
        [scan] = [line.strip(" ->").split("  (")[0] for (line,) in explained if "Scan" in line]
        print(f"{statement.name}: {scan}")
        assert "Index Scan using snapshot_draft_pkey" in scan


def upgrade(url: str) -> tuple[float, float]:
    """The command's seconds and peak megabytes."""
    command = [sys.executable, "-c", "import trax_sm.cli; trax_sm.cli.main()"]
    command += ["drafts", "upgrade", "machines.order.order:order", "--database", url]
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=ROOT) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 1e6


def main(count: int = 1_000_000) -> None:
    with ThrowawayPostgres(durable=True) as server:
        migrate_database(server.url)
        with psycopg.connect(server.url, autocommit=True) as database:
            fill(database, count)
            check_plans(database)
            seconds, megabytes = upgrade(server.url)
            versions = "select version, count(*) from snapshot_draft group by version"
            assert database.execute(versions).fetchall() == [(order.version, count)]
    print(f"{seconds:.0f} s, {count / seconds:,.0f} drafts a second, peak {megabytes:.0f} MB")
    assert megabytes < MEMORY_LIMIT_MB


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
