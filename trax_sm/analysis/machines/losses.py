"""Reports the answers and the paid amounts that a change since the last export would lose.

`corpus` finds both with no solver, since `trax-sm export` looks for them too.
"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.analysis.machines.reporting import subject
from trax_sm.corpus.losses import find_losses
from trax_sm.corpus.repricing import find_repricings
from trax_sm.engine import Machine
from trax_sm.engine.machine import program_of
from trax_sm.ir.document import Document


def check_lost_answers(machine: Machine, exported: Document) -> Iterator[Finding]:
    """Yields an error for each question whose stored answers would be lost."""
    for loss in find_losses(exported, program_of(machine).document):
        about = _change_from(machine, exported)
        yield Finding("lost-answer", "error", loss.problem, (about,), remedy=loss.remedy)


def check_repricing(machine: Machine, exported: Document) -> Iterator[Finding]:
    """Yields an error for each state in which a new formula would change what was paid."""
    for loss in find_repricings(exported, program_of(machine).document):
        about = _change_from(machine, exported)
        yield Finding("repriced", "error", loss.problem, (about,), remedy=loss.remedy)


def _change_from(machine: Machine, exported: Document) -> Subject:
    """The subject of such a finding: the migration from the exported version, if any."""
    document = program_of(machine).document
    steps = [step["from"] for step in document["migrations"]]
    path = ("migrations", steps.index(exported["version"])) if exported["version"] in steps else ()
    return subject(machine, f"the change from version {exported['version']}", path)
