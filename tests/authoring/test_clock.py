"""`today()` needs a time zone, and a constant that was read from the clock is refused."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.authoring.mistakes import check_error, field, guard, helper
from tests.fuzz.node import in_python, node_engine
from trax_sm import DefinitionError, Machine, today
from trax_sm.ir.errors import IrError

NOWHERE = "flow = MachineBuilder('m', initial=Start())\n"
DENVER = "flow = MachineBuilder('m', initial=Start(), zone='America/Denver')\n"
STAMP = "flow.on(Start, Go).to(Start, day=lambda *_: today())"


@pytest.mark.parametrize(
    "clock",
    [
        "2026-06-15T19:00-06:00",
        "2026-03-07T23:59:59.999-07:00",
        "2026-03-09T00:00-06:00",
        "2026-11-01T23:30-07:00",
    ],
)
def test_today_is_the_day_in_the_machines_zone_in_both_engines(define, clock):
    machine = define(DENVER + STAMP).flow.build()
    start = machine.serialize(machine.initial())
    call = {"snapshot": start, "trigger": "Go", "input": "{}", "now": clock}
    assert f'"day":"{clock[:10]}"' in in_python(machine, call)["wire"]
    with node_engine() as in_node:
        assert in_node(machine.ir, [call]) == [in_python(machine, call)]


def test_a_rule_may_name_its_own_zone(define):
    source = NOWHERE + STAMP.replace("today()", "today(ZoneInfo('Asia/Tokyo'))")
    machine = define(source).flow.build()
    moved = machine.advance(machine.initial(), "Go", now=datetime(2026, 1, 1, 15, tzinfo=UTC))
    assert moved.snapshot.context["day"] == "2026-01-02"


def test_the_zone_is_in_the_ir_and_in_its_hash(define):
    zoned, plain = (define(flow + guard("s.n")).flow.build() for flow in (DENVER, NOWHERE))
    assert zoned.ir["zone"] == "America/Denver" and "zone" not in plain.ir
    assert zoned.schema_hash != plain.schema_hash


def test_an_ir_with_an_unknown_zone_is_refused(define):
    ir = define(DENVER + STAMP).flow.build().ir
    with pytest.raises(IrError, match=r"/zone.*not an IANA"):
        Machine.from_ir({**ir, "zone": "Denver"})
    edge = {**ir["edges"][0], "context": ["dateIn", ["var", "now"], "../etc"]}
    with pytest.raises(IrError, match=r"/context/2.*not an IANA"):
        Machine.from_ir({**ir, "edges": [edge]})


def test_as_plain_python_today_needs_its_zone():
    east, west = today("Pacific/Kiritimati"), today(ZoneInfo("Etc/GMT+12"))
    assert timedelta(1) <= east - west <= timedelta(2)
    with pytest.raises(DefinitionError, match=r"(?s)test_clock.py.*Name the zone"):
        today()


ONCE, IN_THE_RULE = "is read once", "in the rule"
UTC_DATE = "the date in UTC", "today()"
REFUSED = {
    "no zone": (NOWHERE + guard("s.day < today()"), "needs a time zone", "zone="),
    "no zone for an invariant": (
        NOWHERE + "class Book(Trigger):\n    @invariant('No.')\n"
        "    def ok(self): return today().day > 1  # here\nflow.on(Start, Book).to(End)",
        "needs a time zone",
        "zone=",
    ),
    **{
        f"zone {zone}": (
            f"MachineBuilder('m', initial=Start(), zone={zone})  # here",
            "not a time zone",
            "IANA",
        )
        for zone in ["'Denver'", "'localtime'", "''", "timezone(timedelta(hours=1))"]
    },
    "zone from a field": (guard("s.day < today(s.name)"), "not a constant", "a branch"),
    "date of now": (DENVER + guard("now().date() > s.day"), *UTC_DATE),
    "year of now with no zone": (NOWHERE + guard("now().year"), *UTC_DATE),
    "age at now": (DENVER + guard("years_between(s.day, now())"), *UTC_DATE),
    "day of a moved now": (
        DENVER + helper("soon = now() + timedelta(hours=1)", "return soon.day  # here"),
        *UTC_DATE,
    ),
    "today as a default": (field("on: date = today()"), "plain Python", "inside a rule"),
    "today as a factory": (field("on: date = Field(default_factory=today)"), "differ", "an edge"),
    "constant": ("DAY = date.today()  # here\n" + guard("s.day < DAY"), ONCE, IN_THE_RULE),
    "constant of a constant": (
        "DAY, N = date.today(), 1  # here\nYEAR = (DAY - timedelta(N)).year\n"
        + guard("s.n < YEAR"),
        ONCE,
        IN_THE_RULE,
    ),
    "constant from a helper": (
        "def cutoff():\n    at = datetime.now(UTC)  # here\n    return at.date()\n"
        "DAYS = [cutoff()]\n" + guard("s.day in DAYS"),
        ONCE,
        IN_THE_RULE,
    ),
    "attribute of a class": (
        "class Terms:\n    START = now()  # here\n" + guard("now() > Terms.START"),
        ONCE,
        IN_THE_RULE,
    ),
    "default argument": (
        "flow.on(Start, Go).when(lambda s, _, d=date.today(): s.day < d, 'No.').to(End)  # here",
        ONCE,
        IN_THE_RULE,
    ),
    "variable of a factory": (
        "def add():\n    day = date.today()  # here\n    "
        + guard("s.day < day").removesuffix("# here")
        + "\nadd()",
        ONCE,
        IN_THE_RULE,
    ),
    "constant given to an edge": (
        "DAY = date.today()  # here\nflow.on(Start, Go).to(Start, day=DAY)",
        ONCE,
        "Pass a function",
    ),
    "year as a default": (field("year: int = date.today().year"), ONCE, "in a rule"),
    "initial state": (
        "MachineBuilder('m', initial=Start(day=date.today()))  # here",
        ONCE,
        "on an edge",
    ),
    "a journey's condition": (
        "YEAR = date.today().year  # here\nclass Form(State):\n    line: Line | None = None\n"
        "flow = MachineBuilder('m', initial=Form())\n"
        "flow.journey(Form).section('all', 'All').page('line', 'A', when=lambda _: YEAR > 1)",
        ONCE,
        IN_THE_RULE,
    ),
    "a journey's check": (
        "YEAR = date.today().year  # here\nclass Form(State):\n    line: Line | None = None\n"
        "flow = MachineBuilder('m', initial=Form())\n"
        "page = flow.journey(Form).section('all', 'All').page('line', 'A')\n"
        "page.check(lambda _, line: line.quantity < YEAR, 'No.')",
        ONCE,
        IN_THE_RULE,
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_day_that_would_be_wrong_is_refused(define, name):
    check_error(define, *REFUSED[name])


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("import {} as settings", "settings.DAY"),
        ("from {} import DAY as CUTOFF", "CUTOFF"),
        ("from {} import *", "DAY"),
    ],
)
def test_a_constant_is_followed_into_another_module(define, statement, name):
    settings = define("DAY = date.today()  # here")
    source = f"{statement.format(settings.__name__)}\n{guard(f's.day < {name}')}"
    check_error(define, source, ONCE, IN_THE_RULE)


def test_a_constant_beside_a_reading_of_the_clock_is_taken(define):
    source = """
        class Settings:
            def __init__(self, started): self.limit = 5
        def load():
            print(datetime.now())
            return 7
        STARTED, LIMIT = datetime.now(), load()
        SETTINGS = Settings(STARTED)
        def add(STARTED):
            flow.on(Start, Go).to(Start, n=lambda *_: LIMIT + SETTINGS.limit + STARTED)
        add(1)
    """
    machine = define(source).flow.build()
    assert machine.advance(machine.initial(), "Go").snapshot.context["n"] == 13
