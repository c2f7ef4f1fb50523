"""The subjects and the wording that the findings of several checks share."""

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.engine import Machine, Rejected
from trax_sm.engine.machine import authored_of
from trax_sm.ir.values import Path


def subject(machine: Machine, name: str, path: Path) -> Subject:
    """Names the part of the IR at `path`, with the nearest line of Python that is known for it."""
    origins = authored_of(machine).origins
    places = (origins.get(path[:length]) for length in range(len(path), -1, -1))
    return Subject(name, next(filter(None, places), None))


def state_subject(machine: Machine, state: str) -> Subject:
    return subject(machine, state, ("states", state))


def undecided(check: str, question: str, *subjects: Subject) -> Finding:
    """The finding for a question that has neither a proof nor an example."""
    return Finding(check, "undecided", f"Could not decide whether {question}.", subjects)


def too_large(subject: Subject) -> Finding:
    """The finding for a subject whose formulas passed the bound on their size."""
    problem = "The formulas for this are too large, so its checks were not finished."
    return Finding("too-large", "undecided", problem, (subject,))


def reason(rejected: Rejected) -> str:
    """The engine's own words for a refusal."""
    if not rejected.issues:
        return f"{rejected.code}: {rejected.message}"
    issue = rejected.issues[0]
    place = ".".join(map(str, issue.path))
    return f"{issue.code}{place and f' at {place}'}: {issue.message}"
