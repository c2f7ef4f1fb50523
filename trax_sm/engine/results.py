"""The snapshot, and the results that the engine's operations return."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from trax_sm.ir.values import MAX_INTEGER, JsonObject, Path
from trax_sm.ir.wording import Template


@dataclass(slots=True)
class Snapshot:
    """Where one running flow stands. It is all that is needed to resume the flow.

    Attributes:
        machine: The id of its machine.
        version: The version of its machine.
        state: The name of the current state.
        context: That state's fields, as JSON data. Change it only through `Machine.advance`.
    """

    machine: str
    version: int
    state: str
    context: JsonObject


@dataclass(frozen=True, slots=True)
class Issue:
    """One thing that is wrong with one field.

    Attributes:
        path: The keys and positions that lead to the field.
        code: What is wrong, such as `required`. Like the path, it is the same in every release.
        message: What to tell the person. It may change between releases.
        params: The values that the message mentions, such as the `limit`.
        template: The message before it was translated and filled in. It is None if the message
            needed neither.
    """

    path: Path
    code: str
    message: str
    params: JsonObject = field(default_factory=dict, compare=False)
    template: Template | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class Parsed:
    """A form was read successfully.

    Attributes:
        ok: Always True.
        input: Valid input for the trigger, ready for `advance`.
    """

    ok: ClassVar[Literal[True]] = True
    input: JsonObject


@dataclass(slots=True)
class Transitioned:
    """A step was taken.

    Attributes:
        ok: Always True.
        snapshot: Where the step led.
        set_aside: The answers that the step took out of a journey's context, by page.
    """

    ok: ClassVar[Literal[True]] = True
    snapshot: Snapshot
    set_aside: JsonObject = field(default_factory=dict)


@dataclass(slots=True)
class Rehydrated:
    """A stored snapshot was read, migrated if it was old, and found valid.

    Attributes:
        ok: Always True.
        snapshot: The snapshot, at the machine's current version.
        set_aside: The stored answers that are now off the path or no longer valid, by page.
    """

    ok: ClassVar[Literal[True]] = True
    snapshot: Snapshot
    set_aside: JsonObject = field(default_factory=dict)


@dataclass(slots=True)
class Rejected:
    """An operation was refused.

    Attributes:
        ok: Always False.
        code: Why, such as `guard-failed`. Programs may rely on it in every release.
        message: What to tell the person. It may change between releases.
        issues: What is wrong with each field, if the refusal is about fields.
    """

    ok: ClassVar[Literal[False]] = False
    code: str
    message: str
    issues: tuple[Issue, ...] = ()


class Refusal(Exception):
    """Carries a `Rejected` up the stack, to the public method that returns it."""

    def __init__(self, code: str, message: str, issues: tuple[Issue, ...] = ()) -> None:
        super().__init__(code)
        self.rejected = Rejected(code, message, issues)


def internal_error(error: Exception) -> Refusal:
    """The refusal for any exception. A Refusal is returned as it is.

    The message names only the exception's type, since its text may quote a person's answers.
    """
    if isinstance(error, Refusal):
        return error
    return Refusal("internal-error", f"The machine's logic failed: {type(error).__name__}.")


def unknown_machine(machine_id: str) -> Refusal:
    return Refusal("unknown-machine", f"The snapshot is not one of the machine {machine_id}.")


def unknown_state(machine_id: str) -> Refusal:
    return Refusal("unknown-state", f"The snapshot's state is not one of {machine_id}.")


def is_envelope(machine: object, version: object, state: object, context: object) -> bool:
    """Whether the four parts of a snapshot have the right types."""
    return (
        isinstance(machine, str)
        and isinstance(state, str)
        and isinstance(context, dict)
        and (type(version) is int or (type(version) is float and version.is_integer()))
        and abs(version) <= MAX_INTEGER
    )
