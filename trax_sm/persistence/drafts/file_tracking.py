"""Tracks which uploaded files a draft refers to, and refuses forged references to files."""

import orjson

from trax_sm.engine.uploads import ID_PREFIX
from trax_sm.engine.validation import MAX_ISSUES
from trax_sm.engine.validators import refuse_issues
from trax_sm.engine.wording.messages import new_issue
from trax_sm.ir.values import Json, JsonObject
from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.changes import DraftChange, queue_of
from trax_sm.persistence.drafts.releases import HOOK_KINDS
from trax_sm.persistence.drafts.rows import DraftRow, LoadedDraft
from trax_sm.persistence.drafts.tokens import lineage_of
from trax_sm.persistence.files.references import ids_in, references_in
from trax_sm.persistence.files.rows import as_json_array, read_files, sql
from trax_sm.persistence.jobs.queue import AT_ONCE, Job
from trax_sm.persistence.names import uuid_of

# The seconds for which a file that nothing refers to is kept, since an open tab may yet use it.
GRACE = 24 * 60 * 60


def file_ids_of(row: DraftRow) -> set[str]:
    """The ids of the files in a draft's context, unfinished typing and set-aside answers."""
    return ids_in(row.context, row.forms, row.set_aside)


def cleanup_job(owner: str, machine: str, id: str, due_at: float) -> Job:
    """The draft's one job for deleting unused files.

    Each upload or removal postpones it, so that every file gets its full grace period.
    """
    job_id = uuid_of("files", owner, machine, id)
    return Job(job_id, queue_of(machine), "files", "tidy", id, owner=owner, due_at=due_at)


def with_files(change: DraftChange) -> DraftChange:
    """Add to a change what it means for the draft's files.

    Dropping a reference queues a cleanup. Giving one to a hook or a handler marks the file as kept.
    """
    old, new = change.before.row, change.after and change.after.row
    if file_ids_of(old) - (file_ids_of(new) if new else set()):
        due_at = change.before.now.timestamp() + GRACE if new else AT_ONCE
        job = cleanup_job(old.owner, old.machine, old.id, due_at)
        change = change._replace(added=(*change.added, job))
    if new and _reaches_application(change) and (ids := ids_in(new.context, change.request)):
        change = change._replace(files=sql.mark_files(files=as_json_array(ids), is_kept=True))
    return change


def _reaches_application(change: DraftChange) -> bool:
    """Whether a hook or handler will see the draft, and so may copy its file references."""
    has_hook = change.on_enter or any(job.kind in HOOK_KINDS for job in change.added)
    return bool(has_hook or change.claim)


def check_step(change: DraftChange) -> Operation[None]:
    """Refuse a step that brings in a file reference other than one issued for this draft.

    Unfinished typing is not checked. No rule reads it, and a refusal would lose the rest of it.
    """
    if not (change.step and change.after):
        return
    input, row, content = change.step.input, change.after.row, change.after.content
    if any(ID_PREFIX in text for text in (input or "", row.context, row.set_aside)):
        answers = content.snapshot.context, content.answers.set_aside
        yield from check_references(change.before, input and orjson.loads(input), *answers)


def check_references(before: LoadedDraft, input: Json, *answers: JsonObject) -> Operation[None]:
    """Refuse any file reference in the input or answers that differs from the one issued.

    A reference that the stored answers hold already was checked when it came in, and needs no
    query.
    """
    given = [("guard-failed", list(references_in(input)))]
    given += [("invalid-context", list(references_in(each))) for each in answers]
    if not (named := [reference for _, found in given for _, reference in found]):
        return
    held = references_in([before.content.snapshot.context, before.content.answers.set_aside])
    genuine = {reference["id"]: reference for _, reference in held}
    if unknown := {reference["id"] for reference in named} - genuine.keys():
        genuine |= yield from _uploaded_to(before.row, unknown)
    for code, found in given:
        wrong = [path for path, reference in found if genuine.get(reference["id"]) != reference]
        refuse_issues(code, [new_issue(path, "reference.upload") for path in wrong[:MAX_ISSUES]])


def _uploaded_to(row: DraftRow, ids: set[str]) -> Operation[dict[str, JsonObject]]:
    files = yield from read_files({"owner": row.owner, "machine": row.machine, "id": row.id}, ids)
    return {id: f.reference for id, f in files.items() if f.lineage == lineage_of(row.token)}
