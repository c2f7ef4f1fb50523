"""Where the bytes of uploads are kept."""

import os
import shutil
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol


class Storage(Protocol):
    """The three methods that we need of a storage of Django's, so that one can be used as it is.

    They may block. A name is never used twice, and is safe as a file's name.
    """

    def save(self, name: str, content: IO[Any], /) -> object:
        """Store the bytes durably, under this very name."""

    def open(self, name: str, /) -> IO[bytes]:
        """Raises FileNotFoundError if there is no such file."""

    def delete(self, name: str, /) -> object:
        """It is no error if there is no such file."""


class Folder:
    """A folder that only its owner can read. It is made at the first upload."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).absolute()

    def save(self, name: str, content: IO[Any], /) -> None:
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        with open(self.path / name, "xb", opener=_open_private) as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        if os.name == "posix":  # There, a new name outlasts a power cut only once this is done.
            folder = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def open(self, name: str, /) -> IO[bytes]:
        return (self.path / name).open("rb")

    def delete(self, name: str, /) -> None:
        (self.path / name).unlink(missing_ok=True)


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


class ObjectStorage:
    """A prefix in a bucket, such as `s3://bucket/uploads`, through fsspec.

    Install its driver too: s3fs, gcsfs or adlfs. `options` are the driver's own.
    """

    def __init__(self, url: str, **options: Any) -> None:
        try:
            from fsspec import url_to_fs
        except ImportError as error:
            raise ImportError("Object storage needs a driver, as in: pip install s3fs") from error
        self._files, self._prefix = url_to_fs(url, **options)

    def save(self, name: str, content: IO[Any], /) -> None:
        """The object appears when its last part has been sent."""
        with self._files.open(f"{self._prefix}/{name}", "wb") as file:
            shutil.copyfileobj(content, file)

    def open(self, name: str, /) -> IO[bytes]:
        """It is fetched in blocks, as it is read."""
        file: IO[bytes] = self._files.open(f"{self._prefix}/{name}", "rb")
        return file

    def delete(self, name: str, /) -> None:
        """A bucket that keeps old versions keeps this one too."""
        with suppress(FileNotFoundError):
            self._files.rm_file(f"{self._prefix}/{name}")
