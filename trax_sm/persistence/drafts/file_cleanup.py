"""The two jobs that delete uploads: one finds a draft's unused files, and one deletes bytes."""

from trax_sm.persistence.database.steps import Operation
from trax_sm.persistence.drafts.address import DraftAddress
from trax_sm.persistence.drafts.applying import apply
from trax_sm.persistence.drafts.changes import rewrite
from trax_sm.persistence.drafts.file_tracking import GRACE, file_ids_of
from trax_sm.persistence.drafts.releases import DraftSettings
from trax_sm.persistence.drafts.rows import as_stored, read_row
from trax_sm.persistence.drafts.tokens import lineage_of
from trax_sm.persistence.drafts.uploading import in_storage, uploads_of
from trax_sm.persistence.files.rows import FileRow, as_json_array, sql
from trax_sm.persistence.jobs import queue
from trax_sm.persistence.jobs.queue import Job


def delete_unused_files(job: Job, address: DraftAddress) -> Operation[None]:
    """Delete the rows of the draft's unused files, and queue jobs to delete their bytes.

    The deletion is written as a change to the draft. So a step that has just checked one of those
    files loses its compare-and-swap, and checks again.
    """
    now = address.settings.now()
    # The files are read before the draft. Otherwise a file of a draft that is started between the
    # two reads would look abandoned.
    files = [FileRow(*each) for each in (yield sql.loose_files(**address.key))]
    row = yield from read_row(address.owner, address.machine, address.id)
    if row.pending:  # Only the effect's outcome may write a pending draft.
        return (yield from queue.reschedule(job, now.timestamp() + GRACE))
    named = file_ids_of(row)
    due = {
        file.id: file.uploaded_at + GRACE if file.lineage == lineage_of(row.token) else 0
        for file in files
        if file.id not in named
    }
    if overdue := [id for id, due_at in due.items() if due_at <= now.timestamp()]:
        forget = sql.forget_files(files=as_json_array(overdue))
        if row.exists:
            stored = as_stored(row, now)
            change = rewrite(stored, stored.content)._replace(is_activity=False, files=forget)
            if not (yield from apply(change)):
                return (yield from queue.reschedule(job, now.timestamp()))
        else:
            yield forget
    if len(overdue) < len(due):
        yield from queue.reschedule(job, max(due.values()))
    else:
        yield from queue.withdraw(job)


def delete_bytes(job: Job, settings: DraftSettings) -> Operation[bool]:
    """Delete a file from storage, unless it was kept at the last moment. Return whether it went."""
    storage = uploads_of(settings).storage
    if is_forgotten := not (yield sql.find_file(file=job.subject)):
        yield from in_storage(lambda: storage.delete(job.subject))
    yield from queue.finish_job(job)
    return is_forgotten
