"""Gives sync and async stores one blocking interface, so that each test is written once."""

import asyncio
import inspect
import multiprocessing
import threading
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from tests.persistence.flows import Gateway, shop
from trax_sm.persistence import (
    AsyncDraftHandle,
    AsyncDrafts,
    Drafts,
    open_async_store,
    open_store,
    run_once,
    sweep_claims,
)
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.store import runner_of

TABLES = ["snapshot_draft", "effect_claim", "trax_history", "trax_job", "trax_machine", "trax_file"]


def execute(store, text, **parameters):
    """Run SQL behind the library's back, and give its rows."""

    def operation():
        return (yield Statement(text)(**parameters))

    return runner_of(store).run(operation())


class Blocking:
    """Wraps an async object so that its calls wait for their results."""

    def __init__(self, inner, wait):
        self._inner = inner
        self._wait = wait

    def __getattr__(self, name):
        def call(*args, **options):
            result = getattr(self._inner, name)(*args, **options)
            if isinstance(result, AsyncDrafts | AsyncDraftHandle):
                return Blocking(result, self._wait)
            return self._wait(result)

        return call


class Host(ExitStack):
    """An application on one database: `store` is sync or async, and `admin` is always sync."""

    def __init__(self, url, is_async=False):
        super().__init__()
        self.url = url
        self.is_async = is_async
        self.gateway = Gateway()
        self.passed = timedelta(0)
        self.admin = self.enter_context(open_store(url))
        if is_async:
            self._start_loop()
        self.store = self.open(url)

    def _start_loop(self):
        self.loop = asyncio.new_event_loop()
        thread = threading.Thread(target=self.loop.run_forever)
        thread.start()
        self.callback(self.loop.close)
        self.callback(thread.join)
        self.callback(self.loop.call_soon_threadsafe, self.loop.stop)
        self.callback(lambda: self.wait(self.loop.shutdown_default_executor()))

    def wait(self, result):
        if not inspect.iscoroutine(result):
            return result
        return asyncio.run_coroutine_threadsafe(result, self.loop).result(timeout=60)

    def open(self, url, **options):
        store = self.wait((open_async_store if self.is_async else open_store)(url, **options))
        self.callback(lambda: self.wait(store.close()))
        return store

    def drafts(self, *machines, store=None, effects=None, **options):
        arguments = (store or self.store, machines or [shop], effects or self.gateway.effects)
        options.setdefault("clock", lambda: datetime.now(UTC) + self.passed)
        if self.is_async:
            return Blocking(AsyncDrafts(*arguments, **options), self.wait)
        return Drafts(*arguments, **options)

    def cart(self, *machines, **options):
        machine = machines[0] if machines else shop
        return self.drafts(*machines, **options).at("ada", machine.id, "cart")

    def run_once(self, *args, **options):
        return self.wait(run_once(self.store, *args, **options))

    def sweep_claims(self):
        return self.wait(sweep_claims(self.store))

    def sql(self, text, **parameters):
        return execute(self.admin, text, **parameters)

    def rows(self):
        return self.sql("select * from snapshot_draft order by owner, machine, id")

    def everything(self):
        """All the text that the store holds."""
        return repr([self.sql(f"select * from {table}") for table in TABLES])

    def jobs(self):
        return [kind for (kind,) in self.sql("select kind from trax_job order by position")]

    def empty(self):
        for table in TABLES:
            self.sql(f"delete from {table}")

    def pass_time(self, duration):
        """Move the host's clock on, and the times that the database's clock set back."""
        self.passed += duration
        shift = {"by": duration.total_seconds()}
        self.sql("update snapshot_draft set updated_at = updated_at - :by {seconds}", **shift)
        self.sql(
            "update effect_claim set lease_until = lease_until - :by {seconds},"
            " created_at = created_at - :by {seconds}, settled_at = settled_at - :by {seconds}",
            **shift,
        )


def in_processes(count, work):
    """The results of `work(barrier)` in `count` forked processes. The barrier lines them up."""
    context = multiprocessing.get_context("fork")
    barrier, results = context.Barrier(count, timeout=60), context.Queue()

    def report():
        try:
            results.put(work(barrier))
        except Exception as error:
            results.put(f"raised {error!r}")

    processes = [context.Process(target=report) for _ in range(count)]
    for process in processes:
        process.start()
    try:
        return [results.get(timeout=60) for _ in processes]
    finally:
        for process in processes:
            process.join(10)
            process.kill()


def outcome(result):
    return "ok" if result.ok else result.code
