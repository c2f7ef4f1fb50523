"""What the engine's operations take and give."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from trax_sm.ir.values import MAX_INTEGER, JsonObject, Path
from trax_sm.ir.wording import Template


@dataclass(slots=True)
class Snapshot:
    """All there is to one running flow. `context` is JSON; change it only through `advance`."""

    machine: str
    version: int
    state: str
    context: JsonObject


@dataclass(frozen=True, slots=True)
class Issue:
    """One thing wrong with one field. `path` and `code` are contract; `message` is for people.

    `params` holds what the message is about, such as the `limit`. `template` is the message before
    it was translated and filled in, or None if there was nothing to do.
    """

    path: Path
    code: str
    message: str
    params: JsonObject = field(default_factory=dict, compare=False)
    template: Template | None = field(default=None, compare=False, repr=False)


@dataclass(slots=True)
class Parsed:
    """A form was read, and `input` is valid for its trigger."""

    ok: ClassVar[Literal[True]] = True
    input: JsonObject


@dataclass(slots=True)
class Transitioned:
    """An edge was taken, and `snapshot` is where it led.

    `set_aside` holds the answers that the step took out of a journey's context, by page.
    """

    ok: ClassVar[Literal[True]] = True
    snapshot: Snapshot
    set_aside: JsonObject = field(default_factory=dict)


@dataclass(slots=True)
class Rehydrated:
    """Stored text was read, migrated if it was old, and found valid.

    `set_aside` holds the stored answers that are now off the path or refused, by page.
    """

    ok: ClassVar[Literal[True]] = True
    snapshot: Snapshot
    set_aside: JsonObject = field(default_factory=dict)


@dataclass(slots=True)
class Rejected:
    """An operation was refused. `code` is contract; `message` is for people."""

    ok: ClassVar[Literal[False]] = False
    code: str
    message: str
    issues: tuple[Issue, ...] = ()


class Refusal(Exception):
    """Carries a rejection up to the public method that returns it."""

    def __init__(self, code: str, message: str, issues: tuple[Issue, ...] = ()) -> None:
        super().__init__(code)
        self.rejected = Rejected(code, message, issues)


def internal_error(error: Exception) -> Refusal:
    """Names only the kind of fault, since its text may quote a context's values."""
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
