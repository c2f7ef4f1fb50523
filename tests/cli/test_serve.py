"""`trax-sm serve`, run as a real process."""

import socket
import sys
from pathlib import Path

import pytest

from tests.install.shell import ROOT
from tests.install.tutorial import BLOCK
from tests.pages.serving import serving
from tests.pages.tab import Tab
from tests.support.waiting import wait_for

README_EXAMPLE = BLOCK.search((ROOT / "README.md").read_text(encoding="utf-8"))[2]


def test_the_first_example_resumes_across_changes_to_its_file(tmp_path):
    assert len(README_EXAMPLE.splitlines()) <= 30
    source = tmp_path / "fund.py"
    source.write_text(README_EXAMPLE, encoding="utf-8")
    with serving(sys.executable, "-m", "trax_sm", "serve", "fund.py", cwd=tmp_path) as client:
        tab = Tab(client, "/").press("Start now").follow("Continue")
        address = tab.response.url
        tab.fill({"Name of your group": "Half"}).press("Save and finish later")

        source.write_text(README_EXAMPLE.replace("a.group.is", "a.group.was"), encoding="utf-8")
        wait_for(lambda: "was_charity" in tab.open(address).response.text)
        source.write_text(README_EXAMPLE.replace("Your group", "Who?"), encoding="utf-8")
        wait_for(lambda: tab.open(address).response.is_success)
        assert (tab.heading, tab.value("Name of your group")) == ("Who?", "Half")

        assert client.get(address, headers={"Host": "elsewhere.test"}).status_code == 400
        client.cookies.clear()
        assert client.get(address).status_code == 404
    assert (tmp_path / "fund.db").is_file()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (".when_complete().effect('post')", "write effects = {'post': your_function}"),
        (".when_complete().to(Submitted)\nother = flow.build()\n#", "several journeys"),
    ],
)
def test_what_cannot_be_served_ends_the_command(trax, change, said):
    Path("fund.py").write_text(README_EXAMPLE.replace(".when_complete()", change), "utf-8")
    result = trax("serve", "fund.py", "--port", 0)
    assert (result.code, said in result.text) == (2, True)


def test_a_port_in_use_is_named(trax):
    Path("fund.py").write_text(README_EXAMPLE, "utf-8")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = trax("serve", "fund.py:fund", "--port", port := taken.getsockname()[1])
    assert (result.code, f"Port {port} cannot be used" in result.text) == (2, True)
