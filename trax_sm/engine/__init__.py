"""Runs an IR document: validates, steps, migrates and serializes snapshots, with no I/O.

Start at `machine.py`, the public class. `program.py` compiles a document, and `transitions.py` and
`rehydration.py` hold the operations on it. Where the TypeScript engine, in ts-runtime/src/engine,
has a file of the same name, that file does the same job.
"""

from typing import TYPE_CHECKING

from trax_sm.engine.models import State, Trigger
from trax_sm.engine.progress import PageProgress, Progress, SectionProgress
from trax_sm.engine.results import Issue, Parsed, Rehydrated, Rejected, Snapshot, Transitioned
from trax_sm.engine.wire import canonical_json
from trax_sm.lazy import export_lazily

if TYPE_CHECKING:
    from trax_sm.engine.forms.descriptions import Choice, FieldDescription
    from trax_sm.engine.forms.summaries import Summary
    from trax_sm.engine.forms.typed import nest_form
    from trax_sm.engine.machine import Machine

export_lazily(
    __name__,
    {
        "trax_sm.engine.forms.descriptions": ["Choice", "FieldDescription"],
        "trax_sm.engine.forms.summaries": ["Summary"],
        "trax_sm.engine.forms.typed": ["nest_form"],
        "trax_sm.engine.machine": ["Machine"],
    },
)

__all__ = [
    "Choice",
    "FieldDescription",
    "Issue",
    "Machine",
    "PageProgress",
    "Parsed",
    "Progress",
    "Rehydrated",
    "Rejected",
    "SectionProgress",
    "Snapshot",
    "State",
    "Summary",
    "Transitioned",
    "Trigger",
    "canonical_json",
    "nest_form",
]
