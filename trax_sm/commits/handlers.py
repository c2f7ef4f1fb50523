"""What the handler of a record's effect is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

from trax_sm.commits.shapes import Shape
from trax_sm.persistence.handlers import Attempt

S = TypeVar("S", bound=Shape, covariant=True)


@dataclass(frozen=True)
class RecordCall(Attempt, Generic[S]):
    """One attempt at a record's effect. Give `key` to the provider as the idempotency key.

    `record` is as it was created. What is read through it is the same at every attempt.
    """

    # Kept out of the repr, which error trackers copy into their reports.
    record: S = field(repr=False)


Handler: TypeAlias = Callable[[RecordCall[Any]], object]
