"""Read-only views of stored drafts and effects, which need no machine."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import orjson

from trax_sm.engine import Snapshot
from trax_sm.ir.values import Json
from trax_sm.persistence.drafts.lifecycle import read_history
from trax_sm.persistence.drafts.rows import parse_forms, stored_time
from trax_sm.persistence.operations.common import fetch, require_names, run, sql
from trax_sm.persistence.results import History
from trax_sm.persistence.store import Store


@dataclass(frozen=True, slots=True)
class DraftCount:
    """One row of `draft_stats`: the number of `drafts` in one state of one version of a machine.

    `pending` counts those of them that are waiting for an effect's outcome.
    """

    machine: str
    version: int
    state: str
    drafts: int
    pending: int


@dataclass(frozen=True, slots=True)
class StoredDraft:
    """A draft exactly as it is stored, neither migrated nor validated.

    Attributes:
        snapshot: The snapshot, at the version that last wrote it.
        token: The stored token.
        pending: The idempotency key of an effect that has no outcome yet, or None.
        forms: Unfinished typing, by trigger or page.
        updated_at: The time of the last activity.
        set_aside: The answers that have left a journey's path, by page.
    """

    snapshot: Snapshot
    token: str
    pending: str | None
    forms: dict[str, Json]
    updated_at: datetime
    set_aside: dict[str, Json]


@dataclass(frozen=True, slots=True)
class UnsettledEffect:
    """An effect that has been claimed and has no outcome yet.

    Attributes:
        key: Its idempotency key. Pass it to `resolve_effect`.
        status: It is `running`, `waiting` for a retry, `awaiting` its provider, or `stuck`.
        attempts: How many times its handler has been called.
        effect: The effect's name. For `run_once`, this and the next three are None.
        owner: The draft's owner.
        machine: The draft's machine.
        id: The draft's id.
        created_at: When it was claimed.
        reason: Why the last attempt failed.
        result: The `repr` of a result that the edge refused.
    """

    key: str
    status: Literal["running", "waiting", "awaiting", "stuck"]
    attempts: int
    effect: str | None
    owner: str | None
    machine: str | None
    id: str | None
    created_at: datetime
    reason: str | None = None
    result: str | None = None


def draft_stats(store: Store) -> list[DraftCount]:
    """Count the drafts by machine, version and state."""
    return [DraftCount(*row) for row in run(store, fetch(sql.count_drafts()))]


def show_draft(store: Store, owner: str, machine: str, id: str) -> StoredDraft | None:
    """Return one draft as it is stored, even if no release can load it. None if it is missing."""
    require_names(owner=owner, machine=machine, id=id)
    rows = run(store, fetch(sql.show_draft(owner=owner, machine=machine, id=id)))
    if not rows:
        return None
    version, state, context, token, pending, forms, updated_at, set_aside = rows[0]
    snapshot = Snapshot(machine, version, state, orjson.loads(context))
    return StoredDraft(
        snapshot,
        token,
        pending,
        parse_forms(forms),
        stored_time(updated_at),
        orjson.loads(set_aside),
    )


def find_drafts(store: Store, id: str, limit: int) -> list[tuple[str, str, str, str]]:
    """The owner, machine, id and state of up to `limit` drafts with this id, whoever owns them.

    The id in capitals matches too, since that is how the pages write a reference.
    """
    require_names(id=id)
    return run(store, fetch(sql.find_drafts(id=id, capitalized=id.upper(), limit=limit)))


def draft_history(store: Store, owner: str, machine: str, id: str) -> History:
    """Return one draft's accepted steps, oldest first. It needs no machine, and fires no timer."""
    require_names(owner=owner, machine=machine, id=id)
    return run(store, read_history(owner, machine, id))


def list_effects(store: Store) -> list[UnsettledEffect]:
    """List the effects that have no outcome yet, oldest first."""
    rows = run(store, fetch(sql.unsettled_claims()))
    return [
        UnsettledEffect(
            key,
            status if status != "open" else "running" if leased else "waiting",
            attempts,
            effect,
            owner,
            machine,
            id,
            stored_time(created_at),
            **json.loads(outcome or "{}"),
        )
        for key, status, leased, attempts, effect, owner, machine, id, created_at, outcome in rows
    ]
