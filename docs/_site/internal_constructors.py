"""A Griffe extension that keeps internal constructors out of the API reference.

The reference shows a class's constructor under its name. For a class that only the library
constructs, that would invite a call with arguments that are not public.
"""

from typing import Any

import griffe

# The docstring of each class names the call that returns one.
RETURNED_BY_THE_LIBRARY = {
    "AsyncBooks",
    "AsyncFound",
    "AsyncStore",
    "Books",
    "EdgeBuilder",
    "Found",
    "JourneyBuilder",
    "Machine",
    "MigrationBuilder",
    "MoveBuilder",
    "PageBuilder",
    "Refinement",
    "SectionBuilder",
    "Store",
    "System",
    "SystemMigration",
    "_Bound",  # DraftHandle and AsyncDraftHandle inherit its constructor.
}


class InternalConstructors(griffe.Extension):
    """Removes `__init__` from each such class."""

    def on_class(self, *, cls: griffe.Class, **_: Any) -> None:
        if cls.name in RETURNED_BY_THE_LIBRARY:
            cls.members.pop("__init__", None)
