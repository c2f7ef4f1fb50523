"""`Request`, `Reply` and `Endpoint`: HTTP in terms that belong to no web framework.

A *view* is a coroutine function from drafts and a request to a reply. A *host* is the framework
that serves it. An async host awaits the view. A sync host runs the same view with no event loop, by
giving it drafts and a body that block where they would otherwise suspend. So a view may await only
its drafts and its request's body, and never anything from asyncio.
"""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias

from trax_sm.engine.results import Refusal
from trax_sm.http.posted_files import IncomingFile
from trax_sm.persistence import AsyncDrafts


class PostedForm(NamedTuple):
    """A posted form's text fields and files, by name.

    A name may repeat. A file input that was left empty gives no file.
    """

    fields: list[tuple[str, str]]
    files: list[tuple[str, IncomingFile]]


class Body(Protocol):
    """A request's body. It can be read once, and is read only when the view asks for it.

    Both methods raise Refusal: `malformed`, or `too-large` past `max_bytes`. A form's files have a
    separate allowance of `max_bytes`, and a file that passes it is dropped. A post that passes
    `post_ceiling(max_bytes)` is refused whole, without reading the rest of it.
    """

    def chunks(self, max_bytes: int) -> AsyncIterator[bytes]: ...
    async def form(self, max_bytes: int) -> PostedForm: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """An HTTP request, with what the host knows about the person who made it."""

    method: str
    root: str  # Where the host mounted the endpoints: percent-encoded, with no closing slash.
    params: Mapping[str, str]  # The values of the `{names}` in the endpoint's path.
    query: Mapping[str, str]
    headers: Mapping[str, str]  # Look them up in lower case.
    cookies: Mapping[str, str]
    body: Body
    native: object  # The host's own request, for its templates. No view reads it.
    owner: str  # Blank when nobody is signed in.
    actor: str | None = None
    language: str | None = None
    csrf_fields: Mapping[str, str] = field(default_factory=dict)  # Hidden inputs for each form.
    # The headers that a script must send with each write.
    csrf_headers: Mapping[str, str] = field(default_factory=dict)
    # False if the host's CSRF check failed. The view must then write nothing.
    is_verified: bool = True


class Reply(NamedTuple):
    """An HTTP response. A streamed body may block, so an async host reads it in a thread."""

    status: int
    headers: list[tuple[str, str]]
    body: bytes | Iterator[bytes] = b""


View: TypeAlias = Callable[[AsyncDrafts, Request], Coroutine[Any, Any, Reply]]


class Endpoint(NamedTuple):
    """A view and where it is served. Each `{name}` in the path is one whole segment."""

    method: str
    path: str
    name: str
    view: View


def root_of(path: str, endpoint: Endpoint) -> str:
    """Where the endpoints are mounted: the request's path, less the endpoint's own segments."""
    return path.rsplit("/", endpoint.path.count("/"))[0]


def check_body_size(size: float, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refusal("too-large", f"The body is over the limit of {max_bytes} bytes.")


def check_declared_size(headers: Mapping[str, str], max_bytes: int) -> None:
    """Refuse a body that says it is too large, before any of it is read."""
    declared = headers.get("content-length", "")
    if declared.isdecimal():
        check_body_size(float(declared), max_bytes)  # int() raises for very many digits.


def cut_short() -> Refusal:
    return Refusal("malformed", "The body was cut short.")
