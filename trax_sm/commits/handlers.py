"""The argument that the handler of a record's effect is called with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

from trax_sm.commits.shapes import Shape
from trax_sm.persistence.handlers import Attempt

S = TypeVar("S", bound=Shape, covariant=True)


@dataclass(frozen=True)
class RecordCall(Attempt, Generic[S]):
    """One attempt at a record's effect. Like a draft's `EffectCall`, it is an `Attempt`.

    Give `key` to the provider as the idempotency key.

    Attributes:
        record: The record as it was created. Whatever the handler reads through its references and
            properties is also the same at every attempt.
    """

    # Kept out of the repr, which error trackers copy into their reports.
    record: S = field(repr=False)


Handler: TypeAlias = Callable[[RecordCall[Any]], object]
Effects: TypeAlias = Mapping[type[Any], Handler]
