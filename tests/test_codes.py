"""docs/codes.md lists exactly the codes that the source can give."""

import re
from pathlib import Path

from trax_sm.engine.wording.messages import MESSAGES
from trax_sm.http.replies import STATUS

ROOT = Path(__file__).parent.parent
RESULTS, ISSUES = (ROOT / "docs/codes.md").read_text(encoding="utf-8").split("\n## ")[1:]
SOURCE = "\n".join(
    path.read_text(encoding="utf-8")
    for path in [*ROOT.glob("trax_sm/**/*.py"), *ROOT.glob("ts-runtime/src/**/*.ts")]
)
REFUSERS = "Refusal|DraftRejected|Rejected|refusal_with|refuse_issues|refuse|rejected"
REFUSAL = rf'\b(?:{REFUSERS})\(\s*(?:\w+,\s+)?"([a-z-]+)",'
ISSUE = r'\b(?:Issue|report|_refusal)\([^"\n]*(?:"at"[^"\n]*)?"(?!at")(\w+)", '


def rows(section):
    """The cells of each row of the section's table that starts with a code."""
    lines = (line for line in section.splitlines() if line.startswith("| `"))
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines]


def test_the_result_codes_are_those_in_the_source():
    assert sorted(row[0] for row in rows(RESULTS)) == sorted(set(re.findall(REFUSAL, SOURCE)))


def test_the_statuses_are_those_of_the_router():
    assert {code: int(status) for code, status, *_ in rows(RESULTS) if status} == STATUS


def test_the_issue_codes_are_those_in_the_source():
    listed = [code for row in rows(ISSUES) for code in row[0].split("`, `")]
    ours = {key.partition(".")[0] for key in MESSAGES}
    assert sorted(listed) == sorted({*ours, *re.findall(ISSUE, SOURCE)})
