"""The durations and limits that a host may set, with their defaults and their checks."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

LEASE = timedelta(seconds=30)
RETRY_FOR = timedelta(hours=5)  # PayPal forgets an idempotency key after 6 hours.
DEADLINE = timedelta(minutes=5)
MAX_BYTES = 1024 * 1024
MAX_DRAFTS = 10_000

FOR_EVER = timedelta(days=365_000)  # Far enough for "never", and within a database's calendar.


@dataclass(frozen=True, slots=True)
class Terms:
    """How effects are attempted, in seconds.

    A silent runner keeps its claim for `lease`, and a live one renews it until `deadline`. A claim
    is retried for `retry_for`.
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
    if not isinstance(duration, timedelta):
        raise TypeError(f"{name} must be a timedelta, not {type(duration).__name__}.")
    if duration < timedelta(0):
        raise ValueError(f"{name} cannot be negative.")
    return min(duration, longest).total_seconds()


def takes_arguments(function: Callable[..., object], count: int) -> bool:
    """Asked before any claim is made, since a call that fails leaves its claim pending."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # Some built-in functions do not say.
        pass
    return True
