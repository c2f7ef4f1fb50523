"""A case for each finding of the coverage check."""

from tests.commits.proofs.remedies.case import Case

CASES = {
    "an act with no answer": Case(
        "coverage",
        "when(Pay, lambda p: p.cents > 0)(charge) #",
        {
            "Add a rule for that case": [("#", "; when(Pay, lambda p: p.cents <= 0)(enter)")],
            "refuse it with never": [("#", "; never(Pay, lambda p: p.cents <= 0, 'No.')")],
            "`not` the same condition": [("#", "; when(Pay, lambda p: not p.cents > 0)(enter)")],
        },
    ),
}
