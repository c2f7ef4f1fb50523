"""Reading records. The authored Python is the oracle for what SQL and the engine select."""

import pickle
from datetime import UTC, date, datetime, timedelta, timezone
from enum import Enum
from functools import wraps
from itertools import product
from uuid import UUID

import pytest
from pydantic import BaseModel, JsonValue, ValidationError

from tests.commits.harness import created, unproved
from trax_sm import DefinitionError, today
from trax_sm.commits import Act, SystemBuilder, delete, every, inverse, parts
from trax_sm.commits.lowering.conditions import lower_condition
from trax_sm.commits.runtime.search import Candidates
from trax_sm.commits.runtime.world import World
from trax_sm.commits.vocabulary import SystemTranslation


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


class Address(BaseModel):
    city: str
    since: date | None = None


def shouted(method):
    return wraps(method)(lambda self: method(self).upper())


class Box(Act):
    label: str | None
    items: list["Item"] = inverse("box")

    @property
    def namesakes(self):
        return [box for box in every(Box) if box.label == self.label and box != self]

    @property
    @shouted
    def title(self):
        return f"Box {self.label}"


class Aging:
    @property
    def age(self):
        return today() - self.day


class Item(Aging, Act):
    box: Box | None = None
    n: int | None = None
    m: int | None = None
    weight: float = 0.1
    day: date = date(2026, 3, 1)
    at: datetime | None = None
    key: UUID | None = None
    colour: Colour = Colour.RED
    fragile: bool = False
    address: Address | None = None
    tags: list[str] = []
    extra: JsonValue = None


system = unproved(SystemBuilder("stock", [Box, Item], zone="UTC"))
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
EAST = timezone(timedelta(hours=2))
BEFORE_UTC = datetime(1, 1, 1, tzinfo=EAST)
KEY = UUID(int=0xABC)
LONG = "".join(chr(0x4E00 + n * 37 % 20_000) for n in range(3000))
MARCH_3 = date(2026, 3, 3)


def fails_early(item):
    if item.n is None:
        return False
    return item.n > 1


def fails_late(item):
    if item.fragile:
        return item.n == 1
    return False


def passes_early(item):
    if item.fragile:
        return True
    return item.n == 1


def names_what_decides_nothing(item):
    tags = len(item.tags)
    return item.n == 1 and tags < 9


def names_what_decides(item):
    tagged = "x" in item.tags
    return item.n == 1 and tagged


# SQL alone selects exactly the members of these.
SAID = [
    (Item, fails_early),
    (Item, fails_late),
    (Item, lambda i: not passes_early(i)),
    (Item, names_what_decides_nothing),
    (Item, lambda i: i.n == i.m),
    (Item, lambda i: i.n != i.m),
    (Item, lambda i: i.n != 1),
    (Item, lambda i: not (i.n == 1 or i.m is None)),
    (Item, lambda i: i.n is None or i.n > 1),
    (Item, lambda i: not (i.n is not None and i.m is not None and i.n + i.m < 3)),
    (Item, lambda i: i.n in (1, None)),
    (Item, lambda i: i.n not in [2]),
    (Item, lambda i: i.weight == 0.1 + 0.2 or 2 < i.weight <= 5),
    (Item, lambda i: i.fragile and i.colour is Colour.BLUE),
    (Item, lambda i: i.day + timedelta(days=1) < MARCH_3),
    (Item, lambda i: (MARCH_3 - i.day).days >= 1),
    (Item, lambda i: i.day - MARCH_3 > timedelta(0)),
    (Item, lambda i: i.at == NOON),
    (Item, lambda i: i.at is not None and i.at > NOON),
    (Item, lambda i: i.key == KEY),
    (Item, lambda i: i.box is not None and i.box.label != "a"),
    (Box, lambda b: b.label == LONG + "1"),
    (Box, lambda b: b.label == "'; drop table stock_box; -- :after {now}" or not b.items),
    (Box, lambda b: all(i.n != 2 for i in b.items)),
    (Box, lambda b: sum(1 for i in b.items if i.n is not None) > 2),
    (Box, lambda b: sum(len(b.items) for _ in b.items) > 1),
    (Box, lambda b: not any(i.m == 2 and i.fragile for i in b.items)),
]
# These leave a part to the engine.
UNSAID = [
    (Item, passes_early),
    (Item, lambda i: not fails_late(i)),
    (Item, names_what_decides),
    (Item, lambda i: not names_what_decides(i)),
    (Item, lambda i: i.n is not None and i.n % -2 == -1),
    (Item, lambda i: not (i.fragile and "x" in i.tags)),
    (Item, lambda i: i.address is not None and i.address.city == "Rome"),
    (Item, lambda i: i.n == i.fragile),
    (Item, lambda i: i.tags in [[], ["var", "self"]]),
    (
        Item,
        lambda i: i.at is not None and BEFORE_UTC < i.at <= NOON and i.at != BEFORE_UTC and i.tags,
    ),
    (Box, lambda b: not any(i.fragile and "x" in i.tags for i in b.items)),
    (Box, lambda b: all("x" in i.tags for i in b.items)),
    (Box, lambda b: len([i for i in b.items if "x" in i.tags]) == 1),
]


@pytest.fixture
def books(store, clock):
    return system.open(store, clock)


def test_find_selects_what_python_would(books):
    labels = ["a", None, LONG + "1", LONG + "2", "empty"]
    boxes = [created(books.commit(Box(label=label)), Box) for label in labels]
    for at, (n, m) in enumerate([*product([None, 1, 2], repeat=2)] * 2):
        item = Item(
            box=[None, *boxes[:4]][at % 5],
            n=n,
            m=m,
            weight=[0.1 + 0.2, 0.3, 5.0][at % 3],
            day=date(2026, 3, 1 + at % 4),
            at=[None, NOON.astimezone(EAST), NOON + timedelta(microseconds=1)][at % 3],
            key=[None, KEY, UUID(int=1)][at % 3],
            colour=list(Colour)[at % 2],
            fragile=at % 4 < 2,
            address=Address(city="Rome") if at % 4 else None,
            tags=["x"] * (at % 7 < 2),
        )
        assert books.commit(item).ok
    for shape, test in SAID + UNSAID:
        records, line = list(books.find(shape)), test.__code__.co_firstlineno
        expected = [record for record in records if test(record)]
        assert 0 < len(expected) < len(records), line
        assert list(books.find(shape, test)) == expected, line
        assert (books.count(shape, test), books.exists(shape, test)) == (len(expected), True), line
        translation = SystemTranslation(shapes=system._model.shapes, zone="UTC")
        condition = lower_condition(shape, test, None, translation)
        candidates = Candidates(books._runtime.system, condition, books._runtime.now())
        in_sql = [id for id, _ in books._run(candidates.next_chunk())]
        assert (in_sql == [record.id for record in expected]) == ((shape, test) in SAID), line


def test_values_come_back_as_they_were_given(books):
    values = {
        "n": 2**53 - 1,
        "weight": 5e-324,
        "day": date(1, 1, 1),
        "at": datetime(9999, 12, 31, 23, 59, 59, 999_999, EAST),
        "key": KEY,
        "colour": Colour.BLUE,
        "fragile": True,
        "address": Address(city="🏛 \\u0000 '", since=date(2024, 2, 29)),
        "tags": ["", "é"],
        "extra": {"big": 1e21, "list": [None, True, 1]},
    }
    accepted = created(books.commit(Item(**values)), Item)
    for item in (accepted, books.get(Item, accepted.id)):
        assert {name: getattr(item, name) for name in values} == values


def test_a_condition_may_name_records(books):
    one, other, third = (created(books.commit(Box(label=None)), Box) for _ in range(3))
    items = [created(books.commit(Item(box=box)), Item) for box in (one, other, third)]
    named, nameless, both = Box.ref(one.id), Box.ref("\0"), [one, other]
    assert list(books.find(Item, lambda item: item.box == named)) == items[:1]
    assert list(books.find(Item, lambda item: item.box == Box.ref(other.id))) == items[1:2]
    assert list(books.find(Item, lambda item: item.box in both)) == items[:2]
    assert list(books.find(Item, lambda item: item in third.items)) == items[2:]
    assert list(books.find(Box, lambda box: box.id == other.id)) == [other]
    with pytest.raises(DefinitionError, match="NUL"):
        books.find(Item, lambda item: item.box == nameless)


def test_a_sum_past_64_bits_in_one_record_does_not_fail_the_search_for_others(store):
    class Bag(Act):
        coins: list["Coin"] = parts("bag")

    class Coin(Act):
        bag: Bag
        worth: int

    books = unproved(SystemBuilder("purse", [Bag, Coin], zone="UTC")).open(store)
    most = 2**53 - 1
    books.commit(Bag(coins=[Coin(worth=most)] * 1100))
    bag = created(
        books.commit(Bag(coins=[Coin(worth=n) for n in (most, most, -most, -most, -3)])), Bag
    )
    assert list(books.find(Bag, lambda b: sum(coin.worth for coin in b.coins) == -3)) == [bag]


def test_a_records_properties_read_the_books_clock_and_records(books, clock):
    one, other = (created(books.commit(Box(label=None)), Box) for _ in range(2))
    item = created(books.commit(Item(box=one)), Item)
    clock.advance(days=3)
    assert (item.age, item.box.namesakes, one.title) == (timedelta(days=3), [other], "BOX NONE")


def test_a_search_outlives_the_deletion_of_what_it_was_about_to_read(store, monkeypatch):
    class Burn(Act, transient=True):
        box: Box

    builder = SystemBuilder("stock", [Box, Item, Burn], zone="UTC")
    builder.when(Burn)(lambda burn: delete(burn.box))
    books = unproved(builder).open(store)
    boxes = [created(books.commit(Box(label="a")), Box) for _ in range(2)]
    items = [created(books.commit(Item(box=box)), Item) for box in boxes]
    existing = World.existing

    def then_burn(*arguments):
        monkeypatch.setattr(World, "existing", existing)
        found = yield from existing(*arguments)
        assert books.commit(Burn(box=boxes[0])).ok
        return found

    monkeypatch.setattr(World, "existing", then_burn)
    assert list(books.find(Item, lambda i: i.box is not None and i.box.label == "a")) == items[1:]


def test_records_are_read_only(books):
    box = created(books.commit(Box(label="a")), Box)
    with pytest.raises(ValidationError):
        box.label = "b"
    assert not {"save", "update", "delete"} & set(dir(books))


def test_a_record_keeps_its_id_when_it_is_pickled_copied_or_dumped(books):
    box = created(books.commit(Box(label="a")), Box)
    item = created(books.commit(Item(box=box).model_copy(deep=True)), Item)
    assert pickle.loads(pickle.dumps(item)).box == box
    assert repr(box) == f"Box(id={box.id!r}, label='a')"
    assert item.box.model_dump() == {"id": box.id, "label": "a"}
    dumped = item.model_dump(mode="json", include={"box", "day"})
    assert dumped == {"id": item.id, "box": box.id, "day": "2026-03-01"}
    assert box.model_dump(exclude={"id"}) == {"label": "a"}


def test_what_find_gives_is_neither_true_nor_false(books):
    with pytest.raises(TypeError, match="exists"):
        bool(books.find(Box))


def test_an_id_that_names_no_record_of_the_shape_gives_none(books):
    box = created(books.commit(Box(label="a")), Box)
    assert [books.get(Item, id) for id in (box.id, "", "\0", 7)] == [None] * 4
    with pytest.raises(DefinitionError, match="Address is not a shape"):
        books.find(Address)


def test_bad_acts_are_malformed_and_name_the_field(books):
    box = created(books.commit(Box(label="a")), Box)
    cases = [
        ({"label": "a"}, ()),
        (Address(city="Rome"), ()),
        (box, ()),
        (Item(box=Box.ref("none")), ("box",)),
        (Item(box=Box.ref("\0")), ("box",)),
        (Item(box=Box(label="unsaved")), ("box",)),
        (Item.model_construct(box=Item.ref(box.id)), ("box",)),
        (Item.model_construct(n="1"), ("n",)),
        (Item(n=2**53), ("n",)),
        (Item(weight=float("nan")), ("weight",)),
        (Item(at=datetime(2026, 1, 1)), ("at",)),
        (Item(at=BEFORE_UTC), ("at",)),
        (Item, ()),
        (Item().model_copy(update={"size": 1}), ("size",)),
        (Box.model_construct(), ("label",)),
        (Box(label="a", items=[Item()]), ("items",)),
    ]
    for act, path in cases:
        result = books.commit(act)
        assert (result.code, result.issues[0].path if result.issues else ()) == ("malformed", path)
    assert (list(books.find(Box)), list(books.find(Item))) == ([box], [])
