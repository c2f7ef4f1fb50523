import pytest

from tests.persistence.harness import Host
from tests.support.postgres import fresh_database


@pytest.fixture(scope="package")
def reused_postgres(postgres_server):
    """Emptying one database between tests is far quicker than making one for each."""
    with fresh_database(postgres_server) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("reused_postgres")
    return f"sqlite:///{tmp_path / 'trax.db'}"


@pytest.fixture(params=["sync", "async"])
def host(request, url):
    """The contract's four combinations."""
    with Host(url, request.param == "async") as host:
        host.empty()
        yield host


@pytest.fixture
def sync_host(url):
    with Host(url) as host:
        host.empty()
        yield host


@pytest.fixture
def cart(host):
    return host.cart()
