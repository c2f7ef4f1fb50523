"""A case for each finding of the deletion check."""

from tests.commits.proofs.remedies.case import Case

OPTIONAL = (
    "class Entry(Shape):\n    account: Account",
    "class Entry(Shape):\n    account: Account | None",
)

CASES = {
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
            "let it test a flag": [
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
}
