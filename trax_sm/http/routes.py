"""The JSON routes: what each accepts, the call on drafts that it makes, and its possible codes."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from pydantic import BaseModel

from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.http.files import BYTES, download, receive
from trax_sm.http.messages import Endpoint, Reply, Request
from trax_sm.http.replies import JSON, WRONG_MEDIA_TYPE, problem, reply, with_time
from trax_sm.http.requests import (
    OWNER_TAG,
    SCHEMA_HEADER,
    Advance,
    Discard,
    DraftListQuery,
    FileFor,
    Save,
    Send,
    WrongMediaType,
    check_owner_tag,
    owner_tag,
    parse,
    read_json,
    read_whole_number,
    wire_of,
)
from trax_sm.ir.values import Json
from trax_sm.persistence import (
    AsyncDraftHandle,
    AsyncDrafts,
    Draft,
    DraftPage,
    DraftRejected,
    Uploaded,
)
from trax_sm.persistence.handles import check_caller, settings_of

RouteResult: TypeAlias = Draft | DraftPage | Uploaded | Reply | DraftRejected
AwaitedResult: TypeAlias = Awaitable[RouteResult]


log = logging.getLogger("trax_sm.http")


@dataclass(frozen=True, slots=True)
class RouteCaller:
    """One request, with the drafts that it is made against."""

    drafts: AsyncDrafts
    request: Request

    @property
    def schema_hash(self) -> str | None:
        return self.request.headers.get(SCHEMA_HEADER.lower())

    @property
    def draft(self) -> AsyncDraftHandle:
        request = self.request
        key = (request.owner, request.params["machine"], request.params["id"])
        return self.drafts.at(*key, actor=request.actor, schema_hash=self.schema_hash)


def list_drafts(caller: RouteCaller, page: DraftListQuery) -> AwaitedResult:
    """List the owner's drafts, in order of id."""
    owner, machine = caller.request.owner, caller.request.params["machine"]
    return caller.drafts.list(owner, machine, limit=page.limit, after=page.after)


def start_draft(caller: RouteCaller, _: None) -> AwaitedResult:
    """Create the draft, or give the one that is there."""
    return caller.draft.start()


def load_draft(caller: RouteCaller, _: None) -> AwaitedResult:
    """Give the draft, migrated to the current version."""
    return caller.draft.load()


def discard_draft(caller: RouteCaller, query: Discard) -> AwaitedResult:
    """Delete a draft that has not been committed, and give it as it was."""
    return caller.draft.discard(token=query.token, revision=query.revision, unless_committed=True)


def advance_draft(caller: RouteCaller, step: Advance) -> AwaitedResult:
    """Fire a trigger. A repeated request id fires nothing."""
    return caller.draft.advance(
        step.trigger,
        step.input,
        token=step.token,
        revision=step.revision,
        request_id=step.request_id,
    )


def send_draft(caller: RouteCaller, step: Send) -> AwaitedResult:
    """Take an edge that has an effect. Repeat it with the same token until it is answered."""
    return caller.draft.send(
        step.trigger, step.request, token=step.token, revision=step.revision, fresh=step.fresh
    )


def save_draft(caller: RouteCaller, saved: Save) -> AwaitedResult:
    """Store a whole snapshot, on a machine that allows autosave."""
    return caller.draft.save(wire_of(saved.snapshot), token=saved.token)


def keep_form(caller: RouteCaller, form: Json) -> AwaitedResult:
    """Store a form's unfinished typing, or drop it with null."""
    request = caller.request
    return caller.draft.keep_form(
        request.params["trigger"],
        form,
        revision=read_whole_number(request, "revision"),
        token=request.query.get("token"),
        version=read_whole_number(request, "version"),
    )


def upload_file(caller: RouteCaller, place: FileFor) -> AwaitedResult:
    """Store the body as a file, and give the reference to put in that field."""
    request = caller.request
    machine = settings_of(caller.drafts).releases[request.params["machine"]].machine
    return receive(caller.draft, machine, place.trigger, place.field, request)


def download_file(caller: RouteCaller, _: None) -> AwaitedResult:
    """Give a file that was uploaded to this draft, as an attachment."""
    return download(caller.draft, caller.request.params["file"])


class JsonRoute(NamedTuple):
    """One route. `call` does its work, and its docstring goes into the OpenAPI document."""

    method: str
    path: str
    call: Callable[[RouteCaller, Any], AwaitedResult]
    codes: set[str]
    # The model of the JSON body, or else of the query. With None, the input is not validated here.
    takes: type[BaseModel] | None = None
    body: str | None = None  # The body's media type, if the route has a body.

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.method, self.path, self.call.__name__, self.view)

    async def view(self, drafts: AsyncDrafts, request: Request) -> Reply:
        try:
            result = await self._answer(RouteCaller(drafts, request))
            if isinstance(result, Reply):
                return result
            return with_time(reply(result, owner_tag(request)), settings_of(drafts).now())
        except WrongMediaType as refusal:
            return problem(refusal.rejected, WRONG_MEDIA_TYPE)
        except Refusal as refusal:
            return reply(refusal.rejected)
        except Exception:
            log.exception("%s failed.", self.call.__name__)
            return reply(Rejected("internal-error", "The request could not be completed."))

    async def _answer(self, caller: RouteCaller) -> RouteResult:
        """Check the caller, and only then read the input and make the call."""
        drafts, request = caller.drafts, caller.request
        machine = request.params["machine"]
        if refused := check_caller(drafts, request.owner, machine, caller.schema_hash):
            return refused
        check_owner_tag(request)
        if self.body == JSON:
            given = await read_json(request, settings_of(drafts).max_bytes)
        else:
            given = {name: value for name, value in request.query.items() if name != OWNER_TAG}
        return await self.call(caller, parse(self.takes, given) if self.takes else given)


_DRAFT = "/{machine}/{id}"

_CALLS = {"unauthenticated", "unknown-machine", "schema-mismatch", "malformed"}
_CALLS |= {"owner-mismatch", "internal-error", "unavailable"}
REHYDRATES = {"malformed", "version-mismatch", "unknown-state", "invalid-context", "internal-error"}
REHYDRATES |= {"effect-in-progress"}  # A pending draft whose values a migration would replace.
_FINDS = _CALLS | REHYDRATES | {"not-found"}
_CHANGES = _FINDS | {"conflict"}
_WRITES = _CHANGES | {"too-large"}
_STEPS = _WRITES | {"no-transition", "guard-failed", "server-only"}
_ADVANCES = _STEPS | {"effect-bound", "request-id-reused", "declined"}
_SENDS = _STEPS | {"declined", "delivery-failed"}
_SAVES = _WRITES | {"save-not-allowed", "draft-committed", "state-reserved", "declined"}
_KEEPS = _WRITES | {"no-transition", "draft-committed"}
_UPLOADS = (_KEEPS - {"conflict"}) | {"guard-failed", "declined"}

ROUTES = [
    JsonRoute("GET", "/{machine}", list_drafts, _CALLS, DraftListQuery),
    JsonRoute("PUT", _DRAFT, start_draft, _CALLS | REHYDRATES | {"too-large"}),
    JsonRoute("GET", _DRAFT, load_draft, _FINDS),
    JsonRoute("DELETE", _DRAFT, discard_draft, _CHANGES | {"draft-committed"}, Discard),
    JsonRoute("POST", _DRAFT + "/advance", advance_draft, _ADVANCES, Advance, JSON),
    JsonRoute("POST", _DRAFT + "/send", send_draft, _SENDS, Send, JSON),
    JsonRoute("PUT", _DRAFT + "/snapshot", save_draft, _SAVES, Save, JSON),
    JsonRoute("PUT", _DRAFT + "/forms/{trigger}", keep_form, _KEEPS, body=JSON),
    JsonRoute("POST", _DRAFT + "/files", upload_file, _UPLOADS, FileFor, BYTES),
    JsonRoute("GET", _DRAFT + "/files/{file}", download_file, _CALLS | {"not-found"}),
]
