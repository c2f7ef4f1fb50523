"""Runs the business day by day, through killed workers, outages and a migration, and audits it.

python -m examples.subscriptions.simulation [--customers 10000] [--days 730] [--url URL]
"""

import argparse
import random
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from examples.subscriptions import system
from examples.subscriptions.audit import differences
from examples.subscriptions.billing import Cancel, Invoice, Subscribe, Subscription
from examples.subscriptions.customers import Customer, bills_of, customers, is_down
from examples.subscriptions.history import v1
from examples.subscriptions.provider import Provider
from examples.subscriptions.workers import Clock, Workers
from trax_sm.commits import Act, Books, System
from trax_sm.persistence import Store, list_jobs, open_store

FIRST_DAY = date(2026, 1, 1)
KILL_EVERY = 10  # Days.


class Simulation:
    """Customers come and go by day, and the workers bill them by night."""

    def __init__(self, store: Store, url: str, ledger: Path, people: Sequence[Customer]) -> None:
        self._store, self._url, self._ledger = store, url, ledger
        self._clock, self._chance = Clock(), random.Random(0)
        self._joining, self._cancelling = defaultdict(list), defaultdict(list)
        for customer in people:
            self._joining[customer.joins].append(customer)
            self._cancelling[customer.cancels].append(customer)
        self._night_took = 0.0
        self.kills = 0  # Counts only those that came while there was work to do.
        self._set_clock(FIRST_DAY, hour=0)

    def run(self, release: System, days: Sequence[date]) -> Books:
        """Deploys the release, and runs it for these days."""
        books = release.open(self._store, self._clock)
        workers = Workers(release, self._url, self._ledger, self._clock)
        try:
            for day in days:
                self._night(day, workers)
                self._day(day, books)
        finally:
            workers.kill()
        return books

    def _night(self, day: date, workers: Workers) -> None:
        """The workers see that it is past three, catch up on any missed ticks, and bill."""
        if is_down(day):
            workers.kill()
            return
        self._set_clock(day, hour=4)
        workers.start()
        started = time.monotonic()
        is_catching_up = is_down(day - timedelta(1))
        if is_fatal := is_catching_up or day.toordinal() % KILL_EVERY == 0:
            time.sleep(self._chance.uniform(0, self._night_took))
            self.kills += self._has_work()
            workers.kill()
            workers.start()
        while self._has_work():
            workers.require_alive()
            time.sleep(0.05)
        if not is_fatal:
            self._night_took = time.monotonic() - started

    def _has_work(self) -> bool:
        """Whether billing is unfinished. When it is done, the only job is the next night's tick."""
        tick, *others = list_jobs(self._store, limit=2)
        return bool(others or not tick.due_at or tick.due_at < self._clock() + timedelta(hours=12))

    def _day(self, day: date, books: Books) -> None:
        self._set_clock(day, hour=12)
        for customer in self._joining[day]:
            _commit(books, Subscribe(customer=customer.name, monthly_pence=customer.monthly_pence))
        for customer in self._cancelling[day]:
            _cancel(books, customer.name)

    def _set_clock(self, day: date, hour: int) -> None:
        self._clock.set(datetime(day.year, day.month, day.day, hour, tzinfo=UTC))


def _cancel(books: Books, customer: str) -> None:
    for live in books.find(Subscription, lambda each: each.customer == customer and each.is_live):
        _commit(books, Cancel(subscription=live))


def _commit(books: Books, act: Act) -> None:
    if not (result := books.commit(act)).ok:
        raise RuntimeError(f"{act!r} was refused: {result.message}")


def simulate(url: str, ledger: Path, count: int, days: int) -> list[str]:
    """Runs on an empty database, prints the totals, and returns whatever does not balance."""
    calendar = [FIRST_DAY + timedelta(number) for number in range(days)]
    people = customers(count, FIRST_DAY, days)
    Provider(ledger).close()  # So that two workers do not both make the file.
    with open_store(url) as store:
        simulation = Simulation(store, url, ledger, people)
        simulation.run(v1.subscriptions, calendar[: days // 2])
        books = simulation.run(system.subscriptions, calendar[days // 2 :])

        print(f"{count:,} customers over {days} days.")
        print(f"The workers were down for {sum(map(is_down, calendar))} nights.")
        print(f"They were killed at work {simulation.kills} times.")
        for status in ("paid", "open", "written off"):
            _print_total(books, status)
        bills = [bill for customer in people for bill in bills_of(customer, calendar[-1])]
        with closing(Provider(ledger)) as provider:
            return list(differences(books, bills, provider.takings()))


def _print_total(books: Books, status: str) -> None:
    count = books.count(Invoice, lambda each: each.status == status)
    pence = books.sum(Invoice, lambda each: each.pence, lambda each: each.status == status)
    print(f"{count:>9,} invoices {status:<12} £{pence / 100:>13,.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description="Simulate a subscription business, and audit it.")
    parser.add_argument("--customers", type=int, default=10_000)
    parser.add_argument("--days", type=int, default=730)
    parser.add_argument("--url", help="An empty database. By default, a temporary SQLite file.")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        url = options.url or f"sqlite:///{folder}/books.db"
        wrong = simulate(url, Path(folder, "provider.db"), options.customers, options.days)
    print(*wrong[:20] or ["The books balance."], sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
