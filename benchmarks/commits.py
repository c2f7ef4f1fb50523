"""Commits and ticks of the lending example, with 10,000 records stored and with 1,000,000.

Run it as `python -m benchmarks.commits [RECORDS]`. Both databases call fsync.
"""

import resource
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial
from statistics import median
from typing import TypeVar

from benchmarks.results import Figure, Result
from benchmarks.sizes import scaled
from examples.lending.effects import open_books
from examples.lending.system import Application, Apply, Decide, Loan, Repayment, settled
from tests.support.postgres import ThrowawayPostgres, fresh_database
from trax_sm import today
from trax_sm.commits import Accepted, Act
from trax_sm.persistence import Store, open_store
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.store import runner_of

T = TypeVar("T")

FEW = scaled(10_000, 100)
ROUNDS = scaled(200)
MEMBERS = (0, 100, 1_000)
MANY_MEMBERS = (10_000, 30_000)
MOST_SLOWDOWN = 2
MOST_MEMORY_GROWTH = 1.1


class Lender:
    """A fifth of its records are applications, a fifth old loans, and the rest their repayments."""

    def __init__(self, store: Store, records: int) -> None:
        self.store, self.loans, self.waiting = store, records // 5, 0
        self.books = open_books(store, clock=lambda: datetime(2026, 3, 1, tzinfo=UTC))
        self.add_applications(0, self.loans, "approved")
        loan = f"{self.id('l', 'n')}, {self.id('a', 'n')}, 3, '2026-01-01', true"
        self.fill("loan (id, application, principal_cents, due, repaid)", loan, 0, self.loans)
        repayment = f"{self.id('r', 'n')}, {self.id('l', 'n / 3')}, 1"
        self.fill("repayment (id, loan, cents)", repayment, 0, 3 * self.loans)
        if store.dialect == "postgres":
            self.run("vacuum analyze")  # As its autovacuum would. Nothing does so for SQLite.

    def id(self, prefix: str, number: str) -> str:
        """SQL for an id that is scattered over the index, as real ones are."""
        scattered = f"cast(({number}) * 2654435761 % 4294967296 as text)"
        return f"substr({scattered}, 2) || '{prefix}' || ({number}) || '00000000000000'"

    def add_applications(self, first: int, count: int, status: str) -> None:
        columns = "id, key, applicant, name, email, amount_cents, submitted, status"
        values = f"{self.id('a', 'n')}, {self.id('k', 'n')}, 'a', 'A', 'a@example.com', 1000"
        self.fill(f"application ({columns})", f"{values}, '2026-01-01', '{status}'", first, count)

    def fill(self, into: str, values: str, first: int, count: int) -> None:
        numbers = f"select cast({first} as bigint) union all select n + 1 from numbers"
        self.run(
            f"with recursive numbers (n) as ({numbers} where n + 1 < {first + count}) "
            f"insert into lending_{into} select {values} from numbers"
        )

    def run(self, text: str) -> list[tuple[str, ...]]:
        return runner_of(self.store).database.execute(Statement(text)())

    def lend(self, round: int) -> dict[str, float]:
        """The seconds that each kind of commit takes."""
        seconds = {}

        def commit(label: str, act: Act) -> Accepted:
            seconds[label], result = timed(partial(self.books.commit, act))
            assert result.ok, result
            return result

        apply = Apply(key=f"{round}", applicant="a", name="A", email="a@", amount_cents=1000)
        [application] = commit("apply", apply).created
        decide = Decide(application=Application.ref(application.id), reviewer="b", approve=True)
        [loan] = commit("approve", decide).created
        old = f"cast({round * 7919 % self.loans} as bigint)"
        [(id,)] = self.run(f"select {self.id('l', old)}")
        self.run(  # It was repaid in full, and would take no more.
            "update lending_loan set principal_cents = principal_cents + 2, due = '2030-01-01'"
            f" where id = '{id}'"
        )
        commit("repay an old loan", Repayment(loan=Loan.ref(id), cents=1))
        commit("settle, with the letter", Repayment(loan=Loan.ref(loan.id), cents=1000))
        return seconds

    def tick(self, members: int) -> float:
        if members:
            self.add_applications(self.loans + self.waiting, members, "waiting")
        self.waiting += members
        seconds, report = timed(partial(self.books.tick, "daily"))
        assert (report.fired.total(), report.failed) == (members, 0), report
        return seconds


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def compare_sizes(small: Lender, large: Lender) -> bool:
    """The sizes take turns, to share any noise."""
    samples: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for round in range(ROUNDS):
        for side, lender in enumerate((small, large)):
            for label, seconds in lender.lend(round).items():
                samples[label][side].append(seconds)
    for members in MEMBERS * 3:
        for side, lender in enumerate((small, large)):
            samples[f"tick, {members:,} members"][side].append(lender.tick(members))
    medians = {label: (median(few), median(many)) for label, (few, many) in samples.items()}
    for label, (few, many) in medians.items():
        print(f"  {label:24} {few * 1000:8.2f} ms {many * 1000:8.2f} ms {many / few:5.2f}x")
    return all(many <= MOST_SLOWDOWN * few for few, many in medians.values())


def compare_ticks(lender: Lender) -> bool:
    each, peaks = [], []
    for members in MANY_MEMBERS:
        each.append(lender.tick(members) / members)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
        print(
            f"  tick, {members:,} members: {each[-1] * 1000:.2f} ms each, {peaks[-1]:.1f} MB peak"
        )
    return each[-1] <= MOST_SLOWDOWN * each[0] and peaks[-1] <= MOST_MEMORY_GROWTH * peaks[0]


def measure(kind: str, records: int) -> bool:
    """Prints the figures, and says whether they meet the targets."""
    print(f"{kind}, with {FEW:,} and {records:,} records")
    with two_databases(kind) as stores:
        small, large = map(Lender, stores, (FEW, records))
        met = [compare_sizes(small, large), compare_ticks(large)]
        late = large.books.find(Loan, lambda loan: loan.due < today() and not settled(loan))
        seconds, found = timed(lambda: list(late))
        assert not found
    print(f"  ruling out {large.loans:,} old loans by their sums, not by a flag: {seconds:.1f} s")
    print(f"  targets {'met' if all(met) else 'missed'}", flush=True)
    return all(met)


@contextmanager
def two_databases(kind: str) -> Iterator[list[Store]]:
    with ExitStack() as stack:
        if kind == "postgres":
            server = stack.enter_context(ThrowawayPostgres(durable=True))
            urls = [stack.enter_context(fresh_database(server.url)) for _ in range(2)]
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            urls = [f"sqlite:///{folder}/{name}.db" for name in ("small", "large")]
        yield [stack.enter_context(open_store(url)) for url in urls]


def throughput() -> Iterator[Result]:
    """For the table of all benchmarks."""
    with two_databases("postgres") as (store, _):
        lender = Lender(store, FEW)
        seconds = [each for round in range(ROUNDS) for each in lender.lend(round).values()]
    label = "Commits a second, lending example, one process, Postgres"
    yield Figure(label, f"{len(seconds) / sum(seconds):,.0f}")


def main(records: int = 1_000_000) -> int:
    met = []
    for kind in ("sqlite", "postgres"):
        with ProcessPoolExecutor(1) as process:  # So that each has a peak of memory of its own.
            met.append(process.submit(measure, kind, records).result())
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
