"""Journeys, uploads, timers, hooks and schedules that were stored carry on from where they were."""

import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from tests.promises import fair
from tests.promises.fair import NOW, Pay, Trader
from trax_sm import Machine

FOLDERS = sorted(each.parent for each in Path(__file__).parent.glob("stored/*/pitch"))
TWO_DAYS_LATER = NOW + timedelta(days=2)


def test_there_is_such_a_format():
    assert "format-2" in [folder.name for folder in FOLDERS]


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def files(folder, tmp_path):
    return shutil.copytree(folder / "uploads", tmp_path / "uploads")


def never_called(*_):
    raise AssertionError


def test_a_journey_keeps_its_typing_set_aside_answers_history_and_file(store, files):
    draft = fair.drafts_of(store, files, never_called, never_called).at("user-2", "pitch", "open")
    loaded = draft.load()
    assert loaded.snapshot.context["stall"] == {"sells": "Cold pies", "cooks": False}
    assert loaded.forms == {"stall": {"sells": "Cold pies and"}}
    assert loaded.set_aside == {"kitchen": {"fuel": "gas"}}
    assert [(step.actor, step.trigger, step.at) for step in draft.history()] == [
        ("colleague", page, NOW) for page in ("stall", "kitchen", "stall", "layout")
    ]
    with draft.open_file(fair.pitch.read(loaded.snapshot).layout.plan).file as file:
        assert file.read() == fair.PLAN
    assert draft.keep_form("stall", None, revision=loaded.revision - 1).code == "conflict"
    assert draft.keep_form("stall", None, revision=loaded.revision).ok


def test_the_worker_fires_the_timer_and_calls_the_hook(store, files):
    confirmed = []
    fair.drafts_of(store, files, never_called, confirmed.append, TWO_DAYS_LATER).recover()
    assert [(entry.id, entry.state.pence) for entry in confirmed] == [("paid", 4000)]
    # At this earlier time a load would not fire the timer itself.
    drafts = fair.drafts_of(store, files, never_called, never_called)
    assert {each.id: each.snapshot.state for each in drafts.list("user-2", "pitch")} == {
        "awaiting": "Held",
        "held": "Lapsed",
        "open": "Applying",
        "paid": "Booked",
    }


def test_an_awaiting_effect_is_settled_by_its_key(store, files, open_keys):
    drafts = fair.drafts_of(store, files, never_called, never_called)
    draft = drafts.at("user-2", "pitch", "awaiting")
    assert draft.load().awaiting == {"url": "https://bank.example/challenge"}
    assert drafts.settle(open_keys["challenge"], Pay(receipt="r-2")).ok
    assert draft.load().snapshot.context == {"pence": 4000, "receipt": "r-2"}


def test_a_retry_sees_what_it_first_read_and_the_schedule_catches_up(store, open_keys):
    printed = []
    books = fair.books_of(
        store, lambda call: printed.append((call.key, call.record.trader.name)), TWO_DAYS_LATER
    )
    books.drain(early=True)
    assert printed == [(open_keys["badge"], "Pies")]
    assert [(each.name, each.retired) for each in books.find(Trader)] == [("Tarts", True)]


def test_the_ir_and_the_goldens_replay_with_the_same_hash(folder):
    stored = (folder / "pitch/pitch.ir.json").read_text(encoding="utf-8")
    assert f'"schemaHash": "{Machine.from_ir(stored).schema_hash}"' in stored
    replay = [sys.executable, "-m", "trax_sm", "replay", folder, f"{fair.__name__}:pitch"]
    done = subprocess.run(replay, capture_output=True, text=True)
    assert done.returncode == 0 and "all match" in done.stdout, done.stdout + done.stderr
