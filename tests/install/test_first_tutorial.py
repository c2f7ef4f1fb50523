"""docs/tutorial.md, from the wheel, with nothing on the PATH but the new environment."""

import socket
import subprocess
import sys

import httpx2

from tests.http.shop import LOOPBACK
from tests.install.shell import run
from tests.install.tutorial import DOCS, blocks, listings
from tests.pages.serving import serving
from tests.pages.tab import Tab

PAGE = DOCS / "tutorial.md"


def apply_as_a_charity(client):
    tab = Tab(client, "/").press("Start now").follow("Continue")
    tab.fill({"Name": "Tŷ Mawr"}).choose("Yes").press().fill({"Charity number": "1234567"}).press()
    costs = {"What will you do?": "A roof.", "What for": "Slates", "Amount": "£3,000"}
    return tab.follow("Continue").fill(costs).press()


def test_it_ends_in_a_submission_that_the_readers_code_sees(uv, built, tmp_path):
    install, serve, translate, host = (text for file, text in blocks(PAGE) if not file)
    extras = install[install.index("[") : install.index("]") + 1]
    run(uv, "venv", "--python", sys.executable, cwd=tmp_path)
    run(uv, "pip", "install", f"{built['wheel']}{extras}", cwd=tmp_path)
    for name, text in listings(PAGE).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    there = {"cwd": tmp_path, "env": {"PATH": str(tmp_path / ".venv/bin")}}

    with serving(*serve.removesuffix("--port 8000\n").split(), **there) as client:
        tab = apply_as_a_charity(client)
        assert "£3,000" in tab.texts(".typed")
        for asset in tab.html.select("link, script[src]"):
            client.get(asset.get("href") or asset["src"]).raise_for_status()
        tab.follow("Change Your organisation").choose("No").press()
        assert tab.problems == ["Ask for at most £1,000, or £5,000 for a charity."]

    subprocess.run(translate.split(), check=True, **there)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        command = [*host.split(), "--fd", str(listener.fileno())]
        server = subprocess.Popen(
            command, pass_fds=[listener.fileno()], stdout=subprocess.PIPE, text=True, **there
        )
    try:
        with httpx2.Client(base_url=address, follow_redirects=True, **LOOPBACK) as client:
            tab = apply_as_a_charity(client).press("Submit")
            assert "We will write to Tŷ Mawr within a month." in tab.text
            assert "Eich cyfeirnod" in tab.follow("Cymraeg").text
    finally:
        server.terminate()
        printed, _ = server.communicate()
    assert f"{tab.texts('.panel strong')[0]} is from Tŷ Mawr." in printed
