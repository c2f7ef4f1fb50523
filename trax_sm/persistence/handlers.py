"""What a host's effect handlers and hooks are given, and how they answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

from trax_sm.engine import Snapshot, State

S = TypeVar("S", bound=State, covariant=True)


class Declined(Exception):
    """Raised by a handler that is sure no attempt under this key took effect, or by a hook.

    The client is shown the message, and the draft is free to be edited and sent again.
    """

    def __init__(self, message: str = "This was declined.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Awaiting:
    """Returned by a handler whose provider will report the outcome later, to `Drafts.settle`.

    The draft stays pending, and shows `data`, which is JSON, as its `awaiting`.
    """

    data: object = field(default_factory=dict)


@dataclass(frozen=True)
class Attempt:
    """What every effect's handler is given. `attempt` counts from 1, and `key` never changes."""

    key: str
    attempt: int


@dataclass(frozen=True)
class EffectCall(Attempt, Generic[S]):
    """One attempt at a draft's effect. Give `key` to the provider as the idempotency key.

    Every attempt has the values of the first, whatever was deployed since.
    """

    owner: str
    id: str
    # Kept out of the repr, which error trackers copy into their reports.
    snapshot: Snapshot = field(repr=False)
    request: Any = field(repr=False)
    _read: Callable[[], S] = field(repr=False, compare=False)

    @cached_property
    def state(self) -> S:
        """The snapshot as its State class."""
        return self._read()


@dataclass(frozen=True)
class Entry(Generic[S]):
    """A draft's entry into a state, as a hook sees it. `key` is the same at every attempt.

    An `on_enter` hook writes through `connection`, which is in the step's transaction. An
    `after_enter` hook has none. `actor` is None for a timer.
    """

    key: str
    owner: str
    id: str
    actor: str | None
    snapshot: Snapshot = field(repr=False)
    connection: Any = field(repr=False)
    _read: Callable[[], S] = field(repr=False, compare=False)

    @cached_property
    def state(self) -> S:
        """The snapshot as its State class."""
        return self._read()


Handler: TypeAlias = Callable[[EffectCall[Any]], object]
Hook: TypeAlias = Callable[[Entry[Any]], object]
