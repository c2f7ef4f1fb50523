"""The calls on a draft's files: `upload`, `open_file`, `keep_file` and `release_file`."""

import re
from collections.abc import Callable
from typing import IO, NamedTuple, NoReturn, TypeVar

from trax_sm.engine import Machine
from trax_sm.engine.forms.fields import FormField
from trax_sm.engine.forms.typed import UnreadableError
from trax_sm.engine.forms.uploads import upload_box
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Issue, Refusal
from trax_sm.engine.uploads import ID_PATTERN, Upload
from trax_sm.engine.wording.messages import FILE_MESSAGES
from trax_sm.ir.values import Path
from trax_sm.ir.wording import Locale
from trax_sm.persistence.database.statements import chain
from trax_sm.persistence.database.steps import Operation, blocking
from trax_sm.persistence.drafts.address import DraftAddress, check_named
from trax_sm.persistence.drafts.file_tracking import GRACE, cleanup_job
from trax_sm.persistence.drafts.lifecycle import load
from trax_sm.persistence.drafts.preconditions import check_takes_form
from trax_sm.persistence.drafts.releases import DraftSettings
from trax_sm.persistence.drafts.tokens import lineage_of
from trax_sm.persistence.files.examining import examine, too_large
from trax_sm.persistence.files.rows import FileRow, as_json_array, read_files, sql
from trax_sm.persistence.files.uploads import Uploads
from trax_sm.persistence.handlers import Declined
from trax_sm.persistence.jobs.queue import add_jobs
from trax_sm.persistence.results import OpenedFile, Uploaded, in_progress, log

T = TypeVar("T")

_LEAST_COUNTED = 100_000


class UploadBox(NamedTuple):
    """The field that a file is being uploaded for, which sets its limits and words its errors."""

    field: FormField
    path: Path
    locale: Locale

    @classmethod
    def of(cls, machine: Machine, trigger: str, box: str) -> "UploadBox":
        form = program_of(machine).forms.get(trigger) if isinstance(trigger, str) else None
        if form is None:
            raise Refusal("no-transition", "This flow has no such trigger.")
        if not (isinstance(box, str) and (found := upload_box(form.root, box))):
            raise Refusal("malformed", f"{trigger} has no field of that name that takes a file.")
        return cls(*found, form.locale)

    def refusal(self, error: UnreadableError) -> Refusal:
        code = error.key.partition(".")[0]
        plain = Issue(self.path, code, "", error.params, FILE_MESSAGES[error.key])
        issue = self.field.worded(plain, self.locale)
        if code in ("maximum", "guard"):
            return Refusal("too-large", issue.message, (issue,))
        return Refusal("guard-failed", issue.message, (issue,))

    def too_large(self) -> Refusal:
        return self.refusal(too_large(self.field.max_bytes))


def upload(
    address: DraftAddress, trigger: str, field: str, name: str, file: IO[bytes]
) -> Operation[Uploaded]:
    """Store a file, and return the reference to put in a trigger's input.

    The draft itself does not change. A file that the draft does not refer to within a day is
    deleted.

    Args:
        trigger: The name of the trigger or page whose input will refer to the file.
        field: The field's dotted path in that input, such as `"costs.0.receipt"`.
        name: The file's name. Its extension gives the media type.
        file: The bytes, as a binary file that can seek.
    """
    release = address.admit()
    check_named(trigger)
    box = UploadBox.of(release.machine, trigger, field)
    uploads, draft = uploads_of(address.settings), (yield from load(address))
    if draft.pending:
        raise in_progress()
    check_takes_form(program_of(release.machine), draft.snapshot, trigger)

    limits = box.field.max_bytes, box.field.schema["upload"]["extensions"]
    try:
        made = yield from blocking(lambda: examine(name, file, *limits))
    except UnreadableError as error:
        raise box.refusal(error) from None
    [(taken,)] = yield sql.room_taken(owner=address.owner, least=_LEAST_COUNTED)
    if taken + made.size > uploads.quota:
        raise box.refusal(UnreadableError("guard.file"))
    yield from _scan(uploads, made, file, box.path)
    yield from _store(address, lineage_of(draft.token), made, file)
    return Uploaded(made)


def _scan(uploads: Uploads, made: Upload, file: IO[bytes], path: Path) -> Operation[None]:
    if not (scan := uploads.scan):
        return
    file.seek(0)
    try:
        verdict = yield from blocking(lambda: scan(made, file))
        if verdict is not None:  # False could mean "not clean" or "not infected".
            raise TypeError("A scanner returns None, or raises Declined.")
    except Declined as declined:
        raise Refusal("declined", str(declined), (Issue(path, "guard", str(declined)),)) from None
    except Exception:
        _fail("The scanner failed.")


def _store(address: DraftAddress, lineage: str, made: Upload, file: IO[bytes]) -> Operation[None]:
    """Write the file's row and its cleanup job, and then its bytes.

    In that order, a crash never leaves bytes that nothing will delete.
    """
    storage, now = uploads_of(address.settings).storage, address.settings.now().timestamp()
    columns = made.model_dump(exclude={"id"})
    yield chain(
        sql.add_file(**address.key, **columns, file=made.id, lineage=lineage, uploaded_at=now),
        add_jobs([cleanup_job(address.owner, address.machine, address.id, now + GRACE)]),
    )
    file.seek(0)
    yield from in_storage(lambda: storage.save(made.id, file))
    # The draft was erased while the bytes were being saved.
    if not (yield sql.find_file(file=made.id)):
        yield from in_storage(lambda: storage.delete(made.id))
        raise Refusal("not-found", "There is no such draft.")


def open_file(address: DraftAddress, file: Upload | str) -> Operation[OpenedFile]:
    """Open a file that was uploaded to this draft, given its `Upload` or its id.

    Any other file is `not-found`. Close the result's `file` when you are done.
    """
    row = yield from _own_file(address, file)
    uploads = uploads_of(address.settings)
    opened = yield from in_storage(lambda: uploads.open(row.id))
    return OpenedFile(Upload(**row.reference), opened)


def keep_file(address: DraftAddress, file: Upload | str) -> Operation[Uploaded]:
    """Mark a file as kept, so that it outlives the draft. Call it if your records refer to it.

    A file whose reference has been given to one of your hooks or effect handlers is kept already.
    """
    yield from _own_file(address, file)
    yield sql.mark_files(**address.key, files=as_json_array([_id_of(file)]), is_kept=True)
    # Read again, since a job may have deleted it just before it was marked.
    return Uploaded(Upload(**(yield from _own_file(address, file)).reference))


def release_file(address: DraftAddress, file: Upload | str) -> Operation[Uploaded]:
    """Undo `keep_file`. The file is then deleted once the draft no longer refers to it."""
    row = yield from _own_file(address, file)
    due_at = address.settings.now().timestamp() + GRACE
    yield chain(
        sql.mark_files(**address.key, files=as_json_array([row.id]), is_kept=False),
        add_jobs([cleanup_job(address.owner, address.machine, address.id, due_at)]),
    )
    return Uploaded(Upload(**row.reference))


def uploads_of(settings: DraftSettings) -> Uploads:
    if settings.uploads is None:
        raise Refusal("internal-error", "These drafts were given no storage for uploads.")
    return settings.uploads


def in_storage(call: Callable[[], T]) -> Operation[T]:
    """Make a blocking call on the file storage. Any failure is logged, and is `unavailable`."""
    try:
        return (yield from blocking(call))
    except Exception:
        _fail("The storage of uploads failed.")


def _fail(what: str) -> NoReturn:
    log.exception(what)
    raise Refusal("unavailable", "The service is unavailable. Try again shortly.") from None


def _id_of(file: Upload | str) -> str:
    return file.id if isinstance(file, Upload) else file


def _own_file(address: DraftAddress, file: Upload | str) -> Operation[FileRow]:
    address.admit()
    id = _id_of(file)
    is_id = isinstance(id, str) and re.fullmatch(ID_PATTERN, id)
    if not (is_id and (found := (yield from read_files(address.key, [id])))):
        raise Refusal("not-found", "There is no such file.")
    return found[id]
