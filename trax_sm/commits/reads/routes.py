"""How records are reached: by a route from a subject, or by a probe of indexes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias


@dataclass(frozen=True)
class ReadRoute:
    """Records of `shape` whose `fields` equal the `parent_fields` of a record on `parent`.

    A route with no parent is the subject itself, or with `anywhere`, any record of the shape.
    """

    shape: str
    parent: ReadRoute | None = None
    parent_fields: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    anywhere: bool = False


ORDER = "_order"  # The column that counts up with each record. An index may end with it.


class Index(NamedTuple):
    shape: str
    fields: tuple[str, ...]


# The first index is searched for the given values, and each later one for the ids just found.
# A planned expression asks for one as `["index", ["var", EVERY], ["list", probe, *values]]`.
Probe: TypeAlias = tuple[Index, ...]
ReadRoutes: TypeAlias = frozenset[ReadRoute]
