"""Parses a posted HTML form as it arrives.

Starlette's own parser writes a file of any size to the disk, and refuses a whole form for one long
field. This one bounds the text and the files separately, and drops only a file that is too large.
"""

from collections.abc import AsyncIterator
from urllib.parse import parse_qsl

from python_multipart.multipart import MultipartParser, parse_options_header

from trax_sm.engine.results import Refusal
from trax_sm.http.messages import PostedForm, check_body_size, cut_short
from trax_sm.http.posted_files import FileSpool

_MOST_PARTS = 2_000


async def read_urlencoded(chunks: AsyncIterator[bytes]) -> PostedForm:
    text = b"".join([chunk async for chunk in chunks]).decode(errors="replace")
    try:
        return PostedForm(parse_qsl(text, keep_blank_values=True, max_num_fields=_MOST_PARTS), [])
    except ValueError:
        raise _too_many_parts() from None


class MultipartReader:
    """Collects one `multipart/form-data` body, from the callbacks of python-multipart's parser."""

    def __init__(self, spool: FileSpool, max_text_bytes: int) -> None:
        self._spool = spool
        self._max_text_bytes = max_text_bytes
        self._form = PostedForm([], [])
        self._file_bytes = 0
        self._is_complete = False
        self._text = bytearray()  # The header or the field that is arriving.
        self._disposition: dict[bytes, bytes] = {}  # The current part's name and file name.

    async def read(self, content_type: str, chunks: AsyncIterator[bytes]) -> PostedForm:
        if not (boundary := parse_options_header(content_type)[1].get(b"boundary")):
            raise Refusal("malformed", "The form cannot be read. It names no boundary.")
        received = 0
        try:
            parser = MultipartParser(
                boundary,
                {
                    "on_header_field": self._on_text,
                    "on_header_value": self._on_text,
                    "on_header_end": self._on_header_end,
                    "on_headers_finished": self._on_part_begin,
                    "on_part_data": self._on_part_data,
                    "on_part_end": self._on_part_end,
                    "on_end": self._on_end,
                },
            )
            async for chunk in chunks:
                parser.write(chunk)
                received += len(chunk)
                check_body_size(received - self._file_bytes, self._max_text_bytes)
        except ValueError as error:
            raise Refusal("malformed", f"The form cannot be read. {error}") from None
        if not self._is_complete:
            raise cut_short()
        return self._form

    def _on_text(self, data: bytes, start: int, end: int) -> None:
        self._text += data[start:end]

    def _on_header_end(self) -> None:
        if self._text.lower().startswith(b"content-disposition"):
            self._disposition = parse_options_header(bytes(self._text))[1]
        self._text.clear()

    def _on_part_begin(self) -> None:
        if len(self._form.fields) + len(self._form.files) >= _MOST_PARTS:
            raise _too_many_parts()
        if name := self._option(b"filename"):
            self._spool.begin(name)

    def _on_part_data(self, data: bytes, start: int, end: int) -> None:
        if self._disposition.get(b"filename"):
            self._spool.write(data[start:end])
            self._file_bytes += end - start
        else:
            self._on_text(data, start, end)

    def _on_part_end(self) -> None:
        name = self._option(b"name")
        if self._disposition.get(b"filename"):
            self._form.files.append((name, self._spool.end()))
        elif b"filename" not in self._disposition:  # An empty file input has a blank file name.
            self._form.fields.append((name, self._text.decode(errors="replace")))
        self._text, self._disposition = bytearray(), {}

    def _on_end(self) -> None:
        self._is_complete = True

    def _option(self, name: bytes) -> str:
        return self._disposition.get(name, b"").decode(errors="replace")


def _too_many_parts() -> Refusal:
    return Refusal("too-large", f"A form may have {_MOST_PARTS} inputs.")
