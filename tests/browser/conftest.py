"""The example app as `make web` runs it, on Postgres, in the Chromium that is on the PATH."""

import shutil
import subprocess
import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.server import ROOT, as_user, running_example
from tests.http.shop import PATIENCE
from tests.support.postgres import fresh_database, missing

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 1000 * PATIENCE

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    """The built app. Each pytest-xdist worker has its own, so none serves a half-written file."""
    if not (ROOT / "node_modules").exists():
        missing("no npm packages: run npm ci")
    folder = tmp_path_factory.mktemp("pages")
    build = "npm run build --workspace examples/web -- --outDir"
    subprocess.run([*build.split(), folder], cwd=ROOT, check=True)
    return folder


@pytest.fixture(scope="session")
def site(postgres_server, pages, tmp_path_factory):
    ledger = tmp_path_factory.mktemp("ledger") / "ledger.db"
    with (
        fresh_database(postgres_server) as url,
        running_example(url, pages, ledger) as (address, _),
    ):
        yield address


# Not for the session: Playwright's event loop would be in the way of other tests' asyncio.run.
@pytest.fixture(scope="module")
def chromium():
    if not (path := shutil.which("chromium")):
        missing("no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def user():
    return uuid.uuid4().hex


@pytest.fixture
def api(site, user):
    """The server as this test's user sees it, without a browser."""
    with as_user(site, user) as client:
        yield client


@pytest.fixture
def visit(chromium, site, user):
    """Opens a page in a new context, as on another device. Any error in it fails the test."""
    contexts, errors = [], []

    def note(message):
        # The console also reports each refusal and failed request, which the app must handle.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            errors.append(message.text)

    def visit(name, *, user=user, site=site, **options):
        contexts.append(context := chromium.new_context(locale="en-US", **options))
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("console", note)
        page.goto(f"{site}/?user={user}#{name}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors
