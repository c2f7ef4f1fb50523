"""Releases that change what is stored, or what the stored records must obey."""

from contextlib import nullcontext, suppress
from datetime import UTC, date, datetime
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import BaseModel, Field, create_model

from tests.commits.harness import created, execute, unproved
from trax_sm import DefinitionError, today
from trax_sm.commits import Act, SystemBuilder
from trax_sm.commits.storage import rewriting
from trax_sm.persistence import (
    StoreError,
    dismiss_job,
    list_effects,
    list_jobs,
    open_store,
    resolve_effect,
)
from trax_sm.persistence.effects.once import once


def shape(name, /, **fields):
    return create_model(name, __base__=Act, **fields)


def bank(*shapes, version=1):
    return SystemBuilder("bank", shapes, zone="UTC", version=version)


def rows(books, cls):
    dumps = (record.model_dump() for record in books.find(cls))
    return [{name: value for name, value in each.items() if name != "id"} for each in dumps]


class Branch(Act):
    name: str


class Loan(Act):
    branch: Branch
    amount: float
    note: str | None = None


class Payment(Act):
    loan: Loan
    paid: int


@pytest.fixture
def old(store):
    books = unproved(bank(Branch, Loan, Payment)).open(store)
    branch = created(books.commit(Branch(name="Hull")), Branch)
    for amount in (1.1, 20, 300):
        loan = created(books.commit(Loan(branch=branch, amount=amount, note="n")), Loan)
        assert books.commit(Payment(loan=loan, paid=1)).ok
    return books


def second(name="Loan", /, *, without=(), **changed):
    """The next version's builder, and its classes of loans and payments."""
    fields = {"branch": Branch, "amount": float, "note": (str | None, None)} | changed
    loan = shape(name, **{key: fields[key] for key in fields if key not in without})
    payment = shape("Payment", loan=loan, paid=int)
    return bank(Branch, loan, payment, version=2), loan, payment


def test_one_step_renames_drops_retypes_and_computes(store, old, monkeypatch):
    monkeypatch.setattr(rewriting, "MOST_PARAMETERS", 6)
    ids = [loan.id for loan in old.find(Loan)]
    builder, credit, payment = second(
        "Credit",
        without={"branch", "note"},
        amount=int,
        remark=str | None,
        large=bool,
        new=(int, 7),
    )
    step = builder.migration(from_version=1).rename("Loan", "Credit").drop("Loan.branch")
    step.rename("Loan.note", "remark")
    step.compute("Credit.amount", lambda old: round(old.amount * 100))
    step.compute("Credit.large", lambda old: old.amount > 100)
    for _ in range(2):
        books = unproved(builder).open(store)
        assert rows(books, credit) == [
            {"amount": cents, "remark": "n", "large": cents > 10_000, "new": 7}
            for cents in (110, 2000, 30_000)
        ]
    assert [each.loan.id for each in books.find(payment)] == ids
    added = created(books.commit(credit(amount=1, remark=None, large=False)), credit)
    assert list(books.find(credit))[-1] == added and books.commit(payment(loan=added, paid=1)).ok
    for broken in ("update bank_credit set amount = null", "delete from bank_credit"):
        with pytest.raises(StoreError):
            execute(store, broken)


def test_steps_follow_each_other_and_a_new_database_needs_none(store, old):
    loan = shape("Loan", branch=Branch, pence=str, amount=str | None)
    builder = bank(Branch, loan, version=4)
    step = builder.migration(from_version=1).drop("Payment")
    step.compute("Loan.cents", lambda old: round(old.amount * 100))
    builder.migration(from_version=2).rename("Loan.note", "amount").rename("Loan.amount", "note")
    step = builder.migration(from_version=3).drop("Loan.cents").drop("Loan.note")
    step.compute("Loan.pence", lambda old: f"{old.cents}p of {old.note}")
    books = unproved(builder).open(store)
    assert [(each.pence, each.amount) for each in books.find(loan)] == [
        ("110p of 1.1", "n"),
        ("2000p of 20.0", "n"),
        ("30000p of 300.0", "n"),
    ]
    with pytest.raises(StoreError, match="bank_payment"):
        execute(store, "select * from bank_payment")
    with open_store("sqlite:///:memory:") as fresh:
        assert unproved(bank(Branch, loan, version=4)).open(fresh).count(loan) == 0


def test_a_function_reads_and_gives_every_kind_of_value(store):
    class Address(BaseModel):
        city: str

    class Fuller(Address):
        floor: int = 0

    at, key = datetime(2026, 1, 2, 3, tzinfo=UTC), UUID(int=5)
    kinds = {"on": date, "at": datetime, "key": UUID, "flag": bool, "home": Address}
    before = shape("Card", branch=Branch, **kinds)
    books = unproved(bank(Branch, before)).open(store)
    branch = created(books.commit(Branch(name="Hull")), Branch)
    values = {"on": at.date(), "at": at, "key": key, "flag": True, "home": {"city": "York"}}
    card = created(books.commit(before(branch=branch, **values)), before)

    optional = {name: kind | None for name, kind in (kinds | {"home": Fuller}).items()}
    after, seen = shape("Card", branch=Branch | None, **optional), []
    builder = bank(Branch, after, version=2)
    for name in ("branch", *kinds):
        step = builder.migration(from_version=1)
        step.compute(f"Card.{name}", lambda old, name=name: seen.append(old) or getattr(old, name))
    books = unproved(builder).open(store)
    assert vars(seen[0]) == {"id": card.id, "branch": branch.id, **values}
    assert rows(books, after) == [
        values | {"branch": branch.id, "home": {"city": "York", "floor": 0}}
    ]


def tighten(step):
    step.compute("Loan.amount", lambda old: old.amount)


@pytest.mark.parametrize(
    ("changes", "declare", "message"),
    [
        ({}, None, "no step leads on from 1"),
        ({}, lambda step: step.rename("Loan.nose", "x"), r"finds no Loan\.nose"),
        ({}, lambda step: step.rename("Loan.note", "amount"), "would be called amount"),
        ({}, lambda step: step.rename("Loan", "Branch"), "Two shapes would be called Branch"),
        ({}, lambda step: step.drop("Branch"), r"Loan\.branch refers to Branch"),
        ({}, lambda step: step.compute("Loan.x", id), r"Loan\.x is computed, but"),
        ({}, lambda step: step.compute("Lone.amount", id), r"Lone\.amount is computed, but"),
        ({}, lambda step: step.compute("Loan.amount", lambda old: 1 / 0), "ZeroDivisionError for"),
        ({}, lambda step: step.compute("Loan.note", lambda old: "\0"), "cannot hold"),
        ({}, lambda step: step.compute("Loan.branch", lambda old: None), "id of a Branch"),
        ({}, lambda step: step.compute("Loan.branch", lambda old: "none"), "(?i)foreign key"),
        ({"amount": int}, tighten, r"Loan\.amount cannot hold what was computed for the record"),
        ({"amount": Annotated[float, Field(le=99)]}, tighten, "cannot hold"),
        ({"without": ["note"]}, tighten, r"Loan\.note is stored, but"),
        ({"without": ["note"]}, tighten, r"changed\. Declare each .*\(from_version=1\)"),
        ({}, lambda step: step.rename("Lone.note", "remark"), "but Lone is not declared"),
        ({}, lambda step: step.drop("Lone.note"), "but Lone is not declared"),
        ({}, lambda step: step.drop_effect("Lone"), "but Lone is not declared"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_wrong_migration_is_named_and_changes_nothing(store, old, changes, declare, message):
    before = [execute(store, f"select * from {each}") for each in ("trax_shape", "bank_loan")]
    builder, _, _ = second(**changes)
    if declare:
        declare(builder.migration(from_version=1))
    with pytest.raises(StoreError, match=message):
        unproved(builder).open(store)
    assert [execute(store, f"select * from {e}") for e in ("trax_shape", "bank_loan")] == before
    assert old.commit(Branch(name="Still open")).ok


def in_cents():
    builder, loan, _ = second()
    builder.migration(from_version=1).compute("Loan.amount", lambda old: old.amount * 100)
    return builder, loan


def test_an_earlier_release_cannot_write_or_run_effects_after_a_migration(store, old):
    calls, [branch] = [], old.find(Branch)
    old_worker = unproved(bank(Branch, Loan, Payment)).open(store, effects={Loan: calls.append})
    builder, loan = in_cents()
    assert unproved(builder).open(store).commit(loan(branch=branch, amount=500)).ok
    refused = old.commit(Loan(branch=branch, amount=5))
    assert (refused.code, "now at version 2" in refused.message) == ("unavailable", True)
    assert (old_worker.drain().ok, calls) == (False, [])
    with pytest.raises(StoreError, match="at version 2, and this is version 1"):
        unproved(bank(Branch, Loan, Payment)).open(store)


def test_an_earlier_release_cannot_read_cents_as_pounds(store, old):
    [payment, *_], unread = old.find(Payment), old.find(Loan)
    unproved(in_cents()[0]).open(store)
    for read in (
        lambda: old.sum(Loan, lambda loan: loan.amount),
        lambda: old.count(Loan, lambda loan: loan.amount > 100),
        lambda: old.exists(Loan, lambda loan: loan.amount > 1000),
        lambda: old.sum(Payment, lambda each: each.paid),
        lambda: old.count(Loan, lambda loan: loan.amount / 2 > 100),
        lambda: old.exists(Loan, lambda loan: loan.amount / 2 > 100),
        lambda: old.get(Loan, payment.loan.id),
        lambda: list(unread),
        lambda: payment.loan.amount,
    ):
        with pytest.raises(StoreError, match="now at version 2"):
            read()


def test_a_migration_waits_for_the_effects_of_the_shapes_that_it_changes(store, old):
    effects = {Loan: lambda call: None, Branch: lambda call: 1 / 0}
    worker = unproved(bank(Branch, Loan, Payment)).open(store, effects=effects)
    old.commit(Loan(branch=created(old.commit(Branch(name="York")), Branch), amount=5))
    with pytest.raises(StoreError, match="Jobs of Loan still hold records of version 1: 1"):
        unproved(in_cents()[0]).open(store)
    assert worker.drain().fired == {"Loan": 1}
    books = unproved(in_cents()[0]).open(store, effects={Branch: lambda call: None})
    assert books.drain(early=True).fired == {"Branch": 1}


def test_a_migration_waits_for_the_act_of_a_handler_that_is_running(store, old):
    def lend(call):
        with suppress(StoreError):
            unproved(in_cents()[0]).open(store)
        return Loan(branch=call.record, amount=5)

    worker = unproved(bank(Branch, Loan, Payment)).open(store, effects={Branch: lend})
    worker.commit(Branch(name="York"))
    builder, loan = in_cents()
    books = unproved(builder).open(store)
    books.drain(early=True)
    assert [each.amount for each in books.find(loan)][-1] == 500


@pytest.mark.parametrize("moment", ["before the claim", "after the lease has lapsed"])
def test_an_act_in_pounds_is_not_committed_as_cents(store, old, monkeypatch, moment):
    def claim_late(*arguments):
        unproved(in_cents()[0]).open(store)
        return once(*arguments)

    def lend(call):
        if moment == "after the lease has lapsed":
            execute(store, "update effect_claim set lease_until = null")
            unproved(in_cents()[0]).open(store)
        return Loan(branch=call.record, amount=5)

    with monkeypatch.context() as patch:
        if moment == "before the claim":
            patch.setattr("trax_sm.commits.runtime.effects.once", claim_late)
        worker = unproved(bank(Branch, Loan, Payment)).open(store, effects={Branch: lend})
        worker.commit(Branch(name="York"))
    builder, loan = in_cents()
    books = unproved(builder).open(store)
    books.drain(early=True)
    assert books.count(loan) == 3
    [failure] = books.failures()
    assert (failure.code, books.dismiss(failure)) == ("version-mismatch", True)


def test_a_migration_that_changes_no_record_still_waits_for_a_queued_act(store):
    builder = bank(Branch, Loan, Payment)
    builder.never(Loan, lambda loan: loan.amount > 1, "Too much.")
    effects = {Branch: lambda call: Loan(branch=call.record, amount=5)}
    unproved(builder).open(store, effects=effects).commit(Branch(name="York"))
    builder, _, _ = second()
    builder.migration(from_version=1)
    with pytest.raises(StoreError, match="Jobs of Branch"):
        unproved(builder).open(store)


@pytest.mark.parametrize("way_out", ["effects resolve", "jobs dismiss"])
def test_the_refusal_names_the_ways_past_an_effect_that_cannot_finish(store, old, way_out):
    worker = unproved(bank(Branch, Loan, Payment)).open(store, effects={Loan: lambda call: 1 / 0})
    worker.commit(Loan(branch=next(old.find(Branch)), amount=5))
    with pytest.raises(StoreError, match=f"`trax-sm {way_out} "):
        unproved(in_cents()[0]).open(store)
    if way_out == "jobs dismiss":
        assert dismiss_job(store, list_jobs(store)[0].id)
    else:
        assert resolve_effect(store, list_effects(store)[0].key, "sent") is None
        assert worker.drain(early=True).ok
    builder, loan = in_cents()
    assert [each.amount for each in unproved(builder).open(store).find(loan)][-1] == 500


def test_an_effect_follows_its_shape_until_a_step_drops_it(store, old):
    unproved(bank(Branch, Loan, Payment)).open(store, effects={Loan: id, Branch: id})
    builder, credit, _ = second("Credit")
    builder.migration(from_version=1).rename("Loan", "Credit").drop_effect("Branch")
    books = unproved(builder).open(store)
    books.commit(credit(branch=created(books.commit(Branch(name="York")), Branch), amount=1))
    assert execute(store, "select name from trax_job") == [("Credit",)]


@pytest.mark.parametrize("link", ["deferrable initially deferred", "on delete cascade"])
def test_a_hosts_own_index_and_rows_outlast_a_migration(store, old, link):
    execute(store, "create index by_amount on bank_loan (amount, note)")
    execute(store, f"create table memo (loan text references bank_loan (id) {link})")
    execute(store, "insert into memo select id from bank_loan")
    is_refused = store.dialect == "sqlite" and "cascade" in link
    with (
        pytest.raises(StoreError, match="ON DELETE action of memo") if is_refused else nullcontext()
    ):
        unproved(in_cents()[0]).open(store)
    assert execute(store, "select count(*) from memo") == [(3,)]
    execute(store, "drop index by_amount")


def test_a_migration_does_not_break_a_hosts_view(store, old):
    execute(store, "create view notes as select note from bank_loan")
    builder, _, _ = second(without=["note"])
    builder.migration(from_version=1).drop("Loan.note")
    with pytest.raises(StoreError, match=r"view notes|other objects depend"):
        unproved(builder).open(store)
    assert execute(store, "select * from notes") == [("n",)] * 3


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda builder: builder.migration(from_version=2), "no step from version 2"),
        (lambda builder: builder.migration(from_version=1).drop("a.b.c"), "names no shape"),
        (lambda builder: builder.migration(from_version=1).rename("A.b", "A.c"), "is not a name"),
        (lambda builder: builder.migration(from_version=1).drop("A").drop("A"), "already"),
        (lambda builder: builder.migration(from_version=1).compute("A.b", 5), "a function"),
        (lambda builder: bank(version=0), "no version"),
    ],
)
def test_a_badly_written_step_is_refused_at_its_line(declare, message):
    with pytest.raises(DefinitionError, match=message) as caught:
        declare(bank(Branch, version=2))
    assert caught.value.location.file == __file__


@pytest.mark.parametrize(
    ("fields", "shapes"),
    [({"pinned": (bool, False)}, []), ({}, [Branch]), ({"kind": Literal["a", "b"]}, [])],
    ids=["field", "shape", "choice"],
)
def test_the_previous_release_opens_again_after_an_addition(store, fields, shapes):
    before = shape("Note", text=str, kind=Literal["a"])
    after = shape("Note", **{"text": str, "kind": Literal["a"]} | fields)
    releases = [(before, unproved(bank(before))), (after, unproved(bank(after, *shapes)))]
    for at, (note, system) in enumerate(releases * 2):
        books = system.open(store)
        assert books.commit(note(text=str(at), kind="a")).ok
    assert [each.text for each in books.find(after)] == ["0", "1", "2", "3"]


def test_a_new_never_is_checked_against_the_stored_records(store, old):
    def release(most):
        builder = bank(Branch, Loan, Payment)
        builder.never(Loan, lambda loan: loan.amount > most, "Too large.")
        builder.never(Branch, lambda _: today().year > 2000, "No proof relies on this one.")
        return unproved(builder)

    *_, largest = old.find(Loan)
    with pytest.raises(StoreError, match=f"'Too large.' is broken by a stored Loan.*{largest.id}"):
        release(100).open(store)
    release(300).open(store)

    rolled_back = unproved(bank(Branch, Loan, Payment)).open(store)
    assert rolled_back.commit(Loan(branch=largest.branch, amount=301)).ok
    with pytest.raises(StoreError, match="Too large"):
        release(300).open(store)


def test_a_migration_must_leave_the_records_obeying_each_never(store, old):
    def limited(builder, loan):
        builder.never(loan, lambda each: each.amount > 300, "Too large.")
        return unproved(builder)

    limited(bank(Branch, Loan, Payment), Loan).open(store)
    with pytest.raises(StoreError, match="Too large"):
        limited(*in_cents()).open(store)
    assert [loan.amount for loan in old.find(Loan)] == [1.1, 20, 300]
