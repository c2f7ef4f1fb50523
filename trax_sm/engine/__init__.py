"""Runs an IR, with no I/O. ts-runtime/src/engine is its twin: files of one name do one job."""

from trax_sm.engine.machine import Machine
from trax_sm.engine.models import State, Trigger
from trax_sm.engine.progress import PageProgress, Progress, SectionProgress
from trax_sm.engine.results import Issue, Rehydrated, Rejected, Snapshot, Transitioned
from trax_sm.engine.wire import canonical_json

__all__ = [
    "Issue",
    "Machine",
    "PageProgress",
    "Progress",
    "Rehydrated",
    "Rejected",
    "SectionProgress",
    "Snapshot",
    "State",
    "Transitioned",
    "Trigger",
    "canonical_json",
]
