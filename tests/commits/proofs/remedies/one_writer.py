"""A case for each finding of the one-writer check."""

from tests.commits.proofs.remedies.case import BATCH, Case

CASES = {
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
}
