"""Purges old drafts and claims, and erases a person's data.

A pending draft and an unsettled claim are never deleted, since a charge may have been made.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from trax_sm.persistence.database.scrubbing import scrub
from trax_sm.persistence.database.statements import Statement
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts import rows
from trax_sm.persistence.drafts.applying import apply_all
from trax_sm.persistence.drafts.changes import delete, queue_of
from trax_sm.persistence.drafts.listing import read_batch
from trax_sm.persistence.drafts.rows import DraftRow, as_stored
from trax_sm.persistence.effects.once import claim_key
from trax_sm.persistence.files import rows as files
from trax_sm.persistence.operations.common import BATCH_SIZE, require_names, run, sql
from trax_sm.persistence.results import log
from trax_sm.persistence.settings import seconds
from trax_sm.persistence.store import Store, runner_of


@dataclass(slots=True)
class Removed:
    """What `purge_drafts` or `erase_owner` deleted.

    Attributes:
        drafts: The number of drafts.
        claims: The number of settled claims.
        unsettled: The keys of the effects that an erasure had to leave, with their drafts.
    """

    drafts: int = 0
    claims: int = 0
    unsettled: list[str] = field(default_factory=list)


def purge_drafts(
    store: Store,
    *,
    idle_for: timedelta | None = None,
    settled_for: timedelta | None = None,
    machine: str | None = None,
) -> Removed:
    """Delete idle drafts and old settled claims, in batches. A pending draft is never deleted.

    A `run_once` action whose claim has been purged runs again if it is asked for again.

    Args:
        store: A store from `open_store`.
        idle_for: Delete the drafts that nobody has written for this long. None deletes no draft.
        settled_for: Delete the claims that were settled this long ago. None deletes no claim.
        machine: Delete only what belongs to the machine with this id.
    """
    require_names(machine=machine)
    idle = None if idle_for is None else seconds("idle_for", idle_for)
    age = None if settled_for is None else seconds("settled_for", settled_for)
    removed = Removed()
    if idle is not None:
        removed.drafts = run(store, purge_idle(idle, machine))
    if age is not None:
        removed.claims = run(store, purge_settled(age, machine))
    log.info("Purged %d drafts and %d claims.", removed.drafts, removed.claims)
    return removed


def erase_owner(
    store: Store, owner: str, *, machine: str | None = None, id: str | None = None
) -> Removed:
    """Delete everything that is stored about a person, or only that of one `machine` or `id`.

    That is their drafts, history, settled claims, queued hooks and uploads. The worker then deletes
    the uploads' bytes. In other owners' drafts, the person's steps lose their actor and input. A
    pending draft is left, and the result names its effect in `unsettled`.
    """
    require_names(owner=owner or "", machine=machine, id=id)
    removed = run(store, erase(owner, machine, id))
    runner_of(store).after_commit(lambda: run(store, scrub(store.dialect)))
    return removed


def purge_idle(idle: float, only: str | None) -> Operation[int]:
    count, after = 0, {"owner": "", "machine": "", "id": ""}
    while batch := (yield from _read(rows.sql.idle_drafts, **after, idle=idle, only=only)):
        count += yield from _delete(batch)
        after = {"owner": batch[-1].owner, "machine": batch[-1].machine, "id": batch[-1].id}
    return count


def purge_settled(age: float, only: str | None) -> Operation[int]:
    count, after = 0, ""
    while batch := (yield sql.purge_claims(after=after, age=age, only=only, limit=BATCH_SIZE)):
        count += len(batch)
        [after] = max(batch)
    return count


def erase(owner: str, machine: str | None, id: str | None) -> Operation[Removed]:
    whose = {"owner": owner, "machine": machine, "id": id, "queue": machine and queue_of(machine)}
    # These are read first. If an effect settles during the erasure, its draft may be left behind,
    # and the result must still name it.
    removed = Removed(unsettled=[key for (key,) in (yield sql.unsettled_keys(**whose))])
    while batch := (yield from _read(rows.sql.erasable_drafts, **whose)):
        removed.drafts += yield from _delete(batch)
    yield files.sql.erase_files(**whose)
    removed.claims = len((yield sql.erase_claims(**whose)))
    for (job_id,) in (yield sql.erase_hook_jobs(**whose)):
        yield sql.drop_claim(key=claim_key(job_id))
    # An actor's name is copied from a claim to the history and to jobs. Erasing in the same order
    # catches a copy that is made meanwhile.
    yield sql.erase_actor_of_claims(**whose)
    yield sql.erase_actor_of_steps(**whose)
    yield sql.erase_actor_of_jobs(**whose)
    claimed_since = [key for (key,) in (yield sql.unsettled_keys(**whose))]
    removed.unsettled = sorted({*removed.unsettled, *claimed_since})
    log.info("Erased %d drafts and %d claims.", removed.drafts, removed.claims)
    return removed


def _read(statement: Statement, /, **parameters: object) -> Operation[list[DraftRow]]:
    batch = yield from read_batch(statement, "owner, machine, id", BATCH_SIZE, **parameters)
    return batch.rows


def _delete(batch: list[DraftRow]) -> Operation[int]:
    now = datetime.now(UTC)
    return apply_all([delete(as_stored(row, now)) for row in batch])
