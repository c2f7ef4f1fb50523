"""Receives an upload from a request's body, and sends a stored file as a download."""

import re
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO
from urllib.parse import quote, unquote

from trax_sm.engine import Machine
from trax_sm.engine.forms.uploads import uploads_in
from trax_sm.engine.machine import program_of
from trax_sm.engine.results import Refusal
from trax_sm.http.messages import Reply, Request
from trax_sm.http.posted_files import MOST_IN_MEMORY
from trax_sm.http.requests import check_media_type
from trax_sm.persistence import AsyncDraftHandle, DraftRejected, OpenedFile, Uploaded
from trax_sm.persistence.drafts.uploading import UploadBox

BYTES = "application/octet-stream"
# The name is in a header, because servers write query strings to their logs.
NAME_HEADER = "Trax-File-Name"

_CHUNK = 256 * 1024
_FILES_IN_A_POST = 10


async def receive(
    draft: AsyncDraftHandle, machine: Machine, trigger: str, field: str, request: Request
) -> Uploaded | DraftRejected:
    """Store the request's body as an upload. Reading stops once it passes the field's limit."""
    check_media_type(request, BYTES)
    box = UploadBox.of(machine, trigger, field)
    if not (name := request.headers.get(NAME_HEADER.lower())):
        raise Refusal("malformed", f"Give the file's name, percent-encoded, in {NAME_HEADER}.")
    with SpooledTemporaryFile(MOST_IN_MEMORY) as file:
        try:
            async for chunk in request.body.chunks(box.field.max_bytes):
                file.write(chunk)
        except Refusal as refusal:
            raise box.too_large() if refusal.rejected.code == "too-large" else refusal from None
        return await draft.upload(trigger, field, unquote(name), file)


def upload_room(machine: Machine) -> int:
    """The bytes of files to accept in one posted form of this machine.

    An upload field may be in a list, so there is room for several files in each.
    """
    forms = program_of(machine).forms.values()
    sizes = (sum(field.max_bytes for field in uploads_in(form.root)) for form in forms)
    return max(sizes, default=0) * _FILES_IN_A_POST


async def download(draft: AsyncDraftHandle, file: str) -> Reply | DraftRejected:
    opened = await draft.open_file(file)
    return attachment(opened) if isinstance(opened, OpenedFile) else opened


def attachment(opened: OpenedFile) -> Reply:
    """A reply that makes the browser save the file, and never run it as a page of this site."""
    upload = opened.upload
    plain = re.sub(r"[^\w .()-]", "_", upload.name, flags=re.ASCII)
    names = f"filename=\"{plain}\"; filename*=UTF-8''{quote(upload.name, safe='')}"
    headers = [
        ("Content-Type", upload.type),
        ("Content-Length", str(upload.size)),
        ("Content-Disposition", f"attachment; {names}"),
        ("Content-Security-Policy", "sandbox; default-src 'none'"),
        ("X-Content-Type-Options", "nosniff"),
        ("Cache-Control", "no-store"),
    ]
    return Reply(200, headers, _chunks(opened.file))


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(_CHUNK):
            yield chunk
