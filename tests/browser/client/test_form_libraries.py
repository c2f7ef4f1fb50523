"""react-hook-form reads a form with `formValidator`, on the server's clock, and needs no glue."""

from datetime import UTC, datetime, timedelta

import httpx2
from playwright.sync_api import expect

from tests.browser.client.bench import Bench
from tests.browser.client.using import shows
from tests.browser.using import fill
from tests.http.shop import LOOPBACK, serving

PERSON = {"name": "Ada", "age": "40", "contact.by": "post", "contact.post": "1 Main St"}


def register(page, **more):
    fill(page, PERSON | more, "Register")


def test_a_cleared_number_box_gets_its_own_error_beside_the_others(open_tab):
    page = open_tab("notes")
    fill(page, {"age": "4"})
    register(page, age="", email="nobody")
    expect(page.locator("#age-error")).to_contain_text("Enter")
    expect(page.locator("#email-error")).to_contain_text("email address")


def test_blank_optional_boxes_and_a_hidden_branch_do_not_block_the_form(open_tab):
    page = open_tab("notes")
    fill(page, {"contact.by": "phone", "contact.phone": "123"})
    register(page, email="", since="")
    shows(page, state="Checking", status="saved")


def test_a_slow_clock_refuses_nothing_even_on_another_origin(browser, bench, tmp_path):
    now = datetime.now(UTC)
    browser.clock.set_system_time(now - timedelta(days=3))
    script = tmp_path / "page.js"
    script.write_bytes(httpx2.get(f"{bench.address}/page.js", **LOOPBACK).content)
    with serving(Bench(f"sqlite:///{tmp_path / 'unused.db'}", script).app) as port:
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/?machine=notes&server={bench.address}")
        register(page, since=now.date().isoformat())
        shows(page, state="Checking", status="saved")
        page.close()
