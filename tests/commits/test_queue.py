"""After-commit rules, effects and ticks: the work that has transactions of its own."""

import sys
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from pydantic import create_model

from tests.commits.harness import count, created, unproved
from trax_sm import today
from trax_sm.cli.commands.worker import worker
from trax_sm.cli.errors import CommandError
from trax_sm.commits import Act, Shape, SystemBuilder, delete, inverse
from trax_sm.commits.runtime import search
from trax_sm.persistence import Declined, list_effects, open_store, purge_drafts, resolve_effect


class Pass(Act):
    until: date = date(2026, 3, 2)
    size: int = 1
    letters: list["Letter"] = inverse("about")


class Letter(Shape):
    about: Pass | None
    share: int = 0


class Receipt(Act):
    key: str


class Change(Act, transient=True):
    target: Pass
    size: int = 1
    days: int = 0


@pytest.fixture
def builder():
    builder = SystemBuilder("gate", [Pass, Letter, Receipt, Change], zone="UTC")

    @builder.when(Change)
    def change(act):
        if act.size < 0:
            delete(act.target)
        else:
            act.target.size = act.size
            act.target.until += timedelta(days=act.days)

    return builder


def write(subject):
    Letter(about=subject, share=10 // subject.size)


def test_a_failing_after_commit_rule_leaves_the_act_and_is_retried_with_back_off(
    builder, store, clock
):
    builder.when(Pass, lambda p: not p.letters, after_commit=True)(write)
    books = unproved(builder).open(store, clock)
    broken = created(books.commit(Pass(size=0)), Pass)
    [failure] = books.failures()
    assert (failure.name, failure.record_id, failure.code) == ("write", broken.id, "internal-error")

    attempts = []
    for _ in range(8):
        books.drain()
        attempts.append(books.failures()[0].attempts)
        clock.advance(seconds=1)
    assert attempts == [1, 2, 2, 3, 3, 3, 3, 4]

    books.commit(Change(target=broken, size=5))
    assert books.drain(early=True).fired == {"write": 1}
    assert (books.failures(), [letter.share for letter in books.find(Letter)]) == ([], [2])


def test_an_after_commit_rule_tests_its_condition_again(builder, store):
    builder.when(Pass, lambda p: p.size < 3 and not p.letters, after_commit=True)(write)
    books = unproved(builder).open(store)
    books.commit(Change(target=created(books.commit(Pass(size=0)), Pass), size=5))
    report = books.drain(early=True)
    assert (report.fired, report.ok, books.failures(), count(books, Letter)) == ({}, True, [], 0)


def test_a_rule_after_a_deletion_can_still_read_the_record(builder, store):
    builder.when_deleted(Pass, after_commit=True)(write)
    books = unproved(builder).open(store)
    books.commit(Change(target=created(books.commit(Pass(size=2)), Pass), size=-1))
    assert [(letter.about, letter.share) for letter in books.find(Letter)] == [(None, 5)]


def test_a_rule_after_a_deletion_finds_absent_what_was_deleted_too(store):
    class Burn(Act, transient=True):
        letter: Letter

    builder = SystemBuilder("gate", [Pass, Letter, Burn], zone="UTC")
    builder.when(Pass)(write)

    @builder.when(Burn)
    def burn(act):
        delete(act.letter)
        if act.letter.about is not None:
            delete(act.letter.about)

    @builder.when_deleted(Letter, after_commit=True)
    def copy(letter):
        Letter(about=letter.about, share=-1 if letter.about is None else letter.about.size)

    books = unproved(builder).open(store)
    books.commit(Burn(letter=created(books.commit(Pass()), Letter)))
    assert [(letter.about, letter.share) for letter in books.find(Letter)] == [(None, -1)]


def test_an_effects_refused_act_lands_once_a_later_release_accepts_it(store):
    def release(refuses, **fields):
        receipt = create_model("Receipt", __base__=Act, key=str, **fields)
        builder = SystemBuilder("gate", [Pass, Letter, receipt], zone="UTC")
        builder.never(receipt, lambda _: refuses, "Not yet.")
        effects = {Pass: lambda call: calls.append(call.key) or receipt(key=call.key)}
        return receipt, unproved(builder).open(store, effects=effects)

    calls = []
    release(refuses=True)[1].commit(Pass())
    receipt, books = release(refuses=False, about=Pass | None)
    assert [books.drain(early=True).fired for _ in range(2)] == [{"Pass": 1}, {}]
    assert [(each.key, each.about) for each in books.find(receipt)] == [(*calls, None)]


def test_a_record_that_enters_during_a_tick_has_not_left(builder, store, clock):
    def issue(*_):
        clock.advance(days=1)
        return Pass(until=clock().date())

    builder.when(Pass, lambda p: p.size == 2, on="daily")(lambda p: Receipt(key="k"))
    builder.when_leaving(Pass, lambda p: p.until == today(), on="daily")(write)
    books = unproved(builder).open(store, clock, effects={Receipt: issue})
    books.commit(Pass(size=2, until=date(2020, 1, 1)))
    assert books.tick("daily").fired == {"<lambda>": 1, "Receipt": 1}


def test_an_effect_is_retried_under_one_key_and_its_act_is_committed_once(builder, store):
    builder.when(Pass)(write)
    keys = []

    def send(call):
        keys.append((call.record.share, call.record.about.size, call.key))
        if len(keys) < 3:
            raise ConnectionError
        return Receipt(key=call.key)

    books = unproved(builder).open(store, effects={Letter: send})
    assert books.commit(Pass(size=2)).ok
    assert books.failures()[0].message == "The handler raised ConnectionError."
    assert [books.drain(early=True).failed for _ in range(3)] == [1, 0, 0]
    [receipt] = books.find(Receipt)
    assert keys == [(5, 2, receipt.key)] * 3


def decline(*_):
    raise Declined("No such address.")


@pytest.mark.parametrize(
    ("answer", "code", "attempts"),
    [
        (decline, "declined", 1),
        (lambda: Letter(about=None), "malformed", 1),
        (lambda: Change(target=Pass.ref("none")), "malformed", 2),
    ],
    ids=["declined", "no act", "refused act"],
)
def test_an_effect_that_cannot_end_is_not_run_again_and_stays_listed(
    builder, store, answer, code, attempts
):
    builder.when(Pass)(write)
    calls = []
    books = unproved(builder).open(store, effects={Letter: lambda *a: calls.append(a) or answer()})
    books.commit(Pass())
    assert purge_drafts(store, settled_for=timedelta(0)).claims == 1
    books.drain(early=True)
    [failure] = books.failures()
    assert (failure.code, failure.attempts, len(calls)) == (code, attempts, 1)
    assert [books.dismiss(failure), books.dismiss(failure), books.failures()] == [True, False, []]


def test_an_operator_can_end_an_effect_whose_retries_ran_out(builder, store):
    builder.when(Pass)(write)
    effects = {Letter: lambda *_: 1 / 0}
    books = unproved(builder).open(store, effects=effects, retry_for=timedelta(0))
    books.commit(Pass())
    assert [failure.code for failure in books.drain(early=True).failures] == ["delivery-failed"]
    assert resolve_effect(store, list_effects(store)[0].key, "sent") is None
    assert (books.drain(early=True).fired, books.failures()) == ({"Letter": 1}, [])


def test_the_worker_drains_the_queue(builder, store, clock, monkeypatch):
    builder.when(Pass, lambda p: not p.letters, after_commit=True)(write)
    books = unproved(builder).open(store, clock)
    monkeypatch.setitem(sys.modules, "gate_app", SimpleNamespace(work=lambda: [books]))
    monkeypatch.setattr(sys, "path", list(sys.path))
    broken = created(books.commit(Pass(size=0)), Pass)
    clock.advance(minutes=1)
    with pytest.raises(CommandError, match="The rule write failed"):
        worker("gate_app:work", once=True)
    books.commit(Change(target=broken))
    clock.advance(minutes=1)
    worker("gate_app:work", once=True)
    assert count(books, Letter) == 1


def test_a_tick_fires_for_every_member_and_one_failure_stops_no_other(builder, store, monkeypatch):
    monkeypatch.setattr(search, "PAGE", 3)
    monkeypatch.setattr(search, "CHUNK", 2)
    builder.when(Pass, lambda p: p.size < 9 and not p.letters, on="daily")(write)
    books = unproved(builder).open(store)
    passes = [created(books.commit(Pass(size=size)), Pass) for size in (1, 0, 9, 2, 3, 4, 5, 6)]
    assert count(books, Letter) == 0
    report = books.tick("daily")
    assert (report.fired, report.ok) == ({"write": 6}, False)
    assert [failure.record_id for failure in report.failures] == [passes[1].id]
    with pytest.raises(ValueError, match=r"The schedules are \['daily'\]"):
        books.tick("weekly")


def test_a_tick_does_not_chase_the_subjects_that_it_creates(builder, store, monkeypatch):
    monkeypatch.setattr(search, "PAGE", 1)
    builder.when(Pass, on="daily")(lambda p: Pass(size=p.size + 1))
    books = unproved(builder).open(store)
    books.commit(Pass())
    assert [books.tick("daily").fired.total() for _ in range(3)] == [1, 2, 4]


def test_a_leaving_rule_fires_once_for_what_aged_out_also_across_a_restart(builder, url, clock):
    builder.when_leaving(Pass, lambda p: p.until >= today(), on=["commit", "daily"])(write)
    system = unproved(builder)

    def after_restart(call):
        with open_store(url) as store:
            return call(system.open(store, clock))

    def issue(day):
        return created(after_restart(lambda b: b.commit(Pass(until=date(2026, 3, day)))), Pass)

    def tick():
        return after_restart(lambda books: books.tick("daily").fired.total())

    short, cut, gone, long = issue(2), issue(2), issue(2), issue(9)
    after_restart(lambda books: books.commit(Change(target=cut, days=-5)))
    after_restart(lambda books: books.commit(Change(target=gone, size=-1)))
    clock.advance(days=4)
    issue(3)  # Never a member.
    assert [tick(), tick()] == [1, 0]
    clock.advance(days=30)
    assert [tick(), tick()] == [1, 0]
    assert after_restart(lambda b: [each.about for each in b.find(Letter)]) == [cut, short, long]


def test_a_closed_store_is_unavailable(builder, store):
    builder.when(Pass, on="daily")(write)
    books = unproved(builder).open(store)
    store.close()
    assert books.commit(Pass()).code == "unavailable"
    for report in (books.tick("daily"), books.drain()):
        assert [failure.code for failure in report.failures] == ["unavailable"]
