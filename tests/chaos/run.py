"""Runs orders through real processes and a real Postgres, while killing both and deploying."""

import logging
import multiprocessing
import random
import signal
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import psycopg

from tests.chaos.audit import Evidence, audit
from tests.chaos.journal import Journal
from tests.chaos.provider import Amount, Charge, Provider
from tests.chaos.roles import go_shopping, run_the_back_office, work_the_queue
from tests.chaos.shop import LAST_VERSION, SALES_TABLE, Shop, machine_of
from tests.support.postgres import ThrowawayPostgres
from trax_sm import Snapshot
from trax_sm.persistence import draft_history, migrate_database

SHARDS = 3
PATIENCE = 120  # Seconds without one more order paid or job done.


def run(orders, kills, restarts, *, sabotage=None, seed=0):
    """What was done, and the count of each kind of violation."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(ThrowawayPostgres(durable=True))
        migrate_database(server.url)
        _execute(server, SALES_TABLE)
        ledger, journal = folder / "ledger.db", Journal(folder / "journal")
        Provider(ledger).close()  # A SQLite connection must not cross a fork.
        open_shop = partial(Shop, server.url, ledger, journal, sabotage=sabotage)
        ids = [f"{number:06}" for number in range(orders)]

        with closing(Fleet(ids, open_shop, seed)) as fleet:
            done = _supervise(fleet, server, journal, orders, _faults(orders, kills, restarts))
        shop = open_shop(LAST_VERSION, sabotage=None)
        stack.enter_context(shop.store)
        stack.enter_context(closing(shop.provider))
        evidence = _gather(ids, shop, server)
        return {**done, **_reached(shop, evidence)}, audit(evidence)


class Fleet:
    """Two halves with the same roles, so two shoppers race through each order, like two devices.

    A deploy replaces one half before the other, so they then race from different releases.
    """

    def __init__(self, order_ids, open_shop, seed):
        half = [partial(go_shopping, order_ids[shard::SHARDS]) for shard in range(SHARDS)]
        half.append(work_the_queue)
        self._roles, self._half = [*half, *half, run_the_back_office], len(half)
        self._open_shop, self._random, self._version = open_shop, random.Random(seed), 1
        for version in range(1, LAST_VERSION + 1):
            machine_of(version)  # Built once, before the forks.
        self._processes = [self._spawn(role) for role in self._roles]

    def _spawn(self, role):
        def play():
            logging.disable()
            role(self._open_shop(self._version))

        process = multiprocessing.get_context("fork").Process(target=play)
        process.start()
        return process

    def _replace(self, positions):
        for at in positions:
            self._processes[at].kill()
            self._processes[at].join()
            self.check(expected=-signal.SIGKILL)
            self._processes[at] = self._spawn(self._roles[at])

    def check(self, expected=None):
        if any(process.exitcode not in (None, expected) for process in self._processes):
            raise RuntimeError("A process failed by itself; its traceback is above.")

    def kill_one(self):
        self._replace([self._random.randrange(len(self._roles))])

    def begin_deploy(self):
        self._version += 1
        self._replace(range(self._half))

    def finish_deploy(self):
        self._replace(range(self._half, len(self._roles)))

    def close(self):
        for process in self._processes:
            process.kill()
            process.join()


def _faults(orders, kills, restarts):
    """Each fault, after the number of paid orders that sets it off.

    They are spread over the orders, not over time, so that every one meets a busy system.
    """
    faults = [(0.9 * orders * (n + 1) / kills, "kills") for n in range(kills)]
    faults += [(0.8 * orders * (n + 1) / restarts, "restarts") for n in range(restarts)]
    for n in range(1, LAST_VERSION):
        faults += [(0.18 * orders * n, "deploys begun"), (0.18 * orders * (n + 0.2), "deploys")]
    return sorted(faults)


def _supervise(fleet, server, journal, orders, faults):
    """Set off the faults, until every order is paid and the queue is empty, or nothing moves."""

    def restart():
        server.crash()
        server.start()

    actions = {
        "kills": fleet.kill_one,
        "restarts": restart,
        "deploys begun": fleet.begin_deploy,
        "deploys": fleet.finish_deploy,
    }
    done, progress, moved_at = Counter(), None, time.monotonic()
    while progress != (orders, 0) and time.monotonic() - moved_at < PATIENCE:
        time.sleep(0.05)
        fleet.check()
        paid = len(journal.subjects("paid"))
        while faults and faults[0][0] <= paid:
            _, fault = faults.pop(0)
            actions[fault]()
            done[fault] += 1
        if (latest := (paid, _jobs_left(server) if paid == orders else None)) != progress:
            progress, moved_at = latest, time.monotonic()
    return {"orders": paid, **{name: done[name] for name in ("kills", "restarts", "deploys")}}


def _gather(ids, shop, server):
    jobs_left = _jobs_left(server)  # First, since reading a draft fires its timers.
    sales = _execute(server, "select order_id, key, mills, currency, fee from sale")
    return Evidence(
        order_ids=ids,
        snapshots=_snapshots(shop, server),
        histories={id: draft_history(shop.store, "shopper", "shop", id) for id in ids},
        sales=[Charge(order_id, key, Amount(*amount)) for order_id, key, *amount in sales],
        jobs_left=jobs_left,
        charges=shop.provider.charges(),
        refused_keys=shop.provider.refused_keys(),
        letters=shop.provider.mailed_orders(),
        told_lines=shop.journal.entries("line"),
        told_receipts=shop.journal.entries("paid"),
    )


def _snapshots(shop, server):
    """An order that is stuck in a payment may be refused by a load, so its row is read instead."""
    page = shop.drafts.list("shopper", "shop")
    stuck = "select id, machine, version, state, context from snapshot_draft where pending notnull"
    return {draft.id: draft.snapshot for draft in page} | {
        id: Snapshot(*row) for id, *row in _execute(server, stuck) if id in page.unreadable
    }


def _reached(shop, evidence):
    """How often the run met each hard case."""
    steps = [step for history in evidence.histories.values() for step in history]
    return {
        "calls repeated under a key": shop.provider.repeated_calls(),
        "claims retried by a later release": len(shop.journal.subjects("retried")),
        "claims left to an operator": len(shop.journal.subjects("resolved")),
        "webhooks": len(shop.journal.subjects("webhook")),
        "timers fired": sum(step.trigger == "Lapse" for step in steps),
    }


def _jobs_left(server):
    return _execute(server, "select count(*) from trax_job")[0][0]


def _execute(server, text):
    with psycopg.connect(server.url) as connection:
        cursor = connection.execute(text)
        return cursor.fetchall() if cursor.description else None
