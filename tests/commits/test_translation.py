"""Systems share the translator of machines: its zone, its operators and what it refuses."""

import runpy
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from trax_sm import DefinitionError, add_months, now, today
from trax_sm.commits import Act, Shape, SystemBuilder

DENVER = ZoneInfo("America/Denver")
EVENING = datetime(2026, 6, 16, 1, tzinfo=UTC)  # It is still the 15th in Denver.
IMPORTED_ON = date.today()


class Hold(Act):
    name: str = ""
    sizes: list[int] = []
    due: date = date(2026, 6, 15)
    placed: datetime = EVENING

    @property
    def is_due_today(self):
        return self.due == today()

    @property
    def age(self):
        return today() - self.due + timedelta(hours=1)


class Note(Shape):
    text: str


def builder(zone=DENVER):
    return SystemBuilder("holds", [Hold, Note], zone=zone)


@pytest.fixture
def books(store):
    books = builder().build().open(store, clock=lambda: EVENING)
    books.commit(Hold(name="Straße 1", sizes=[10, 9], placed=EVENING - timedelta(minutes=15)))
    books.commit(Hold(name="b", sizes=[1], due=date(2026, 5, 31), placed=EVENING))
    return books


FIRST_ONLY = {
    "today": lambda it: it.due == today(),
    "minutes": lambda it: it.placed + timedelta(minutes=15) <= now(),
    "minutes before now": lambda it: it.placed < now() - timedelta(minutes=14),
    "months": lambda it: add_months(it.due, 1) != date(2026, 6, 30),
    "date": lambda it: it.due >= date(today().year, today().month, 1),
    "date in the zone": lambda it: it.placed.astimezone(DENVER).date() == it.due,
    "upper": lambda it: it.name.upper() == "STRASSE 1",
    "lower": lambda it: it.name.lower() not in ("b", "c"),
    "split": lambda it: len(it.name.split()) == 2,
    "replace and join": lambda it: "-".join([it.name.replace(" ", ""), "x"]) == "Straße1-x",
    "f-string": lambda it: it.name.endswith(f" {len(it.sizes) - 1}"),
    "sorted": lambda it: sorted(it.sizes)[0] == 9,
}


@pytest.mark.parametrize("name", FIRST_ONLY)
def test_find_takes_each_operator(books, name):
    assert [hold.name for hold in books.find(Hold, FIRST_ONLY[name])] == ["Straße 1"]


def test_a_records_properties_go_by_the_systems_zone(books):
    first, second = books.find(Hold)
    assert first.is_due_today and second.age == timedelta(days=15, hours=1)


def test_a_body_may_use_match(store):
    system = builder()

    @system.when(Hold)
    def note(hold):
        match hold.name.split():
            case [word] if word != "skip":
                Note(text=word.upper())
            case [first, *_, last]:
                Note(text=f"{last}, {first}")

    books = system.build().open(store)
    for name in ("a", "skip", "b c d", ""):
        books.commit(Hold(name=name))
    assert [each.text for each in books.find(Note)] == ["A", "d, b"]


@pytest.mark.parametrize(
    ("zone", "condition", "problem"),
    [
        (None, lambda it: it.due < today(), "needs a time zone"),
        (DENVER, lambda it: it.placed.date() < today(), "the date in UTC"),
        (DENVER, lambda it: it.due < IMPORTED_ON, "is read once"),
    ],
)
def test_a_day_that_would_be_wrong_is_refused_at_build_and_in_find(store, zone, condition, problem):
    system = builder(zone)
    with pytest.raises(DefinitionError, match=problem):
        system.build().open(store).find(Hold, condition)
    system.never(Hold, condition, "No.")
    with pytest.raises(DefinitionError, match=problem):
        system.build()


def test_find_may_use_its_callers_own_reading_of_the_clock(books):
    day = date.today() + timedelta(days=365 * 50)
    assert len(list(books.find(Hold, lambda it, last=day: it.due < day <= last))) == 2


def test_find_runs_the_condition_that_was_imported(books, tmp_path):
    source = "def chosen(books, shape):\n    return books.find(shape, lambda it: it.name == 'b')\n"
    paths = [tmp_path / "used.py", tmp_path / "unused.py"]
    for path in paths:
        path.write_text(source)
    used, unused = (runpy.run_path(path)["chosen"] for path in map(str, paths))
    [found] = used(books, Hold)
    for path in paths:
        path.write_text(source.replace("==", "!=") + "# The next release.\n")
    assert list(used(books, Hold)) == [found]
    with pytest.raises(DefinitionError, match="restart"):
        unused(books, Hold)
