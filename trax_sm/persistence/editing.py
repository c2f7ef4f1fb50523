"""The three ways to change a draft without an effect: advance, save and keep_form."""

import hashlib
from collections.abc import Sequence

import orjson

from trax_sm.engine import Machine, Snapshot, Trigger
from trax_sm.engine.edges import Edge
from trax_sm.engine.gates import adopt_or_refuse
from trax_sm.engine.models import trigger_call
from trax_sm.engine.program import Program, program_of
from trax_sm.engine.results import Refusal
from trax_sm.engine.validation import CONTEXT_ROOM
from trax_sm.persistence.admission import (
    Address,
    canonical_or_none,
    check_name,
    check_named,
    check_size,
    json_size,
    text_size,
)
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.lifecycle import create
from trax_sm.persistence.results import Draft
from trax_sm.persistence.rows import (
    TRIES,
    Row,
    check_writable,
    columns,
    conflict,
    existing,
    new_token,
    outpaced,
    parse_forms,
    read,
    sql,
)

KEPT_REQUESTS = 16


def advance(
    at: Address,
    trigger: str | Trigger,
    input: object = None,
    *,
    token: str | None = None,
    request_id: str | None = None,
    by_server: bool = False,
) -> Operation[Draft]:
    """Fire a trigger on the stored snapshot.

    With `token`, a draft that has since changed is a `conflict`. A repeated `request_id` returns
    the current draft and fires nothing. `by_server` opens server-only edges.
    """
    surplus = isinstance(trigger, Trigger) and input is not None
    if isinstance(trigger, Trigger):
        trigger, input = trigger_call(trigger)
    machine = at.admit(json_size(input))
    if surplus:
        raise Refusal("malformed", "A typed trigger holds its own input. Pass no other.")
    check_named(trigger)
    if request_id is not None:
        check_name("request id", request_id)
    program, clock = program_of(machine), at.settings.clock
    for _ in TRIES:
        row = existing((yield from read(at)))
        draft = row.draft(machine)
        if request_id is not None:
            requests = _with_request(row.requests, request_id, trigger, input)
            if requests is None:
                return draft
            row = row._replace(requests=requests)
        check_writable(draft, token)
        _check_advances(program.route(draft.snapshot, trigger).edges, by_server)
        edge, after = program.step(draft.snapshot, trigger, input, clock and clock())
        _check_advances([edge], by_server)
        if written := (yield from _replace(at, row, after.snapshot, clears_forms(program, edge))):
            return written
    raise (yield from outpaced(at, machine))


def save(at: Address, wire: str | bytes, *, token: str | None = None) -> Operation[Draft]:
    """Store a whole snapshot, on a machine that allows autosave. With no token it only creates."""
    machine = at.admit(text_size(wire))
    program = program_of(machine)
    if not program.autosave:
        raise Refusal("save-not-allowed", "This flow is changed only by its triggers.")
    for _ in TRIES:
        row = yield from read(at)
        if row is None and token is None:
            written = yield from create(at, _admit_saved(program, None, wire))
        else:
            row = existing(row)
            draft = row.draft(machine)
            check_writable(draft, token)
            if token is None:
                raise conflict(draft)
            if draft.snapshot.state in program.reserved:
                raise _committed()
            saved = _admit_saved(program, draft.snapshot, wire)
            written = yield from _replace(at, row, saved, False)
        if written:
            return written
    raise (yield from outpaced(at, machine))


def keep_form(at: Address, trigger: str, form: object) -> Operation[Draft]:
    """Keep a trigger's half-typed input beside the snapshot, or drop it with None.

    It is not validated, no guard sees it, and the token stays as it is.
    """
    machine = at.admit(json_size(form))
    check_named(trigger)
    for _ in TRIES:
        row = existing((yield from read(at)))
        draft = row.draft(machine)
        check_writable(draft, None)
        _check_takes_form(machine, draft.snapshot, trigger)
        kept = adopt_or_refuse("form", form, CONTEXT_ROOM)
        if kept is not None:
            check_size(at.settings, json_size({**draft.forms, trigger: kept}))
        patch = orjson.dumps({trigger: None if kept is None else orjson.dumps(kept).decode()})
        # The token keeps a late form from landing after the commit that should have cleared it.
        written = yield sql.patch_forms(
            **at.key, token=row.token, version=machine.version, patch=patch.decode()
        )
        if written:
            draft.forms = parse_forms(written[0][0])
            return draft
    raise (yield from outpaced(at, machine))


def clears_forms(program: Program, edge: Edge) -> bool:
    return edge.resets or edge.target in program.committed


def check_open_to(edges: Sequence[Edge], by_server: bool) -> None:
    if not by_server and all(edge.server_only for edge in edges):
        raise Refusal("server-only", "Only the server can take this step.")


def _check_advances(edges: Sequence[Edge], by_server: bool) -> None:
    """Refuse unless one of these edges is open to `advance`."""
    without_effect = [edge for edge in edges if not edge.effect]
    if not without_effect:
        raise Refusal("effect-bound", "This step has an effect, so it can only be sent.")
    check_open_to(without_effect, by_server)


def _replace(at: Address, row: Row, snapshot: Snapshot, clear: bool) -> Operation[Draft | None]:
    """The draft with its new snapshot, or None if the row is no longer as it was read."""
    token, values = new_token(), columns(snapshot)
    check_size(at.settings, text_size(values["context"]))
    written = yield sql.replace_draft(
        **at.key, **values, token=row.token, new_token=token, requests=row.requests, clear=clear
    )
    return Draft(at.id, snapshot, token, False, parse_forms(written[0][0])) if written else None


def _with_request(stored: str, request_id: str, trigger: str, input: object) -> str | None:
    """The recent requests with this one added, or None if it is a repeat."""
    call = canonical_or_none([trigger, {} if input is None else input]) or ""
    digest = hashlib.sha256(call.encode()).hexdigest()[:32]
    requests = orjson.loads(stored)
    if request_id not in requests:
        recent = [*requests.items(), (request_id, digest)][-KEPT_REQUESTS:]
        return orjson.dumps(dict(recent)).decode()
    if requests[request_id] != digest:
        raise Refusal("request-id-reused", "That request id was used for another request.")
    return None


def _admit_saved(program: Program, stored: Snapshot | None, wire: str | bytes) -> Snapshot:
    reserved = Refusal("state-reserved", "That step cannot be reached by saving.")
    try:
        snapshot = program.rehydrate(wire).snapshot
    except Refusal as refusal:
        # The claim to a reserved state is refused first, whatever is wrong with its context.
        invalid = refusal.rejected.code == "invalid-context"
        if invalid and orjson.loads(wire)["state"] in program.reserved:
            raise reserved from None
        raise
    if snapshot.state in program.reserved:
        raise reserved
    return program.apply_save(stored, snapshot).snapshot


def _check_takes_form(machine: Machine, snapshot: Snapshot, trigger: str) -> None:
    program = program_of(machine)
    if not isinstance(trigger, str) or trigger not in program.triggers:
        raise Refusal("no-transition", "This flow has no such trigger.")
    if snapshot.state in program.committed and trigger not in program.routes[snapshot.state]:
        raise _committed()


def _committed() -> Refusal:
    return Refusal("draft-committed", "This draft has been submitted and can no longer be edited.")
