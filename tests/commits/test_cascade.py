"""One commit: what fires, what is kept, and what is refused."""

from datetime import date

import pytest
from pydantic import BaseModel, Field, JsonValue

from tests.commits.harness import count, created, execute, refusal, unproved
from trax_sm import invariant, today
from trax_sm.commits import Act, Shape, SystemBuilder, delete, every, inverse, parts


class Account(Act):
    balance: int = Field(default=0, le=1_000_000)
    frozen: bool = False
    payments: list["Payment"] = inverse("account")

    @property
    def owed(self):
        return 100 - sum(payment.cents for payment in self.payments)


class Payment(Act):
    account: Account
    cents: int


class Discharge(Shape):
    account: Account
    on: date


class Withdraw(Act, transient=True):
    account: Account
    cents: int


class Freeze(Act, transient=True):
    account: Account


class Note(Shape):
    text: str
    account: Account | None = None


def bank(*shapes):
    return SystemBuilder("bank", [Account, Payment, Note, *shapes], zone="UTC")


def notes(books):
    return [note.text for note in books.find(Note)]


def test_settling_again_records_a_second_discharge_and_staying_settled_none(store, clock):
    system = bank(Discharge)

    @system.when(Account, lambda account: account.owed <= 0)
    def discharge(account):
        Discharge(account=account, on=today())

    books = system.build().open(store, clock)
    account = created(books.commit(Account()), Account)
    discharges = []
    for cents in (60, 40, -30, 30, 5):
        assert books.commit(Payment(account=account, cents=cents)).ok
        discharges.append(count(books, Discharge))
    assert discharges == [0, 1, 1, 2, 2]
    assert {each.on for each in books.find(Discharge)} == {clock().date()}


def test_a_withdrawal_that_empties_an_account_is_accepted_and_stored_nowhere(store):
    system = bank(Withdraw)
    system.never(Withdraw, lambda w: w.cents > w.account.balance, "Not enough money.")

    @system.when(Withdraw, lambda w: w.cents <= w.account.balance)
    def withdraw(w):
        w.account.balance -= w.cents

    books = system.build().open(store)
    account = created(books.commit(Account(balance=70)), Account)
    result = books.commit(Withdraw(account=account, cents=70))
    assert (result.created, result.changed, result.changed[0].balance) == ([], [account], 0)
    assert [(firing.rule, firing.record.cents) for firing in result.trace] == [("withdraw", 70)]
    again = books.commit(Withdraw(account=account, cents=70))
    assert refusal(again) == ("never", "Not enough money.")

    catalog = "sqlite_master" if store.dialect == "sqlite" else "pg_tables"
    column = "name" if store.dialect == "sqlite" else "tablename"
    names = {name for (name,) in execute(store, f"select {column} from {catalog}")}
    assert "bank_account" in names
    assert not any("withdraw" in name for name in names)
    assert execute(store, "select * from trax_job") == []


@pytest.mark.parametrize(
    ("transient", "outcomes"), [(False, ["applied", "refused"]), (True, ["applied"])]
)
def test_a_kept_act_drifts_when_a_flag_changes_and_its_transient_twin_does_not(
    store, transient, outcomes
):
    class Request(Act, transient=transient):
        account: Account

    system = bank(Freeze, Request)

    @system.when(Freeze)
    def freeze(act):
        act.account.frozen = True

    @system.when(Request, lambda request: not request.account.frozen)
    def apply(request):
        Note(text="applied")

    @system.when(Request, lambda request: request.account.frozen)
    def refuse(request):
        Note(text="refused")

    books = system.build().open(store)
    account = created(books.commit(Account()), Account)
    books.commit(Request(account=account))
    books.commit(Freeze(account=account))
    assert notes(books) == outcomes


def test_a_body_works_out_all_of_its_values_before_any_lands(store):
    class Swap(Act, transient=True):
        one: Account
        other: Account

    system = bank(Swap)

    def record(account, text):
        if account.balance == 0:
            return
        Note(text=text, account=account)

    @system.when(Swap)
    def swap(act):
        act.one.balance = act.other.balance
        act.other.balance = act.one.balance
        word = "less"
        if act.other.balance > act.one.balance:
            word = "more"
        record(act.one, "one has " + word)
        record(act.other, text="other")
        Payment(account=Account(balance=7), cents=1)

    books = unproved(system).open(store)
    one, other = (created(books.commit(Account(balance=n)), Account) for n in (0, 5))
    result = books.commit(Swap(one=other, other=one))
    assert [account.balance for account in books.find(Account)] == [5, 0, 7]
    assert notes(books) == ["one has less"]
    assert created(result, Payment).account == created(result, Account)


def test_a_never_may_be_broken_on_the_way_if_a_rule_mends_it(store):
    system = bank()
    system.never(Account, lambda account: account.balance < 0, "Overdrawn.")

    @system.when(Account, lambda account: account.balance == -1)
    def forgive(account):
        account.balance = 0

    books = unproved(system).open(store)
    assert created(books.commit(Account(balance=-1)), Account).balance == 0
    assert refusal(books.commit(Account(balance=-2))) == ("never", "Overdrawn.")


def test_a_never_that_no_rule_affects_is_checked_before_any_rule_runs(store):
    system = bank()
    system.never(Payment, lambda payment: payment.cents == 0, "Pay something.")

    @system.when(Payment, lambda payment: 100 // payment.cents > 0)
    def thank(payment):
        Note(text="thanks")

    books = unproved(system).open(store)
    account = created(books.commit(Account()), Account)
    assert refusal(books.commit(Payment(account=account, cents=0))) == ("never", "Pay something.")


class Order(Act):
    lines: list["Line"] = parts("order")


class Line(Shape):
    order: Order = Field(init=False)
    quantity: int = Field(ge=0)
    extras: list["Extra"] = parts("line")


class Extra(Shape):
    line: Line = Field(init=False)
    name: str


class Pick(Shape):
    line: Line
    share: int = Field(le=50)


class Parcel(Shape):
    pick: Pick


@pytest.fixture
def shop(store):
    system = SystemBuilder("shop", [Order, Line, Extra, Pick, Parcel], zone="UTC")
    system.never(Parcel, lambda parcel: parcel.pick.line.quantity == 13, "Unlucky.")

    @system.when(Line)
    def pick(line):
        Pick(line=line, share=100 // line.quantity)

    @system.when(Pick)
    def pack(pick):
        Parcel(pick=pick)

    return system.build().open(store)


def test_nested_parts_arrive_with_their_act_and_equal_ones_are_separate(shop):
    line = Line(quantity=2, extras=[Extra(name="bow"), Extra(name="bow")])
    order = created(shop.commit(Order(lines=[line, line])), Order)
    assert [[extra.name for extra in line.extras] for line in order.lines] == [["bow", "bow"]] * 2
    assert len({extra.id for extra in shop.find(Extra)}) == 4
    assert {line.order for line in shop.find(Line)} == {order}


@pytest.mark.parametrize(
    ("last", "code", "message"),
    [
        (Line.model_construct(quantity=-1), "malformed", "lines.1.quantity"),
        (Line(quantity=2, extras=[Extra(name="\0")]), "malformed", "lines.1.extras.0.name"),
        (Line(quantity=0), "internal-error", "The rule pick failed: ZeroDivisionError."),
        (Line(quantity=1), "internal-error", "The rule pick gave Pick.share a value"),
        (Line(quantity=13), "never", "Unlucky."),
    ],
    ids=["bad part", "bad nested part", "failing rule", "bad value", "deep never"],
)
def test_one_fault_in_a_cascade_leaves_nothing_behind(shop, last, code, message):
    result = shop.commit(Order(lines=[Line(quantity=2), last]))
    assert (result.code, result.message[: len(message)]) == (code, message)
    assert [count(shop, shape) for shape in (Order, Line, Extra, Pick, Parcel)] == [0] * 5


def test_an_act_with_5000_parts_commits(store):
    system = SystemBuilder("shop", [Order, Line, Extra, Pick], zone="UTC")

    @system.when(Line)
    def pick(line):
        Pick(line=line, share=1)

    books = system.build().open(store)
    result = books.commit(Order(lines=[Line(quantity=n) for n in range(5000)]))
    assert (len(result.created), len(result.trace)) == (10_001, 5000)
    assert [line.quantity for line in books.find(Line)] == list(range(5000))


@pytest.mark.parametrize(("start", "ok"), [(990, True), (-1, False)], ids=["deep", "endless"])
def test_a_cascade_is_limited_by_its_depth(store, start, ok):
    system = bank()

    @system.when(Account, lambda account: account.balance != 0)
    def count_down(account):
        Account(balance=account.balance - 1)

    books = unproved(system).open(store)
    result = books.commit(Account(balance=start))
    assert (result.ok, count(books, Account)) == (ok, start + 1)
    assert ok or "count_down" in result.message


class Close(Act, transient=True):
    account: Account


@pytest.fixture
def closing(store):
    system = bank(Close)

    @system.when(Close)
    def close(act):
        delete(act.account)

    @system.when_deleted(Account, lambda account: account.balance > 0)
    def refund(account):
        Note(text="frozen" if account.frozen else "refunded", account=account)

    @system.when(Account)
    def welcome(account):
        Note(text="welcome", account=account)

    @system.when_leaving(Account, lambda account: account.balance > 0)
    def emptied(account):
        Note(text="left")

    @system.when(Note, lambda note: note.account is None and note.text == "welcome")
    def orphaned(note):
        note.text = "orphan"

    return unproved(system).open(store)


def test_a_deleted_record_stays_readable_and_references_to_it_become_absent(closing):
    account = created(closing.commit(Account(balance=5)), Account)
    result = closing.commit(Close(account=account))
    assert (result.deleted, result.deleted[0].balance) == ([account], 5)
    assert [(n.text, n.account) for n in closing.find(Note)] == [
        ("orphan", None),
        ("refunded", None),
    ]
    assert closing.get(Account, account.id) is None


def test_deleting_what_a_required_reference_needs_keeps_nothing(closing):
    account = created(closing.commit(Account(balance=5)), Account)
    closing.commit(Payment(account=account, cents=1))
    message = "A rule deleted the Account that Payment.account still refers to."
    assert refusal(closing.commit(Close(account=account))) == ("internal-error", message)
    assert [(note.text, note.account) for note in closing.find(Note)] == [("welcome", account)]


@pytest.mark.parametrize("way", ["an absent name", "a float", "JSON", "a position"])
def test_a_search_reaches_a_subject_that_no_key_leads_back_to(store, way):
    class Seeker(Act):
        account: Account | None = None
        about: float = 0.0
        wanted: JsonValue = "hello"

    class Word(Act):
        account: Account | None = None
        size: int = 0
        text: str = "hello"

    def by_name(seeker):
        account = seeker.account if seeker.about >= 0 else None
        return any(word.account == account for word in every(Word))

    def has_size(size):
        return any(word.size == size for word in every(Word))

    conditions = {
        "a position": lambda seeker: any(has_size(at) for at, _ in enumerate([seeker])),
        "an absent name": by_name,
        "a float": lambda seeker: any(word.size == seeker.about for word in every(Word)),
        "JSON": lambda seeker: any(word.text == seeker.wanted for word in every(Word)),
    }
    system = bank(Seeker, Word)
    system.when(Seeker, conditions[way])(lambda _: Note(text="found"))
    books = unproved(system).open(store)
    [seeker] = books.commit(Seeker()).created
    assert [firing.record for firing in books.commit(Word()).trace] == [seeker]


def test_a_value_that_has_aged_does_not_block_a_write_to_another_field(store, clock):
    class Card(BaseModel):
        expires: date

        @invariant("It has expired.")
        def is_valid(self):
            return self.expires >= today()

    class Wallet(Act):
        card: Card
        uses: int = 0

    system = SystemBuilder("purse", [Wallet], zone="UTC")

    @system.when(Wallet, on="daily")
    def use(wallet):
        wallet.uses += 1

    books = unproved(system).open(store, clock)
    assert books.commit(Wallet(card=Card.model_construct(expires=clock().date()))).ok
    clock.advance(days=1)
    assert books.tick("daily").fired == {"use": 1}


def test_a_search_sees_what_its_own_transaction_wrote(store):
    system = bank()

    @system.when(Account, lambda _: not any(note.text == "first" for note in every(Note)))
    def first(account):
        Note(text="first")

    @system.when(Note, lambda new: sum(1 for n in every(Note) if n.text == new.text) == 1)
    def once(note):
        if note.text == "first":
            Note(text="second")

    books = unproved(system).open(store)
    for _ in range(2):
        assert books.commit(Account()).ok
    assert notes(books) == ["first", "second"]
