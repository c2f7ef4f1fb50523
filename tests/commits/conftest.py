"""Runs each test on an empty database of both kinds."""

import pytest

from tests.commits.harness import Clock, execute
from tests.support.postgres import fresh_database
from trax_sm.persistence import open_store


@pytest.fixture(scope="package")
def reused_postgres(postgres_server):
    """Emptying one database between tests is far quicker than making one for each."""
    with fresh_database(postgres_server) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'trax.db'}"
    url = request.getfixturevalue("reused_postgres")
    with open_store(url) as store:
        execute(store, "drop schema public cascade")
        execute(store, "create schema public")
    return url


@pytest.fixture
def store(url):
    with open_store(url) as store:
        yield store


@pytest.fixture
def clock():
    return Clock()
