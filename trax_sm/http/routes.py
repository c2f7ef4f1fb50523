"""The routes: what each takes, the draft call that it makes, and the codes that it can give."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from pydantic import BaseModel

from trax_sm.engine import Rejected
from trax_sm.engine.results import Refusal
from trax_sm.http.messages import Endpoint, Reply, Request
from trax_sm.http.replies import NOT_JSON_TYPE, problem, reply, with_time
from trax_sm.http.requests import (
    OWNER_TAG,
    SCHEMA_HEADER,
    Advance,
    Discard,
    NotJsonType,
    Page,
    Save,
    Send,
    check_owner_tag,
    owner_tag,
    parse,
    read_json,
    read_revision,
    wire_of,
)
from trax_sm.ir.values import Json
from trax_sm.persistence import AsyncDraftHandle, AsyncDrafts, Draft, DraftPage, DraftRejected
from trax_sm.persistence.handles import check_caller, settings_of

Result: TypeAlias = Awaitable[Draft | DraftPage | DraftRejected]


log = logging.getLogger("trax_sm.http")


@dataclass(frozen=True, slots=True)
class Caller:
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


def list_drafts(caller: Caller, page: Page) -> Result:
    """List the owner's drafts, in order of id."""
    owner, machine = caller.request.owner, caller.request.params["machine"]
    return caller.drafts.list(owner, machine, limit=page.limit, after=page.after)


def start_draft(caller: Caller, _: None) -> Result:
    """Create the draft, or give the one that is there."""
    return caller.draft.start()


def load_draft(caller: Caller, _: None) -> Result:
    """Give the draft, migrated to the current version."""
    return caller.draft.load()


def discard_draft(caller: Caller, query: Discard) -> Result:
    """Delete a draft that has not been committed, and give it as it was."""
    return caller.draft.discard(token=query.token, unless_committed=True)


def advance_draft(caller: Caller, step: Advance) -> Result:
    """Fire a trigger. A repeated request id fires nothing."""
    draft = caller.draft
    return draft.advance(step.trigger, step.input, token=step.token, request_id=step.request_id)


def send_draft(caller: Caller, step: Send) -> Result:
    """Cross an effect edge. Repeat it with the same token until it is answered."""
    return caller.draft.send(step.trigger, step.request, token=step.token, fresh=step.fresh)


def save_draft(caller: Caller, saved: Save) -> Result:
    """Store a whole snapshot, on a machine that allows autosave."""
    return caller.draft.save(wire_of(saved.snapshot), token=saved.token)


def keep_form(caller: Caller, form: Json) -> Result:
    """Keep a trigger's half-typed input, or drop it with null."""
    request = caller.request
    return caller.draft.keep_form(request.params["trigger"], form, revision=read_revision(request))


class Route(NamedTuple):
    method: str
    path: str
    call: Callable[[Caller, Any], Result]
    codes: set[str]
    takes: type[BaseModel] | None = None  # The body, or else the query. None is any, or none.

    @property
    def has_body(self) -> bool:
        return self.path.startswith(f"{_DRAFT}/")

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.method, self.path, self.call.__name__, self.view)

    async def view(self, drafts: AsyncDrafts, request: Request) -> Reply:
        try:
            result = await self._answer(Caller(drafts, request))
            return with_time(reply(result, owner_tag(request)), settings_of(drafts).now())
        except NotJsonType as refusal:
            return problem(refusal.rejected, NOT_JSON_TYPE)
        except Refusal as refusal:
            return reply(refusal.rejected)
        except Exception:
            log.exception("%s failed.", self.call.__name__)
            return reply(Rejected("internal-error", "The request could not be completed."))

    async def _answer(self, caller: Caller) -> Draft | DraftPage | DraftRejected:
        """The caller is admitted before anything is read."""
        drafts, request = caller.drafts, caller.request
        machine = request.params["machine"]
        if refused := check_caller(drafts, request.owner, machine, caller.schema_hash):
            return refused
        check_owner_tag(request)
        if self.has_body:
            given = await read_json(request, settings_of(drafts).max_bytes)
        else:
            given = {name: value for name, value in request.query.items() if name != OWNER_TAG}
        return await self.call(caller, parse(self.takes, given) if self.takes else given)


_DRAFT = "/{machine}/{id}"

_CALLS = {"unauthenticated", "unknown-machine", "schema-mismatch", "malformed"}
_CALLS |= {"owner-mismatch", "internal-error", "unavailable"}
REHYDRATES = {"malformed", "version-mismatch", "unknown-state", "invalid-context", "internal-error"}
_FINDS = _CALLS | REHYDRATES | {"not-found"}
_CHANGES = _FINDS | {"conflict", "effect-in-progress"}
_WRITES = _CHANGES | {"too-large"}
_STEPS = _WRITES | {"no-transition", "guard-failed", "server-only"}
_ADVANCES = _STEPS | {"effect-bound", "request-id-reused", "declined"}
_SENDS = _STEPS | {"declined", "delivery-failed"}
_SAVES = _WRITES | {"save-not-allowed", "draft-committed", "state-reserved", "declined"}
_KEEPS = _WRITES | {"no-transition", "draft-committed"}

ROUTES = [
    Route("GET", "/{machine}", list_drafts, _CALLS, Page),
    Route("PUT", _DRAFT, start_draft, _CALLS | REHYDRATES | {"too-large"}),
    Route("GET", _DRAFT, load_draft, _FINDS),
    Route("DELETE", _DRAFT, discard_draft, _CHANGES | {"draft-committed"}, Discard),
    Route("POST", _DRAFT + "/advance", advance_draft, _ADVANCES, Advance),
    Route("POST", _DRAFT + "/send", send_draft, _SENDS, Send),
    Route("PUT", _DRAFT + "/snapshot", save_draft, _SAVES, Save),
    Route("PUT", _DRAFT + "/forms/{trigger}", keep_form, _KEEPS),
]
