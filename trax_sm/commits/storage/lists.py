"""Says in SQL which records are in a filtered list, such as an event's bookings that still wait."""

from functools import lru_cache

from trax_sm.commits.reads.selections import Selection
from trax_sm.commits.storage.filters import Filter
from trax_sm.commits.storage.tables import ListMembers, Table


def can_select(selection: Selection, table: Table) -> bool:
    """Whether SQL can pick out exactly the records of the selection."""
    return selection.equal is not None or _filter(selection, table).is_exact


def members_of(selection: Selection, table: Table, owner: str) -> ListMembers:
    """The owner's records that are in a selection for which `can_select` is true."""
    if selection.equal is not None:
        return ListMembers(selection.reference, owner, dict(selection.equal))
    found = _filter(selection, table)
    return ListMembers(selection.reference, owner, {}, found.sql, found.parameters)


@lru_cache(maxsize=256)
def _filter(selection: Selection, table: Table) -> Filter:
    # A selection reads only its records' own fields, so it needs no other table and no clock.
    return Filter(selection.test, table, tables={}, now="")
