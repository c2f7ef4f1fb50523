"""Converts a Starlette request into our `Request`, and our `Reply` into a Starlette response."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import quote

from starlette import requests
from starlette.responses import Response, StreamingResponse

from trax_sm.http.fastapi.forms import MultipartReader, read_urlencoded
from trax_sm.http.fastapi.paths import encoded_path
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
from trax_sm.http.posted_files import FileSpool, post_ceiling


@asynccontextmanager
async def request_from(
    request: requests.Request, endpoint: Endpoint, owner: str | None, actor: str | None
) -> AsyncIterator[Request]:
    """Yield our `Request`, and close any files that were posted with it afterwards."""
    body = _StarletteBody(request)
    try:
        yield Request(
            method=request.method,
            root=quote(root_of(encoded_path(request.scope), endpoint), safe="/%"),
            params=request.path_params,
            query=request.query_params,
            headers=request.headers,
            cookies=request.cookies,
            body=body,
            native=request,
            owner="" if owner is None else owner,
            actor=actor,
        )
    finally:
        body.spool.close()


def response_from(reply: Reply) -> Response:
    if isinstance(reply.body, bytes):
        response = Response(reply.body, reply.status)
    else:
        response = StreamingResponse(reply.body, reply.status)
    for name, value in reply.headers:
        response.headers.append(name, value)
    return response


class _StarletteBody:
    def __init__(self, request: requests.Request) -> None:
        self._request = request
        self.spool = FileSpool(0)

    async def chunks(self, max_bytes: int) -> AsyncGenerator[bytes, None]:
        check_declared_size(self._request.headers, max_bytes)
        size = 0
        async for chunk in self._stream():
            size += len(chunk)
            check_body_size(size, max_bytes)
            yield chunk

    async def form(self, max_bytes: int) -> PostedForm:
        content_type = self._request.headers.get("content-type", "")
        if not content_type.lower().startswith("multipart/form-data"):
            return await read_urlencoded(self.chunks(max_bytes))
        self.spool = FileSpool(max_bytes)
        chunks = self.chunks(post_ceiling(max_bytes))
        return await MultipartReader(self.spool, max_bytes).read(content_type, chunks)

    async def _stream(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._request.stream():
                yield chunk
        except requests.ClientDisconnect:
            raise cut_short() from None
