"""Durable records that change only by commits, and the rules that react to them."""

from typing import TYPE_CHECKING

from trax_sm.analysis.findings import Finding, Subject
from trax_sm.commits.builder import SystemBuilder
from trax_sm.commits.migrations import SystemMigration
from trax_sm.commits.relations import inverse, parts
from trax_sm.commits.shapes import Act, Shape
from trax_sm.commits.system import System
from trax_sm.commits.vocabulary import Refinement, delete, every
from trax_sm.engine.results import Rejected
from trax_sm.lazy import export_lazily

# Declaring a system needs none of these, and they bring in the code that runs one.
if TYPE_CHECKING:
    from trax_sm.commits.async_books import AsyncBooks
    from trax_sm.commits.books import Books
    from trax_sm.commits.found import AsyncFound, Found
    from trax_sm.commits.handlers import RecordCall
    from trax_sm.commits.results import Accepted, Failure, Firing, RejectedCommit, Report

export_lazily(
    __name__,
    {
        "trax_sm.commits.async_books": ["AsyncBooks"],
        "trax_sm.commits.books": ["Books"],
        "trax_sm.commits.found": ["AsyncFound", "Found"],
        "trax_sm.commits.handlers": ["RecordCall"],
        "trax_sm.commits.results": ["Accepted", "Failure", "Firing", "RejectedCommit", "Report"],
    },
)

__all__ = [
    "Accepted",
    "Act",
    "AsyncBooks",
    "AsyncFound",
    "Books",
    "Failure",
    "Finding",
    "Firing",
    "Found",
    "RecordCall",
    "Refinement",
    "Rejected",
    "RejectedCommit",
    "Report",
    "Shape",
    "Subject",
    "System",
    "SystemBuilder",
    "SystemMigration",
    "delete",
    "every",
    "inverse",
    "parts",
]
