"""A case for each finding of the drift check."""

from tests.commits.proofs.remedies.case import Case

CASES = {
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
