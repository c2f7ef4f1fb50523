"""TODO"""

from collections.abc import Iterator

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.analysis.machines.reporting import subject
from trax_sm.corpus.losses import find_losses
from trax_sm.corpus.repricing import find_repricings
from trax_sm.engine import Machine
from trax_sm.engine.machine import program_of
from trax_sm.ir.document import Document


def _lost_answers(machine: Machine, committed: Document) -> Iterator[Finding]:
    for loss in find_losses(committed, program_of(machine).document):
        about = _change_from(machine, committed)
        yield Finding("lost-answer", "error", loss.problem, (about,), remedy=loss.remedy)


def _repricings(machine: Machine, committed: Document) -> Iterator[Finding]:
    for loss in find_repricings(committed, program_of(machine).document):
        about = _change_from(machine, committed)
        yield Finding("repriced", "error", loss.problem, (about,), remedy=loss.remedy)


def _change_from(machine: Machine, committed: Document) -> Subject:
    document = program_of(machine).document
    steps = [step["from"] for step in document["migrations"]]
    path = (
        ("migrations", steps.index(committed["version"])) if committed["version"] in steps else ()
    )
    return subject(machine, f"the change from version {committed['version']}", path)
