"""The arguments that effect handlers and hooks receive, and the special answers they can give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar

from trax_sm.engine import Snapshot, State

S = TypeVar("S", bound=State, covariant=True)


class Declined(Exception):
    """Raise it from an effect's handler, a hook or a file scanner to refuse with a message.

    The person is shown the message. After a declined effect, the draft can be edited and sent again
    under a new idempotency key. So a handler must raise this only when it is sure that no attempt
    under the current key took effect. A timeout is not a decline.
    """

    def __init__(self, message: str = "This was declined.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Awaiting:
    """Return it from a handler whose provider will report the outcome later, to `Drafts.settle`.

    The draft stays pending, and the handler is not called again.

    Attributes:
        data: JSON for the page, such as the URL of a bank's challenge. It becomes `draft.awaiting`.
    """

    data: object = field(default_factory=dict)


@dataclass(frozen=True)
class Attempt:
    """What the handler of any effect receives, whether the effect is a draft's or a record's.

    Attributes:
        key: The idempotency key to give your provider. It is the same on every attempt.
        attempt: The number of this attempt, from 1.
    """

    key: str
    attempt: int


@dataclass(frozen=True)
class EffectCall(Attempt, Generic[S]):
    """What the handler of a draft's effect receives. Give `key` to your provider.

    Every attempt has the same values as the first, whatever has been deployed since.

    Attributes:
        owner: The draft's owner.
        id: The draft's id.
        snapshot: The draft's snapshot when the effect was claimed.
        request: The request that was passed to `send`, or None if the edge declares none.
    """

    owner: str
    id: str
    # Kept out of the repr, which error trackers copy into their reports.
    snapshot: Snapshot = field(repr=False)
    request: Any = field(repr=False)
    _read: Callable[[], S] = field(repr=False, compare=False)

    @cached_property
    def state(self) -> S:
        """The snapshot as an instance of its `State` class."""
        return self._read()


@dataclass(frozen=True)
class Entry(Generic[S]):
    """What a hook receives when a draft enters its state.

    Attributes:
        key: An idempotency key, which is the same each time that this entry's hook is retried.
        owner: The draft's owner.
        id: The draft's id.
        actor: Who took the step, or None for a timer.
        snapshot: The draft's snapshot as it entered the state.
        connection: For `on_enter`, the database connection, inside the step's transaction. For
            `after_enter`, None.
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
        """The snapshot as an instance of its `State` class."""
        return self._read()


Handler: TypeAlias = Callable[[EffectCall[Any]], object]
Hook: TypeAlias = Callable[[Entry[Any]], object]
