"""Creating, loading and removing a draft, and reading its history."""

from datetime import UTC, datetime

import orjson

from trax_sm.engine.machine import program_of
from trax_sm.engine.program import Program
from trax_sm.ir.document import reachable_states
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.address import DraftAddress
from trax_sm.persistence.drafts.changes import DraftChange, delete, rewrite
from trax_sm.persistence.drafts.preconditions import (
    check_forms_unchanged,
    check_revision,
    check_writable,
    committed,
)
from trax_sm.persistence.drafts.rows import LoadedDraft, sql
from trax_sm.persistence.drafts.tokens import first_token
from trax_sm.persistence.drafts.writing import write
from trax_sm.persistence.results import Draft, History, HistoryEntry


def start(address: DraftAddress) -> Operation[Draft]:
    """Create the draft at the machine's initial state, or return it if it exists already."""

    def decide(loaded: LoadedDraft) -> DraftChange | None:
        if loaded.row.exists:
            return None
        return rewrite(loaded, loaded.content._replace(token=first_token()))

    return (yield from write(address, address.admit(), decide))


def load(address: DraftAddress) -> Operation[Draft]:
    """Return the draft, migrated to the machine's version. Any overdue timer fires first."""
    return (yield from write(address, address.admit(), lambda loaded: None))


def discard(
    address: DraftAddress,
    *,
    token: str | None = None,
    revision: int | None = None,
    unless_committed: bool = False,
) -> Operation[Draft]:
    """Delete the draft and its history, and return the draft as it was.

    Args:
        token: If given, a draft that has changed since this token is a `conflict`.
        revision: If given, unfinished typing that has changed since this revision is a `conflict`.
        unless_committed: Refuse, as `draft-committed`, a draft that is in a committed state or has
            taken an effect.
    """
    release = address.admit()
    program = program_of(release.machine)
    check_revision(revision)

    def decide(loaded: LoadedDraft) -> DraftChange:
        check_writable(loaded, token)
        if unless_committed and _is_past_commit(program, loaded.content.snapshot.state):
            raise committed()
        check_forms_unchanged(loaded, revision)
        return delete(loaded)

    return (yield from write(address, release, decide))


def history(address: DraftAddress) -> Operation[History]:
    """Return the draft's accepted steps, oldest first."""
    yield from load(address)
    return (yield from read_history(address.owner, address.machine, address.id))


def read_history(owner: str, machine: str, id: str) -> Operation[History]:
    rows = yield sql.read_history(owner=owner, machine=machine, id=id)
    return History(
        HistoryEntry(
            datetime.fromtimestamp(time, UTC), actor, trigger, input and orjson.loads(input), *rest
        )
        for time, actor, trigger, input, *rest in rows
    )


def _is_past_commit(program: Program, state: str) -> bool:
    """Whether the state is committed, or can only be reached by committing or by an effect."""
    return state in program.committed or state not in reachable_states(
        program.document, lambda edge: "effect" not in edge and edge["to"] not in program.committed
    )
