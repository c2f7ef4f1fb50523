"""`on_enter` and `after_enter`."""

import asyncio
import inspect
import sqlite3
from contextlib import closing, suppress
from datetime import timedelta
from uuid import UUID

import psycopg
import pytest

from tests.persistence import releases
from tests.persistence.flows import Add, Paid, Review, in_review, left_pending, paid, shop, time_out
from tests.persistence.harness import Host
from trax_sm import DefinitionError, State
from trax_sm.persistence import Declined, dismiss_job, list_jobs, resolve_effect


class Books:
    """A hook that writes a row of the host's, and then does the next thing in `troubles`."""

    def __init__(self, host):
        self.host, self.entries, self.troubles = host, [], []
        host.sql("drop table if exists sale")
        host.sql("create table sale (owner text)")
        self.record = self._record_async if host.is_async else self._record

    def _write(self, entry):
        self.entries.append(entry)
        yield entry.connection.execute(f"insert into sale values ('{entry.owner}')")
        if self.troubles:
            yield self.troubles.pop(0)(entry)

    def _record(self, entry):
        list(self._write(entry))

    async def _record_async(self, entry):
        for result in self._write(entry):
            if inspect.isawaitable(result):
                await result

    @property
    def count(self):
        return len(self.host.sql("select * from sale"))


@pytest.fixture
def books(host):
    return Books(host)


def refuse(entry):
    raise Declined("Applications have closed.")


def cancel(entry):
    raise asyncio.CancelledError


def test_a_hook_runs_in_the_step_that_changes_the_state(host, books):
    cart = host.drafts(on_enter={Review: books.record}).at("ada", "shop", "cart", actor="bo")
    review = in_review(cart)
    cart.advance(Add(sku="pen", cents=1))
    [entry] = books.entries
    assert (entry.owner, entry.id, entry.actor) == ("ada", "cart", "bo")
    assert (entry.snapshot, entry.state.total_cents) == (review.snapshot, 1000)
    assert (books.count, host.jobs()) == (1, [])


@pytest.mark.parametrize(
    ("trouble", "code"),
    [
        (refuse, "declined"),
        (time_out, "internal-error"),
        (cancel, "internal-error"),
        (lambda entry: entry.connection.execute("select * from missing"), "internal-error"),
        (lambda entry: entry.connection.commit(), "internal-error"),
    ],
    ids=["declines", "raises", "is cancelled", "has bad SQL", "commits"],
)
def test_if_the_hook_fails_neither_lands(host, books, trouble, code):
    cart = host.cart(on_enter={Review: books.record}, after_enter={Review: print})
    before, books.troubles = cart.start(), [trouble]
    refused = cart.advance("Next", request_id="r")
    assert (refused.code, "secret" in refused.message) == (code, False)
    assert (cart.load(), cart.history(), books.count, host.jobs()) == (before, [], 0, [])
    if code == "declined":
        assert (refused.message, refused.current) == ("Applications have closed.", before)
    assert (cart.advance("Next", request_id="r").snapshot.state, books.count) == ("Review", 1)


def test_a_hook_may_return_its_decline(host):
    async def decline(entry):
        return Declined("No.")

    cart = host.cart(on_enter={Review: decline if host.is_async else lambda _: Declined("No.")})
    before = cart.start()
    assert (cart.advance("Next").message, cart.load()) == ("No.", before)


def test_a_deferred_constraint_that_a_hook_breaks_is_no_outage(host, books):
    host.sql("drop table sale")
    host.sql("create table if not exists buyer (name text primary key)")
    host.sql("create table sale (owner text references buyer deferrable initially deferred)")
    cart = host.cart(on_enter={Review: books.record})
    before = cart.start()
    assert (cart.advance("Next").code, cart.load(), books.count) == ("internal-error", before, 0)


def test_the_store_outlives_a_hook_that_closes_its_connection(sync_host):
    cart = sync_host.cart(on_enter={Review: lambda entry: entry.connection.close()})
    before = cart.start()
    assert (cart.advance("Next").ok, cart.load()) == (False, before)


def test_a_hook_that_hides_a_failed_statement_does_not_pass_for_a_success(postgres_url):
    def careless(entry):
        with suppress(psycopg.Error):
            entry.connection.execute("select * from missing")

    with Host(postgres_url) as host:
        cart = host.cart(on_enter={Review: careless})
        before = cart.start()
        assert (cart.advance("Next").code, cart.load()) == ("internal-error", before)


def test_a_hook_joins_the_hosts_transaction(sync_host):
    host, books = sync_host, Books(sync_host)
    host.cart().start()
    path = host.url.removeprefix("sqlite:///")
    with closing(
        psycopg.connect(path) if path == host.url else sqlite3.connect(path)
    ) as connection:
        cart = (
            host.drafts(on_enter={Review: books.record}).using(connection).at("ada", "shop", "cart")
        )
        books.troubles = [refuse]
        assert cart.advance("Next").code == "declined"
        for end in (connection.rollback, connection.commit):
            assert cart.advance("Next").ok
            end()
    assert (books.count, host.cart().load().snapshot.state) == (1, "Review")


@pytest.mark.parametrize("trouble", [refuse, time_out])
def test_an_outcome_lands_though_its_hook_fails_and_a_job_retries_the_hook(host, books, trouble):
    drafts, books.troubles = host.drafts(on_enter={Paid: books.record}), [trouble] * 2
    paid(drafts.at("ada", "shop", "cart"))
    assert (books.count, host.jobs()) == (0, ["on_enter"])
    host.cart().discard()
    assert (drafts.recover().failed, books.count) == (1, 0)
    assert [drafts.recover().hooks, drafts.recover().hooks, books.count] == [1, 0, 1]
    assert len({(entry.key, entry.actor, entry.state.receipt) for entry in books.entries}) == 1


def test_a_hook_that_fails_only_at_the_commit_is_listed_and_holds_up_no_other_job(postgres_url):
    def record(entry):
        entry.connection.execute("insert into sale values (%s)", [entry.owner])

    with Host(postgres_url) as host:
        host.sql("create table person (name text primary key)")
        host.sql("create table sale (owner text references person deferrable initially deferred)")
        letters = []
        drafts = host.drafts(on_enter={Paid: record})
        paid(drafts.at("ada", "shop", "cart"))
        drafts = host.drafts(on_enter={Paid: record}, after_enter={Review: letters.append})
        in_review(drafts.at("bo", "shop", "cart"))
        recovery = drafts.recover()
        assert (recovery.failed, len(letters)) == (1, 1)
        [job] = list_jobs(host.admin)
        assert (job.status, "ForeignKeyViolation" in job.reason) == ("failing", True)
        host.sql("insert into person values ('ada')")
        assert (drafts.recover().hooks, host.sql("select * from sale")) == (1, [("ada",)])


def test_a_process_that_lacks_the_hooks_queues_them(host, books):
    letters = []
    drafts = host.drafts(on_enter={Paid: books.record}, after_enter={Paid: letters.append})
    cart = drafts.at("ada", "shop", "cart")
    host.gateway.after.append(time_out)
    cart.send("Pay", token=in_review(cart).token)
    recovery = host.drafts().recover()
    assert (recovery.completed, recovery.failed) == (1, 2)
    assert {job.reason for job in list_jobs(host.admin)} == {
        f"These drafts have no {kind} for Paid." for kind in ("on_enter", "after_enter")
    }
    assert (drafts.recover().hooks, books.count, len(letters), host.jobs()) == (2, 1, 1, [])


def test_an_operators_result_reaches_even_a_hook_that_is_newer_than_the_claim(host, books):
    assert resolve_effect(host.admin, left_pending(host), {"receipt": "by hand"}) is None
    recovery = host.drafts(on_enter={Paid: books.record}).recover()
    assert (recovery.hooks, recovery.failed, books.count, host.jobs()) == (1, 0, 1, [])


@pytest.mark.parametrize("firer", ["has the hook", "has a failing hook", "lacks the hook"])
def test_a_timers_hook_runs_once(host, books, firer):
    machine = releases.release(1)
    drafts = host.drafts(machine, on_enter={releases.Cart: books.record})
    cart = drafts.at("ada", "shop", "cart")
    cart.start()
    cart.advance("Next")
    host.pass_time(releases.HOLD)
    books.troubles = [refuse] if "failing" in firer else []
    assert (host.cart(machine) if "lacks" in firer else cart).load().snapshot.state == "Cart"
    assert books.count == (firer == "has the hook")
    drafts.recover()
    assert (books.count, books.entries[-1].actor, host.jobs()) == (1, None, [])


def test_after_enter_is_retried_under_one_key_for_as_long_as_it_takes(host):
    entries = []

    def mail(entry):
        entries.append(entry)
        return time_out(entry) if len(entries) < 3 else object()

    async def mail_async(entry):
        return mail(entry)

    drafts = host.drafts(after_enter={Paid: mail_async if host.is_async else mail})
    paid(drafts.at("ada", "shop", "cart"))
    assert entries == []
    for _ in range(4):
        drafts.recover(early=False)
        host.pass_time(timedelta(days=2))
    [key] = {entry.key for entry in entries}
    assert (len(entries), str(UUID(key)), entries[0].connection, host.jobs()) == (3, key, None, [])


def test_after_enter_ends_if_it_declines_or_is_dismissed(host):
    drafts = host.drafts(after_enter={Review: refuse, Paid: time_out})
    paid(drafts.at("ada", "shop", "cart"))
    drafts.recover()
    [job] = list_jobs(host.admin)
    assert (job.name, job.status, job.reason) == (
        "Paid",
        "failing",
        "The handler raised TimeoutError.",
    )
    assert [dismiss_job(host.admin, job.id), dismiss_job(host.admin, job.id)] == [True, False]
    assert (list_jobs(host.admin), "closed" in host.everything()) == ([], False)


def test_a_hook_belongs_to_its_class_and_a_name_serves_every_machine(sync_host):
    class Other(State, name="Review"): ...

    with pytest.raises(DefinitionError, match="no state of a machine"):
        sync_host.drafts(on_enter={Other: print})
    entries = []
    in_review(sync_host.cart(shop, on_enter={"Review": entries.append}))
    assert len(entries) == 1


def test_a_hook_that_could_not_run_is_refused_at_once(host):
    async def awaited(entry): ...

    with pytest.raises(DefinitionError, match="must take one argument, its Entry"):
        host.drafts(after_enter={Paid: lambda: None})
    if not host.is_async:
        with pytest.raises(DefinitionError, match="Use AsyncDrafts"):
            host.drafts(on_enter={Paid: awaited})
    elif host.url.startswith("postgres"):
        with pytest.raises(DefinitionError, match="Make it async"):
            host.drafts(on_enter={Paid: print})
    else:
        entries = []
        paid(host.cart(on_enter={Paid: entries.append}))
        assert len(entries) == 1
