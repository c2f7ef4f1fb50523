"""Turns Starlette's requests into ours, and our replies into its responses."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import quote

from starlette import requests
from starlette.datastructures import FormData
from starlette.formparsers import FormParser, MultiPartException, MultiPartParser
from starlette.responses import Response, StreamingResponse

from trax_sm.engine.results import Refusal
from trax_sm.http.fastapi.paths import encoded_path
from trax_sm.http.messages import (
    Endpoint,
    IncomingFile,
    PostedForm,
    Reply,
    Request,
    check_body_size,
    check_declared_size,
    cut_short,
    root_of,
)


@asynccontextmanager
async def request_from(
    request: requests.Request, endpoint: Endpoint, owner: str | None, actor: str | None
) -> AsyncIterator[Request]:
    """The request, whose posted files are closed afterwards."""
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
        await body.posted.close()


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
        self.posted = FormData()

    async def chunks(self, max_bytes: int) -> AsyncGenerator[bytes, None]:
        check_declared_size(self._request.headers, max_bytes)
        size = 0
        try:
            async for chunk in self._request.stream():
                size += len(chunk)
                check_body_size(size, max_bytes)
                yield chunk
        except requests.ClientDisconnect:
            raise cut_short() from None

    async def form(self, max_bytes: int) -> PostedForm:
        # Starlette's own `request.form()` would write a file of any size to the disk.
        headers = self._request.headers
        is_multipart = headers.get("content-type", "").lower().startswith("multipart/form-data")
        parser = MultiPartParser if is_multipart else FormParser
        try:
            self.posted = await parser(headers, self.chunks(max_bytes)).parse()
        except MultiPartException as error:
            raise Refusal("malformed", f"The form cannot be read. {error.message}") from None
        form = PostedForm([], [])
        for name, value in self.posted.multi_items():
            if isinstance(value, str):
                form.fields.append((name, value))
            elif value.filename:
                form.files.append((name, IncomingFile(value.filename, value.file)))
        return form
