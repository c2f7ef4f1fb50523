"""The tutorial is followed to the letter, and again with the runtime as an npm package."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from playwright.sync_api import expect

from tests.install import tutorial
from tests.install.shell import ROOT, clean_environment, run

STRICTEST = ["--strict", "--noUncheckedIndexedAccess", "--exactOptionalPropertyTypes"]


@contextmanager
def following(script, folder, **variables):
    """Runs a script that ends with uvicorn. Gives its address, once it serves, and its log."""
    log = folder / "log"
    with socket.create_server(("127.0.0.1", 0)) as listener, log.open("w") as output:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        shell = subprocess.Popen(
            ["bash", "-e", "-c", script],
            cwd=folder,
            env=clean_environment() | variables | {"UVICORN_FD": str(listener.fileno())},
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        httpx2.get(address, timeout=600, trust_env=False).raise_for_status()
        yield address, log
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        shell.wait()
        print(log.read_text())


def order_coffee(chromium, address, log):
    def choose(page, cups, *, large=False):
        page.get_by_label("Cups").fill(str(cups))
        page.get_by_label("Large").set_checked(large)
        page.get_by_role("button", name="Review").click()

    with chromium.new_page() as first, chromium.new_page() as second:
        first.goto(address)
        choose(first, 7, large=True)
        expect(first.get_by_role("alert")).to_have_text("A tray holds six large cups.")
        assert "/advance" not in log.read_text()

        choose(first, 20)
        first.get_by_role("button", name="Pay").click()
        expect(first.get_by_role("alert")).to_have_text("Your card's limit is $50.")

        with first.expect_response(lambda reply: "Choose" in (reply.request.post_data or "")):
            first.get_by_role("button", name="Back").click()
            choose(first, 2)
        second.goto(address)
        expect(second.get_by_text("That comes to $6.00.")).to_be_visible()

        second.get_by_role("button", name="Pay").dblclick()
        expect(second.get_by_text("Paid. Your receipt is")).to_be_visible()
    assert [line for line in log.read_text().splitlines() if "Charged" in line] == [
        "Charged 600 cents."
    ]


def test_the_tutorial_ends_in_one_charge(chromium, tmp_path):
    python = f"{Path(sys.base_prefix, 'bin')}{os.pathsep}{os.environ['PATH']}"
    with following(tutorial.script(), tmp_path, TRAX_SM=str(ROOT), PATH=python) as site:
        order_coffee(chromium, *site)
    run("npx", "tsc", "-p", "tsconfig.app.json", *STRICTEST, cwd=tmp_path / "shop/web")


def test_the_npm_package_serves_in_place_of_the_exported_runtime(chromium, tmp_path):
    # Its prepack script would rewrite dist/ under the other tests.
    run("npm", "pack", "--ignore-scripts", ROOT / "ts-runtime", cwd=tmp_path)
    [tarball] = tmp_path.glob("*.tgz")
    script = tutorial.script()
    for written, instead in {
        "python3 -m venv .venv && . .venv/bin/activate\n": "",
        'pip install "${TRAX_SM}[all]"\n': "",
        "npm install --prefix web": f"npm install --prefix web {tarball}",
        "with-runtime = true\n": "",
        "./machines/_runtime/react/index.js": "@trax-sm/runtime/react",
    }.items():
        assert written in script
        script = script.replace(written, instead)

    python = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with following(script, tmp_path, PATH=python) as site:
        order_coffee(chromium, *site)
    web = tmp_path / "shop/web"
    assert not (web / "src/machines/_runtime").exists()
    run("npx", "tsc", "-p", "tsconfig.app.json", *STRICTEST, "--skipLibCheck", "false", cwd=web)
