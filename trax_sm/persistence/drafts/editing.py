"""The calls that change a draft without an effect: `advance`, `save` and `keep_form`."""

import hashlib
from collections.abc import Sequence

import orjson

from trax_sm.engine import Snapshot, Transitioned, Trigger
from trax_sm.engine.edges import Edge
from trax_sm.engine.machine import program_of
from trax_sm.engine.models import as_input, trigger_call
from trax_sm.engine.program import Program
from trax_sm.engine.rehydration import rehydrate
from trax_sm.engine.results import Refusal
from trax_sm.engine.transitions import apply_save, find_route, take_edge
from trax_sm.engine.validation import CONTEXT_ROOM
from trax_sm.engine.validators import adopt_or_refuse
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.address import (
    DraftAddress,
    canonical_or_none,
    check_named,
    check_size,
    json_size,
    text_size,
)
from trax_sm.persistence.drafts.changes import DraftChange, rewrite, with_hooks
from trax_sm.persistence.drafts.preconditions import (
    check_cleared_forms_unchanged,
    check_form_unchanged,
    check_open_to,
    check_revision,
    check_same_draft,
    check_same_questions,
    check_takes_form,
    check_writable,
    committed,
    conflict,
)
from trax_sm.persistence.drafts.rows import LoadedDraft
from trax_sm.persistence.drafts.steps import take_step
from trax_sm.persistence.drafts.writing import write
from trax_sm.persistence.names import check_name
from trax_sm.persistence.results import Draft

KEPT_REQUESTS = 16


def advance(
    address: DraftAddress,
    trigger: str | Trigger,
    input: object = None,
    *,
    token: str | None = None,
    revision: int | None = None,
    request_id: str | None = None,
    by_server: bool = False,
) -> Operation[Draft]:
    """Fire a trigger on the stored snapshot, and store the result.

    Args:
        trigger: The name of a trigger or a journey's page, or a `Trigger` instance.
        input: The trigger's input, as JSON or a model. Leave it out with a `Trigger` instance.
        token: The token of the draft that the person saw. If the draft has changed since, the call
            is a `conflict`. For a journey's page, only a change to that page counts.
        revision: The revision of the draft that the person saw. If the step would clear unfinished
            typing that has changed since, the call is a `conflict`.
        request_id: An idempotency key. Repeating it returns the current draft and fires nothing.
        by_server: Whether server-only edges may be taken.
    """
    surplus = isinstance(trigger, Trigger) and input is not None
    name, given = (
        trigger_call(trigger) if isinstance(trigger, Trigger) else (trigger, as_input(input))
    )
    release = address.admit(json_size(given))
    if surplus:
        raise Refusal("malformed", "A typed trigger holds its own input. Pass no other.")
    check_named(name)
    check_revision(revision)
    if request_id is not None:
        check_name("request id", request_id)
    program = program_of(release.machine)

    def decide(loaded: LoadedDraft) -> DraftChange | None:
        snapshot = loaded.content.snapshot
        requests: str | None = loaded.content.requests
        if request_id is not None:
            requests = _with_request(loaded.content.requests, request_id, name, given)
        if requests is None:
            return None
        check_writable(loaded, token, name if _is_page(program, snapshot, name) else None)
        check_form_unchanged(loaded, name, revision)
        _check_advances(find_route(program, snapshot, name).edges, by_server)
        edge, moved = take_edge(program, snapshot, name, given, loaded.now, is_trusted=True)
        _check_advances([edge], by_server)
        check_cleared_forms_unchanged(program, loaded, edge, revision)
        if request_id is not None:
            loaded = loaded._replace(content=loaded.content._replace(requests=requests))
        return _finished(
            address, take_step(loaded, edge, given, moved, address.acting, request_id=request_id)
        )

    return (yield from write(address, release, decide))


def save(address: DraftAddress, wire: str | bytes, *, token: str | None = None) -> Operation[Draft]:
    """Store a snapshot that the client made, as far as the machine's `autosave` allows.

    Args:
        wire: The snapshot, as `machine.serialize` writes it.
        token: The draft's current token. Without one, a save can only create the draft.
    """
    release = address.admit(text_size(wire))
    program = program_of(release.machine)
    if not program.autosave:
        raise Refusal("save-not-allowed", "This flow is changed only by its triggers.")

    def decide(loaded: LoadedDraft) -> DraftChange:
        stored = loaded.content.snapshot
        if loaded.row.exists or token is not None:
            check_writable(loaded, token)
            if token is None:
                raise conflict(loaded)
            if stored.state in program.reserved:
                raise committed()
        saved = _admit_saved(program, wire, stored)
        return _finished(address, take_step(loaded, None, None, saved, address.acting))

    return (yield from write(address, release, decide))


def keep_form(
    address: DraftAddress,
    trigger: str,
    form: object,
    *,
    revision: int | None = None,
    token: str | None = None,
    version: int | None = None,
) -> Operation[Draft]:
    """Store a form's unfinished typing beside the snapshot.

    The typing is not validated, no guard sees it, and the draft's token stays the same.

    Args:
        trigger: The name of the trigger or page that the form is for.
        form: The typing, as any JSON, or None to drop it.
        revision: The revision of the draft that was read. If this form's typing has changed since,
            the call is a `conflict`.
        token: The token of the draft that was read. If that draft has since been discarded and
            started again, the call is a `conflict`.
        version: The version of the machine that drew the form. If a question has been renamed or
            dropped since, the call is `schema-mismatch`.
    """
    release = address.admit(json_size(form))
    check_named(trigger)
    check_revision(revision)
    check_same_questions(program_of(release.machine), version)

    def decide(loaded: LoadedDraft) -> DraftChange:
        check_writable(loaded, None)
        content = loaded.content
        check_takes_form(program_of(release.machine), content.snapshot, trigger)
        check_same_draft(loaded, token)
        check_form_unchanged(loaded, trigger, revision)
        kept = adopt_or_refuse("form", form, CONTEXT_ROOM)
        answers = content.answers.keeping_form(trigger, kept, loaded.row.revision + 1)
        if kept is not None:
            check_size(address.settings, json_size(answers.forms))
        return rewrite(loaded, content._replace(answers=answers))

    return (yield from write(address, release, decide))


def _finished(address: DraftAddress, step: DraftChange) -> DraftChange:
    check_size(address.settings, text_size(step.result.row.context))
    return with_hooks(step, may_refuse=True)


def _is_page(program: Program, snapshot: Snapshot, trigger: object) -> bool:
    journey = program.journeys.get(snapshot.state)
    return journey is not None and isinstance(trigger, str) and trigger in journey.pages


def _check_advances(edges: Sequence[Edge], by_server: bool) -> None:
    """Refuse unless one of these edges is open to `advance`."""
    without_effect = [edge for edge in edges if not edge.effect]
    if not without_effect:
        raise Refusal("effect-bound", "This step has an effect, so it can only be sent.")
    check_open_to(without_effect, by_server)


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


def _admit_saved(program: Program, wire: str | bytes, stored: Snapshot) -> Transitioned:
    """The snapshot to store, with every stored answer that it no longer holds set aside."""
    reserved = Refusal("state-reserved", "That step cannot be reached by saving.")
    try:
        given = rehydrate(program, wire)
    except Refusal as refusal:
        # A save into a reserved state is `state-reserved`, even if its context is invalid too.
        invalid = refusal.rejected.code == "invalid-context"
        if invalid and orjson.loads(wire)["state"] in program.reserved:
            raise reserved from None
        raise
    if given.snapshot.state in program.reserved:
        raise reserved
    saved = apply_save(program, stored, given.snapshot)
    journey = program.journeys.get(stored.state)
    lost = journey.answers_lost(stored.context, saved.snapshot.context) if journey else {}
    named = program.saved_fields
    off_path = {page: each for page, each in given.set_aside.items() if not named or page in named}
    return Transitioned(saved.snapshot, lost | saved.set_aside | off_path)
