"""Opens a copy of a stored database. Each test module says which `folder` it comes from."""

import json
import re
import shutil

import psycopg
import pytest

from trax_sm.persistence import open_store


@pytest.fixture
def url(folder, database_url):
    if database_url.startswith("sqlite"):
        shutil.copy(folder / "club.sqlite", database_url.removeprefix("sqlite:///"))
    else:
        dump = (folder / "club.sql").read_text(encoding="utf-8")
        with psycopg.connect(database_url) as connection:
            connection.execute(re.sub(r"(?m)^\\.*", "", dump))  # Those lines are for psql alone.
    return database_url


@pytest.fixture
def open_keys(folder, url):
    """The idempotency keys that the providers have already seen."""
    return json.loads((folder / "keys.json").read_text())[url.split(":")[0]]


@pytest.fixture
def store(url):
    with open_store(url) as store:
        yield store
