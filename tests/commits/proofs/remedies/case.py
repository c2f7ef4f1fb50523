"""The small bank that every case starts from, and how a case is turned into source."""

from typing import NamedTuple

PRELUDE = """
from datetime import date, timedelta
from pydantic import Field
from trax_sm import today
from trax_sm.commits import Act, Shape, SystemBuilder, delete, every, inverse, parts

class Account(Shape):
    cents: int = 0
    flag: bool = False
    due: date = date(2026, 1, 1)
    entries: list["Entry"] = inverse("account")

class Entry(Shape):
    account: Account
    cents: int = 0
    on: date = date(2026, 1, 1)
    key: str = ""

class Pay(Act, transient=True):
    account: Account
    other: Account
    cents: int
    key: str

def enter(pay): Entry(account=pay.account, cents=pay.cents, key=pay.key)
def charge(pay): pay.account.cents += pay.cents
def note(account): Entry(account=account, on=today())
def flag(account): account.flag = True
def nothing(record): pass
"""
# This goes between a case's shapes and its rules.
SYSTEM = """
shapes = [s for s in list(globals().values()) if isinstance(s, type) and issubclass(s, Shape)]
system = SystemBuilder("bank", [s for s in shapes if s not in (Shape, Act)], zone="UTC")
when, never = system.when, system.never
"""


class Case(NamedTuple):
    """A system that `check` finds fault with, as the source of its rules and any further shapes.

    Each of the `fixes` is keyed by words from the finding's remedy. It is a list of edits, each
    of which is a piece of the source and its replacement.
    """

    check: str
    rules: str
    fixes: dict[str, list[tuple[str, str]]]
    shapes: str = ""

    def source(self, edits=()):
        source = PRELUDE + self.shapes + SYSTEM + self.rules
        for old, new in edits:
            assert old in source
            source = source.replace(old, new)
        return source


BATCH = """
class Batch(Act):
    account: Account
    items: list["Item"] = parts("batch")
class Item(Shape):
    batch: Batch
    cents: int
"""
