"""Checks an uploaded file's type and size, and makes the `Upload` that refers to it."""

import hashlib
import re
import secrets
import unicodedata
from typing import IO

from trax_sm.engine.forms.typed import UnreadableError
from trax_sm.engine.uploads import ID_PREFIX, MAX_NAME_LENGTH, Upload, media_type

_CHUNK = 1024 * 1024
_HEAD = 1024
_JOINERS = "\u200c\u200d"  # Invisible, yet part of how some languages and emoji are spelled.

_ZIP = rb"PK"
_LOCKED_OR_ZIP = rb"\xd0\xcf\x11\xe0|PK"  # Office wraps a file with a password in its old format.
# The bytes that a file of each type begins with. Other types have no reliable signature: a .doc is
# often RTF, for example.
_SIGNATURES = {
    media_type(extension): re.compile(signature, re.DOTALL)
    for extensions, signature in {
        "pdf": rb".*%PDF-",
        "png": rb"\x89PNG",
        "jpg": rb"\xff\xd8\xff",
        "gif": rb"GIF8",
        "webp": rb"RIFF....WEBP",
        "tiff": rb"II[*+]\0|MM\0[*+]",
        "heic": rb"....ftyp(?:he..|m[is]f1)",
        "docx xlsx pptx": _LOCKED_OR_ZIP,
        "odt ods odp zip": _ZIP,
    }.items()
    for extension in extensions.split()
}


def examine(name: str, file: IO[bytes], max_bytes: int, extensions: list[str]) -> Upload:
    """The file's `Upload`, with a new id. Raises UnreadableError if its field does not take it."""
    name = plain_name(name)
    file.seek(0)
    head = file.read(_HEAD)
    if not head:
        raise UnreadableError("minimum.file")
    named_type = media_type(name.rpartition(".")[2] if "." in name else "")
    real_type = _confirmed(named_type, head)
    if extensions and (real_type or named_type) not in map(media_type, extensions):
        raise UnreadableError("enum.file", choices=[each.upper() for each in extensions])
    if real_type is None:
        raise UnreadableError("format.file")
    digest, size = hashlib.sha256(head), len(head)
    while size <= max_bytes and (chunk := file.read(_CHUNK)):
        digest.update(chunk)
        size += len(chunk)
    if size > max_bytes:
        raise too_large(max_bytes)
    id = ID_PREFIX + secrets.token_hex(16)
    return Upload(id=id, name=name, size=size, type=real_type, sha256=digest.hexdigest())


def too_large(max_bytes: int) -> UnreadableError:
    """The error for a file over `max_bytes`.

    It states the limit in megabytes, rounded down so that a file of the stated size is accepted.
    """
    rounded = max_bytes - max_bytes % 100_000 if max_bytes > 1_000_000 else max_bytes
    return UnreadableError("maximum.file", limit=rounded / 1_000_000)


def plain_name(given: str) -> str:
    """The name without folders or invisible characters, which could disguise its extension."""
    last = re.split(r"[/\\]", given)[-1][-4 * MAX_NAME_LENGTH :]
    seen = (c for c in last if c in _JOINERS or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    name = " ".join(unicodedata.normalize("NFC", "".join(seen)).split())
    if len(name) > MAX_NAME_LENGTH:  # The end stays, since it has the extension.
        name = f"{name[: MAX_NAME_LENGTH - 21]}…{name[-20:]}"
    return name if name.strip(".") else "file"


def _confirmed(named_type: str, head: bytes) -> str | None:
    """The file's real media type, or None if its first bytes contradict its extension.

    A picture is often saved under another picture format's extension, so that is allowed.
    """
    if named_type not in _SIGNATURES or _SIGNATURES[named_type].match(head):
        return named_type
    pictures = (type for type in _SIGNATURES if type.startswith("image/"))
    found = next((type for type in pictures if _SIGNATURES[type].match(head)), None)
    return found if named_type.startswith("image/") else None
