"""The places where the bytes of uploads can be stored: a local folder, or a bucket."""

import os
import shutil
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any, Protocol


class Storage(Protocol):
    """What `Uploads` needs of a place to store bytes. Any Django storage has these methods.

    The methods may block. A name is never used twice, and is safe to use as a file's name.
    """

    def save(self, name: str, content: IO[Any], /) -> object:
        """Store the bytes durably, under exactly this name."""

    def open(self, name: str, /) -> IO[bytes]:
        """Open the file for reading, or raise FileNotFoundError."""

    def delete(self, name: str, /) -> object:
        """Delete the file. A file that does not exist is not an error."""


class Folder:
    """Stores files in a local folder, which is created at the first upload with mode 700."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).absolute()

    def save(self, name: str, content: IO[Any], /) -> None:
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        with open(self.path / name, "xb", opener=_open_private) as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        if os.name == "posix":  # A new file survives a power cut only if its folder is synced too.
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
    """Stores files in a bucket, through fsspec. Install its driver too: s3fs, gcsfs or adlfs.

    Args:
        url: The bucket and a prefix, such as `s3://bucket/uploads`.
        **options: Passed to the driver, such as its credentials or endpoint.
    """

    def __init__(self, url: str, **options: Any) -> None:
        try:
            from fsspec import url_to_fs
        except ImportError as error:
            raise ImportError("Object storage needs a driver, as in: pip install s3fs") from error
        self._files, self._prefix = url_to_fs(url, **options)

    def save(self, name: str, content: IO[Any], /) -> None:
        """Upload the bytes. The object appears only once all of them have been sent."""
        with self._files.open(f"{self._prefix}/{name}", "wb") as file:
            shutil.copyfileobj(content, file)

    def open(self, name: str, /) -> IO[bytes]:
        """Open the object for reading. It is fetched in blocks, as it is read."""
        file: IO[bytes] = self._files.open(f"{self._prefix}/{name}", "rb")
        return file

    def delete(self, name: str, /) -> None:
        """Delete the object, if it exists. A bucket with versioning keeps its old versions."""
        with suppress(FileNotFoundError):
            self._files.rm_file(f"{self._prefix}/{name}")
