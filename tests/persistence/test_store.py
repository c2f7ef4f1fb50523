"""Opening a store, and applying its SQL migrations."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import psycopg
import pytest

from tests.persistence.harness import Host, execute
from trax_sm.persistence import StoreError, list_effects, migrate_database, open_store, schema_sql


@pytest.fixture(params=["sync", "async"])
def opener(request):
    with Host("sqlite:///:memory:", request.param == "async") as host:
        yield host.open


def test_table_creation_can_be_switched_off(database_url, opener):
    with pytest.raises(StoreError, match=r"lacks migration 0001_drafts_and_effects.*db migrate"):
        opener(database_url, migrate=False)
    assert migrate_database(database_url) == [
        "0001_drafts_and_effects",
        "0002_jobs_and_history",
        "0003_files",
    ]
    assert migrate_database(database_url) == []
    opener(database_url, migrate=False)


def test_the_printed_sql_makes_the_database_that_migrating_would(database_url):
    if database_url.startswith("sqlite"):
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(schema_sql("sqlite"))
    else:
        with psycopg.connect(database_url) as connection:
            connection.execute(schema_sql("postgres"))
    assert migrate_database(database_url) == []
    with Host(database_url) as host:
        assert host.cart().start().ok


@pytest.mark.parametrize("migrate", [True, False])
def test_a_schema_from_a_newer_release_is_refused_by_name(database_url, migrate):
    with open_store(database_url) as store:
        execute(store, "insert into trax_migration values ('trax_sm.persistence', '0009_future')")
    with pytest.raises(StoreError, match="0009_future, from a newer release"):
        open_store(database_url, migrate=migrate)


def test_a_migration_that_fails_leaves_nothing_behind(database_url):
    with open_store(database_url) as store:
        execute(store, "drop table snapshot_draft")
        execute(store, "delete from trax_migration")
        with pytest.raises(StoreError, match=r"effect_claim.? already exists"):
            open_store(database_url)
        with pytest.raises(StoreError, match="snapshot_draft"):
            execute(store, "select * from snapshot_draft")


def test_a_url_that_cannot_be_opened_says_why_and_hides_its_password(opener, tmp_path):
    (tmp_path / "notes.txt").write_text("This is no database. " * 20)
    problems = {
        "mysql://ada:hunter2@host/shop": "sqlite:///path or postgresql://",
        f"sqlite:///{tmp_path}/shop.db?mode=rwc": "takes no query",
        "sqlite:///": "sqlite:///path or postgresql://",
        "postgresql://ada:hunter2@[broken": "cannot be parsed",
        f"postgresql://ada:hunter2@/shop?host={tmp_path}": "No such file",
        f"sqlite:///{tmp_path}/missing/shop.db": "missing.shop.db: unable to open",
        f"sqlite:///{tmp_path}/notes.txt": "not a database",
    }
    for url, problem in problems.items():
        with pytest.raises(StoreError, match=problem) as raised:
            opener(url)
        assert "hunter2" not in str(raised.value)
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]
    with pytest.raises(ValueError, match="statement_timeout must be longer than zero"):
        opener("sqlite:///:memory:", statement_timeout=timedelta(0))
    with pytest.raises(ValueError, match="pool_size"):
        opener("sqlite:///:memory:", pool_size=0)


def test_an_argument_of_the_wrong_kind_is_refused_by_name(opener):
    with pytest.raises(TypeError, match="URL is a str, not NoneType"):
        opener(None)
    with pytest.raises(TypeError, match="timeout must be a timedelta"):
        opener("sqlite:///:memory:", timeout=5)
    with pytest.raises(ValueError, match="'postgres' or 'sqlite', not 'postgresql'"):
        schema_sql("postgresql")


def test_an_endless_timeout_opens(database_url, opener):
    store = opener(database_url, timeout=timedelta.max, statement_timeout=timedelta.max)
    assert database_url.startswith(store.dialect)


def test_an_operators_call_refuses_an_async_store():
    refused = pytest.raises(TypeError, match=r"open_store\(url\)")
    with Host("sqlite:///:memory:", is_async=True) as host, refused:
        list_effects(host.store)


def test_an_old_sqlite_is_refused(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(StoreError, match=r"3\.35 or later"):
        open_store("sqlite:///:memory:")


def test_a_missing_driver_gives_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StoreError, match=r"pip install 'trax-sm\[postgres\]'"):
        open_store(f"postgresql:///shop?host={tmp_path}")


def test_sqlite_does_not_import_psycopg():
    script = (
        "import sys, trax_sm.cli, trax_sm.persistence as p; p.open_store('sqlite:///:memory:');"
        "print('psycopg' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
