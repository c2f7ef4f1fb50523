"""Requests, replies and views, in terms that belong to no web framework.

A view is a coroutine function, so that an async host can await it. A sync host runs the same view
with no event loop, by giving it drafts and a body that block where they would otherwise suspend.
So a view awaits only its drafts and its request's body, and never anything from asyncio.
"""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias

from trax_sm.engine.results import Refusal
from trax_sm.http.posted_files import IncomingFile
from trax_sm.persistence import AsyncDrafts


class PostedForm(NamedTuple):
    """A posted form's inputs, by name. A name may repeat. An empty file input gives no file."""

    fields: list[tuple[str, str]]
    files: list[tuple[str, IncomingFile]]


class Body(Protocol):
    """A request's content, which is read once, and only when the view asks for it.

    Both methods raise a `Refusal`: `too-large` past `max_bytes`, or `malformed`. A form's
    files have a separate allowance of `max_bytes`, and one that passes it is dropped.
    """

    def chunks(self, max_bytes: int) -> AsyncIterator[bytes]: ...
    async def form(self, max_bytes: int) -> PostedForm: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """What was asked for, and what the host knows of the person who asked."""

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
    csrf_headers: Mapping[str, str] = field(default_factory=dict)  # For each write by a script.
    is_verified: bool = True  # False if the host's check against forgery failed: write nothing.


class Reply(NamedTuple):
    """A body that is an iterator may block, so an async host reads it in a thread."""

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
    """What is left of a request's percent-encoded path without the endpoint's own segments."""
    return path.rsplit("/", endpoint.path.count("/"))[0]


def check_body_size(size: float, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refusal("too-large", f"The body is over the limit of {max_bytes} bytes.")


def check_declared_size(headers: Mapping[str, str], max_bytes: int) -> None:
    """Refuse a body that says it is too large, before any of it is read."""
    declared = headers.get("content-length", "")
    if declared.isdecimal():
        check_body_size(float(declared), max_bytes)  # int() limits its digits.


def cut_short() -> Refusal:
    return Refusal("malformed", "The body was cut short.")
