"""A case for each finding of the order check."""

from tests.commits.proofs.remedies.case import Case

CASES = {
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
}
