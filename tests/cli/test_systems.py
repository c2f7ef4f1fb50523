"""Exporting a commit system, and starting from what was exported."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from trax_sm.cli.importing import import_file
from trax_sm.commits import proofs

SOURCE = """
from trax_sm.commits import Act, Shape, SystemBuilder, inverse

class Account(Act):
    balance: int

class Fee(Act):
    account: Account
    cents: int
    receipts: list["Receipt"] = inverse("fee")

class Receipt(Shape):
    fee: Fee

builder = SystemBuilder("bank", [Account, Fee, Receipt])
builder.never(Account, lambda account: account.balance in {-1, -2}, "Unlucky.")
builder.when(Account, lambda it: it.balance > 100)(lambda it: None)
"""
# The proof of these two relies on a never of its own.
DECIDED = """
@builder.when(Fee, lambda fee: not fee.receipts and fee.cents <= fee.account.balance)
def take(fee):
    Receipt(fee=fee)
    fee.account.balance -= fee.cents

@builder.when(Fee, lambda fee: not fee.receipts and fee.cents > fee.account.balance)
def waive(fee):
    Receipt(fee=fee)
"""
BUILD = "bank = builder.build()\n"
SOURCE_FILE, EXPORTED = Path("bank.py"), Path("bank.system.json")


def export(trax, source=SOURCE):
    SOURCE_FILE.write_text(source + BUILD)
    result = trax("export", SOURCE_FILE)
    assert (result.code, result.out) == (0, "Wrote bank.system.json\n")


def start(*, with_z3):
    """A new process imports the system, and prints its warnings and nevers."""
    hide = "" if with_z3 else "import sys; sys.modules['z3'] = None; "
    program = f"{hide}from bank import bank; print(*bank.warnings, bank._model.nevers)"
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_a_process_starts_without_z3_and_has_what_the_proof_would_give_it(trax):
    export(trax, SOURCE + DECIDED)
    proof = json.loads(EXPORTED.read_text())["proof"]
    assert proof["warnings"] and proof["nevers"]
    SOURCE_FILE.write_text(f"# The lines move.\n{SOURCE_FILE.read_text()}")
    EXPORTED.write_bytes(b"\xef\xbb\xbf" + EXPORTED.read_bytes().replace(b"\n", b"\r\n"))
    started = start(with_z3=False)
    EXPORTED.unlink()
    assert (started.stderr, started.stdout) == ("", start(with_z3=True).stdout)


@pytest.mark.parametrize(
    ("file", "old", "new", "is_stale"),
    [
        (SOURCE_FILE, "builder = ", "\nbuilder = ", False),
        (SOURCE_FILE, "balance: int", "balance: int = 0", True),
        (SOURCE_FILE, "> 100", "> 101", True),
        (SOURCE_FILE, BUILD, f"builder.frozen(Receipt)\n{BUILD}", True),
        (EXPORTED, '"by": "trax-sm ', '"by": "trax-sm 0.0.', True),
        (EXPORTED, '"proof"', '"proof', True),
    ],
    ids=["moved", "field", "constant", "frozen", "other release", "damaged"],
)
def test_any_change_is_proved_again_and_fails_the_check(
    trax, monkeypatch, file, old, new, is_stale
):
    export(trax)
    file.write_text(file.read_text().replace(old, new))
    result = trax("export", SOURCE_FILE, "--check")
    assert (result.code, "bank.system.json is stale" in result.out) == (is_stale, is_stale)

    proved, prove = [], proofs.prove
    monkeypatch.setattr(proofs, "prove", lambda model: proved.append(model) or prove(model))
    import_file(SOURCE_FILE, Path())
    assert len(proved) == is_stale


def test_the_commands_do_not_take_the_files_word(trax):
    export(trax)
    document = json.loads(EXPORTED.read_text())
    forged = {"check": "drift", "severity": "warning", "problem": "Forged.", "subjects": []}
    document["proof"]["warnings"] = [forged]
    EXPORTED.write_text(json.dumps(document))
    assert trax("export", SOURCE_FILE, "--check").code == 1
    assert trax("check", SOURCE_FILE).out == "bank: no findings.\n"


def test_two_systems_cannot_share_a_file(trax):
    other = 'other = SystemBuilder("bank", [Account]).build()\n'
    SOURCE_FILE.write_text(SOURCE + BUILD + other)
    assert "Two different systems" in trax("export", SOURCE_FILE).text
