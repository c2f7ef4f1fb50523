"""What turns an instance of a shape into a stored record: an id, and a reader for the rest.

A record holds only its own fields. Its reader fetches references, inverses and properties from the
database when they are used.
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)

# A part is built before its act, so until they are committed it refers to the act by this id.
UNCOMMITTED = ""


class RecordReader(Protocol):
    """Reads from the books that a record came from. `runtime/records.py` implements it."""

    def attribute(self, record: Any, name: str) -> object: ...
    def compute(self, record: Any, function: Callable[[Any], object]) -> object: ...


class DerivedProperty(property):
    """A shape's property. On a stored record it uses the clock and the records of the books."""

    def __get__(self, record: Any, owner: type | None = None, /) -> Any:
        if record is None or self.fget is None:
            return self
        return compute(record, getattr(self.fget, "__formula__", self.fget))


def id_of(value: object) -> str | None:
    """The id of a stored record, or None for any other value."""
    id: str | None = getattr(value, "__identity__", None)
    return id


def make_record(cls: type[M], id: str, values: dict[str, object], reader: RecordReader | None) -> M:
    """Makes a stored record, with no validation. The reader supplies what `values` lacks."""
    record = cls.__new__(cls)
    record.__setstate__({"__dict__": values, "__pydantic_fields_set__": set(values)})
    object.__setattr__(record, "__identity__", id)
    object.__setattr__(record, "__reader__", reader)
    return record


def compute(record: BaseModel, function: Callable[[Any], object]) -> object:
    """The value of a property's or a refinement's function for a record, stored or not."""
    reader: RecordReader | None = getattr(record, "__reader__", None)
    return reader.compute(record, function) if reader else function(record)
