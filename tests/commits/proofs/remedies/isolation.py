"""A case for each finding of the isolation check."""

from tests.commits.proofs.remedies.case import BATCH, Case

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
}
