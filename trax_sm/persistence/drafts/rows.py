"""Reads a row of `snapshot_draft`, and parses and migrates it into a `LoadedDraft`."""

from datetime import UTC, datetime
from typing import NamedTuple

import orjson

from trax_sm.engine import Machine, Rehydrated, Snapshot
from trax_sm.engine.machine import program_of
from trax_sm.engine.rehydration import migrate_answers, rehydrate
from trax_sm.engine.results import Refusal
from trax_sm.ir.values import Json, JsonObject, only_gains_none
from trax_sm.persistence.database.statements import Statements
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.answers import AnswerTracking
from trax_sm.persistence.drafts.hidden_answers import check_set_aside, check_typing
from trax_sm.persistence.drafts.pending import as_claimed
from trax_sm.persistence.drafts.releases import Release
from trax_sm.persistence.drafts.timers import Timers
from trax_sm.persistence.drafts.tokens import migrated_token
from trax_sm.persistence.results import Draft, LastStep

sql = Statements(
    "drafts.sql",
    draft="""owner, machine, id, version, state, cast(context as text) as context, token, pending,
        requests, cast(forms as text) as forms, revision, set_aside, pages, timers, awaiting,
        form_revisions, last_step""",
    unexpired="""(pending is not null or version > :version
        or coalesce(updated_at > {now} - :ttl {seconds}, true))""",
)


class DraftRow(NamedTuple):
    """A draft's columns, with JSON as text. A blank `token` means that no draft is stored."""

    owner: str
    machine: str
    id: str
    version: int = 0
    state: str = ""
    context: str = "{}"
    token: str = ""
    pending: str | None = None
    requests: str = "{}"
    forms: str = "{}"
    revision: int = 0
    set_aside: str = "{}"
    pages: str = "{}"
    timers: str | None = None
    awaiting: str | None = None
    form_revisions: str = "{}"
    last_step: str | None = None
    expired: bool | None = None

    @property
    def exists(self) -> bool:
        return bool(self.token)

    @property
    def wake_at(self) -> float | None:
        """When the draft's timer job is due. Timers wait while an effect is pending."""
        return Timers.parse(self.timers).wake_at if self.timers and not self.pending else None

    def stored_snapshot(self) -> Snapshot:
        """The snapshot as the row has it, neither migrated nor validated."""
        return Snapshot(self.machine, self.version, self.state, orjson.loads(self.context))


class DraftContent(NamedTuple):
    """A row's columns, parsed.

    `pending` is the idempotency key of an unsettled claim. `requests` holds the recent request ids,
    and stays JSON text because few calls read it.
    """

    snapshot: Snapshot
    token: str
    pending: str | None
    awaiting: Json
    requests: str
    answers: AnswerTracking
    timers: Timers
    last_step: LastStep | None

    def following(self, row: DraftRow) -> DraftRow:
        """The next revision of `row`, holding this content."""
        snapshot, answers = self.snapshot, self.answers
        # Each form is kept as text, because jsonb would reorder its keys.
        forms = {trigger: _text(form) for trigger, form in answers.forms.items()}
        return DraftRow(
            row.owner,
            row.machine,
            row.id,
            snapshot.version,
            snapshot.state,
            _text(snapshot.context),
            self.token,
            self.pending,
            self.requests,
            _text(forms),
            row.revision + 1,
            _text(answers.set_aside),
            _text(answers.pages),
            self.timers.text(),
            None if self.awaiting is None else _text(self.awaiting),
            _text(answers.form_revisions),
            _text([*self.last_step]) if self.last_step else None,
            row.expired,
        )


class LoadedDraft(NamedTuple):
    """A draft's row, and its content as `release` reads it at the time `now`.

    If `release` is None, the content is exactly as it was stored.
    """

    row: DraftRow
    content: DraftContent
    release: Release | None
    now: datetime

    @property
    def draft(self) -> Draft:
        """The public `Draft`. Raises Refusal if none is stored, or if it cannot be shown."""
        if not self.row.exists:
            raise not_found()
        content, answers = self.content, self.content.answers
        snapshot = content.snapshot
        if self.row.pending and self.release:
            snapshot = as_claimed(self.release.machine, self.row.stored_snapshot())
        return Draft(
            self.row.id,
            snapshot,
            content.token,
            bool(content.pending),
            answers.forms,
            answers.set_aside,
            content.awaiting,
            self.row.revision,
            answers.forms_cleared(),
            content.last_step,
        )


def read_row(owner: str, machine: str, id: str, ttl: float | None = None) -> Operation[DraftRow]:
    """The draft's row, or a blank one if none is stored. `ttl` decides its `expired`."""
    rows = yield sql.read_draft(owner=owner, machine=machine, id=id, ttl=ttl)
    return DraftRow(*rows[0]) if rows else DraftRow(owner, machine, id)


def open_row(row: DraftRow, release: Release, now: datetime) -> LoadedDraft:
    """The row migrated to the release, or its initial snapshot if none is stored.

    Raises Refusal if it does not rehydrate, or if the release would hide one of its answers.
    """
    machine = release.machine
    if not row.exists:
        return LoadedDraft(row, _content(row, machine.initial(), _answers(row)), release, now)
    rehydrated = _rehydrate(machine, row)
    answers = _answers(row).migrated(program_of(machine), row.version, rehydrated.set_aside)
    if not row.pending:  # Nothing may stop an effect's outcome from being recorded.
        _check_nothing_is_hidden(machine, row, answers)
    content = _content(row, rehydrated.snapshot, answers)
    # A pending draft keeps the token of its claim, so that a repeated send finds that claim.
    if not row.pending and _has_other_values(row, rehydrated):
        content = content._replace(token=migrated_token(row.token, rehydrated.snapshot.context))
    return LoadedDraft(row, content, release, now)


def as_stored(row: DraftRow, now: datetime) -> LoadedDraft:
    """Parse the row without a machine, for a change that leaves its snapshot alone."""
    return LoadedDraft(row, _content(row, row.stored_snapshot(), _answers(row)), None, now)


def parse_forms(text: str) -> JsonObject:
    return {trigger: orjson.loads(form) for trigger, form in orjson.loads(text).items()}


def stored_time(stored: datetime | float) -> datetime:
    """Convert a time from the database into a UTC datetime. SQLite stores times as seconds."""
    if isinstance(stored, datetime):
        return stored.astimezone(UTC)
    return datetime.fromtimestamp(round(stored, 3), UTC)


def not_found() -> Refusal:
    return Refusal("not-found", "There is no such draft.")


def _rehydrate(machine: Machine, row: DraftRow) -> Rehydrated:
    envelope = _text({"machine": machine.id, "version": row.version, "state": row.state})
    return rehydrate(program_of(machine), f'{envelope[:-1]},"context":{row.context}}}')


def _check_nothing_is_hidden(machine: Machine, row: DraftRow, answers: AnswerTracking) -> None:
    program = program_of(machine)
    check_set_aside(program, answers.set_aside)
    # At its own version, typing may have come from an older tab, which no step can put right.
    if answers.forms and row.version != machine.version:
        old_fields = migrate_answers(program, row.version, dict.fromkeys(orjson.loads(row.context)))
        check_typing(program, answers.forms, old_fields)


def _has_other_values(row: DraftRow, rehydrated: Rehydrated) -> bool:
    """Whether loading changed the draft's values, beyond adding fields that are None."""
    snapshot = rehydrated.snapshot
    if snapshot.version == row.version:
        return bool(rehydrated.set_aside)
    return not only_gains_none(orjson.loads(row.context), snapshot.context)


def _answers(row: DraftRow) -> AnswerTracking:
    by_name = (row.set_aside, row.pages, row.form_revisions)
    return AnswerTracking(parse_forms(row.forms), *map(orjson.loads, by_name))


def _content(row: DraftRow, snapshot: Snapshot, answers: AnswerTracking) -> DraftContent:
    awaiting = row.awaiting and orjson.loads(row.awaiting)
    timers = Timers.parse(row.timers)
    last_step = LastStep(*orjson.loads(row.last_step)) if row.last_step else None
    return DraftContent(
        snapshot, row.token, row.pending, awaiting, row.requests, answers, timers, last_step
    )


def _text(value: object) -> str:
    return orjson.dumps(value).decode()
