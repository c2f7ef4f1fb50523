"""Text, dates, sorting and `match`: each function is called, and its translation is run."""

from datetime import UTC, date, datetime, timedelta
from enum import Enum, IntEnum
from zoneinfo import ZoneInfo

import pytest

from tests.authoring.mistakes import check_error, guard, helper
from tests.authoring.test_translation import Bank, Card, Facts, Line, Size, machine_for, run
from trax_sm import add_months


class Rank(IntEnum):
    LOW = 1


class Mixed(str, Enum):  # noqa: UP042
    ONE = "1"


class Shouted(Enum):
    QUIET = "q"

    def __str__(self):
        return "QUIET!"


DENVER = ZoneInfo("America/Denver")
OPENING = datetime(2026, 3, 7, 12, tzinfo=DENVER)  # The clocks go forward that night.
DAY = timedelta(days=1)
WAITS = {Size.SMALL: DAY, Size.LARGE: timedelta(hours=4)}


def weekday(s):
    match s.colour:
        case "red" | "blue" if s.n > 0:
            return "guarded"
        case "red":
            return "red"
        case "blue":
            return "blue"


def fee(s):
    match s.spare:
        case None:
            cents = "none"
        case Bank(kind="wire"):
            cents = "wire"
        case Card(last4=digits) if digits.startswith("4"):
            cents = digits
        case Card() | Bank():
            cents = "other"
    return cents


def ends(s):
    match s.numbers:
        case []:
            return []
        case [first, *between, last]:
            return [last, *between, first]
    return s.numbers


def pair(s):
    match s.nothing, s.something:
        case None, int(n):
            return n + 1
        case _:
            return 0


def unsure(s):
    match s.yes if s.n < 0 else None:
        case False:
            return "no"
        case None:
            return "unsure"
        case True:
            return "yes"


def shadowing(s):
    line, len = s.lines[1], 7
    match [line]:
        case [Line(sku=line, quantity=3 as quantity)]:
            return f"{line}{quantity}{len}"
    return ""


def swapping(s):
    line = s.lines[1]
    match line:
        case Line(sku=line, quantity=quantity):
            return line + str(quantity)


CASES = {
    "f-string": (
        lambda s: f"<{s.colour}> {s.n}{{}}{s.yes!s} {s.day}",
        str,
        "<red> -7{}True 2024-02-29",
    ),
    "empty f-string": (lambda s: f"", str, ""),  # noqa: F541
    "leading zeros": (lambda s: f"{s.n:04d} {-s.n:03} {s.n:01d} {s.n:d}", str, "-007 007 -7 -7"),
    "str": (lambda s: [str(s.n), str(s.months), str(s.id)[-3:]], list[str], ["-7", "24", "abc"]),
    "enums as text": (
        lambda s: f"{s.size} {Rank.LOW} {Mixed.ONE} {Shouted.QUIET}",
        str,
        "Size.LARGE 1 Mixed.ONE QUIET!",
    ),
    "case": (lambda s: ("ΟΔΟΣ İ".lower() + s.colour + "ß").upper(), str, "ΟΔΟΣ I\u0307REDSS"),
    "split": (lambda s: s.text.split() + s.text.split("😀"), list[str], ["a😀b", " a", "b\x1c"]),
    "split once": (lambda s: f"{s.n} a b".split(maxsplit=1), list[str], ["-7", "a b"]),
    "replace": (lambda s: s.text.replace(" ", "").replace("", ".", 2), str, ".a.😀b\x1c"),
    "join": (lambda s: "-".join(line.sku for line in s.lines), str, "a-b"),
    "sorted": (lambda s: sorted([10, *s.numbers]), list[int], [1, 2, 3, 10]),
    "sorted down": (lambda s: sorted(s.stock.values(), reverse=True), list[int], [1, 0]),
    "date": (lambda s: date(s.day.year + 1, month=4, day=6), date, date(2025, 4, 6)),
    "first of the month": (lambda s: s.day.replace(day=1), date, date(2024, 2, 1)),
    "months": (lambda s: add_months(s.day, s.months // 2), date, date(2025, 2, 28)),
    "months of a datetime": (lambda s: add_months(s.noon, s.n).date(), date, date(2023, 8, 1)),
    "minutes": (
        lambda s: s.same + timedelta(hours=1, minutes=s.n),
        datetime,
        datetime(2024, 2, 29, 23, 23, tzinfo=UTC),
    ),
    "hours or days": (lambda s: (s.noon - WAITS[s.size]).day, int, 29),
    "a date moves by whole days": (
        lambda s: [s.day - WAITS[s.size], s.day + -WAITS[s.size]],
        list[date],
        [date(2024, 2, 29), date(2024, 2, 28)],
    ),
    "parts of a timedelta": (
        lambda s: [(WAITS[s.size] * s.n).days, (WAITS[s.size] * s.n).seconds],
        list[int],
        [-2, 72_000],
    ),
    "date in a zone": (lambda s: s.noon.astimezone(DENVER).date(), date, date(2024, 2, 29)),
    "a day after a zoned constant": (
        lambda s: [OPENING + DAY, OPENING - DAY * -2, add_months(OPENING, 1)],
        list[datetime],
        [datetime(2026, *day, 18, tzinfo=UTC) for day in [(3, 8), (3, 9), (4, 7)]],
    ),
    "a field moved beside a zoned constant": (lambda s: OPENING > s.same + DAY * s.n, bool, True),  # noqa: SIM300
    "match on choices": (weekday, str, "red"),
    "match on models": (fee, str, "4242"),
    "match on a bool": (unsure, str, "yes"),
    "match on a list": (ends, list[int], [2, 1, 3]),
    "match on a pair": (pair, int, 5),
    "match beside a local len": (shadowing, str, "b37"),
    "match that captures its own subject": (swapping, str, "b3"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_translation_means_what_python_means(name):
    function, annotation, expected = CASES[name]
    assert function(Facts()) == expected
    assert run(function, annotation) == expected


@pytest.mark.parametrize(
    "function",
    [lambda s: date(s.day.year + 1, 2, 29).day, lambda s: len(s.text.split(s.text[:0]))],
    ids=["no such day", "empty separator"],
)
def test_what_python_raises_on_is_an_internal_error(function):
    with pytest.raises(ValueError):
        function(Facts())
    machine = machine_for(function, int)
    assert machine.advance(machine.initial(), "Go").code == "internal-error"


def test_whole_days_are_counted_as_days():
    """The solver and the SQL of `find` rely on it."""
    machine = machine_for(lambda s: (s.day + DAY * s.n) - s.day > timedelta(weeks=1), bool)
    day, n = (["get", ["var", "context"], name] for name in ("day", "n"))
    between = ["daysBetween", day, ["addDays", day, ["mul", 1, n]]]
    assert machine.ir["edges"][0]["context"][1]["value"] == ["gt", between, 7]


ZONED = "AT = datetime(2026, 3, 7, tzinfo=ZoneInfo('America/Denver'))\n"
REFUSED = {
    "float as text": (guard("str(s.n / 2)"), "is a float", "on the page"),
    "None as text": (guard("f'{s.nickname}'"), "may be None", "Test it"),
    "repr": (guard("f'{s.name!r}'"), "!r", "{value}"),
    "computed format": (guard("f'{s.n:0{s.n}d}'"), "not written out", "05d"),
    "join of numbers": (guard("''.join([s.n])"), "only text is joined", "str(n)"),
    "join of a set": ("AB = {'a', 'b'}\n" + guard("''.join(AB)"), "order", "list of the keys"),
    "sorted text": (guard("sorted([s.name])"), "values of str", "numbers or dates"),
    "sorted by key": (guard("sorted([s.n], key=abs)"), "key=", "numbers or dates"),
    "milliseconds": (guard("timedelta(milliseconds=s.n)"), "arguments", "minutes"),
    "zoned constant moved by a field": (
        ZONED + guard("AT + timedelta(s.n) > now()"),
        "may change its offset",
        "astimezone(UTC)",
    ),
    "zoned constant out of a table": (
        ZONED + "ALL = [{'at': AT}]\n" + guard("any(add_months(x['at'], 1) > now() for x in ALL)"),
        "may change its offset",
        "astimezone(UTC)",
    ),
    "zoned constant in a name": (
        ZONED + helper("at = AT if s.n else now()", "return at - timedelta(1) > now()  # here"),
        "may change its offset",
        "astimezone(UTC)",
    ),
    "misspelt case": (
        helper("match s.plan:", "    case 'premium':  # here", "        return True"),
        "never 'premium'",
        "'pro'",
    ),
    "dict pattern": (
        helper("match s.n:", "    case {'a': 1}:  # here", "        return True"),
        "dict",
        ".get(",
    ),
    "unnamed fields": (
        helper("match s.lines[0]:", "    case Line('a'):  # here", "        return True"),
        "does not name",
        "Line(field=value)",
    ),
    "capture on each side": (
        helper("match s.lines:", "    case [x] | [_, x]:  # here", "        return True"),
        "each side",
        "a case for each",
    ),
    "capture kept after a false guard": (
        helper("n = 0", "match s.n:", "    case n if n > 1:  # here", "        pass", "return n"),
        "overwrites `n`",
        "new name",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_would_mean_something_else_is_refused(define, name):
    check_error(define, *REFUSED[name])
