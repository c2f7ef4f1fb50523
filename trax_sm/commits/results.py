"""What the books' calls give back."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeVar

from trax_sm.commits.shapes import Shape
from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import DatabaseError, Operation
from trax_sm.persistence.results import total

T = TypeVar("T")

log = logging.getLogger("trax_sm.commits")

MAX_FAILURES = 100


@dataclass(frozen=True, slots=True)
class Firing:
    """The rule of this name fired for this record."""

    rule: str
    record: Shape


@dataclass(slots=True)
class Accepted:
    """An act was committed. The records are as its transaction left them.

    `created` starts with the act, unless that is transient. What ran after the commit is not here.
    """

    ok: ClassVar[Literal[True]] = True
    created: list[Shape]
    changed: list[Shape]
    deleted: list[Shape]
    trace: list[Firing]


class RejectedCommit(Rejected):
    """The `Rejected` that `commit` returns. It is false, so `if books.commit(act):` means success.

    It equals a plain `Rejected` with the same code, message and issues.
    """

    __slots__ = ()

    def __bool__(self) -> Literal[False]:
        return False

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rejected):
            return NotImplemented
        return (self.code, self.message, self.issues) == (other.code, other.message, other.issues)


@dataclass(frozen=True, slots=True)
class Failure:
    """A rule, or a shape's effect, that failed for a record. If it is queued, `entry` names it."""

    name: str
    record_id: str | None
    code: str
    message: str
    entry: str | None = None
    attempts: int = 1


@dataclass(slots=True)
class Report:
    """What a tick or a drain did. `fired` counts by name; `failures` holds the first 100."""

    fired: Counter[str] = field(default_factory=Counter)
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether nothing failed."""
        return not self.failed


def note_failure(report: Report, failure: Failure) -> None:
    log.warning("%s failed for %s: %s", failure.name, failure.record_id, failure.message)
    report.failed += 1
    if len(report.failures) < MAX_FAILURES:
        report.failures.append(failure)


def faults_named(what: str, operation: Operation[T]) -> Operation[T]:
    """Makes a fault an `internal-error`. It gives only the kind, as the text may quote values."""
    try:
        return (yield from operation)
    except (Refusal, DatabaseError):
        raise
    except Exception as error:
        log.exception("%s failed.", what)
        raise Refusal("internal-error", f"{what} failed: {type(error).__name__}.") from None


def or_rejected(operation: Operation[T]) -> Operation[T | Rejected]:
    """The operation's result, with refusals and database failures as values."""
    result = yield from total(faults_named("The commit", operation))
    if isinstance(result, Rejected):
        return Rejected(result.code, result.message, result.issues)
    return result
