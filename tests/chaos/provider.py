"""The payment and mail provider. Its ledger is a file of its own, which outlives every process."""

import json
import random
import sqlite3
import time
from typing import NamedTuple

from trax_sm.persistence import Awaiting, Declined

_TABLES = """
pragma journal_mode = wal;
create table charge (key primary key, order_id, amount, approved, version, webhook, calls);
create table refusal (key, amount);
create table letter (key primary key, order_id);
"""


class Amount(NamedTuple):
    mills: int
    currency: str
    fee: int


class Charge(NamedTuple):
    order_id: str
    key: str
    amount: Amount


class KeyReusedError(Exception):
    """A key came back with other parameters."""


class Provider:
    """Decides each idempotency key once. Each process opens its own."""

    def __init__(self, path):
        is_new = not path.exists()
        self._ledger = sqlite3.connect(path, timeout=60, isolation_level=None)
        self._ledger.execute("pragma synchronous = full")
        if is_new:
            self._ledger.executescript(_TABLES)

    def close(self):
        self._ledger.close()

    def _execute(self, text, *parameters):
        return self._ledger.execute(text, parameters).fetchall()

    def charge(self, key, order_id, amount, version, *, silent=False, webhook=None):
        """Answer as a handler would. `version` is that of the release that asks.

        If `silent`, every answer to the release that first asked is lost. With `webhook`, the
        outcome is reported only later, and only to a release of at least that version.
        """
        asked = json.dumps(amount)
        [(first_order_id, first_asked, first_version)] = self._execute(
            "insert into charge values (?, ?, ?, ?, ?, ?, 1) on conflict (key)"
            " do update set calls = calls + 1 returning order_id, amount, version",
            *(key, order_id, asked, random.random() > 0.1, version, webhook),
        )
        if first_asked and (first_order_id, first_asked) != (order_id, asked):
            self._execute("insert into refusal values (?, ?)", key, asked)
            raise KeyReusedError
        time.sleep(0.01)  # The answer is on its way: the worst moment to die.
        if random.random() < 0.03 or (silent and version == first_version):
            raise TimeoutError
        if webhook:
            return Awaiting({"url": "https://bank.example/challenge"})
        if isinstance(outcome := self.outcome(key), Declined):
            raise outcome
        return outcome

    def outcome(self, key):
        """What became of a key. One that was never seen is void from now on."""
        self._execute("insert or ignore into charge (key, approved, calls) values (?, 0, 0)", key)
        [(is_approved,)] = self._execute("select approved from charge where key = ?", key)
        return {"receipt": key} if is_approved else Declined()

    def webhooks_due(self, version):
        return [
            key for (key,) in self._execute("select key from charge where webhook <= ?", version)
        ]

    def note_delivered(self, key):
        self._execute("update charge set webhook = null where key = ?", key)

    def mail(self, key, order_id):
        self._execute("insert or ignore into letter values (?, ?)", key, order_id)
        if random.random() < 0.05:
            raise TimeoutError

    def charges(self):
        rows = self._execute("select order_id, key, amount from charge where approved")
        return [Charge(order_id, key, Amount(*json.loads(text))) for order_id, key, text in rows]

    def refused_keys(self):
        return {key for (key,) in self._execute("select key from refusal")}

    def mailed_orders(self):
        return [order_id for (order_id,) in self._execute("select order_id from letter")]

    def repeated_calls(self):
        return self._execute("select coalesce(sum(calls - 1), 0) from charge where calls > 1")[0][0]
