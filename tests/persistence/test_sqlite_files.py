"""Who can read SQLite's files, what stays in them, and waiting for their lock."""

import asyncio
import os
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta

import pytest

from tests.persistence.harness import execute
from trax_sm.persistence import StoreError, open_async_store, open_store
from trax_sm.persistence.database import sqlite
from trax_sm.persistence.database.scrubbing import scrub
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.database.steps import Contention
from trax_sm.persistence.store import runner_of

SECRET = "private-text-5521"
BRIEFLY = timedelta(milliseconds=50)


@pytest.fixture
def path(tmp_path):
    before = os.umask(0o022)
    yield tmp_path / "shop.db"
    os.umask(before)


@pytest.fixture
def store(path):
    with open_store(f"sqlite:///{path}", timeout=BRIEFLY) as store:
        execute(store, "create table notes (note text)")
        yield store


def modes(folder):
    return {file.name: file.stat().st_mode & 0o777 for file in folder.iterdir()}


def holds_the_secret(folder):
    """Another process looks, since closing the file in this one would drop SQLite's locks."""
    return bool(subprocess.run(["grep", "-rl", SECRET, folder], capture_output=True).stdout)


def test_new_files_are_for_their_owner_alone(store, path):
    assert modes(path.parent) == dict.fromkeys(["shop.db", "shop.db-wal", "shop.db-shm"], 0o600)


def test_an_existing_file_keeps_its_mode(path):
    path.touch(0o640)
    with open_store(f"sqlite:///{path}"):
        assert set(modes(path.parent).values()) == {0o640}


def test_scrubbing_removes_deleted_text_whoever_deleted_it(store, path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("pragma secure_delete = off")
        other.execute("insert into notes values (?), ('kept')", [SECRET * 1000])
        other.execute("pragma wal_checkpoint")
        other.execute("delete from notes where note <> 'kept'")
        assert holds_the_secret(path.parent)
        runner_of(store).run(scrub("sqlite"))
        assert not holds_the_secret(path.parent)
    assert execute(store, "select * from notes") == [("kept",)]


@pytest.mark.parametrize("begin", ["begin", "begin immediate"])
def test_scrubbing_says_when_it_could_not_finish(store, path, begin):
    execute(store, "insert into notes values (:note)", note=SECRET)
    execute(store, "delete from notes")
    with closing(sqlite3.connect(path)) as other:
        other.executescript(f"{begin}; select * from notes")
        with pytest.raises(StoreError, match=r"may still be in SQLite's files.*Erase again"):
            runner_of(store).run(scrub("sqlite"))
    runner_of(store).run(scrub("sqlite"))
    assert not holds_the_secret(path.parent)


def test_scrubbing_asks_nothing_of_postgres():
    assert list(scrub("postgres")) == []


def test_async_calls_do_not_each_wait_in_turn_for_a_locked_file(store, path, monkeypatch):
    def write():
        yield Statement("insert into notes values ('a')")()

    async def scenario():
        async with await open_async_store(f"sqlite:///{path}", timeout=BRIEFLY) as waiting:
            run, tried = sqlite.execute, []
            monkeypatch.setattr(sqlite, "execute", lambda *args: tried.append(1) or run(*args))
            with closing(sqlite3.connect(path)) as blocker:
                blocker.execute("begin immediate")
                calls = [runner_of(waiting).run(write()) for _ in range(100)]
                results = await asyncio.gather(*calls, return_exceptions=True)
            assert {type(result) for result in results} == {Contention}
            assert len(tried) < 50
            await runner_of(waiting).run(write())

    asyncio.run(scenario())
    assert execute(store, "select * from notes") == [("a",)]
