"""A stand-in for a payment provider. Its ledger is a separate file, which outlives any worker."""

import sqlite3
from pathlib import Path

from examples.subscriptions.billing import Charge, Charged
from examples.subscriptions.customers import is_declined
from trax_sm.commits import RecordCall


class Provider:
    def __init__(self, ledger: Path) -> None:
        self._ledger = sqlite3.connect(ledger, timeout=60, isolation_level=None)
        self._ledger.executescript(
            "pragma journal_mode = wal; pragma synchronous = normal;"
            "create table if not exists taken (key text primary key, customer text, pence integer)"
        )

    def charge(self, call: RecordCall[Charge]) -> Charged:
        """The handler of `Charge`. Like a real provider, it takes money once for each key."""
        charge = call.record
        if is_declined(charge.customer, charge.period, charge.attempt):
            return Charged(charge=charge, receipt=None)
        taking = (call.key, charge.customer, charge.pence)
        self._ledger.execute("insert or ignore into taken values (?, ?, ?)", taking)
        return Charged(charge=charge, receipt=call.key)

    def takings(self) -> dict[str, tuple[str, int]]:
        """The customer and the pence of each receipt."""
        rows = self._ledger.execute("select key, customer, pence from taken")
        return {key: (customer, pence) for key, customer, pence in rows}

    def close(self) -> None:
        self._ledger.close()
