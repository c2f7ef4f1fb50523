"""Multi-step flows written once in typed Python, run identically in browser and server."""

from typing import TYPE_CHECKING

from trax_sm.authoring.vocabulary.clock import add_months, now, today, years_between
from trax_sm.authoring.vocabulary.field_types import Accept, MaxWords, Money, PhoneNumber
from trax_sm.authoring.vocabulary.markers import (
    Custom,
    custom_guard,
    custom_reducer,
    derived,
    invariant,
)
from trax_sm.authoring.vocabulary.wording import Box, Labels, Messages
from trax_sm.engine import (
    Issue,
    PageProgress,
    Parsed,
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
from trax_sm.engine.uploads import Upload
from trax_sm.ir.errors import DefinitionError, Location
from trax_sm.ir.wording import Locale
from trax_sm.lazy import export_lazily

if TYPE_CHECKING:
    from trax_sm.authoring.builders.edges import EdgeBuilder
    from trax_sm.authoring.builders.journeys import JourneyBuilder, PageBuilder, SectionBuilder
    from trax_sm.authoring.builders.machine import MachineBuilder
    from trax_sm.authoring.builders.migrations import MigrationBuilder, MoveBuilder
    from trax_sm.engine import Choice, FieldDescription, Machine, Summary, nest_form

export_lazily(
    __name__,
    {
        "trax_sm.authoring.builders.edges": ["EdgeBuilder"],
        "trax_sm.authoring.builders.journeys": ["JourneyBuilder", "PageBuilder", "SectionBuilder"],
        "trax_sm.authoring.builders.machine": ["MachineBuilder"],
        "trax_sm.authoring.builders.migrations": ["MigrationBuilder", "MoveBuilder"],
        "trax_sm.engine": ["Choice", "FieldDescription", "Machine", "Summary", "nest_form"],
    },
)

__all__ = [
    "Accept",
    "Box",
    "Choice",
    "Custom",
    "DefinitionError",
    "EdgeBuilder",
    "FieldDescription",
    "Issue",
    "JourneyBuilder",
    "Labels",
    "Locale",
    "Location",
    "Machine",
    "MachineBuilder",
    "MaxWords",
    "Messages",
    "MigrationBuilder",
    "Money",
    "MoveBuilder",
    "PageBuilder",
    "PageProgress",
    "Parsed",
    "PhoneNumber",
    "Progress",
    "Rehydrated",
    "Rejected",
    "SectionBuilder",
    "SectionProgress",
    "Snapshot",
    "State",
    "Summary",
    "Transitioned",
    "Trigger",
    "Upload",
    "add_months",
    "canonical_json",
    "custom_guard",
    "custom_reducer",
    "derived",
    "invariant",
    "nest_form",
    "now",
    "today",
    "years_between",
]
