"""Which files a draft may name, and what a change means for them."""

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
from trax_sm.persistence.files.rows import listed, read_files, sql
from trax_sm.persistence.jobs.queue import AT_ONCE, Job
from trax_sm.persistence.names import uuid_of

# How long a file that nothing names is kept, in seconds, since an open tab may yet name it.
GRACE = 24 * 60 * 60


def named_by(row: DraftRow) -> set[str]:
    return ids_in(row.context, row.forms, row.set_aside)


def tidying_job(owner: str, machine: str, id: str, due_at: float) -> Job:
    """A draft has one. Each file that comes or goes puts it off, so all have had their grace."""
    job_id = uuid_of("files", owner, machine, id)
    return Job(job_id, queue_of(machine), "files", "tidy", id, owner=owner, due_at=due_at)


def with_files(change: DraftChange) -> DraftChange:
    """The change, with a job for the files that it drops, and keeping those that the host sees."""
    old, new = change.before.row, change.after and change.after.row
    if named_by(old) - (named_by(new) if new else set()):
        due_at = change.before.now.timestamp() + GRACE if new else AT_ONCE
        job = tidying_job(old.owner, old.machine, old.id, due_at)
        change = change._replace(added=(*change.added, job))
    if new and _reaches_host(change) and (ids := ids_in(new.context, change.request)):
        change = change._replace(files=sql.mark_files(files=listed(ids), is_kept=True))
    return change


def _reaches_host(change: DraftChange) -> bool:
    """Nothing tells us where a hook or an effect's handler has written a reference down."""
    has_hook = change.on_enter or any(job.kind in HOOK_KINDS for job in change.added)
    return bool(has_hook or change.claim)


def check_step(change: DraftChange) -> Operation[None]:
    """Refuse a step that brings in a reference which is not just as this draft was given it.

    A form is not checked, since it is no answer, and a refusal would lose the rest of its typing.
    """
    if not (change.step and change.after):
        return
    input, row, content = change.step.input, change.after.row, change.after.content
    if any(ID_PREFIX in text for text in (input or "", row.context, row.set_aside)):
        answers = content.snapshot.context, content.answers.set_aside
        yield from check_references(change.before, input and orjson.loads(input), *answers)


def check_references(before: LoadedDraft, input: Json, *answers: JsonObject) -> Operation[None]:
    """What the draft's answers already hold was checked when it came in."""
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
