"""The results that calls on drafts return, and the helpers that turn exceptions into results."""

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
    """The step that produced a draft's current snapshot.

    Attributes:
        trigger: The trigger or page, or None for a save.
        token: The token that the draft had before the step.
        request_id: The request id that the step was given, if any.
    """

    trigger: str | None
    token: str
    request_id: str | None


@dataclass(slots=True)
class Draft:
    """One owner's stored snapshot of one machine, as a successful call returns it.

    Attributes:
        id: The draft's id.
        snapshot: Its state and context, at the machine's current version.
        token: Changes with every step. Pass it to a write, to have that refused if the draft has
            changed since.
        pending: Whether an effect is waiting for its outcome. A pending draft cannot be changed.
        forms: Unfinished typing, by trigger or page.
        set_aside: The answers that have left a journey's path, by page.
        awaiting: The data of the `Awaiting` that a pending effect's handler returned, or None.
        revision: Grows with every write, including one that only keeps typing.
        forms_cleared: The revision at which a step last cleared each form's typing.
        last_step: The step that produced the snapshot, if there has been one.
    """

    ok: ClassVar[Literal[True]] = True
    id: str
    snapshot: Snapshot
    token: str
    pending: bool
    forms: dict[str, Json]
    set_aside: dict[str, Json] = field(default_factory=dict)
    awaiting: Json = None
    # The revision is not compared, since an upgrade raises it without changing the draft.
    revision: int = field(default=0, compare=False)
    forms_cleared: dict[str, int] = field(default_factory=dict)
    last_step: LastStep | None = None

    def prefill(self, page: str) -> Json:
        """What to fill a page with: its unfinished typing, else its answer, else a set-aside one.

        It is None if the page has none of those.
        """
        places = (self.forms, self.snapshot.context, self.set_aside)
        return next((place[page] for place in places if place.get(page) is not None), None)


@dataclass(slots=True)
class DraftRejected(Rejected):
    """The result of a call that was refused. Act on its `code`.

    Attributes:
        current: With the codes `conflict` and `declined`, the draft as it now is.
    """

    current: Draft | None = None


@dataclass(slots=True)
class StillPending(DraftRejected):
    """The refusal to show a pending draft whose claimed values this release would change.

    Its code is `effect-in-progress`. Like the draft that it stands for, it has a true `pending`, so
    a caller that waits on `load().pending` goes on waiting.
    """

    pending: ClassVar[Literal[True]] = True


@dataclass(slots=True)
class DraftPage:
    """One owner's drafts, in order of id, as `Drafts.list` returns them. Iterate over it.

    Attributes:
        drafts: The drafts that could be loaded.
        unreadable: The refusal for each draft that could not, by id.
        next: Pass it as `after` to get the next page. It is None on the last page.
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
    """A `Draft` that a search found, with its `owner` and the time of its last activity."""

    owner: str
    updated_at: datetime


@dataclass(slots=True)
class SearchPage:
    """The drafts of many owners, as `Drafts.search` returns them. Iterate over it.

    Attributes:
        drafts: The drafts that could be loaded.
        unreadable: The refusal for each draft that could not, by owner and id.
        next: Pass it as `after` to get the next page. It is None on the last page.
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
    """One accepted step of a draft.

    Attributes:
        at: When the step was taken.
        actor: Who took it. It is None for a timer, or if that person was erased.
        trigger: The trigger or page, or None for a save.
        input: The trigger's input, or None if there was none or it has been blanked.
        before: The state that the step left.
        after: The state that the step entered.
        version: The machine's version at the time.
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
    """The result of `Drafts.settle`. It names the draft whose effect was settled.

    `replayed` is true if the effect already had this outcome, so that nothing changed.
    """

    ok: ClassVar[Literal[True]] = True
    owner: str
    machine: str
    id: str
    replayed: bool


@dataclass(frozen=True, slots=True)
class Uploaded:
    """The result of storing, keeping or releasing a file. `upload` is the file's reference."""

    ok: ClassVar[Literal[True]] = True
    upload: Upload

    @property
    def reference(self) -> JsonObject:
        """The `upload` as JSON, to put in an input or a form."""
        return self.upload.model_dump()


@dataclass(frozen=True, slots=True)
class OpenedFile:
    """The result of `open_file`: a file's reference as `upload`, and its bytes as `file`.

    Reading the bytes blocks. Close `file` when you are done.
    """

    ok: ClassVar[Literal[True]] = True
    upload: Upload
    file: IO[bytes]


@dataclass(slots=True)
class Recovery:
    """Counts what one call of `recover` did.

    Attributes:
        completed: The effects that got a result.
        declined: The effects that were declined.
        failed: The jobs of any kind that failed, and are still to do.
        timers: The timers that fired.
        hooks: The hooks that ran.
        files: The uploads that were deleted.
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
    """The result of `run_once`.

    `value` is what the action returned. `replayed` is true if an earlier call recorded it.
    """

    ok: ClassVar[Literal[True]] = True
    value: Json
    replayed: bool


def refusal_with(current: Draft | None, code: str, message: str) -> Refusal:
    """A Refusal whose result carries the current draft."""
    refusal = Refusal(code, message)
    refusal.rejected = DraftRejected(code, message, current=current)
    return refusal


def in_progress() -> Refusal:
    return Refusal("effect-in-progress", "This is still being processed. Try again shortly.")


def still_pending() -> Refusal:
    refusal = in_progress()
    refusal.rejected = StillPending(refusal.rejected.code, refusal.rejected.message)
    return refusal


def refuse_effect() -> Operation[Any]:
    """The operation that runs in place of an effect inside the application's transaction."""
    yield from ()
    raise Refusal("effect-bound", "An effect cannot run in a transaction that may be rolled back.")


def catch_refusals(operation: Operation[T]) -> Operation[T | DraftRejected]:
    """Run the operation, and return a refusal as a `DraftRejected` instead of raising it."""
    try:
        return (yield from operation)
    except Refusal as refusal:
        return rejection_of(refusal)


def catch_failures(operation: Operation[T]) -> Operation[T | DraftRejected]:
    """Like `catch_refusals`, and also return a database failure as `unavailable`."""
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
