"""Counts, sums and pages. Python over all the records is the oracle."""

import base64
import json
import random
from datetime import UTC, date, datetime, timedelta
from uuid import UUID

import pytest

from tests.commits.harness import created, recorded, unproved
from trax_sm import DefinitionError
from trax_sm.commits import Act, Shape, SystemBuilder, delete, parts
from trax_sm.commits.runtime import search


class Order(Act):
    lines: list["Line"] = parts("order")


class Line(Shape):
    order: Order
    cents: int = 1
    quantity: int | None = None
    weight: float = 0.1
    name: str | None = None
    day: date = date(2026, 1, 1)
    at: datetime | None = None
    key: UUID = UUID(int=0)
    gift: bool = False
    tags: list[str] = []


class Remove(Act, transient=True):
    line: Line


builder = SystemBuilder("till", [Order, Line, Remove])
gifts = builder.refinement(Line, lambda line: line.gift)
builder.when(Remove)(lambda act: delete(act.line))
till = unproved(builder)


@pytest.fixture
def books(store):
    return till.open(store)


@pytest.fixture
def lines(books):
    pick = random.Random(1).choice
    noon = datetime(2026, 1, 1, 12, tzinfo=UTC)
    made = [
        Line(
            cents=pick([-5, 0, 7, 2**40]),
            quantity=pick([None, 1, 3]),
            weight=pick([0.1, 0.1 + 0.2, 2.0]),
            name=pick([None, "", "a", "B", "é", "\uffff", "🎉"]),
            day=date(2026, 1, pick([1, 2, 30])),
            at=pick([None, noon, noon + timedelta(microseconds=1)]),
            key=UUID(int=pick([9, 10, 2**127])),
            gift=pick([True, False]),
            tags=pick([[], ["x"]]),
        )
        for _ in range(30)
    ]
    return books.commit(Order(lines=made)).created[1:]


def test_what_sql_can_say_takes_one_query(books, lines, monkeypatch):
    def price(line):
        return line.cents * (line.quantity or 1)

    queries = recorded(monkeypatch)
    answers = [
        books.count(Line),
        books.count(gifts, lambda line: price(line) > 7),
        books.exists(gifts),
        books.exists(gifts, lambda line: line.cents == 1),
        books.sum(Line, price),
        books.sum(gifts, lambda line: line.cents, lambda line: line.cents == 1),
        books.sum(Order, lambda order: sum(line.cents for line in order.lines if line.gift)),
    ]
    assert answers == [
        30,
        sum(line.gift and price(line) > 7 for line in lines),
        True,
        False,
        sum(map(price, lines)),
        0,
        sum(line.cents for line in lines if line.gift),
    ]
    assert (len(queries), {type(each) for each in answers}) == (len(answers), {int, bool})


def test_the_engine_decides_the_rest(books, lines, monkeypatch):
    monkeypatch.setattr(search, "CHUNK", 7)
    tagged = [line for line in lines if "x" in line.tags]
    assert books.sum(Line, lambda line: line.cents, lambda line: "x" in line.tags) == sum(
        line.cents for line in tagged
    )
    assert books.sum(Line, lambda line: len(line.tags)) == len(tagged)
    weight = books.sum(Line, lambda line: line.weight)
    assert weight == pytest.approx(sum(line.weight for line in lines), rel=1e-15)
    assert not books.exists(Line, lambda line: "y" in line.tags)
    assert repr(books.sum(Line, lambda line: line.weight, lambda line: "y" in line.tags)) == "0.0"


def test_a_sum_of_what_is_no_number_is_refused(books):
    for value in (lambda line: line.quantity, lambda line: line.name):
        with pytest.raises(DefinitionError, match="A sum"):
            books.sum(Line, value)


def in_python_order(lines, order_by, newest_first):
    ordered = lines[::-1] if newest_first else list(lines)
    for key in reversed(order_by):
        values = {line: getattr(line, key.lstrip("-")) for line in lines}
        ordered.sort(key=lambda line: (values[line] is None, values[line]), reverse=key[0] == "-")
    return ordered


def paged(books, *arguments, **options):
    pages, after = [], None
    while after or not pages:
        page = books.find(*arguments, **options, after=after)
        pages.append(list(page))
        after = page.next
    return pages


def test_pages_come_in_pythons_order(books, lines, monkeypatch):
    monkeypatch.setattr(search, "PAGE", 9)
    orders = [
        [],
        ["name"],
        ["-name", "at"],
        ["gift", "-quantity", "weight"],
        ["-day", "key"],
        ["id"],
    ]
    for at, order_by in enumerate(orders):
        options = {"order_by": order_by, "newest_first": at % 2 == 0}
        expected = in_python_order(lines, **options)
        assert list(books.find(Line, **options)) == expected, order_by
        pages = paged(books, Line, limit=6, **options)
        assert pages == [expected[start : start + 6] for start in range(0, 30, 6)], order_by
        tagged = paged(books, Line, lambda line: "x" in line.tags, limit=4, **options)
        assert [line for page in tagged for line in page] == [e for e in expected if e.tags]


def test_a_cursor_outlives_the_record_that_it_follows(books, lines):
    expected = in_python_order(lines, ["cents"], False)
    first = books.find(Line, order_by="cents", limit=3)
    with pytest.raises(RuntimeError, match="once all the records"):
        _ = first.next
    assert books.commit(Remove(line=list(first)[-1])).ok
    added = created(books.commit(Order(lines=[Line(cents=2**41)])), Line)
    assert list(books.find(Line, order_by="cents", after=first.next)) == [*expected[3:], added]


def test_bad_arguments_are_named(books, lines):
    def cursor(*position, order_by="day"):
        text = json.dumps([["Line", order_by, False], position])
        return base64.urlsafe_b64encode(text.encode()).decode()

    assert len(list(books.find(Line, order_by="day", after=cursor("2025-01-01", 0)))) == 30
    bad = ["", "é", "W1tb" * 9000, lines[0], cursor("2026-01-01", 1, order_by="name"), cursor(1)]
    bad += [cursor(*each) for each in (["2026-13-01", 1], [None, 1], ["2026-01-01", 2**70])]
    for after in bad:
        with pytest.raises(ValueError, match="the `next` of an earlier find"):
            books.find(Line, order_by="day", after=after)
    for order_by in ("tags", "cents; drop", "--cents", lambda line: line.cents):
        with pytest.raises(ValueError, match="Name one of id, order, cents"):
            books.find(Line, order_by=order_by)
    for limit in (0, "5", 2.5):
        with pytest.raises(ValueError, match="limit must"):
            books.find(Line, limit=limit)
