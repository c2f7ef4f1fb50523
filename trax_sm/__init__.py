"""Multi-step flows written once in typed Python, run identically in browser and server."""

from trax_sm.authoring.builder import MachineBuilder
from trax_sm.authoring.clock import add_months, now, today, years_between
from trax_sm.authoring.markers import custom_guard, custom_reducer, derived, invariant
from trax_sm.engine import (
    Issue,
    Machine,
    PageProgress,
    Progress,
    Rehydrated,
    Rejected,
    SectionProgress,
    Snapshot,
    State,
    Transitioned,
    Trigger,
    canonical_json,
)
from trax_sm.ir.errors import DefinitionError

__all__ = [
    "DefinitionError",
    "Issue",
    "Machine",
    "MachineBuilder",
    "PageProgress",
    "Progress",
    "Rehydrated",
    "Rejected",
    "SectionProgress",
    "Snapshot",
    "State",
    "Transitioned",
    "Trigger",
    "add_months",
    "canonical_json",
    "custom_guard",
    "custom_reducer",
    "derived",
    "invariant",
    "now",
    "today",
    "years_between",
]
