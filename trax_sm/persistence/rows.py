"""A row of snapshot_draft: reading it, and what it allows."""

import secrets
from typing import NamedTuple

import orjson

from trax_sm.engine import Machine, Snapshot
from trax_sm.engine.program import program_of
from trax_sm.engine.results import Refusal
from trax_sm.ir.values import Json
from trax_sm.persistence.admission import Address
from trax_sm.persistence.database.statements import Statements
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.results import Draft, refusal_with

sql = Statements("drafts.sql")

# A write that loses its compare-and-swap reads the row and decides afresh. Each loss is another
# writer's success, so only a draft under ceaseless writes uses these up.
TRIES = range(100)


class Row(NamedTuple):
    id: str
    version: int
    state: str
    context: str
    token: str
    pending: str | None
    requests: str
    forms: str
    expired: bool | None

    def draft(self, machine: Machine) -> Draft:
        snapshot = rehydrate(machine, self.version, self.state, self.context)
        return Draft(self.id, snapshot, self.token, bool(self.pending), parse_forms(self.forms))


def read(at: Address) -> Operation[Row | None]:
    rows = yield sql.read_draft(**at.key, ttl=at.settings.ttl)
    return Row(*rows[0]) if rows else None


def existing(row: Row | None) -> Row:
    if row is None:
        raise Refusal("not-found", "There is no such draft.")
    return row


def check_writable(draft: Draft, token: str | None) -> None:
    """Refuse a pending draft, and then any token but its own. None stands for its own."""
    if draft.pending:
        raise in_progress()
    if token is not None and token != draft.token:
        raise conflict(draft)


def in_progress() -> Refusal:
    return Refusal("effect-in-progress", "This is still being processed. Try again shortly.")


def conflict(current: Draft) -> Refusal:
    return refusal_with(current, "conflict", "This draft was changed elsewhere.")


def outpaced(at: Address, machine: Machine) -> Operation[Refusal]:
    """The refusal for a write that has used up its tries."""
    return conflict(existing((yield from read(at))).draft(machine))


def new_token() -> str:
    """Random rather than counted, so that no token comes back after a delete or a restore."""
    return secrets.token_hex(16)


def rehydrate(machine: Machine, version: int, state: str, context: str) -> Snapshot:
    envelope = orjson.dumps({"machine": machine.id, "version": version, "state": state}).decode()
    return program_of(machine).rehydrate(f'{envelope[:-1]},"context":{context}}}').snapshot


def columns(snapshot: Snapshot) -> dict[str, object]:
    context = orjson.dumps(snapshot.context).decode()
    return {"version": snapshot.version, "state": snapshot.state, "context": context}


def parse_forms(text: str) -> dict[str, Json]:
    return {trigger: orjson.loads(form) for trigger, form in orjson.loads(text).items()}
