"""The defaults for the durations and limits that an application may set, and their validation."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

LEASE = timedelta(seconds=30)
RETRY_FOR = timedelta(hours=5)  # PayPal forgets an idempotency key after 6 hours.
DEADLINE = timedelta(minutes=5)
MAX_BYTES = 1024 * 1024
MAX_DRAFTS = 10_000

# This stands for "never", and still fits in a database's timestamp.
FOR_EVER = timedelta(days=365_000)


@dataclass(frozen=True, slots=True)
class Terms:
    """The lease and retry policy for effects, in seconds.

    A lease lasts for `lease`, and a live process renews it until `deadline`. An effect with no
    outcome is retried for `retry_for`.
    """

    lease: float
    retry_for: float
    deadline: float

    @classmethod
    def of(cls, lease: timedelta, retry_for: timedelta, deadline: timedelta = DEADLINE) -> "Terms":
        if not seconds("lease", lease):
            raise ValueError("lease must be longer than zero.")
        return cls(
            seconds("lease", lease), seconds("retry_for", retry_for), seconds("deadline", deadline)
        )


def seconds(name: str, duration: timedelta, longest: timedelta = FOR_EVER) -> float:
    """Validate the setting `name`, and return its duration in seconds, at most `longest`."""
    if not isinstance(duration, timedelta):
        raise TypeError(f"{name} must be a timedelta, not {type(duration).__name__}.")
    if duration < timedelta(0):
        raise ValueError(f"{name} cannot be negative.")
    return min(duration, longest).total_seconds()


def takes_arguments(function: Callable[..., object], count: int) -> bool:
    """Whether the function can be called with `count` positional arguments.

    Handlers are checked in advance, since a call that fails would leave its claim pending.
    """
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # Some built-in functions have no signature to check.
        pass
    return True
