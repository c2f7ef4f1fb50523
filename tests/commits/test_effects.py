"""Who queues a record's effect, who runs it, what it sees, and what it leaves behind."""

from datetime import timedelta

import pytest

from tests.commits.harness import created, execute, unproved
from trax_sm import DefinitionError, today
from trax_sm.commits import Act, RecordCall, Shape, SystemBuilder, delete, inverse
from trax_sm.persistence import Attempt, Awaiting, Declined, EffectCall, dismiss_job

EMAIL = "user-1@example.org"


class Customer(Act):
    email: str
    letters: list["Letter"] = inverse("customer")


class Move(Act, transient=True):
    customer: Customer
    email: str | None  # None asks for erasure.


class Write(Act, transient=True):
    customer: Customer


class Letter(Shape):
    customer: Customer | None
    email: str

    @property
    def dated(self):
        return today()


def post(*, declared=True):
    builder = SystemBuilder("post", [Customer, Move, Write, Letter], zone="UTC")
    if declared:
        builder.effect(Letter)

    @builder.when(Move)
    def move(act):
        if act.email is None:
            delete(act.customer)
        else:
            act.customer.email = act.email

    builder.when(Customer)(lambda customer: Letter(customer=customer, email=customer.email))
    builder.when(Write)(lambda act: Letter(customer=act.customer, email="second"))
    builder.when(Letter, lambda letter: letter.customer is None)(lambda letter: delete(letter))
    return unproved(builder)


def tables_with(store, text):
    names = {
        "sqlite": "select name from sqlite_master where type = 'table'",
        "postgres": "select cast(tablename as text) from pg_tables where schemaname = 'public'",
    }
    tables = [name for (name,) in execute(store, names[store.dialect])]
    return {name for name in tables if text in str(execute(store, f"select * from {name}"))}


def test_a_declared_effect_is_queued_before_any_process_has_a_handler(store):
    assert post().open(store).commit(Customer(email=EMAIL)).ok
    calls = []
    worker = post().open(store, effects={Letter: calls.append})
    assert (worker.failures(), worker.drain().fired) == ([], {"Letter": 1})
    [call] = calls
    assert (type(call), call.attempt, call.record.email) == (RecordCall, 1, EMAIL)
    assert EMAIL not in repr(call)
    assert issubclass(RecordCall, Attempt) and issubclass(EffectCall, Attempt)


def test_a_handler_in_one_process_makes_all_others_queue_its_effect(store):
    sent, system = [], post(declared=False)
    web = system.open(store)
    worker = system.open(store, effects={Letter: lambda call: sent.append(call.record.email)})
    assert (web.commit(Customer(email=EMAIL)).ok, sent) == (True, [])
    worker.drain()
    assert sent == [EMAIL]


def test_a_commit_runs_its_handler_only_while_no_worker_does(store):
    sent = []
    web, worker = (post().open(store, effects={Letter: sent.append}) for _ in range(2))
    worker.drain()
    post().open(store).drain(again_in=timedelta(seconds=1))  # This one has no handler.
    web.commit(Customer(email="embedded"))
    assert len(sent) == 1

    worker.drain(again_in=timedelta(seconds=1))
    web.commit(Customer(email="left"))
    assert len(sent) == 1
    assert worker.drain().fired == {"Letter": 1}

    execute(store, "update trax_effect set attended_until = attended_until - 62 {seconds}")
    web.commit(Customer(email="the worker is gone"))
    assert len(sent) == 3


def test_each_attempt_under_one_key_sees_the_same_values(store, clock):
    attempts = []

    def send(call):
        letter = call.record
        if letter.email == EMAIL:
            others = [each.email for each in letter.customer.letters]
            attempts.append((call.attempt, call.key, letter.customer.email, others, letter.dated))
            raise TimeoutError

    def reopened():
        return post().open(store, clock, effects={Letter: send})

    customer = created(reopened().commit(Customer(email=EMAIL)), Customer)
    day = clock().date()
    for act in (
        Move(customer=customer, email="moved@example.org"),
        Write(customer=customer),
        Move(customer=customer, email=None),
    ):
        assert reopened().commit(act).ok
        clock.advance(days=1)
        reopened().drain()
    key = attempts[0][1]
    assert attempts == [(number, key, EMAIL, [EMAIL], day) for number in (1, 2, 3, 4)]


def give_act(letter):
    return Move(customer=letter.customer, email=letter.customer.email)


def decline(letter):
    raise Declined(f"There is no mailbox {letter.customer.email}.")


@pytest.mark.parametrize(
    "answer",
    [
        give_act,
        decline,
        lambda letter: letter.customer.email,
        lambda letter: Awaiting(letter.email),
    ],
    ids=["act", "declined", "text", "awaiting"],
)
def test_a_deleted_record_leaves_its_address_in_no_table(store, answer):
    books = post().open(store, effects={Letter: lambda call: answer(call.record)})
    customer = created(books.commit(Customer(email=EMAIL)), Customer)
    quoted_by = {"trax_job"} if answer is decline else set()
    assert tables_with(store, EMAIL) == {"post_customer", "post_letter"} | quoted_by
    assert books.commit(Move(customer=customer, email=None)).ok
    assert tables_with(store, EMAIL) == set()


def test_a_reason_is_not_kept_if_its_record_went_while_the_effect_was_pending(store):
    def send(call):
        raise Declined(f"There is no mailbox {call.record.email}.")

    web = post().open(store)
    web.commit(Move(customer=created(web.commit(Customer(email=EMAIL)), Customer), email=None))
    post().open(store, effects={Letter: send}).drain()
    assert ([each.code for each in web.failures()], tables_with(store, EMAIL)) == (
        ["declined"],
        set(),
    )


@pytest.mark.parametrize("by", ["books", "operator"])
@pytest.mark.parametrize("fault", ["handler", "act"])
def test_dismissed_work_leaves_no_text(store, by, fault):
    def send(call):
        email = call.record.customer.email
        if fault == "handler":
            raise TimeoutError
        return Move(customer=Customer.ref("none"), email=email)

    books = post().open(store, effects={Letter: send})
    books.commit(Move(customer=created(books.commit(Customer(email=EMAIL)), Customer), email=None))
    [failure] = books.failures()
    assert "trax_job" in tables_with(store, EMAIL)
    assert books.dismiss(failure) if by == "books" else dismiss_job(store, failure.entry)
    assert tables_with(store, EMAIL) == set()


def test_a_record_that_outlives_its_handler_reads_the_books_and_stores_nothing(store):
    calls = []
    post().open(store, effects={Letter: calls.append}).commit(Customer(email=EMAIL))
    assert calls[0].record.customer.email == EMAIL
    assert execute(store, "select * from trax_reading") == []


def test_a_transient_act_has_no_effect():
    builder = SystemBuilder("post", [Customer, Letter, Move])
    builder.effect(Move)
    with pytest.raises(DefinitionError, match=r"test_effects\.py.*Move is transient"):
        unproved(builder)


@pytest.mark.parametrize(
    ("outcome", "message"),
    [(lambda act: [act, act], "one act"), (lambda act: (act,), "one act"), (type, "is a class")],
)
def test_acts_that_a_handler_returns_in_another_form_are_not_passed_over(store, outcome, message):
    def send(call):
        return outcome(Move(customer=call.record.customer, email="new@example.org"))

    books = post().open(store, effects={Letter: send})
    books.commit(Customer(email=EMAIL))
    [failure] = books.failures()
    assert (failure.code, message in failure.message) == ("malformed", True)
