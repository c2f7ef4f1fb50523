"""Drafts on Django's connection share its transactions."""

import sqlite3
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.db import IntegrityError, connection, transaction
from django.test import TestCase as DjangoTestCase

from tests.commits.harness import created
from tests.commits.test_hosts import Booking, Show, theatre
from tests.hosts.club import clubs, record, started, stored
from tests.support import django_site
from trax_sm.django import django_store
from trax_sm.persistence import Declined, erase_owner, list_effects, open_store, run_once
from trax_sm.persistence.database import transactions
from trax_sm.persistence.store import runner_of


def in_thread(work):
    def and_close():
        try:
            return work()
        finally:
            connection.close()

    threads = ThreadPoolExecutor(1)
    running = threads.submit(and_close)
    threads.shutdown(wait=False)
    return running


def test_a_step_and_the_sites_row_commit_together(db):
    draft = started(clubs())
    assert draft.advance("Found").ok
    assert in_thread(lambda: stored(draft)).result() == ("Founded", ["Chess"])


def decline(entry):
    record(entry)
    raise Declined("No.")


def write_twice(entry):
    record(entry)
    record(entry)


def hide_a_failed_write(entry):
    with suppress(IntegrityError):
        write_twice(entry)


def commit_half(entry):
    record(entry)
    entry.connection.commit()


def break_a_deferred_key(entry):
    record(entry)
    User.groups.through.objects.create(user_id=404, group_id=404)


@pytest.mark.parametrize(
    ("hook", "code"),
    [
        (decline, "declined"),
        (write_twice, "internal-error"),
        (hide_a_failed_write, "internal-error"),
        (commit_half, "internal-error"),
        (break_a_deferred_key, "internal-error"),
    ],
)
def test_a_hook_that_fails_leaves_neither(db, hook, code):
    draft = started(clubs(hook))
    assert draft.advance("Found").code == code
    assert stored(draft) == ("Naming", [])


def test_a_hook_may_use_the_orms_own_transactions(db):
    committed = []

    def hook(entry):
        record(entry)
        with suppress(IntegrityError), transaction.atomic():
            record(entry)
        assert Group.objects.select_for_update().get()
        transaction.on_commit(lambda: committed.append(connection.in_atomic_block))

    draft = started(clubs(hook))
    assert draft.advance("Found").ok
    assert (stored(draft), committed) == (("Founded", ["Chess"]), [False])


def test_a_hook_commits_an_act_with_its_step_or_not_at_all(database_url):
    def book(entry):
        result = books.using(entry.connection).commit(Booking(show=show))
        if not result.ok:
            raise Declined(result.message)
        record(entry)

    with django_site.database(database_url), open_store(database_url) as store:
        call_command("migrate", verbosity=0)
        books = theatre.open(store, effects={Booking: lambda call: None})
        show = created(books.commit(Show(seats=1)), Show)
        first, second = (started(clubs(book), id=id) for id in "ab")
        with transaction.atomic():
            assert first.advance("Found").ok
            transaction.set_rollback(True)
        assert (stored(first), books.count(Booking)) == (("Naming", []), 0)
        assert first.advance("Found").ok
        assert second.advance("Found").message == "It is sold out."
        assert (stored(first), books.count(Booking)) == (("Founded", ["Chess"]), 1)


def test_a_step_is_rolled_back_with_the_sites_block(db):
    draft = started(clubs())
    with transaction.atomic():
        assert draft.advance("Found").ok
        assert stored(draft) == ("Founded", ["Chess"])
        transaction.set_rollback(True)
    assert stored(draft) == ("Naming", [])


def test_a_refused_step_leaves_the_sites_block_usable(db):
    draft = started(clubs(write_twice))
    with transaction.atomic():
        Group.objects.create(name="Go")
        assert not draft.advance("Found").ok
    assert stored(draft) == ("Naming", ["Go"])


def test_no_effect_runs_in_the_sites_block(db):
    calls = []
    drafts = clubs(charge=calls.append)
    draft = started(drafts)
    with transaction.atomic():
        refusals = [
            draft.send("Pay", token=draft.load().token),
            drafts.recover(),
            run_once(django_store(), "intent", calls.append),
        ]
    assert ([each.code for each in refusals], calls) == (["effect-bound"] * 3, [])


def test_a_test_case_may_send_and_leaves_nothing(db):
    draft = clubs().at("one", "club", "a")

    class Paying(DjangoTestCase):
        def runTest(self):  # noqa: N802
            token = draft.start().token
            with transaction.atomic():
                assert draft.send("Pay", token=token).code == "effect-bound"
            assert draft.send("Pay", token=token).ok
            assert stored(draft) == ("Paid", ["Chess"])

    result = unittest.TestSuite([Paying()]).run(unittest.TestResult())
    assert (result.testsRun, result.errors, result.failures) == (1, [], [])
    assert draft.load().code == "not-found"


def test_a_slow_effect_keeps_its_lease(db):
    def charge(call):
        time.sleep(0.9)
        with open_store(db) as other:
            seen.extend(effect.status for effect in list_effects(other))
        return {}

    seen = []
    draft = started(clubs(charge=charge, lease=timedelta(seconds=0.6)))
    assert draft.send("Pay", token=draft.load().token).ok
    assert seen == ["running"]


def test_threads_that_submit_at_once_record_one_row(db):
    draft, barrier = started(clubs()), threading.Barrier(4)

    def submit():
        barrier.wait()
        return getattr(draft.advance("Found"), "code", "ok")

    codes = sorted(each.result() for each in [in_thread(submit) for _ in range(4)])
    assert (codes, stored(draft)) == ([*["no-transition"] * 3, "ok"], ("Founded", ["Chess"]))


@pytest.mark.parametrize("url", ["sqlite:///{}/missing/site.db", "postgresql:///site?host={}"])
def test_a_database_that_cannot_be_reached_is_unavailable(url, tmp_path):
    with django_site.database(url.format(tmp_path)):
        draft = clubs().at("one", "club", "a")
        assert [draft.load().code, draft.send("Pay", token="t").code] == ["unavailable"] * 2


def test_an_owner_is_erased_inside_the_sites_block(db):
    draft = started(clubs())
    draft.advance("Rename", {"name": "A secret society"})
    with transaction.atomic():
        assert erase_owner(django_store(), "one").drafts == 1
    assert draft.load().code == "not-found"
    if db.startswith("sqlite"):
        assert b"secret society" not in Path(db.removeprefix("sqlite:///")).read_bytes()


def test_a_transaction_takes_sqlites_write_lock_before_it_reads(tmp_path):
    def write_from_elsewhere():
        yield from ()
        with closing(sqlite3.connect(tmp_path / "site.db", timeout=0)) as other:
            other.execute("begin immediate")

    with django_site.database(f"sqlite:///{tmp_path / 'site.db'}"):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            runner_of(django_store()).run(transactions.transaction(write_from_elsewhere))
        assert connection.transaction_mode is None
