"""The queue's back-off, its listing, and its worker's lanes."""

import asyncio
import threading
from datetime import timedelta
from functools import partial

import psycopg
import pytest

from tests.persistence.flows import Paid, in_review, left_pending, paid, time_out
from tests.persistence.harness import Host
from trax_sm.persistence import dismiss_job, list_jobs, resolve_effect
from trax_sm.persistence.jobs.worker import work


def test_a_failing_effect_waits_twice_as_long_each_time(host):
    left_pending(host)
    host.gateway.before += [time_out] * 9
    tried_at = []
    for second in range(0, 80, 5):
        if host.drafts().recover(early=False).failed:
            tried_at.append(second)
        host.pass_time(timedelta(seconds=5))
        host.sql("update effect_claim set created_at = {now}")
    assert tried_at[:5] == [0, 5, 10, 20, 40]
    assert host.drafts().recover().failed == 1


def test_the_job_of_a_runner_that_died_comes_due_when_its_lease_lapses(sync_host):
    def die(call):
        raise KeyboardInterrupt

    host, cart = sync_host, sync_host.cart()
    host.gateway.after += [die, die]
    with pytest.raises(KeyboardInterrupt):
        cart.send("Pay", token=in_review(cart).token)
    host.pass_time(timedelta(seconds=45))
    with pytest.raises(KeyboardInterrupt):
        host.drafts().recover(early=False)
    assert [job.status for job in list_jobs(host.admin)] == ["running"]
    assert host.drafts().recover(early=False).completed == 0
    host.pass_time(timedelta(seconds=45))
    assert host.drafts().recover(early=False).completed == 1
    assert (host.gateway.amounts, host.jobs()) == ([1000], [])


def test_one_list_has_everything_with_the_most_urgent_first(sync_host):
    host = sync_host
    stuck = left_pending(host, "stuck")
    host.pass_time(timedelta(days=1))
    assert [host.drafts().recover().failed, host.drafts().recover().failed] == [1, 0]
    paid(host.cart(after_enter={Paid: print}))
    failing = left_pending(host, "failing")
    host.run_once("letter", time_out)
    assert [(job.status, job.kind, job.subject) for job in list_jobs(host.admin)] == [
        ("stuck", "effect", "stuck"),
        ("failing", "effect", "failing"),
        ("failing", "run_once", None),
        ("waiting", "after_enter", "cart"),
    ]
    assert [job.id for job in list_jobs(host.admin, limit=1)] == [stuck]
    with pytest.raises(ValueError, match="limit"):
        list_jobs(host.admin, limit=0)
    assert not dismiss_job(host.admin, stuck)
    resolve_effect(host.admin, stuck, {"receipt": "by hand"})
    assert list_jobs(host.admin)[0].id == failing


def test_a_worker_passes_over_a_job_that_is_locked(postgres_url):
    with Host(postgres_url) as host, psycopg.connect(postgres_url) as blocker:
        locked, _ = left_pending(host, "1"), left_pending(host, "2")
        blocker.execute("select from trax_job where id = %s for update", [locked])
        assert host.drafts().recover(early=False).completed == 1


def test_the_lanes_of_a_worker_run_jobs_at_once(sync_host):
    for id in "123":
        left_pending(sync_host, id)
    together, reports = threading.Barrier(3, timeout=30), []
    sync_host.gateway.before += [lambda call: together.wait()] * 3
    drain = partial(sync_host.drafts().recover, early=False)
    asyncio.run(work([drain], lanes=3, interval=None, stop=bool, on_report=reports.append))
    assert [report.completed for report in reports] == [1, 1, 1]
