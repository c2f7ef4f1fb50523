"""The `trax-sm` commands that operate on a store."""

import json
import signal
import subprocess
import sys
from datetime import timedelta

import pytest

from tests.persistence.flows import in_review, left_pending, paid, time_out
from trax_sm.cli import main
from trax_sm.persistence import schema_sql

SHOP, SHOP_V2 = "tests.persistence.flows:shop", "tests.persistence.flows:shop_v2"
MIGRATIONS = "0001_drafts_and_effects, 0002_jobs_and_history, 0003_files"


@pytest.fixture
def host(sync_host, monkeypatch):
    monkeypatch.setenv("TRAX_DATABASE_URL", sync_host.url)
    return sync_host


@pytest.fixture
def trax(capsys):
    """Runs a command, checks its exit status, and gives all that it printed."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as exit:
            main(arguments)
        printed = "".join(capsys.readouterr())
        assert exit.value.code == status, printed
        return printed

    return run


def test_db_migrate_creates_the_tables_that_other_commands_only_check(trax, database_url):
    assert "db migrate" in trax("drafts", "stats", "-d", database_url, status=2)
    assert trax("db", "migrate", "-d", database_url) == f"Applied {MIGRATIONS}.\n"
    assert "up to date" in trax("db", "migrate", "--database", database_url)
    assert trax("effects", "list", "-d", database_url) == "Every effect is settled.\n"


def test_db_sql_needs_no_database(trax):
    assert trax("db", "sql") == schema_sql("postgres")
    assert trax("db", "sql", "--dialect", "sqlite") == schema_sql("sqlite")


def test_a_wrong_url_is_a_wrong_call_and_a_failing_database_a_finding(trax, tmp_path):
    assert "sqlite:///path" in trax("db", "migrate", "-d", "shop.db", status=2)
    assert "failed" in trax("db", "migrate", "-d", f"postgresql:///x?host={tmp_path}", status=1)


def test_stats_and_show(trax, host, cart):
    draft = in_review(cart)
    assert trax("drafts", "stats").splitlines() == [
        "machine  version  state   drafts  pending",
        "shop     1        Review  1       0",
    ]
    assert json.loads(trax("drafts", "stats", "--json"))[0]["drafts"] == 1
    shown = json.loads(trax("drafts", "show", "ada", "shop", "cart"))
    assert (shown["snapshot"]["context"], shown["token"]) == (draft.snapshot.context, draft.token)
    assert "no such draft" in trax("drafts", "show", "bo", "shop", "cart", status=1)
    assert "owner" in trax("drafts", "show", " ", "shop", "cart", status=2)


def test_upgrade_lists_the_rows_that_fail_with_control_characters_escaped(trax, host, cart):
    host.drafts().at("\x1b[2J", "shop", "bad").start()
    host.sql("""update snapshot_draft set context = '{"lines": 1}' """)
    cart.start()
    printed = trax("drafts", "upgrade", SHOP_V2, "--dry-run", status=1)
    assert "'\\x1b[2J'\tshop\tbad\tv1\tinvalid-context\t/lines" in printed
    assert "Would upgrade 1;" in printed
    trax("drafts", "erase", "\x1b[2J")
    assert "Upgraded 1;" in trax("drafts", "upgrade", SHOP_V2)
    assert host.sql("select version from snapshot_draft") == [(2,)]


def test_upgrade_shows_a_progress_bar_on_a_terminal(trax, host, cart, monkeypatch):
    cart.start()
    monkeypatch.setenv("FORCE_COLOR", "1")  # Rich then takes any output for a terminal.
    assert "1/1" in trax("drafts", "upgrade", SHOP_V2)


def test_a_dry_run_names_the_effects_that_a_release_would_leave_waiting(trax, host):
    key = left_pending(host)
    assert key not in trax("drafts", "upgrade", SHOP_V2, "--dry-run")
    other = "tests.persistence.releases:latest"
    assert f"{key} would be left waiting" in trax("drafts", "upgrade", other, "--dry-run", status=1)


def test_history(trax, host, cart):
    in_review(cart)
    heading, added, moved = (
        line.split() for line in trax("drafts", "history", "ada", "shop", "cart").splitlines()
    )
    assert heading == ["at", "actor", "trigger", "before", "after", "version", "input"]
    assert added[1:] == ["ada", "Add", "Cart", "Cart", "1", '{"sku":"book","cents":1000}']
    steps = json.loads(trax("drafts", "history", "ada", "shop", "cart", "--json"))
    assert steps[1]["after"] == moved[4] == "Review"
    assert "no such draft" in trax("drafts", "history", "bo", "shop", "cart", status=1)


def test_jobs_are_listed_and_dismissed(trax, host):
    assert trax("jobs", "list") == "There is nothing to do.\n"
    drafts = host.drafts(after_enter={"Review": time_out})
    in_review(drafts.at("ada", "shop", "cart"))
    drafts.recover()
    [job] = json.loads(trax("jobs", "list", "--json"))
    assert f"{job['id']}  failing  drafts:shop  after_enter  Review" in trax("jobs", "list")
    assert trax("jobs", "dismiss", job["id"]) == "Dismissed.\n"
    assert "No failing" in trax("jobs", "dismiss", job["id"], status=1)


def test_purge_and_erase(trax, host, cart):
    paid(cart)
    key = left_pending(host, "pending")
    host.pass_time(timedelta(days=2))
    assert "--idle" in trax("drafts", "purge", status=2)
    assert "not a duration" in trax("drafts", "purge", "--idle", "30", status=2)
    assert "drafts: 1. Deleted claims: 0" in trax("drafts", "purge", "--idle=47h", "--settled=3d")
    erased = trax("drafts", "erase", "ada", status=1)
    assert "drafts: 0. Deleted claims: 1" in erased
    assert key in erased


def test_effects_are_listed_swept_and_resolved(trax, host, cart):
    key, other = left_pending(host), left_pending(host, "other")
    assert f"{key}  waiting  1" in trax("effects", "list")
    assert {effect["key"] for effect in json.loads(trax("effects", "list", "--json"))} == {
        key,
        other,
    }
    assert trax("effects", "sweep") == "Freed leases: 0.\n"
    assert "either" in trax("effects", "resolve", key, status=2)
    assert "not JSON" in trax("effects", "resolve", key, "--result", "{", status=2)
    assert "/receipt" in trax("effects", "resolve", key, SHOP, "--result", "{}", status=1)
    trax("effects", "resolve", key, "--result", '{"receipt": "by hand"}')
    trax("effects", "resolve", other, "--declined", "Try another card.")
    assert cart.load().snapshot.context["receipt"] == "by hand"
    assert trax("effects", "list") == "Every effect is settled.\n"


APP = """
import os, sys
from tests.persistence.flows import shop
from trax_sm.persistence import AsyncDrafts, Drafts, open_async_store, open_store

def effects(charge):
    return {"charge": charge, "refund": charge}

def charge_when_told(call):
    print("charging", flush=True)
    return {"receipt": sys.stdin.readline().strip()}

def blocking():
    return Drafts(open_store(os.environ["TRAX_DATABASE_URL"]), [shop], effects(charge_when_told))

async def awaiting():
    store = await open_async_store(os.environ["TRAX_DATABASE_URL"])
    return AsyncDrafts(store, [shop], effects(charge_when_told))

def failing():
    return Drafts(open_store(os.environ["TRAX_DATABASE_URL"]), [shop], effects(lambda call: 1 / 0))
"""


@pytest.fixture
def app(tmp_path):
    file = tmp_path / f"app_{abs(hash(tmp_path))}.py"
    file.write_text(APP)
    return file


@pytest.mark.parametrize(("name", "stop"), [("blocking", "SIGTERM"), ("awaiting", "SIGINT")])
def test_a_signalled_worker_finishes_its_effect_and_starts_no_other(host, app, name, stop):
    left_pending(host, "1")
    left_pending(host, "2")
    command = [sys.executable, "-c", "import trax_sm.cli; trax_sm.cli.main()", "worker"]
    command += ["--concurrency", "1"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*command, f"{app}:{name}"], text=True, **pipes) as worker:
        assert worker.stdout.readline() == "charging\n", worker.stderr.read()
        worker.send_signal(signal.Signals[stop])
        output, log = worker.communicate("r-1\n", timeout=30)
    assert (worker.returncode, output) == (0, "")
    assert " INFO Effects completed: 1.\n" in log
    states = sorted(draft.snapshot.state for draft in host.drafts().list("ada", "shop"))
    assert states == ["Paid", "Review"]


def test_one_pass_of_the_worker_says_what_is_left(trax, host, app):
    trax("worker", f"{app}:awaiting", "--once")
    left_pending(host)
    assert "Still pending: 1" in trax("worker", f"{app}:failing", "--once", status=1)
    assert "Name a Drafts" in trax("worker", f"{app}:effects", status=2)
    assert "Name a Drafts" in trax("worker", SHOP, status=2)
