"""`trax-sm check`: its output and its exit codes."""

import json
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CHECKOUT = ROOT / "machines/checkout/checkout.py"

FLOW = """\
from pydantic import Field
from trax_sm import MachineBuilder, State, Trigger, custom_guard

class Review(State):
    total: int = Field(default=5, ge={least})

class Paid(State):
    total: int = Field(ge=1)

class Pay(Trigger): ...

flow = MachineBuilder("shop", initial=Review(), committed=[Paid])
flow.on(Review, Pay){guard}.effect("charge").to(Paid)
shop = flow.build()
"""


def write_flow(least=1, guard=""):
    Path("flow.py").write_text(FLOW.format(least=least, guard=guard))


def test_a_clean_machine(trax):
    write_flow()
    run = trax("check", "flow.py")
    assert (run.code, run.text) == (0, "shop: no findings.\n")


def test_an_error_says_where_what_the_example_and_the_remedy(trax):
    write_flow(least=0)
    run = trax("check", "flow.py:shop")
    assert run.code == 1
    assert run.out.startswith("error[broken-result]: Pay can run the effect 'charge'")
    assert "  --> flow.py:13: Review --Pay--> Paid\n      flow.on(Review, Pay).effect" in run.out
    assert 'context = {"total": 0}' in run.out
    assert "remedy: " in run.out
    assert run.out.endswith("\nshop: 1 error.\n")


@pytest.mark.parametrize(
    ("target", "line"), [(CHECKOUT, 51), (CHECKOUT.with_suffix(".ir.json"), None)]
)
def test_a_warning_passes_and_is_in_the_json(trax, target, line):
    run = trax("check", target, "--json")
    (finding,) = json.loads(run.out)["findings"]
    assert (run.code, finding["in"], finding["severity"]) == (0, "checkout", "warning")
    assert finding["subjects"][0]["line"] == line
    assert finding["example"]["context"]["total"] == 0


def test_the_exported_ir_says_what_may_be_stored(trax):
    Path("pyproject.toml").write_text('[tool.trax-sm]\ntargets = ["flow.py"]\nout = "built"')
    write_flow(least=1)
    assert trax("export").code == 0
    assert (
        trax("check").out
        == f"shop: no findings. Compared with {Path('built/shop/shop.ir.json')}.\n"
    )
    write_flow(least=2)
    run = trax("check")
    assert (run.code, run.out.partition(":")[0]) == (1, "error[stranded]")
    assert trax("check", "--out", "elsewhere").code == 0


def test_a_damaged_exported_ir_is_named(trax):
    write_flow()
    Path("shop.ir.json").write_text("{")
    run = trax("check", "flow.py", "--json")
    assert run.code == 1
    assert "shop.ir.json" in json.loads(run.out)["findings"][0]["problem"]


def test_a_handler_that_raises_is_a_finding(trax):
    write_flow(guard='.when(custom_guard("odd", lambda *_: 1 / 0), "No.")')
    run = trax("check", "flow.py")
    assert "warning[guard-fault]" in run.out
    assert "The custom guard 'odd' failed." in run.out


def test_a_target_that_does_not_build_is_a_finding_and_the_rest_are_checked(trax):
    write_flow(guard='.when(lambda review, _: review.nothing, "No.")')
    run = trax("check", "flow.py", CHECKOUT, "--json")
    findings = json.loads(run.out)["findings"]
    assert run.code == 1
    assert [each["check"] for each in findings] == ["definition", "broken-result"]
    assert findings[0]["subjects"][0]["line"] == 13


SYSTEM = """\
from trax_sm.commits import Act, SystemBuilder

class Bid(Act, transient=True):
    cents: int

builder = SystemBuilder("bids", [Bid], zone="UTC")
builder.never(Bid, lambda bid: bid.cents < 5, "Too low.")

@builder.when(Bid, lambda bid: bid.cents >= {least})
def take(bid: Bid) -> None: ...

bids = builder.build()
"""


def test_a_commit_system_is_proved_by_its_build(trax):
    Path("system.py").write_text(SYSTEM.format(least=5))
    run = trax("check", "system.py")
    assert (run.code, run.text) == (0, "bids: no findings.\n")
    Path("system.py").write_text(SYSTEM.format(least=6))
    run = trax("check", "system.py:bids", "--json")
    (finding,) = json.loads(run.out)["findings"]
    assert (run.code, finding["check"], list(finding["example"].values())) == (1, "coverage", [5])


def test_the_warnings_of_a_system_are_printed(trax):
    Path("system.py").write_text(
        "from datetime import date\n"
        "from trax_sm import today\n"
        "from trax_sm.commits import Act, SystemBuilder\n"
        "class Booking(Act):\n"
        "    day: date\n"
        'builder = SystemBuilder("rooms", [Booking], zone="UTC")\n'
        'builder.never(Booking, lambda booking: booking.day < today(), "Past.")\n'
        "rooms = builder.build()\n"
    )
    run = trax("check", "system.py")
    assert run.code == 0
    assert "--> system.py:7" in run.out
    assert run.out.endswith("\nrooms: 1 warning.\n")


@pytest.mark.parametrize("arguments", [[], ["missing.py"], ["flow.py:flow"], ["empty.py"]])
def test_a_wrong_call(trax, arguments):
    write_flow()
    Path("empty.py").touch()
    run = trax("check", *arguments)
    assert (run.code, run.out) == (2, "")


def test_without_z3_it_says_what_to_install_and_machines_still_export(trax, monkeypatch):
    write_flow()
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "z3", None)
        run, exported = trax("check", "flow.py"), trax("export", "flow.py")
    assert run.code == 2
    assert "pip install 'trax-sm[check]'" in run.text
    assert exported.code == 0
