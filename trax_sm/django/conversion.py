"""Converts a Django request into our `Request`, and our `Reply` into a Django response."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core import exceptions
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.core.handlers.asgi import ASGIRequest
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseRedirect,
    StreamingHttpResponse,
    UnreadablePostError,
)
from django.http.multipartparser import MultiPartParserError
from django.http.request import HttpHeaders
from django.middleware.csrf import get_token
from django.utils.translation import get_language

from trax_sm.django.conf import actor_of, owner_of
from trax_sm.engine.results import Refusal
from trax_sm.http.messages import (
    Endpoint,
    PostedForm,
    Reply,
    Request,
    check_body_size,
    check_declared_size,
    cut_short,
    root_of,
)
from trax_sm.http.posted_files import FileSpool, IncomingFile, post_ceiling

_CHUNK = 64 * 1024
_PAST_DJANGOS_LIMITS = (
    exceptions.RequestDataTooBig,
    exceptions.TooManyFieldsSent,
    exceptions.TooManyFilesSent,
)


def request_from(
    request: HttpRequest, endpoint: Endpoint, params: Mapping[str, str], is_verified: bool
) -> Request:
    return Request(
        method=endpoint.method,
        root=quote(root_of(request.path, endpoint)),
        params=params,
        query=request.GET.dict(),
        headers=request.headers,
        cookies=request.COOKIES,
        body=_DjangoBody(request),
        native=request,
        owner=owner_of(request),
        actor=actor_of(request),
        language=get_language(),
        csrf_fields=_CsrfToken(request, "csrfmiddlewaretoken"),
        csrf_headers=_CsrfToken(request, HttpHeaders.parse_header_name(settings.CSRF_HEADER_NAME)),
        is_verified=is_verified,
    )


def response_from(reply: Reply, request: HttpRequest) -> HttpResponseBase:
    response: HttpResponseBase
    if location := dict(reply.headers).get("Location"):
        # Django's test client, and much middleware, expect a redirect to have a `url`.
        response = HttpResponseRedirect(location, status=reply.status)
    elif isinstance(reply.body, bytes):
        response = HttpResponse(reply.body, status=reply.status)
    else:
        # Under ASGI, Django would read the whole of a plain iterator into memory.
        chunks = _in_thread(reply.body) if isinstance(request, ASGIRequest) else reply.body
        response = StreamingHttpResponse(chunks, status=reply.status)
    for name, value in reply.headers:
        if name.lower() == "set-cookie":
            response.cookies.load(value)
        else:
            response[name] = value
    return response


async def _in_thread(chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
    def read() -> bytes | None:
        return next(chunks, None)

    while (chunk := await sync_to_async(read)()) is not None:
        yield chunk


class _CsrfToken(Mapping[str, str]):
    """A lazy mapping from one name to the CSRF token.

    Getting the token makes Django set a cookie, so it is not fetched until a view reads it.
    """

    def __init__(self, request: HttpRequest, name: str | None) -> None:
        self._request = request
        self._names = [name] if name else []

    def __getitem__(self, name: str) -> str:
        if name not in self._names:
            raise KeyError(name)
        return get_token(self._request)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class _DjangoBody:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request

    async def chunks(self, max_bytes: int) -> AsyncIterator[bytes]:
        check_declared_size(self._request.headers, max_bytes)
        size = 0
        try:
            while chunk := self._request.read(_CHUNK):
                size += len(chunk)
                check_body_size(size, max_bytes)
                yield chunk
        except UnreadablePostError:
            raise cut_short() from None
        if size < _declared_size(self._request):  # WSGI reports a lost client as the body's end.
            raise cut_short()

    async def form(self, max_bytes: int) -> PostedForm:
        # Django reads no more of a form than it declares, so the bytes need no counting.
        most = post_ceiling(max_bytes) if posts_files(self._request) else max_bytes
        check_declared_size(self._request.headers, most)
        limit_files(self._request, max_bytes)
        try:
            fields, files = self._request.POST.lists(), self._request.FILES.lists()
        except _PAST_DJANGOS_LIMITS as error:
            raise Refusal("too-large", str(error)) from None
        except (MultiPartParserError, exceptions.BadRequest) as error:
            raise Refusal("malformed", f"The form cannot be read. {error}") from None
        except UnreadablePostError:
            raise cut_short() from None
        form = PostedForm(
            [(name, value) for name, values in fields for value in values],
            [
                (name, IncomingFile(each.name, each.file, each.size or 0))
                for name, posted in files
                for each in posted
                if each.name
            ],
        )
        check_body_size(sum(len(value.encode()) for _, value in form.fields), max_bytes)
        return form


def posts_files(request: HttpRequest) -> bool:
    return request.method == "POST" and request.content_type == "multipart/form-data"


def is_past_ceiling(request: HttpRequest, max_bytes: int) -> bool:
    """Whether a post of files is too large even to be read for its text."""
    return _declared_size(request) > post_ceiling(max_bytes)


def limit_files(request: HttpRequest, max_bytes: int) -> None:
    """Keep at most `max_bytes` of the request's files. Django would write any amount to disk."""
    with suppress(AttributeError):  # The form has been read already, as by a middleware.
        request.upload_handlers = [_SpoolingHandler(request, max_bytes)]


class _SpoolingHandler(FileUploadHandler):
    def __init__(self, request: HttpRequest, max_bytes: int) -> None:
        super().__init__(request)
        self._spool = FileSpool(max_bytes, settings.FILE_UPLOAD_TEMP_DIR)

    def new_file(self, field_name: str, file_name: str, *args: Any, **options: Any) -> None:
        self._spool.begin(file_name)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self._spool.write(raw_data)

    def file_complete(self, file_size: int) -> "UploadedFile[bytes]":
        incoming = self._spool.end()
        return _SpooledUpload(incoming.file, incoming.name, size=incoming.size)

    def upload_interrupted(self) -> None:
        self._spool.close()


class _SpooledUpload(UploadedFile):  # type: ignore[type-arg]
    """An upload whose `file` is None if it was dropped. Django closes it after the response."""

    def close(self) -> None:
        if self.file:
            self.file.close()


def _declared_size(request: HttpRequest) -> float:
    declared = request.headers.get("content-length", "")
    return float(declared) if declared.isdecimal() else 0
