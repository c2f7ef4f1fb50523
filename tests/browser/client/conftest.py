"""The client in Chromium, under an app that takes no care of its own, against the real router."""

import subprocess
from contextlib import ExitStack

import httpx2
import pytest

from tests.browser.client.bench import Bench
from tests.browser.client.using import (
    Elsewhere,
    shows,
    sign_in,
)
from tests.browser.conftest import PATIENCE_MS
from tests.browser.server import ROOT
from tests.http.shop import LOOPBACK, serving


@pytest.fixture(scope="session")
def running_bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    build = ["npx", "rolldown", "ts-runtime/test/browser/page.tsx", "--minify", "--file"]
    subprocess.run([*build, folder / "page.js"], cwd=ROOT, check=True)
    bench = Bench(f"sqlite:///{folder / 'bench.db'}", folder / "page.js")
    with serving(bench.app) as port:
        bench.address = f"http://127.0.0.1:{port}"
        yield bench


@pytest.fixture
def bench(running_bench):
    yield running_bench
    running_bench.reset()


@pytest.fixture
def signed_in_as(bench):
    with ExitStack() as stack:
        yield lambda name: Elsewhere(
            stack.enter_context(
                httpx2.Client(
                    base_url=f"{bench.address}/drafts", cookies={"user": name}, **LOOPBACK
                )
            )
        )


@pytest.fixture
def elsewhere(signed_in_as, user):
    return signed_in_as(user)


@pytest.fixture
def browser(chromium, bench, user):
    errors = []
    with chromium.new_context(has_touch=True) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(error.error))
        sign_in(context, bench, user)
        yield context
    assert not errors


@pytest.fixture
def open_tab(browser, bench):
    def open_tab(machine="order"):
        page = browser.new_page()
        page.goto(f"{bench.address}/?machine={machine}")
        shows(page, status="saved")
        return page

    return open_tab


@pytest.fixture
def in_review(open_tab, elsewhere):
    elsewhere.take("Add", "Next", books=1)
    return open_tab()
