"""What draft calls give back."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO, Any, ClassVar, Literal, NamedTuple, TypeVar

from trax_sm.engine import Rejected, Snapshot
from trax_sm.engine.results import Refusal
from trax_sm.engine.uploads import Upload
from trax_sm.ir.values import Json, JsonObject
from trax_sm.persistence.database.steps import DatabaseError, Operation

T = TypeVar("T")

log = logging.getLogger("trax_sm.persistence")


class LastStep(NamedTuple):
    """A step, and the token that the draft had before it. A save has no trigger."""

    trigger: str | None
    token: str
    request_id: str | None


@dataclass(slots=True)
class Draft:
    """A stored flow. Pass `token` to a write to have it refused if the draft has since changed.

    `pending` says that an effect's outcome is not yet recorded, and `awaiting` is the data that its
    handler gave for the page. `forms` holds half-typed input, by trigger. `set_aside` holds the
    answers that have left a journey's path, by page.

    `revision` grows with every write, also of a form. `forms_cleared` gives, by trigger, the
    revision at which a step last cleared its form. `last_step` is the step that made the snapshot.
    """

    ok: ClassVar[Literal[True]] = True
    id: str
    snapshot: Snapshot
    token: str
    pending: bool
    forms: dict[str, Json]
    set_aside: dict[str, Json] = field(default_factory=dict)
    awaiting: Json = None
    revision: int = field(default=0, compare=False)  # An upgrade raises it, and changes nothing.
    forms_cleared: dict[str, int] = field(default_factory=dict)
    last_step: LastStep | None = None

    def prefill(self, page: str) -> Json:
        """What to fill a page with: its half-typed form, answer or set-aside answer, or None."""
        places = (self.forms, self.snapshot.context, self.set_aside)
        return next((place[page] for place in places if place.get(page) is not None), None)


@dataclass(slots=True)
class DraftRejected(Rejected):
    """A refusal. With the codes `conflict` and `declined`, `current` is the draft as it now is."""

    current: Draft | None = None


@dataclass(slots=True)
class DraftPage:
    """Drafts in order of id; iterate over it. If there are more, pass `next` as `after`.

    `unreadable` gives, by id, the reason for each stored row that does not rehydrate.
    """

    ok: ClassVar[Literal[True]] = True
    drafts: list[Draft]
    unreadable: dict[str, Rejected]
    next: str | None

    def __iter__(self) -> Iterator[Draft]:
        return iter(self.drafts)

    def __len__(self) -> int:
        return len(self.drafts)


@dataclass(slots=True, kw_only=True)
class FoundDraft(Draft):
    """A draft that a search found, with its owner and the time of its last activity."""

    owner: str
    updated_at: datetime


@dataclass(slots=True)
class SearchPage:
    """Drafts of many owners; iterate over it. If there are more, pass `next` as `after`.

    `unreadable` gives, by owner and id, the reason for each stored row that does not rehydrate.
    """

    ok: ClassVar[Literal[True]] = True
    drafts: list[FoundDraft]
    unreadable: dict[tuple[str, str], Rejected]
    next: str | None

    def __iter__(self) -> Iterator[FoundDraft]:
        return iter(self.drafts)

    def __len__(self) -> int:
        return len(self.drafts)


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    """One accepted step, from the state `before` to the state `after`, at `version`.

    A save has no `trigger`, and a timer no `actor`. An `input` that was blanked is None.
    """

    at: datetime
    actor: str | None
    trigger: str | None
    input: Json
    before: str
    after: str
    version: int


class History(list[HistoryEntry]):
    """A draft's accepted steps, oldest first."""

    ok: ClassVar[Literal[True]] = True


@dataclass(frozen=True, slots=True)
class Settlement:
    """The draft whose effect now has the outcome. `replayed` says that it had it already."""

    ok: ClassVar[Literal[True]] = True
    owner: str
    machine: str
    id: str
    replayed: bool


@dataclass(frozen=True, slots=True)
class Uploaded:
    """A stored file."""

    ok: ClassVar[Literal[True]] = True
    upload: Upload

    @property
    def reference(self) -> JsonObject:
        """The `upload` as JSON, for an input or a form."""
        return self.upload.model_dump()


@dataclass(frozen=True, slots=True)
class OpenedFile:
    """A stored file and its bytes. Reading them blocks. Close `file` when you are done."""

    ok: ClassVar[Literal[True]] = True
    upload: Upload
    file: IO[bytes]


@dataclass(slots=True)
class Recovery:
    """What one `recover()` did: the effects completed and declined, and the timers and hooks run.

    `files` counts the uploads deleted, and `failed` the jobs of any kind that are still to do.
    """

    ok: ClassVar[Literal[True]] = True
    completed: int = 0
    declined: int = 0
    failed: int = 0
    timers: int = 0
    hooks: int = 0
    files: int = 0


@dataclass(slots=True)
class Completed:
    """The recorded result of `run_once`. `replayed` says that another call recorded it."""

    ok: ClassVar[Literal[True]] = True
    value: Json
    replayed: bool


def refusal_with(current: Draft | None, code: str, message: str) -> Refusal:
    refusal = Refusal(code, message)
    refusal.rejected = DraftRejected(code, message, current=current)
    return refusal


def in_progress() -> Refusal:
    return Refusal("effect-in-progress", "This is still being processed. Try again shortly.")


def refuse_effect() -> Operation[Any]:
    yield from ()
    raise Refusal("effect-bound", "An effect cannot run in a transaction that may be rolled back.")


def catch_refusals(operation: Operation[T]) -> Operation[T | DraftRejected]:
    """The operation's result, with a refusal as a value."""
    try:
        return (yield from operation)
    except Refusal as refusal:
        return rejection_of(refusal)


def total(operation: Operation[T]) -> Operation[T | DraftRejected]:
    """The operation's result, with refusals and database failures as values."""
    try:
        return (yield from operation)
    except Refusal as refusal:
        return rejection_of(refusal)
    except DatabaseError as error:
        log.warning("The database failed: %s", error)
        return DraftRejected("unavailable", "The service is unavailable. Try again shortly.")


def rejection_of(refusal: Refusal) -> DraftRejected:
    rejected = refusal.rejected
    if isinstance(rejected, DraftRejected):
        return rejected
    return DraftRejected(rejected.code, rejected.message, rejected.issues)
