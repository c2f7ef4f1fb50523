"""`Uploads`: the application's settings for uploaded files."""

import re
from collections.abc import Callable
from os import PathLike
from typing import IO, TypeAlias

from trax_sm.engine.uploads import ID_PATTERN, Upload
from trax_sm.persistence.files.storages import Folder, ObjectStorage, Storage
from trax_sm.persistence.settings import takes_arguments

Scanner: TypeAlias = Callable[[Upload, IO[bytes]], object]

_QUOTA = 2_000_000_000


class Uploads:
    """Says where uploaded files are stored and how they are scanned. Pass it to `Drafts`.

    Args:
        storage: The path of a folder, the URL of a bucket, or a `Storage`, such as one of Django's.
        scan: Called as `scan(upload, file)` before a file is stored. It returns None to accept the
            file, or raises `Declined` to refuse it.
        quota: The most bytes that one owner may have stored. Kept files do not count.
    """

    def __init__(
        self,
        storage: str | PathLike[str] | Storage,
        *,
        scan: Scanner | None = None,
        quota: int = _QUOTA,
    ) -> None:
        if isinstance(storage, str) and "://" in storage:
            storage = ObjectStorage(storage)
        elif isinstance(storage, str | PathLike):
            storage = Folder(storage)
        elif not all(hasattr(storage, method) for method in ("save", "open", "delete")):
            raise TypeError("A storage is a folder, a URL, or has save(), open() and delete().")
        if scan is not None and not takes_arguments(scan, 2):
            raise TypeError("scan must take two arguments: the Upload and its open file.")
        if not isinstance(quota, int) or quota < 1:
            raise ValueError("quota must be a whole number of bytes, at least 1.")
        self.storage: Storage = storage
        self.scan = scan
        self.quota = quota

    def open(self, file: Upload | str) -> IO[bytes]:
        """Open a file for reading, given its `Upload` or its id. No owner is checked.

        This is for hooks, handlers and staff views. It blocks, and does not use the database.

        Raises:
            FileNotFoundError: There is no such file.
        """
        id = file.id if isinstance(file, Upload) else file
        if not re.fullmatch(ID_PATTERN, id):
            raise FileNotFoundError("That is not the id of an upload.")
        return self.storage.open(id)
