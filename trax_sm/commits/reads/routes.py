"""How an expression reaches records: by a route from its subject, or by a probe of indexes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True)
class ReadRoute:
    """The records of `shape` whose `fields` equal the `parent_fields` of a record on `parent`.

    Following a reference and listing an inverse are both such joins. A route with no parent is the
    subject itself or, with `anywhere`, any record of the shape. The runtime follows a route
    backwards, from a record that was written to the subjects that read it.
    """

    shape: str
    parent: ReadRoute | None = None
    parent_fields: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    anywhere: bool = False

    @property
    def reaches_new_records(self) -> bool:
        """Whether creating a record can add it to this route. No stored id leads to a new one."""
        return self.anywhere or self.fields not in ((), ("id",))


ORDER = "_order"  # The column that numbers records as they are created. It may end an index.


class Index(NamedTuple):
    """A lookup of a shape's records by these fields. With no fields, it finds every record."""

    shape: str
    fields: tuple[str, ...]


# A chain of lookups. The first index is searched for the given values, and each later index for
# the ids of the records that were just found.
# A planned expression runs a probe as `["index", ["var", EVERY], ["list", probe, *values]]`.
Probe: TypeAlias = tuple[Index, ...]
ReadRoutes: TypeAlias = frozenset[ReadRoute]
