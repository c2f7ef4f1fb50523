"""Writes a call's result as a JSON reply: a draft, a list of drafts, or an RFC 9457 problem."""

from datetime import datetime
from http import HTTPStatus

import orjson

from trax_sm.engine import Rejected
from trax_sm.http.messages import Reply
from trax_sm.ir.values import JsonObject
from trax_sm.persistence import Draft, DraftPage, DraftRejected, Uploaded

JSON = "application/json"
PROBLEM = "application/problem+json"
TIME_HEADER = "Trax-Time"

STATUS = {
    "malformed": 400,
    "unauthenticated": 401,
    "effect-bound": 403,
    "save-not-allowed": 403,
    "server-only": 403,
    "state-reserved": 403,
    "not-found": 404,
    "unknown-machine": 404,
    "conflict": 409,
    "draft-committed": 409,
    "effect-in-progress": 409,
    "no-transition": 409,
    "owner-mismatch": 409,
    "request-id-reused": 409,
    "schema-mismatch": 409,
    "version-mismatch": 409,
    "too-large": 413,
    "declined": 422,
    "guard-failed": 422,
    "internal-error": 422,  # An input can cause it, and repeating the request does not help.
    "invalid-context": 422,
    "unknown-state": 422,
    "delivery-failed": 424,  # Not 502, whose body a CDN replaces with its own page.
    "unavailable": 503,
}
WRONG_MEDIA_TYPE = 415


def reply(result: Draft | DraftPage | Uploaded | Rejected, owner_tag: str = "") -> Reply:
    if isinstance(result, Rejected):
        return problem(result, STATUS[result.code], owner_tag)
    if isinstance(result, Uploaded):
        return _json_reply(result.reference, 200, JSON)
    body = _draft(result, owner_tag) if isinstance(result, Draft) else _page(result, owner_tag)
    return _json_reply(body, 200, JSON)


def with_time(reply: Reply, now: datetime) -> Reply:
    """Add the server's time in milliseconds since 1970, which the client uses for its rules."""
    time = (TIME_HEADER, str(round(now.timestamp() * 1000)))
    exposed = ("Access-Control-Expose-Headers", TIME_HEADER)
    return reply._replace(headers=[*reply.headers, time, exposed])


def problem(rejected: Rejected, status: int, owner_tag: str = "") -> Reply:
    current = rejected.current if isinstance(rejected, DraftRejected) else None
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": rejected.message,
        "code": rejected.code,
        "issues": rejected.issues,
        "current": current and _draft(current, owner_tag),
    }
    return _json_reply(body, status, PROBLEM)


def _draft(draft: Draft, owner_tag: str) -> JsonObject:
    step = draft.last_step
    return {
        "snapshot": draft.snapshot,
        "token": draft.token,
        "pending": draft.pending,
        "forms": draft.forms,
        "setAside": draft.set_aside,
        "awaiting": draft.awaiting,
        "revision": draft.revision,
        "formsCleared": draft.forms_cleared,
        "lastStep": step
        and {"trigger": step.trigger, "token": step.token, "requestId": step.request_id},
        "ownerTag": owner_tag,
    }


def _page(page: DraftPage, owner_tag: str) -> JsonObject:
    return {
        "drafts": [{"id": draft.id, **_draft(draft, owner_tag)} for draft in page],
        "unreadable": [{"id": id, "code": why.code} for id, why in page.unreadable.items()],
        "next": page.next,
    }


def _json_reply(body: JsonObject, status: int, media_type: str) -> Reply:
    # Every owner uses the same URLs, so no cache may keep a reply.
    headers = [("Content-Type", media_type), ("Cache-Control", "no-store")]
    return Reply(status, headers, orjson.dumps(body))
