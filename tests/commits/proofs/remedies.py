"""A system for each finding, and for each thing that its remedy says to do, the edits that do it.

A fix is keyed by the remedy's own words. It is a list of pairs: some source, and what replaces it.
"""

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
# Between a case's shapes and its rules.
SYSTEM = """
shapes = [s for s in list(globals().values()) if isinstance(s, type) and issubclass(s, Shape)]
system = SystemBuilder("bank", [s for s in shapes if s not in (Shape, Act)], zone="UTC")
when, never = system.when, system.never
"""


class Case(NamedTuple):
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
OPTIONAL = (
    "class Entry(Shape):\n    account: Account",
    "class Entry(Shape):\n    account: Account | None",
)
COPIES = ("when(Pay)(nothing)", "when(Pay)(enter)")

CASES = {
    "every of a transient act": Case(
        "isolation",
        "when(Pay)(nothing)\nnever(Pay, lambda p: any(e.key == p.key for e in every(Pay)), 'No.')",
        {"copies the fields that are needed, and search": [COPIES, ("every(Pay)", "every(Entry)")]},
    ),
    "a later rule on a transient act": Case(
        "isolation",
        "when(Pay)(nothing)\nwhen(Pay, after_commit=True)(charge)",
        {"and put this rule on that": [COPIES, ("when(Pay, after", "when(Entry, after")]},
    ),
    "a rule creates a transient act": Case(
        "isolation",
        "when(Pay)(charge)\n"
        "when(Entry)(lambda e: Pay(account=e.account, other=e.account, cents=1, key=''))",
        {
            "through a shared helper": [
                ("Pay(account=e.account, other=e.account, cents=1, key='')", "charge(e)")
            ],
            "create a kept record": [
                ("Pay(account=e.account, other=e.account, cents=1, key='')", "Account(cents=1)")
            ],
        },
    ),
    "a reference to a transient act": Case(
        "isolation",
        "when(Pay)(lambda pay: Receipt(pay=pay))",
        {
            "Copy the fields": [("pay: Pay", "key: str"), ("pay=pay", "key=pay.key")],
            "drop transient=True": [(", transient=True", "")],
        },
        "class Receipt(Shape):\n    pay: Pay",
    ),
    "a kept part of a transient act": Case(
        "isolation",
        "when(Pay)(nothing)\nwhen(Batch)(nothing)",
        {"Declare the part as": [("Item(Shape)", "Item(Act, transient=True)")]},
        BATCH.replace("Batch(Act)", "Batch(Act, transient=True)"),
    ),
    "a list of transient acts": Case(
        "isolation",
        "when(Pay)(nothing)\nwhen(Ring)(nothing)",
        {
            "and list that": [
                ("class Ring(", "class Rung(Shape):\n    bell: Bell\nclass Ring("),
                ("list['Ring']", "list['Rung']"),
                ("when(Ring)(nothing)", "when(Ring)(lambda ring: Rung(bell=ring.bell))"),
            ]
        },
        "class Bell(Shape):\n    rings: list['Ring'] = inverse('bell')\n"
        "class Ring(Act, transient=True):\n    bell: Bell",
    ),
    "an act with no answer": Case(
        "coverage",
        "when(Pay, lambda p: p.cents > 0)(charge) #",
        {
            "Add a rule for that case": [("#", "; when(Pay, lambda p: p.cents <= 0)(enter)")],
            "refuse it with never": [("#", "; never(Pay, lambda p: p.cents <= 0, 'No.')")],
            "`not` the same condition": [("#", "; when(Pay, lambda p: not p.cents > 0)(enter)")],
        },
    ),
    "one rule writes twice": Case(
        "one-writer",
        "when(Pay)(nothing)\n@when(Item)\ndef add(it): it.batch.account.cents += it.cents",
        {
            "in a rule on the act": [
                ("@when(Item)", "@when(Batch)"),
                (
                    "it.batch.account.cents += it.cents",
                    "it.account.cents += sum(i.cents for i in it.items)",
                ),
            ],
            "on the record that is written": [
                (
                    "@when(Item)",
                    "@when(Account, lambda a: any(i.batch.account == a for i in every(Item)))",
                ),
                ("it.batch.account.cents += it.cents", "it.cents += 1"),
            ],
            "create a record in each firing": [
                (
                    "it.batch.account.cents += it.cents",
                    "Entry(account=it.batch.account, cents=it.cents)",
                )
            ],
        },
        BATCH,
    ),
    "two rules write": Case(
        "one-writer",
        "when(Pay)(charge)\n@when(Pay, lambda p: p.cents > 9)\ndef cap(pay): pay.account.cents = 9",
        {
            "exclude each other": [("when(Pay)(", "when(Pay, lambda p: p.cents <= 9)(")],
            "do both in one rule": [
                ("when(Pay)(charge)\n@when(Pay, lambda p: p.cents > 9)", "@when(Pay)"),
                ("cents = 9", "cents = 9 if pay.cents > 9 else pay.account.cents + pay.cents"),
            ],
        },
    ),
    "a later rule overwrites": Case(
        "one-writer",
        "@when(Pay)\ndef both(pay): charge(pay); enter(pay)\n"
        "@when(Entry)\ndef clear(entry): entry.account.cents = 0",
        {
            "Assign it in one of them": [("charge(pay); ", "")],
            "test cents in the condition": [
                ("(Entry)", "(Account, lambda a: a.cents > 9)"),
                ("entry.account.cents = 0", "entry.cents = 0"),
            ],
        },
    ),
    "a body loses its own write": Case(
        "one-writer",
        "@when(Pay)\ndef move(pay): charge(pay); pay.other.cents -= pay.cents",
        {
            "say so in the condition": [
                (
                    "@when(Pay)",
                    "when(Pay, lambda p: p.account == p.other)(enter)\n"
                    "@when(Pay, lambda p: p.account != p.other)",
                )
            ],
            "with a never when they are equal": [
                ("@when", "never(Pay, lambda p: p.account == p.other, 'No.')\n@when")
            ],
            "assign the field once": [("charge(pay); ", "")],
        },
    ),
    "a sibling changes what a body reads": Case(
        "order",
        "when(Pay)(charge)\n"
        "@when(Pay)\ndef log(pay): Entry(account=pay.account, cents=pay.account.cents)",
        {
            "Do both in one rule": [
                ("when(Pay)(charge)", ""),
                ("log(pay): ", "log(pay): charge(pay); "),
            ],
            "with after_commit=True on a kept record": [
                ("@when(Pay)", "when(Pay)(enter)\n@when(Entry, after_commit=True)"),
                (
                    "Entry(account=pay.account, cents=pay.account.cents)",
                    "pay.cents = pay.account.cents",
                ),
            ],
        },
    ),
    "siblings fire a rule in one order": Case(
        "order",
        "when(Pay)(enter)\nwhen(Pay)(lambda pay: Entry(account=pay.other, cents=5))\n"
        "when(Account, lambda a: sum(e.cents for e in a.entries) > 4)(nothing)",
        {
            "Make those writes in one rule": [
                (
                    "when(Pay)(enter)\nwhen(Pay)(lambda pay: Entry(account=pay.other, cents=5))",
                    "@when(Pay)\ndef both(pay): enter(pay); Entry(account=pay.other, cents=5)",
                )
            ],
            "Field(ge=0)": [("    cents: int\n", "    cents: int = Field(ge=0)\n")],
        },
    ),
    "siblings add to an ordered list": Case(
        "order",
        "when(Pay)(enter)\nwhen(Pay)(lambda pay: note(pay.account))\n"
        "never(Pay, lambda p: p.account.entries and p.account.entries[-1].key == p.key, 'No.')",
        {
            "Pick the record by its fields": [
                (
                    "p.account.entries[-1].key == p.key",
                    "any(e.key == p.key for e in p.account.entries)",
                )
            ],
            "create both in one rule": [
                (
                    "when(Pay)(enter)\nwhen(Pay)(lambda pay: note(pay.account))",
                    "@when(Pay)\ndef both(pay): enter(pay); note(pay.account)",
                )
            ],
        },
    ),
    "a flag is set to what it is": Case(
        "quiescence",
        "when(Pay)(nothing)\nwhen(Account, lambda a: a.flag)(flag)",
        {"to a value that fails the condition": [("account.flag = True", "account.flag = False")]},
    ),
    "a schedule fires for ever": Case(
        "quiescence",
        "when(Pay)(nothing)\n"
        "@when(Account, lambda a: a.cents < 3 and a.due <= today(), on='daily')\n"
        "def chase(it): note(it)",
        {
            "set a flag": [("a: a.cents", "a: not a.flag and a.cents"), ("note(it)", "flag(it)")],
            "move a counter": [("note(it)", "it.cents += 1")],
            "or a date": [("note(it)", "it.due += timedelta(days=7)")],
            "there is none yet": [("a: a.cents", "a: not a.entries and a.cents")],
        },
    ),
    "a cycle has no end": Case(
        "quiescence",
        "when(Pay)(enter)\nwhen(Entry, lambda e: e.key == '')(lambda e: again(e.account))\n"
        "def again(it): note(it)",
        {
            "set a flag": [
                ("e.key == ''", "e.key == '' and not e.account.flag"),
                ("note(it)", "note(it); flag(it)"),
            ],
            "there is none yet": [
                ("e.key == ''", "e.key == '' and not any(o.key == 'b' for o in e.account.entries)"),
                ("note(it)", "Entry(account=it, key='b')"),
            ],
            "no new subject may start without it": [("note(it)", "Entry(account=it, key='b')")],
        },
    ),
    "a member is left behind": Case(
        "quiescence",
        "when(Pay)(charge)\n@when(Account, lambda a: a.cents >= 100)\n"
        "def sweep(it): it.cents -= 100",
        {
            "all of the work in one firing": [("-= 100", "%= 100")],
            'add on=["commit", "daily"]': [(">= 100", ">= 100, on=['commit', 'daily']")],
        },
    ),
    "a reference would dangle": Case(
        "deletion",
        "when(Pay)(lambda pay: flag(pay.account))\n"
        "when(Account, lambda a: a.flag)(lambda account: delete(account))",
        {
            "Make Entry.account optional": [OPTIONAL],
            "delete each Entry first": [
                (
                    "when(Account, lambda a: a.flag)",
                    "when(Entry, lambda e: e.account.flag)(lambda entry: delete(entry))\n"
                    "when(Account, lambda a: a.flag and not a.entries)",
                )
            ],
        },
    ),
    "a new reference would dangle": Case(
        "deletion",
        "never(Pay, lambda p: p.account.entries, 'No.')\n"
        "when(Pay)(lambda pay: delete(pay.account))\n"
        "system.when_deleted(Account, after_commit=True)(note)",
        {
            "Make Entry.account optional": [OPTIONAL],
            "copy the fields that are needed": [
                ("True)(note)", "True)(lambda a: Log(cents=a.cents))")
            ],
        },
        "class Log(Shape):\n    cents: int",
    ),
    "a witness is deleted": Case(
        "deletion",
        "when(Pay)(nothing)\n"
        "@when(Account, lambda a: not any(e.on >= today() for e in a.entries), on='daily')\n"
        "def remind(it): note(it)\n"
        "when(Entry, lambda e: e.on <= today(), on='daily')(lambda entry: delete(entry))",
        {
            "no longer reads": [("e.on <= today()", "e.on < today()")],
            "guard it with a flag": [
                ("not any(e.on >= today() for e in a.entries)", "not a.flag"),
                ("note(it)", "note(it); flag(it)"),
            ],
        },
    ),
    "a key's outcome is deleted": Case(
        "deletion",
        "when(Pay)(enter)\nnever(Pay, lambda p: any(e.key == p.key for e in every(Entry)), 'No.')\n"
        "@when(Entry, lambda e: e.cents > 0, on='daily')\ndef forget(entry): delete(entry)",
        {
            "with a flag instead": [("delete(entry)", "entry.cents = 0")],
            "a never over Entry itself": [
                ("never(Pay, lambda p: any(e.key", "never(Entry, lambda p: any(e != p and e.key")
            ],
        },
    ),
    "what a never relies on is deleted": Case(
        "deletion",
        "when(Pay)(nothing)\nnever(Account, lambda a: a.flag and not a.entries, 'No.')\n"
        "when(Void)(lambda void: delete(void.entry))",
        {
            "in this rule's condition": [
                (
                    "when(Void)",
                    "when(Void, lambda v: v.entry.account.flag)(nothing)\n"
                    "when(Void, lambda v: not v.entry.account.flag)",
                )
            ],
            "by a never over its act": [
                ("when(Void)", "never(Void, lambda v: v.entry.account.flag, 'No.')\nwhen(Void)")
            ],
        },
        "class Void(Act, transient=True):\n    entry: Entry",
    ),
    "what is frozen is deleted": Case(
        "deletion",
        "when(Pay)(nothing)\nsystem.frozen(system.refinement(Entry, lambda e: e.cents > 0))\n"
        "when(Void)(lambda void: delete(void.entry))",
        {
            "in this rule's condition": [
                (
                    "when(Void)",
                    "when(Void, lambda v: v.entry.cents > 0)(nothing)\n"
                    "when(Void, lambda v: v.entry.cents <= 0)",
                )
            ],
            "by a never over its act": [
                ("when(Void)", "never(Void, lambda v: v.entry.cents > 0, 'No.')\nwhen(Void)")
            ],
        },
        "class Void(Act, transient=True):\n    entry: Entry",
    ),
    "what is frozen is changed": Case(
        "frozen",
        "when(Pay)(nothing)\nsystem.frozen(system.refinement(Account, lambda a: a.flag), 'cents')\n"
        "@when(Account, None, on='daily')\ndef fee(it): it.cents -= 1",
        {
            "in this rule's condition": [("None, on", "lambda a: not a.flag and a.cents > 0, on")],
            "in a new record": [("it.cents -= 1", "Entry(account=it, cents=-1)")],
        },
    ),
    "a condition reads the clock": Case(
        "clock",
        "when(Pay)(nothing)\n@when(Account, lambda a: not a.flag and a.due < today())\n"
        "def lapse(it): flag(it)",
        {
            'Add on=["commit", "daily"]': [("< today()", "< today(), on=['commit', 'daily']")],
            "test it in the body": [
                (", lambda a: not a.flag and a.due < today()", ""),
                ("lapse(it): flag(it)", "lapse(it):\n if it.due < today(): flag(it)"),
            ],
        },
    ),
    "time breaks a never": Case(
        "clock",
        "when(Pay)(nothing)\nnever(Account, lambda a: a.due < today(), 'No.')",
        {
            "on a transient act": [
                ("never(Account, lambda a: a.due", "never(Pay, lambda p: p.account.due")
            ]
        },
    ),
    "a kept act drifts": Case(
        "drift",
        "when(Pay)(charge)\n"
        "when(Ask, lambda a: a.account.cents > 0)(lambda a: Entry(account=a.account, key=a.id))\n"
        "when(Ask, lambda a: a.account.cents <= 0)(lambda a: Entry(account=a.account, key=a.id))",
        {
            "Declare Ask transient": [("Ask(Act)", "Ask(Act, transient=True)")],
            "no outcome yet": [
                ("a: a.account", "a: not any(e.key == a.id for e in every(Entry)) and a.account")
            ],
            "make it a Shape": [
                ("Ask(Act)", "Ask(Shape)"),
                (
                    "when(Pay)(charge)",
                    "@when(Pay)\ndef ask(pay): charge(pay); Ask(account=pay.other)",
                ),
            ],
        },
        "class Ask(Act):\n    account: Account",
    ),
}
