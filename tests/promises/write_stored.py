"""Writes what this release stores into a new folder: `python -m tests.promises.write_stored DIR`.

Run it once for each new storage format. A folder that is there is never written again.
"""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

from tests.promises import club, fair
from tests.promises.club import Card, Choose, Member, Pay, Payment
from tests.support.postgres import ThrowawayPostgres
from trax_sm.persistence import Declined, Drafts, open_store, run_once


def fill(url, files):
    """Gives the idempotency keys of the effects that it leaves with no outcome."""
    keys = {}

    def charge(call):
        if call.id == "declined":
            raise Declined("No funds.")
        if call.id == "pending":
            keys["charge"] = call.key
            raise TimeoutError
        return Pay(receipt="r-1")

    def fail_to_mail(call):
        keys["mail"] = call.key
        raise TimeoutError

    with open_store(url) as store:
        old = Drafts(store, [club.joining_v1]).at("user-1", "joining", "old")
        old.start()
        old.advance(Choose(months=1))

        drafts = club.drafts_of(store, charge)
        for id in ("open", "paid", "declined", "pending"):
            draft = drafts.at("user-1", "joining", id)
            draft.start()
            chosen = draft.advance(Choose(months=3, notes=["é 🎉"], weight=1e21), request_id="r1")
            if id == "open":
                draft.keep_form("Choose", {"months": "1"})
            else:
                draft.send("Pay", Card(token="card-1"), token=chosen.token)
        run_once(store, "welcome", lambda intent: {"sent": 0})

        books = club.books_of(store, fail_to_mail)
        values = {"name": "é 🎉", "tier": "gold", "until": date(2026, 3, 2), "seen": club.NOW}
        [member] = books.commit(Member(**values, height=None, active=True, tags=["a"])).created
        books.commit(Payment(member=member, cents=2**53 - 1))
        books.tick("daily")
    return keys | fair.fill(url, files)


def write(folder):
    folder.mkdir()
    keys = {"sqlite": fill(f"sqlite:///{folder / 'club.sqlite'}", folder / "uploads")}
    with closing(sqlite3.connect(folder / "club.sqlite")) as connection:
        connection.execute("vacuum")
    with ThrowawayPostgres() as server:
        keys["postgresql"] = fill(server.url, folder / "uploads")
        dump = [server.binaries / "pg_dump", "--inserts", "--no-owner", "--no-privileges"]
        subprocess.run([*dump, "--file", folder / "club.sql", server.url], check=True)
    (folder / "keys.json").write_text(json.dumps(keys, indent=2) + "\n")
    for target in ("club:joining_v1", "club:joining", "fair:pitch"):
        export = [sys.executable, "-m", "trax_sm", "export", f"tests.promises.{target}"]
        subprocess.run([*export, "--out", folder], check=True)
    for generated in list(folder.glob("*/*.g.ts")):
        generated.unlink()


if __name__ == "__main__":
    write(Path(sys.argv[1]))
