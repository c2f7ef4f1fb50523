"""How often the database is asked. Against a distant one, that is most of a commit's time."""

import pytest

from examples.lending.effects import open_books
from examples.lending.system import Apply, Decide, Loan, Repayment
from tests.commits.harness import count, created, recorded, unproved
from trax_sm.commits import Act, Shape, SystemBuilder, delete, inverse, parts


class Order(Act):
    lines: list["Line"] = parts("order")


class Line(Shape):
    order: Order
    picks: list["Pick"] = inverse("line")


class Pick(Shape):
    line: Line


class Ship(Act, transient=True):
    order: Order


def test_the_lending_example_asks_for_nothing_twice(store, monkeypatch):
    books = open_books(store)
    queries = recorded(monkeypatch)

    def commit(act, expected):
        queries.clear()
        result = books.commit(act)
        assert " ".join(queries) == expected
        return result.created[0]

    apply = Apply(key="k", applicant="ada", name="Ada", email="a@example.com", amount_cents=9)
    application = commit(apply, "begin select insert commit")
    decide = Decide(application=application, reviewer="bob", approve=True)
    loan = commit(decide, "begin select update insert commit")
    commit(Repayment(loan=loan, cents=1), "begin select select insert commit")
    queries.clear()
    # The ids, their rows, and that no migration has come between.
    assert (list(books.find(Loan)), queries) == ([loan], ["select", "select", "select"])


def test_an_effect_that_returns_no_act_needs_no_transaction_to_end(store, monkeypatch):
    system = unproved(SystemBuilder("shop", [Order, Line, Pick]))
    books = system.open(store, effects={Order: lambda *_: None})
    queries = recorded(monkeypatch)
    books.commit(Order())
    assert (queries.count("begin"), queries[-1]) == (1, "delete")


@pytest.mark.parametrize(
    "is_unready",
    [
        lambda ship: any(not line.picks for line in ship.order.lines),
        lambda ship: not all(line.picks for line in ship.order.lines),
    ],
    ids=["any", "all"],
)
def test_parts_are_written_read_and_deleted_together(store, monkeypatch, is_unready):
    builder = SystemBuilder("shop", [Order, Line, Pick, Ship])
    builder.when(Line)(lambda line: Pick(line=line))
    builder.never(Ship, is_unready, "Not yet.")
    builder.when(Ship)(lambda ship: Line(order=ship.order))
    builder.when(Pick, lambda pick: len(pick.line.order.lines) > 200)(lambda pick: delete(pick))
    books = unproved(builder).open(store)
    queries = recorded(monkeypatch)
    order = created(books.commit(Order(lines=[Line()] * 200)), Order)
    assert queries == ["begin", "insert", "insert", "insert", "commit"]
    queries.clear()
    assert len(books.commit(Ship(order=order)).deleted) == 200
    assert queries == ["begin", "select", "select", "select", "insert", "delete", "commit"]
    assert count(books, Pick) == 0
