"""However a condition reaches a record, the commits and the proofs know that it reads it."""

import pytest
from pydantic import BaseModel

from tests.commits.harness import count, created, refusal, unproved
from tests.commits.proofs.harness import refused
from trax_sm import DefinitionError
from trax_sm.commits import Act, Shape, SystemBuilder, every
from trax_sm.commits.reads.held_records import DATA, HeldRecords, list_of, result_of
from trax_sm.commits.reads.routes import ReadRoute
from trax_sm.ir.expressions import OPERATORS
from trax_sm.persistence import open_store


@pytest.fixture
def store(tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'trax.db'}") as store:
        yield store


class Label(BaseModel):
    balance: int


class Account(Act):
    balance: int
    label: Label = Label(balance=1)


class Withdraw(Act, transient=True):
    account: Account
    cents: int


class Alert(Shape):
    balance: int


class Summary(BaseModel):
    account: Account
    spare: int = 0


class Portfolio(BaseModel):
    accounts: list[Account]
    summaries: dict[str, Summary] = {}


def bank(condition=None):
    builder = SystemBuilder("bank", [Account, Withdraw, Alert])

    @builder.when(Withdraw, condition)
    def withdraw(act):
        act.account.balance -= act.cents

    return builder


BALANCES = {
    "a model": lambda it: Summary(account=it).account.balance,
    "a list in a model": lambda it: sum(a.balance for a in Portfolio(accounts=[it]).accounts),
    "a copy": lambda it: Summary(account=it).model_copy(update={"spare": 1}).account.balance,
    "a dict of models": lambda it: (
        Portfolio(accounts=[], summaries={"a": Summary(account=it)}).summaries["a"].account.balance
    ),
    "a dict's values": lambda it: max(a.balance for a in {"a": it}.values()),
    "a tuple": lambda it: [(1, it)][0][1].balance,
    "a list of models": lambda it: next(Summary(account=a) for a in [it]).account.balance,
}


@pytest.mark.parametrize("way", BALANCES)
def test_a_never_sees_the_record(store, way):
    builder, balance_of = bank(lambda act: act.account.balance >= 0), BALANCES[way]
    builder.never(Account, lambda account: balance_of(account) < 0, "No overdraft.")
    books = builder.build().open(store)
    account = created(books.commit(Account(balance=50)), Account)
    assert refusal(books.commit(Withdraw(account=account, cents=80))) == ("never", "No overdraft.")


@pytest.mark.parametrize("way", BALANCES)
def test_a_when_sees_the_record(store, way):
    builder, balance_of = bank(), BALANCES[way]
    builder.when(Account, lambda it: balance_of(it) < 0)(lambda it: Alert(balance=it.balance))
    books = builder.build().open(store)
    books.commit(Withdraw(account=created(books.commit(Account(balance=50)), Account), cents=80))
    assert [alert.balance for alert in books.find(Alert)] == [-30]


@pytest.mark.parametrize("way", BALANCES)
def test_the_proof_of_order_sees_the_record(way):
    builder, balance_of = bank(), BALANCES[way]
    builder.when(Withdraw)(lambda act: Alert(balance=balance_of(act.account)))
    assert "reads Account.balance" in refused(builder, "order").problem


def test_a_search_is_not_tied_to_a_record_that_may_be_a_model(store):
    def is_reported(account):
        either = account if account.balance > 100 else account.label
        return any(alert.balance == either.balance for alert in every(Alert))

    builder = SystemBuilder("bank", [Account, Withdraw, Alert])
    builder.when(Withdraw)(lambda act: Alert(balance=act.cents))
    builder.never(Account, is_reported, "Reported.")
    books = builder.build().open(store)
    account = created(books.commit(Account(balance=50)), Account)
    assert refusal(books.commit(Withdraw(account=account, cents=1))) == ("never", "Reported.")


def test_a_record_that_is_used_as_data_is_refused_where_it_is_written():
    builder = bank()
    builder.never(Account, lambda it: isinstance(it if it.balance else 1, Account), "No.")
    with pytest.raises(DefinitionError, match="uses a record as plain data") as caught:
        builder.build()
    assert caught.value.location.file == __file__


def test_every_operator_passes_records_on_or_compares_them_or_is_refused():
    records = list_of(list_of(list_of(HeldRecords(frozenset({ReadRoute("Account")})))))
    swallowing = set()
    for operator in OPERATORS - {"const", "var", "get", "object", "let", "map", "filter"}:
        arity = {"slice": 3, "if": 3, "step": 2, "index": 2}.get(operator, 1)
        try:
            if result_of([operator, *[0] * arity], [records] * arity) == DATA:
                swallowing.add(operator)
        except DefinitionError:
            continue
    assert swallowing == {"eq", "ne", "contains", "len"}


def test_a_transient_act_that_no_rule_answers_is_not_accepted(store):
    books = unproved(bank(lambda act: act.account.balance >= 0)).open(store)
    account = created(books.commit(Account(balance=-5)), Account)
    result = books.commit(Withdraw(account=account, cents=10))
    assert refusal(result) == ("internal-error", "No rule answered this Withdraw.")
    assert count(books, Account) == 1
