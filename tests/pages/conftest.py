import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from fastapi.testclient import TestClient

from tests.browser.conftest import PATIENCE_MS, chromium  # noqa: F401
from tests.pages.fund import ANSWERS, fund, host, in_welsh_too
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


@pytest.fixture
def machine(tmp_path):
    return in_welsh_too(tmp_path)


@pytest.fixture
def site(url, machine):
    app = host(url, machine)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(chromium, site):  # noqa: F811
    """Opens a page as on another device. Any error in it, or breach of policy, fails the test."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            errors.append(message.text)

    def visit(path, **options):
        contexts.append(context := chromium.new_context(**options))
        context.set_default_timeout(PATIENCE_MS)
        context.add_cookies([{"name": "user", "value": "sam", "url": site}])
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", note)
        page.goto(f"{site}/apply/{path}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors
