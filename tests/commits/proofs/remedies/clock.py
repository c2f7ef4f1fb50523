"""A case for each finding of the clock check."""

from tests.commits.proofs.remedies.case import Case

CASES = {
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
}
