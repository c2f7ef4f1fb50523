"""A case for each finding of the quiescence check."""

from tests.commits.proofs.remedies.case import Case

CASES = {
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
            "may not create records that meet the condition": [
                ("note(it)", "Entry(account=it, key='b')")
            ],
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
}
