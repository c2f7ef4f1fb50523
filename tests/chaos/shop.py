"""The application under test, as one process of one release runs it."""

import random
import time
from datetime import timedelta
from functools import cache

from tests.chaos.provider import Amount, Provider
from tests.persistence.releases import Paid, amount_asked, fee_of, release
from trax_sm.persistence import Drafts, StoreError, open_store
from trax_sm.persistence.effects import calls

HOLD = timedelta(seconds=2)
LAST_VERSION = 5
SALES_TABLE = "create table sale (order_id text, key text, mills bigint, currency text, fee bigint)"

# Faults to plant, each of which the audit must notice.
SABOTAGES = ["unstable-key", "unchecked-retry"]

_TROUBLES = {1: "silent provider", 2: "late webhook", 3: "prompt webhook", 4: "wanders off"}


@cache
def machine_of(version):
    return release(version, HOLD)


def trouble_of(order_id):
    """One order in fifteen has each trouble. The first two keep it pending across a deploy."""
    return _TROUBLES.get(int(order_id) % 15)


class Shop:
    def __init__(self, url, ledger, journal, version, sabotage=None):
        if sabotage == "unchecked-retry":
            calls.only_gains_none = lambda old, new: True
        self.version, self.machine = version, machine_of(version)
        self.provider, self.journal, self._sabotage = Provider(ledger), journal, sabotage
        self.store = _open_when_up(url)
        self.drafts = Drafts(
            self.store,
            [self.machine],
            {"charge": self._charge},
            on_enter={Paid: self._record_sale},
            after_enter={Paid: lambda entry: self.provider.mail(entry.key, entry.id)},
            lease=timedelta(seconds=1),
        )

    def _charge(self, call):
        key = f"{call.key}-{call.attempt}" if self._sabotage == "unstable-key" else call.key
        claimed_at, trouble = call.snapshot.version, trouble_of(call.id)
        if claimed_at < self.version:
            self.journal.add("retried", call.key)
        amount = Amount(*amount_asked(call, self.version), fee_of(claimed_at))
        silent = trouble == "silent provider" and self.version < LAST_VERSION
        webhooks = {"prompt webhook": claimed_at, "late webhook": min(claimed_at + 1, LAST_VERSION)}
        webhook = webhooks.get(trouble) if key == call.key else None
        return self.provider.charge(
            key, call.id, amount, self.version, silent=silent, webhook=webhook
        )

    def _record_sale(self, entry):
        sale = entry.id, entry.state.receipt, *amount_asked(entry, self.version), entry.state.fee
        entry.connection.execute("insert into sale values (%s, %s, %s, %s, %s)", sale)
        if random.random() < 0.05:
            raise TimeoutError


def _open_when_up(url):
    while True:
        try:
            return open_store(url)
        except StoreError:
            time.sleep(0.05)
