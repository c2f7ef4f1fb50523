"""What each earlier format stored still opens, whole, and carries on from where it was."""

import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.promises import club
from tests.promises.club import Card, Choose, Farewell, Member, Pay, Payment, Receipt
from tests.support import django_site
from trax_sm import Machine, MachineBuilder
from trax_sm.django import django_store
from trax_sm.persistence import Drafts, resolve_effect, run_once

CHOSEN = {"months": 3, "notes": ["é 🎉"], "weight": 1e21, "fee_cents": 2100}
STORED = Path(__file__).with_name("stored")
only_format_1 = pytest.mark.parametrize("folder", [STORED / "format-1"], ids=["format-1"])


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda p: p.name)
def folder(request):
    return request.param


def test_djangos_migrate_takes_over_the_tables(url):
    with django_site.database(url):
        call_command("migrate", "trax_sm", verbosity=0)
        drafts = club.drafts_of(django_store(), never_called)
        assert drafts.at("user-1", "joining", "open").load().snapshot.context == CHOSEN


def never_called(*_):
    raise AssertionError


def test_drafts_load_with_their_forms_and_request_ids(store):
    drafts = club.drafts_of(store, never_called)
    page = drafts.list("user-1", "joining")
    assert {each.id: (each.snapshot.context, each.pending, each.forms) for each in page} == {
        "declined": (CHOSEN, False, {}),
        "old": ({"months": 24, "notes": [], "weight": 0.5, "fee_cents": 16800}, False, {}),
        "open": (CHOSEN, False, {"Choose": {"months": "1"}}),
        "paid": ({"fee_cents": 2100, "receipt": "r-1"}, False, {}),
        "pending": (CHOSEN, True, {}),
    }
    draft = drafts.at("user-1", "joining", "open")
    before = draft.load()
    assert draft.advance(Choose(months=3, notes=["é 🎉"], weight=1e21), request_id="r1") == before
    assert draft.advance(Choose(months=4), request_id="r1").code == "request-id-reused"
    assert draft.advance(Choose(months=4), token=before.token).ok


def test_a_pending_effect_completes_under_its_own_key(store, open_keys):
    calls = []

    def charge(call):
        calls.append((call.key, call.attempt, call.request, call.state.fee_cents))
        return Pay(receipt="r-2")

    drafts = club.drafts_of(store, charge)
    assert drafts.recover().completed == 1
    assert calls == [(open_keys["charge"], 2, Card(token="card-1"), 2100)]
    joined = drafts.at("user-1", "joining", "pending").load()
    assert joined.snapshot.context == {"fee_cents": 2100, "receipt": "r-2"}


def test_a_send_that_is_repeated_joins_its_claim(store, open_keys):
    keys = []
    drafts = club.drafts_of(store, lambda call: keys.append(call.key) or Pay(receipt="r-2"))
    draft = drafts.at("user-1", "joining", "pending")
    token = draft.load().token
    assert draft.send("Pay", token=token) == draft.send("Pay", token=token) == draft.load()
    assert keys == [open_keys["charge"]]


@only_format_1  # A later claim keeps its own IR, so another release can finish it.
@pytest.mark.parametrize("change", ["version", "edge"])
def test_a_pending_effect_is_not_run_by_another_version_or_edge(store, open_keys, change):
    flow = MachineBuilder("joining", version=2 + (change == "version"), initial=club.Choosing())
    fields = {"fee_cents": 1} if change == "edge" else {}
    flow.on(club.Choosing, Pay).effect("charge", request=Card).to(club.Joined, **fields)
    if change == "version":
        flow.migration(from_version=2)
    calls = []
    drafts = Drafts(store, [flow.build()], {"charge": calls.append}, retry_for=club.FOR_EVER)
    assert (drafts.recover().failed, calls) == (1, [])
    assert resolve_effect(store, open_keys["charge"], Pay(receipt="r-2"), [club.joining]) is None
    joined = drafts.at("user-1", "joining", "pending").load()
    assert joined.snapshot.context == {"fee_cents": 2100, "receipt": "r-2"}


def test_a_recorded_result_is_replayed(store):
    assert run_once(store, "welcome", never_called).value == {"sent": 0}


def test_records_read_as_written_and_take_new_commits(store):
    books = club.books_of(store, lambda call: None)
    [member] = books.find(Member)
    assert (member.name, member.tier, member.tags) == ("é 🎉", "gold", ["a"])
    assert (member.until, member.seen) == (date(2026, 3, 2), club.NOW)
    assert member.height is None and member.active is True
    assert books.commit(Payment(member=member, cents=1)).ok
    assert [receipt.payment.cents for receipt in books.find(Receipt)] == [2**53 - 1, 1]


def test_queued_work_and_watched_members_are_kept(store, open_keys):
    keys = []
    books = club.books_of(store, lambda call: keys.append(call.key), club.NOW + timedelta(days=2))
    books.drain(early=True)
    assert keys == [open_keys["mail"]] and books.failures() == []
    books.tick("daily")
    assert [farewell.member.name for farewell in books.find(Farewell)] == ["é 🎉"]


@only_format_1  # Later formats never keep such a copy.
def test_an_effect_that_was_over_loses_its_copy_of_an_act(store):
    ours, theirs = "commits:club:Receipt:1", "commits:of-the-hosts-own"
    for intent in (ours, theirs):
        assert run_once(store, intent, lambda: "an address").ok
    club.books_of(store, never_called)
    kept = [run_once(store, intent, never_called).value for intent in (ours, theirs)]
    assert kept == [None, "an address"]


def test_the_ir_and_the_goldens_replay_with_the_same_hash(folder):
    stored = (folder / "joining/joining.ir.json").read_text(encoding="utf-8")
    assert f'"schemaHash": "{Machine.from_ir(stored).schema_hash}"' in stored
    for target in ([folder], [folder, f"{club.__name__}:joining"]):
        replay = [sys.executable, "-m", "trax_sm", "replay", *target]
        done = subprocess.run(replay, capture_output=True, text=True)
        assert done.returncode == 0 and "all match" in done.stdout, done.stdout + done.stderr
