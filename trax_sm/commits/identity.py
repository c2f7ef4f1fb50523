"""What makes a model a stored record: its id, and the books that it reads the rest from."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)

UNCOMMITTED = ""  # The id that a part knows its act by, until they are committed.


class RecordReader(Protocol):
    """The books that a record came from."""

    def attribute(self, record: Any, name: str) -> object: ...
    def compute(self, record: Any, function: Callable[[Any], object]) -> object: ...


class DerivedProperty(property):
    """On a stored record it is worked out by the books, with their clock and their records."""

    def __get__(self, record: Any, owner: type | None = None, /) -> Any:
        if record is None or self.fget is None:
            return self
        return compute(record, getattr(self.fget, "__formula__", self.fget))


def id_of(value: object) -> str | None:
    id: str | None = getattr(value, "__identity__", None)
    return id


def make_record(cls: type[M], id: str, values: dict[str, object], reader: RecordReader | None) -> M:
    """A stored record. What `values` lacks is asked of the reader when it is read."""
    record = cls.__new__(cls)
    record.__setstate__({"__dict__": values, "__pydantic_fields_set__": set(values)})
    object.__setattr__(record, "__identity__", id)
    object.__setattr__(record, "__reader__", reader)
    return record


def compute(record: BaseModel, function: Callable[[Any], object]) -> object:
    reader: RecordReader | None = getattr(record, "__reader__", None)
    return reader.compute(record, function) if reader else function(record)
