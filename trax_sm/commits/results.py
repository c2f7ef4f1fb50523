"""The results of the calls on `Books`, and the helpers that turn errors into results."""

import logging
from collections import Counter
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeVar

from trax_sm.commits.shapes import Shape
from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import DatabaseError, Operation
from trax_sm.persistence.results import catch_failures

T = TypeVar("T")

log = logging.getLogger("trax_sm.commits")

MAX_FAILURES = 100


@dataclass(frozen=True, slots=True)
class Firing:
    """One entry of a commit's trace.

    Attributes:
        rule: The name of the rule that fired.
        record: The record that it fired for.
    """

    rule: str
    record: Shape


@dataclass(slots=True)
class Accepted:
    """The result of a commit that was stored.

    The records are as its transaction left them. The work of after-commit rules and effects is not
    included.

    Attributes:
        created: The new records. The act comes first, unless it is transient.
        changed: The existing records whose fields changed.
        deleted: The records that were deleted, as they last were.
        trace: Each firing of a rule, in order.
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
    """A rule or an effect that did not succeed for one record.

    Attributes:
        name: The name of the rule, or of the shape that has the effect.
        record_id: The record's id, or None if the failure was not about one record.
        code: The kind of failure, such as `declined` or `delivery-failed`.
        message: The reason, for people.
        entry: The id of the job, if the work is still on the queue.
        attempts: How many times it has been tried.
    """

    name: str
    record_id: str | None
    code: str
    message: str
    entry: str | None = None
    attempts: int = 1


@dataclass(slots=True)
class Report:
    """What a tick or a drain did.

    Attributes:
        fired: How many times each rule fired and each effect finished, by name.
        failed: How many failures there were.
        failures: The first 100 of them.
    """

    fired: Counter[str] = field(default_factory=Counter)
    failed: int = 0
    failures: list[Failure] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether nothing failed."""
        return not self.failed


def note_failure(report: Report, failure: Failure) -> None:
    """Logs the failure, and adds it to the report."""
    log.warning("%s failed for %s: %s", failure.name, failure.record_id, failure.message)
    report.failed += 1
    if len(report.failures) < MAX_FAILURES:
        report.failures.append(failure)


def faults_named(what: str, operation: Operation[T]) -> Operation[T]:
    """Turns an unexpected exception into an `internal-error` that says `what` failed.

    The message gives only the exception's class, since its text may quote a record's values.
    """
    try:
        return (yield from operation)
    except (Refusal, DatabaseError):
        raise
    except Exception as error:
        log.exception("%s failed.", what)
        raise Refusal("internal-error", f"{what} failed: {type(error).__name__}.") from None


def or_rejected(operation: Operation[T]) -> Operation[T | Rejected]:
    """The operation's result, or a `Rejected` if it is refused or the database fails."""
    result = yield from catch_failures(faults_named("The commit", operation))
    if isinstance(result, Rejected):
        return Rejected(result.code, result.message, result.issues)
    return result
