"""The compare-and-swap loop behind every call on a draft: read, decide, write, and retry."""

import random
from collections.abc import Callable
from typing import TypeVar

from trax_sm.engine.results import Refusal
from trax_sm.persistence.database.steps import Operation, Pause
from trax_sm.persistence.drafts.address import DraftAddress
from trax_sm.persistence.drafts.applying import apply
from trax_sm.persistence.drafts.changes import DraftChange, delete
from trax_sm.persistence.drafts.file_tracking import check_step
from trax_sm.persistence.drafts.releases import DraftSettings, Release
from trax_sm.persistence.drafts.rows import (
    DraftRow,
    LoadedDraft,
    as_stored,
    open_row,
    read_row,
    sql,
)
from trax_sm.persistence.drafts.steps import fire_timer
from trax_sm.persistence.results import Draft

T = TypeVar("T")

# A try fails only when another writer wins. All 32 tries and their pauses take about 20 seconds.
TRIES = range(32)
_LONGEST_PAUSE = 2.0
_MAX_TIMERS_AT_ONCE = 1000

# Forked processes would share a seeded generator, and so collide again.
_jitter = random.SystemRandom()


def write(
    address: DraftAddress, release: Release, decide: Callable[[LoadedDraft], DraftChange | None]
) -> Operation[Draft]:
    """Load the draft, apply the change that `decide` returns, and return the resulting draft.

    If `decide` returns None, nothing is written. It is called again whenever another writer wins.
    """

    def try_once() -> Operation[Draft | None]:
        row = yield from read_row(address.owner, address.machine, address.id, address.settings.ttl)
        if (loaded := (yield from catch_up(address.settings, release, row))) is None:
            return None
        if (change := decide(loaded)) is None:
            return loaded.draft
        if not loaded.row.exists:
            yield from _check_room(address, release)
        yield from check_step(change)
        landed = yield from apply(change, joined=address.settings.joined)
        return change.result.draft if landed else None

    return until_it_lands(try_once, joined=address.settings.joined)


def until_it_lands(
    try_once: Callable[[], Operation[T | None]], *, joined: bool = False
) -> Operation[T]:
    """Repeat an operation that returns None when it loses a race, with growing random pauses."""
    for losses in TRIES:
        # Inside the application's own transaction there is no pause, as it would hold the locks.
        if losses > 1 and not joined:
            yield Pause(_jitter.uniform(0, min(0.001 * 2**losses, _LONGEST_PAUSE)))
        if (result := (yield from try_once())) is not None:
            return result
    raise Refusal("unavailable", "This draft is being changed too often. Try again shortly.")


def catch_up(
    settings: DraftSettings, release: Release, row: DraftRow
) -> Operation[LoadedDraft | None]:
    """Load the row, firing its overdue timers and deleting it if it has expired.

    Returns None if another writer came first.
    """
    now = settings.now()
    has_expired = row.expired and not row.pending and row.version <= release.machine.version
    # An expired draft is deleted even if it is unreadable, but any due timer fires first.
    if not has_expired or (row.wake_at is not None and row.wake_at <= now.timestamp()):
        loaded = yield from _fire_timers(settings, open_row(row, release, now))
        if loaded is None or not has_expired:
            return loaded
        row = loaded.row
    if not (yield from apply(delete(as_stored(row, now)))):
        return None
    return open_row(DraftRow(row.owner, row.machine, row.id), release, now)


def _fire_timers(settings: DraftSettings, loaded: LoadedDraft) -> Operation[LoadedDraft | None]:
    for _ in range(_MAX_TIMERS_AT_ONCE):
        if (change := fire_timer(loaded)) is None:
            return loaded
        if not (yield from apply(change, joined=settings.joined)):
            return None
        loaded = change.result
    raise Refusal("unavailable", "This draft's timers are still catching up. Try again shortly.")


def _check_room(address: DraftAddress, release: Release) -> Operation[None]:
    limit, version = address.settings.max_drafts, release.machine.version
    [(count,)] = yield sql.count_owned(
        **address.key, version=version, ttl=address.settings.ttl, limit=limit
    )
    if count >= limit:
        raise Refusal("too-large", f"The limit is {limit} drafts. Discard one to start another.")
