from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from tests.pages.fund import ANSWERS, fund, host
from tests.pages.tab import Tab
from trax_sm.persistence import Drafts, open_store


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path / 'fund.db'}"


@pytest.fixture
def serve(url):
    """Gives a signed-in client of a new host. All of a test's hosts share one database."""
    with ExitStack() as stack:
        yield lambda *machine, **options: stack.enter_context(
            TestClient(host(url, *machine, **options), cookies={"user": "sam"})
        )


@pytest.fixture
def client(serve):
    return serve()


@pytest.fixture
def draft(url):
    """The user's draft, started, for a test to change or read behind the pages' back."""
    with open_store(url) as store:
        handle = Drafts(store, [fund]).at("sam", "fund", "A1")
        handle.start()
        yield handle


@pytest.fixture
def complete(draft):
    for page, answer in ANSWERS.items():
        assert draft.advance(page, answer).ok
    return draft


@pytest.fixture
def tab(client, draft):
    """Opens a new tab at an address below the draft's."""
    return lambda path="": Tab(client, f"/apply/A1{path}")
