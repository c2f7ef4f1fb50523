"""A case for each finding of the frozen check."""

from tests.commits.proofs.remedies.case import Case

CASES = {
    "what is frozen is changed": Case(
        "frozen",
        "when(Pay)(nothing)\nsystem.frozen(system.refinement(Account, lambda a: a.flag), 'cents')\n"
        "@when(Account, None, on='daily')\ndef fee(it): it.cents -= 1",
        {
            "in this rule's condition": [("None, on", "lambda a: not a.flag and a.cents > 0, on")],
            "in a new record": [("it.cents -= 1", "Entry(account=it, cents=-1)")],
        },
    ),
}
