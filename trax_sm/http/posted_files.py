"""Holds the files of one posted form in temporary storage, up to a limit on their total size.

A file that passes the limit is dropped while the rest of the form is still read. Refusing the whole
request would lose everything else that the person had typed on the page. But reading takes a
worker's time, so a post that is far over the limit is refused after all.
"""

from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

MOST_IN_MEMORY = 1024 * 1024
_MOST_OVER_LIMIT = 100_000_000


def post_ceiling(max_bytes: int) -> int:
    """The size past which a post of files is not read at all, if its limit is `max_bytes`."""
    return max_bytes + _MOST_OVER_LIMIT


@dataclass(slots=True)
class IncomingFile:
    """A posted file, under the name that the client gave it. `file` is None if it was dropped."""

    name: str
    file: IO[bytes] | None
    size: int = 0

    def close(self) -> None:
        if self.file:
            self.file.close()


class FileSpool:
    """Receives a form's files one after another, and keeps at most `max_bytes` of them."""

    def __init__(self, max_bytes: int, folder: str | None = None) -> None:
        self.files: list[IncomingFile] = []
        self._room = max_bytes
        self._folder = folder

    def begin(self, name: str) -> None:
        file = SpooledTemporaryFile(MOST_IN_MEMORY, dir=self._folder)  # noqa: SIM115
        self.files.append(IncomingFile(name, file))

    def write(self, chunk: bytes) -> None:
        incoming = self.files[-1]
        if incoming.file and len(chunk) > self._room:
            incoming.close()
            incoming.file = None
            self._room += incoming.size
        if incoming.file:
            incoming.file.write(chunk)
            self._room -= len(chunk)
        incoming.size += len(chunk)

    def end(self) -> IncomingFile:
        """The file that has just been received, ready to be read from its start."""
        incoming = self.files[-1]
        if incoming.file:
            incoming.file.seek(0)
        return incoming

    def close(self) -> None:
        for incoming in self.files:
            incoming.close()
